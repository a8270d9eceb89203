//! The numbers that Word puts before list items and clauses. They are not in the text, yet people cite them.

use std::collections::HashMap;

use roxmltree::Node;

use crate::xml::Element;

#[derive(Clone, Default)]
struct Level {
    format: String,
    pattern: String,
    start: u32,
}

#[derive(Default)]
struct List {
    /// Lists with one definition count together, unless they restart.
    counter: String,
    levels: [Level; 9],
}

#[derive(Default)]
pub struct Numbering {
    lists: HashMap<String, List>,
    seen: HashMap<String, [u32; 9]>,
}

impl Numbering {
    pub fn new(root: Node) -> Self {
        let definitions = root.children_named("abstractNum");
        let definitions: HashMap<_, _> =
            definitions.filter_map(|node| Some((node.attr("abstractNumId")?, node))).collect();
        let list = |node: Node| {
            let (id, definition) = (node.attr("numId")?, node.val(&["abstractNumId"])?);
            let mut list = List { counter: definition.to_owned(), ..List::default() };
            for level in definitions.get(definition)?.children_named("lvl").chain(node.all("lvl")) {
                *list.levels.get_mut(level.number("ilvl")? as usize)? = Level {
                    format: level.val(&["numFmt"]).unwrap_or("decimal").to_owned(),
                    pattern: level.val(&["lvlText"]).unwrap_or_default().to_owned(),
                    start: level.val(&["start"]).and_then(|start| start.parse().ok()).unwrap_or(1),
                };
            }
            for restart in node.all("startOverride") {
                list.levels.get_mut(restart.parent()?.number("ilvl")? as usize)?.start = restart.number("val")? as u32;
                list.counter = format!("list {id}");
            }
            Some((id.to_owned(), list))
        };
        Self { lists: root.children_named("num").filter_map(list).collect(), seen: HashMap::new() }
    }

    /// Counts an item and returns its label, such as `-` or `2.1`.
    pub fn next(&mut self, list: &str, depth: usize) -> Option<String> {
        let list = self.lists.get(list)?;
        let level = list.levels.get(depth)?;
        let seen = self.seen.entry(list.counter.clone()).or_default();
        seen[depth] += 1;
        seen[depth + 1..].fill(0);
        if level.format == "bullet" {
            return Some("-".into());
        }
        let fill = |label: String, (index, outer): (usize, &Level)| {
            let number = outer.start.saturating_add(seen[index].max(1) - 1) as usize;
            label.replace(&format!("%{}", index + 1), &spell(number, &outer.format))
        };
        Some(list.levels[..=depth].iter().enumerate().fold(level.pattern.clone(), fill))
    }
}

fn spell(number: usize, format: &str) -> String {
    const ROMAN: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    const CHINESE: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
    let (tens, units) = (number / 10, number % 10);
    match (format, number) {
        ("none", _) => String::new(),
        ("lowerLetter", 1..=26) => char::from(b'a' + number as u8 - 1).into(),
        ("lowerRoman", 1..=39) => "x".repeat(tens) + ROMAN[units],
        ("upperLetter" | "upperRoman", _) => spell(number, &format.replace("upper", "lower")).to_uppercase(),
        ("chineseCounting" | "chineseCountingThousand" | "japaneseCounting", 1..=99) => {
            [if tens > 1 { CHINESE[tens] } else { "" }, if tens > 0 { "十" } else { "" }, CHINESE[units]].concat()
        }
        _ => number.to_string(),
    }
}
