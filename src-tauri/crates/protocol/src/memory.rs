//! What the assistant carries from one conversation to the next: her memory of the person, and her diary.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Millis};

/// The person's own message that an entry comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct MemorySource {
    pub conversation: ConversationId,
    pub line: i64,
    /// The start of the message.
    pub said: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Memory {
    pub memory: i64,
    pub text: String,
    /// Whether it says who the person is. The profile is recalled before anything else.
    pub profile: bool,
    pub at: Millis,
    /// `None` if the person typed it on the memory page.
    pub source: Option<MemorySource>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DiaryNote {
    pub note: i64,
    pub text: String,
    pub at: Millis,
    pub conversation: ConversationId,
    /// Whether it may rest on a report, page or file. Such a note never enters a conversation unasked.
    pub second_hand: bool,
}

commands! {
    /// The newest first.
    "memories" ListMemories {} -> Vec<Memory>;
    /// Changes an entry, or with no `memory` adds one.
    "save_memory" SaveMemory { memory: Option<i64>, text: String, profile: bool } -> ();
    /// Also takes it out of every conversation's context.
    "delete_memory" DeleteMemory { memory: i64 } -> ();
    /// The newest first.
    "diary" ReadDiary {} -> Vec<DiaryNote>;
    /// Deletes one note, or with no `note` all of them.
    "clear_diary" ClearDiary { note: Option<i64> } -> ();
}
