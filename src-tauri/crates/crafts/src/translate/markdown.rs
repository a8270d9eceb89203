//! Markdown's running text as segments. Code, addresses, front matter and all block structure stay as they are.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::tags::pattern;
use super::template::{Place, Segment};
use retinue_numerals::is_unspaced;

/// In a block of HTML, everything but the text.
pub static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?is)<!--.*?-->|<script.*?</script>|<style.*?</style>|<pre.*?</pre>|<code.*?</code>|<[^>]*>|\n[ >]*")
});
static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]*)([.)] |#+ |[-+*] |>)"));

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    .union(Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS)
    .union(Options::ENABLE_GFM)
    .union(Options::ENABLE_MATH);

pub fn parser(source: &str) -> Parser<'_> {
    Parser::new_ext(source, EXTENSIONS)
}

pub fn cut(source: &str) -> Vec<Segment> {
    let mut events = parser(source).into_offset_iter().peekable();
    let (mut segments, mut current, mut open) = (Vec::new(), None::<Segment>, Vec::new());
    let (mut place, mut skipped_to) = (Place::Markdown, 0);
    while let Some((event, range)) = events.next() {
        if range.start < skipped_to && range.end <= skipped_to {
            continue;
        }
        if !is_inline(&event) {
            segments.extend(current.take());
            match event {
                Event::Start(Tag::TableCell) => place = Place::MarkdownCell,
                Event::End(TagEnd::TableCell) => place = Place::Markdown,
                Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => skipped_to = range.end,
                Event::Start(Tag::HtmlBlock) => {
                    segments.extend(html_text(source, range.clone()));
                    skipped_to = range.end;
                }
                _ => {}
            }
            continue;
        }
        // The parser leaves the backslash of an escape out of the text that follows it.
        let start = range.start
            - usize::from(
                matches!(event, Event::Text(_))
                    && source[..range.start].ends_with('\\')
                    && current.as_ref().is_none_or(|segment| segment.end() < range.start),
            );
        let segment = current.get_or_insert_with(|| Segment::new(start, place));
        let next_start = events.peek().map_or(range.end, |(next, next_range)| {
            if matches!(next, Event::End(_)) { range.end } else { next_range.start.max(range.end) }
        });
        let written = &source[start..range.end];
        match event {
            Event::Text(_) => segment.push_text(written),
            // Two prices in a Chinese sentence look like a formula.
            Event::InlineMath(_) if written.contains(is_unspaced) => segment.push_text(written),
            Event::SoftBreak => segment.push_text(" "),
            // With the indent or quote marks of the next line.
            Event::HardBreak => segment.push_thing(source[range.start..next_start].trim_end_matches('\\')),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => {
                let marks = match event {
                    // Underscores do not work between Chinese characters.
                    Event::Start(Tag::Emphasis) => "*",
                    Event::Start(Tag::Strong) => "**",
                    _ => "~~",
                };
                open.push((segment.open(marks), Some(marks.to_owned())));
                segment.extend_to(range.start + 1);
                continue;
            }
            Event::Start(Tag::Link { link_type, id, .. } | Tag::Image { link_type, id, .. })
                if !matches!(link_type, LinkType::Autolink | LinkType::Email)
                    && !written.trim_start_matches('!').starts_with("[]") =>
            {
                let opening = if written.starts_with('!') { "![" } else { "[" };
                // A link that was found by its text must now be found by its label.
                let closing = (link_type != LinkType::Inline).then(|| format!("][{id}]"));
                open.push((segment.open(opening), closing));
                segment.extend_to(range.start + opening.len());
                continue;
            }
            Event::End(_) => {
                let Some((number, closing)) = open.pop() else { continue };
                let address = source[segment.end().min(range.end)..range.end].to_owned();
                segment.close(number, &closing.unwrap_or(address));
            }
            _ => {
                segment.push_thing(written);
                skipped_to = range.end;
            }
        }
        let has_empty_label = matches!(event, Event::End(TagEnd::Link | TagEnd::Image))
            && written.ends_with(']')
            && source[range.end..].starts_with("[]");
        segment.extend_to(range.end + if has_empty_label { 2 } else { 0 });
    }
    segments
}

fn is_inline(event: &Event) -> bool {
    let is_span = |end: &TagEnd| {
        matches!(end, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
    };
    match event {
        Event::Start(tag) => is_span(&tag.to_end()),
        Event::End(end) => is_span(end),
        Event::Rule | Event::TaskListMarker(_) | Event::Html(_) => false,
        _ => true,
    }
}

fn html_text(source: &str, block: Range<usize>) -> Vec<Segment> {
    let (mut segments, mut start) = (Vec::new(), block.start);
    let markup =
        MARKUP.find_iter(&source[block.clone()]).map(|found| block.start + found.start()..block.start + found.end());
    for found in markup.chain(std::iter::once(block.end..block.end)) {
        segments.push(Segment::of(source, start..found.start, Place::Line));
        start = found.end;
    }
    segments
}

/// Keeps a translation that starts like a list, heading or quote from becoming one.
pub fn defuse(translation: &str) -> String {
    let escape = |start: &regex::Captures| {
        let is_marker = start[1].is_empty() != start[2].starts_with(['.', ')']);
        format!("{}{}{}", &start[1], if is_marker { "\\" } else { "" }, &start[2])
    };
    BLOCK_START.replace(translation, escape).into_owned()
}

/// Adds emphasis marks so that they take effect: they must touch their words, and where those start or end with
/// punctuation, as in `**注意：**`, they must not touch a letter outside. Returns how much of `rest` it used.
pub fn push_emphasis(text: &mut String, marks: &str, closes: bool, rest: &str) -> usize {
    let is_punctuation =
        |letter: char| !letter.is_alphanumeric() && !letter.is_whitespace() && letter != '<' && letter != '*';
    if closes {
        let spaces = text.split_off(text.trim_end().len());
        let needs_space =
            spaces.is_empty() && text.ends_with(is_punctuation) && rest.starts_with(char::is_alphanumeric);
        *text += &format!("{marks}{}", if needs_space { " " } else { &spaces });
        return 0;
    }
    let words = rest.trim_start();
    let needs_space =
        words.len() < rest.len() || (words.starts_with(is_punctuation) && text.ends_with(char::is_alphanumeric));
    *text += &format!("{}{marks}", if needs_space && !text.is_empty() && !text.ends_with(' ') { " " } else { "" });
    rest.len() - words.len()
}
