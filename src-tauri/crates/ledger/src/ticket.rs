//! A ticket and its transitions, which are pure functions of its state and the time.

use std::{path::PathBuf, sync::Arc};

use retinue_protocol::{
    ConversationId, Failure, Grant, Millis, PlanId, TicketId,
    message::ToolCall,
    metering::Spend,
    tickets::{Card, Pause, Status},
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How often the assistant may wake one ticket before the person has to take part.
pub const MAX_ROUNDS: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub number: i64,
    pub id: TicketId,
    pub conversation: ConversationId,
    pub plan: PlanId,
    pub role: Option<String>,
    pub task: String,
    pub job: Option<Job>,
    pub background: bool,
    pub reads: Vec<PathBuf>,
    /// Those of `reads` that an earlier ticket of this conversation reported, and that it may therefore read.
    pub inherits: Vec<PathBuf>,
    pub after: Vec<TicketId>,
    /// Those of `after` that are not done.
    pub awaits: Vec<TicketId>,
    pub dependents: Vec<TicketId>,
    /// On a reviewer's ticket, the one that it audits.
    pub reviews: Option<TicketId>,
    /// The audit of the running attempt's report.
    pub review: Option<TicketId>,
    /// Whether its report carries an audit, which every task after it must see, however many come between.
    pub audited: bool,
    #[serde(skip)]
    pub(crate) grant: Option<Arc<Grant>>,
    #[serde(skip)]
    pub granted: bool,

    pub status: Status,
    pub pause: Option<Pause>,
    pub failure: Option<Failure>,
    pub attempt: u32,
    /// What has been sent to it and is not yet in its transcript.
    pub mail: Vec<Mail>,
    /// Whether mail that calls for an answer has come since the running attempt started.
    pub mailed_while_working: bool,
    /// The person's message that it was opened for or last given. Only a later one can be routed to it.
    pub heard_line: Option<i64>,
    /// All that the person has added to the task.
    pub follow_ups: Vec<String>,
    /// Times that the assistant has woken it since the person last did.
    pub rounds: u32,
    /// Whether the person woke it, which lets it use the slot that is kept for them.
    pub woken_by_person: bool,
    /// Calls whose prompts nobody answered, kept for Ask again.
    pub unanswered: Vec<ToolCall>,
    pub saw_files: bool,
    #[serde(skip)]
    pub report: Option<String>,
    pub files: Vec<PathBuf>,

    pub spend: Spend,
    /// Set when the person agreed to one for this work. Otherwise the one in the settings holds.
    pub budget: Option<Budget>,
    /// How many ticket budgets it may spend. Only the person adds one.
    pub budgets: u32,
    pub opened_at: Millis,
    pub active_at: Millis,
    pub working_since: Option<Millis>,
    pub worked_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub tokens: u64,
    pub usd: f64,
}

/// Work that code carries out in place of a sub-agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub kind: String,
    pub data: serde_json::Value,
    /// Whether the assistant is left out of it.
    pub silent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    /// A follow-up, from the card or routed by the assistant.
    Person,
    /// Retry, Continue or Ask again.
    Continue,
    /// Her own answer or question, which carries no authority.
    Assistant,
    /// Context from her that wakes nothing.
    Background,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub from: Sender,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub text: String,
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Done(Report),
    Waiting(Pause, Report),
    /// With no failure, the sub-agent itself reported that it failed.
    Failed(Option<Failure>, Report),
}

impl Ticket {
    pub fn grant(&self) -> &Arc<Grant> {
        self.grant.as_ref().expect("a ticket is born and loaded with its grant")
    }

    pub fn is_ready(&self) -> bool {
        self.status == Status::Queued && self.awaits.is_empty()
    }

    pub fn is_live(&self, attempt: u32) -> bool {
        self.granted && self.status == Status::Working && self.attempt == attempt
    }

    pub(crate) fn take(&mut self, now: Millis) -> Result<()> {
        if !self.granted || !self.is_ready() {
            return Err(Error::Revoked);
        }
        self.status = Status::Working;
        self.attempt += 1;
        self.mailed_while_working = false;
        self.working_since = Some(now);
        Ok(())
    }

    pub(crate) fn end(&mut self, ending: Ending, now: Millis) {
        let (status, pause, failure, report) = match ending {
            Ending::Done(report) => (Status::Done, None, None, report),
            Ending::Waiting(pause, report) => (Status::Waiting, Some(pause), None, report),
            Ending::Failed(failure, report) => (Status::Failed, None, failure, report),
        };
        self.leave(status, now);
        (self.pause, self.failure, self.review, self.woken_by_person) = (pause, failure, None, false);
        self.mail.retain(|mail| mail.from != Sender::Continue);
        self.report = Some(report.text);
        for file in report.files {
            if !self.files.contains(&file) {
                self.files.push(file);
            }
        }
    }

    /// Stops it for good. An ended ticket keeps its status and only loses its grant.
    pub(crate) fn abort(&mut self, now: Millis) {
        self.granted = false;
        self.mail.clear();
        if !self.status.has_ended() {
            self.leave(Status::Aborted, now);
        }
    }

    pub(crate) fn receive(&mut self, mail: Mail) -> Result<()> {
        if !self.granted {
            return Err(Error::refused("That task was stopped, and cannot be continued. Start a new one."));
        }
        if self.reviews.is_some() {
            return Err(Error::refused("An audit runs once. Follow up with the researcher instead."));
        }
        let resumes_mid_step = self.pause == Some(Pause::Stale);
        match mail.from {
            Sender::Background => {}
            Sender::Assistant if self.rounds >= MAX_ROUNDS => {
                return Err(Error::refused("You have had three rounds with this task. Ask the person how to go on."));
            }
            Sender::Assistant
                if self.pause.is_some_and(|pause| !matches!(pause, Pause::Question | Pause::Progress)) =>
            {
                return Err(Error::refused("Only the person can continue this task. Tell them why it is paused."));
            }
            Sender::Assistant => self.rounds += 1,
            Sender::Continue if !matches!(self.status, Status::Waiting | Status::Failed) => {
                return Err(Error::refused("Only a task that has failed or is waiting can be continued."));
            }
            Sender::Continue | Sender::Person => {
                (self.rounds, self.woken_by_person) = (0, true);
                self.follow_ups.extend((mail.from == Sender::Person).then(|| mail.text.clone()));
                self.budgets += u32::from(mail.from == Sender::Continue && self.pause == Some(Pause::TicketBudget));
            }
        }
        self.mailed_while_working |= mail.from != Sender::Background && self.status == Status::Working;
        if mail.from != Sender::Background && !matches!(self.status, Status::Queued | Status::Working) {
            self.requeue();
        }
        if !(mail.from == Sender::Continue && (resumes_mid_step || self.attempt == 0)) {
            self.mail.push(mail);
        }
        Ok(())
    }

    pub fn has_waking_mail(&self) -> bool {
        self.mail.iter().any(|mail| matches!(mail.from, Sender::Person | Sender::Assistant))
    }

    pub(crate) fn requeue(&mut self) {
        (self.status, self.pause, self.failure) = (Status::Queued, None, None);
    }

    /// Its process died. It goes back in the queue, or waits for the person if that was long ago.
    pub(crate) fn interrupt(&mut self, stale: bool) {
        self.leave(if stale { Status::Waiting } else { Status::Queued }, self.active_at);
        self.pause = stale.then_some(Pause::Stale);
    }

    fn leave(&mut self, status: Status, now: Millis) {
        self.worked_ms += self.working_since.take().map_or(0, |since| (now - since).max(0));
        (self.status, self.pause) = (status, None);
    }

    /// As the assistant is told of it. An error's details are the owner's, so an outside thread gets none.
    pub fn as_told(mut self, outside: bool) -> Self {
        if let Some(failure) = self.failure.as_mut().filter(|_| outside) {
            failure.message = "The task could not be finished. Its owner can see why.".into();
        }
        self
    }

    /// Its card, less what only a running engine knows: the hold and the current step.
    pub fn card(&self) -> Card {
        Card {
            ticket: self.id.clone(),
            conversation: self.conversation.clone(),
            plan: self.plan.clone(),
            number: self.number,
            role: self.role.clone(),
            task: self.task.clone(),
            job: self.job.as_ref().map(|job| job.kind.clone()),
            status: self.status,
            pause: self.pause,
            hold: None,
            failure: self.failure.clone(),
            after: self.after.clone(),
            reviews: self.reviews.clone(),
            read_only: self.grant().read_only(),
            background: self.background,
            granted: self.granted,
            step: None,
            working_since: self.working_since,
            worked_ms: self.worked_ms,
            spend: self.spend,
            report: self.report.clone().filter(|report| !report.is_empty()),
            files: self.files.clone(),
        }
    }
}
