//! Tickets, as their cards show them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Failure, Millis, PlanId, TicketId, metering::Spend};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Working,
    Waiting,
    Done,
    Failed,
    Aborted,
}

impl Status {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Aborted)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
        }
    }
}

/// Why a ticket is `waiting`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    /// Its report is a question.
    Question,
    /// It ended its turn on a progress report.
    Progress,
    /// Nobody answered its prompt. Continuing asks again.
    Unanswered,
    /// Its changes could not be merged.
    Conflict,
    TicketBudget,
    DailyBudget,
    Turns,
    Loop,
    Stall,
    /// It was interrupted more than an hour ago.
    Stale,
}

/// What a `queued` ticket is waiting for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hold {
    /// It needs the result of this ticket.
    After { ticket: TicketId },
    /// This ticket is writing in the same folder, or is ahead of it in the line.
    Writer { ticket: TicketId },
    /// Every slot is taken.
    Slot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Card {
    pub ticket: TicketId,
    pub conversation: ConversationId,
    pub plan: PlanId,
    /// Orders cards: tickets are numbered as they are opened.
    pub number: i64,
    pub role: Option<String>,
    pub task: String,
    /// Set when it is not one sub-agent's work, as for a `batch`.
    pub job: Option<String>,
    pub status: Status,
    pub pause: Option<Pause>,
    pub hold: Option<Hold>,
    pub failure: Option<Failure>,
    pub after: Vec<TicketId>,
    /// On a reviewer's card, the ticket whose report it audits.
    pub reviews: Option<TicketId>,
    pub read_only: bool,
    pub background: bool,
    /// Whether it can still be woken by a follow-up, retry or Continue.
    pub granted: bool,
    /// What it is doing now.
    pub step: Option<Step>,
    /// When the running attempt started.
    pub working_since: Option<Millis>,
    /// Time worked in the attempts that have ended.
    pub worked_ms: i64,
    pub spend: Spend,
    pub report: Option<String>,
    pub files: Vec<PathBuf>,
}

/// One tool call, in a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Step {
    pub tool: String,
    /// The path, query, address or command that it works on.
    pub subject: String,
    pub failed: bool,
}

/// What an expanded card adds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CardDetail {
    pub card: Card,
    pub steps: Vec<Step>,
    pub follow_ups: Vec<String>,
}

commands! {
    /// Stops a ticket for good.
    "abort" Abort { ticket: TicketId } -> ();
    /// Stops every ticket that has not ended, in one conversation or in all.
    "abort_all" AbortAll { conversation: Option<ConversationId> } -> ();
    "follow_up" FollowUp { ticket: TicketId, text: String } -> ();
    /// Retry, Continue and Ask again: wakes a failed or waiting ticket, with more budget if it ran out.
    "retry" Retry { ticket: TicketId } -> ();
    /// Runs one sub-agent tool as a ticket of its own, and returns what an agent would get.
    "run_tool" RunTool { conversation: ConversationId, name: String, arguments: String } -> String;
    "card" ReadCard { ticket: TicketId } -> CardDetail;
}
