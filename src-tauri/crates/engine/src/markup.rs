//! The tags that tell a model who said what.

use std::fmt::Write;

/// Text in one of these cannot close it or open another, so a report cannot pose as the person.
const TAGS: [&str; 9] =
    ["result", "progress", "notice", "context", "earlier", "request", "follow_up", "assistant", "report"];

/// `text` inside a tag. Attributes are Retinue's own words.
pub fn tagged(tag: &str, attributes: &[(&str, &str)], text: &str) -> String {
    let mut markup = format!("<{tag}");
    for (name, value) in attributes {
        _ = write!(markup, " {name}=\"{}\"", value.replace(['"', '<', '>'], "'"));
    }
    markup.push_str(">\n");
    let mut pieces = text.trim().split('<');
    markup.extend(pieces.next());
    for piece in pieces {
        let name = piece.trim_start_matches(['/', ' ']);
        let is_ours = |tag: &&str| name.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
        markup.push_str(if TAGS.iter().chain([&tag]).any(is_ours) { "&lt;" } else { "<" });
        markup.push_str(piece);
    }
    _ = write!(markup, "\n</{tag}>");
    markup
}
