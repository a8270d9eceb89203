use std::path::Path;

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use serde::Deserialize;
use serde_json::json;
use walkdir::DirEntry;

use super::{
    extension, no_such_page, page_note,
    select::{Glob, modified, tally, walk},
    spec,
};
use crate::{
    Context, Effect, Tool, ToolError, Workspace, blocking,
    bounds::{Place, explain},
    disk, parse,
    text::count,
};

const PAGE_ENTRIES: usize = 200;

pub struct ListFiles;

#[derive(Deserialize)]
struct Arguments {
    path: Option<String>,
    glob: Option<String>,
    page: Option<usize>,
}

#[async_trait]
impl Tool for ListFiles {
    fn spec(&self) -> ToolSpec {
        let properties =
            json!({ "path": { "type": "string" }, "glob": { "type": "string" }, "page": { "type": "integer" } });
        spec("list_files", "List a folder, or with glob (*.pdf) the files at any depth.", properties, &[])
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let (files, arguments) = (cx.files.clone(), parse(arguments)?);
        blocking(move || list(&files, arguments)).await
    }
}

/// The real path where a listing or a search starts.
pub fn start(files: &Workspace, path: Option<&str>) -> Result<std::path::PathBuf, ToolError> {
    let root = files.bounds.target(path.unwrap_or("."))?;
    let place = files.bounds.place(&root)?;
    match root.metadata() {
        Ok(_) if place != Place::Own => files.mark_seen(),
        // These two are made when they are first needed, and are empty until then.
        Err(error) if root != files.base() && root != files.bounds.dir => {
            return Err(explain(&files.bounds.show(&root), error));
        }
        _ => {}
    }
    Ok(root)
}

fn list(files: &Workspace, Arguments { path, glob, page }: Arguments) -> Result<String, ToolError> {
    let (bounds, root) = (&files.bounds, start(files, path.as_deref())?);
    if let Some(metadata) = root.metadata().ok().filter(|metadata| !metadata.is_dir()) {
        return Ok(file_line(&bounds.show(&root), &metadata));
    }
    let glob = glob.as_deref().filter(|glob| !glob.is_empty()).map(Glob::anywhere).transpose()?;
    let mut entries = walk(bounds, &root, glob.as_ref().map_or(1, |glob| glob.depth))?;
    if let Some(glob) = &glob {
        entries.retain(|entry| !entry.file_type().is_dir() && glob.matches(&root, entry.path()));
    }
    entries.sort_by_key(|entry| !entry.file_type().is_dir());

    let folders = entries.iter().filter(|entry| entry.file_type().is_dir()).count();
    let mut lines = vec![format!("{}: {}", root.display(), count(entries.len() - folders, "file"))];
    if glob.is_none() {
        lines[0] += &format!(", {}", count(folders, "folder"));
    }
    let (page, pages) = (page.unwrap_or(1).max(1), entries.len().div_ceil(PAGE_ENTRIES).max(1));
    if page > pages {
        return Err(no_such_page(page, pages));
    }
    // With this, a model can sort a large folder without reading every page.
    if pages > 1 && page == 1 {
        let kind =
            |entry: &DirEntry| Some(extension(entry.path())).filter(|kind| !kind.is_empty()).unwrap_or("none".into());
        lines.push(format!("By extension: {}", tally(entries[folders..].iter().map(kind))));
    }
    let shown = entries.iter().skip((page - 1) * PAGE_ENTRIES).take(PAGE_ENTRIES);
    lines.extend(shown.map(|entry| line(&bounds.show(entry.path()), entry.path())));
    Ok(lines.join("\n") + &page_note(page, pages))
}

fn line(name: &str, path: &Path) -> String {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => format!("{name}/"),
        Ok(metadata) if metadata.is_symlink() => format!("{name}\tlink"),
        Ok(metadata) => file_line(name, &metadata),
        Err(_) => name.to_owned(),
    }
}

fn file_line(name: &str, metadata: &std::fs::Metadata) -> String {
    format!("{name}\t{}\t{}", disk::size(metadata.len()), modified(metadata).format("%F"))
}
