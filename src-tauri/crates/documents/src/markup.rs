//! Markdown, as models write it, turned into blocks and spans. Nothing in it is ever run or fetched.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use pulldown_cmark::{Alignment, CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};
use retinue_charts::is_wide;
use serde::Serialize;

const MAX_NESTING: usize = 12;
/// A line of this many columns was wrapped by an editor. After any other, the writer meant a new line.
const WRAPPED_LINE: Range<usize> = 60..121;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Span {
    /// May hold line breaks.
    pub text: String,
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
    pub code: bool,
    pub link: Option<String>,
    /// The label of a footnote that is cited here.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub aligns: Vec<Align>,
    /// The header comes first.
    pub rows: Vec<Vec<Vec<Span>>>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(usize, Vec<Span>),
    Paragraph(Vec<Span>),
    List { start: Option<u64>, items: Vec<Vec<Block>> },
    Quote(Vec<Block>),
    Code { language: String, text: String },
    Table(Table),
    Picture { source: String, caption: String },
    Rule,
    PageBreak,
}

pub struct Markdown {
    pub blocks: Vec<Block>,
    pub notes: HashMap<String, Vec<Span>>,
}

impl Span {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn with_text(&self, text: &str) -> Self {
        Self { text: text.to_owned(), bold: self.bold, link: self.link.clone(), note: None, ..*self }
    }
}

pub fn plain_text(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

impl Table {
    /// Columns with no alignment of their own go right if they hold figures. A closing total is made bold.
    pub fn new(mut rows: Vec<Vec<Vec<Span>>>, chosen: &[Option<Align>]) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        let align = |column: usize| {
            let cells = rows[1..].iter().map(|row| plain_text(&row[column]));
            let cells: Vec<_> = cells.filter(|cell| cell.contains(char::is_alphanumeric)).collect();
            let figures = cells.iter().filter(|cell| is_figure(cell)).count();
            if column > 0 && figures * 3 > cells.len() * 2 { Align::Right } else { Align::Left }
        };
        let aligns = (0..columns).map(|column| chosen.get(column).copied().flatten().unwrap_or_else(|| align(column)));
        let aligns = aligns.collect();
        let is_total = |row: &&mut Vec<Vec<Span>>| {
            row.first()
                .is_some_and(|label| ["total", "合计", "总计"].contains(&plain_text(label).to_lowercase().trim()))
        };
        rows.last_mut().filter(is_total).into_iter().flatten().flatten().for_each(|span| span.bold = true);
        Self { aligns, rows }
    }

    /// The space to put before a column's text: extra where it would crowd the figures on its left.
    pub fn gutter(&self, column: usize, size: f64) -> f64 {
        if column > 0 && self.aligns[column - 1] == Align::Right && self.aligns[column] == Align::Left {
            size * 1.5
        } else {
            0.0
        }
    }
}

fn is_figure(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.chars().filter(|c| c.is_alphabetic()).count() <= 3
}

pub fn parse(source: &str) -> Result<Markdown> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    let source = without_front_matter(source.trim_start_matches('\u{feff}'));
    let mut walker =
        Walker { source, events: Parser::new_ext(source, options).into_offset_iter(), notes: HashMap::new() };
    Ok(Markdown { blocks: walker.blocks(0)?, notes: walker.notes })
}

/// The emphasis, code and links in one piece of text, where `# 1` or `> 50%` is not a heading or a quotation.
pub fn inline(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for (index, line) in text.trim().lines().enumerate() {
        let blocks = parse(&format!("x {}", line.trim())).map(|markdown| markdown.blocks);
        let mut found = blocks.map_or_else(
            |_| vec![Span::plain(format!("x {line}"))],
            |blocks| blocks.into_iter().flat_map(flatten).collect(),
        );
        let rest = found[0].text.get(2..).unwrap_or_default();
        found[0].text = format!("{}{rest}", if index > 0 { "\n" } else { "" });
        spans.extend(found.into_iter().filter(|span| !span.text.is_empty()));
    }
    spans
}

fn without_front_matter(source: &str) -> &str {
    let mut events = Parser::new_ext(source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    // Without a key, the first line is a rule and what follows is text.
    let key = source.lines().nth(1).and_then(|line| line.split_once(':'));
    let has_key = key.is_some_and(|(key, _)| key.chars().all(|c| c.is_alphanumeric() || "_- ".contains(c)));
    match (source.starts_with("---") && has_key).then(|| events.next()).flatten() {
        Some((Event::Start(Tag::MetadataBlock(_)), range)) => &source[range.end..],
        _ => source,
    }
}

struct Walker<'a> {
    source: &'a str,
    events: OffsetIter<'a>,
    notes: HashMap<String, Vec<Span>>,
}

impl<'a> Walker<'a> {
    /// Reads to the end of the enclosing container. Loose text, as in a tight list's item, becomes a paragraph.
    fn blocks(&mut self, depth: usize) -> Result<Vec<Block>> {
        ensure!(depth <= MAX_NESTING, "Lists and quotations can nest at most {MAX_NESTING} deep.");
        let (mut blocks, mut spans, mut styles) = (Vec::new(), Vec::new(), vec![Span::default()]);
        while let Some((event, range)) = self.events.next() {
            let Some(event) = self.take_inline(event, range.clone(), &mut styles, &mut spans) else { continue };
            flush(&mut spans, &mut blocks);
            match event {
                Event::Start(Tag::Paragraph | Tag::HtmlBlock) => blocks.extend(self.blocks(depth)?),
                Event::Start(Tag::Heading { level, .. }) => {
                    blocks.push(Block::Heading(level as usize, self.spans(depth)?))
                }
                Event::Start(Tag::BlockQuote(_)) => blocks.push(Block::Quote(self.blocks(depth + 1)?)),
                Event::Start(Tag::List(start)) => {
                    blocks.push(Block::List { start, items: self.children(|walker| walker.blocks(depth + 1))? });
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language =
                        if let CodeBlockKind::Fenced(name) = kind { name.trim().to_owned() } else { String::new() };
                    blocks
                        .push(Block::Code { language, text: plain_text(&self.literal()).trim_end().replace('\r', "") });
                }
                Event::Start(Tag::Table(aligns)) => {
                    self.source[range].lines().try_for_each(|row| check_width(row, aligns.len()))?;
                    let rows = self.children(|walker| walker.children(|walker| walker.cell(depth)))?;
                    let chosen = aligns.iter().map(|align| match align {
                        Alignment::None => None,
                        Alignment::Left => Some(Align::Left),
                        Alignment::Center => Some(Align::Center),
                        Alignment::Right => Some(Align::Right),
                    });
                    blocks.push(Block::Table(Table::new(rows, &chosen.collect::<Vec<_>>())));
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    blocks.push(Block::Picture {
                        source: dest_url.to_string(),
                        caption: plain_text(&self.spans(depth + 1)?),
                    });
                }
                Event::Start(Tag::FootnoteDefinition(label)) => {
                    let spans: Vec<_> = self.spans(depth + 1)?.into_iter().filter(|span| span.note.is_none()).collect();
                    let earlier = self.notes.insert(label.to_lowercase(), spans.clone());
                    let is_alone = earlier.is_none_or(|earlier| earlier == spans);
                    ensure!(is_alone, "Two footnotes are labelled [^{label}]. Give each its own label.");
                }
                Event::Rule => blocks.push(Block::Rule),
                Event::End(_) => break,
                _ => {}
            }
        }
        flush(&mut spans, &mut blocks);
        Ok(blocks)
    }

    /// Adds an inline event to `spans`, or hands any other back.
    fn take_inline(
        &self,
        event: Event<'a>,
        range: Range<usize>,
        styles: &mut Vec<Span>,
        spans: &mut Vec<Span>,
    ) -> Option<Event<'a>> {
        let style = styles[styles.len() - 1].clone();
        let mut push = |text: &str| match spans.last_mut() {
            Some(last) if last.note.is_none() && last.with_text("") == style => last.text.push_str(text),
            _ => spans.push(style.with_text(text)),
        };
        // The marks in 3~5 and 2*x*y are not emphasis.
        let (before, written) = (&self.source[..range.start], &self.source[range]);
        let arithmetic = written.starts_with('*') && before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')');
        match event {
            Event::Text(text) => push(&text),
            Event::Code(text) => spans.push(Span { code: true, ..style.with_text(&text) }),
            Event::Html(html) | Event::InlineHtml(html) => match html.trim().to_lowercase().replace([' ', '/'], "") {
                tag if tag == "<br>" => push("\n"),
                tag if tag.starts_with("<!--") && tag.ends_with("-->") => {}
                _ => push(&html),
            },
            Event::HardBreak => push("\n"),
            Event::SoftBreak => push(line_joint(before)),
            Event::TaskListMarker(done) => push(if done { "☑ " } else { "☐ " }),
            Event::FootnoteReference(label) => spans.push(Span { note: Some(label.to_lowercase()), ..Span::default() }),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if arithmetic => push("*"),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) if !written.starts_with("~~") => {
                push("~")
            }
            Event::Start(Tag::Emphasis) => styles.push(Span { italic: true, ..style }),
            Event::Start(Tag::Strong) => styles.push(Span { bold: true, ..style }),
            Event::Start(Tag::Strikethrough) => styles.push(Span { strike: true, ..style }),
            Event::Start(Tag::Link { dest_url, .. }) => {
                let is_safe = ["https://", "http://", "mailto:"].iter().any(|scheme| dest_url.starts_with(scheme));
                styles.push(Span { link: is_safe.then(|| dest_url.replace(' ', "%20")), ..style });
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => drop(styles.pop()),
            other => return Some(other),
        }
        None
    }

    fn children<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut children = Vec::new();
        while let Some((Event::Start(_), _)) = self.events.next() {
            children.push(read(self)?);
        }
        Ok(children)
    }

    /// A container's content where only text can stand.
    fn spans(&mut self, depth: usize) -> Result<Vec<Span>> {
        let texts: Vec<_> = self.blocks(depth)?.into_iter().map(flatten).collect();
        Ok(texts.join(&Span::plain("\n")))
    }

    fn cell(&mut self, depth: usize) -> Result<Vec<Span>> {
        let blocks = self.blocks(depth)?;
        let has_picture = blocks.iter().any(|block| matches!(block, Block::Picture { .. }));
        ensure!(!has_picture, "A table cannot hold a picture. Put it above or below the table.");
        Ok(blocks.into_iter().flat_map(flatten).collect())
    }

    fn literal(&mut self) -> Vec<Span> {
        let text = |(event, _)| if let Event::Text(text) = event { Some(Span::plain(text.to_string())) } else { None };
        self.events.by_ref().map_while(text).collect()
    }
}

/// The parser would drop the cells that are too many.
fn check_width(row: &str, columns: usize) -> Result<()> {
    let cells = row
        .replace("\\|", "")
        .trim_start_matches([' ', '>', '|'])
        .trim_end()
        .trim_end_matches([' ', '|'])
        .split('|')
        .count();
    ensure!(cells <= columns, "This row has more cells than its table's header. Write \\| for a bar in a cell: {row}");
    Ok(())
}

fn flatten(block: Block) -> Vec<Span> {
    let join = |blocks: Vec<Block>| blocks.into_iter().map(flatten).collect::<Vec<_>>().join(&Span::plain("\n"));
    match block {
        Block::Heading(_, spans) | Block::Paragraph(spans) => spans,
        Block::Picture { caption: text, .. } | Block::Code { text, .. } => vec![Span::plain(text)],
        Block::Quote(blocks) => join(blocks),
        Block::List { items, .. } => join(items.concat()),
        Block::Table(table) => table.rows.concat().join(&Span::plain(" ")),
        Block::Rule | Block::PageBreak => Vec::new(),
    }
}

fn line_joint(before: &str) -> &'static str {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_end();
    let columns: usize = line.chars().map(|c| 1 + usize::from(is_wide(c))).sum();
    match line.chars().last() {
        _ if !WRAPPED_LINE.contains(&columns) || line.starts_with("**") && line.contains(":**") => "\n",
        Some('。' | '！' | '？' | '”' | '：') => "\n",
        Some(last) if is_wide(last) => "",
        _ => " ",
    }
}

fn flush(spans: &mut Vec<Span>, blocks: &mut Vec<Block>) {
    let spans = std::mem::take(spans);
    match plain_text(&spans).trim() {
        "" if spans.iter().all(|span| span.note.is_none()) => {}
        "\\pagebreak" | "\\newpage" => blocks.push(Block::PageBreak),
        _ => blocks.push(Block::Paragraph(spans.into_iter().flat_map(chinese_bold).collect())),
    }
}

/// CommonMark leaves `**结论：**内容` as it stands, because no space follows the punctuation.
fn chinese_bold(span: Span) -> Vec<Span> {
    let pieces: Vec<_> = span.text.split("**").collect();
    if span.code
        || pieces.len() < 3
        || pieces.len() % 2 == 0
        || span.text.contains("***")
        || !span.text.contains(is_wide)
    {
        return vec![span];
    }
    let style = |(index, piece): (usize, &&str)| Span { bold: span.bold || index % 2 == 1, ..span.with_text(piece) };
    pieces.iter().enumerate().map(style).filter(|piece| !piece.text.is_empty()).collect()
}
