use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ConversationId, FailureCode, PromptId, TicketId,
    builtin::InstallStage,
    calendar::Reminder,
    chat::{Conversation, Line},
    metering::Spend,
    prompts::{Outcome, Prompt},
    tickets::Card,
};

/// What the engine tells its clients. Stored facts are announced only after they are committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// A complete message from the assistant.
    Reply(Line),
    /// Any other line of the chat.
    Line(Line),
    /// More text of a reply in the making: the assistant's, or with `ticket` a sub-agent's.
    /// `fresh` starts a new reply, which replaces what has streamed so far.
    Delta {
        conversation: ConversationId,
        ticket: Option<TicketId>,
        text: String,
        fresh: bool,
    },
    /// The assistant starts or ends a turn.
    Turn {
        conversation: ConversationId,
        active: bool,
    },
    /// A ticket's status changed.
    Ticket(Card),
    /// Something else on its card changed.
    Card(Card),
    Prompt(Prompt),
    PromptClosed {
        prompt: PromptId,
        conversation: ConversationId,
        outcome: Outcome,
    },
    Conversation(Conversation),
    ConversationDeleted {
        conversation: ConversationId,
    },
    /// New totals, after a model call.
    Spend {
        conversation: ConversationId,
        total: Spend,
        today: Spend,
    },
    Install {
        model: String,
        stage: InstallStage,
        done_bytes: u64,
        total_bytes: u64,
    },
    /// A calendar reminder has come due.
    Reminder(Reminder),
    /// Whatever shows this topic should read it again.
    Changed {
        topic: Topic,
    },
    Error {
        code: FailureCode,
        message: String,
        conversation: Option<ConversationId>,
    },
    /// Printed by the CLI once the commands read so far have settled.
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Settings,
    Team,
    Changes,
    Allowances,
    Memory,
    Diary,
    Calendar,
    Reminders,
    Schedules,
    Proposals,
    Mcp,
    Channels,
}

impl Event {
    pub fn conversation(&self) -> Option<&ConversationId> {
        match self {
            Self::Reply(line) | Self::Line(line) => Some(&line.conversation),
            Self::Ticket(card) | Self::Card(card) => Some(&card.conversation),
            Self::Prompt(prompt) => Some(&prompt.conversation),
            Self::Conversation(conversation) => Some(&conversation.conversation),
            Self::Delta { conversation, .. }
            | Self::Turn { conversation, .. }
            | Self::PromptClosed { conversation, .. }
            | Self::ConversationDeleted { conversation }
            | Self::Spend { conversation, .. } => Some(conversation),
            Self::Error { conversation, .. } => conversation.as_ref(),
            Self::Install { .. } | Self::Reminder(_) | Self::Changed { .. } | Self::Idle => None,
        }
    }
}
