use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How much may happen without asking. Ordered from tightest to loosest, so `min` tightens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    ReadOnly,
    #[default]
    Ask,
    Edits,
    Auto,
}

/// How far a ticket may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Read-only: it writes in its own directory and nowhere else.
    Advise,
    Change,
    PullRequest,
}

/// What one ticket may do. It never changes; wider scope takes a new ticket. Paths are canonical.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Grant {
    pub scope: Scope,
    pub mode: Mode,
    /// The conversation's folders. Relative paths start at the first, which may not exist yet.
    pub folders: Vec<PathBuf>,
    /// Files outside those folders that the person attached. They can be read, never changed.
    pub attachments: Vec<PathBuf>,
    /// The files and folders that it may change. Empty means anywhere in `folders`.
    pub writes: Vec<PathBuf>,
    /// The MCP servers that it may use. `None` means all.
    pub servers: Option<Vec<String>>,
}

impl Grant {
    pub fn read_only(&self) -> bool {
        self.scope == Scope::Advise
    }
}
