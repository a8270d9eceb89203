//! Reading Office XML by local names, and changing it in place.
//!
//! Local names serve both the transitional and the strict namespaces.

use std::ops::Range;

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

pub const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";

pub fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text).context("The file is damaged")
}

/// Makes text safe in an element or a double-quoted attribute, dropping characters that XML cannot hold.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' => escaped.push(character),
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => {}
            _ => escaped.push(character),
        }
    }
    escaped
}

pub trait Element<'a, 'input: 'a>: Sized {
    fn is(self, name: &str) -> bool;
    fn child(self, name: &str) -> Option<Self>;
    fn children_named(self, name: &'static str) -> impl Iterator<Item = Self>;
    /// Follows a path of children, such as `["pPr", "pStyle"]`.
    fn at(self, path: &[&str]) -> Option<Self>;
    /// The descendants with this name, outside the fallbacks that repeat content for old programs.
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;
    /// An attribute in any namespace but that of relationships.
    fn attr(self, name: &str) -> Option<&'a str>;
    /// An attribute such as `r:id`.
    fn relationship(self, name: &str) -> Option<&'a str>;
    fn number(self, name: &str) -> Option<i64>;
    /// The `val` attribute at the end of a path of children.
    fn val(self, path: &[&str]) -> Option<&'a str>;
    /// The element as it is written in the file.
    fn source(self) -> &'input str;
}

impl<'a, 'input: 'a> Element<'a, 'input> for Node<'a, 'input> {
    fn is(self, name: &str) -> bool {
        self.tag_name().name() == name
    }

    fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }

    fn children_named(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    fn at(self, path: &[&str]) -> Option<Self> {
        path.iter().try_fold(self, |node, name| node.child(name))
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.is(name) && !node.ancestors().any(|above| above.is("Fallback")))
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        attribute(self, name, false)
    }

    fn relationship(self, name: &str) -> Option<&'a str> {
        attribute(self, name, true)
    }

    fn number(self, name: &str) -> Option<i64> {
        self.attr(name)?.parse().ok()
    }

    fn val(self, path: &[&str]) -> Option<&'a str> {
        self.at(path)?.attr("val")
    }

    fn source(self) -> &'input str {
        &self.document().input_text()[self.range()]
    }
}

fn attribute<'a>(node: Node<'a, '_>, name: &str, of_relationships: bool) -> Option<&'a str> {
    let mut named = node.attributes().filter(|attribute| attribute.name() == name);
    let found =
        named.find(|found| found.namespace().is_some_and(|uri| uri.ends_with("relationships")) == of_relationships);
    found.map(|attribute| attribute.value())
}

/// Replacements of byte ranges. Everything between them stays exactly as it was.
#[derive(Default)]
pub struct Splices(Vec<(Range<usize>, String)>);

impl Splices {
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.0.push((range, text.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Adds content at the end of an element. Call it once for each element.
    pub fn append(&mut self, parent: Node, text: &str) {
        let (source, end) = (parent.source(), parent.range().end);
        if source.ends_with("/>") {
            self.replace(end - 2..end, format!(">{text}</{}>", qualified_name(parent)));
        } else {
            self.insert(parent.range().start + source.rfind('<').unwrap_or_default(), text);
        }
    }

    /// Sets an attribute that has no prefix.
    pub fn set_attribute(&mut self, node: Node, name: &str, value: &str) {
        match node.attribute_node(name) {
            Some(attribute) => self.replace(attribute.range_value(), value),
            None => self.insert(node.range().start + 1 + qualified_name(node).len(), format!(" {name}=\"{value}\"")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A replacement inside a range that is itself replaced is dropped.
    pub fn apply(mut self, source: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let (mut result, mut copied) = (String::with_capacity(source.len()), 0);
        for (range, text) in self.0 {
            if range.start >= copied {
                result.push_str(&source[copied..range.start]);
                result.push_str(&text);
                copied = range.end;
            }
        }
        result + &source[copied..]
    }
}

/// The element's name with the prefix that this file gives it.
pub fn qualified_name<'input>(node: Node<'_, 'input>) -> &'input str {
    node.source()[1..].split(|c: char| c.is_whitespace() || c == '>' || c == '/').next().unwrap_or_default()
}
