//! One attempt of a ticket, from its start to its one ending.

mod audit;
mod brief;
mod report;
mod seat;
mod toolbox;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use parking_lot::Mutex;
use retinue_agent::{Halt, Transcript};
use retinue_ledger::{self as ledger, Appended, Ending, Plan, Report, Taken, Ticket, Worker, WorkerStep};
use retinue_protocol::{
    Failure, Mode, TicketId,
    message::ToolCall,
    prompts::{Action, Choice, Outcome, Question},
    tickets::Pause,
};
use retinue_tools::{Context, Host};
use tokio_util::sync::CancellationToken;

pub use self::toolbox::halt as tool_halt;
pub(crate) use self::{
    audit::shorten,
    brief::list,
    toolbox::{bounded, step_of},
};
use crate::{Account, Engine, Meter, host::EngineHost, meter::Receipt};

pub(crate) const STORAGE_RETRY: Duration = Duration::from_secs(2);

/// Where sub-agents run. Callers cannot tell the difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// Each on an OS thread of its own.
    Thread,
    /// On the engine's thread, where a debugger can follow them.
    Inline,
}

impl Default for Isolation {
    fn default() -> Self {
        if cfg!(debug_assertions) { Self::Inline } else { Self::Thread }
    }
}

/// A running attempt: its own model handle, context and permission gate.
pub struct Attempt {
    pub engine: Engine,
    /// As it was when the attempt started.
    pub ticket: Arc<Ticket>,
    pub plan: Arc<Plan>,
    pub cx: Context,
    pub meter: Meter,
    pub worker: Worker,
    conversation: Arc<ledger::ConversationRecord>,
    follows: Vec<Arc<Ticket>>,
    host: Arc<EngineHost>,
    noted: Mutex<Noted>,
}

/// What goes into the next commit besides transcript entries.
#[derive(Default)]
struct Noted {
    receipts: Vec<Receipt>,
    mail_read: usize,
    progress: Option<String>,
    /// The rest stays after a commit.
    unanswered: Vec<ToolCall>,
    so_far: String,
    /// Its last report waits only for the person's answer, so the next attempt starts there, with no model call.
    resume_at_report: bool,
}

pub(crate) fn halt(error: ledger::Error) -> Halt {
    match error {
        ledger::Error::Revoked => Halt::Stopped,
        other => Halt::Failed(other.into()),
    }
}

impl Engine {
    fn hooks_in(&self, conversation: &ledger::ConversationRecord) -> Vec<&dyn crate::AttemptHook> {
        self.extensions.hooks.iter().map(|hook| &**hook).filter(|hook| hook.applies(conversation)).collect()
    }

    pub(crate) fn start_attempt(&self, ticket: &Arc<Ticket>, cancel: CancellationToken) {
        let attempt = || self.clone().attempt(ticket.clone(), cancel.clone());
        if self.options.isolation == Isolation::Thread {
            // The thread borrows the engine's runtime: connections that outlive an agent must not die with it.
            let (runtime, attempt) = (self.runtime.clone(), attempt());
            match std::thread::Builder::new().name(ticket.id.to_string()).spawn(move || runtime.block_on(attempt)) {
                Ok(_) => return,
                Err(error) => tracing::warn!(%error, "no thread could be had, so a sub-agent runs on the engine's"),
            }
        }
        self.runtime.spawn(attempt());
    }

    async fn attempt(self, ticket: Arc<Ticket>, cancel: CancellationToken) {
        let result = match self.ledger.take(ticket.id.clone()).await {
            Ok(taken) => {
                let worker = taken.worker.clone();
                Box::pin(Attempt::run(self.clone(), taken, cancel)).await.map_err(|error| (error, Some(worker)))
            }
            Err(error) => Err((error, None)),
        };
        if let Err((ledger::Error::Storage(failure), worker)) = result {
            self.emit_failure(&ticket.conversation, failure.clone());
            let failing = self.clone().fail_when_storage_returns(ticket.id.clone(), worker, failure);
            self.runtime.spawn(self.stopping.clone().run_until_cancelled_owned(failing));
        }
        self.attempt_left(&ticket);
    }

    /// Even an attempt that could not be stored must end, so that its card offers Retry once the disk has room.
    async fn fail_when_storage_returns(self, ticket: TicketId, mut worker: Option<Worker>, failure: Failure) {
        loop {
            tokio::time::sleep(STORAGE_RETRY).await;
            let result = match &worker {
                None => self.ledger.take(ticket.clone()).await.map(|taken| worker = Some(taken.worker)),
                Some(worker) => {
                    let ending = Ending::Failed(Some(failure.clone()), Report::default());
                    worker.finish(WorkerStep::default(), ending).await.and(Err(ledger::Error::Revoked))
                }
            };
            if matches!(result, Err(ledger::Error::Revoked | ledger::Error::Refused(_))) {
                return;
            }
        }
    }
}

impl Attempt {
    async fn run(engine: Engine, taken: Taken, cancel: CancellationToken) -> ledger::Result<()> {
        let Taken { worker, ticket, plan, conversation, follows, transcript } = taken;
        let mut transcript = Transcript::load(transcript.position, transcript.entries);
        let meter = Meter { engine: engine.clone(), account: Account::of_ticket(&ticket) };
        let follow_ups = plan.follow_ups.iter().map(|(_, text)| text.as_str());
        let host = Arc::new(EngineHost {
            meter: meter.clone(),
            granted_mode: ticket.grant().mode,
            starting_mode: conversation.mode,
            outside: conversation.limits.outside,
            person_said: [plan.request.as_str()].into_iter().chain(follow_ups).collect::<Vec<_>>().join("\n"),
            inherited_files: plan.saw_files || ticket.saw_files || follows.iter().any(|earlier| earlier.saw_files),
        });
        let cx = context(&engine, &ticket, &worker, &follows, &host, plan.new_files);
        let noted = Mutex::new(Noted { unanswered: ticket.unanswered.clone(), ..Noted::default() });
        let mut attempt = Self { engine, ticket, plan, cx, meter, worker, conversation, follows, host, noted };

        let working = AssertUnwindSafe(attempt.work(&mut transcript)).catch_unwind();
        let outcome = cancel.run_until_cancelled(working).await;
        attempt.cx.files.close().await;
        let so_far = || Report { text: attempt.noted.lock().so_far.clone(), files: Vec::new() };
        let ending = match outcome {
            None | Some(Ok(Err(Halt::Stopped))) => return Ok(()),
            Some(Ok(Ok(ending))) => ending,
            Some(Ok(Err(Halt::Pause(pause, why)))) => {
                Ending::Waiting(pause, Report { text: format!("{why}\n\n{}", so_far().text).trim().into(), ..so_far() })
            }
            Some(Ok(Err(Halt::Failed(failure)))) => Ending::Failed(Some(failure), so_far()),
            Some(Err(_)) => {
                Ending::Failed(Some(Failure::internal("This task crashed inside Retinue. Try it again.")), so_far())
            }
        };
        attempt.finish(transcript, ending).await
    }

    async fn work(&mut self, transcript: &mut Transcript) -> Result<Ending, Halt> {
        let (engine, ticket) = (self.engine.clone(), self.ticket.clone());
        if let Some(job) = ticket.job.as_ref().filter(|_| ticket.reviews.is_none()) {
            let runner = engine.extensions.runners.get(job.kind.as_str());
            let runner = runner.ok_or_else(|| Failure::internal(format!("This build cannot run a {}.", job.kind)))?;
            self.noted.lock().mail_read = ticket.mail.len();
            return runner.run(self, job).await;
        }
        self.ask_about_new_files().await?;
        let mut notes = Vec::new();
        for hook in engine.hooks_in(&self.conversation) {
            notes.extend(hook.before_attempt(&engine, &ticket, &mut self.cx).await.map_err(toolbox::halt)?);
        }
        let mut ending = seat::work(self, transcript, &notes).await?;
        if let Ending::Done(report) = &mut ending {
            audit::append_to(report, self).await?;
        }
        Ok(ending)
    }

    /// A plan that declares its `writes` asks once, as its first writer starts, for all the new files there.
    async fn ask_about_new_files(&mut self) -> Result<(), Halt> {
        let grant = self.ticket.grant();
        let is_developer = self.ticket.role.as_deref() == Some(crate::DEVELOPER);
        if grant.writes.is_empty() || is_developer || self.plan.new_files.is_some() || self.host.mode() != Mode::Ask {
            return Ok(());
        }
        let turn_to_ask = self.engine.prompts.lock().turn_to_ask(&self.plan.id);
        let _asking = turn_to_ask.lock().await;
        self.plan = self.worker.plan(None).await.map_err(halt)?;
        let mut paths = self.plan.writes.clone();
        let paths = crate::blocking(move || {
            paths.sort();
            paths.dedup();
            paths.retain(|path| !path.is_file());
            paths
        });
        let paths = paths.await;
        if self.plan.new_files.is_none() && !paths.is_empty() {
            let question = Question { action: Action::NewFiles { paths }, cautions: Vec::new(), lasting: false };
            let allowed = match self.host.ask(question).await {
                Outcome::Answered(choice) => choice != Choice::Deny,
                Outcome::Unanswered => return Err(toolbox::nobody_answered()),
                Outcome::Cancelled => return Err(Halt::Stopped),
            };
            self.plan = self.worker.plan(Some(allowed)).await.map_err(halt)?;
        }
        self.cx = context(&self.engine, &self.ticket, &self.worker, &self.follows, &self.host, self.plan.new_files);
        Ok(())
    }

    /// The person has agreed to this job as a whole: it has its own budget, and its changes no longer ask.
    pub async fn proceed_as_agreed(&self, budget: ledger::Budget) -> Result<(), Halt> {
        self.worker.agree(budget).await.map_err(halt)?;
        self.meter.account.agree(budget);
        self.cx.files.changes_are_agreed();
        Ok(())
    }

    async fn save(&self, transcript: &mut Transcript) -> Result<(), Halt> {
        self.worker.record(self.step(transcript)).await.map(drop).map_err(|error| {
            // What was not stored must not be built on: the next attempt goes on from the last commit.
            *transcript = Transcript::default();
            halt(error)
        })
    }

    fn step(&self, transcript: &mut Transcript) -> WorkerStep {
        let (position, entries) = transcript.take_unsaved();
        let mut noted = self.noted.lock();
        WorkerStep {
            appended: Appended { position, entries },
            calls: noted.receipts.drain(..).filter_map(Receipt::into_record).collect(),
            mail_read: std::mem::take(&mut noted.mail_read),
            progress: noted.progress.take(),
            unanswered: noted.unanswered.clone(),
            saw_files: self.host.inherited_files || self.cx.files.has_read_persons_files(),
        }
    }

    async fn finish(&self, mut transcript: Transcript, mut ending: Ending) -> ledger::Result<()> {
        if let (Some(_), Ending::Waiting(_, report)) = (&self.ticket.reviews, &ending) {
            // An audit runs once, and its researcher does not wait for the person.
            ending = Ending::Failed(None, report.clone());
        }
        if transcript.in_progress() && !self.noted.lock().resume_at_report {
            transcript.close(&match &ending {
                Ending::Done(_) | Ending::Waiting(Pause::Question | Pause::Unanswered, _) | Ending::Failed(None, _) => {
                    "Reported.".to_owned()
                }
                Ending::Waiting(_, Report { text: why, .. })
                | Ending::Failed(Some(Failure { message: why, .. }), _) => {
                    format!("The task stopped before this call ended. Make it again if you need it. {why}")
                }
            });
        }
        self.worker.finish(self.step(&mut transcript), ending).await
    }
}

fn context(
    engine: &Engine,
    ticket: &Ticket,
    worker: &Worker,
    follows: &[Arc<Ticket>],
    host: &Arc<EngineHost>,
    new_files: Option<bool>,
) -> Context {
    engine.journal.context(retinue_tools::Seat {
        conversation: ticket.conversation.clone(),
        worker: Some(worker.clone()),
        dir: engine.ticket_dir(&ticket.id),
        grant: ticket.grant().clone(),
        host: host.clone(),
        also_reads: follows.iter().flat_map(|earlier| earlier.files.clone()).chain(ticket.inherits.clone()).collect(),
        new_files,
    })
}
