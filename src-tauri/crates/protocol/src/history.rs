//! Searching past conversations and reports.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Millis, TicketId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct HistoryHit {
    pub conversation: ConversationId,
    pub title: String,
    /// The message, or for a report the line where its card sits.
    pub line: i64,
    /// Set on a report.
    pub ticket: Option<TicketId>,
    /// `person`, `assistant`, a role's id or `task`.
    pub who: String,
    pub at: Millis,
    /// The text around the first match, in pieces. Every second piece is a match.
    pub excerpt: Vec<String>,
}

commands! {
    /// The 50 newest messages and reports that hold every word. Quotation marks keep words together.
    "search_history" SearchHistory { query: String } -> Vec<HistoryHit>;
}
