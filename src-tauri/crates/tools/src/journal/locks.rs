//! Path locks. A ticket that has changed a file keeps it until its attempt ends. They die with the process.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use parking_lot::Mutex;
use retinue_protocol::TicketId;
use tokio::sync::Notify;

/// Long enough for an attempt that is just ending, and short enough that two tickets never wait for each other.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Locks {
    held: Mutex<HashMap<PathBuf, Option<TicketId>>>,
    released: Notify,
}

/// The locks of one attempt.
pub struct Claim {
    locks: Arc<Locks>,
    ticket: Option<TicketId>,
    paths: Mutex<Vec<PathBuf>>,
}

impl Claim {
    pub fn new(locks: Arc<Locks>, ticket: Option<TicketId>) -> Self {
        Self { locks, ticket, paths: Mutex::default() }
    }

    /// Takes all of `paths` or none. The error is a path that another ticket holds.
    pub async fn take(&self, paths: &[PathBuf]) -> Result<(), PathBuf> {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let released = self.locks.released.notified();
            let Err(taken) = self.try_take(paths) else { return Ok(()) };
            tokio::time::timeout_at(deadline, released).await.map_err(|_| taken)?;
        }
    }

    fn try_take(&self, paths: &[PathBuf]) -> Result<(), PathBuf> {
        let mut held = self.locks.held.lock();
        if let Some(taken) = paths.iter().find(|path| held.get(*path).is_some_and(|holder| *holder != self.ticket)) {
            return Err(taken.clone());
        }
        let new = paths.iter().filter(|path| held.insert((*path).clone(), self.ticket.clone()).is_none());
        self.paths.lock().extend(new.cloned());
        Ok(())
    }

    pub fn release(&self) {
        let paths = std::mem::take(&mut *self.paths.lock());
        if !paths.is_empty() {
            let mut held = self.locks.held.lock();
            for path in &paths {
                held.remove(path);
            }
            self.locks.released.notify_waiters();
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.release();
    }
}
