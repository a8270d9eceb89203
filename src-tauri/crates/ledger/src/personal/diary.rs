//! The assistant's short diary.

use retinue_protocol::{Millis, memory::DiaryNote};

use super::{Surroundings, memory::checked};
use crate::{Assistant, Pending, Person, Reader, Result};

const MOST_NOTES: i64 = 200;

impl Assistant {
    /// The oldest notes make room. One that does not rest on the person's words is kept as second-hand.
    pub fn write_diary(&self, text: String, rests_on_the_person: fn(&str, &Surroundings) -> bool) -> Pending<()> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let (text, record, now) = (checked(&text)?, tx.owners_conversation(&id).await?, tx.now);
                let line = record.turn.as_ref().and_then(|turn| turn.source);
                let second_hand = line.is_none() || !rests_on_the_person(&text, &tx.surroundings(&record).await?);
                sqlx::query(
                    "INSERT INTO diary (conversation, line, text, second_hand, at) SELECT ?1, ?2, ?3, ?4, ?5
                     WHERE NOT EXISTS (SELECT 1 FROM diary WHERE conversation = ?1 AND text = ?3)",
                )
                .bind(id.as_str())
                .bind(line)
                .bind(text)
                .bind(second_hand)
                .bind(now)
                .execute(tx.sql().await?)
                .await?;
                let trim =
                    sqlx::query("DELETE FROM diary WHERE id NOT IN (SELECT id FROM diary ORDER BY id DESC LIMIT ?)");
                trim.bind(MOST_NOTES).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }
}

impl Person {
    /// Deletes one note or all, from her contexts too.
    pub fn clear_diary(&self, note: Option<i64>) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let delete = sqlx::query_scalar("DELETE FROM diary WHERE ?1 IS NULL OR id = ?1 RETURNING text");
                let texts: Vec<String> = delete.bind(note).fetch_all(tx.sql().await?).await?;
                tx.erase(&texts).await
            })
        })
    }
}

impl Reader {
    /// The newest first.
    pub async fn diary(&self) -> Result<Vec<DiaryNote>> {
        let query = sqlx::query_as("SELECT id, text, at, conversation, second_hand FROM diary ORDER BY id DESC");
        let note = |(note, text, at, conversation, second_hand): (i64, String, Millis, String, bool)| DiaryNote {
            note,
            text,
            at,
            conversation: conversation.into(),
            second_hand,
        };
        Ok(query.fetch_all(&self.pool).await?.into_iter().map(note).collect())
    }
}
