//! The person's lasting choices from prompts.

use std::path::Path;

use retinue_protocol::{TicketId, files::Allowance};
use sqlx::{Row, sqlite::SqliteRow};

use crate::{Pending, Result, journal::Records};

/// One kind of action in one folder, which a lasting choice can cover.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cover {
    folder: String,
    kind: String,
    subject: String,
}

impl Cover {
    pub fn new(folder: &Path, kind: &str, subject: &str) -> Self {
        Self { folder: folder.to_string_lossy().into_owned(), kind: kind.to_owned(), subject: subject.to_owned() }
    }
}

impl Records {
    pub async fn covered(&self, ticket: Option<&TicketId>, covers: &[Cover]) -> Result<bool> {
        for Cover { folder, kind, subject } in covers {
            let query = sqlx::query(
                "SELECT 1 FROM allowances WHERE folder = ? AND kind = ? AND subject = ? AND (ticket IS NULL OR ticket = ?)",
            );
            let query = query.bind(folder).bind(kind).bind(subject).bind(ticket.map(TicketId::as_str));
            if query.fetch_optional(&self.0.reader().pool).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Stores the person's lasting choice: for one ticket, or with none, for good.
    pub fn allow(&self, ticket: Option<&TicketId>, covers: Vec<Cover>) -> Pending<()> {
        let ticket = ticket.map(ToString::to_string);
        self.0.write(move |tx| {
            Box::pin(async move {
                for Cover { folder, kind, subject } in covers {
                    let insert = sqlx::query(
                        "INSERT INTO allowances (ticket, folder, kind, subject, at) SELECT ?1, ?2, ?3, ?4, ?5 \
                         WHERE (?1 IS NULL OR ?1 IN (SELECT id FROM tickets)) AND NOT EXISTS (\
                             SELECT 1 FROM allowances WHERE ticket IS ?1 AND folder = ?2 AND kind = ?3 AND subject = ?4)",
                    );
                    let insert = insert.bind(&ticket).bind(folder).bind(kind).bind(subject).bind(tx.now);
                    insert.execute(tx.sql().await?).await?;
                }
                tx.changes.push(crate::Change::Topic(retinue_protocol::Topic::Allowances));
                Ok(())
            })
        })
    }

    /// The choices that can still apply, newest first.
    pub async fn allowances(&self) -> Result<Vec<Allowance>> {
        let query = sqlx::query(
            "SELECT id, ticket, folder, kind, subject, at FROM allowances WHERE ticket IS NULL \
             OR ticket IN (SELECT ticket FROM grants WHERE revoked_at IS NULL) ORDER BY id DESC",
        );
        let allowance = |row: SqliteRow| {
            Ok(Allowance {
                id: row.try_get("id")?,
                ticket: row.try_get::<Option<String>, _>("ticket")?.map(TicketId::from),
                folder: row.try_get::<String, _>("folder")?.into(),
                kind: row.try_get("kind")?,
                subject: row.try_get("subject")?,
                at: row.try_get("at")?,
            })
        };
        Ok(query.try_map(allowance).fetch_all(&self.0.reader().pool).await?)
    }

    pub fn revoke(&self, allowance: i64) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                sqlx::query("DELETE FROM allowances WHERE id = ?").bind(allowance).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }
}
