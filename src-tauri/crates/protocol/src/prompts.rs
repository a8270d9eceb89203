//! Questions that the engine puts to the person before an action. No model writes their words.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Millis, PromptId, TicketId, files::FileChange, schedules::ScheduleTerms};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    /// Changes to the person's files, previewed as one list.
    Change {
        changes: Vec<FileChange>,
    },
    /// A plan asks once, at its start, to create new files at these paths.
    NewFiles {
        paths: Vec<PathBuf>,
    },
    /// Reading a file that usually holds secrets.
    ReadSecret {
        path: PathBuf,
    },
    Command {
        command: String,
        network: bool,
    },
    /// A call of one of the person's MCP tools.
    Tool {
        server: String,
        tool: String,
        arguments: String,
    },
    /// Opening an address that a model made up after it had seen the person's files.
    Fetch {
        url: String,
    },
    /// The assistant asks to work in one more folder.
    Folder {
        path: PathBuf,
    },
    /// Many like tasks, agreed to once with their count and cost.
    Batch {
        estimate: crate::batch::BatchEstimate,
    },
    /// The assistant proposes a change to Retinue itself.
    Proposal {
        of: crate::proposals::ProposalKind,
        name: String,
        diff: String,
    },
    /// The assistant asks to run a task at set times. `next` holds the first few.
    Schedule {
        terms: Box<ScheduleTerms>,
        next: Vec<Millis>,
    },
}

/// Something about an action that the dialog must point out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Caution {
    CannotUndo,
    NoSandbox,
    Secret,
    RunsByItself,
    /// Undo would throw away what was edited after the task.
    DiscardsEdits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Once,
    Ticket,
    Always,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Question {
    pub action: Action,
    pub cautions: Vec<Caution>,
    /// Whether `ticket` and `always` are on offer. If not, they count as `once`.
    pub lasting: bool,
}

/// How a prompt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered(Choice),
    Unanswered,
    /// Whoever asked was stopped.
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Prompt {
    pub prompt: PromptId,
    pub conversation: ConversationId,
    /// `None` when the assistant asks.
    pub ticket: Option<TicketId>,
    #[serde(flatten)]
    pub question: Question,
    pub asked_at: Millis,
    pub expires_at: Millis,
}

commands! {
    "answer" Answer { prompt: PromptId, choice: Choice } -> ();
    /// Says that nobody is there to answer in this conversation, so its prompts go unanswered at once.
    "leave_unattended" LeaveUnattended { conversation: Option<ConversationId> } -> ();
}
