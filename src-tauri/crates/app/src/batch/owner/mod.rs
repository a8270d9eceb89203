//! The batch's own ticket: it puts items in the queue, applies their results and counts the cost. It assigns nothing.

mod progress;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use retinue_batch::{File, Item, LOOK_EVERY, MOST_ITEM_BYTES, Posting, Queue, Round, Tally, Terms, Verdict};
use retinue_engine::{Attempt, Engine, Halt, Meter, blocking, tagged, tool_halt};
use retinue_ledger::{Budget, Ending, Ticket};
use retinue_protocol::Failure;
use retinue_tools::{Context, ToolError};
use tokio_util::sync::CancellationToken;

use super::{
    apply::{Delivery, apply},
    crew::ItemCrew,
    intake::{self, Planned},
    record::{Applied, Record},
};

/// The queue holds the inputs of this many items at most, so memory and the database stay small in any batch.
const MOST_POSTED: usize = 512;
const POSTED_AT_ONCE: usize = 32;
const MOST_POSTED_BYTES: u64 = 256 << 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(40);
const BETWEEN_UPDATES: Duration = Duration::from_millis(500);
/// How long the database may be away, as for a restart, before the batch fails.
const MOST_OUTAGE: Duration = Duration::from_secs(120);
const TIDYING: Duration = Duration::from_secs(5);

pub(super) struct Owner {
    engine: Engine,
    ticket: Arc<Ticket>,
    cx: Context,
    meter: Meter,
    record: Record,
    queue: Queue,
    round: Round,
    items: Arc<Vec<Planned>>,
    tally: Tally,
    /// The results of items that others follow.
    handed_on: HashMap<usize, Applied>,
    followed: HashSet<usize>,
    /// Those that have left the tally and are not yet in the queue.
    unsent: Vec<Posting>,
    /// Outcomes that have been counted and applied, and are still in the queue.
    unsettled: Vec<i64>,
    /// Outcomes whose cost is counted. They come again if applying them could not be recorded.
    counted: HashSet<i64>,
    budget: Budget,
    estimated_tokens: u64,
    mean_bytes: u64,
    started: (Instant, usize),
}

impl Owner {
    pub async fn new(
        attempt: &Attempt,
        record: Record,
        items: Vec<Planned>,
        budget: Budget,
        queue: Queue,
        terms: Terms,
    ) -> Result<Self, Halt> {
        let (mut tally, log) = (intake::tally(&items).map_err(tool_halt)?, record.clone());
        let followed: HashSet<usize> = items.iter().flat_map(|item| item.after.clone()).collect();
        let (tally, handed_on, followed) = blocking(move || {
            let applied = log.applied().inspect(|applied| tally.succeed(applied.number));
            let handed_on = applied.filter(|it| followed.contains(&it.number)).map(|it| (it.number, it)).collect();
            (tally, handed_on, followed)
        })
        .await;
        let Attempt { engine, ticket, cx, meter, .. } = attempt;
        Ok(Self {
            round: queue.start_round(ticket.id.as_str(), terms).await.map_err(Failure::from)?,
            engine: engine.clone(),
            ticket: ticket.clone(),
            cx: cx.clone(),
            meter: meter.clone(),
            budget: Budget {
                tokens: budget.tokens * u64::from(ticket.budgets),
                usd: budget.usd * f64::from(ticket.budgets),
            },
            estimated_tokens: items.iter().map(Planned::usage).map(|usage| usage.input + usage.output).sum(),
            mean_bytes: items.iter().map(|item| item.bytes).sum::<u64>() / items.len() as u64,
            started: (Instant::now(), tally.done()),
            items: Arc::new(items),
            unsent: Vec::new(),
            unsettled: Vec::new(),
            counted: HashSet::new(),
            record,
            queue,
            tally,
            handed_on,
            followed,
        })
    }

    pub async fn run(mut self, stop: CancellationToken) -> Result<Ending, Halt> {
        let rest = CancellationToken::new();
        let result = match ItemCrew::beside(&self.engine, self.queue.clone(), &self.record.0).await {
            Err(failure) => Err(failure.into()),
            Ok(crew) => {
                let mut working = tokio::spawn(crew.serve(Some(self.round.batch.clone()), rest.clone()));
                let result = stop.run_until_cancelled(self.keep_going(|| working.is_finished())).await;
                rest.cancel();
                let stopped = tokio::time::timeout(TIDYING, self.queue.stop_round(&self.round.batch));
                let (trouble, workers) = tokio::join!(&mut working, stopped);
                if !self.tally.is_over() && matches!(workers, Ok(Ok(2..))) {
                    // Time for workers elsewhere to notice, and to say what their last calls cost.
                    tokio::time::sleep(LOOK_EVERY * 3).await;
                }
                let trouble = trouble.unwrap_or_else(|crash| Err(Failure::internal(crash))).map_err(Halt::from);
                trouble.and(result.unwrap_or(Err(Halt::Stopped)))
            }
        };
        let tidied = tokio::time::timeout(TIDYING, self.tidy(!stop.is_cancelled())).await;
        if let Ok(Err(failure)) = tidied {
            tracing::warn!(%failure, "a batch left rows in its queue");
        }
        self.show_progress().await;
        result?;
        self.summary().await
    }

    async fn tidy(&mut self, may_apply: bool) -> Result<(), Failure> {
        self.queue.stop_round(&self.round.batch).await?;
        while self.collect(may_apply).await? {}
        self.queue.forget(&self.round.batch).await?;
        self.queue.close().await;
        // It is empty now, but as large as it ever was. A batch with a shared queue has none.
        _ = tokio::fs::remove_file(self.record.own_queue()).await;
        Ok(())
    }

    async fn keep_going(&mut self, worker_has_left: impl Fn() -> bool) -> Result<(), Halt> {
        let (mut shown, mut reached) = (None::<Instant>, Instant::now());
        while !self.tally.is_over() && !worker_has_left() {
            self.meter.check_budget().await?;
            if self.cx.host.mode() < self.round.terms.mode {
                return Err(Failure::refused(
                    "The conversation's mode was tightened. Retry goes on under the new one.",
                )
                .into());
            }
            let step = async { Ok::<_, Failure>(self.collect(true).await? | self.post().await?) }.await;
            match &step {
                Ok(_) => reached = Instant::now(),
                Err(failure) if reached.elapsed() > MOST_OUTAGE => return Err(failure.clone().into()),
                Err(_) => {}
            }
            if shown.is_none_or(|shown| shown.elapsed() > BETWEEN_UPDATES) {
                self.show_progress().await;
                shown = Some(Instant::now());
            }
            if step != Ok(true) && !self.tally.is_over() {
                tokio::time::sleep(BETWEEN_LOOKS).await;
            }
        }
        Ok(())
    }

    /// Returns whether there may be more to post at once.
    async fn post(&mut self) -> Result<bool, Failure> {
        let room = MOST_POSTED.min((MOST_POSTED_BYTES / self.mean_bytes.max(1)) as usize);
        let mut next = Vec::new();
        if self.unsent.is_empty() && self.tally.posted() <= room - room / 8 {
            let count = POSTED_AT_ONCE.min(room / 8).max(1);
            next.extend(std::iter::from_fn(|| self.tally.post_next()).take(count));
        }
        let reading: Vec<_> = next.iter().map(|(number, _)| self.item(*number)).collect();
        let items = futures::future::join_all(reading).await;
        for ((number, delay), item) in next.iter().copied().zip(items) {
            match item {
                Ok(item) => self.unsent.push(Posting { item, priority: self.items[number].priority, delay }),
                Err(error) => self.tally.fail(number, error.to_string(), false),
            }
        }
        if !self.unsent.is_empty() {
            self.queue.post(&self.round, &self.unsent).await?;
            self.unsent.clear();
        }
        Ok(!next.is_empty())
    }

    fn earlier(&self, number: usize) -> Vec<&Applied> {
        self.items[number].after.iter().filter_map(|earlier| self.handed_on.get(earlier)).collect()
    }

    async fn item(&self, number: usize) -> Result<Item, ToolError> {
        let (planned, earlier) = (&self.items[number], self.earlier(number));
        let mut inputs = Vec::new();
        let files: Vec<_> = planned.file.iter().chain(earlier.iter().flat_map(|earlier| &earlier.files)).collect();
        for (folder, name) in files {
            let content =
                self.cx.files.read_bytes(&folder.join(name.as_str()).to_string_lossy(), MOST_ITEM_BYTES).await?;
            inputs.push(File { name: name.clone(), content });
        }
        let added = self.ticket.follow_ups.iter().map(|text| tagged("follow_up", &[], text));
        let reports = earlier.iter().map(|earlier| tagged("report", &[("from", "an earlier item")], &earlier.report));
        // Twice its even share, and more at each retry, since items vary. The batch's budget holds regardless.
        let usage = planned.usage();
        let share =
            f64::from(self.ticket.attempt + 1) * (usage.input + usage.output) as f64 / self.estimated_tokens as f64;
        Ok(Item {
            number,
            task: [planned.task(&self.ticket.task)]
                .into_iter()
                .chain(added)
                .chain(reports)
                .collect::<Vec<_>>()
                .join("\n\n"),
            inputs,
            tokens: (self.budget.tokens as f64 * share.min(1.0)) as u64,
            usd: self.budget.usd * share.min(1.0),
        })
    }

    /// Counts and applies the outcomes that wait. Returns whether there were many, and so may be more.
    async fn collect(&mut self, may_apply: bool) -> Result<bool, Failure> {
        self.settle().await?;
        let (outcomes, mut deliveries) = (self.queue.outcomes(&self.round.batch).await?, Vec::new());
        let (ids, mut delivered): (Vec<i64>, _) = (outcomes.iter().map(|(id, _)| *id).collect(), HashSet::new());
        for (id, outcome) in outcomes {
            let Some(outcome) = outcome else { continue };
            if self.counted.insert(id) {
                outcome.calls.into_iter().for_each(|(call, spend)| self.meter.count(call, spend));
            }
            match outcome.verdict {
                Verdict::Done(made)
                    if may_apply && self.tally.wants(outcome.number) && delivered.insert(outcome.number) =>
                {
                    let (item, earlier) = (&self.items[outcome.number], self.earlier(outcome.number));
                    deliveries.push(Delivery::new(&self.cx, outcome.number, item, &earlier, made));
                }
                Verdict::Failed { why, worth_retrying } => self.tally.fail(outcome.number, why, worth_retrying),
                Verdict::Done(_) | Verdict::Dropped => {}
            }
        }
        let mut applied = Vec::new();
        for (number, result) in apply(&self.cx, deliveries).await {
            match result {
                Ok(item) => applied.push(item),
                Err(error) => self.tally.fail(number, error.to_string(), false),
            }
        }
        if !applied.is_empty() {
            self.record.add_applied(&applied).await?;
        }
        for item in applied {
            self.tally.succeed(item.number);
            self.handed_on.extend(self.followed.contains(&item.number).then_some((item.number, item)));
        }
        let many = ids.len() >= POSTED_AT_ONCE;
        self.unsettled = ids;
        self.settle().await?;
        Ok(many)
    }

    async fn settle(&mut self) -> Result<(), Failure> {
        if !self.unsettled.is_empty() {
            self.queue.settle(&self.round, &self.unsettled).await?;
            self.unsettled.drain(..).for_each(|id| _ = self.counted.remove(&id));
        }
        Ok(())
    }
}
