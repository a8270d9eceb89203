//! Many like tasks as one: one approval, one card and one summary.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, TicketId};

/// A batch's ticket has this as its card's `job`.
pub const JOB: &str = "batch";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct BatchRequest {
    /// What to do with one item. `{file}` stands for its file, and `{column}` for a value of its row.
    pub task: String,
    pub role: Option<String>,
    /// Paths, folders or globs: an item for each file.
    pub files: Vec<String>,
    /// A CSV or Excel file: an item for each row.
    pub table: Option<String>,
    /// Or the rows themselves. The columns `file`, `id`, `after` and `priority` have a meaning.
    #[ts(type = "Record<string, unknown>[]")]
    pub rows: Vec<serde_json::Map<String, serde_json::Value>>,
    pub read_only: Option<bool>,
}

/// What the person agrees to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BatchEstimate {
    pub task: String,
    pub count: usize,
    /// The first few items.
    pub examples: Vec<String>,
    /// Where it will make and change files without asking again. Empty if it only reads.
    pub changes_in: Vec<PathBuf>,
    pub tokens: u64,
    /// `None` when the model's price is unknown.
    pub usd: Option<f64>,
    /// Where it pauses.
    pub budget_tokens: u64,
    pub budget_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FailedItem {
    pub name: String,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BatchProgress {
    pub total: usize,
    pub done: usize,
    pub failed: usize,
    /// The first hundred.
    pub failures: Vec<FailedItem>,
    pub seconds_left: Option<u64>,
    pub budget_tokens: u64,
    pub budget_usd: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct BatchSettings {
    /// A `postgres://` or `sqlite://` address. By default, a file in the app's home.
    pub queue: Option<String>,
}

commands! {
    /// Opens a batch with no turn of the assistant's. Unless `accepted`, it starts with a prompt.
    "start_batch" StartBatch {
        conversation: ConversationId,
        batch: BatchRequest,
        queue: Option<String>,
        accepted: Option<bool>,
    } -> TicketId;
    /// `None` until the person has agreed to it.
    "batch" ReadBatch { ticket: TicketId } -> Option<BatchProgress>;
}
