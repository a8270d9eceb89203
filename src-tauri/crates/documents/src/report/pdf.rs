//! PDF through typst. The document is data for a fixed template.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use retinue_charts::fonts;
use serde_json::{Value, json};
use typst::diag::SourceDiagnostic;
use typst::foundations::Bytes;
use typst::model::HeadingElem;
use typst_layout::PagedDocument;

use super::world::{World, fonts_for};
use super::{CONTENTS_DEPTH, Content, Figure, Report, is_long, is_short};
use crate::drawing::chart;
use crate::markup::{Block, Span, plain_text};

pub fn write(report: &Report, output: &Path) -> Result<String> {
    let (document, missing) = typeset(report)?;
    ensure!(
        missing.is_empty(),
        "No font on this computer has these characters: {}. Replace them, or make a .docx.",
        missing.iter().take(20).collect::<String>()
    );
    std::fs::write(output, typst_pdf::pdf(&document, &Default::default()).map_err(|errors| failure(&errors))?)?;
    Ok(format!("Pages: {}.", document.pages().len()))
}

/// The page on which each heading falls.
pub fn heading_pages(report: &Report) -> Result<Vec<usize>> {
    let (document, _) = typeset(report)?;
    let introspector = document.introspector();
    let headings = introspector.elements().all().filter(|element| element.is::<HeadingElem>());
    Ok(headings.filter_map(|heading| Some(introspector.position(heading.location()?)?.page.get())).collect())
}

fn failure(errors: &[SourceDiagnostic]) -> anyhow::Error {
    anyhow!("The document cannot be typeset: {}", errors.first().map_or("", |error| &error.message))
}

/// Also returns the characters that no font has.
fn typeset(report: &Report) -> Result<(PagedDocument, BTreeSet<char>)> {
    let (theme, colors) = (&report.theme, &report.theme.colors);
    let mut encoder =
        Encoder { report, files: HashMap::new(), letters: BTreeSet::from(['•', '–']), has_code: false };
    let (heading, body) = (theme.fonts.installed(true), theme.fonts.installed(false));
    ensure!(!body.is_empty(), "This computer has no fonts to set the document in.");
    let code: Vec<_> = fonts::installed("monospace").into_iter().chain(body.clone()).collect();
    let data = json!({
        "title": encoder.spans(&report.title),
        "title-text": plain_text(&report.title),
        "subtitle": encoder.spans(&report.subtitle),
        "footer": report.footer,
        "has-own-footer": report.footer != plain_text(&report.title),
        "contents": report.contents.then(|| json!({ "title": report.contents_title(), "depth": CONTENTS_DEPTH })),
        "blocks": encoder.blocks(&report.blocks, 0)?,
        "chinese": report.chinese,
        "metrics": report.metrics,
        "layout": theme.layout,
        "fonts": { "heading": heading, "body": body, "code": code },
        "colors": {
            "text": colors.text, "muted": colors.muted, "primary": colors.primary, "surface": colors.surface,
            "accent": colors.accent(), "link": colors.link(), "line": colors.line(),
        },
    });
    let Encoder { mut files, mut letters, has_code, .. } = encoder;
    let data = data.to_string();
    letters.extend(data.chars());
    files.insert("data.json".into(), Bytes::from_string(data));
    let main: Vec<_> = [&heading[0], &body[0]].into_iter().chain(has_code.then_some(&code[0])).cloned().collect();
    let (fonts, missing) = fonts_for(letters, &main, &[&heading[1..], &body[1..]].concat());
    let document = typst::compile(&World::new(fonts, files)).output.map_err(|errors| failure(&errors))?;
    Ok((document, missing))
}

struct Encoder<'a> {
    report: &'a Report,
    files: HashMap<String, Bytes>,
    /// Those that are drawn but are not in the data.
    letters: BTreeSet<char>,
    has_code: bool,
}

impl Encoder<'_> {
    /// `depth` counts the lists and quotations around the blocks.
    fn blocks(&mut self, blocks: &[Block], depth: u8) -> Result<Vec<Value>> {
        blocks.iter().map(|block| self.block(block, depth)).collect()
    }

    fn block(&mut self, block: &Block, depth: u8) -> Result<Value> {
        let room = self.report.metrics.text_width() - f64::from(depth) * self.report.metrics.indent;
        if let Some(figure) = self.report.figure(block, room)? {
            return self.figure(figure);
        }
        Ok(match block {
            Block::Heading(level, spans) if depth == 0 => {
                json!({ "kind": "heading", "level": level, "spans": self.spans(spans) })
            }
            Block::Heading(_, spans) | Block::Paragraph(spans) => {
                json!({ "kind": "paragraph", "spans": self.spans(spans) })
            }
            Block::List { start, items } => {
                let items = items.iter().map(|item| self.blocks(item, depth + 1)).collect::<Result<Vec<_>>>()?;
                json!({ "kind": "list", "start": start, "items": items })
            }
            Block::Quote(blocks) => json!({ "kind": "quote", "blocks": self.blocks(blocks, depth + 1)? }),
            Block::Code { text, .. } => {
                self.has_code = true;
                json!({ "kind": "code", "text": text })
            }
            Block::Table(table) => {
                let rows: Vec<Vec<_>> =
                    table.rows.iter().map(|row| row.iter().map(|cell| self.spans(cell)).collect()).collect();
                let breakable = table.rows.iter().any(|row| is_long(row));
                let gutters: Vec<_> =
                    (0..table.aligns.len()).map(|column| table.gutter(column, self.report.metrics.cell.size)).collect();
                let widths = self.report.column_widths(table, room)?;
                json!({ "kind": "table", "rows": rows, "aligns": table.aligns, "widths": widths, "gutters": gutters, "breakable": breakable, "short": is_short(table) })
            }
            Block::PageBreak if depth == 0 => json!({ "kind": "break" }),
            _ => json!({ "kind": "rule" }),
        })
    }

    fn figure(&mut self, Figure { content, caption, width, height }: Figure) -> Result<Value> {
        let (extension, bytes, alt) = match content {
            Content::Picture(picture) => (picture.extension, picture.bytes, caption.clone()),
            Content::Chart(chart) => {
                let svg = chart.svg(&self.report.theme, width, height)?;
                self.letters.extend(svg.chars());
                ("svg", svg.into_bytes(), chart::description(&chart))
            }
        };
        let file = format!("figure{}.{extension}", self.files.len());
        self.files.insert(file.clone(), Bytes::new(bytes));
        Ok(json!({ "kind": "figure", "file": file, "width": width, "height": height, "caption": caption, "alt": alt }))
    }

    fn spans(&mut self, spans: &[Span]) -> Vec<Value> {
        let encode = |span: &Span| {
            self.has_code |= span.code;
            let mut value = json!(span);
            if let Some(note) = span.note.as_ref().and_then(|label| self.report.notes.get(label)) {
                value["footnote"] = self.spans(note).into();
            }
            value
        };
        spans.iter().map(encode).collect()
    }
}
