//! The smallest change: one path goes from one state to another, or one file moves. Each is atomic.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use retinue_protocol::Failure;
use serde::{Deserialize, Serialize};

use super::store::Store;
use crate::disk;

/// A larger file is neither hashed nor saved.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    File {
        hash: String,
        bytes: u64,
        mode: Option<u32>,
        modified: Option<SystemTime>,
    },
    Link {
        target: PathBuf,
    },
    Folder {
        mode: Option<u32>,
    },
    /// A device, pipe or socket.
    Special,
}

impl State {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = match fs::symlink_metadata(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self::Absent);
            }
            found => found?,
        };
        Ok(if metadata.is_symlink() {
            Self::Link { target: fs::read_link(path)? }
        } else if metadata.is_dir() {
            Self::Folder { mode: disk::mode(&metadata) }
        } else if !metadata.is_file() {
            Self::Special
        } else if metadata.len() > MAX_FILE_BYTES {
            Self::file(format!("{} {:?}", metadata.len(), metadata.modified()?), &metadata)
        } else {
            Self::file(blake3::Hasher::new().update_reader(disk::open(path)?.0)?.finalize().to_string(), &metadata)
        })
    }

    pub fn file(hash: String, metadata: &fs::Metadata) -> Self {
        let modified = metadata.modified().ok().filter(|time| *time >= UNIX_EPOCH);
        Self::File { hash, bytes: metadata.len(), mode: disk::mode(metadata), modified }
    }

    pub fn hash(bytes: &[u8]) -> String {
        blake3::hash(bytes).to_string()
    }

    pub fn version(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { Some(hash) } else { None }
    }

    pub fn bytes(&self) -> Option<u64> {
        if let Self::File { bytes, .. } = self { Some(*bytes) } else { None }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } = self { *mode } else { None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    /// Whether both hold the same content. Times and permissions do not count.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { hash, .. }, Self::File { hash: other, .. }) => hash == other,
            (Self::Folder { .. }, Self::Folder { .. }) => true,
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Put { before: State, after: State },
    Move { to: PathBuf, bytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub path: PathBuf,
    pub op: Op,
    /// It is in the ticket's own directory: recorded only so that it happens once, and never shown or undone.
    pub own: bool,
    /// The old content was too large to save.
    pub lost: bool,
    pub applied: bool,
}

/// Where the disk stands with regard to a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stand {
    Before,
    After,
    Neither,
}

impl Stand {
    pub fn of_put(before: &State, after: &State, now: &State) -> Self {
        match (now.same(before), now.same(after)) {
            // Only the permissions change.
            (true, true) if now.mode() != before.mode() => Self::After,
            (true, _) => Self::Before,
            (_, true) => Self::After,
            _ => Self::Neither,
        }
    }
}

impl Step {
    pub fn new(path: &Path, op: Op, own: bool) -> Self {
        Self { path: path.to_owned(), op, own, lost: false, applied: false }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let to = if let Op::Move { to, .. } = &self.op { Some(to) } else { None };
        [&self.path].into_iter().chain(to)
    }

    pub fn is_on_folder(&self) -> bool {
        matches!(&self.op, Op::Put { before, after } if before.is_folder() || after.is_folder())
    }

    pub fn stand(&self) -> io::Result<Stand> {
        Ok(match &self.op {
            Op::Put { before, after } => Stand::of_put(before, after, &State::of(&self.path)?),
            Op::Move { to, .. } => match (exists(&self.path), exists(to)) {
                (true, false) => Stand::Before,
                (false, true) => Stand::After,
                _ => Stand::Neither,
            },
        })
    }

    pub fn apply(&self, store: &Store) -> io::Result<()> {
        let make_parent = |path: &Path| path.parent().map_or(Ok(()), disk::make_folders);
        let (before, after) = match &self.op {
            Op::Move { to, .. } => return make_parent(to).and_then(|()| disk::rename(&self.path, to)),
            Op::Put { before, after } => (before, after),
        };
        match after {
            State::Absent if before.is_folder() => match disk::remove_empty_folder(&self.path) {
                // Somebody has put something else in it, which stays.
                Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
                removed => removed,
            },
            State::Absent => disk::remove(&self.path),
            State::File { hash, mode, modified, .. } => {
                make_parent(&self.path)?;
                disk::replace(&self.path, store.open(hash)?, *mode, *modified)
            }
            State::Link { target } => make_parent(&self.path).and_then(|()| disk::link(&self.path, target)),
            State::Folder { mode } => {
                disk::make_folders(&self.path)?;
                mode.iter().for_each(|mode| disk::set_folder_mode(&self.path, *mode));
                Ok(())
            }
            State::Special => Ok(()),
        }
    }
}

pub fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub fn sync_folders(steps: &[Step]) {
    let folders: BTreeSet<_> = steps.iter().flat_map(Step::paths).filter_map(|path| path.parent()).collect();
    folders.into_iter().for_each(disk::sync_folder);
}

/// The steps of an interrupted change, with those that happened marked.
pub fn settle(steps: &str) -> Result<Vec<Step>, Failure> {
    let mut steps = decode(steps)?;
    let stands: Vec<_> = steps.iter().map(|step| step.stand().unwrap_or(Stand::Neither)).collect();
    let reached = stands.iter().rposition(|stand| *stand == Stand::After);
    for (index, (step, stand)) in steps.iter_mut().zip(stands).enumerate() {
        step.paths().for_each(|path| disk::remove_temporary(path));
        // Steps run in order, so a file that somebody has edited since was changed if a later one was.
        step.applied |= stand == Stand::After || stand == Stand::Neither && Some(index) < reached;
    }
    Ok(steps)
}

pub fn encode(steps: &[Step]) -> Result<String, Failure> {
    serde_json::to_string(steps).map_err(Failure::internal)
}

pub fn decode(steps: &str) -> Result<Vec<Step>, Failure> {
    serde_json::from_str(steps).map_err(Failure::internal)
}
