//! Storing conversations and their lines.

use std::{path::PathBuf, sync::Arc};

use retinue_protocol::{
    ConversationId, Failure, Grant, Millis, Mode, Scope, TicketId,
    chat::{Conversation, Line, LineKind},
    metering::Spend,
};
use serde::{Deserialize, Serialize};
use sqlx::{Executor, Sqlite};

use crate::{
    Change, Error, Result,
    error::{from_json, to_json},
    tx::Tx,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConversationRecord {
    pub id: ConversationId,
    /// A conversation is listed once it has a title.
    pub title: String,
    pub folders: Vec<PathBuf>,
    pub attachments: Vec<PathBuf>,
    pub mode: Mode,
    pub limits: Limits,
    pub updated_at: Millis,
    pub spend: Spend,
    /// The person's latest words that the assistant has read, which briefs quote.
    pub request: String,
    pub plans_since_message: u32,
    /// Whether the assistant has seen the person's files, herself or through a report, and so may pass them on.
    pub saw_files: bool,
    /// Set while the assistant is in a turn, so that a crash leaves it to resume.
    pub turn: Option<Turn>,
}

/// What bounds a conversation's grants besides its folders and mode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Whether others than the owner speak here. Nothing of the owner's may reach such a conversation.
    pub outside: bool,
    pub scope: Scope,
    pub servers: Option<Vec<String>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { outside: false, scope: Scope::Change, servers: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// The person's latest message in this turn. A turn with none has no authority of theirs.
    pub source: Option<i64>,
    /// The tickets that she has heard from in this turn.
    pub tickets: Vec<TicketId>,
    /// Results, failures and questions that she has read and not yet told the person.
    pub untold: Vec<TicketId>,
    pub has_spoken: bool,
}

impl ConversationRecord {
    pub fn new(id: ConversationId, folders: Vec<PathBuf>, mode: Mode) -> Self {
        Self {
            id,
            title: String::new(),
            folders,
            attachments: Vec::new(),
            mode,
            limits: Limits::default(),
            updated_at: 0,
            spend: Spend::default(),
            request: String::new(),
            plans_since_message: 0,
            saw_files: false,
            turn: None,
        }
    }

    /// The only way to a grant: whatever is asked for, it stays within what the person allowed here.
    pub fn grant(&self, scope: Scope, writes: Vec<PathBuf>) -> Result<Grant> {
        let inside = |path: &PathBuf| {
            !path.components().any(|part| part == std::path::Component::ParentDir)
                && self.folders.iter().any(|folder| path.starts_with(folder))
        };
        if let Some(path) = writes.iter().find(|path| !inside(path)) {
            return Err(Error::Refused(format!("{} is outside this conversation's folders.", path.display())));
        }
        Ok(Grant {
            scope: scope.min(self.limits.scope),
            mode: self.mode,
            folders: self.folders.clone(),
            attachments: self.attachments.clone(),
            writes,
            servers: self.limits.servers.clone(),
        })
    }

    pub fn view(&self) -> Conversation {
        Conversation {
            conversation: self.id.clone(),
            title: self.title.clone(),
            folders: self.folders.clone(),
            mode: self.mode,
            outside: self.limits.outside,
            updated_at: self.updated_at,
            spend: self.spend,
        }
    }
}

/// The parts of a line that no query looks into.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LineBody {
    pub attachments: Vec<PathBuf>,
    pub tickets: Vec<TicketId>,
    pub unverified: Vec<String>,
    pub failure: Option<Failure>,
}

impl LineBody {
    pub(crate) fn into_line(
        self,
        line: i64,
        conversation: ConversationId,
        kind: LineKind,
        text: String,
        at: Millis,
    ) -> Line {
        let Self { attachments, tickets, unverified, failure } = self;
        Line { line, conversation, kind, text, at, attachments, tickets, unverified, failure }
    }
}

pub(crate) async fn fetch_conversation<'e>(
    sql: impl Executor<'e, Database = Sqlite>,
    id: &ConversationId,
) -> Result<ConversationRecord> {
    let query = sqlx::query_scalar("SELECT body FROM conversations WHERE id = ?").bind(id.as_str());
    let body: Option<String> = query.fetch_optional(sql).await?;
    from_json(&body.ok_or_else(|| Error::Refused(format!("There is no conversation {id}.")))?)
}

impl Tx {
    pub(crate) async fn conversation(&mut self, id: &ConversationId) -> Result<Arc<ConversationRecord>> {
        if let Some(record) = self.conversations.get(id) {
            return Ok(record.clone());
        }
        let record = Arc::new(fetch_conversation(self.sql().await?, id).await?);
        self.conversations.insert(id.clone(), record.clone());
        Ok(record)
    }

    /// A copy to change and then `save_conversation`.
    pub(crate) async fn edit_conversation(&mut self, id: &ConversationId) -> Result<ConversationRecord> {
        self.conversation(id).await.map(Arc::unwrap_or_clone)
    }

    pub(crate) fn save_conversation(&mut self, record: ConversationRecord) -> Arc<ConversationRecord> {
        let record = Arc::new(record);
        let before = self.conversations.insert(record.id.clone(), record.clone());
        self.unwritten.conversations.insert(record.id.clone(), record.clone());
        // Spend has a change of its own, and a turn's state concerns no one else.
        if before.is_none_or(|before| Conversation { spend: record.spend, ..before.view() } != record.view()) {
            self.changes.push(Change::Conversation(record.clone()));
        }
        record
    }

    pub(crate) async fn add_line(
        &mut self,
        conversation: &ConversationId,
        kind: LineKind,
        text: String,
        body: LineBody,
    ) -> Result<Line> {
        let mut record = self.edit_conversation(conversation).await?;
        let now = self.now;
        let id = sqlx::query("INSERT INTO lines (conversation, kind, text, at, body) VALUES (?, ? ->> '$', ?, ?, ?)")
            .bind(conversation.as_str())
            .bind(to_json(&kind)?)
            .bind(&text)
            .bind(now)
            .bind(to_json(&body)?)
            .execute(self.sql().await?)
            .await?
            .last_insert_rowid();
        record.updated_at = now;
        self.save_conversation(record);
        let line = body.into_line(id, conversation.clone(), kind, text, now);
        self.changes.push(Change::Line(line.clone()));
        Ok(line)
    }

    pub(crate) async fn add_failure(&mut self, conversation: &ConversationId, failure: Failure) -> Result<Line> {
        let text = failure.message.clone();
        self.add_line(conversation, LineKind::Failure, text, LineBody { failure: Some(failure), ..LineBody::default() })
            .await
    }
}
