//! A Word document as Markdown, as it reads with tracked changes accepted.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use roxmltree::Node;

use super::numbering::Numbering;
use super::signs;
use crate::package::Package;
use crate::xml::{self, Element};

/// What a paragraph or its style says about its place in the outline and in a list.
#[derive(Clone, Default)]
struct Role {
    heading: Option<usize>,
    list: Option<String>,
    depth: Option<usize>,
}

impl Role {
    fn of(node: Node) -> Self {
        let name = node.val(&["name"]).unwrap_or_default().to_lowercase();
        let outline = node.val(&["pPr", "outlineLvl"]).and_then(|level| level.parse::<usize>().ok());
        let named = if name == "title" { Some(1) } else { name.strip_prefix("heading ").and_then(|n| n.parse().ok()) };
        Self {
            heading: named.or(outline.map(|level| level.saturating_add(1))),
            list: node.val(&["pPr", "numPr", "numId"]).map(str::to_owned),
            depth: node.val(&["pPr", "numPr", "ilvl"]).and_then(|depth| depth.parse().ok()),
        }
    }

    fn or(self, base: Self) -> Self {
        Self { heading: self.heading.or(base.heading), list: self.list.or(base.list), depth: self.depth.or(base.depth) }
    }
}

struct Reader<'a> {
    package: &'a mut Package,
    styles: HashMap<String, Role>,
    numbering: Numbering,
    targets: BTreeMap<String, String>,
}

pub fn read(package: &mut Package, main: &str) -> Result<String> {
    let styles = match package.related_text(main, "styles")? {
        Some(source) => roles(xml::parse(&source)?.root_element()),
        None => HashMap::new(),
    };
    let numbering = match package.related_text(main, "numbering")? {
        Some(source) => Numbering::new(xml::parse(&source)?.root_element()),
        None => Numbering::default(),
    };
    let links = package.relationships(main)?;
    let mut reader = Reader { package, styles, numbering, targets: BTreeMap::new() };
    let mut text = reader.part(main)?;
    for kind in ["footnotes", "endnotes", "comments", "header", "footer"] {
        let mut texts = Vec::new();
        for link in links.iter().filter(|link| link.kind == kind) {
            let found = if reader.package.has(&link.target) { reader.part(&link.target)? } else { continue };
            if !found.trim().is_empty() && !texts.contains(&found) {
                texts.push(found);
            }
        }
        if !texts.is_empty() {
            text += &format!("[{kind}]\n{}", texts.concat());
        }
    }
    Ok(text)
}

fn roles(root: Node) -> HashMap<String, Role> {
    let styles: HashMap<_, _> =
        root.children_named("style").filter_map(|node| Some((node.attr("styleId")?, node))).collect();
    let inherit = |style: Node| {
        let lineage = std::iter::successors(Some(style), |style| styles.get(style.val(&["basedOn"])?).copied());
        lineage.take(16).map(Role::of).fold(Role::default(), Role::or)
    };
    styles.iter().map(|(id, style)| ((*id).to_owned(), inherit(*style))).collect()
}

impl Reader<'_> {
    fn part(&mut self, name: &str) -> Result<String> {
        self.targets = self.package.targets(name)?;
        let source = self.package.text(name)?;
        self.blocks(xml::parse(&source)?.root_element())
    }

    fn blocks(&mut self, parent: Node) -> Result<String> {
        let mut text = String::new();
        for node in parent.children() {
            let id = node.attr("id").unwrap_or_default();
            text += &match node.tag_name().name() {
                "p" => self.paragraph(node)?,
                "tbl" => self.table(node)?,
                "footnote" | "endnote" if node.attr("type").is_some_and(|kind| kind != "normal") => continue,
                kind @ ("footnote" | "endnote") => {
                    format!("[^{}{id}]: {}", &kind[..1], self.blocks(node)?.trim_start())
                }
                "comment" => format!("[^c{id}]: {}: {}", node.attr("author").unwrap_or_default(), self.blocks(node)?),
                "Fallback" => continue,
                _ => self.blocks(node)?,
            };
        }
        Ok(text)
    }

    fn paragraph(&mut self, node: Node) -> Result<String> {
        let style = node.val(&["pPr", "pStyle"]).and_then(|id| self.styles.get(id));
        let role = Role::of(node).or(style.cloned().unwrap_or_default());
        let depth = role.depth.unwrap_or_default();
        let deleted = node.at(&["pPr", "rPr", "del"]).is_some();
        let label = role.list.filter(|_| !deleted).and_then(|list| self.numbering.next(&list, depth));
        let text = self.inline(node)?;
        let text = text.trim_end();
        Ok(match (role.heading.filter(|level| (1..=9).contains(level)), label) {
            _ if text.is_empty() => String::new(),
            (Some(level), label) => {
                format!("{} {}{text}\n\n", "#".repeat(level), label.map(|l| l + " ").unwrap_or_default())
            }
            (None, Some(label)) => format!("{}{label} {text}\n\n", "  ".repeat(depth)),
            (None, None) => format!("{text}\n\n"),
        })
    }

    fn inline(&mut self, parent: Node) -> Result<String> {
        let mut text = String::new();
        for node in parent.children() {
            let target = node.relationship("id").and_then(|id| self.targets.get(id)).cloned();
            match (node.tag_name().name(), target) {
                ("t", _) => {
                    let words = node.text().unwrap_or_default();
                    match parent.val(&["rPr", "vertAlign"]) {
                        Some("superscript") => text += &signs::raised(words),
                        Some("subscript") => text += &signs::lowered(words),
                        _ => text += words,
                    }
                }
                ("sym", _) => {
                    let known =
                        node.attr("char").filter(|_| node.attr("font") == Some("Symbol")).and_then(signs::symbol);
                    text += &known.map_or_else(|| "[symbol]".to_owned(), String::from);
                }
                (part @ ("num" | "den" | "sup" | "sub" | "rad" | "d"), _) => {
                    let lead = match part {
                        "den" => "/",
                        "sup" => "^",
                        "sub" => "_",
                        "rad" => "√",
                        _ => "",
                    };
                    text += &format!("{lead}({})", self.inline(node)?);
                }
                ("tab" | "ptab", _) => text.push('\t'),
                ("br" | "cr", _) => text.push('\n'),
                ("noBreakHyphen", _) => text.push('-'),
                (kind @ ("footnoteReference" | "endnoteReference" | "commentReference"), _) => {
                    text += &format!("[^{}{}]", &kind[..1], node.attr("id").unwrap_or_default());
                }
                ("hyperlink", Some(address)) => text += &format!("[{}]({address})", self.inline(node)?),
                ("chart", Some(part)) => text += &super::chart(self.package, &part)?,
                ("txbxContent", _) => text += &format!("\n[text box] {}\n", self.blocks(node)?.trim_end()),
                ("drawing", _) if node.all("pic").next().is_some() && node.all("txbxContent").next().is_none() => {
                    let description = node.all("docPr").find_map(|properties| properties.attr("descr"));
                    text += &format!("[picture: {}]", description.unwrap_or("no description"));
                }
                ("pPr" | "rPr" | "del" | "moveFrom" | "Fallback", _) => {}
                _ => text += &self.inline(node)?,
            }
        }
        Ok(text)
    }

    fn table(&mut self, table: Node) -> Result<String> {
        let mut rows = Vec::new();
        for row in members(table, "tr").filter(|row| row.at(&["trPr", "del"]).is_none()) {
            let mut cells = Vec::new();
            for cell in members(row, "tc") {
                cells.push(self.blocks(cell)?);
                let span = cell.val(&["tcPr", "gridSpan"]).and_then(|span| span.parse().ok()).unwrap_or(1_usize);
                cells.resize(cells.len() + span.clamp(1, 64) - 1, String::new());
            }
            rows.push(cells);
        }
        Ok(super::table(&rows) + "\n")
    }
}

/// A table's own rows or a row's own cells, which content controls may wrap.
pub fn members<'a, 'input>(parent: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    let owner = parent.tag_name().name();
    parent.all(name).filter(move |node| node.ancestors().find(|above| above.is(owner)) == Some(parent))
}
