//! The owner's view of what came in, and their say over it.

use std::sync::Arc;

use retinue_protocol::channels::{Delivery, InboxMessage};
use retinue_protocol::text::cut;
use sqlx::{Row, sqlite::SqliteRow};

use super::{Post, Progress, Terms, arrive::Stored, from_word};
use crate::{
    Error, Pending, Person, Reader, Result,
    error::{from_json, to_json},
};

const PAGE: i64 = 50;
const SHOWN_CHARACTERS: usize = 2_000;

fn no_such_message(id: i64) -> Error {
    Error::Refused(format!("There is no message {id} in the inbox."))
}

fn message(row: &SqliteRow) -> Result<InboxMessage> {
    Ok(InboxMessage {
        message: row.try_get("id")?,
        channel: from_word(row.try_get("channel")?)?,
        thread: row.try_get("thread")?,
        thread_key: row.try_get("thread_key")?,
        title: row.try_get("title")?,
        subscribed: row.try_get("subscribed")?,
        author: row.try_get("author")?,
        text: cut(row.try_get("text")?, SHOWN_CHARACTERS),
        url: row.try_get("url")?,
        at: row.try_get("sent_at")?,
        decision: from_word(row.try_get("decision")?)?,
        reason: row.try_get("reason")?,
        conversation: row.try_get::<Option<String>, _>("conversation")?.map(Into::into),
        line: row.try_get("line")?,
        tickets: from_json(row.try_get("tickets")?)?,
        replies: Vec::new(),
    })
}

impl Reader {
    /// The newest first. Unless `all`, only those that addressed her or reached a conversation.
    pub async fn inbox(&self, all: bool, before: Option<i64>) -> Result<Vec<InboxMessage>> {
        let rows = sqlx::query(
            "SELECT thread_messages.*, channel, threads.key AS thread_key, title, subscribed, conversation
             FROM thread_messages CROSS JOIN threads ON threads.id = thread
             WHERE thread_messages.id < ? AND text != '' AND (? OR addressed OR line IS NOT NULL)
             ORDER BY thread_messages.id DESC LIMIT ?",
        );
        let rows = rows.bind(before.unwrap_or(i64::MAX)).bind(all).bind(PAGE).fetch_all(&self.pool).await?;
        let mut messages = rows.iter().map(message).collect::<Result<Vec<_>>>()?;
        let ids: Vec<i64> = messages.iter().map(|message| message.message).collect();
        type Reply = (i64, i64, String, String, i64, String, Option<String>);
        let replies: Vec<Reply> = sqlx::query_as(
            "SELECT answers, line, text, state, outbox.at, progress, problem FROM outbox JOIN lines ON id = line
             WHERE answers IN (SELECT value FROM json_each(?)) ORDER BY line",
        )
        .bind(to_json(&ids)?)
        .fetch_all(&self.pool)
        .await?;
        for (answers, line, text, state, at, progress, problem) in replies {
            let Progress { parts, receipts, .. } = from_json(&progress)?;
            let text = cut(parts.first().unwrap_or(&text), SHOWN_CHARACTERS);
            if let Some(message) = messages.iter_mut().find(|message| message.message == answers) {
                message.replies.push(Delivery { line, text, state: from_word(state)?, at, receipts, problem });
            }
        }
        Ok(messages)
    }

    pub async fn inbox_message(&self, id: i64) -> Result<InboxMessage> {
        let page = self.inbox(true, id.checked_add(1)).await?;
        page.into_iter().find(|message| message.message == id).ok_or_else(|| no_such_message(id))
    }
}

impl Post {
    /// Puts a message before the assistant at the owner's word. The caller has checked that its author is allowed.
    pub fn reevaluate(&self, terms: Arc<Terms>, id: i64) -> Pending<()> {
        let channel = self.channel;
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let found: Option<(String, String, String, Option<i64>, String)> = sqlx::query_as(
                    "SELECT threads.key, author, text, line, decision FROM thread_messages
                     JOIN threads ON threads.id = thread WHERE thread_messages.id = ? AND channel = ?",
                )
                .bind(id)
                .bind(channel.as_str())
                .fetch_optional(tx.sql().await?)
                .await?;
                let (key, author, text, line, decision) = found.ok_or_else(|| no_such_message(id))?;
                let thread = tx.thread(channel, &key, "").await?;
                if decision == "pending" {
                    return Err(Error::refused("She has yet to decide on this message."));
                }
                if !thread.subscribed {
                    return Err(Error::refused("You have unsubscribed from this thread. Subscribe again first."));
                }
                let message = Stored { id, author, text, line };
                let conversation = tx.conversation_of(&thread, &message, &terms).await?;
                tx.brief_on(&conversation, &thread, &message, &terms).await?;
                tx.queue_for_triage(&conversation, &message).await
            })
        })
    }
}

impl Person {
    pub fn subscribe_thread(&self, thread: i64, subscribed: bool) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let update =
                    sqlx::query("UPDATE threads SET subscribed = ? WHERE id = ?").bind(subscribed).bind(thread);
                let updated = update.execute(tx.sql().await?).await?.rows_affected() == 1;
                updated.then_some(()).ok_or_else(|| Error::Refused(format!("There is no thread {thread}.")))
            })
        })
    }
}
