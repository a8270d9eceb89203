//! The assistant's queue: messages and notices that she has not read yet.

use retinue_protocol::{ConversationId, TicketId, chat::Line, tickets::Card};
use serde::{Deserialize, Serialize};

use crate::{
    Change, Result,
    error::{from_json, to_json},
    tx::Tx,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeBody {
    Message(Line),
    /// An attempt ended, with this card.
    Ended(Box<Card>),
    Progress {
        ticket: TicketId,
        text: String,
    },
    /// The person wrote to a ticket from its card.
    FollowedUp {
        ticket: TicketId,
        text: String,
    },
    /// Something that Retinue itself tells her, such as a reminder that is due.
    Note(String),
}

impl NoticeBody {
    pub fn ticket(&self) -> Option<&TicketId> {
        match self {
            Self::Ended(card) => Some(&card.ticket),
            Self::Progress { ticket, .. } | Self::FollowedUp { ticket, .. } => Some(ticket),
            Self::Message(_) | Self::Note(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub id: i64,
    /// Whether it calls for a turn. The others wait for the next one.
    pub wakes: bool,
    pub body: NoticeBody,
}

impl Tx {
    pub(crate) fn notify(&mut self, conversation: &ConversationId, body: NoticeBody, wakes: bool) -> Result<()> {
        self.unwritten.notices.push((conversation.clone(), wakes, self.now, to_json(&body)?));
        if wakes {
            let message = if let NoticeBody::Message(line) = &body { Some(line.line) } else { None };
            self.changes.push(Change::Wake { conversation: conversation.clone(), message });
        }
        Ok(())
    }

    pub(crate) async fn notices(&mut self, conversation: &ConversationId) -> Result<Vec<Notice>> {
        let rows: Vec<(i64, bool, String)> =
            sqlx::query_as("SELECT id, wakes, body FROM notices WHERE conversation = ? ORDER BY id")
                .bind(conversation.as_str())
                .fetch_all(self.sql().await?)
                .await?;
        rows.into_iter().map(|(id, wakes, body)| Ok(Notice { id, wakes, body: from_json(&body)? })).collect()
    }

    pub(crate) async fn remove_notices(&mut self, conversation: &ConversationId, ids: &[i64]) -> Result<()> {
        if !ids.is_empty() {
            sqlx::query("DELETE FROM notices WHERE conversation = ? AND id IN (SELECT value FROM json_each(?))")
                .bind(conversation.as_str())
                .bind(to_json(&ids)?)
                .execute(self.sql().await?)
                .await?;
        }
        Ok(())
    }
}
