//! Transcripts only ever grow.

use retinue_protocol::{ConversationId, message::Entry};
use sqlx::{Executor, Sqlite};

use crate::{
    Result,
    error::{from_json, to_json},
    flush::EntryRow,
    tx::Tx,
};

/// Entries to add, the first of them at `position`.
#[derive(Debug, Default)]
pub struct Appended {
    pub position: i64,
    pub entries: Vec<Entry>,
}

/// Entries from the latest compaction on, the first of them at `position`.
pub type Loaded = Appended;

/// The context as it stood just before `end`.
pub(crate) async fn fetch_entries<'e>(
    sql: impl Executor<'e, Database = Sqlite>,
    conversation: &ConversationId,
    transcript: &str,
    end: i64,
) -> Result<Loaded> {
    let rows: Vec<(i64, String)> = sqlx::query_as(
        "SELECT position, body FROM entries WHERE conversation = ?1 AND transcript = ?2 AND position < ?3
         AND position >= (SELECT coalesce(max(position), 0) FROM entries
                          WHERE compacted AND transcript = ?2 AND position < ?3)
         ORDER BY position",
    )
    .bind(conversation.as_str())
    .bind(transcript)
    .bind(end)
    .fetch_all(sql)
    .await?;
    let position = rows.first().map_or(0, |(position, _)| *position);
    Ok(Loaded { position, entries: rows.iter().map(|(_, body)| from_json(body)).collect::<Result<_>>()? })
}

impl Tx {
    pub(crate) fn append(&mut self, conversation: &ConversationId, transcript: &str, new: Appended) -> Result<()> {
        for (position, entry) in (new.position..).zip(new.entries) {
            self.unwritten.entries.push(EntryRow {
                conversation: conversation.clone(),
                transcript: transcript.to_owned(),
                position,
                compacted: matches!(entry, Entry::Compacted { .. }),
                body: to_json(&entry)?,
            });
        }
        Ok(())
    }
}
