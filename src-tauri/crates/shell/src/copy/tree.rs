//! Reading and writing a tree that a command may have filled with anything. All of it blocks.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use retinue_tools::disk;

const MAX_FILES: usize = 50_000;
const MAX_DEPTH: usize = 100;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// Nothing, or nothing that is merged: a folder, a pipe, or something behind a link.
    Absent,
    File {
        bytes: Vec<u8>,
        executable: bool,
    },
    Link(PathBuf),
}

impl Item {
    pub fn read(path: &Path) -> io::Result<Self> {
        let is_real = path.parent().is_some_and(|parent| dunce::canonicalize(parent).is_ok_and(|real| real == parent));
        Ok(match fs::symlink_metadata(path) {
            _ if !is_real => Self::Absent,
            Ok(metadata) if metadata.is_symlink() => Self::Link(fs::read_link(path)?),
            Ok(metadata) if metadata.is_file() => Self::File {
                bytes: disk::read(path, MAX_FILE_BYTES).map_err(|error| named(path, error))?,
                executable: disk::mode(&metadata).is_some_and(|mode| mode & 0o100 != 0),
            },
            Err(error) if !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Err(named(path, error));
            }
            _ => Self::Absent,
        })
    }

    pub fn len(&self) -> usize {
        if let Self::File { bytes, .. } = self { bytes.len() } else { 0 }
    }

    /// Fills a tree that nothing else has touched yet, without waiting for the disk after each file.
    pub fn write_new(&self, path: &Path) -> io::Result<()> {
        let Self::File { bytes, executable } = self else { return self.write(path) };
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if *executable { 0o777 } else { 0o666 });
        #[cfg(not(unix))]
        let _ = executable;
        disk::make_folders(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, bytes)
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        if *self != Self::Absent {
            // Only what is empty goes, where a file takes the place of a folder.
            let _ = disk::remove_empty_folder(path);
            disk::make_folders(path.parent().unwrap_or(path))?;
        }
        match self {
            Self::Absent if Self::read(path)? == Self::Absent => Ok(()),
            Self::Absent => disk::remove(path),
            Self::File { bytes, executable } => {
                disk::replace(path, bytes.as_slice(), executable.then_some(0o755), None)
            }
            Self::Link(target) => disk::link(path, target),
        }
        .map_err(|error| named(path, error))
    }
}

fn named(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Every file and link under `root`, relative to it.
pub fn all_files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(root).into_iter().collect::<Result<Vec<_>, _>>()?;
    let files = entries.iter().filter(|entry| !entry.file_type().is_dir());
    Ok(files.filter_map(|entry| entry.path().strip_prefix(root).ok().map(Path::to_owned)).collect())
}

/// As `all_files`, without what is ignored or generated, and without the folder `skipped`.
pub fn source_files(root: &Path, skipped: Option<&Path>) -> io::Result<Vec<PathBuf>> {
    let mut walk = Walk { root, skipped, rules: vec![rules(root, ".git/info/exclude")], found: Vec::new() };
    walk.folder(root)?;
    Ok(walk.found)
}

struct Walk<'a> {
    root: &'a Path,
    skipped: Option<&'a Path>,
    /// Those of each folder on the way down.
    rules: Vec<Gitignore>,
    found: Vec<PathBuf>,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Path) -> io::Result<()> {
        if self.found.len() > MAX_FILES || self.rules.len() > MAX_DEPTH {
            let root = self.root.display();
            return Err(io::Error::other(format!(
                "{root} has over {MAX_FILES} files that no .gitignore leaves out, or folders over {MAX_DEPTH} deep."
            )));
        }
        self.rules.push(rules(folder, ".gitignore"));
        for entry in fs::read_dir(folder).map_err(|error| named(folder, error))? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let rule =
                self.rules.iter().rev().map(|rules| rules.matched(&path, kind.is_dir())).find(|rule| !rule.is_none());
            if rule.is_some_and(|rule| rule.is_ignore()) || disk::is_generated(&path, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() && self.skipped != Some(&path) {
                self.folder(&path)?;
            } else if kind.is_file() || kind.is_symlink() {
                self.found.extend(path.strip_prefix(self.root).map(Path::to_owned));
            }
        }
        self.rules.pop();
        Ok(())
    }
}

/// The crate's own reader would follow a link, and wait for ever on a pipe.
fn rules(folder: &Path, name: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    let bytes = disk::read(&folder.join(name), 1 << 20).unwrap_or_default();
    for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
