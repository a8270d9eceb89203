//! What model calls used and cost.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{ConversationId, Millis, TicketId};

/// Tokens of one call, as the provider reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// All input, cached or not.
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
}

/// A running total. Unknown is never shown as zero: the two counts say how much is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spend {
    pub calls: u64,
    /// Input and output together, with an estimate for each unmetered call.
    pub tokens: u64,
    /// The cost of the calls whose price is known.
    pub usd: f64,
    /// Calls whose cost is unknown.
    pub unpriced: u64,
    /// Calls whose provider reported no usage.
    pub unmetered: u64,
}

impl std::ops::AddAssign for Spend {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.tokens += other.tokens;
        self.usd += other.usd;
        self.unpriced += other.unpriced;
        self.unmetered += other.unmetered;
    }
}

/// One call, as the debug panel lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelCall {
    pub id: i64,
    pub conversation: ConversationId,
    pub ticket: Option<TicketId>,
    /// `assistant`, a role's id, or `task` for a sub-agent with no role.
    pub who: String,
    pub model: String,
    pub at: Millis,
    pub duration_ms: u64,
    pub usage: Option<Usage>,
    pub usd: Option<f64>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelCallDetail {
    pub request: Value,
    pub reply: Value,
}

commands! {
    /// The newest calls first, 100 at a time.
    "model_calls" ListModelCalls { conversation: Option<ConversationId>, before: Option<i64> } -> Vec<ModelCall>;
    "model_call" ReadModelCall { call: i64 } -> ModelCallDetail;
    /// Adds one more daily budget to today's, and lets the assistant go on in this conversation.
    "extend_today" ExtendToday { conversation: ConversationId } -> ();
}
