//! Archiving what a researcher reads with other tools, and telling it each source's number.

use std::path::Path;

use indexmap::IndexMap;
use retinue_protocol::research::SourceKind;
use retinue_tools::{Context, ToolError, resolve};
use serde_json::Value;

use crate::{
    archive::{Archive, Record},
    shortened,
};

/// A source's text under its number, which is written the way that it is cited. The assistant cites nothing.
pub(crate) fn labelled(cx: &Context, number: u32, heading: &str, text: &str) -> String {
    let label = cx.ticket.as_ref().map(|_| format!("[S{number}: \"quote\"] ")).unwrap_or_default();
    format!("{label}{heading}\n\n{text}").trim_start().to_owned()
}

/// Archives the result of a file tool or an MCP tool, and returns it as the agent should see it.
///
/// What the agent wrote itself is no source, so nothing from its own directory is archived.
pub async fn archive_result(cx: &Context, tool: &str, arguments: &str, result: String) -> Result<String, ToolError> {
    if !(matches!(tool, "read_file" | "search_files" | "mcp_call") || tool.starts_with("mcp__")) {
        return Ok(result);
    }
    let (dir, cx, tool) = (cx.dir.clone(), cx.clone(), tool.to_owned());
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    let archived = Archive::with(&dir, move |archive| {
        let records = match tool.as_str() {
            "read_file" => file(&cx, SourceKind::File, arguments["path"].as_str().unwrap_or_default(), &result)
                .into_iter()
                .collect(),
            "search_files" => matches(&cx, &result),
            _ => vec![tool_result(&cx, &tool, &arguments, &result)],
        };
        if records.is_empty() {
            return Ok(result);
        }
        let numbers = archive.add(&records)?;
        if tool != "search_files" {
            return Ok(labelled(&cx, numbers[0], &records[0].title, &result));
        }
        let legend = numbers.iter().zip(&records).map(|(number, record)| format!("S{number} is {}", record.title));
        Ok(format!("{result}\n[{}]", legend.collect::<Vec<_>>().join("; ")))
    });
    Ok(archived.await?)
}

pub(crate) fn file_record(kind: SourceKind, path: &Path, text: &str) -> Record {
    Record::new(kind, path.to_string_lossy(), path.file_name().unwrap_or_default().to_string_lossy(), text)
}

fn file(cx: &Context, kind: SourceKind, path: &str, text: &str) -> Option<Record> {
    let path = resolve(cx.files.base(), path).ok().filter(|path| !path.starts_with(&cx.dir) && path.is_file())?;
    Some(file_record(kind, &path, text))
}

/// Lines of the form `path:number: text`, as one excerpt a file.
fn matches(cx: &Context, result: &str) -> Vec<Record> {
    let mut by_file: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for line in result.lines() {
        let found = line.match_indices(": ").find_map(|(at, _)| {
            let (path, number) = line[..at].rsplit_once(':')?;
            number.parse::<u64>().ok().map(|_| (path, &line[at + 2..]))
        });
        if let Some((path, text)) = found {
            by_file.entry(path).or_default().push(text);
        }
    }
    by_file.into_iter().filter_map(|(path, lines)| file(cx, SourceKind::Excerpt, path, &lines.join("\n…\n"))).collect()
}

fn tool_result(cx: &Context, tool: &str, arguments: &Value, result: &str) -> Record {
    // A long result was saved whole, and ends by saying where.
    let saved = result
        .strip_suffix(']')
        .and_then(|result| result.rsplit_once(": "))
        .and_then(|(_, path)| resolve(&cx.dir, path).ok());
    let whole = saved.filter(|path| path.parent() == Some(&cx.dir)).and_then(|path| std::fs::read_to_string(path).ok());
    let (name, arguments) = match arguments["name"].as_str() {
        Some(name) if tool == "mcp_call" => (name, &arguments["arguments"]),
        _ => (tool, arguments),
    };
    let name = name.trim_start_matches("mcp__").replacen("__", ": ", 1);
    let origin = format!("{} {}", name.replace(':', ""), shortened(&arguments.to_string(), 300));
    Record::new(SourceKind::Tool, origin, name, whole.unwrap_or_else(|| result.to_owned()))
}
