//! A Word file, made of styled paragraphs, real lists, tables, charts and fields.

use std::path::Path;

use anyhow::Result;
use retinue_charts::is_wide;

use super::styles::{self, BULLETS, root, twips};
use super::{CONTENTS_DEPTH, Content, Figure, Report, is_long, is_short, pdf};
use crate::drawing::{self, Scheme, chart, emu, theme_xml};
use crate::markup::{Align, Block, Span, Table, plain_text};
use crate::package::Package;
use crate::xml::escape;

const MAIN: &str = "word/document.xml";
const FOOTNOTES: &str = "word/footnotes.xml";
const PAGE_BREAK: &str = "<w:pageBreakBefore/>";

pub fn write(report: &Report, output: &Path) -> Result<String> {
    let theme = theme_xml(&report.theme);
    let mut writer = Writer {
        report,
        package: drawing::new_package(MAIN, &plain_text(&report.title))?,
        scheme: Scheme::parse(&theme, None)?,
        headings: Vec::new(),
        numbered_lists: Vec::new(),
        footnotes: Vec::new(),
        drawings: 0,
        page_break: false,
    };
    let mut opening = String::new();
    for (style, spans) in [("Title", &report.title), ("Subtitle", &report.subtitle)] {
        if !spans.is_empty() {
            opening += &paragraph(style, "", &writer.runs(spans, MAIN)?);
        }
    }
    writer.page_break = report.contents;
    let body = writer.blocks(&report.blocks, Place { style: "Normal", depth: 0 })?;
    if report.contents {
        opening += &contents(report, &writer.headings, &pdf::heading_pages(report)?);
    }

    let Writer { mut package, numbered_lists, footnotes, .. } = writer;
    let mut add = |kind: &str, xml: String| {
        let part = format!("word/{kind}.xml");
        package.add_xml(&part, &format!("wordprocessingml.{kind}"), &xml);
        package.relate(MAIN, kind, &part)
    };
    add("styles", styles::styles(report))?;
    add("numbering", styles::numbering(report, &numbered_lists))?;
    add("footnotes", root("footnotes", &(SEPARATORS.to_owned() + &footnotes.concat())))?;
    add("fontTable", root("fonts", ""))?;
    add("settings", root("settings", SETTINGS))?;
    let footer = format!("{}<w:r><w:tab/></w:r>{}", run("", &report.footer), field("PAGE", "1"));
    let footer = add("footer", root("ftr", &paragraph("Footer", "", &footer)))?;
    package.add_xml("word/theme/theme1.xml", "theme", &theme);
    package.relate(MAIN, "theme", "word/theme/theme1.xml")?;

    let [width, height, margin] = [report.metrics.width, report.metrics.height, report.metrics.margin].map(twips);
    // A first page that shows the title needs no footer that repeats it.
    let bare_first_page = if report.footer == plain_text(&report.title) { "<w:titlePg/>" } else { "" };
    let section = format!(
        r#"<w:sectPr><w:footerReference w:type="default" r:id="{footer}"/><w:pgSz w:w="{width}" w:h="{height}"/><w:pgMar w:top="{margin}" w:right="{margin}" w:bottom="{margin}" w:left="{margin}" w:header="640" w:footer="640" w:gutter="0"/>{bare_first_page}</w:sectPr>"#
    );
    let document = root("document", &format!("<w:body>{opening}{body}{section}</w:body>"));
    package.add_xml(MAIN, "wordprocessingml.document.main", &document);
    package.save(output)?;
    Ok(if report.contents { "It opens with a table of contents.".into() } else { String::new() })
}

const SEPARATORS: &str = r#"<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote><w:footnote w:type="continuationSeparator" w:id="0"><w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>"#;
const SETTINGS: &str = r#"<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr><w:compat><w:doNotExpandShiftReturn/><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat><w:themeFontLang w:val="en-US" w:eastAsia="zh-CN"/><w:clrSchemeMapping w:bg1="light1" w:t1="dark1" w:bg2="light2" w:t2="dark2" w:accent1="accent1" w:accent2="accent2" w:accent3="accent3" w:accent4="accent4" w:accent5="accent5" w:accent6="accent6" w:hyperlink="hyperlink" w:followedHyperlink="followedHyperlink"/>"#;

fn paragraph(style: &str, properties: &str, runs: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>"#)
}

/// The content of a run, in which line breaks and tabs are elements of their own.
pub fn run_text(text: &str) -> String {
    let around = |element| format!(r#"</w:t><w:{element}/><w:t xml:space="preserve">"#);
    format!(
        r#"<w:t xml:space="preserve">{}</w:t>"#,
        escape(text).replace('\n', &around("br")).replace('\t', &around("tab"))
    )
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr>{}</w:r>", run_text(text))
}

fn field_start(instruction: &str) -> String {
    format!(
        r#"<w:r><w:fldChar w:fldCharType="begin"/></w:r><w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r><w:r><w:fldChar w:fldCharType="separate"/></w:r>"#
    )
}

const FIELD_END: &str = r#"<w:r><w:fldChar w:fldCharType="end"/></w:r>"#;

fn field(instruction: &str, result: &str) -> String {
    field_start(instruction) + &run("", result) + FIELD_END
}

fn bookmark(heading: usize) -> String {
    format!("_Toc{:09}", heading + 1)
}

/// A contents field that is already filled in, so that no program has to ask about updating it.
fn contents(report: &Report, headings: &[(usize, String)], pages: &[usize]) -> String {
    let listed: Vec<_> =
        headings.iter().zip(pages).enumerate().filter(|(_, ((level, _), _))| *level <= CONTENTS_DEPTH).collect();
    let mut xml = paragraph("TOCHeading", "", &run("", report.contents_title()));
    for (position, &(index, ((level, text), page))) in listed.iter().enumerate() {
        let anchor = bookmark(index);
        let entry = format!(
            r#"{}<w:hyperlink w:anchor="{anchor}">{}<w:r><w:tab/></w:r>{}</w:hyperlink>{}"#,
            if position == 0 { field_start(&format!(r#"TOC \o "1-{CONTENTS_DEPTH}" \h \z"#)) } else { String::new() },
            run("", text),
            field(&format!(r"PAGEREF {anchor} \h"), &page.to_string()),
            if position + 1 == listed.len() { FIELD_END } else { "" },
        );
        xml += &paragraph(&format!("TOC{level}"), "", &entry);
    }
    format!(
        r#"<w:sdt><w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj></w:sdtPr><w:sdtContent>{xml}</w:sdtContent></w:sdt>"#
    )
}

/// Where blocks stand: the style of their plain paragraphs, and how many lists and quotations surround them.
#[derive(Clone, Copy)]
struct Place {
    style: &'static str,
    depth: usize,
}

struct Writer<'a> {
    report: &'a Report,
    package: Package,
    scheme: Scheme,
    headings: Vec<(usize, String)>,
    numbered_lists: Vec<(usize, u64)>,
    footnotes: Vec<String>,
    drawings: usize,
    /// The next paragraph starts a page. A break in a paragraph of its own could leave a page blank.
    page_break: bool,
}

impl Writer<'_> {
    fn blocks(&mut self, blocks: &[Block], place: Place) -> Result<String> {
        blocks.iter().map(|block| self.block(block, place)).collect()
    }

    fn take_break(&mut self) -> &'static str {
        if std::mem::take(&mut self.page_break) { PAGE_BREAK } else { "" }
    }

    fn block(&mut self, block: &Block, place: Place) -> Result<String> {
        let indent = self.report.metrics.indent * place.depth as f64;
        if let Some(figure) = self.report.figure(block, self.report.metrics.text_width() - indent)? {
            return self.figure(figure);
        }
        Ok(match block {
            Block::Heading(level, spans) if place.depth == 0 => {
                let (id, runs) = (self.headings.len(), self.runs(spans, MAIN)?);
                self.headings.push((*level, plain_text(spans)));
                let marked = format!(
                    r#"<w:bookmarkStart w:id="{id}" w:name="{}"/>{runs}<w:bookmarkEnd w:id="{id}"/>"#,
                    bookmark(id)
                );
                paragraph(&format!("Heading{level}"), self.take_break(), &marked)
            }
            Block::Heading(_, spans) | Block::Paragraph(spans) => {
                let deeper =
                    if place.depth > 1 { format!(r#"<w:ind w:left="{}"/>"#, twips(indent)) } else { String::new() };
                paragraph(place.style, &(self.take_break().to_owned() + &deeper), &self.runs(spans, MAIN)?)
            }
            Block::List { start, items } => self.list(*start, items, place.depth)?,
            Block::Quote(blocks) => self.blocks(blocks, Place { style: "Quote", depth: place.depth + 1 })?,
            Block::Code { text, .. } => paragraph("Code", self.take_break(), &run("", text)),
            Block::Table(table) => self.table(table, indent)?,
            Block::PageBreak if place.depth == 0 => {
                self.page_break = true;
                String::new()
            }
            _ => paragraph("Rule", self.take_break(), ""),
        })
    }

    fn list(&mut self, start: Option<u64>, items: &[Vec<Block>], depth: usize) -> Result<String> {
        let level = depth.min(8);
        self.numbered_lists.extend(start.map(|start| (level, start)));
        let (style, id) =
            if start.is_some() { ("ListNumber", BULLETS + self.numbered_lists.len()) } else { ("ListBullet", BULLETS) };
        let mut xml = String::new();
        for (index, item) in items.iter().enumerate() {
            let (spans, rest) = match item.split_first() {
                Some((Block::Paragraph(spans), rest)) => (&spans[..], rest),
                _ => (&[][..], &item[..]),
            };
            let mut properties =
                format!(r#"{}<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>"#, self.take_break());
            if depth == 0 && rest.is_empty() && index + 1 == items.len() {
                properties += &format!(r#"<w:spacing w:after="{}"/>"#, twips(self.report.metrics.body.after));
            }
            xml += &paragraph(style, &properties, &self.runs(spans, MAIN)?);
            xml += &self.blocks(rest, Place { style: "ListContinue", depth: depth + 1 })?;
        }
        Ok(xml)
    }

    fn table(&mut self, table: &Table, indent: f64) -> Result<String> {
        let room = self.report.metrics.text_width() - indent;
        let widths: Vec<_> = self.report.column_widths(table, room)?.into_iter().map(twips).collect();
        let mut rows = String::new();
        for (index, row) in table.rows.iter().enumerate() {
            let (style, repeats) = if index == 0 { ("TableHeading", "<w:tblHeader/>") } else { ("TableText", "") };
            let whole = if is_long(row) { "" } else { "<w:cantSplit/>" };
            rows += &format!("<w:tr><w:trPr>{whole}{repeats}</w:trPr>");
            let keep = if is_short(table) && index + 1 < table.rows.len() { "<w:keepNext/>" } else { "" };
            for (column, (spans, width)) in row.iter().zip(&widths).enumerate() {
                let gutter = twips(table.gutter(column, self.report.metrics.cell.size));
                let align = match table.aligns[column] {
                    Align::Left if gutter > 0 => &format!(r#"<w:ind w:left="{gutter}"/>"#),
                    Align::Left => "",
                    Align::Center => r#"<w:jc w:val="center"/>"#,
                    Align::Right => r#"<w:jc w:val="right"/>"#,
                };
                let text = paragraph(style, &format!("{keep}{align}"), &self.runs(spans, MAIN)?);
                rows += &format!(r#"<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{text}</w:tc>"#);
            }
            rows += "</w:tr>";
        }
        let grid: String = widths.iter().map(|width| format!(r#"<w:gridCol w:w="{width}"/>"#)).collect();
        Ok(format!(
            r#"{}<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="{}" w:type="dxa"/><w:tblInd w:w="{}" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblLook w:val="0420" w:firstRow="1" w:noHBand="0" w:noVBand="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl>{}"#,
            if self.page_break { paragraph("Spacer", self.take_break(), "") } else { String::new() },
            twips(room),
            twips(indent),
            paragraph("Spacer", "", ""),
        ))
    }

    fn figure(&mut self, Figure { content, caption, width, height }: Figure) -> Result<String> {
        self.drawings += 1;
        let (id, extent) = (self.drawings, format!(r#"cx="{}" cy="{}""#, emu(width), emu(height)));
        let (description, graphic) = match content {
            Content::Chart(chart) => {
                (chart::description(&chart), chart::embed(&mut self.package, MAIN, &chart, &self.scheme, 9.0)?)
            }
            Content::Picture(picture) => {
                let uri = "http://schemas.openxmlformats.org/drawingml/2006/picture";
                let graphic = format!(
                    r#"<a:graphic><a:graphicData uri="{uri}"><pic:pic xmlns:pic="{uri}"><pic:nvPicPr><pic:cNvPr id="0" name="Picture"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="{}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr></pic:pic></a:graphicData></a:graphic>"#,
                    picture.embed(&mut self.package, MAIN)?
                );
                (caption.clone(), graphic)
            }
        };
        let drawing = format!(
            r#"<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0"><wp:extent {extent}/><wp:docPr id="{id}" name="Figure {id}" descr="{}"/>{graphic}</wp:inline></w:drawing></w:r>"#,
            escape(&description)
        );
        if caption.is_empty() {
            return Ok(paragraph("Figure", self.take_break(), &drawing));
        }
        Ok(paragraph("Figure", &format!("<w:keepNext/>{}", self.take_break()), &drawing)
            + &paragraph("Caption", "", &run("", &caption)))
    }

    fn runs(&mut self, spans: &[Span], part: &str) -> Result<String> {
        const NOTE_MARK: &str = r#"<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>"#;
        let mut xml = String::new();
        for span in spans {
            if let Some(note) = span.note.as_ref().and_then(|label| self.report.notes.get(label)) {
                let id = self.footnotes.len() + 1;
                let runs =
                    format!("<w:r>{NOTE_MARK}<w:footnoteRef/></w:r>{}{}", run("", " "), self.runs(note, FOOTNOTES)?);
                self.footnotes
                    .push(format!(r#"<w:footnote w:id="{id}">{}</w:footnote>"#, paragraph("FootnoteText", "", &runs)));
                xml += &format!(r#"<w:r>{NOTE_MARK}<w:footnoteReference w:id="{id}"/></w:r>"#);
                continue;
            }
            let properties = [
                (span.link.is_some(), r#"<w:rStyle w:val="Hyperlink"/>"#),
                (span.code && span.link.is_none(), r#"<w:rStyle w:val="CodeText"/>"#),
                // Without the hint, Word sets Chinese quotation marks in the Latin font.
                (span.text.contains(is_wide), r#"<w:rFonts w:hint="eastAsia"/>"#),
                (span.bold, "<w:b/>"),
                (span.italic, "<w:i/>"),
                (span.strike, "<w:strike/>"),
            ];
            let text = run(
                &properties.into_iter().filter_map(|(set, xml)| set.then_some(xml)).collect::<String>(),
                &span.text,
            );
            xml += &match &span.link {
                Some(address) => format!(
                    r#"<w:hyperlink r:id="{}">{text}</w:hyperlink>"#,
                    self.package.relate(part, "hyperlink", address)?
                ),
                None => text,
            };
        }
        Ok(xml)
    }
}
