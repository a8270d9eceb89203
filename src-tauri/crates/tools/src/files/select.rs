//! Walking folders, and finding files by glob.

use std::{
    fs::Metadata,
    path::{Path, PathBuf},
};

use chrono::{DateTime, Local};
use globset::{GlobBuilder, GlobMatcher};
use walkdir::{DirEntry, WalkDir};

use crate::{ToolError, bounds::Bounds, disk};

const MAX_VISITED: usize = 200_000;

/// What is under `root`, down to `depth`, in order of name. Links are not followed, and generated folders not entered.
pub fn walk(bounds: &Bounds, root: &Path, depth: usize) -> Result<Vec<DirEntry>, ToolError> {
    let mut found = Vec::new();
    let mut entries = WalkDir::new(root).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        // A folder that cannot be opened is still listed by its parent.
        let Ok(entry) = entry else { continue };
        let is_folder = entry.file_type().is_dir();
        let reachable = !entry.path().starts_with(&bounds.home) || bounds.place(entry.path()).is_ok();
        if is_folder && (!reachable || disk::is_generated(entry.path(), true)) {
            entries.skip_current_dir();
        }
        if found.len() == MAX_VISITED {
            let root = bounds.show(root);
            return Err(ToolError::Failed(format!("{root} holds over {MAX_VISITED} files. Name a folder inside it.")));
        }
        found.extend(reachable.then_some(entry));
    }
    Ok(found)
}

pub struct Glob {
    matcher: GlobMatcher,
    /// As in a shell, the `*` of a move or a deletion passes over hidden files.
    wants_hidden: bool,
    pub depth: usize,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self, ToolError> {
        let glob =
            GlobBuilder::new(pattern).case_insensitive(true).literal_separator(true).empty_alternates(true).build();
        Ok(Self {
            matcher: glob.map_err(ToolError::failed)?.compile_matcher(),
            wants_hidden: pattern.starts_with('.') || pattern.contains("/."),
            depth: if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() },
        })
    }

    /// For looking: hidden files match too, and a glob with no folder in it means files of that name at any depth.
    pub fn anywhere(pattern: &str) -> Result<Self, ToolError> {
        let pattern = pattern.trim_start_matches("./");
        let glob = Self::new(&if pattern.contains('/') { pattern.to_owned() } else { format!("**/{pattern}") })?;
        Ok(Self { wants_hidden: true, ..glob })
    }

    pub fn matches(&self, root: &Path, path: &Path) -> bool {
        let relative = path.strip_prefix(root).unwrap_or(path);
        let hidden = relative.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        (self.wants_hidden || !hidden) && self.matcher.is_match(relative)
    }
}

pub enum Selection {
    /// A path, which may be missing.
    One(PathBuf),
    /// The files that a glob matches. It never matches folders.
    Matches(Vec<PathBuf>),
}

/// A name that exists is that file, even if it has brackets or stars in it.
pub fn select(bounds: &Bounds, pattern: &str) -> Result<Selection, ToolError> {
    let literal = bounds.entry(pattern).map(|path| bounds.lookalike(&path).unwrap_or(path));
    let wild = pattern.find(['*', '?', '[', '{']);
    let Some(wild) = wild.filter(|_| !literal.as_ref().is_ok_and(|path| path.symlink_metadata().is_ok())) else {
        return literal.map(Selection::One);
    };
    // The folder that is being worked in may itself have brackets in its name.
    let mut splits = pattern.rmatch_indices('/').map(|(slash, _)| slash + 1);
    let is_folder = |end: usize| bounds.target(&pattern[..end]).is_ok_and(|path| path.is_dir());
    let (root, rest) = pattern.split_at(splits.find(|end| *end <= wild || is_folder(*end)).unwrap_or(0));
    let (root, glob) = (bounds.target(root)?, Glob::new(rest)?);
    bounds.place(&root)?;
    let entries = walk(bounds, &root, glob.depth)?.into_iter();
    let files = entries.filter(|entry| !entry.file_type().is_dir() && glob.matches(&root, entry.path()));
    Ok(Selection::Matches(files.map(DirEntry::into_path).collect()))
}

/// When a file last changed, in local time.
pub fn modified(metadata: &Metadata) -> DateTime<Local> {
    metadata.modified().unwrap_or(std::time::UNIX_EPOCH).into()
}

/// "jpg (400), pdf (12)", most frequent first.
pub fn tally(names: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 30;
    let mut counts = std::collections::BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_insert(0_usize) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut parts: Vec<_> = counts.iter().take(SHOWN).map(|(name, count)| format!("{name} ({count})")).collect();
    parts.extend((counts.len() > SHOWN).then(|| format!("and {} more", counts.len() - SHOWN)));
    parts.join(", ")
}
