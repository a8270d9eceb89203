//! Moving and deleting. A call is one list, so the person approves it once however long it is.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use super::{
    extension,
    select::{Selection, modified, select, tally},
    spec,
};
use crate::{Context, Draft, Effect, Tool, ToolError, parse, text::count};

pub struct MoveFiles;

#[derive(Deserialize)]
struct MoveArguments {
    moves: Vec<Move>,
}

#[derive(Deserialize)]
struct Move {
    from: String,
    to: String,
}

#[async_trait]
impl Tool for MoveFiles {
    fn spec(&self) -> ToolSpec {
        let pair = json!({ "from": { "type": "string" }, "to": { "type": "string" } });
        let properties = json!({ "moves": { "type": "array", "items": { "type": "object", "properties": pair } } });
        let description = "Move or rename, all in one call. `from`: a path or glob (*.{jpg,png}); a file goes by its \
                           first match. `to`: a new path, or a folder/ that may use {ext}, {year}, {month}.";
        spec("move_files", description, properties, &["moves"])
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let MoveArguments { moves } = parse(arguments)?;
        cx.files.change(arguments, move |draft| move_all(draft, &moves)).await
    }
}

fn move_all(draft: &mut Draft, moves: &[Move]) -> Result<String, ToolError> {
    let bounds = draft.bounds.clone();
    let (mut moved, mut numbered, mut unmatched) = (Vec::new(), 0, Vec::new());
    // A file that a rule leaves where it is must not fall to a later rule.
    let mut decided = HashSet::new();
    let mut last_numbers = HashMap::new();
    for Move { from, to } in moves {
        let (sources, many) = match select(&bounds, from)? {
            Selection::One(path) => (vec![path], false),
            Selection::Matches(paths) => (paths, true),
        };
        unmatched.extend(sources.is_empty().then_some(from.as_str()));
        for source in sources {
            if (!decided.insert(source.clone()) || draft.is_gone(&source)) && many {
                continue;
            }
            bounds.writable(&source)?;
            let to = fill(to, &source).map_err(|error| draft.explain(&source, error))?;
            let mut destination = bounds.entry(&to)?;
            if destination != source && (many || to.ends_with(['/', '\\']) || destination.is_dir()) {
                destination = bounds.target(&to)?.join(source.file_name().unwrap_or_default());
                if destination != source && !source.is_dir() && draft.is_taken(&destination) {
                    destination = free_name(draft, &destination, last_numbers.entry(destination.clone()).or_insert(1));
                    numbered += 1;
                }
            }
            if destination != source {
                draft.rename(&source, &destination)?;
                moved.push((source, destination));
            }
        }
    }
    let mut result = match moved.as_slice() {
        [] if !unmatched.is_empty() => return Err(nothing_matches(&unmatched)),
        [] => "Nothing had to move.".to_owned(),
        [(from, to)] => format!("Moved {} to {}.", bounds.show(from), bounds.show(to)),
        _ => {
            let folders = moved.iter().map(|(_, to)| format!("{}/", bounds.show(to.parent().unwrap_or(to))));
            format!("Moved {} into {}.", count(moved.len(), "item"), tally(folders))
        }
    };
    if numbered > 0 {
        result += &format!(" {} got a number, as in \"a (2).txt\", since the name was taken.", count(numbered, "file"));
    }
    Ok(result + &unmatched_note(&unmatched))
}

/// Puts a file's extension and the date of its last change into `to`.
fn fill(to: &str, source: &Path) -> std::io::Result<String> {
    if !to.contains('{') {
        return Ok(to.to_owned());
    }
    let date = modified(&source.symlink_metadata()?);
    let kind = Some(extension(source)).filter(|kind| !kind.is_empty()).unwrap_or_else(|| "other".to_owned());
    let parts = [("{year}", "%Y"), ("{month}", "%m"), ("{day}", "%d")];
    let dated =
        parts.iter().fold(to.to_owned(), |to, (name, format)| to.replace(name, &date.format(format).to_string()));
    Ok(dated.replace("{ext}", &kind))
}

/// It goes on from `last_number`, so that a thousand files of one name are not each counted from the start.
fn free_name(draft: &Draft, taken: &Path, last_number: &mut u32) -> PathBuf {
    let stem = taken.file_stem().unwrap_or_default().to_string_lossy();
    let ending = taken.extension().map(|kind| format!(".{}", kind.to_string_lossy())).unwrap_or_default();
    loop {
        *last_number += 1;
        let name = taken.with_file_name(format!("{stem} ({last_number}){ending}"));
        if !draft.is_taken(&name) {
            return name;
        }
    }
}

pub struct DeleteFiles;

#[derive(Deserialize)]
struct DeleteArguments {
    paths: Vec<String>,
}

#[async_trait]
impl Tool for DeleteFiles {
    fn spec(&self) -> ToolSpec {
        let properties = json!({ "paths": { "type": "array", "items": { "type": "string" } } });
        spec("delete_files", "Delete files or whole folders, by path or glob, all in one call.", properties, &["paths"])
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let DeleteArguments { paths } = parse(arguments)?;
        cx.files.change(arguments, move |draft| delete_all(draft, &paths)).await
    }
}

fn delete_all(draft: &mut Draft, patterns: &[String]) -> Result<String, ToolError> {
    let (mut deleted, mut unmatched) = (Vec::new(), Vec::new());
    for pattern in patterns {
        let paths = match select(&draft.bounds, pattern)? {
            Selection::One(path) => vec![path],
            Selection::Matches(paths) => paths,
        };
        unmatched.extend(paths.is_empty().then_some(pattern.as_str()));
        for path in paths {
            if !draft.is_gone(&path) {
                draft.remove(&path)?;
                deleted.push(draft.bounds.show(&path));
            }
        }
    }
    let result = match deleted.len() {
        0 if patterns.is_empty() => return Err(ToolError::failed("`paths` is empty.")),
        0 => return Err(nothing_matches(&unmatched)),
        1..=10 => format!("Deleted {}.", deleted.join(", ")),
        number => format!("Deleted {number} items."),
    };
    Ok(result + &unmatched_note(&unmatched))
}

fn nothing_matches(globs: &[&str]) -> ToolError {
    ToolError::Failed(format!("No file matches {}. `*` stays in one folder; `**/*` goes deeper.", globs.join(", ")))
}

fn unmatched_note(globs: &[&str]) -> String {
    if globs.is_empty() { String::new() } else { format!(" No file matches {}.", globs.join(", ")) }
}
