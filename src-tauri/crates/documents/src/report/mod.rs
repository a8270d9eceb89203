//! The `document` job: Markdown becomes a Word file or a PDF, set alike.

mod docx;
mod pdf;
mod styles;
mod world;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use retinue_charts::{Chart, Theme};
use serde::{Deserialize, Serialize};

pub use self::docx::run_text;
use crate::markup::{self, Block, Markdown, Span, Table, plain_text};
use crate::measure::{Ruler, Type, is_chinese};
use crate::picture::{Picture, Pictures};

const MAX_MARKDOWN_KIB: usize = 2048;
const MAX_COLUMNS: usize = 16;
/// Unless told otherwise, a document gets contents once it has this many headings and bytes.
const CONTENTS_FROM: (usize, usize) = (6, 12_000);
const CONTENTS_DEPTH: usize = 3;
const POINTS_PER_PIXEL: f64 = 0.75;

#[derive(Deserialize)]
pub struct Request {
    /// Its extension chooses the format.
    output: PathBuf,
    markdown: String,
    theme: Option<String>,
    #[serde(default)]
    subtitle: String,
    footer: Option<String>,
    contents: Option<bool>,
    #[serde(default)]
    paper: Paper,
    #[serde(default)]
    pictures: Pictures,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Paper {
    #[default]
    #[serde(alias = "A4")]
    A4,
    #[serde(alias = "Letter")]
    Letter,
}

/// Type size, line height and the space around a kind of paragraph, in points.
#[derive(Clone, Copy, Serialize)]
struct Setting {
    size: f64,
    line: f64,
    before: f64,
    after: f64,
}

/// Both formats are set from these, so that the PDF's page numbers serve for Word's contents.
#[derive(Serialize)]
struct Metrics {
    width: f64,
    height: f64,
    margin: f64,
    indent: f64,
    /// Inside table cells, across and down.
    padding: (f64, f64),
    title: Setting,
    subtitle: Setting,
    headings: [Setting; 4],
    body: Setting,
    item: Setting,
    cell: Setting,
    code: Setting,
    caption: Setting,
    figure: Setting,
}

impl Metrics {
    fn new(paper: &Paper, chinese: bool) -> Self {
        let set = |size, line, before, after| Setting { size, line, before, after };
        let (width, height) = if matches!(paper, Paper::A4) { (595.3, 841.9) } else { (612.0, 792.0) };
        let body = if chinese { set(10.5, 18.0, 0.0, 8.0) } else { set(11.0, 16.0, 0.0, 8.0) };
        Self {
            width,
            height,
            margin: 68.0,
            indent: 20.0,
            padding: (6.0, 4.0),
            title: set(26.0, if chinese { 38.0 } else { 33.0 }, 0.0, 4.0),
            subtitle: set(12.5, 19.0, 0.0, 4.0),
            headings: [
                set(17.0, 25.0, 22.0, 8.0),
                set(13.5, 20.0, 16.0, 5.0),
                set(11.5, 17.0, 12.0, 4.0),
                set(11.0, 16.0, 10.0, 3.0),
            ],
            body,
            item: Setting { after: 4.0, ..body },
            cell: if chinese { set(9.5, 15.0, 0.0, 0.0) } else { set(10.0, 14.0, 0.0, 0.0) },
            code: set(9.0, 13.5, 10.0, 14.0),
            caption: set(9.5, 14.0, 0.0, 12.0),
            figure: set(11.0, 12.0, 10.0, 6.0),
        }
    }

    fn text_width(&self) -> f64 {
        self.width - 2.0 * self.margin
    }
}

enum Content {
    Picture(Picture),
    Chart(Box<Chart>),
}

struct Figure {
    content: Content,
    caption: String,
    width: f64,
    height: f64,
}

struct Report {
    theme: Theme,
    metrics: Metrics,
    title: Vec<Span>,
    subtitle: Vec<Span>,
    footer: String,
    blocks: Vec<Block>,
    notes: HashMap<String, Vec<Span>>,
    contents: bool,
    chinese: bool,
    pictures: Pictures,
    ruler: Ruler,
}

/// Whether a table's row might be taller than a page, and so must be allowed to break.
fn is_long(row: &[Vec<Span>]) -> bool {
    row.iter().any(|cell| plain_text(cell).len() > 300)
}

/// Whether a table is better moved to the next page than split.
fn is_short(table: &Table) -> bool {
    table.rows.len() <= 8 && !table.rows.iter().any(|row| is_long(row))
}

pub fn make(request: Request) -> Result<String> {
    let output = request.output.clone();
    let report = Report::new(request)?;
    match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "pdf" => pdf::write(&report, &output),
        "docx" => docx::write(&report, &output),
        _ => bail!("A document's name must end in .docx or .pdf."),
    }
}

impl Report {
    fn new(request: Request) -> Result<Self> {
        let bytes = request.markdown.len();
        ensure!(
            bytes >> 10 < MAX_MARKDOWN_KIB,
            "The text is {} KiB; the limit is {MAX_MARKDOWN_KIB} KiB. Split it.",
            bytes >> 10
        );
        let Markdown { mut blocks, notes } = markup::parse(&request.markdown)?;
        ensure!(!blocks.is_empty(), "The document has no content.");

        let levels = |blocks: &[Block]| -> Vec<usize> {
            blocks
                .iter()
                .filter_map(|block| if let Block::Heading(level, _) = block { Some(*level) } else { None })
                .collect()
        };
        let mut title = Vec::new();
        if let Block::Heading(1, spans) = &mut blocks[0] {
            title = std::mem::take(spans);
            blocks.remove(0);
        }
        // Of several first-level headings, the first is the title only if another heading follows at once.
        if levels(&blocks).contains(&1)
            && !title.is_empty()
            && !matches!(blocks[0], Block::Heading(1, _))
            && request.subtitle.is_empty()
        {
            blocks.insert(0, Block::Heading(1, std::mem::take(&mut title)));
        }
        let levels = levels(&blocks);
        let top = levels.iter().min().copied().unwrap_or(1);
        for block in &mut blocks {
            if let Block::Heading(level, _) = block {
                *level -= top - 1;
            }
        }

        let chinese = is_chinese(&request.markdown);
        let is_long = levels.len() >= CONTENTS_FROM.0 && bytes >= CONTENTS_FROM.1;
        Ok(Self {
            theme: Theme::load(request.theme.as_deref())?.on_paper(),
            metrics: Metrics::new(&request.paper, chinese),
            footer: request.footer.unwrap_or_else(|| plain_text(&title)),
            subtitle: markup::inline(&request.subtitle),
            contents: request.contents.unwrap_or(is_long) && !levels.is_empty(),
            pictures: request.pictures,
            ruler: Ruler::default(),
            title,
            blocks,
            notes,
            chinese,
        })
    }

    fn contents_title(&self) -> &'static str {
        if self.chinese { "目录" } else { "Contents" }
    }

    /// The picture or chart that a block stands for, sized for a column of `room` points.
    fn figure(&self, block: &Block, room: f64) -> Result<Option<Figure>> {
        Ok(match block {
            Block::Picture { source, caption } => {
                let picture = self.pictures.load(source)?;
                let (width, height) =
                    picture.within(room.min(picture.width * POINTS_PER_PIXEL), self.metrics.height * 0.5);
                Some(Figure { content: Content::Picture(picture), caption: caption.clone(), width, height })
            }
            Block::Code { language, text } if language == "chart" => {
                let chart: Chart = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
                    .context("A chart block is not a valid chart")?;
                chart.check()?;
                Some(Figure {
                    content: Content::Chart(chart.into()),
                    caption: String::new(),
                    width: room,
                    height: room * 0.54,
                })
            }
            _ => None,
        })
    }

    fn column_widths(&self, table: &Table, room: f64) -> Result<Vec<f64>> {
        let count = table.aligns.len();
        ensure!(
            count <= MAX_COLUMNS,
            "A table has {count} columns, and a page holds {MAX_COLUMNS}. Split it, or make a workbook."
        );
        let font = Type { family: &self.theme.fonts.body, size: self.metrics.cell.size, bold: false, capitals: false };
        let padding = 2.0 * self.metrics.padding.0;
        let widths = self.ruler.column_widths(table, font, padding, room);
        ensure!(
            !self.ruler.breaks_words(table, font, padding, &widths),
            "The table that begins \"{}\" is too wide for the page. Drop a column, shorten its longest words, or split it.",
            plain_text(&table.rows[0].concat()).chars().take(30).collect::<String>()
        );
        Ok(widths)
    }
}
