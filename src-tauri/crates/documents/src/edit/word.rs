//! Edits of a Word document. New paragraphs and rows copy the formatting of their neighbours.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use roxmltree::Node;
use serde::Deserialize;
use serde_json::Value;

use super::replace::{self, Paragraph, not_found};
use crate::deck::description::Text;
use crate::markup;
use crate::package::Package;
use crate::read::word::members;
use crate::report::run_text;
use crate::xml::{self, Element, Splices};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Edit {
    Replace {
        find: String,
        with: String,
        #[serde(default)]
        all: bool,
    },
    /// `after` and `find` quote some of a paragraph.
    Insert {
        after: String,
        text: Text,
    },
    Delete {
        find: String,
    },
    AddRow {
        after: String,
        cells: Vec<Text>,
    },
    DeleteRow {
        find: String,
    },
}

pub fn edit(mut package: Package, main: &str, edits: Vec<Value>) -> Result<(Package, String)> {
    let links = package.relationships(main)?.into_iter();
    let others = links.filter(|link| ["header", "footer", "footnotes", "endnotes"].contains(&&*link.kind));
    let parts: Vec<_> = std::iter::once(main.to_owned()).chain(others.map(|link| link.target)).collect();
    let headings = heading_styles(&mut package, main)?;
    let mut replaced = 0;
    super::each(edits, |edit| {
        if let Edit::Replace { find, with, all } = &edit {
            replaced += replace::replace(&mut package, &parts, find, with, *all)?;
            return Ok(());
        }
        package.edit(main, |root, splices| match &edit {
            Edit::Insert { after, text } => insert(locate(root, after)?, text, &headings, splices),
            Edit::Delete { find } => {
                delete(locate(root, find)?, splices);
                Ok(())
            }
            Edit::AddRow { after, cells } => add_row(row_of(locate(root, after)?)?, cells, splices),
            Edit::DeleteRow { find } => {
                let row = row_of(locate(root, find)?)?;
                let table = row.ancestors().find(|above| above.is("tbl") && members(*above, "tr").eq([row]));
                splices.replace(table.unwrap_or(row).range(), "");
                Ok(())
            }
            Edit::Replace { .. } => Ok(()),
        })
    })?;
    Ok((package, replace::summary(replaced) + "Everything else is as it was."))
}

/// The ids of the heading styles, by level. Ids differ with the language of Word, but names do not.
fn heading_styles(package: &mut Package, main: &str) -> Result<HashMap<usize, String>> {
    let Some(source) = package.related_text(main, "styles")? else { return Ok(HashMap::new()) };
    let heading = |style: Node| {
        let level = style.val(&["name"])?.to_lowercase().strip_prefix("heading ")?.parse().ok()?;
        Some((level, style.attr("styleId")?.to_owned()))
    };
    Ok(xml::parse(&source)?.root().all("style").filter_map(heading).collect())
}

/// The one paragraph that holds `text`, or failing that the one that is exactly `text`.
fn locate<'a, 'input>(root: Node<'a, 'input>, text: &str) -> Result<Node<'a, 'input>> {
    ensure!(!text.trim().is_empty(), "Quote some words of the paragraph.");
    let found: Vec<_> =
        Paragraph::all(root).filter(|paragraph| !paragraph.is_echo() && !paragraph.find(text).is_empty()).collect();
    let exact: Vec<_> = found.iter().filter(|paragraph| paragraph.text().trim() == text.trim()).collect();
    match (&found[..], &exact[..]) {
        ([], _) => bail!(not_found(text)),
        ([only], _) | (_, &[only]) => Ok(only.node),
        _ => bail!("\"{text}\" is in {} paragraphs. Quote more of the one that you mean.", found.len()),
    }
}

fn row_of<'a, 'input>(paragraph: Node<'a, 'input>) -> Result<Node<'a, 'input>> {
    paragraph.ancestors().find(|above| above.is("tr")).context("That text is not in a table.")
}

/// An element's children as written, but for some.
fn children_except(parent: Option<Node>, unwanted: &[&str]) -> String {
    let children = parent.into_iter().flat_map(|parent| parent.children());
    children
        .filter(|child| child.is_element() && !unwanted.contains(&child.tag_name().name()))
        .map(Element::source)
        .collect()
}

/// A paragraph that is set like `model`, in the type of its longest run.
fn imitate(model: Option<Node>, text: &str) -> String {
    let properties =
        children_except(model.and_then(|model| model.child("pPr")), &["sectPr", "pageBreakBefore", "pPrChange", "rPr"]);
    format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", runs(model, text))
}

fn runs(model: Option<Node>, text: &str) -> String {
    let length = |run: &Node| run.child("t").and_then(|text| text.text()).map_or(0, str::len);
    let usual = model.and_then(|model| model.children_named("r").max_by_key(length)?.child("rPr"));
    let run = |span: markup::Span| {
        // The schema fixes the order of a run's properties.
        let own = |name| usual.and_then(|usual| usual.child(name)).map_or("", Element::source);
        let leading = [
            own("rStyle"),
            own("rFonts"),
            if span.bold { "<w:b/>" } else { own("b") },
            own("bCs"),
            if span.italic { "<w:i/>" } else { own("i") },
        ];
        let rest = children_except(usual, &["rStyle", "rFonts", "b", "bCs", "i", "rPrChange"]);
        let address = span.link.filter(|address| *address != span.text).map(|address| format!(" ({address})"));
        format!(
            "<w:r><w:rPr>{}{rest}</w:rPr>{}</w:r>",
            leading.concat(),
            run_text(&(span.text + &address.unwrap_or_default()))
        )
    };
    markup::inline(text).into_iter().map(run).collect()
}

fn insert(anchor: Node, text: &str, headings: &HashMap<usize, String>, splices: &mut Splices) -> Result<()> {
    let style = |paragraph: &Node| paragraph.val(&["pPr", "pStyle"]).unwrap_or_default().to_owned();
    let is_item = |paragraph: &Node| paragraph.at(&["pPr", "numPr"]).is_some() || style(paragraph).starts_with("List");
    let is_heading =
        |paragraph: &Node| headings.values().any(|id| *id == style(paragraph)) || style(paragraph).ends_with("itle");
    let nearby = || anchor.next_siblings().take(1).chain(anchor.prev_siblings()).chain(anchor.next_siblings());
    let texts = || nearby().filter(|node| node.is("p") && node.all("t").next().is_some() && !is_heading(node));
    let prose = || texts().find(|paragraph| !is_item(paragraph) && style(paragraph) != "Caption");

    let (mut xml, mut in_list) = (String::new(), is_item(&anchor) && !is_heading(&anchor));
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let level = line.len() - line.trim_start_matches('#').len();
        ensure!(
            !line.starts_with("![") && !line.starts_with('|'),
            "insert takes paragraphs, list items and headings only."
        );
        xml += &if level > 0 && line[level..].starts_with(' ') {
            in_list = false;
            let id = headings
                .get(&level)
                .with_context(|| format!("This document has no style for headings of level {level}."))?;
            format!(
                r#"<w:p><w:pPr><w:pStyle w:val="{}"/></w:pPr>{}</w:p>"#,
                xml::escape(id),
                runs(None, &line[level..])
            )
        } else if let (Some(item), Some(model)) = (line.strip_prefix("- "), texts().find(is_item)) {
            imitate(Some(model), item)
        } else {
            imitate(if in_list { Some(anchor) } else { prose() }, line)
        };
    }
    splices.insert(anchor.range().end, xml);
    Ok(())
}

fn delete(paragraph: Node, splices: &mut Splices) {
    // Marks that pair with one elsewhere must stay, as must a section's end and a cell's last paragraph.
    let is_field = |node: &Node| node.all("fldChar").chain(node.all("instrText")).next().is_some();
    let count = |kind| paragraph.all("fldChar").filter(|mark| mark.attr("fldCharType") == Some(kind)).count();
    let is_needed = |node: &Node| node.is("pPr") || count("begin") != count("end") && is_field(node);
    let is_range_mark =
        |node: &Node| node.tag_name().name().ends_with("Start") || node.tag_name().name().ends_with("End");
    let is_last_in_box = paragraph.parent().is_some_and(|parent| !parent.is("body"))
        && !paragraph.next_siblings().skip(1).any(|next| next.is("p"))
        && paragraph.prev_sibling_element().is_none_or(|previous| !previous.is("p"));
    if is_last_in_box || paragraph.at(&["pPr", "sectPr"]).is_some() || count("begin") != count("end") {
        let contents = paragraph.children().filter(|node| !is_needed(node) && !is_range_mark(node));
        contents.for_each(|node| splices.replace(node.range(), ""));
    } else {
        splices.replace(
            paragraph.range(),
            paragraph.children().filter(is_range_mark).map(Element::source).collect::<String>(),
        );
    }
}

fn add_row(row: Node, texts: &[Text], splices: &mut Splices) -> Result<()> {
    let is_header = row.prev_siblings().skip(1).all(|before| !before.is("tr"));
    let model = row.next_siblings().skip(1).find(|next| is_header && next.is("tr")).unwrap_or(row);
    let cells: Vec<_> = members(model, "tc").collect();
    ensure!(cells.len() == texts.len(), "That table's rows have {} cells, not {}.", cells.len(), texts.len());
    let cell = |(model, text): (&Node, &Text)| {
        let properties = children_except(model.child("tcPr"), &["vMerge"]);
        format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", imitate(model.all("p").next(), text))
    };
    let properties = children_except(model.child("trPr"), &["tblHeader", "ins", "del"]);
    splices.insert(
        row.range().end,
        format!("<w:tr><w:trPr>{properties}</w:trPr>{}</w:tr>", cells.iter().zip(texts).map(cell).collect::<String>()),
    );
    Ok(())
}
