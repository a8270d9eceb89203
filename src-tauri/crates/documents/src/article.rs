//! The `article` job: a web page's own text, without its menus and advertisements.

mod clutter;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use dom_query::Document;
use encoding_rs::Encoding;
use rs_trafilatura::ExtractResult;
use serde::{Deserialize, Serialize};
use url::Url;

const MOST_LINKS: usize = 1000;
/// Less than this, in bytes, is no article: the page is a list, a table or a notice, and is given whole.
const SHORTEST_ARTICLE: usize = 200;

#[derive(Deserialize)]
pub struct Request {
    /// The bytes as they were fetched.
    path: PathBuf,
    /// From the `Content-Type` header, which wins over the page's own declaration.
    charset: Option<String>,
    url: Url,
    /// Keep everything that a visitor would see.
    #[serde(default)]
    whole: bool,
}

#[derive(Serialize)]
pub struct Article {
    title: String,
    text: String,
    /// `YYYY-MM-DD`, if the page says when it was published.
    date: Option<String>,
    links: Vec<Link>,
}

#[derive(Serialize)]
struct Link {
    text: String,
    url: Url,
}

pub fn article(Request { path, charset, url, whole }: Request) -> Result<Article> {
    let bytes = std::fs::read(path)?;
    let declared = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    let html = match Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(declared) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => rs_trafilatura::encoding::transcode_to_utf8(&bytes),
    };
    let page = Document::from(html.as_str());
    let (links, teasers) = (links(&page, &url), clutter::teasers(&page));
    clutter::prune(&page);
    clutter::unwrap_lines(&page);
    clutter::keep_sentences_whole(&page);
    let options = rs_trafilatura::Options { url: Some(url.to_string()), ..Default::default() };
    let ExtractResult { content_text, metadata, .. } =
        rs_trafilatura::extract_with_options(&page.html(), &options).unwrap_or_default();

    // A title from the page's JSON-LD still has its entities.
    let title = metadata.title.map(|title| Document::fragment(title.replace('<', "&lt;")).text());
    let title = one_line(&title.unwrap_or_else(|| page.select_single("title").text()));
    let is_article = metadata.page_type.as_deref() == Some("article");
    let is_clutter =
        |line: &str| line == title || clutter::is_advertisement_label(line) || is_article && teasers.contains(line);
    let mut text = paragraphs(&content_text, |line| !is_clutter(line));
    if whole || text.len() < SHORTEST_ARTICLE {
        let page = Document::from(html);
        page.select("script, style, template, noscript, svg, [hidden]").remove();
        text = paragraphs(&page.select("body").formatted_text(), |_| true);
    }
    // Some sites fill a missing date with year 1 or the epoch.
    let date = metadata.date.filter(|date| date.timestamp() > 0).map(|date| date.date_naive().to_string());
    Ok(Article { title, text, date, links })
}

/// The lines that are wanted, with at most one blank line in a row.
fn paragraphs(text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> =
        text.lines().map(str::trim_end).filter(|line| line.is_empty() || is_wanted(&one_line(line))).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim().to_owned()
}

fn links(page: &Document, url: &Url) -> Vec<Link> {
    let base = page.select_single("base[href]").attr("href").and_then(|base| url.join(&base).ok());
    let mut seen = HashSet::from([url.clone()]);
    let anchors = page.select("a[href]");
    let links = anchors.nodes().iter().filter_map(|anchor| {
        let mut target = base.as_ref().unwrap_or(url).join(&anchor.attr("href")?).ok()?;
        target.set_fragment(None);
        let is_new = matches!(target.scheme(), "http" | "https") && seen.insert(target.clone());
        is_new.then(|| Link { text: one_line(&anchor.text()).chars().take(100).collect(), url: target })
    });
    links.take(MOST_LINKS).collect()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
