//! Conversations and what is said in them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ConversationId, Failure, Millis, Mode, TicketId, metering::Spend, prompts::Prompt, settings::Settings, team::Team,
    tickets::Card,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Conversation {
    pub conversation: ConversationId,
    /// Empty until the first message.
    pub title: String,
    /// The first is where relative paths start.
    pub folders: Vec<PathBuf>,
    pub mode: Mode,
    /// Whether it is a thread on another service, which the window only shows.
    pub outside: bool,
    pub updated_at: Millis,
    pub spend: Spend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Person,
    Assistant,
    /// Where a plan's cards sit; `tickets` lists them in order.
    Plan,
    /// The assistant could not answer; `failure` says why.
    Failure,
}

/// One item of the chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Line {
    /// Grows with each line, across conversations.
    pub line: i64,
    pub conversation: ConversationId,
    pub kind: LineKind,
    pub text: String,
    pub at: Millis,
    pub attachments: Vec<PathBuf>,
    /// On a reply, the tickets that it rests on.
    pub tickets: Vec<TicketId>,
    /// Figures and links in a reply that those tickets' reports do not contain.
    pub unverified: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Page {
    /// Oldest first.
    pub lines: Vec<Line>,
    /// The cards of those lines' plans, with their reviewers'.
    pub cards: Vec<Card>,
    pub has_earlier: bool,
}

/// All that a client needs when it starts or attaches. Events keep it current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Overview {
    /// The most recent 100; `conversations` pages on.
    pub conversations: Vec<Conversation>,
    /// Every ticket that is queued, working or waiting.
    pub open_cards: Vec<Card>,
    pub prompts: Vec<Prompt>,
    /// Where the assistant is in the middle of a turn.
    pub turns: Vec<ConversationId>,
    pub today: Spend,
    pub settings: Settings,
    pub team: Team,
    /// False until a model is chosen, which is when the first run shows.
    pub has_model: bool,
}

commands! {
    "overview" ReadOverview {} -> Overview;
    /// The most recently used first, 100 at a time.
    "conversations" ListConversations { before: Option<Millis> } -> Vec<Conversation>;
    "new_conversation" NewConversation { folder: Option<PathBuf>, mode: Option<Mode> } -> Conversation;
    /// The last 50 lines, or those before a line.
    "page" ReadPage { conversation: ConversationId, before: Option<i64> } -> Page;
    "send" SendMessage { conversation: ConversationId, text: String, attachments: Option<Vec<PathBuf>> } -> ();
    /// Stops the assistant's own reply. Tickets go on.
    "stop_reply" StopReply { conversation: ConversationId } -> ();
    /// Has the assistant try again after a turn that failed.
    "retry_reply" RetryReply { conversation: ConversationId } -> ();
    /// Changes the given fields. A tighter mode also binds running tickets.
    "update_conversation" UpdateConversation {
        conversation: ConversationId,
        title: Option<String>,
        folders: Option<Vec<PathBuf>>,
        mode: Option<Mode>,
    } -> Conversation;
    /// Stops its work and removes its data. The person's own files stay.
    "delete_conversation" DeleteConversation { conversation: ConversationId } -> ();
    /// Writes it, with its reports, to a Markdown file.
    "export_conversation" ExportConversation { conversation: ConversationId, path: PathBuf } -> ();
    /// Continues the work that an earlier process left unfinished. Unless `one_off`, it also starts what runs
    /// for as long as the engine does, such as schedules and channels.
    "resume" Resume { one_off: Option<bool> } -> ();
    /// Lets other processes of this user attach to the engine, and returns where.
    "listen" Listen {} -> PathBuf;
    /// Returns once nothing, in that conversation or in any, can advance without the person.
    "settle" Settle { conversation: Option<ConversationId> } -> ();
}
