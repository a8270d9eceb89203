//! Replies on their way out. A trigger adds each with its line.

use retinue_protocol::{ConversationId, Millis, channels::DeliveryState};
use serde::{Deserialize, Serialize};

use super::{Post, word};
use crate::{
    Error, Pending, Person, Result,
    error::{from_json, to_json},
};

/// How far a reply has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// What goes out, fixed before the first send.
    pub parts: Vec<String>,
    pub receipts: Vec<String>,
    /// Set while the next part may have arrived without a receipt: when it was first sent.
    pub unsure_since: Option<Millis>,
}

#[derive(Clone, Debug)]
pub struct Parcel {
    pub line: i64,
    pub conversation: ConversationId,
    pub thread: String,
    pub reply_to: String,
    /// When the message that it follows was written, by the service's clock.
    pub after: Millis,
    pub subscribed: bool,
    pub text: String,
    pub progress: Progress,
}

impl Post {
    /// The earliest waiting reply of each conversation, oldest first.
    pub async fn parcels(&self) -> Result<Vec<Parcel>> {
        type Row = (i64, String, String, String, Millis, bool, String, String);
        let rows: Vec<Row> = sqlx::query_as(
            "SELECT min(outbox.line), lines.conversation, threads.key, reply_to, sent_at, subscribed, lines.text, progress
             FROM outbox CROSS JOIN lines ON lines.id = outbox.line
             CROSS JOIN thread_messages ON thread_messages.id = answers CROSS JOIN threads ON threads.id = thread
             WHERE state = 'waiting' AND channel = ? GROUP BY lines.conversation ORDER BY 1",
        )
        .bind(self.channel.as_str())
        .fetch_all(&self.ledger.reader().pool)
        .await?;
        let parcel = |(line, conversation, thread, reply_to, after, subscribed, text, progress): Row| {
            let (conversation, progress) = (conversation.into(), from_json(&progress)?);
            Ok(Parcel { line, conversation, thread, reply_to, after, subscribed, text, progress })
        };
        rows.into_iter().map(parcel).collect()
    }

    /// Refused if the reply is no longer waiting, as when its conversation was deleted.
    pub fn record(&self, parcel: &Parcel, state: DeliveryState, problem: Option<String>) -> Pending<()> {
        let (line, progress) = (parcel.line, to_json(&parcel.progress));
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let update = sqlx::query(
                    "UPDATE outbox SET state = ?, at = ?, progress = ?, problem = ? WHERE line = ? AND state = 'waiting'",
                );
                let update = update.bind(word(state)).bind(tx.now).bind(progress?).bind(problem).bind(line);
                let updated = update.execute(tx.sql().await?).await?.rows_affected() == 1;
                updated.then_some(()).ok_or_else(|| Error::refused("That reply is no longer waiting."))
            })
        })
    }

    /// Stops the channel's tickets and withholds its replies, so that nothing old is posted if it comes back.
    pub fn close(&self) -> Pending<()> {
        let channel = self.channel.as_str();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                for conversation in tx.conversations_on(channel).await? {
                    tx.halt(&conversation).await?;
                }
                let update = sqlx::query(
                    "UPDATE outbox SET state = 'withheld', at = ? WHERE state = 'waiting' AND ? = (
                         SELECT channel FROM thread_messages JOIN threads ON threads.id = thread
                         WHERE thread_messages.id = answers)",
                );
                update.bind(tx.now).bind(channel).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }
}

impl Person {
    pub fn resend(&self, line: i64) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let update = sqlx::query(
                    "UPDATE outbox SET state = 'waiting', at = ?, problem = NULL
                     WHERE line = ? AND state IN ('failed', 'withheld')",
                );
                let updated = update.bind(tx.now).bind(line).execute(tx.sql().await?).await?.rows_affected() == 1;
                updated.then_some(()).ok_or_else(|| Error::refused("Only a reply that was not sent can be sent again."))
            })
        })
    }
}
