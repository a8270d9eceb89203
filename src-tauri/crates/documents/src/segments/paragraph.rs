//! One paragraph as tagged text, and back.

use std::fmt::Write;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use roxmltree::Node;

use crate::xml::{Element, escape, qualified_name};

static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(/?)([gx])([0-9]+)/?>").expect("the pattern is valid"));
/// Keeps text that happens to look like a tag from being one.
const JOINER: &str = "<\u{2060}";
/// Elements whose runs are part of the sentence around them.
const WRAPPERS: &[&str] = &["hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo"];
/// Marks that Word makes afresh, and that would cut words in two.
const NOISE: &[&str] = &["proofErr", "lastRenderedPageBreak", "softHyphen"];

/// A run's properties, if it has any.
type Style<'a> = Option<Node<'a, 'a>>;
type Copier<'a> = dyn Fn(Node) -> Result<String> + 'a;

enum Item<'a> {
    Text(Style<'a>, String),
    /// Elements to keep as they are, each with the run that it stood in.
    Kept(Vec<(Node<'a, 'a>, Option<Node<'a, 'a>>)>),
    Wrapped(Node<'a, 'a>, Vec<Item<'a>>),
}

pub struct Paragraph<'a> {
    node: Node<'a, 'a>,
    items: Vec<Item<'a>>,
}

fn items<'a>(parent: Node<'a, 'a>) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    let is_content = |node: &Node| node.is_element() && !NOISE.contains(&node.tag_name().name());
    for child in parent.children().filter(is_content) {
        if child.is("r") {
            let style = child.child("rPr");
            for piece in child.children().filter(is_content).filter(|piece| !piece.is("rPr")) {
                let text = if piece.is("noBreakHyphen") {
                    Some("\u{2011}")
                } else {
                    piece.is("t").then(|| piece.text().unwrap_or_default())
                };
                push(
                    &mut items,
                    text.map_or_else(
                        || Item::Kept(vec![(piece, Some(child))]),
                        |text| Item::Text(style, text.to_owned()),
                    ),
                );
            }
        } else if WRAPPERS.contains(&child.tag_name().name()) && child.descendants().any(|node| node.is("t")) {
            items.push(Item::Wrapped(child, self::items(child)));
        } else {
            push(&mut items, Item::Kept(vec![(child, None)]));
        }
    }
    items
}

/// Word cuts text into runs at every edit and spelling mark. Those that look the same are one stretch.
fn push<'a>(items: &mut Vec<Item<'a>>, item: Item<'a>) {
    match (items.last_mut(), item) {
        (_, Item::Text(_, text)) if text.is_empty() => {}
        (Some(Item::Text(style, text)), Item::Text(next_style, next)) if look(*style) == look(next_style) => {
            *text += &next
        }
        (Some(Item::Kept(kept)), Item::Kept(next)) => kept.extend(next),
        (_, item) => items.push(item),
    }
}

/// What can be seen of a style.
fn look(style: Style<'_>) -> Vec<(&str, &str, &str)> {
    let is_seen = |node: &Node| !["lang", "noProof"].contains(&node.tag_name().name());
    let mut look = Vec::new();
    for node in style.iter().flat_map(Node::descendants).filter(Node::is_element).filter(is_seen) {
        let name = node.tag_name().name();
        look.extend((!["rPr", "rFonts"].contains(&name)).then_some((name, "", "")));
        let attributes = node
            .attributes()
            .filter(|attribute| !["hint", "lang", "altLang", "dirty", "err"].contains(&attribute.name()));
        look.extend(attributes.map(|attribute| (name, attribute.name(), attribute.value())));
    }
    look
}

/// The style of most of the text, which needs no tag.
fn main_style<'a>(items: &[Item<'a>]) -> Style<'a> {
    let mut lengths: Vec<(Style, _, usize)> = Vec::new();
    for item in items {
        let Item::Text(style, text) = item else { continue };
        let own = look(*style);
        match lengths.iter_mut().find(|(_, look, _)| *look == own) {
            Some((.., length)) => *length += text.len(),
            None => lengths.push((*style, own, text.len())),
        }
    }
    lengths.into_iter().max_by_key(|(.., length)| *length).and_then(|(style, ..)| style)
}

/// What stands before the text, the text, and what stands after it.
fn trimmed<'i, 'a>(items: &'i [Item<'a>]) -> [&'i [Item<'a>]; 3] {
    let start = usize::from(matches!(items.first(), Some(Item::Kept(_))));
    let end = items.len() - usize::from(items.len() > start && matches!(items.last(), Some(Item::Kept(_))));
    [&items[..start], &items[start..end], &items[end..]]
}

/// Writes items as tagged text, and lists in `tags` the item behind each tag.
fn tag<'i, 'a>(items: &'i [Item<'a>], text: &mut String, tags: &mut Vec<&'i Item<'a>>) {
    let main = look(main_style(items));
    for item in trimmed(items)[1] {
        let number = tags.len() + 1;
        let plain =
            |own: &str| TAG.replace_all(own, |tag: &regex::Captures| tag[0].replacen('<', JOINER, 1)).into_owned();
        let _ = match item {
            Item::Text(style, own) if look(*style) == main => {
                *text += &plain(own);
                continue;
            }
            Item::Text(_, own) => write!(text, "<g{number}>{}</g{number}>", plain(own)),
            Item::Kept(_) => write!(text, "<x{number}/>"),
            Item::Wrapped(_, inner) => {
                tags.push(item);
                let _ = write!(text, "<g{number}>");
                tag(inner, text, tags);
                let _ = write!(text, "</g{number}>");
                continue;
            }
        };
        tags.push(item);
    }
}

impl<'a> Paragraph<'a> {
    pub fn new(node: Node<'a, 'a>) -> Self {
        Self { node, items: items(node) }
    }

    /// `None` if it has no letters to translate.
    pub fn segment(&self) -> Option<String> {
        let mut text = String::new();
        tag(&self.items, &mut text, &mut Vec::new());
        TAG.replace_all(&text, "").contains(char::is_alphabetic).then_some(text)
    }

    /// The paragraph's XML around a translation whose tags have been checked. `copy` gives a kept element's XML.
    pub fn rebuild(&self, translation: &str, copy: &Copier) -> Result<String> {
        let mut tags = Vec::new();
        tag(&self.items, &mut String::new(), &mut tags);
        let mut writer = Writer { xml: String::new(), prefix: qualified_name(self.node).trim_end_matches('p'), copy };
        let (mut styles, mut written) = (vec![main_style(&self.items)], 0);
        writer.open(self.node, &self.items)?;
        for found in TAG.captures_iter(translation) {
            let whole = found.get_match();
            writer.text(styles.last().copied().flatten(), &translation[written..whole.start()]);
            written = whole.end();
            let item = found[3].parse::<usize>().ok().and_then(|number| tags.get(number.checked_sub(1)?));
            match (item.context("A translation has a tag that its source lacks")?, &found[1]) {
                (kept @ Item::Kept(_), _) => writer.keep(std::slice::from_ref(kept))?,
                (Item::Text(style, _), "") => styles.push(*style),
                (Item::Text(..), _) => drop(styles.pop()),
                (Item::Wrapped(node, inner), "") => {
                    writer.open(*node, inner)?;
                    styles.push(main_style(inner));
                }
                (Item::Wrapped(node, inner), _) => {
                    writer.close(*node, inner)?;
                    styles.pop();
                }
            }
        }
        writer.text(styles.last().copied().flatten(), &translation[written..]);
        writer.close(self.node, &self.items)?;
        Ok(writer.xml)
    }
}

struct Writer<'a> {
    xml: String,
    /// `w:` in a document, `a:` in a drawing.
    prefix: &'a str,
    copy: &'a Copier<'a>,
}

impl Writer<'_> {
    fn open(&mut self, node: Node, items: &[Item]) -> Result<()> {
        let content = node.first_child().map_or(node.range().end, |first| first.range().start);
        self.xml += &node.document().input_text()[node.range().start..content];
        self.keep(trimmed(items)[0])
    }

    fn close(&mut self, node: Node, items: &[Item]) -> Result<()> {
        self.keep(trimmed(items)[2])?;
        Ok(write!(self.xml, "</{}>", qualified_name(node))?)
    }

    fn keep(&mut self, items: &[Item]) -> Result<()> {
        for item in items {
            let Item::Kept(nodes) = item else { continue };
            for (node, run) in nodes {
                let xml = (self.copy)(*node)?;
                match run {
                    Some(run) => self.run(run.child("rPr"), &xml),
                    None => self.xml += &xml,
                }
            }
        }
        Ok(())
    }

    fn text(&mut self, style: Option<Node>, text: &str) {
        let prefix = self.prefix;
        // Drawings keep spaces anyway, and forbid the attribute.
        let space = if prefix == "a:" { "" } else { " xml:space=\"preserve\"" };
        if !text.is_empty() {
            self.run(
                style,
                &format!("<{prefix}t{space}>{}</{prefix}t>", escape(&text.replace(JOINER, "<").replace('\n', " "))),
            );
        }
    }

    fn run(&mut self, style: Option<Node>, content: &str) {
        let _ = write!(self.xml, "<{0}r>{1}{content}</{0}r>", self.prefix, style.map_or("", |style| style.source()));
    }
}
