//! The tags that carry formatting through a translation: `<g1>…</g1>` around words, `<x2/>` in place of a thing.

use std::sync::LazyLock;

use regex::Regex;

pub static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?)([gx])([0-9]+)/?>"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The words alone. A thing leaves a space, so that the figures on its two sides stay apart.
pub fn strip(text: &str) -> String {
    TAG.replace_all(text, |tag: &regex::Captures| if &tag[2] == "x" { " " } else { "" }).into_owned()
}

/// Each tag's name with the name of the pair around it, in order. `None` if pairs cross or stay open.
fn outline(text: &str) -> Option<Vec<(&str, &str)>> {
    let (mut open, mut outline) = (Vec::new(), Vec::new());
    for tag in TAG.captures_iter(text) {
        let name = tag.get_match().as_str().trim_matches(['<', '/', '>']);
        if tag[1].is_empty() {
            outline.push((name, open.last().copied().unwrap_or_default()));
            open.extend((&tag[2] == "g").then_some(name));
        } else if open.pop() != Some(name) {
            return None;
        }
    }
    open.is_empty().then_some(outline)
}

/// Pairs may move, as word order asks. In an Office file things may not: some mark where a field starts and ends.
pub fn are_kept(source: &str, translation: &str, things_may_move: bool) -> bool {
    let arranged = |text| {
        let mut outline = outline(text)?;
        outline
            .sort_by_key(|(name, around)| (*around, if things_may_move || name.starts_with('g') { *name } else { "" }));
        Some(outline)
    };
    arranged(translation).is_some_and(|translated| Some(translated) == arranged(source))
}
