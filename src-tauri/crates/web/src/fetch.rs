//! `fetch`: a page or document from the web, as text, archived as it was read.

use std::io::Write;

use async_trait::async_trait;
use retinue_offload::Program;
use retinue_protocol::{
    message::ToolSpec,
    prompts::{Action, Question},
    research::SourceKind,
};
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, parse, text::Text};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::{
    Purpose, Web,
    address::{self, Reach},
    archive::{Archive, Contents, Link, Record, same_origin},
    download::{self, Download},
    paging, reading, shortened,
};

pub(crate) struct Fetch(pub Web);

#[derive(Deserialize)]
struct Arguments {
    url: String,
    page: Option<usize>,
    links: Option<bool>,
    whole: Option<bool>,
}

#[async_trait]
impl Tool for Fetch {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "fetch",
            "Read a web page or PDF as text, paged when long. If it is labelled S1, follow each claim from it with [S1: \"its exact words\"].",
            json!({"type": "object", "required": ["url"], "properties": {
                "url": {"type": "string"},
                "page": {"type": "integer"},
                "links": {"type": "boolean", "description": "List its links instead"},
                "whole": {"type": "boolean", "description": "Not just the main text"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let Arguments { url, page, links, whole } = parse(arguments)?;
        let url = address::parse(&url).map_err(ToolError::Failed)?;
        let (wants_links, whole) = (links == Some(true), whole == Some(true));
        // Later pages come from the copy that the first came from.
        let earlier = if page > Some(1) || wants_links { archived(cx, &url).await? } else { None };
        let (number, record) = match earlier {
            Some(earlier) => earlier,
            None => {
                let record = self.get(cx, url, whole).await?;
                Archive::with(&cx.dir, move |archive| Ok((archive.add(std::slice::from_ref(&record))?[0], record)))
                    .await?
            }
        };
        if wants_links {
            let lines: Vec<String> = record.links.iter().map(|Link { text, url }| format!("{text} {url}")).collect();
            return if lines.is_empty() {
                Ok("The page has no links.".into())
            } else {
                paging::page(&lines.join("\n"), page)
            };
        }
        let moved = record.asked.as_ref().map(|_| format!(" (at {})", record.origin)).unwrap_or_default();
        let heading = format!("{}{moved}", record.title);
        Ok(reading::labelled(cx, number, &heading, &paging::page(&record.text, page)?))
    }
}

impl Fetch {
    async fn get(&self, cx: &Context, url: Url, whole: bool) -> Result<Record, ToolError> {
        let settings = cx.host.settings();
        // This comes before any look-up, since a name alone can carry a secret out.
        if address::reach(&url, &settings.web.allow_hosts) != Reach::Private && is_made_up_after_files(cx, &url).await?
        {
            let question =
                Question { action: Action::Fetch { url: url.to_string() }, cautions: Vec::new(), lasting: true };
            cx.permit(question, Some(("fetch", url.host_str().unwrap_or_default()))).await?;
        }
        let client = self.0.client(Purpose::Pages, &settings).await?;
        let download = download::download(&client, &self.0.0.checked, url.clone(), &settings.web.allow_hosts).await;
        let mut record = text_of(download.map_err(ToolError::Failed)?, whole).await?;
        if record.text.trim().is_empty() {
            return Err(ToolError::Failed(format!(
                "{url} has no text. It may need a browser to run its scripts; look for another source."
            )));
        }
        record.asked = (same_origin(&record.origin) != address::identity(&url)).then(|| url.into());
        Ok(record)
    }
}

/// Whether the address could carry something from the person's files to whoever serves it.
async fn is_made_up_after_files(cx: &Context, url: &Url) -> Result<bool, ToolError> {
    if address::mentioned(url, &cx.host.person_said()) {
        return Ok(false);
    }
    let (files, inherited, url) = (cx.files.clone(), cx.host.inherited_files(), url.clone());
    let is_unknown = move |archive: &Archive| {
        Ok((inherited || files.has_read_persons_files()) && !came_from_the_web(&archive.contents()?, &url))
    };
    Ok(Archive::with(&cx.dir, is_unknown).await?)
}

fn came_from_the_web(archive: &Contents, url: &Url) -> bool {
    let wanted = address::identity(url);
    archive.entries.iter().map(|entry| &entry.record).any(|record| {
        let mut addresses =
            record.asked.iter().chain([&record.origin]).chain(record.links.iter().map(|link| &link.url));
        let in_text = || address::links(&record.text).into_iter().any(|link| same_origin(&record.text[link]) == wanted);
        addresses.any(|address| same_origin(address) == wanted) || record.kind == SourceKind::Page && in_text()
    })
}

async fn archived(cx: &Context, url: &Url) -> Result<Option<(u32, Record)>, ToolError> {
    let wanted = address::identity(url);
    let pages = Archive::with(&cx.dir, Archive::contents).await?.entries.into_iter().filter(|entry| {
        let mut addresses = entry.record.asked.iter().chain([&entry.record.origin]);
        entry.record.kind == SourceKind::Page && addresses.any(|address| same_origin(address) == wanted)
    });
    Ok(pages.max_by_key(|entry| entry.read_at).map(|entry| (entry.number, entry.record)))
}

#[derive(Deserialize)]
struct Extracted {
    text: String,
    #[serde(default)]
    title: String,
    date: Option<String>,
    #[serde(default)]
    links: Vec<Link>,
}

/// Goes by what the bytes hold, since servers often give the wrong type. Parsing happens in a child process.
async fn text_of(Download { url, media_type, charset, bytes }: Download, whole: bool) -> Result<Record, ToolError> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_lowercase();
    let is_document = start.starts_with("%pdf-") || start.starts_with("pk\u{3}\u{4}");
    let is_page = media_type.contains("html")
        || media_type != "text/plain" && ["<!doctype html", "<html"].iter().any(|tag| start.contains(tag));
    if !is_document && !is_page {
        let decode = move || match charset.and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes())) {
            Some(encoding) => Some(encoding.decode(&bytes).0.into_owned()),
            None => Text::decode(&bytes).map(Text::into_plain),
        };
        let text = blocking(decode).await.ok_or_else(|| {
            ToolError::Failed(format!("{url} is a binary file ({media_type}), with no text to read."))
        })?;
        return Ok(Record::new(SourceKind::Page, url, "", text));
    }
    let file =
        blocking(move || tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(&bytes).map(|()| file)))
            .await?;
    let (job, request) = match is_document {
        true => ("read", json!({"path": file.path()})),
        false => ("article", json!({"path": file.path(), "charset": charset, "url": url, "whole": whole})),
    };
    let Extracted { text, title, date, links } = retinue_offload::run(Program::Documents, job, &request).await?;
    let title = format!("{}{}", shortened(&title, 200), date.map(|date| format!(" ({date})")).unwrap_or_default());
    Ok(Record { links, ..Record::new(SourceKind::Page, url, title, text) })
}
