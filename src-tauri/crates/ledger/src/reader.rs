//! Reading what is committed. It takes no lock, so it works while another process holds the ledger.

use std::{path::Path, time::Duration};

use retinue_protocol::{
    ConversationId, Millis, TicketId,
    chat::{Line, LineKind},
    message::Entry,
    metering::{ModelCall, Spend},
};
use sqlx::{SqlitePool, sqlite::SqlitePoolOptions};

use crate::{
    ConversationRecord, Error, Exchange, Loaded, Result, Ticket,
    calls::Metered,
    conversation::{LineBody, fetch_conversation},
    error::{from_json, to_json},
    lifecycle::{OPEN, fetch_ticket, fetch_tickets, tickets_where},
    open,
    transcript::fetch_entries,
};

const LIST_LENGTH: i64 = 100;

#[derive(Clone)]
pub struct Reader {
    pub(crate) pool: SqlitePool,
}

impl Reader {
    pub(crate) fn new(home: &Path) -> Self {
        // With no idle timeout or lifetime, the pool runs no timer while the app is idle.
        let pool = SqlitePoolOptions::new()
            .max_connections(2)
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .acquire_timeout(Duration::from_secs(120))
            .connect_lazy_with(open::options(home).pragma("query_only", "ON"));
        Self { pool }
    }

    /// `None` if nothing has been stored in this home yet.
    pub async fn open(home: &Path) -> Result<Option<Self>> {
        if !open::database_path(home).exists() {
            return Ok(None);
        }
        let reader = Self::new(home);
        let version: i32 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&reader.pool).await?;
        Ok((version != 0).then_some(reader))
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub async fn conversation(&self, id: &ConversationId) -> Result<ConversationRecord> {
        fetch_conversation(&self.pool, id).await
    }

    pub async fn conversations(&self, before: Option<Millis>) -> Result<Vec<ConversationRecord>> {
        let bodies: Vec<String> = sqlx::query_scalar(
            "SELECT body FROM conversations WHERE title != '' AND updated_at < ? ORDER BY updated_at DESC LIMIT ?",
        )
        .bind(before.unwrap_or(Millis::MAX))
        .bind(LIST_LENGTH)
        .fetch_all(&self.pool)
        .await?;
        bodies.iter().map(|body| from_json(body)).collect()
    }

    /// The last `count` lines before `before`, oldest first.
    pub async fn lines(&self, conversation: &ConversationId, before: Option<i64>, count: i64) -> Result<Vec<Line>> {
        let rows: Vec<(i64, String, String, Millis, String)> = sqlx::query_as(
            "SELECT id, json_quote(kind), text, at, body FROM lines WHERE conversation = ? AND id < ?
             ORDER BY id DESC LIMIT ?",
        )
        .bind(conversation.as_str())
        .bind(before.unwrap_or(i64::MAX))
        .bind(count)
        .fetch_all(&self.pool)
        .await?;
        let line = |(id, kind, text, at, body): (i64, String, String, Millis, String)| {
            Ok(from_json::<LineBody>(&body)?.into_line(
                id,
                conversation.clone(),
                from_json::<LineKind>(&kind)?,
                text,
                at,
            ))
        };
        rows.into_iter().rev().map(line).collect()
    }

    pub async fn ticket(&self, id: &TicketId) -> Result<Ticket> {
        fetch_ticket(&self.pool, id).await
    }

    pub async fn all_tickets(&self) -> Result<Vec<Ticket>> {
        fetch_tickets(&self.pool, tickets_where("TRUE")).await
    }

    pub async fn open_tickets(&self) -> Result<Vec<Ticket>> {
        fetch_tickets(&self.pool, tickets_where(OPEN)).await
    }

    pub async fn tickets_of(&self, conversation: &ConversationId) -> Result<Vec<Ticket>> {
        let mut query = tickets_where("conversation = ");
        query.push_bind(conversation.as_str());
        fetch_tickets(&self.pool, query).await
    }

    /// Every ticket, audits included, of the plans that these tickets belong to.
    pub async fn tickets_beside(&self, conversation: &ConversationId, tickets: &[&TicketId]) -> Result<Vec<Ticket>> {
        let mut query = tickets_where("conversation = ");
        query.push_bind(conversation.as_str());
        query.push(" AND plan IN (SELECT plan FROM tickets WHERE id IN (SELECT value FROM json_each(");
        query.push_bind(to_json(&tickets)?).push(")))");
        fetch_tickets(&self.pool, query).await
    }

    /// A transcript's context as it stood just before `end`.
    pub async fn context(&self, conversation: &ConversationId, transcript: &str, end: i64) -> Result<Loaded> {
        fetch_entries(&self.pool, conversation, transcript, end).await
    }

    /// A ticket's whole transcript, from before any compaction too.
    pub async fn entries(&self, ticket: &Ticket) -> Result<Vec<Entry>> {
        let bodies: Vec<String> =
            sqlx::query_scalar("SELECT body FROM entries WHERE conversation = ? AND transcript = ? ORDER BY position")
                .bind(ticket.conversation.as_str())
                .bind(ticket.id.as_str())
                .fetch_all(&self.pool)
                .await?;
        bodies.iter().map(|body| from_json(body)).collect()
    }

    /// The newest calls first.
    pub async fn model_calls(
        &self,
        conversation: Option<&ConversationId>,
        before: Option<i64>,
    ) -> Result<Vec<ModelCall>> {
        let mut query = sqlx::QueryBuilder::new("SELECT id, body FROM model_calls WHERE id < ");
        query.push_bind(before.unwrap_or(i64::MAX));
        if let Some(conversation) = conversation {
            query.push(" AND conversation = ").push_bind(conversation.as_str());
        }
        query.push(" ORDER BY id DESC LIMIT ").push_bind(LIST_LENGTH);
        let rows: Vec<(i64, String)> = query.build_query_as().fetch_all(&self.pool).await?;
        rows.into_iter().map(|(id, body)| Ok(ModelCall { id, ..from_json(&body)? })).collect()
    }

    /// Every call of a conversation, each with its part of the conversation's spend.
    pub async fn spending(&self, conversation: &ConversationId) -> Result<Vec<(ModelCall, Spend)>> {
        let query = sqlx::query_scalar("SELECT body FROM model_calls WHERE conversation = ? ORDER BY id");
        let bodies: Vec<String> = query.bind(conversation.as_str()).fetch_all(&self.pool).await?;
        bodies.iter().map(|body| from_json::<Metered>(body).map(|it| (it.call, it.spend))).collect()
    }

    pub async fn model_call(&self, id: i64) -> Result<(ModelCall, Exchange)> {
        let query = sqlx::query_as("SELECT body, exchange FROM model_calls WHERE id = ?").bind(id);
        let row: Option<(String, String)> = query.fetch_optional(&self.pool).await?;
        let (body, exchange) = row.ok_or_else(|| Error::Refused(format!("There is no model call {id}.")))?;
        Ok((ModelCall { id, ..from_json(&body)? }, from_json(&exchange)?))
    }
}
