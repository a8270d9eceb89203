//! One attempt's way to files: what it may read, and the one way in which it changes them.

mod permit;
mod reading;

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
};

use parking_lot::Mutex;
use retinue_ledger::Worker;
pub(crate) use retinue_ledger::journal::Cover;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use crate::{
    Context, Host, Journal, Seat, ToolError, blocking,
    bounds::{Bounds, Place, explain},
    disk,
    journal::Claim,
};

#[derive(Clone)]
pub struct Workspace {
    pub(crate) attempt: Arc<Attempt>,
    pub(crate) bounds: Arc<Bounds>,
    call: Arc<Call>,
}

pub(crate) struct Attempt {
    pub journal: Journal,
    pub worker: Option<Worker>,
    pub host: Arc<dyn Host>,
    pub new_files: Option<bool>,
    changes_agreed: AtomicBool,
    pub claim: Claim,
    /// Changes in flight and running commands. It is closed when the attempt is over.
    pub running: TaskTracker,
    /// A file that exists once the assistant has seen the person's files. For a ticket, the ledger remembers.
    seen_mark: Option<PathBuf>,
    seen: AtomicBool,
    allowed_secrets: Mutex<HashSet<PathBuf>>,
    pub(crate) outdated: Mutex<HashSet<PathBuf>>,
}

struct Call {
    key: String,
    changes: AtomicU32,
}

impl Journal {
    pub fn context(&self, seat: Seat) -> Context {
        let Seat { conversation, worker, dir, grant, host, also_reads, new_files } = seat;
        let ticket = worker.as_ref().map(|worker| worker.ticket().clone());
        let dir = self.in_real_home(dir);
        let attempt = Attempt {
            journal: self.clone(),
            worker,
            host: host.clone(),
            new_files,
            changes_agreed: AtomicBool::new(false),
            claim: self.claim(ticket.clone()),
            running: TaskTracker::new(),
            seen_mark: ticket.is_none().then(|| dir.join(".seen")),
            seen: AtomicBool::new(false),
            allowed_secrets: Mutex::default(),
            outdated: Mutex::default(),
        };
        let bounds =
            Bounds { home: self.home().clone(), dir: dir.clone(), grant: grant.clone(), also_reads, copy: None };
        let call_key = format!("{:x}", fastrand::u64(..));
        let files = Workspace { attempt: Arc::new(attempt), bounds: Arc::new(bounds), call: Call::new(&call_key) };
        Context { conversation, ticket, dir, grant, host, files, call_key }
    }
}

impl Call {
    fn new(key: &str) -> Arc<Self> {
        Arc::new(Self { key: key.to_owned(), changes: AtomicU32::new(0) })
    }
}

impl Workspace {
    pub(crate) fn for_call(&self, key: &str) -> Self {
        Self { call: Call::new(key), ..self.clone() }
    }

    /// Names the next change of this call, in a way that a second run of the call repeats.
    pub(crate) fn next_key(&self, subject: &str) -> String {
        let number = self.call.changes.fetch_add(1, Ordering::Relaxed);
        format!("{}#{number}#{}", self.call.key, &blake3::hash(subject.as_bytes()).to_hex()[..16])
    }

    /// Writes a whole file: directly in the own directory, and otherwise with permission and through the journal.
    pub async fn write(&self, path: &str, bytes: Vec<u8>) -> Result<PathBuf, ToolError> {
        self.worker()?;
        let (bounds, asked, running) = (self.bounds.clone(), path.to_owned(), self.hold());
        let (path, unwritten) = blocking(move || {
            let _running = running;
            let path = bounds.target(&asked)?;
            if bounds.writable(&path)? != Place::Own {
                return Ok::<_, ToolError>((path, Some(bytes)));
            }
            let mode = fs::metadata(&path).ok().and_then(|metadata| disk::mode(&metadata));
            let folder = path.parent().unwrap_or(&path);
            disk::make_folders(folder)
                .and_then(|()| disk::replace(&path, bytes.as_slice(), mode, None))
                .map_err(|error| explain(&bounds.show(&path), error))?;
            disk::sync_folder(folder);
            Ok((path, None))
        })
        .await?;
        if let Some(bytes) = unwritten {
            let target = path.clone();
            self.change(&path.to_string_lossy(), move |draft| draft.put(&target, bytes, None).map(|()| String::new()))
                .await?;
        }
        Ok(path)
    }

    pub(crate) fn worker(&self) -> Result<&Worker, ToolError> {
        if self.attempt.running.is_closed() {
            return Err(ToolError::Cancelled);
        }
        self.attempt.worker.as_ref().ok_or_else(|| ToolError::failed("Refused: you cannot change files. Delegate it."))
    }

    /// Whether the grant lets this agent change a real path.
    pub fn check_writable(&self, path: &Path) -> Result<(), ToolError> {
        self.bounds.writable(path).map(drop)
    }

    /// Where relative paths start.
    pub fn base(&self) -> &Path {
        self.bounds.base()
    }

    /// Retinue's home, of which only the own directory is in reach.
    pub fn home(&self) -> &Path {
        &self.bounds.home
    }

    /// Everything outside the own directory that may be read.
    pub fn granted(&self) -> Vec<PathBuf> {
        let Bounds { grant, also_reads, .. } = &*self.bounds;
        let all = grant.folders.iter().chain(&grant.attachments).chain(also_reads);
        all.filter(|path| self.bounds.place(path).is_ok_and(|place| place != Place::Own)).cloned().collect()
    }

    /// From now on `copy`, which is in the own directory, stands in for the first folder.
    pub fn work_in(&mut self, copy: PathBuf) {
        Arc::make_mut(&mut self.bounds).copy = Some(copy);
    }

    pub fn private_copy(&self) -> Option<&Path> {
        self.bounds.copy.as_deref()
    }

    /// A directory for Retinue's own notes on this ticket, out of the agent's reach. It is deleted with the ticket.
    pub fn vault(&self) -> Result<PathBuf, ToolError> {
        Ok(self.attempt.journal.vault(self.worker()?.ticket()))
    }

    /// `close` waits until this is dropped.
    pub fn hold(&self) -> TaskTrackerToken {
        self.attempt.running.token()
    }

    /// Ends the attempt: waits for a change in flight and for its commands to be gone, then releases its path locks.
    pub async fn close(&self) {
        self.attempt.running.close();
        self.attempt.running.wait().await;
        self.attempt.claim.release();
    }
}
