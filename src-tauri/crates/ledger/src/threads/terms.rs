//! What the owner has given a channel, and what the channel remembers between runs.

use std::path::PathBuf;

use retinue_protocol::{ConversationId, Grant, Millis, Mode, Scope};

use super::Post;
use crate::{ConversationRecord, Limits, Pending, Result, error::to_json, tx::Tx};

/// All that a channel's conversations may use.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Terms {
    pub mode: Mode,
    pub scope: Scope,
    pub servers: Vec<String>,
    /// Where its tickets work. With none, each conversation gets a folder under `own_folders`.
    pub folder: Option<PathBuf>,
    pub own_folders: PathBuf,
    /// A folder that they can only read.
    pub reference: Option<PathBuf>,
    /// What the assistant should know of this service.
    pub introduction: String,
}

impl Terms {
    pub(super) fn bind(&self, record: ConversationRecord) -> ConversationRecord {
        ConversationRecord {
            folders: vec![self.folder.clone().unwrap_or_else(|| self.own_folders.join(record.id.as_str()))],
            attachments: self.reference.iter().cloned().collect(),
            mode: self.mode,
            limits: Limits { outside: true, scope: self.scope, servers: Some(self.servers.clone()) },
            ..record
        }
    }
}

fn is_within(grant: &Grant, record: &ConversationRecord) -> bool {
    let allowed = record.limits.servers.as_deref().unwrap_or_default();
    grant.scope <= record.limits.scope
        && grant.folders.iter().all(|folder| record.folders.contains(folder))
        && grant.attachments.iter().all(|path| record.attachments.contains(path))
        && grant.servers.iter().flatten().all(|server| allowed.contains(server))
}

impl Tx {
    pub(super) async fn conversations_on(&mut self, channel: &str) -> Result<Vec<ConversationId>> {
        let query = "SELECT DISTINCT conversation FROM threads WHERE channel = ? AND conversation IS NOT NULL";
        let ids: Vec<String> = sqlx::query_scalar(query).bind(channel).fetch_all(self.sql().await?).await?;
        Ok(ids.into_iter().map(Into::into).collect())
    }
}

impl Post {
    /// Binds the channel's conversations to `terms`, and stops every ticket that was granted more.
    pub fn apply_terms(&self, terms: Terms) -> Pending<()> {
        let channel = self.channel.as_str();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let changed = sqlx::query(
                    "INSERT INTO channel_marks VALUES (?, 'terms', ?)
                     ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value",
                );
                if changed.bind(channel).bind(to_json(&terms)?).execute(tx.sql().await?).await?.rows_affected() == 0 {
                    return Ok(());
                }
                for id in tx.conversations_on(channel).await? {
                    let record = terms.bind(tx.edit_conversation(&id).await?);
                    let record = tx.save_conversation(record);
                    for ticket in tx.granted_tickets(&id).await? {
                        if !is_within(ticket.grant(), &record) {
                            tx.abort_ticket(&ticket.id).await?;
                        }
                    }
                }
                Ok(())
            })
        })
    }

    pub async fn mark(&self, name: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT value FROM channel_marks WHERE channel = ? AND name = ?");
        Ok(query.bind(self.channel.as_str()).bind(name).fetch_optional(&self.ledger.reader().pool).await?)
    }

    pub fn set_mark(&self, name: String, value: String) -> Pending<()> {
        let channel = self.channel.as_str();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let query = sqlx::query("INSERT OR REPLACE INTO channel_marks VALUES (?, ?, ?)");
                query.bind(channel).bind(name).bind(value).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }

    /// Forgets every mark but these, and the messages from before `horizon` that belong to no conversation.
    pub fn tidy(&self, kept: Vec<String>, horizon: Millis) -> Pending<()> {
        let channel = self.channel.as_str();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                sqlx::query(
                    "DELETE FROM channel_marks WHERE channel = ?1 AND name != 'terms'
                     AND name NOT IN (SELECT value FROM json_each(?2));
                     DELETE FROM thread_messages WHERE sent_at < ?3
                     AND thread IN (SELECT id FROM threads WHERE channel = ?1 AND conversation IS NULL)",
                )
                .bind(channel)
                .bind(to_json(&kept)?)
                .bind(horizon)
                .execute(tx.sql().await?)
                .await?;
                Ok(())
            })
        })
    }
}
