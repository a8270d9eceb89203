//! Changes to the person's files, and the lasting permissions that allow them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, TicketId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Create,
    Edit,
    Move,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileChange {
    pub kind: ChangeKind,
    pub path: PathBuf,
    /// Where a move ends.
    pub to: Option<PathBuf>,
    /// A unified diff, for text.
    pub diff: Option<String>,
    pub bytes_before: Option<u64>,
    pub bytes_after: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoState {
    Possible,
    Undone,
    /// The saved content is past its retention.
    Expired,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TicketChanges {
    pub changes: Vec<FileChange>,
    pub undo: UndoState,
}

/// A lasting choice from a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Allowance {
    pub id: i64,
    /// Set when it lasts for one ticket only.
    pub ticket: Option<TicketId>,
    pub folder: PathBuf,
    /// `create`, `edit`, `move`, `delete`, `command`, `tool` or `fetch`.
    pub kind: String,
    /// The command, tool or host that it covers; empty for changes to files.
    pub subject: String,
    pub at: Millis,
}

/// What a card can show of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Preview {
    Image {
        data_url: String,
    },
    Audio {
        data_url: String,
    },
    Table {
        rows: Vec<Vec<String>>,
        truncated: bool,
    },
    /// Markdown, for text files and for documents converted to text.
    Text {
        text: String,
        truncated: bool,
    },
    /// The file is there, but is too large or of a kind that has no preview.
    None {
        bytes: u64,
    },
}

commands! {
    "changes" ListChanges { ticket: TicketId } -> TicketChanges;
    /// Stops the ticket and restores its files. It prompts before it discards a later edit.
    "undo" Undo { ticket: TicketId } -> ();
    "allowances" ListAllowances {} -> Vec<Allowance>;
    "revoke_allowance" RevokeAllowance { allowance: i64 } -> ();
    /// One of the files that the ticket reported or changed.
    "preview" ReadPreview { ticket: TicketId, path: PathBuf } -> Preview;
    /// Such a picture, small enough to show fifty of, as a data URL.
    "thumbnail" ReadThumbnail { ticket: TicketId, path: PathBuf } -> String;
}
