//! One attempt's way to files: what it may read, and the one way in which it changes them.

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
use retinue_protocol::{
    Mode,
    prompts::{Action, Caution, Choice, Outcome, Question},
};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use crate::{
    Context, Host, Journal, Need, Seat, ToolError, Verdict, blocking,
    bounds::{Bounds, Place, explain},
    disk,
    journal::{Claim, State},
    sensitive::is_secret,
    verdict,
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
}

struct Call {
    key: String,
    changes: AtomicU32,
}

/// A checked file, and what was made of it.
pub(crate) struct Opened<T> {
    pub path: PathBuf,
    pub value: T,
    /// Its hash, if this agent could overwrite it later.
    version: Option<String>,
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

    /// The checked, real path of a file or folder that exists. It asks before it gives a secret.
    pub async fn readable(&self, path: &str) -> Result<PathBuf, ToolError> {
        let opened = self.open(path, |path| fs::symlink_metadata(path).map(|_| ((), None))).await?;
        Ok(opened.path)
    }

    /// Checks `path` and runs `read` on it in one trip off this thread, unless it is a secret and must ask first.
    /// `read` also hands back the bytes that it read, which are the version that the agent has seen.
    pub(crate) async fn open<T: Send + 'static>(
        &self,
        path: &str,
        read: impl Fn(&Path) -> std::io::Result<(T, Option<Vec<u8>>)> + Copy + Send + 'static,
    ) -> Result<Opened<T>, ToolError> {
        let opened = loop {
            let (this, path) = (self.clone(), path.to_owned());
            match blocking(move || this.open_now(&path, read)).await? {
                Ok(opened) => break opened,
                Err(secret) => self.ask_for_secret(secret).await?,
            }
        };
        if let (Some(worker), Some(version)) = (&self.attempt.worker, &opened.version) {
            worker.record_read(&opened.path, version).await?;
        }
        Ok(opened)
    }

    /// The inner error is a secret that the person has not yet allowed.
    fn open_now<T>(
        &self,
        asked: &str,
        read: impl Fn(&Path) -> std::io::Result<(T, Option<Vec<u8>>)>,
    ) -> Result<Result<Opened<T>, PathBuf>, ToolError> {
        let path = self.bounds.source(asked)?;
        let place = self.bounds.place(&path)?;
        if !self.may_see(&path) && path.exists() {
            return Ok(Err(path));
        }
        let (value, bytes) = read(&path).map_err(|error| explain(&self.bounds.show(&path), error))?;
        if place != Place::Own {
            self.mark_seen();
        }
        let writer = self.attempt.worker.is_some() && !self.bounds.grant.read_only();
        let version = match bytes {
            _ if !writer || self.bounds.writable(&path) != Ok(Place::Folder) => None,
            Some(bytes) => Some(State::hash(&bytes)),
            None => State::of(&path)?.version().map(str::to_owned),
        };
        Ok(Ok(Opened { path, value, version }))
    }

    pub(crate) async fn ask_for_secret(&self, path: PathBuf) -> Result<(), ToolError> {
        let action = Action::ReadSecret { path: path.clone() };
        self.permit(Question { action, cautions: vec![Caution::Secret], lasting: false }, Vec::new()).await?;
        self.attempt.allowed_secrets.lock().insert(path);
        Ok(())
    }

    /// Whether the person has let this attempt read `path`, or need not.
    pub(crate) fn may_see(&self, path: &Path) -> bool {
        path.starts_with(&self.bounds.dir) || !is_secret(path) || self.attempt.allowed_secrets.lock().contains(path)
    }

    /// The real path of a file that a report names. It never asks.
    pub async fn existing(&self, path: &str) -> Result<PathBuf, ToolError> {
        let (bounds, asked) = (self.bounds.clone(), path.to_owned());
        blocking(move || {
            let path = bounds.source(&asked)?;
            bounds.place(&path)?;
            fs::metadata(&path).map_err(|error| explain(&bounds.show(&path), error))?;
            // The person looks for a developer's work in their folder, where the merge puts it.
            let merged = bounds.copy.as_ref().zip(bounds.grant.folders.first()).and_then(|(copy, folder)| {
                Some(folder.join(path.strip_prefix(copy).ok()?))
                    .filter(|merged| !bounds.grant.read_only() && merged.exists())
            });
            Ok(merged.unwrap_or(path))
        })
        .await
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

    /// The person has agreed to all of this attempt's changes at once, as with a batch, so they no longer ask.
    pub fn changes_are_agreed(&self) {
        self.attempt.changes_agreed.store(true, Ordering::Relaxed);
    }

    /// The mode table's verdict, with a refusal as an error.
    pub(crate) fn verdict(&self, need: Need, cautions: &[Caution]) -> Result<Verdict, ToolError> {
        let grant = &self.bounds.grant;
        let mode = match self.attempt.host.mode().min(grant.mode) {
            Mode::Ask if self.attempt.changes_agreed.load(Ordering::Relaxed) => Mode::Edits,
            mode => mode,
        };
        match verdict(mode, grant.scope, need, cautions) {
            Verdict::Refused => Err(ToolError::failed(
                "Refused: this conversation is read-only, so nothing may change the person's files or run. \
                 Only the person can change that.",
            )),
            verdict => Ok(verdict),
        }
    }

    /// Asks, unless lasting choices cover all of `covers`. With none to cover, it always asks.
    pub(crate) async fn permit(&self, mut question: Question, covers: Vec<Cover>) -> Result<(), ToolError> {
        let (records, worker) = (self.attempt.journal.records(), self.attempt.worker.as_ref());
        question.lasting = !covers.is_empty();
        if question.lasting && records.covered(worker.map(Worker::ticket), &covers).await? {
            return Ok(());
        }
        match (self.attempt.host.ask(question).await, worker) {
            (Outcome::Answered(Choice::Deny), _) => Err(ToolError::Denied),
            (Outcome::Unanswered, _) => Err(ToolError::Unanswered),
            (Outcome::Cancelled, _) => Err(ToolError::Cancelled),
            (Outcome::Answered(_), _) if covers.is_empty() => Ok(()),
            (Outcome::Answered(Choice::Always), _) => Ok(records.allow(None, covers).await?),
            (Outcome::Answered(Choice::Ticket), Some(worker)) => {
                Ok(records.allow(Some(worker.ticket()), covers).await?)
            }
            (Outcome::Answered(_), _) => Ok(()),
        }
    }

    /// Whether this agent has seen the person's files, in this attempt or, for the assistant, in any turn.
    pub fn has_read_persons_files(&self) -> bool {
        self.attempt.seen.load(Ordering::Relaxed) || self.attempt.seen_mark.as_deref().is_some_and(Path::exists)
    }

    /// Notes that this agent has seen the person's files. Blocking, the first time.
    pub fn mark_seen(&self) {
        if let (false, Some(mark)) = (self.attempt.seen.swap(true, Ordering::Relaxed), &self.attempt.seen_mark) {
            let _ = fs::create_dir_all(&self.bounds.dir).and_then(|()| fs::File::create(mark));
        }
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
