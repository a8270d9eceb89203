//! A worker: it claims items of whatever batches run, as many as it has hands for. Nobody tells it what to take.

use std::{collections::HashMap, sync::Arc, time::Duration};

use apalis_core::worker::context::WorkerContext;
use async_trait::async_trait;
use parking_lot::Mutex;
use retinue_protocol::Failure;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Item, Outcome, Queue, Round, Terms, Verdict,
    queue::{Claim, HEARTBEAT},
};

/// How soon a worker learns that a batch has started or stopped.
pub const LOOK_EVERY: Duration = Duration::from_millis(250);
const WHEN_EMPTY: Duration = Duration::from_millis(25);
/// An item whose workers died this often is taken to be what killed them.
const MOST_DEATHS: usize = 8;

/// Whoever does the items.
#[async_trait]
pub trait Crew: Send + Sync + 'static {
    fn accepts(&self, terms: &Terms) -> bool;

    /// Ends soon after `stop`. An error means that this worker can do no item at all, as with a bad key.
    async fn work(&self, round: &Round, item: Item, stop: CancellationToken) -> Result<Outcome, Failure>;
}

struct Shift {
    queue: Queue,
    crew: Arc<dyn Crew>,
    hands: Arc<Semaphore>,
    running: TaskTracker,
    over: CancellationToken,
    trouble: Mutex<Option<Failure>>,
}

/// Works until `stop`, on one batch or on all. It outlasts a database that goes away and comes back.
pub async fn serve(
    queue: Queue,
    crew: Arc<dyn Crew>,
    parallel: usize,
    only: Option<String>,
    stop: CancellationToken,
) -> Result<(), Failure> {
    let (hands, over) = (Arc::new(Semaphore::new(parallel)), stop.child_token());
    let shift = Arc::new(Shift { queue, crew, hands, running: TaskTracker::new(), over, trouble: Mutex::default() });
    let mut joined: HashMap<String, CancellationToken> = HashMap::new();
    let watch = async {
        loop {
            if let Ok(mut rounds) = shift.queue.rounds().await {
                rounds.retain(|round| {
                    only.as_ref().is_none_or(|batch| *batch == round.batch) && shift.crew.accepts(&round.terms)
                });
                joined
                    .extract_if(|id, _| !rounds.iter().any(|round| round.id == *id))
                    .for_each(|(_, stop)| stop.cancel());
                for round in rounds {
                    joined.entry(round.id.clone()).or_insert_with(|| {
                        let stop = shift.over.child_token();
                        let taking_part = shift.clone().take_part(Arc::new(round), stop.clone());
                        shift.running.spawn(stop.clone().run_until_cancelled_owned(taking_part));
                        stop
                    });
                }
            }
            sleep(LOOK_EVERY).await;
        }
    };
    shift.over.run_until_cancelled::<_>(watch).await.unwrap_or(());
    shift.running.close();
    shift.running.wait().await;
    shift.trouble.lock().take().map_or(Ok(()), Err)
}

impl Shift {
    async fn take_part(self: Arc<Self>, round: Arc<Round>, stop: CancellationToken) {
        loop {
            // After an error it joins under a new name. A claim that was made but never heard of then goes back
            // to the queue as a dead worker's would.
            let error = match self.queue.join(&round).await {
                Ok(worker) => tokio::select! {
                    error = self.keep_beating(&round, &worker) => error,
                    error = self.keep_claiming(&round, &worker, &stop) => error,
                },
                Err(error) => error,
            };
            tracing::debug!(%error, "the batch queue is out of reach");
            sleep(LOOK_EVERY).await;
        }
    }

    async fn keep_beating(&self, round: &Round, worker: &WorkerContext) -> crate::Error {
        loop {
            sleep(HEARTBEAT).await;
            if let Err(error) = self.queue.beat(round, worker).await {
                return error;
            }
        }
    }

    async fn keep_claiming(
        self: &Arc<Self>,
        round: &Arc<Round>,
        worker: &WorkerContext,
        stop: &CancellationToken,
    ) -> crate::Error {
        loop {
            let mut hands: Vec<_> = self.hands.clone().acquire_owned().await.into_iter().collect();
            hands.extend(std::iter::from_fn(|| self.hands.clone().try_acquire_owned().ok()));
            let claims = match self.queue.claim(round, worker, hands.len()).await {
                Ok(claims) => claims,
                Err(error) => return error,
            };
            let is_empty = claims.len() < hands.len();
            for (claim, hand) in claims.into_iter().zip(hands) {
                self.running.spawn(self.clone().carry_out(round.clone(), worker.clone(), claim, hand, stop.clone()));
            }
            if is_empty {
                sleep(WHEN_EMPTY).await;
            }
        }
    }

    async fn carry_out(
        self: Arc<Self>,
        round: Arc<Round>,
        worker: WorkerContext,
        mut claim: Claim,
        hand: OwnedSemaphorePermit,
        stop: CancellationToken,
    ) {
        let (job, deaths) = (std::mem::take(&mut claim.args), claim.attempt());
        let refusal = |why: String| {
            let number =
                serde_json::from_slice::<serde_json::Value>(&job).ok().and_then(|item| item["number"].as_u64());
            let verdict = Verdict::Failed { why, worth_retrying: false };
            Ok(Outcome { number: number.map_or(usize::MAX, |number| number as usize), verdict, calls: Vec::new() })
        };
        let outcome = match serde_json::from_slice::<Item>(&job) {
            Err(error) => refusal(format!("The worker could not read it: {error}.")),
            Ok(_) if deaths >= MOST_DEATHS => refusal(format!("{deaths} workers died while they had it.")),
            Ok(item) => self.crew.work(&round, item, stop.clone()).await,
        };
        drop(hand);
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(trouble) => {
                self.trouble.lock().get_or_insert(trouble);
                return self.over.cancel();
            }
        };
        let id = fastrand::i64(..);
        while self.queue.hand_in(&round, &worker, &claim, id, &outcome).await.is_err() && !stop.is_cancelled() {
            sleep(LOOK_EVERY).await;
        }
    }
}
