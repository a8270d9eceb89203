//! Which paths one agent can reach. Every check is made on the real path, with links and `..` resolved.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use retinue_protocol::Grant;

use crate::{ToolError, text::lookalike_pattern};

const MAX_LINKS: u32 = 40;

/// The canonical form of a path that may not exist yet. Blocking.
pub fn resolve(base: &Path, path: &str) -> io::Result<PathBuf> {
    real(&absolute(base, path))
}

fn absolute(base: &Path, path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(path),
    }
}

pub(crate) fn real(path: &Path) -> io::Result<PathBuf> {
    // The usual case, which would otherwise take dozens of system calls.
    #[cfg(target_os = "linux")]
    if path.is_absolute()
        && !path.components().any(|part| part == Component::ParentDir)
        && crate::disk::is_without_links(path)
    {
        return Ok(path.components().collect());
    }
    dunce::canonicalize(path).or_else(|_| follow(path, &mut 0))
}

fn follow(path: &Path, links: &mut u32) -> io::Result<PathBuf> {
    let mut found = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = found.pop(),
            Component::Prefix(_) | Component::RootDir => found.push(part),
            Component::Normal(name) => {
                let next = found.join(name);
                found = match (dunce::canonicalize(&next), fs::read_link(&next)) {
                    (Ok(existing), _) => existing,
                    // A link to nothing still says where a write would land.
                    (_, Ok(target)) if *links < MAX_LINKS => {
                        *links += 1;
                        follow(&found.join(target), links)?
                    }
                    (Err(endless), Ok(_)) => return Err(endless),
                    (Err(_), Err(_)) => next,
                };
            }
        }
    }
    Ok(found)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The agent's own directory.
    Own,
    /// One of the granted folders.
    Folder,
    /// An attachment, or a file that an earlier ticket reported.
    Shown,
}

#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub home: Arc<Path>,
    pub dir: PathBuf,
    pub grant: Arc<Grant>,
    pub also_reads: Vec<PathBuf>,
    /// A developer's private copy, which stands in for the first folder.
    pub copy: Option<PathBuf>,
}

impl Bounds {
    /// Where relative paths start.
    pub fn base(&self) -> &Path {
        self.copy.as_ref().or(self.grant.folders.first()).unwrap_or(&self.dir)
    }

    /// What a model means by `path`, following a link at its end.
    pub fn target(&self, path: &str) -> Result<PathBuf, ToolError> {
        let found = real(&absolute(self.base(), path)).map_err(|error| explain(path, error))?;
        self.in_copy(found, real)
    }

    /// As `target`, but a link at its end means the link itself.
    pub fn entry(&self, path: &str) -> Result<PathBuf, ToolError> {
        let found = real_entry(&absolute(self.base(), path)).map_err(|error| explain(path, error))?;
        self.in_copy(found, real_entry)
    }

    /// As `target`, for a file that should exist.
    pub fn source(&self, path: &str) -> Result<PathBuf, ToolError> {
        let path = self.target(path)?;
        self.lookalike(&path).map_or(Ok(path), |found| Ok(real(&found)?))
    }

    /// The one file whose name only looks like that of a missing one, as macOS's screenshots do with their narrow space.
    pub fn lookalike(&self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?.to_str().filter(|name| name.contains(' ') || !name.is_ascii())?;
        if path.symlink_metadata().is_ok() || self.place(path).is_err() {
            return None;
        }
        let pattern = regex::Regex::new(&format!("^{}$", lookalike_pattern(name))).ok()?;
        let entries = path.parent()?.read_dir().ok()?.flatten();
        let mut alike = entries.filter(|entry| pattern.is_match(&entry.file_name().to_string_lossy()));
        alike.next().filter(|_| alike.next().is_none()).map(|entry| entry.path())
    }

    fn in_copy(&self, path: PathBuf, real: fn(&Path) -> io::Result<PathBuf>) -> Result<PathBuf, ToolError> {
        let (Some(copy), Some(folder)) = (&self.copy, self.grant.folders.first()) else { return Ok(path) };
        match path.strip_prefix(folder) {
            Ok(rest) if !path.starts_with(&self.home) || folder.starts_with(&self.home) => Ok(real(&copy.join(rest))?),
            _ => Ok(path),
        }
    }

    pub fn place(&self, path: &Path) -> Result<Place, ToolError> {
        if path.starts_with(&self.dir) {
            return Ok(Place::Own);
        }
        let under = |names: &[&str]| names.iter().any(|name| path.starts_with(self.home.join(name)));
        let in_home = path.starts_with(&self.home);
        // Retinue's home holds the default folders on a system that has no documents folder.
        if self.folder_of(path).is_some_and(|folder| {
            !in_home || folder.parent().is_some_and(|parent| parent.starts_with(self.home.join("folders")))
        }) {
            return Ok(Place::Folder);
        }
        let shown = self.grant.attachments.iter().chain(&self.also_reads).any(|file| {
            path.starts_with(file) && (!in_home || file.starts_with(&self.home) && under(&["tickets", "conversations"]))
        });
        match (shown, in_home) {
            (true, _) => Ok(Place::Shown),
            (_, true) => Err(ToolError::Failed(format!(
                "Refused: {} is one of Retinue's own files. Of those, only {} is yours.",
                path.display(),
                self.dir.display()
            ))),
            _ => Err(ToolError::Failed(format!(
                "Refused: {} is outside the folders that you may use: {}.",
                path.display(),
                list(self.grant.folders.iter().chain([&self.dir]))
            ))),
        }
    }

    /// As `place`, for a path that is about to change.
    pub fn writable(&self, path: &Path) -> Result<Place, ToolError> {
        let refusal = match self.place(path)? {
            _ if path == self.dir
                || self.copy.as_deref() == Some(path)
                || self.grant.folders.iter().any(|f| f == path) =>
            {
                "it is the folder that you work in. Name something inside it".to_owned()
            }
            Place::Own => return Ok(Place::Own),
            _ if self.grant.read_only() => {
                format!("this task is read-only. You can write in {} and report that path", self.dir.display())
            }
            Place::Shown => "it was given to you to read. Save your version under another path".to_owned(),
            Place::Folder if self.grant.writes.is_empty() || self.declared(path) => return Ok(Place::Folder),
            Place::Folder => format!("this task may change only {}", list(&self.grant.writes)),
        };
        Err(ToolError::Failed(format!("Refused: {} cannot be changed: {refusal}.", self.show(path))))
    }

    /// Whether the plan named this path, or a folder above it, in its `writes`.
    pub fn declared(&self, path: &Path) -> bool {
        self.grant.writes.iter().any(|declared| path.starts_with(declared))
    }

    /// The innermost granted folder that holds `path`.
    pub fn folder_of(&self, path: &Path) -> Option<&PathBuf> {
        self.grant
            .folders
            .iter()
            .filter(|folder| path.starts_with(folder))
            .max_by_key(|folder| folder.as_os_str().len())
    }

    /// As `show`, and it says so if the person's own file is not the one that changed.
    pub fn show_changed(&self, path: &Path) -> String {
        let in_copy = self.copy.as_ref().is_some_and(|copy| path.starts_with(copy));
        self.show(path) + if in_copy { " in your copy" } else { "" }
    }

    /// The shortest form of `path` that a model can pass back.
    pub fn show(&self, path: &Path) -> String {
        match path.strip_prefix(self.base()) {
            Ok(rest) if !rest.as_os_str().is_empty() => rest.display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

fn real_entry(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => {
            let entry = real(parent)?.join(name);
            if entry.is_symlink() { Ok(entry) } else { real(&entry) }
        }
        _ => real(path),
    }
}

fn list<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

/// An I/O error in words that name the file.
pub(crate) fn explain(shown: &str, error: io::Error) -> ToolError {
    ToolError::Failed(match error.kind() {
        io::ErrorKind::NotFound => format!("{shown} does not exist. list_files shows what is there."),
        io::ErrorKind::IsADirectory => format!("{shown} is a folder. list_files shows what is in it."),
        _ => format!("{shown}: {}", ToolError::from(error)),
    })
}
