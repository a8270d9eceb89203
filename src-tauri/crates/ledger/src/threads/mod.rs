//! Threads on other services. Each has a conversation of its own, from its first message that passes the gate.
//!
//! Invariant: a message is stored, decided on and queued in one transaction, and a reply is in the outbox from the
//! transaction that stores it.

mod arrive;
mod inbox;
mod outbox;
mod subscriptions;
mod terms;
mod triage;

pub use arrive::{Arrival, Received, Standing};
pub use outbox::{Parcel, Progress};
use retinue_protocol::{ConversationId, channels::Channel};
pub use subscriptions::{Excerpt, ThreadView};
pub use terms::Terms;

use crate::{Error, Ledger, Result, tx::Tx};

/// A channel's handle. It reaches that channel's threads and nothing else.
#[derive(Clone)]
pub struct Post {
    ledger: Ledger,
    channel: Channel,
}

impl Ledger {
    pub fn post(&self, channel: Channel) -> Post {
        Post { ledger: self.clone(), channel }
    }
}

/// The name under which a unit variant is stored.
fn word(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

fn from_word<T: serde::de::DeserializeOwned>(word: String) -> Result<T> {
    serde_json::from_value(word.into()).map_err(Error::damaged)
}

struct Thread {
    id: i64,
    key: String,
    title: String,
    conversation: Option<ConversationId>,
    subscribed: bool,
    stopped_at: i64,
}

impl Tx {
    /// Finds or adds a thread. An empty `title` leaves the one that it has.
    async fn thread(&mut self, channel: Channel, key: &str, title: &str) -> Result<Thread> {
        let (id, title, conversation, subscribed, stopped_at): (_, _, Option<String>, _, _) = sqlx::query_as(
            "INSERT INTO threads (channel, key, title) VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET title = iif(excluded.title = '', title, excluded.title)
             RETURNING id, title, conversation, subscribed, stopped_at",
        )
        .bind(channel.as_str())
        .bind(key)
        .bind(title)
        .fetch_one(self.sql().await?)
        .await?;
        Ok(Thread {
            id,
            key: key.to_owned(),
            title,
            conversation: conversation.map(Into::into),
            subscribed,
            stopped_at,
        })
    }
}
