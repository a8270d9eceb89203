//! What an attempt may read, and what it has seen.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use retinue_protocol::prompts::{Action, Caution, Question};

use super::Workspace;
use crate::{
    ToolError, blocking,
    bounds::{Place, explain},
    journal::State,
    sensitive::is_secret,
};

/// A checked file, and what was made of it.
pub(crate) struct Opened<T> {
    pub path: PathBuf,
    pub value: T,
    /// Its hash, if this agent could overwrite it later.
    version: Option<String>,
}

impl Workspace {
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
        self.attempt.outdated.lock().remove(&path);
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

    /// These files of the private copy have been changed for the agent, which must read one before replacing it.
    pub fn mark_outdated(&self, paths: Vec<PathBuf>) {
        self.attempt.outdated.lock().extend(paths);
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
}
