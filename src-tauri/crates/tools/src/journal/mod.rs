//! The journal: every change to the person's files, with what it takes to undo it.
//!
//! A change is a list of steps. The content that they need goes to `journal/<ticket>/`, then the list goes to the
//! ledger, and only then do files change. So after a crash, hashes tell which steps happened.

mod change;
mod commit;
mod draft;
mod locks;
mod step;
mod store;
mod undo;
mod view;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use draft::Draft;
pub(crate) use locks::Claim;
use retinue_ledger::{
    Ledger,
    journal::{Progress, Records},
};
use retinue_protocol::{Failure, TicketId, files::Allowance};
pub(crate) use step::State;

use self::{locks::Locks, store::Store};
use crate::{blocking, bounds::real};

/// How much is kept for undo.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    /// Counted from a ticket's last change.
    pub age: Duration,
    /// Past this, the tickets that changed files longest ago lose their undo.
    pub total_bytes: u64,
    /// A change that would take one ticket past this cannot be undone, and asks.
    pub ticket_bytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { age: Duration::from_secs(30 * 24 * 60 * 60), total_bytes: 2 << 30, ticket_bytes: 1 << 30 }
    }
}

#[derive(Clone)]
pub struct Journal(Arc<Shared>);

struct Shared {
    records: Records,
    given_home: PathBuf,
    home: Arc<Path>,
    retention: Retention,
    locks: Arc<Locks>,
    /// Held while files change, so that they change one call at a time. It counts the bytes saved since a trim.
    turn: tokio::sync::Mutex<u64>,
}

impl Journal {
    pub fn new(ledger: Ledger, home: &Path) -> Self {
        Self::with_retention(ledger, home, Retention::default())
    }

    pub fn with_retention(ledger: Ledger, home: &Path, retention: Retention) -> Self {
        Self(Arc::new(Shared {
            records: ledger.journal(),
            given_home: home.to_owned(),
            home: real(home).as_deref().unwrap_or(home).into(),
            retention,
            locks: Arc::default(),
            turn: tokio::sync::Mutex::default(),
        }))
    }

    /// Finds out how far each change that a crash interrupted had come, and drops what is past its retention.
    pub async fn settle(&self) -> Result<(), Failure> {
        let _turn = self.0.turn.lock().await;
        for record in self.records().unsettled().await? {
            let steps = blocking(move || step::settle(&record.steps)).await?;
            self.finish(record.id, Progress::Interrupted, &steps, None).await?;
        }
        self.trim().await
    }

    async fn trim(&self) -> Result<(), Failure> {
        let Retention { age, total_bytes, .. } = self.0.retention;
        let expired = self.records().expire(age, total_bytes).await?;
        remove(expired.iter().map(|ticket| self.store(ticket).dir).collect()).await
    }

    /// Removes what is kept on disk for the tickets of a deleted conversation.
    pub async fn forget(&self, tickets: &[TicketId]) -> Result<(), Failure> {
        let _turn = self.0.turn.lock().await;
        let kept = |ticket| [self.store(ticket).dir, self.vault(ticket)];
        remove(tickets.iter().flat_map(kept).collect()).await
    }

    pub async fn allowances(&self) -> Result<Vec<Allowance>, Failure> {
        Ok(self.records().allowances().await?)
    }

    pub async fn revoke(&self, allowance: i64) -> Result<(), Failure> {
        Ok(self.records().revoke(allowance).await?)
    }

    pub(crate) fn records(&self) -> &Records {
        &self.0.records
    }

    pub(crate) fn home(&self) -> &Arc<Path> {
        &self.0.home
    }

    /// The home may have been given by way of a link.
    pub(crate) fn in_real_home(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix(&self.0.given_home).map_or_else(|_| path.clone(), |rest| self.0.home.join(rest))
    }

    pub(crate) fn claim(&self, ticket: Option<TicketId>) -> Claim {
        Claim::new(self.0.locks.clone(), ticket)
    }

    pub(crate) fn vault(&self, ticket: &TicketId) -> PathBuf {
        self.kept(ticket, "vault")
    }

    fn store(&self, ticket: &TicketId) -> Store {
        Store { dir: self.kept(ticket, "undo") }
    }

    fn kept(&self, ticket: &TicketId, what: &str) -> PathBuf {
        self.0.home.join("journal").join(format!("{ticket}.{what}"))
    }
}

async fn remove(paths: Vec<PathBuf>) -> Result<(), Failure> {
    if paths.is_empty() {
        return Ok(());
    }
    let remove = |path: &PathBuf| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    Ok(blocking(move || paths.iter().filter(|path| path.exists()).try_for_each(remove)).await?)
}
