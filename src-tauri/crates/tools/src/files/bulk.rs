//! Files in bulk, for work that code carries out on a ticket's behalf.

use std::path::PathBuf;

use super::select::{Selection, select};
use crate::{ToolError, Workspace, blocking, disk};

impl Workspace {
    /// The files that paths, folders and globs name, in order and once each, with their sizes.
    /// A folder or glob leaves out secrets, hidden files and links.
    pub async fn select_files(&self, patterns: Vec<String>) -> Result<Vec<(PathBuf, u64)>, ToolError> {
        let this = self.clone();
        blocking(move || {
            let (mut files, mut seen) = (Vec::new(), std::collections::HashSet::new());
            for pattern in patterns {
                let mut selection = select(&this.bounds, &pattern)?;
                if matches!(&selection, Selection::One(path) if path.is_dir()) {
                    selection = select(&this.bounds, &format!("{}/*", pattern.trim_end_matches('/')))?;
                }
                let mut paths = match selection {
                    Selection::One(_) => vec![this.bounds.source(&pattern)?],
                    Selection::Matches(mut paths) => {
                        let is_hidden = |path: &PathBuf| {
                            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                        };
                        paths.retain(|path| this.may_see(path) && !is_hidden(path) && !path.is_symlink());
                        paths
                    }
                };
                if paths.is_empty() {
                    return Err(ToolError::Failed(format!("No file matches {pattern}.")));
                }
                paths.sort();
                for path in paths.into_iter().filter(|path| seen.insert(path.clone())) {
                    this.bounds.place(&path)?;
                    let metadata = path
                        .metadata()
                        .map_err(|error| ToolError::Failed(format!("{pattern} cannot be read: {error}.")))?;
                    files.push((path, metadata.len()));
                }
            }
            Ok(files)
        })
        .await
    }

    /// A file's bytes, which count as the version that this ticket has read.
    pub async fn read_bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ToolError> {
        Ok(self.open(path, move |path| disk::read(path, limit).map(|bytes| (bytes.clone(), Some(bytes)))).await?.value)
    }
}
