//! A change that is being put together. Drafting checks the grant and reads the disk, and changes nothing.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::step::{MAX_FILE_BYTES, Op, State, Step, exists};
use crate::{
    ToolError,
    bounds::{Bounds, Place, explain},
    disk,
};

const MAX_STEPS: usize = 50_000;
const MAX_NEW_BYTES: u64 = 512 << 20;

/// Its methods take real paths, and block.
pub struct Draft {
    pub(crate) bounds: Arc<Bounds>,
    pub(super) steps: Vec<Step>,
    /// New content, by hash.
    pub(super) contents: HashMap<String, Vec<u8>>,
    /// Whether the new content takes the files' present content into account, whatever the agent last read.
    pub(super) merges: bool,
    new_bytes: u64,
    /// The state of each file when the draft read it, which must still hold when it is replaced.
    read: HashMap<PathBuf, State>,
    planned: HashMap<PathBuf, Planned>,
}

/// What a path will be once the steps so far have run.
#[derive(Clone, Copy, PartialEq)]
enum Planned {
    Gone,
    Folder,
    File,
}

impl Draft {
    pub(super) fn new(bounds: Arc<Bounds>) -> Self {
        let (contents, read, planned) = Default::default();
        Self { bounds, steps: Vec::new(), contents, merges: false, new_bytes: 0, read, planned }
    }

    /// Says that this change is a merge with what the files hold now.
    pub fn merging(&mut self) {
        self.merges = true;
    }

    /// The content of a file that is about to change. `None` if no regular file is there.
    pub fn read(&mut self, path: &Path) -> Result<Option<Vec<u8>>, ToolError> {
        self.bounds.writable(path)?;
        let (state, bytes) = match fs::symlink_metadata(path) {
            Ok(metadata) if metadata.is_file() => {
                let bytes = disk::read(path, MAX_FILE_BYTES).map_err(|error| self.explain(path, error))?;
                (State::file(State::hash(&bytes), &metadata), Some(bytes))
            }
            _ => (self.before(path)?, None),
        };
        self.read.insert(path.to_owned(), state);
        Ok(bytes)
    }

    /// Creates or replaces a file. With no `mode`, it keeps the permissions that it has.
    pub fn put(&mut self, path: &Path, content: Vec<u8>, mode: Option<u32>) -> Result<(), ToolError> {
        let (hash, bytes) = (State::hash(&content), content.len() as u64);
        self.new_bytes += bytes;
        if bytes > MAX_FILE_BYTES || self.new_bytes > MAX_NEW_BYTES {
            let limits = format!("{} a file and {} in all", disk::size(MAX_FILE_BYTES), disk::size(MAX_NEW_BYTES));
            return Err(self.refuse(path, &format!("is too large: one change can write {limits}")));
        }
        self.contents.insert(hash.clone(), content);
        self.replace(path, |before| State::File { hash, bytes, mode: mode.or(before.mode()), modified: None })
    }

    /// Creates or replaces a link, which must point to somewhere in the same granted folder.
    pub fn link(&mut self, path: &Path, target: &Path) -> Result<(), ToolError> {
        let points_to = crate::bounds::real(&path.parent().unwrap_or(path).join(target))?;
        if self.bounds.place(&points_to) != Ok(Place::Folder) {
            return Err(self.refuse(path, "is a link to somewhere outside the folder"));
        }
        self.replace(path, |_| State::Link { target: target.to_owned() })
    }

    fn replace(&mut self, path: &Path, after: impl FnOnce(&State) -> State) -> Result<(), ToolError> {
        let own = self.check(path)?;
        let before = match self.planned.get(path) {
            None => self.before(path)?,
            Some(Planned::Gone) if path.is_dir() => State::Absent,
            Some(_) => return Err(self.twice(path)),
        };
        if matches!(before, State::Folder { .. } | State::Special) {
            return Err(self.refuse(path, "exists, and is not a file"));
        }
        let after = after(&before);
        if before.same(&after) && before.mode() == after.mode() {
            return Ok(());
        }
        self.make_parent(path, own)?;
        self.push(Step::new(path, Op::Put { before, after }, own), Planned::File)
    }

    /// Deletes a file, a link, or a folder with all that it holds.
    pub fn remove(&mut self, path: &Path) -> Result<(), ToolError> {
        let own = self.check(path)?;
        if self.is_gone(path) {
            return Ok(());
        }
        let before = self.before(path)?;
        match before {
            State::Absent => return Err(self.explain(path, io::ErrorKind::NotFound.into())),
            State::Folder { .. } => self.children(path)?.iter().try_for_each(|child| self.remove(child))?,
            _ => {}
        }
        self.push(Step::new(path, Op::Put { before, after: State::Absent }, own), Planned::Gone)
    }

    /// Deletes a folder if the steps so far take away all that it holds, and the grant allows it.
    pub fn remove_if_emptied(&mut self, folder: &Path) -> Result<(), ToolError> {
        let is_emptied = |children: Vec<PathBuf>| children.iter().all(|child| self.is_gone(child));
        if self.check(folder).is_ok() && self.children(folder).is_ok_and(is_emptied) {
            self.remove(folder)
        } else {
            Ok(())
        }
    }

    /// Moves a file or a folder to a path that is free. A folder that is there already is merged into.
    pub(crate) fn rename(&mut self, from: &Path, to: &Path) -> Result<(), ToolError> {
        let (own, to_own) = (self.check(from)?, self.check(to)?);
        if self.planned.contains_key(from) {
            return Err(self.twice(from));
        }
        let metadata = fs::symlink_metadata(from).map_err(|error| self.explain(from, error))?;
        if metadata.is_dir() {
            if to.starts_with(from) {
                return Err(self.refuse(from, "cannot be moved into itself"));
            }
            self.make_folder(to, to_own, disk::mode(&metadata))?;
            for child in self.children(from)? {
                if !self.is_gone(&child) {
                    self.rename(&child, &to.join(child.file_name().unwrap_or_default()))?;
                }
            }
            return self.remove(from);
        }
        match self.planned.get(to) {
            Some(_) => return Err(self.twice(to)),
            None if exists(to) => return Err(self.refuse(to, "exists already, and a move never replaces a file")),
            None => {}
        }
        // Into or out of the own directory, the person sees a new file or a deleted one, and can undo just that.
        if own != to_own {
            if !own && crate::sensitive::is_secret(from) {
                return Err(self.refuse(from, "holds secrets, and stays in the person's folders"));
            }
            let content = self.read(from)?.ok_or_else(|| self.refuse(from, "is not a regular file"))?;
            self.put(to, content, disk::mode(&metadata))?;
            return self.remove(from);
        }
        self.make_parent(to, own)?;
        self.planned.insert(to.to_owned(), Planned::File);
        self.push(Step::new(from, Op::Move { to: to.to_owned(), bytes: metadata.len() }, own), Planned::Gone)
    }

    /// Whether the steps so far take `path` away.
    pub(crate) fn is_gone(&self, path: &Path) -> bool {
        self.planned.get(path) == Some(&Planned::Gone)
    }

    /// Whether something is at `path` now, or will be.
    pub(crate) fn is_taken(&self, path: &Path) -> bool {
        self.planned.contains_key(path) || exists(path)
    }

    fn make_parent(&mut self, path: &Path, own: bool) -> Result<(), ToolError> {
        path.parent().map_or(Ok(()), |parent| self.make_folder(parent, own, None))
    }

    fn make_folder(&mut self, path: &Path, own: bool, mode: Option<u32>) -> Result<(), ToolError> {
        // A granted folder that does not exist yet is made with its first file, and undo leaves it.
        if path == self.bounds.dir || self.bounds.grant.folders.iter().any(|folder| folder == path) {
            return Ok(());
        }
        match (self.planned.get(path), fs::symlink_metadata(path)) {
            (Some(Planned::Folder), _) => return Ok(()),
            (None, Ok(metadata)) if metadata.is_dir() => return Ok(()),
            (Some(Planned::Gone), Ok(metadata)) if metadata.is_dir() => return Err(self.twice(path)),
            (Some(Planned::File), _) | (None, Ok(_)) => return Err(self.refuse(path, "is a file, not a folder")),
            (Some(Planned::Gone), _) | (None, Err(_)) => {}
        }
        self.make_parent(path, own)?;
        self.push(
            Step::new(path, Op::Put { before: State::Absent, after: State::Folder { mode } }, own),
            Planned::Folder,
        )
    }

    fn children(&self, folder: &Path) -> Result<Vec<PathBuf>, ToolError> {
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut children: Vec<_> = entries.map_err(|error| self.explain(folder, error))?;
        children.sort();
        Ok(children)
    }

    fn before(&self, path: &Path) -> Result<State, ToolError> {
        self.read.get(path).cloned().map_or_else(|| State::of(path).map_err(|error| self.explain(path, error)), Ok)
    }

    /// Whether `path`, which must be writable, is in the own directory.
    fn check(&self, path: &Path) -> Result<bool, ToolError> {
        let own = self.bounds.writable(path)? == Place::Own;
        match path.to_str() {
            Some(_) => Ok(own),
            None => Err(self.refuse(path, "has a name that is not valid Unicode, so the person must rename it")),
        }
    }

    fn push(&mut self, step: Step, planned: Planned) -> Result<(), ToolError> {
        if self.steps.len() == MAX_STEPS {
            return Err(ToolError::Failed(format!(
                "Nothing was changed: one call can change {MAX_STEPS} files. Split it."
            )));
        }
        self.planned.insert(step.path.clone(), planned);
        self.steps.push(step);
        Ok(())
    }

    fn twice(&self, path: &Path) -> ToolError {
        self.refuse(path, "would change twice in this call. Do it in two calls")
    }

    pub(crate) fn refuse(&self, path: &Path, why: &str) -> ToolError {
        ToolError::Failed(format!("Nothing was changed: {} {why}.", self.bounds.show(path)))
    }

    pub(crate) fn explain(&self, path: &Path, error: io::Error) -> ToolError {
        explain(&self.bounds.show(path), error)
    }
}
