use std::{io, ops::Range, path::Path};

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use super::{DOCUMENTS, extension, spec};
use crate::{
    Context, Draft, Effect, Need, Tool, ToolError, blocking, disk, parse,
    text::{Text, count, lookalike_pattern, plain_line_ends},
};

pub struct WriteFile;

#[derive(Deserialize)]
struct WriteArguments {
    path: String,
    content: String,
}

#[async_trait]
impl Tool for WriteFile {
    fn spec(&self) -> ToolSpec {
        let properties = json!({ "path": { "type": "string" }, "content": { "type": "string" } });
        spec(
            "write_file",
            "Create or replace a text file. Folders are made as needed.",
            properties,
            &["path", "content"],
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let WriteArguments { path, content } = parse(arguments)?;
        cx.files.change(arguments, move |draft| write(draft, &path, content)).await
    }
}

fn write(draft: &mut Draft, path: &str, content: String) -> Result<String, ToolError> {
    let path = draft.bounds.target(path)?;
    let old = draft.read(&path)?.and_then(|bytes| Text::decode(&bytes));
    check_is_text(draft, &path)?;
    let mut result =
        format!("Wrote {} ({}).", draft.bounds.show_changed(&path), count(content.lines().count(), "line"));
    let bytes = match old {
        None => content.into_bytes(),
        Some(old) => {
            let content = old.with_line_ends(content.trim_start_matches('\u{feff}'));
            old.encode(&content).unwrap_or_else(|| {
                result += &format!(" It is now UTF-8, since {} cannot hold this text.", old.encoding.name());
                content.into_bytes()
            })
        }
    };
    draft.put(&path, bytes, None)?;
    Ok(result)
}

/// Plain text under the name of a document would be a file that nothing opens.
fn check_is_text(draft: &Draft, path: &Path) -> Result<(), ToolError> {
    match DOCUMENTS.contains(&extension(path).as_str()) {
        true => Err(draft.refuse(path, "is a document, and this tool writes plain text. Use a name like .md or .csv")),
        false => Ok(()),
    }
}

pub struct EditFile;

#[derive(Deserialize)]
struct EditArguments {
    path: String,
    #[serde(alias = "old_string", alias = "old_text")]
    old: String,
    #[serde(alias = "new_string", alias = "new_text")]
    new: String,
    #[serde(alias = "replace_all")]
    all: Option<bool>,
}

#[async_trait]
impl Tool for EditFile {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "path": { "type": "string" },
            "old": { "type": "string" },
            "new": { "type": "string" },
            "all": { "type": "boolean" },
        });
        let description = "Replace the exact text `old`, which must occur once unless `all`.";
        spec("edit_file", description, properties, &["path", "old", "new"])
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let edit_arguments: EditArguments = parse(arguments)?;
        let (bounds, path) = (cx.files.bounds.clone(), edit_arguments.path.clone());
        let path = blocking(move || bounds.source(&path).and_then(|path| bounds.writable(&path).map(|_| path))).await?;
        // Whether `old` occurs in a secret says something about it, so this counts as reading.
        if !cx.files.may_see(&path) {
            cx.files.verdict(Need::Change, &[])?;
            cx.files.ask_for_secret(path.clone()).await?;
        }
        cx.files.change(arguments, move |draft| edit(draft, &path, &edit_arguments)).await
    }
}

fn edit(
    draft: &mut Draft,
    path: &Path,
    EditArguments { old, new, all, .. }: &EditArguments,
) -> Result<String, ToolError> {
    check_is_text(draft, path)?;
    let missing = |draft: &Draft| draft.explain(path, disk::open(path).err().unwrap_or(io::ErrorKind::NotFound.into()));
    let bytes = draft.read(path)?.ok_or_else(|| missing(draft))?;
    let text = Text::decode(&bytes).ok_or_else(|| draft.refuse(path, "is not a text file: it holds NUL bytes"))?;
    let encoding = text.encoding.name();
    if text.encode(&text.content).as_ref() != Some(&bytes) {
        return Err(
            draft.refuse(path, &format!("holds bytes that are not valid {encoding}, which an edit would damage"))
        );
    }
    if old.is_empty() {
        return Err(ToolError::failed(
            "`old` is empty. To add text, give the line before it in `old`, and both in `new`.",
        ));
    }

    let (plain, old) = (plain_line_ends(&text.content), plain_line_ends(old));
    let found = occurrences(&plain, &old);
    let line_of = |range: &Range<usize>| plain[..range.start].matches('\n').count() + 1;
    match found.len() {
        0 => return Err(draft.refuse(path, &format!("does not contain `old`. {}", advice(&plain, &old)))),
        2.. if *all != Some(true) => {
            let lines: Vec<_> = found.iter().take(10).map(|range| line_of(range).to_string()).collect();
            let (times, lines) = (found.len(), lines.join(", "));
            return Err(draft
                .refuse(path, &format!("has `old` {times} times (lines {lines}). Give more context, or set `all`")));
        }
        _ => {}
    }
    let edited = splice(&text.content, &found, &text.with_line_ends(new));
    let lacking =
        format!("is stored as {encoding}, which lacks a character in `new`. write_file would convert it to UTF-8");
    let bytes = text.encode(&edited).ok_or_else(|| draft.refuse(path, &lacking))?;
    draft.put(path, bytes, None)?;
    Ok(match found.as_slice() {
        [only] => format!("Edited {} at line {}.", draft.bounds.show_changed(path), line_of(only)),
        _ => format!("Edited {} in {} places.", draft.bounds.show_changed(path), found.len()),
    })
}

fn occurrences(plain: &str, old: &str) -> Vec<Range<usize>> {
    if plain.contains(old) {
        return plain.match_indices(old).map(|(start, _)| start..start + old.len()).collect();
    }
    let alike = regex::Regex::new(&lookalike_pattern(old));
    alike.iter().flat_map(|alike| alike.find_iter(plain)).map(|found| found.range()).collect()
}

/// Replaces ranges that were counted with `\n` for every line end. The rest keeps the line ends that it has.
fn splice(content: &str, ranges: &[Range<usize>], new: &str) -> String {
    let pairs: Vec<_> = content.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
    let real = |plain: usize| plain + pairs.partition_point(|pair| *pair < plain);
    let (mut edited, mut copied) = (String::with_capacity(content.len()), 0);
    for range in ranges {
        edited.extend([&content[copied..real(range.start)], new]);
        copied = real(range.end);
    }
    edited + &content[copied..]
}

/// Most misses are in the spacing, or in a later line.
fn advice(plain: &str, old: &str) -> String {
    let first = old.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or(old);
    match plain.lines().position(|line| line.contains(first)) {
        None if plain.is_empty() => "It is empty, so use write_file".to_owned(),
        Some(index) => {
            let there: Vec<_> = plain.lines().skip(index).take(old.lines().count() + 1).collect();
            format!(
                "From line {} it reads:\n{}\nCopy that exactly",
                index + 1,
                crate::text::head(&there.join("\n"), 2000)
            )
        }
        None => "Read it again and copy the text exactly (HTML needs `source`)".to_owned(),
    }
}
