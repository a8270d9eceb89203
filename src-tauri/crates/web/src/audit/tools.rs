//! The reviewer's tools. They read one archive and nothing else.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use retinue_protocol::{message::ToolSpec, research::SourceKind};
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::json;

use crate::{
    archive::{Archive, Contents, Entry},
    paging,
    search::Terms,
    shortened,
};

const MOST_HITS: usize = 8;

pub fn reviewer_tools(researcher_dir: &Path) -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(ReadSource(researcher_dir.to_owned())), Arc::new(SearchSources(researcher_dir.to_owned()))]
}

struct ReadSource(PathBuf);

#[async_trait]
impl Tool for ReadSource {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "read_source",
            "Read a source as the researcher saw it. With no source, lists all that were read, cited or not.",
            json!({"type": "object", "properties": {
                "source": {"type": "string", "description": "Such as S3"},
                "page": {"type": "integer"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, _: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            source: Option<serde_json::Value>,
            page: Option<usize>,
        }
        let Arguments { source, page } = parse(arguments)?;
        let archive = Archive::with(&self.0, Archive::contents).await?;
        let Some(source) = source.filter(|source| source != "") else { return paging::page(&list(&archive), page) };
        let number = source.to_string().trim_matches(['"', '[', ']', 'S', 's', ' ']).parse().unwrap_or(0);
        let entries = archive.source(number);
        let Some(first) = entries.first() else {
            return Err(ToolError::Failed(format!(
                "The researcher never read {source}. Call read_source with no source for the list."
            )));
        };
        let texts: Vec<&str> = entries.iter().map(|entry| entry.record.text.as_str()).collect();
        Ok(format!("{}\n\n{}", heading(first), paging::page(&texts.join("\n\n[…]\n\n"), page)?))
    }
}

fn heading(entry: &Entry) -> String {
    let note = if entry.record.kind == SourceKind::Excerpt { " (search excerpt only)" } else { "" };
    format!("S{}: {} · {}{note}", entry.number, shortened(&entry.record.title, 120), entry.record.origin)
}

fn list(archive: &Contents) -> String {
    let sources = archive.sources().map(|source| heading(&source[0]));
    let searches = archive.searches.iter().map(|search| format!("Searched for: {}", search.title));
    let lines: Vec<String> = sources.chain(searches).collect();
    if lines.is_empty() { "The researcher read nothing.".into() } else { lines.join("\n") }
}

struct SearchSources(PathBuf);

#[async_trait]
impl Tool for SearchSources {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "search_sources",
            "Find the passages, in all that the researcher read, that hold most of the given words.",
            json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, _: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            query: String,
        }
        let Arguments { query } = parse(arguments)?;
        Ok(Archive::with(&self.0, move |archive| Ok(search(&archive.contents()?, &Terms::of(&query)))).await?)
    }
}

fn search(archive: &Contents, terms: &Terms) -> String {
    let mut hits = Vec::new();
    for source in archive.sources() {
        // An excerpt only repeats a source that was then opened.
        for entry in source.iter().filter(|entry| entry.record.kind == source[0].record.kind) {
            hits.extend(terms.passages(&entry.record.text).into_iter().map(|(score, span)| (score, entry, span)));
        }
    }
    hits.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let shown = hits.into_iter().take(MOST_HITS);
    let shown: Vec<String> =
        shown.map(|(_, entry, span)| format!("S{}: {}", entry.number, entry.record.text[span].trim())).collect();
    if shown.is_empty() { "No source has any of these words.".into() } else { shown.join("\n\n") }
}
