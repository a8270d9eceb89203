//! A developer's private copy of the folder.
//!
//! Beside the copy, out of the agent's reach, is its *base*: the person's files as the copy last knew them. The
//! developer's work is the difference between the two.
//!
//! Invariant: git runs only while the copy is being made, before any command has touched it. The merge reads plain
//! files, so nothing that a command leaves in the copy can make Retinue run anything.

mod make;
mod merge;
mod tree;

use std::path::PathBuf;

pub use make::open_copy;
pub use merge::merge_copy;
use retinue_tools::{Context, ToolError};

#[derive(Clone)]
struct Places {
    folder: PathBuf,
    copy: PathBuf,
    base: PathBuf,
    /// Exists once the copy and its base are complete.
    ready: PathBuf,
    /// The developer's side of each conflict that markers cannot show.
    set_aside: PathBuf,
}

impl Places {
    /// `None` if the grant has no folder to copy.
    fn of(cx: &Context) -> Result<Option<Self>, ToolError> {
        let vault = cx.files.vault()?;
        Ok(cx.grant.folders.first().map(|folder| Self {
            folder: folder.clone(),
            copy: cx.dir.join("work"),
            base: vault.join("base"),
            ready: vault.join("ready"),
            set_aside: cx.dir.join("conflicts"),
        }))
    }
}
