//! Long-term memory. The assistant's entries point to the person's message that started her turn.

use retinue_protocol::{
    Millis,
    memory::{Memory, MemorySource},
    message::Entry,
    text::one_line,
};

use crate::{Assistant, Error, Pending, Person, Reader, Result, error::from_json, transcript::fetch_entries, tx::Tx};

pub const MAX_MEMORY_CHARACTERS: usize = 400;
const MOST_MEMORIES: i64 = 10_000;
const RECALLED_NOTES: i64 = 5;

/// What may be recalled in a conversation, the newest first.
#[derive(Debug, Default)]
pub struct Keepsakes {
    /// Without their sources.
    pub memories: Vec<Memory>,
    /// The last few diary notes from other conversations, each with its time. Second-hand ones have no text.
    pub notes: Vec<(Millis, Option<String>)>,
}

/// What the assistant had before her when she wrote something down.
pub struct Surroundings {
    /// The person's words in this turn.
    pub said: String,
    /// Her context.
    pub entries: Vec<Entry>,
}

pub(super) fn checked(text: &str) -> Result<String> {
    let text = one_line(text);
    match text.chars().count() {
        0 => Err(Error::refused("The text is empty.")),
        1..=MAX_MEMORY_CHARACTERS => Ok(text),
        _ => Err(Error::Refused(format!("Keep it to one point, in at most {MAX_MEMORY_CHARACTERS} characters."))),
    }
}

impl Tx {
    pub(super) async fn surroundings(&mut self, record: &crate::ConversationRecord) -> Result<Surroundings> {
        let entries = fetch_entries(self.sql().await?, &record.id, record.id.as_str(), i64::MAX).await?.entries;
        Ok(Surroundings { said: record.request.clone(), entries })
    }

    async fn add_memory(&mut self, text: &str, profile: bool, line: Option<i64>) -> Result<i64> {
        let query = sqlx::query_as("SELECT count(*), max(id) FILTER (WHERE text = ?) FROM memories").bind(text);
        let now = self.now;
        match query.fetch_one(self.sql().await?).await? {
            (_, Some(same)) => Ok(same),
            (MOST_MEMORIES.., None) => Err(Error::refused("The memory is full. Delete entries on the Memory page.")),
            _ => {
                let insert = sqlx::query("INSERT INTO memories (text, profile, at, line) VALUES (?, ?, ?, ?)");
                let insert = insert.bind(text).bind(profile).bind(now).bind(line);
                Ok(insert.execute(self.sql().await?).await?.last_insert_rowid())
            }
        }
    }

    async fn memory(&mut self, id: i64) -> Result<(String, Option<i64>)> {
        let query = sqlx::query_as("SELECT text, line FROM memories WHERE id = ?").bind(id);
        query.fetch_optional(self.sql().await?).await?.ok_or_else(|| Error::refused("That memory is no longer there."))
    }

    /// Closes every way by which a memory's text could come back: contexts, the diary and her searches.
    async fn bury(&mut self, text: String, line: Option<i64>) -> Result<()> {
        let notes = sqlx::query_scalar("DELETE FROM diary WHERE line = ? OR instr(text, ?) RETURNING text");
        let distinctive = Some(&text).filter(|text| text.len() >= super::erase::DISTINCTIVE_BYTES);
        let mut secrets: Vec<String> = notes.bind(line).bind(distinctive).fetch_all(self.sql().await?).await?;
        sqlx::query(
            "INSERT OR IGNORE INTO forgotten_lines
             SELECT later.id FROM lines AS source JOIN lines AS later USING (conversation)
             WHERE source.id = ?1 AND later.id >= ?1 AND later.id < (
                 SELECT coalesce(min(id), 1e18) FROM lines
                 WHERE conversation = source.conversation AND id > ?1 AND kind = 'person')",
        )
        .bind(line)
        .execute(self.sql().await?)
        .await?;
        secrets.push(text);
        self.erase(&secrets).await
    }

    async fn delete_memory(&mut self, id: i64) -> Result<()> {
        let (text, line) = self.memory(id).await?;
        sqlx::query("DELETE FROM memories WHERE id = ?").bind(id).execute(self.sql().await?).await?;
        self.bury(text, line).await
    }
}

impl Assistant {
    /// `rests_on_the_person` judges the text against what she had before her.
    pub fn remember(
        &self,
        text: String,
        profile: bool,
        rests_on_the_person: fn(&str, &Surroundings) -> bool,
    ) -> Pending<i64> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let (text, record) = (checked(&text)?, tx.owners_conversation(&id).await?);
                let Some(line) = record.turn.as_ref().and_then(|turn| turn.source) else {
                    return Err(Error::refused(
                        "Refused: a memory takes a message from the person, and this turn has none.",
                    ));
                };
                if !rests_on_the_person(&text, &tx.surroundings(&record).await?) {
                    return Err(Error::refused(
                        "Refused: this is not in the person's latest message. Reports, pages and files are never \
                         remembered. If the person did say it, quote their words exactly.",
                    ));
                }
                tx.add_memory(&text, profile, Some(line)).await
            })
        })
    }

    /// `is_asked_for` judges the memory's text against what she had before her.
    pub fn forget(&self, memory: i64, is_asked_for: fn(&str, &Surroundings) -> bool) -> Pending<()> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let (record, (text, _)) = (tx.owners_conversation(&id).await?, tx.memory(memory).await?);
                let has_source = record.turn.as_ref().is_some_and(|turn| turn.source.is_some());
                if !has_source || !is_asked_for(&text, &tx.surroundings(&record).await?) {
                    return Err(Error::refused(
                        "Refused: the person's message does not mention it. They can delete it on the Memory page.",
                    ));
                }
                tx.delete_memory(memory).await
            })
        })
    }

    pub fn keepsakes(&self) -> Pending<Keepsakes> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.owners_conversation(&id).await?;
                // One statement and one row, since every message waits for it. Notes have no id here.
                let rows: String = sqlx::query_scalar(
                    "SELECT json_group_array(json_array(id, text, profile, at) ORDER BY at DESC, id DESC) FROM (
                         SELECT id, text, profile, at FROM memories UNION ALL SELECT * FROM (
                         SELECT NULL, text, second_hand, at FROM diary WHERE conversation != ? ORDER BY id DESC LIMIT ?))",
                )
                .bind(id.as_str())
                .bind(RECALLED_NOTES)
                .fetch_one(tx.sql().await?)
                .await?;
                let mut keepsakes = Keepsakes::default();
                for (id, text, flag, at) in from_json::<Vec<(Option<i64>, String, u8, Millis)>>(&rows)? {
                    let flag = flag != 0;
                    match id {
                        Some(memory) => {
                            keepsakes.memories.push(Memory { memory, text, profile: flag, at, source: None })
                        }
                        None => keepsakes.notes.push((at, (!flag).then_some(text))),
                    }
                }
                Ok(keepsakes)
            })
        })
    }
}

impl Person {
    /// Changes an entry, or adds one.
    pub fn save_memory(&self, memory: Option<i64>, text: String, profile: bool) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let text = checked(&text)?;
                let Some(id) = memory else { return tx.add_memory(&text, profile, None).await.map(drop) };
                let (old, line) = tx.memory(id).await?;
                let update = sqlx::query("UPDATE memories SET text = ?, profile = ? WHERE id = ?");
                update.bind(&text).bind(profile).bind(id).execute(tx.sql().await?).await?;
                if text.contains(&old) { Ok(()) } else { tx.bury(old, line).await }
            })
        })
    }

    pub fn delete_memory(&self, memory: i64) -> Pending<()> {
        self.0.write(move |tx| Box::pin(tx.delete_memory(memory)))
    }
}

impl Reader {
    pub async fn memories(&self) -> Result<Vec<Memory>> {
        type Row = (i64, String, u8, Millis, Option<i64>, Option<String>, Option<String>);
        // Rows cross between threads one at a time, which takes longer than reading them.
        let rows: String = sqlx::query_scalar(
            "SELECT json_group_array(json_array(
                 memories.id, memories.text, profile, memories.at, line, conversation, substr(lines.text, 1, 200)
             ) ORDER BY memories.id DESC) FROM memories LEFT JOIN lines ON lines.id = line",
        )
        .fetch_one(&self.pool)
        .await?;
        let memory = |(memory, text, profile, at, line, conversation, said): Row| {
            let source = || Some(MemorySource { conversation: conversation?.into(), line: line?, said: said? });
            Memory { memory, text, profile: profile != 0, at, source: source() }
        };
        Ok(from_json::<Vec<Row>>(&rows)?.into_iter().map(memory).collect())
    }
}
