//! The `read` job: a document as pages of Markdown-like text.

pub mod deck;
mod numbering;
mod pdf;
pub mod sheets;
pub mod signs;
pub mod word;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::package::{COMPOUND_FILE_SIGNATURE, Kind, Package, compound_file_refusal};

const MAX_FILE_MIB: u64 = 1024;
const MAX_HTML_MIB: u64 = 32;
const PAGE_BYTES: usize = 24_000;

#[derive(Deserialize)]
pub struct Request {
    path: PathBuf,
    /// From 1. Leave it out for the whole text as one page.
    page: Option<usize>,
}

#[derive(Serialize)]
pub struct Page {
    text: String,
    page: usize,
    pages: usize,
}

/// Goes by what a file holds rather than by its name, since downloads are often misnamed.
pub fn read(Request { path, page }: Request) -> Result<Page> {
    let file = File::open(&path).with_context(|| format!("Cannot open {}", path.display()))?;
    let size_mib = file.metadata()?.len() >> 20;
    ensure!(size_mib < MAX_FILE_MIB, "The file is {size_mib} MiB; the limit is {MAX_FILE_MIB} MiB.");
    let mut head = Vec::new();
    (&file).take(1024).read_to_end(&mut head)?;
    let is_named =
        |wanted: &[&str]| wanted.iter().any(|name| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(name)));

    let text = if head.is_empty() {
        bail!("The file is empty.")
    } else if head.starts_with(b"PK") {
        office(&path)?
    } else if head.starts_with(COMPOUND_FILE_SIGNATURE) {
        sheets::read_legacy(&path).map_err(|_| anyhow::anyhow!(compound_file_refusal(&path)))?
    } else if is_named(&["html", "htm", "xhtml"]) {
        ensure!(size_mib < MAX_HTML_MIB, "The page is {size_mib} MiB; the limit is {MAX_HTML_MIB} MiB.");
        html(&std::fs::read(&path)?)?
    } else if head.windows(5).any(|window| window == b"%PDF-") {
        return pdf::read(&file, page);
    } else {
        bail!("The file is damaged, or is not the kind of document that its name says.")
    };
    paginate(text.trim(), page)
}

fn office(path: &Path) -> Result<String> {
    let mut package = Package::open(path)?;
    match package.main_part()? {
        (Kind::Document, main) => word::read(&mut package, &main),
        (Kind::Deck, main) => deck::read(&mut package, &main),
        (Kind::Workbook, _) => sheets::read(path),
    }
}

fn html(bytes: &[u8]) -> Result<String> {
    let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let source = detector.guess(None, chardetng::Utf8Detection::Allow).decode(bytes).0;
    let options = htmd::options::Options {
        bullet_list_marker: htmd::options::BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        ..Default::default()
    };
    let unread = vec!["script", "style", "svg", "template", "noscript", "img"];
    Ok(htmd::HtmlToMarkdown::builder().options(options).skip_tags(unread).build().convert(source.as_ref())?)
}

fn paginate(text: &str, wanted: Option<usize>) -> Result<Page> {
    let text = if text.is_empty() { "(The document has no text. It may hold only pictures or scans.)" } else { text };
    let Some(page) = wanted else { return Ok(Page { text: text.to_owned(), page: 1, pages: 1 }) };
    let (mut rest, mut pages) = (text, Vec::new());
    while rest.len() > PAGE_BYTES {
        let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
        let mut breaks = ["\n\n", "\n", " "].into_iter().filter_map(|gap| Some(most.rfind(gap)? + gap.len()));
        let (full, after) = rest.split_at(breaks.find(|&end| end > PAGE_BYTES / 2).unwrap_or(most.len()));
        pages.push(full);
        rest = after;
    }
    pages.push(rest);
    check_page(page, pages.len())?;
    Ok(Page { text: pages[page - 1].to_owned(), page, pages: pages.len() })
}

fn check_page(page: usize, pages: usize) -> Result<()> {
    ensure!((1..=pages).contains(&page), "There is no page {page}: this file is read in pages 1 to {pages}.");
    Ok(())
}

/// A Markdown table whose first row is its header.
fn table(rows: &[Vec<String>]) -> String {
    let line = |cells: &[String]| {
        let cells =
            cells.iter().map(|cell| cell.trim().replace('|', "\\|").replace("\n\n", "\n").replace('\n', "<br>"));
        format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "))
    };
    let Some((header, body)) = rows.split_first() else { return String::new() };
    let rule = format!("|{}\n", "---|".repeat(header.len()));
    [line(header), rule].into_iter().chain(body.iter().map(|row| line(row))).collect()
}

/// The figures that an Office chart shows, from the copy kept in its own part.
fn chart(package: &mut Package, part: &str) -> Result<String> {
    use crate::xml::{self, Element};
    let source = package.text(part)?;
    let tree = xml::parse(&source)?;
    let title = tree.root_element().at(&["chart", "title"]).into_iter().flat_map(|title| title.all("t"));
    let title: String = title.filter_map(|text| text.text()).collect();
    let mut rows = std::collections::BTreeMap::<i64, Vec<String>>::new();
    let series: Vec<_> = tree.root().all("ser").collect();
    for (index, one) in series.iter().enumerate() {
        let mut put = |row, column: usize, value: Option<roxmltree::Node>| {
            let cells = rows.entry(row).or_insert_with(|| vec![String::new(); series.len() + 1]);
            cells[column] = value.and_then(|value| value.text()).unwrap_or_default().to_owned();
        };
        put(-1, index + 1, one.child("tx").and_then(|name| name.all("v").next()));
        for (name, column) in [("cat", 0), ("xVal", 0), ("val", index + 1), ("yVal", index + 1)] {
            for point in one.child(name).into_iter().flat_map(|values| values.all("pt")) {
                put(point.number("idx").unwrap_or_default(), column, point.child("v"));
            }
        }
    }
    Ok(format!("Chart: {title}\n{}", table(&rows.into_values().collect::<Vec<_>>())))
}
