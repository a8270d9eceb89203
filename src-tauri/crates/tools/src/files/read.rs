use std::{io, path::Path};

use async_trait::async_trait;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use serde::Deserialize;
use serde_json::json;

use super::{no_such_page, page_note, spec};
use crate::{
    Context, Effect, Tool, ToolError,
    context::RESULT_BYTES,
    disk, parse,
    text::{self, Text},
};

pub const MAX_TEXT_BYTES: u64 = 64 << 20;
/// Kinds that the documents program turns into text.
pub const DOCUMENTS: &[&str] = &["pdf", "docx", "docm", "pptx", "pptm", "xlsx", "xlsm", "xls", "ods"];
const WEB_PAGES: &[&str] = &["html", "htm", "xhtml"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "heic", "avif", "ico"];
const OLD_OFFICE: &[&str] = &["doc", "ppt", "odt", "odp", "pages", "wps"];

pub struct ReadFile;

#[derive(Deserialize)]
struct Arguments {
    path: String,
    page: Option<usize>,
    source: Option<bool>,
}

enum Content {
    Page(Result<String, ToolError>),
    Document,
}

#[async_trait]
impl Tool for ReadFile {
    fn spec(&self) -> ToolSpec {
        let properties = json!({
            "path": { "type": "string" },
            "page": { "type": "integer" },
            "source": { "type": "boolean", "description": "HTML as written" },
        });
        spec("read_file", "Read a text, HTML, PDF or Office file as text, paged when long.", properties, &["path"])
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let Arguments { path, page, source } = parse(arguments)?;
        let (page, source) = (page.unwrap_or(1).max(1), source.unwrap_or(false));
        let opened = cx.files.open(&path, move |path| read(path, page, source)).await?;
        match opened.value {
            Content::Page(text) => text,
            Content::Document => {
                let DocumentPage { text, page, pages } = document_page(&opened.path, page).await?;
                Ok(text + &page_note(page, pages))
            }
        }
    }
}

fn read(path: &Path, page: usize, source: bool) -> io::Result<(Content, Option<Vec<u8>>)> {
    let kind = extension(path);
    let is = |kinds: &[&str]| kinds.contains(&kind.as_str());
    if is(DOCUMENTS) || is(WEB_PAGES) && !source {
        return disk::open(path).map(|_| (Content::Document, None));
    }
    let note = |what: &str, bytes: u64| Content::Page(Ok(format!("[This file, of {}, is {what}]", disk::size(bytes))));
    if is(PICTURES) {
        return Ok((note("a picture. It has no text to read.", disk::open(path)?.1.len()), None));
    }
    let bytes = disk::read(path, MAX_TEXT_BYTES)?;
    let content = match Text::decode(&bytes) {
        Some(text) => Content::Page(page_of(text.into_plain(), page)),
        None if is(OLD_OFFICE) => {
            note("in a format that cannot be read. Saved as docx, pptx or PDF, it can.", bytes.len() as u64)
        }
        None => note("binary. It has no text to read.", bytes.len() as u64),
    };
    Ok((content, Some(bytes)))
}

fn page_of(text: String, page: usize) -> Result<String, ToolError> {
    match (text.len(), page) {
        (0, 1) => return Ok("[This file is empty.]".to_owned()),
        (..=RESULT_BYTES, 1) => return Ok(text),
        _ => {}
    }
    let mut pages = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let (head, tail) = rest.split_at(text::head(rest, RESULT_BYTES).len());
        pages.push(head);
        rest = tail;
    }
    let shown = pages.get(page - 1).ok_or_else(|| no_such_page(page, pages.len().max(1)))?;
    Ok(format!("{shown}{}", page_note(page, pages.len())))
}

#[derive(Deserialize)]
pub struct DocumentPage {
    pub text: String,
    pub page: usize,
    pub pages: usize,
}

pub async fn document_page(path: &Path, page: usize) -> Result<DocumentPage, retinue_offload::Error> {
    retinue_offload::run(Program::Documents, "read", &json!({ "path": path.to_string_lossy(), "page": page })).await
}

/// Whether the file's text comes from the documents program.
pub fn is_converted(path: &Path) -> bool {
    [DOCUMENTS, WEB_PAGES].concat().contains(&extension(path).as_str())
}

/// In lower case, and empty if there is none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
