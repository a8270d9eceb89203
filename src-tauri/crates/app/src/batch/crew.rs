//! Doing items. Each is an ordinary ticket of a throwaway engine, in a folder that holds only its own inputs.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use retinue_batch::{Crew, Item, Outcome, Queue, Round, Terms, Verdict};
use retinue_engine::{Engine, Extensions, Options, Scratch, blocking, tagged};
use retinue_ledger::{Budget, ConversationRecord, NewPlan, NewTicket, Ticket};
use retinue_protocol::{
    ConversationId, Failure, FailureCode, Mode, Scope,
    chat::{DeleteConversation, Settle},
    prompts::LeaveUnattended,
    tickets::{AbortAll, Pause, Status},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    folder::{gather, lay_out, root_in},
    notes::{NoteTool, Notes},
};

pub struct WorkerOptions {
    pub queue: String,
    /// No batch gets more than this, whatever the queue says.
    pub mode: Mode,
    pub parallel: Option<usize>,
}

/// `retinue worker`: works on every batch in a queue until `stop`, with this machine's own model and daily budget.
pub async fn work(
    options: Options,
    worker: WorkerOptions,
    ready: impl FnOnce(),
    stop: CancellationToken,
) -> Result<(), Failure> {
    let crew = ItemCrew::start(options, None, &std::env::temp_dir(), worker.mode, worker.parallel).await?;
    let keys = crew.engine.gateway.keys();
    let queue = super::connect(keys, &super::without_password(keys, &worker.queue).await?).await?;
    crew.engine.model_for("task")?;
    _ = crew.notes.queue.set(queue);
    ready();
    crew.serve(None, stop).await
}

pub(super) struct ItemCrew {
    engine: Engine,
    mode: Mode,
    notes: Arc<Notes>,
    tidying: TaskTracker,
    /// Removed last, when the engine has let go of it.
    root: tempfile::TempDir,
}

impl ItemCrew {
    /// For the engine that owns the batch: it shares that engine's models, and leaves the day's budget to it.
    pub async fn beside(owner: &Engine, queue: Queue, dir: &Path) -> Result<Self, Failure> {
        let crew = Self::start(owner.options().clone(), Some(owner), dir, Mode::Auto, None).await?;
        _ = crew.notes.queue.set(queue);
        Ok(crew)
    }

    async fn start(
        options: Options,
        owner: Option<&Engine>,
        dir: &Path,
        mode: Mode,
        parallel: Option<usize>,
    ) -> Result<Self, Failure> {
        let (root, notes) = (root_in(dir)?, Arc::<Notes>::default());
        let gateway = owner.map(|owner| owner.gateway.clone());
        let scratch = Some(Scratch { dir: root.path().join("engine"), gateway, parallel });
        let install = |extensions: &mut Extensions| {
            if owner.is_none() {
                crate::builtin::install(extensions);
            }
            crate::CRAFTS.iter().for_each(|install| install(extensions));
            extensions.tool_source(NoteTool(notes.clone()));
        };
        let engine = Engine::start(Options { scratch, ..options }, install).await?;
        engine.run(LeaveUnattended { conversation: None }).await?;
        Ok(Self { engine, mode, notes, tidying: TaskTracker::new(), root })
    }

    pub async fn serve(self, only: Option<String>, stop: CancellationToken) -> Result<(), Failure> {
        let (queue, parallel) = (self.notes.queue().clone(), self.engine.settings().agents.max_parallel);
        let crew = Arc::new(self);
        let result = retinue_batch::serve(queue, crew.clone(), parallel, only, stop).await;
        crew.tidying.close();
        crew.tidying.wait().await;
        crew.engine.stop().await;
        result
    }

    async fn run(
        &self,
        id: &ConversationId,
        folder: &Path,
        round: &Round,
        item: &Item,
        stop: CancellationToken,
    ) -> Result<Ticket, Failure> {
        let (engine, terms) = (&self.engine, &round.terms);
        let mut task = item.task.clone();
        let notes = self.notes.queue().notes(&round.batch).await.unwrap_or_default();
        if !notes.is_empty() {
            task += &format!(
                "\n\nNotes from those working on the other items:\n{}",
                tagged("notice", &[], &notes.join("\n"))
            );
        }
        // Nobody is here to ask, and the folder is the item's own copy, so `ask` means that changes are allowed.
        let mode = match terms.mode.min(self.mode) {
            Mode::Ask => Mode::Edits,
            other => other,
        };
        let record = ConversationRecord::new(id.clone(), vec![folder.to_owned()], mode);
        let record = ConversationRecord { request: terms.request.clone(), saw_files: true, ..record };
        let ticket =
            NewTicket::new(terms.role.clone(), task, if terms.read_only { Scope::Advise } else { Scope::Change });
        let tickets = vec![NewTicket { budget: Some(Budget { tokens: item.tokens, usd: item.usd }), ..ticket }];
        let person = engine.ledger.person();
        let plan = NewPlan { call_key: String::new(), tickets };
        let (_, plan) = tokio::try_join!(person.start_conversation(record), person.open_plan(id.clone(), plan))?;
        let settled = || engine.run(Settle { conversation: Some(id.clone()) });
        if stop.run_until_cancelled(settled()).await.is_none() {
            engine.run(AbortAll { conversation: Some(id.clone()) }).await?;
            settled().await?;
            // The record of a call that was cut short is committed before this is.
            engine.ledger.assistant(id.clone()).conversation().await?;
        }
        Ok(engine.ledger.reader().ticket(&plan.tickets[0]).await?)
    }
}

#[async_trait]
impl Crew for ItemCrew {
    fn accepts(&self, terms: &Terms) -> bool {
        let knows_role = terms.role.as_ref().is_none_or(|role| self.engine.roster.snapshot().role(role).is_some());
        knows_role && (terms.read_only || self.mode > Mode::ReadOnly)
    }

    async fn work(&self, round: &Round, item: Item, stop: CancellationToken) -> Result<Outcome, Failure> {
        let (id, item) = (ConversationId::random(), Arc::new(item));
        let (root, name, given) = (self.root.path().to_owned(), id.to_string(), item.clone());
        let folder = blocking(move || lay_out(&retinue_tools::resolve(&root, &name)?, &given.inputs)).await?;
        self.notes.batches.lock().insert(id.clone(), round.batch.clone());
        let ticket = self.run(&id, &folder, round, &item, stop).await;
        self.notes.batches.lock().remove(&id);
        let (ticket, calls) = (ticket?, self.engine.ledger.reader().spending(&id).await?);
        let verdict = match verdict(&ticket)? {
            Some(verdict) => verdict,
            None => {
                let (folder, own_dir, item) = (folder.clone(), self.engine.ticket_dir(&ticket.id), item.clone());
                let made = blocking(move || gather(&folder, &own_dir, &ticket, &item.inputs)).await;
                made.map_or_else(
                    |error| Verdict::Failed { why: error.to_string(), worth_retrying: false },
                    Verdict::Done,
                )
            }
        };
        let engine = self.engine.clone();
        self.tidying.spawn(async move {
            _ = engine.run(DeleteConversation { conversation: id }).await;
            blocking(move || std::fs::remove_dir_all(folder)).await
        });
        Ok(Outcome { number: item.number, verdict, calls })
    }
}

/// `None` if the item is done. An error is this worker's, and would meet any other item too.
fn verdict(ticket: &Ticket) -> Result<Option<Verdict>, Failure> {
    let failed = |why: &str, worth_retrying| Ok(Some(Verdict::Failed { why: why.to_owned(), worth_retrying }));
    let report = ticket.report.as_deref().unwrap_or_default();
    match (ticket.status, ticket.pause, &ticket.failure) {
        (Status::Done, ..) => Ok(None),
        (Status::Aborted, ..) => Ok(Some(Verdict::Dropped)),
        (_, Some(Pause::DailyBudget), _) => {
            Err(Failure::new(FailureCode::Budget, "This worker has used up its daily budget."))
        }
        (_, Some(Pause::TicketBudget), _) => failed("It used up its share of the budget.", false),
        (_, Some(Pause::Unanswered), _) => failed("It needed a permission that a batch's worker does not have.", false),
        (_, Some(pause), _) => failed(report, pause == Pause::Stall),
        (.., Some(failure)) => match failure.code {
            FailureCode::NoModel | FailureCode::BadKey | FailureCode::OutOfCredit | FailureCode::DiskFull => {
                Err(failure.clone())
            }
            code => failed(&failure.message, code != FailureCode::ContextOverflow),
        },
        _ => failed(report, false),
    }
}
