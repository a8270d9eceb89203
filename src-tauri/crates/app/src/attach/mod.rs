//! One engine, many clients: the protocol as JSON lines, on a socket that only this user can open.

mod remote;
mod server;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod socket;

use std::sync::Arc;

pub(crate) use remote::Remote;
use retinue_engine::Extensions;
use retinue_protocol::{Event, Failure, chat::Listen};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::OnceCell,
};
use tokio_util::codec::{Framed, LinesCodec};

/// A client's first line. Nothing is sent to one that has not shown that it may write, or speaks another version.
const GREETING: &str = concat!("retinue ", env!("CARGO_PKG_VERSION"));
const MOST_LINE_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Request {
    id: u64,
    command: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Response {
    Event(Arc<Event>),
    Result(u64, Result<Value, Failure>),
}

fn lines<S: AsyncRead + AsyncWrite>(stream: S) -> Framed<S, LinesCodec> {
    Framed::new(stream, LinesCodec::new_with_max_length(MOST_LINE_BYTES))
}

pub fn install(extensions: &mut Extensions) {
    let address = Arc::new(OnceCell::new());
    extensions.command(move |engine, Listen {}| {
        let address = address.clone();
        async move { address.get_or_try_init(|| async { server::listen(engine) }).await.cloned() }
    });
    extensions.service(|engine| async move {
        if let Err(failure) = engine.run(Listen {}).await {
            tracing::warn!(%failure, "no other process can attach");
        }
    });
}
