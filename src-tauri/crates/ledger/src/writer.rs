//! The one writer. Operations that arrive while a commit is on its way to the disk share the next one.

use std::{
    fs::File,
    path::Path,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll},
};

use futures::{FutureExt, future::BoxFuture};
use retinue_protocol::{ConversationId, Failure, Millis};
use tokio::sync::{mpsc, oneshot};

use crate::{Assistant, Change, Clock, Error, Person, Reader, Result, open, tx::Tx};

const MOST_IN_ONE_COMMIT: usize = 512;

type Observer = Box<dyn Fn(Vec<Change>) + Send + Sync>;
/// Tells the caller how its operation ended, once the commit's fate is known.
type Answer = Box<dyn FnOnce(Option<&Error>) + Send>;
type Operation = Box<dyn for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, Answer> + Send>;

enum Request {
    Run(Operation),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Ledger {
    requests: mpsc::UnboundedSender<Request>,
    observer: Arc<OnceLock<Observer>>,
    reader: Reader,
    clock: Clock,
}

/// An operation that is already in the writer's queue: it happens whether or not this is awaited.
#[must_use = "await it to learn whether it was committed"]
pub struct Pending<T>(oneshot::Receiver<Result<T>>);

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let closed = |_| Err(Error::Storage(Failure::internal("Retinue is shutting down.")));
        self.0.poll_unpin(context).map(|answer| answer.unwrap_or_else(closed))
    }
}

impl Ledger {
    /// Takes the process lock, migrates, and starts the writer on the current runtime.
    pub async fn open(home: &Path, clock: Clock) -> Result<Self> {
        let lock = open::lock(home)?;
        let tx = Tx::new(open::connect(home).await?);
        let (requests, queue) = mpsc::unbounded_channel();
        let ledger = Self { requests, observer: Arc::default(), reader: Reader::new(home), clock };
        tokio::spawn(serve(tx, queue, ledger.observer.clone(), ledger.clock.clone(), lock));
        Ok(ledger)
    }

    /// For a ledger that is thrown away with its process: commits no longer wait for the disk.
    pub fn give_up_durability(&self) -> Pending<()> {
        self.write(|tx| Box::pin(tx.give_up_durability()))
    }

    /// Sets the one observer. It hears of each commit before any of that commit's callers does.
    pub fn observe(&self, observer: impl Fn(Vec<Change>) + Send + Sync + 'static) {
        assert!(self.observer.set(Box::new(observer)).is_ok(), "the ledger has one observer");
    }

    pub fn person(&self) -> Person {
        Person(self.clone())
    }

    pub fn assistant(&self, conversation: ConversationId) -> Assistant {
        Assistant { ledger: self.clone(), conversation }
    }

    /// Reads what is committed, without holding up the writer.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn now(&self) -> Millis {
        (self.clock)()
    }

    /// Commits what is queued, then releases the database and its lock.
    pub async fn close(&self) {
        self.reader.close().await;
        let (closed, done) = oneshot::channel();
        if self.requests.send(Request::Close(closed)).is_ok() {
            _ = done.await;
        }
    }

    /// Queues an operation. A refusal rolls nothing back, so an operation refuses before it writes.
    pub(crate) fn write<T: Send + 'static>(
        &self,
        operation: impl for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Pending<T> {
        let (answer, pending) = oneshot::channel();
        _ = self.requests.send(Request::Run(Box::new(move |tx| {
            Box::pin(async move {
                let result = match &tx.broken {
                    Some(error) => Err(error.clone()),
                    None => operation(tx).await,
                };
                if let Err(error @ Error::Storage(_)) = &result {
                    tx.broken = Some(error.clone());
                }
                Box::new(move |failed: Option<&Error>| _ = answer.send(failed.cloned().map_or(result, Err))) as Answer
            })
        })));
        Pending(pending)
    }
}

async fn serve(
    mut tx: Tx,
    mut queue: mpsc::UnboundedReceiver<Request>,
    observer: Arc<OnceLock<Observer>>,
    clock: Clock,
    lock: File,
) {
    let mut requests = Vec::new();
    let mut closers = Vec::new();
    while closers.is_empty() && queue.recv_many(&mut requests, MOST_IN_ONE_COMMIT).await > 0 {
        tx.now = clock();
        let mut answers = Vec::with_capacity(requests.len());
        for request in requests.drain(..) {
            match request {
                Request::Run(operation) => answers.push(operation(&mut tx).await),
                Request::Close(closed) => closers.push(closed),
            }
        }
        let failed = match tx.commit().await {
            Ok(changes) => {
                if let Some(observer) = observer.get().filter(|_| !changes.is_empty()) {
                    observer(changes);
                }
                None
            }
            Err(error) => {
                tracing::error!(%error, "a commit failed");
                Some(error)
            }
        };
        answers.into_iter().for_each(|answer| answer(failed.as_ref()));
    }
    tx.close().await;
    // Closing is not enough, since a child that is just being started shares the open file.
    _ = lock.unlock();
    for closed in closers {
        _ = closed.send(());
    }
}
