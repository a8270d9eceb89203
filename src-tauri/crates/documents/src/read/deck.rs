//! A deck as text. Each shape is labelled with the id by which it can be edited.

use std::fmt::Write;

use anyhow::Result;
use roxmltree::Node;

use crate::package::Package;
use crate::xml::{self, Element};

/// The parts of the slides, in the order shown.
pub fn slide_parts(package: &mut Package, main: &str) -> Result<Vec<String>> {
    let targets = package.targets(main)?;
    let source = package.text(main)?;
    let tree = xml::parse(&source)?;
    Ok(tree.root().all("sldId").filter_map(|slide| targets.get(slide.relationship("id")?).cloned()).collect())
}

/// A placeholder's type, such as `title`. It is `obj` for general content.
pub fn placeholder_type<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    Some(shape.first_element_child()?.at(&["nvPr", "ph"])?.attr("type").unwrap_or("obj"))
}

/// The element that holds a shape's id, name and description.
pub fn identity<'a, 'input>(shape: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    shape.first_element_child()?.child("cNvPr")
}

pub fn read(package: &mut Package, main: &str) -> Result<String> {
    let mut text = String::new();
    for (index, part) in slide_parts(package, main)?.iter().enumerate() {
        let source = package.text(part)?;
        let tree = xml::parse(&source)?;
        let hidden = if matches!(tree.root_element().attr("show"), Some("0" | "false")) { " (hidden)" } else { "" };
        writeln!(text, "## Slide {}{hidden}", index + 1)?;
        let mut shapes: Vec<_> =
            ["sp", "pic", "graphicFrame"].into_iter().flat_map(|name| tree.root().all(name)).collect();
        shapes.sort_by_key(|shape| {
            (!matches!(placeholder_type(*shape), Some("title" | "ctrTitle")), shape.range().start)
        });
        for shape in shapes {
            let content = content(package, part, shape)?;
            let furniture = matches!(placeholder_type(shape), Some("sldNum" | "dt" | "ftr"));
            if let Some(identity) = identity(shape).filter(|_| !furniture && !content.trim().is_empty()) {
                let [id, name] = ["id", "name"].map(|key| identity.attr(key).unwrap_or_default());
                let gap = if content.trim().contains('\n') { '\n' } else { ' ' };
                writeln!(text, "[shape {id}: {name}]{gap}{}", content.trim_end())?;
            }
        }
        let notes = notes(package, part)?;
        if !notes.is_empty() {
            writeln!(text, "[notes] {notes}")?;
        }
        text.push('\n');
    }
    Ok(text)
}

pub fn notes(package: &mut Package, slide: &str) -> Result<String> {
    let Some(source) = package.related_text(slide, "notesSlide")? else { return Ok(String::new()) };
    let tree = xml::parse(&source)?;
    let bodies = tree.root().all("sp").filter(|shape| placeholder_type(*shape) == Some("body"));
    Ok(bodies.map(paragraphs).collect::<String>().trim().to_owned())
}

fn content(package: &mut Package, slide: &str, shape: Node) -> Result<String> {
    let mut linked = |name, key| -> Result<Option<String>> {
        let Some(id) = shape.all(name).find_map(|node| node.relationship(key)) else { return Ok(None) };
        Ok(package.targets(slide)?.remove(id))
    };
    if let Some(part) = linked("chart", "id")? {
        super::chart(package, &part)
    } else if let Some(smart_art) = linked("relIds", "dm")? {
        Ok(paragraphs(xml::parse(&package.text(&smart_art)?)?.root()))
    } else if let Some(table) = shape.all("tbl").next() {
        let rows = table.children_named("tr").map(|row| row.children_named("tc").map(paragraphs).collect());
        Ok(super::table(&rows.collect::<Vec<_>>()))
    } else if shape.is("pic") {
        Ok(format!("Picture: {}", identity(shape).and_then(|node| node.attr("descr")).unwrap_or("no description")))
    } else {
        Ok(paragraphs(shape))
    }
}

/// One line for each paragraph, indented by its level.
fn paragraphs(shape: Node) -> String {
    let line = |paragraph: Node| {
        let pieces = paragraph.descendants().filter_map(|node| match node.tag_name().name() {
            "t" => node.text().map(|words| match node.parent().and_then(|run| run.child("rPr")?.number("baseline")) {
                Some(1..) => super::signs::raised(words),
                Some(..=-1) => super::signs::lowered(words),
                _ => words.to_owned(),
            }),
            "br" => Some("\n".to_owned()),
            _ => None,
        });
        let text: String = pieces.collect();
        let level = paragraph.child("pPr").and_then(|properties| properties.number("lvl")).unwrap_or_default();
        (!text.trim().is_empty()).then(|| format!("{}{text}\n", "  ".repeat(level.clamp(0, 8) as usize)))
    };
    shape.all("p").filter_map(line).collect()
}
