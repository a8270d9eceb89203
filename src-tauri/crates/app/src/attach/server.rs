use std::{error::Error, path::PathBuf, time::Duration};

use futures::{FutureExt, SinkExt, StreamExt, stream::FuturesUnordered};
use retinue_engine::Engine;
use retinue_protocol::Failure;
use tokio::io::{AsyncRead, AsyncWrite};

use super::{GREETING, Request, Response, lines, socket};

/// A client that reads nothing for this long is let go, or its events would pile up for ever.
const MOST_SILENCE: Duration = Duration::from_secs(60);

pub(super) fn listen(engine: Engine) -> Result<PathBuf, Failure> {
    let address = socket::address(engine.home());
    let unusable = |error| Failure::internal(format!("Cannot listen at {}: {error}.", address.display()));
    let mut listener = socket::Listener::bind(engine.home()).map_err(unusable)?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok(stream) => _ = tokio::spawn(serve(engine.clone(), stream).map(drop)),
                Err(error) => {
                    tracing::warn!(%error, "a client could not attach");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    });
    Ok(address)
}

/// Commands run in the engine's own tasks, so they go on when their client leaves.
async fn serve(
    engine: Engine,
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut client = lines(stream);
    if client.next().await.transpose()?.as_deref() != Some(GREETING) {
        return Ok(());
    }
    let (mut events, mut running) = (engine.subscribe(), FuturesUnordered::new());
    client.send(GREETING).await?;
    loop {
        let (first, result) = tokio::select! {
            line = client.next() => {
                let Some(line) = line else { return Ok(()) };
                let Request { id, command } = serde_json::from_str(&line?)?;
                running.push(engine.call(command).map(move |result| Response::Result(id, result)));
                continue;
            }
            event = events.recv() => (Some(event.ok_or("the engine has stopped")?), None),
            Some(result) = running.next() => (None, Some(result)),
        };
        // A command's events go before its result.
        let pending: Vec<_> = first.into_iter().chain(std::iter::from_fn(|| events.try_recv().ok())).collect();
        for response in pending.into_iter().map(Response::Event).chain(result) {
            tokio::time::timeout(MOST_SILENCE, client.feed(serde_json::to_string(&response)?)).await??;
        }
        tokio::time::timeout(MOST_SILENCE, SinkExt::<String>::flush(&mut client)).await??;
    }
}
