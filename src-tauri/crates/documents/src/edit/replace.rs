//! Finding and replacing text in paragraphs, however the file has split it into runs.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use roxmltree::Node;

use crate::package::Package;
use crate::xml::{Element, Splices, escape, qualified_name};

/// A paragraph's letters, and the text elements that hold them. Breaks and tabs belong to none.
pub struct Paragraph<'a, 'input> {
    pub node: Node<'a, 'input>,
    letters: Vec<char>,
    pieces: Vec<(Node<'a, 'input>, Range<usize>)>,
}

/// Models type plain quotation marks and spaces for the typographic ones in a file.
fn plain(letter: char) -> char {
    match letter {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{a0}' | '\u{202f}' => ' ',
        '−' => '-',
        other => crate::read::signs::level(other),
    }
}

impl<'a, 'input> Paragraph<'a, 'input> {
    pub fn new(node: Node<'a, 'input>) -> Self {
        let (mut letters, mut pieces) = (Vec::new(), Vec::new());
        let is_own = |inner: &Node| {
            inner.ancestors().find(|above| ["p", "pPr", "del", "moveFrom"].contains(&above.tag_name().name()))
                == Some(node)
        };
        for inner in node.descendants().filter(is_own) {
            let start = letters.len();
            match inner.tag_name().name() {
                "t" => {
                    letters.extend(inner.text().unwrap_or_default().chars());
                    pieces.push((inner, start..letters.len()));
                }
                "br" | "cr" => letters.push('\n'),
                "tab" => letters.push('\t'),
                "noBreakHyphen" => letters.push('-'),
                _ => {}
            }
        }
        Self { node, letters, pieces }
    }

    pub fn all(root: Node<'a, 'input>) -> impl Iterator<Item = Self> {
        root.descendants().filter(|node| node.is("p")).map(Self::new)
    }

    pub fn text(&self) -> String {
        self.letters.iter().collect()
    }

    /// Whether it only repeats another: an entry of the contents, or a text box's copy for old programs.
    pub fn is_echo(&self) -> bool {
        let is_contents =
            |above: Node| above.is("hyperlink") && above.attr("anchor").is_some_and(|name| name.starts_with("_Toc"));
        self.node.ancestors().any(|above| above.is("Fallback")) || self.node.children().any(is_contents)
    }

    /// Where `wanted` starts, each time that it occurs.
    pub fn find(&self, wanted: &str) -> Vec<usize> {
        let haystack: String = self.letters.iter().copied().map(plain).collect();
        let needle: String = wanted.chars().map(plain).collect();
        haystack.match_indices(&needle).map(|(offset, _)| haystack[..offset].chars().count()).collect()
    }

    /// Only the letters that differ are touched, and new ones take the formatting of those that they replace.
    fn replace(&self, find: &str, with: &str, splices: &mut Splices) -> Result<()> {
        let (old, new): (Vec<_>, Vec<_>) = (find.chars().collect(), with.chars().collect());
        let same = |(one, two): &(&char, &char)| one == two;
        let head = old.iter().zip(&new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        let inserted: String = new[head..new.len() - tail].iter().collect();
        let mut slots: Vec<_> = self.letters.iter().map(char::to_string).collect();
        for start in self.find(find) {
            let changed = start + head..start + old.len() - tail;
            let touched =
                if changed.is_empty() { start + head.max(1) - 1..start + head.max(1) } else { changed.clone() };
            let is_text = |index: usize| self.pieces.iter().any(|(_, range)| range.contains(&index));
            ensure!(
                touched.clone().all(is_text),
                "The change crosses a line break or a tab. Replace the text on each side of it."
            );
            slots[changed.clone()].fill(String::new());
            let slot = &mut slots[touched.start];
            slot.insert_str(if head == 0 { 0 } else { slot.len() }, &inserted);
        }
        for (node, range) in &self.pieces {
            let text = slots[range.clone()].concat();
            if text == node.text().unwrap_or_default() {
                continue;
            }
            let xml = match qualified_name(*node) {
                "w:t" => crate::report::run_text(&text),
                _ if text.contains('\n') => bail!("`with` cannot start a new line here. Use set_text."),
                tag => format!("<{tag}>{}</{tag}>", escape(&text)),
            };
            splices.replace(node.range(), xml);
        }
        Ok(())
    }
}

/// Returns how many places were changed.
pub fn replace(package: &mut Package, parts: &[String], find: &str, with: &str, all: bool) -> Result<usize> {
    ensure!(!find.is_empty(), "`find` is empty.");
    let mut count = 0;
    for part in parts {
        package.edit(part, |root, splices| {
            for paragraph in Paragraph::all(root) {
                let found = paragraph.find(find).len();
                if found > 0 {
                    count += if paragraph.is_echo() { 0 } else { found };
                    paragraph.replace(find, with, splices)?;
                }
            }
            Ok(())
        })?;
    }
    ensure!(count > 0, not_found(find));
    ensure!(all || count == 1, "\"{find}\" occurs {count} times. Quote more of it, or set \"all\": true.");
    Ok(count)
}

pub fn not_found(text: &str) -> String {
    format!("\"{text}\" was not found. Quote words from one paragraph exactly, without the marks that read_file adds.")
}

pub fn summary(replaced: usize) -> String {
    if replaced > 0 { format!("Places replaced: {replaced}. ") } else { String::new() }
}
