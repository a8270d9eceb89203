use std::path::PathBuf;

use async_trait::async_trait;
use regex::{Regex, RegexBuilder};
use retinue_protocol::message::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use super::{
    DOCUMENTS, extension,
    list::start,
    read::MAX_TEXT_BYTES,
    select::{Glob, walk},
    spec,
};
use crate::{
    Context, Effect, Tool, ToolError, Workspace, blocking, disk, parse,
    text::{Text, count},
};

const MAX_MATCHES: usize = 100;
/// How much of a long line is shown on each side of the start of its match.
const CONTEXT_BYTES: usize = 120;

pub struct SearchFiles;

#[derive(Deserialize)]
struct Arguments {
    #[serde(alias = "query")]
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
}

#[async_trait]
impl Tool for SearchFiles {
    fn spec(&self) -> ToolSpec {
        let properties =
            json!({ "pattern": { "type": "string" }, "path": { "type": "string" }, "glob": { "type": "string" } });
        spec("search_files", "Find lines in text files by words or regex, ignoring case.", properties, &["pattern"])
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let (files, arguments) = (cx.files.clone(), parse(arguments)?);
        blocking(move || search(&files, arguments)).await
    }
}

/// Matches `pattern` as it is written, and as a regex if it is one: "C++" and "$5 (net)" find themselves.
fn compile(pattern: &str) -> Result<Regex, ToolError> {
    if pattern.is_empty() {
        return Err(ToolError::failed("The pattern is empty. list_files finds files by name."));
    }
    let build = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
    let literal = regex::escape(pattern);
    let is_regex = !pattern.contains("++") && build(pattern).is_ok();
    build(&if is_regex { format!("{literal}|{pattern}") } else { literal }).map_err(ToolError::failed)
}

fn search(files: &Workspace, Arguments { pattern, path, glob }: Arguments) -> Result<String, ToolError> {
    let (regex, root) = (compile(&pattern)?, start(files, path.as_deref())?);
    let glob = glob.as_deref().filter(|glob| !glob.is_empty()).map(Glob::anywhere).transpose()?;
    let paths: Vec<PathBuf> = if root.is_file() {
        vec![root]
    } else {
        let entries = walk(&files.bounds, &root, usize::MAX)?.into_iter().filter(|entry| entry.file_type().is_file());
        let wanted = entries.filter(|entry| glob.as_ref().is_none_or(|glob| glob.matches(&root, entry.path())));
        wanted.map(walkdir::DirEntry::into_path).collect()
    };

    let (mut lines, mut searched, mut documents, mut secrets, mut unreadable) = (Vec::new(), 0, 0, 0, 0);
    for path in &paths {
        if files.attempt.running.is_closed() {
            return Err(ToolError::Cancelled);
        } else if !files.may_see(path) {
            secrets += 1;
        } else if DOCUMENTS.contains(&extension(path).as_str()) {
            documents += 1;
        } else {
            match read_text(path) {
                Ok(Some(text)) => {
                    searched += 1;
                    let name = files.bounds.show(path);
                    let found = text.lines().zip(1..).filter_map(|(line, number)| {
                        Some(format!("{name}:{number}: {}", around(line, regex.find(line)?.start())))
                    });
                    lines.extend(found.take(MAX_MATCHES + 1 - lines.len()));
                }
                Ok(None) => {}
                Err(_) => unreadable += 1,
            }
        }
        if lines.len() > MAX_MATCHES {
            lines[MAX_MATCHES] = format!("[There are more than {MAX_MATCHES} matches. Narrow the search.]");
            break;
        }
    }
    if lines.is_empty() {
        lines.push(format!("No match in {}.", count(searched, "text file")));
    }
    let skipped = [
        (documents, "PDF or Office file", "; use read_file"),
        (secrets, "secret file", ""),
        (unreadable, "unreadable or huge file", ""),
    ];
    let skipped = skipped.into_iter().filter(|(number, ..)| *number > 0);
    lines.extend(skipped.map(|(number, what, advice)| format!("[Not searched: {}{advice}.]", count(number, what))));
    Ok(lines.join("\n"))
}

/// `None` for a binary file, of which only the start is read.
fn read_text(path: &std::path::Path) -> std::io::Result<Option<String>> {
    use std::io::Read;
    let (file, metadata) = disk::open(path)?;
    if metadata.len() > 1 << 16 {
        let mut start = Vec::new();
        file.take(1 << 13).read_to_end(&mut start)?;
        if Text::decode(&start).is_none() {
            return Ok(None);
        }
    }
    Ok(Text::decode(&disk::read(path, MAX_TEXT_BYTES)?).map(Text::into_plain))
}

fn around(line: &str, at: usize) -> String {
    let (start, end) =
        (line.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES)), line.floor_char_boundary(at + CONTEXT_BYTES));
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), line[start..end].trim_end(), dots(end < line.len()))
}
