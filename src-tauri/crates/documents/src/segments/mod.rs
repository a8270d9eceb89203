//! The paragraphs of a Word or PowerPoint file as segments to translate, and the file rebuilt from translations.
//!
//! In a segment, `<g1>…</g1>` marks a stretch with its own formatting or link, and `<x2/>` stands for something
//! that is not text, such as a footnote's mark, a tab or a picture.

mod paragraph;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use paragraph::Paragraph;
use roxmltree::Node;
use serde::Deserialize;

use crate::package::{Kind, Package};
use crate::xml::{self, Element};

/// How the names of the parts that hold text begin, in the order that they are translated.
const TEXT_PARTS: &[&str] = &[
    "word/document",
    "word/footnotes",
    "word/endnotes",
    "word/header",
    "word/footer",
    "word/comments.",
    "word/charts/chart",
    "word/diagrams/d",
    "ppt/slides/slide",
    "ppt/notesSlides/notesSlide",
    "ppt/charts/chart",
    "ppt/diagrams/d",
];

#[derive(Deserialize)]
pub struct Extract {
    path: PathBuf,
}

#[derive(Deserialize)]
pub struct Rebuild {
    path: PathBuf,
    output: PathBuf,
    /// By the segment's own text.
    translations: HashMap<String, String>,
}

/// Each different segment once, in reading order.
pub fn extract(request: Extract) -> Result<Vec<String>> {
    let mut package = Package::open(&request.path)?;
    let (mut segments, mut seen) = (Vec::new(), HashSet::new());
    for part in text_parts(&mut package)? {
        let source = package.text(&part)?;
        let document = xml::parse(&source)?;
        let texts =
            document.descendants().filter(|node| node.is("p")).filter_map(|node| Paragraph::new(node).segment());
        segments.extend(texts.filter(|text| seen.insert(text.clone())));
    }
    Ok(segments)
}

pub fn rebuild(request: Rebuild) -> Result<()> {
    let mut package = Package::open(&request.path)?;
    for part in text_parts(&mut package)? {
        package.edit(&part, |root, splices| {
            splices.replace(root.range(), translated(root, &request.translations)?);
            Ok(())
        })?;
    }
    package.save(&request.output)
}

fn text_parts(package: &mut Package) -> Result<Vec<String>> {
    ensure!(package.main_part()?.0 != Kind::Workbook, "A workbook cannot be translated as a document.");
    let order = |name: &String| TEXT_PARTS.iter().position(|start| name.starts_with(start) && name.ends_with(".xml"));
    let mut parts: Vec<_> = package.names().into_iter().filter(|name| order(name).is_some()).collect();
    parts.sort_by_key(|name| (order(name), name.len(), name.clone()));
    Ok(parts)
}

/// A node's XML with every paragraph in it translated, those in text boxes too.
fn translated(node: Node, translations: &HashMap<String, String>) -> Result<String> {
    if node.is("p") {
        let paragraph = Paragraph::new(node);
        if let Some(segment) = paragraph.segment() {
            let translation = translations.get(&segment).context("The file changed while it was being translated")?;
            return paragraph.rebuild(translation, &|node| translated(node, translations));
        }
    }
    let (source, mut copied, mut xml) = (node.document().input_text(), node.range().start, String::new());
    for child in node.children().filter(Node::has_children) {
        xml += &source[copied..child.range().start];
        xml += &translated(child, translations)?;
        copied = child.range().end;
    }
    Ok(xml + &source[copied..node.range().end])
}
