use std::{collections::HashMap, error::Error, path::Path, sync::Arc};

use futures::{FutureExt, SinkExt, StreamExt, future::BoxFuture};
use parking_lot::Mutex;
use retinue_engine::{Events, Subscription};
use retinue_protocol::{Event, Failure};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{GREETING, Request, Response, lines, socket};

type Reply = oneshot::Sender<Result<Value, Failure>>;

/// An engine in another process.
#[derive(Clone)]
pub(crate) struct Remote {
    commands: mpsc::UnboundedSender<(Value, Reply)>,
    events: Arc<Events>,
}

fn gone() -> Failure {
    Failure::internal("The Retinue that this was attached to has stopped. Start again; no work is lost.")
}

impl Remote {
    pub async fn attach(home: &Path) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let mut engine = lines(socket::connect(home).await?);
        engine.send(GREETING).await?;
        engine.next().await.ok_or("it is another version")??;

        let (commands, mut outgoing) = mpsc::unbounded_channel::<(Value, Reply)>();
        let remote = Self { commands, events: Arc::default() };
        let ((mut sink, mut incoming), events) = (engine.split(), remote.events.clone());
        tokio::spawn(async move {
            let waiting = Mutex::new(HashMap::new());
            let writing = async {
                for id in 0.. {
                    let (command, reply) = outgoing.recv().await?;
                    waiting.lock().insert(id, reply);
                    sink.send(serde_json::to_string(&Request { id, command }).ok()?).await.ok()?;
                }
                None::<()>
            };
            let reading = async {
                loop {
                    match serde_json::from_str(&incoming.next().await?.ok()?).ok()? {
                        Response::Event(event) => events.emit(Arc::unwrap_or_clone(event)),
                        Response::Result(id, result) => _ = waiting.lock().remove(&id)?.send(result),
                    }
                }
            };
            let _: Option<()> = tokio::select! { ended = writing => ended, ended = reading => ended };
            let Failure { code, message } = gone();
            events.emit(Event::Error { code, message, conversation: None });
            events.close();
        });
        Ok(remote)
    }

    pub fn call(&self, command: Value) -> BoxFuture<'static, Result<Value, Failure>> {
        let (reply, replied) = oneshot::channel();
        _ = self.commands.send((command, reply));
        replied.map(|result| result.unwrap_or_else(|_| Err(gone()))).boxed()
    }

    pub fn subscribe(&self) -> Subscription {
        self.events.subscribe()
    }
}
