//! The journal's records: changes to files, and what each writer has read.
//!
//! Invariant: a change begins, or goes on after a crash, only through a [`Worker`] whose grant is live.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

use retinue_protocol::{Millis, TicketId};
use sqlx::{AssertSqlSafe, sqlite::SqliteRow};

pub use crate::allowances::Cover;
use crate::{
    Error, Ledger, Pending, Result, Worker,
    error::{from_json, to_json},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Progress {
    /// Recorded, with nothing known of how far it got.
    Started,
    /// Its steps say how far it got. Running the call again finishes it.
    Interrupted,
    Done,
    Failed,
    Undone,
}

pub struct NewChange {
    pub key: String,
    pub steps: String,
    /// What the call returns, now and when it runs again.
    pub result: String,
    pub saved_bytes: u64,
    /// Whether it reaches beyond the ticket's own directory.
    pub shown: bool,
}

pub struct ChangeRecord {
    pub id: i64,
    pub progress: Progress,
    pub steps: String,
    pub result: String,
    /// Its saved content has been dropped.
    pub expired: bool,
}

fn select_changes(condition: &'static str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!("SELECT id, progress, steps, result, expired FROM changes WHERE {condition} ORDER BY id"))
}

fn change_record(row: SqliteRow) -> sqlx::Result<ChangeRecord> {
    let (id, progress, steps, result, expired) = sqlx::FromRow::from_row(&row)?;
    Ok(ChangeRecord { id, progress, steps, result, expired })
}

impl Worker {
    /// Commits the intent to make a change, and returns its id.
    pub fn begin_change(&self, change: NewChange) -> Pending<i64> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.live(&worker).await?;
                let insert = sqlx::query_scalar(
                    "INSERT INTO changes (ticket, call_key, progress, shown, saved_bytes, at, result, steps) \
                     VALUES (?, ?, 'started', ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                );
                let insert = insert.bind(worker.ticket.as_str()).bind(change.key).bind(change.shown);
                let insert = insert.bind(change.saved_bytes as i64).bind(tx.now).bind(change.result).bind(change.steps);
                let id = insert.fetch_optional(tx.sql().await?).await?;
                id.ok_or_else(|| Error::refused("This change has been made already."))
            })
        })
    }

    /// Commits the intent to go on with an interrupted change.
    pub fn resume_change(&self, key: &str) -> Pending<ChangeRecord> {
        let (worker, key) = (self.clone(), key.to_owned());
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.live(&worker).await?;
                let update = sqlx::query(
                    "UPDATE changes SET progress = 'started' WHERE ticket = ? AND call_key = ? AND NOT expired \
                     AND progress IN ('started', 'interrupted') RETURNING id, progress, steps, result, expired",
                );
                let update = update.bind(worker.ticket.as_str()).bind(key).try_map(change_record);
                let record = update.fetch_optional(tx.sql().await?).await?;
                record.ok_or_else(|| Error::refused("This change was interrupted too long ago to be finished."))
            })
        })
    }

    pub fn record_read(&self, path: &Path, version: &str) -> Pending<()> {
        let (worker, path, version) = (self.clone(), path.to_string_lossy().into_owned(), version.to_owned());
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.live(&worker).await?;
                let upsert = sqlx::query(
                    "INSERT INTO versions_read VALUES (?, ?, ?) \
                     ON CONFLICT DO UPDATE SET version = excluded.version WHERE version != excluded.version",
                );
                upsert.bind(worker.ticket.as_str()).bind(path).bind(version).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }
}

/// The journal's handle. It records what has happened to changes, and cannot begin one.
#[derive(Clone)]
pub struct Records(pub(crate) Ledger);

impl Ledger {
    pub fn journal(&self) -> Records {
        Records(self.clone())
    }
}

impl Records {
    pub async fn find(&self, ticket: &TicketId, key: &str) -> Result<Option<ChangeRecord>> {
        let query = sqlx::query(select_changes("ticket = ? AND call_key = ?")).bind(ticket.as_str()).bind(key);
        Ok(query.try_map(change_record).fetch_optional(&self.0.reader().pool).await?)
    }

    /// A ticket's changes to the person's files, oldest first.
    pub async fn changes(&self, ticket: &TicketId) -> Result<Vec<ChangeRecord>> {
        let query = sqlx::query(select_changes("ticket = ? AND shown")).bind(ticket.as_str());
        Ok(query.try_map(change_record).fetch_all(&self.0.reader().pool).await?)
    }

    /// It goes through the writer, so that a start opens no second connection.
    pub fn unsettled(&self) -> Pending<Vec<ChangeRecord>> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let query = sqlx::query(select_changes("NOT expired AND progress = 'started'"));
                Ok(query.try_map(change_record).fetch_all(tx.sql().await?).await?)
            })
        })
    }

    pub async fn saved_bytes(&self, ticket: &TicketId) -> Result<u64> {
        let query =
            sqlx::query_scalar("SELECT coalesce(sum(saved_bytes), 0) FROM changes WHERE ticket = ? AND NOT expired");
        Ok(query.bind(ticket.as_str()).fetch_one(&self.0.reader().pool).await?)
    }

    pub async fn versions_read(&self, ticket: &TicketId, paths: &[&PathBuf]) -> Result<HashMap<PathBuf, String>> {
        let query = sqlx::query_as(
            "SELECT path, version FROM versions_read WHERE ticket = ? AND path IN (SELECT value FROM json_each(?))",
        );
        let rows: Vec<(String, String)> =
            query.bind(ticket.as_str()).bind(to_json(&paths)?).fetch_all(&self.0.reader().pool).await?;
        Ok(rows.into_iter().map(|(path, version)| (path.into(), version)).collect())
    }

    pub fn mark_undone(&self, id: i64) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                sqlx::query("UPDATE changes SET progress = 'undone' WHERE id = ?")
                    .bind(id)
                    .execute(tx.sql().await?)
                    .await?;
                Ok(())
            })
        })
    }

    /// Records how far a change got. `versions` are those that it left, with `None` where it left no file.
    pub fn finish(
        &self,
        id: i64,
        progress: Progress,
        steps: String,
        error: Option<String>,
        versions: HashMap<PathBuf, Option<String>>,
    ) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let update = sqlx::query_scalar(
                    "UPDATE changes SET progress = ?, steps = ?, result = coalesce(?, result) WHERE id = ? RETURNING ticket",
                );
                let ticket: Option<String> =
                    update.bind(progress).bind(steps).bind(error).bind(id).fetch_optional(tx.sql().await?).await?;
                if let Some(ticket) = ticket.filter(|_| !versions.is_empty()) {
                    let replace = sqlx::query(
                        "DELETE FROM versions_read WHERE ticket = ? AND path IN (SELECT key FROM json_each(?)); \
                         INSERT INTO versions_read SELECT ?, key, value FROM json_each(?) WHERE value IS NOT NULL",
                    );
                    let versions = to_json(&versions)?;
                    replace.bind(&ticket).bind(&versions).bind(&ticket).bind(&versions).execute(tx.sql().await?).await?;
                }
                Ok(())
            })
        })
    }

    /// Expires the tickets whose last change is older than `age`, and the oldest of those past `total_bytes`.
    /// Size takes nothing from an open ticket, whose undo would then cover only its later changes.
    pub fn expire(&self, age: Duration, total_bytes: u64) -> Pending<Vec<TicketId>> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let query = sqlx::query_scalar(
                    "SELECT json_group_array(ticket) FROM (\
                         SELECT ticket, max(at) AS last, sum(sum(saved_bytes)) OVER (ORDER BY max(id) DESC) AS total \
                         FROM changes WHERE NOT expired GROUP BY ticket\
                     ) WHERE last < ? OR total > ? AND ticket NOT IN (\
                         SELECT id FROM tickets WHERE status IN ('queued', 'working', 'waiting'))",
                );
                let query = query.bind(tx.now - age.as_millis() as Millis).bind(total_bytes as i64);
                let list: String = query.fetch_one(tx.sql().await?).await?;
                let tickets: Vec<TicketId> = from_json(&list)?;
                if !tickets.is_empty() {
                    let update =
                        sqlx::query("UPDATE changes SET expired = 1 WHERE ticket IN (SELECT value FROM json_each(?))");
                    update.bind(list).execute(tx.sql().await?).await?;
                }
                Ok(tickets)
            })
        })
    }
}
