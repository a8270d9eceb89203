//! One try: sends the request and reads its reply to the end.
//!
//! Invariant: `run` succeeds only if the provider said that the reply was over.

use std::time::Duration;

use futures::FutureExt;
use reqwest::{RequestBuilder, Response};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{
    Delta, OnDelta,
    fault::{Fault, Kind},
    presets::Dialect,
    provider::Endpoint,
    wire::{Draft, MAX_BYTES, Reader},
};

const HEARTBEAT: Duration = Duration::from_secs(5);
const ERROR_BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// Chunks that are already here are handed on as one delta, up to this many.
const BATCH: usize = 256;

pub(crate) async fn run(
    endpoint: &Endpoint,
    request: RequestBuilder,
    draft: &mut Draft,
    on_delta: &mut OnDelta,
    on_accepted: impl FnOnce(),
) -> Result<(), Fault> {
    let patience = endpoint.setup.patience;
    // A local server is silent while it reads the prompt, which can take many minutes on a CPU.
    let local = endpoint.dialect.is_local();
    let silence = if local { patience.content } else { patience.silence };
    let stalled = |_| Fault::new(Kind::Stalled, "");

    let opened = timeout(silence, open(request, endpoint.dialect));
    let mut response = if local { alive_while(opened, on_delta).await } else { opened.await }.map_err(stalled)??;
    on_accepted();

    let mut reader = Reader::new(endpoint.wire, endpoint.dialect);
    let mut deadline = Instant::now() + patience.content;
    loop {
        let next = timeout_at(deadline.min(Instant::now() + silence), response.chunk());
        let next = if local { alive_while(next, on_delta).await } else { next.await };
        let (shown, written) = (draft.text.len(), draft.written_tokens);
        let ended = match next {
            Ok(next) => read_ready(next, &mut response, &mut reader, draft)?,
            // The reply may be whole, with only its usage or terminator missing.
            Err(elapsed) => reader.end(draft, false).map(|()| true).map_err(|_| stalled(elapsed))?,
        };
        if draft.text.len() > shown {
            on_delta(Delta::Text(&draft.text[shown..]));
        } else if !ended {
            on_delta(Delta::Alive);
        }
        if ended {
            // A connection is reused only once its body has been read to the end.
            tokio::spawn(timeout(Duration::from_secs(1), whole(response)));
            return Ok(());
        }
        if draft.written_tokens > written {
            deadline = Instant::now() + patience.content;
        }
    }
}

/// Returns whether the reply has ended.
fn read_ready(
    first: reqwest::Result<Option<bytes::Bytes>>,
    response: &mut Response,
    reader: &mut Reader,
    draft: &mut Draft,
) -> Result<bool, Fault> {
    let ready = std::iter::from_fn(|| response.chunk().now_or_never());
    for chunk in std::iter::once(first).chain(ready).take(BATCH) {
        match chunk {
            Ok(Some(bytes)) => reader.read(&bytes, draft)?,
            ending => return reader.end(draft, ending.is_ok()).map(|()| true),
        }
        if draft.terminated {
            return reader.end(draft, true).map(|()| true);
        }
    }
    Ok(false)
}

pub(crate) async fn open(request: RequestBuilder, dialect: Dialect) -> Result<Response, Fault> {
    let response = request.send().await.map_err(|error| Fault::of_transport(Kind::Offline, error))?;
    if response.status().is_success() {
        return Ok(response);
    }
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = timeout(ERROR_BODY_TIMEOUT, whole(response)).await.ok().and_then(Result::ok).unwrap_or_default();
    Err(Fault::of_response(status, &headers, &body, dialect))
}

pub(crate) async fn whole(mut response: Response) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(bytes) = response.chunk().await.map_err(|error| Fault::of_transport(Kind::CutOff, error))? {
        body.extend_from_slice(&bytes);
        if body.len() > MAX_BYTES {
            return Err(Fault::new(Kind::Garbled, "its answer has no end"));
        }
    }
    Ok(body)
}

/// Tells the caller, while it waits, that the wait is not a stall.
pub(crate) async fn alive_while<T>(future: impl Future<Output = T>, on_delta: &mut OnDelta) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        match timeout(HEARTBEAT, &mut future).await {
            Ok(value) => return value,
            Err(_) => on_delta(Delta::Alive),
        }
    }
}
