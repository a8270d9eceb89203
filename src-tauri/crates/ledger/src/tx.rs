//! What an operation works on: the open transaction, and the records in use, kept in memory.

use std::{collections::HashMap, sync::Arc};

use retinue_protocol::{ConversationId, Millis, PlanId, TicketId, tickets::Status};
use sqlx::{Connection, SqliteConnection};

use crate::{Change, ConversationRecord, Day, Error, Plan, Result, Ticket, flush::Unwritten};

/// Conversations and plans are cheap to read again, so their caches are simply emptied at this size.
const MOST_CACHED: usize = 64;

pub(crate) struct Tx {
    connection: SqliteConnection,
    begun: bool,
    durable: bool,
    pub(crate) now: Millis,
    /// Set by the first storage error, which dooms the whole commit.
    pub(crate) broken: Option<Error>,
    /// Whether deleted data must also leave the write-ahead log after this commit.
    pub(crate) scrub: bool,
    pub(crate) changes: Vec<Change>,
    pub(crate) unwritten: Unwritten,
    pub(crate) tickets: HashMap<TicketId, Arc<Ticket>>,
    pub(crate) conversations: HashMap<ConversationId, Arc<ConversationRecord>>,
    pub(crate) plans: HashMap<PlanId, Arc<Plan>>,
    pub(crate) day: Option<Day>,
}

impl Tx {
    pub(crate) fn new(connection: SqliteConnection) -> Self {
        Self {
            connection,
            begun: false,
            durable: true,
            now: 0,
            broken: None,
            scrub: false,
            changes: Vec::new(),
            unwritten: Unwritten::default(),
            tickets: HashMap::new(),
            conversations: HashMap::new(),
            plans: HashMap::new(),
            day: None,
        }
    }

    /// The connection, inside the transaction and with every earlier operation's rows in place.
    pub(crate) async fn sql(&mut self) -> Result<&mut SqliteConnection> {
        if !self.begun {
            sqlx::query("BEGIN").execute(&mut self.connection).await?;
            self.begun = true;
        }
        std::mem::take(&mut self.unwritten).write(&mut self.connection).await?;
        Ok(&mut self.connection)
    }

    pub(crate) async fn commit(&mut self) -> Result<Vec<Change>> {
        let result = match self.broken.take() {
            Some(error) => Err(error),
            None => self.try_commit().await,
        };
        if result.is_err() {
            // SQLite has often rolled back by itself, and then this fails harmlessly.
            _ = sqlx::query("ROLLBACK").execute(&mut self.connection).await;
            self.unwritten = Unwritten::default();
            self.forget_records();
        }
        self.begun = false;
        self.tickets.retain(|_, ticket| matches!(ticket.status, Status::Queued | Status::Working));
        if self.conversations.len() + self.plans.len() > MOST_CACHED {
            self.conversations.clear();
            self.plans.clear();
        }
        let changes = std::mem::take(&mut self.changes);
        result.map(|()| changes)
    }

    async fn try_commit(&mut self) -> Result<()> {
        if self.begun || !self.unwritten.is_empty() {
            sqlx::query("COMMIT").execute(self.sql().await?).await?;
        }
        if std::mem::take(&mut self.scrub)
            && self.durable
            && let Err(error) = sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut self.connection).await
        {
            tracing::warn!(%error, "deleted data stays in the log until the next checkpoint");
        }
        Ok(())
    }

    pub(crate) async fn give_up_durability(&mut self) -> Result<()> {
        self.durable = false;
        Ok(sqlx::query("PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF")
            .execute(&mut self.connection)
            .await
            .map(drop)?)
    }

    pub(crate) fn forget_records(&mut self) {
        self.tickets.clear();
        self.conversations.clear();
        self.plans.clear();
        self.day = None;
    }

    pub(crate) async fn close(self) {
        if let Err(error) = self.connection.close().await {
            tracing::warn!(%error, "the ledger did not close cleanly");
        }
    }
}
