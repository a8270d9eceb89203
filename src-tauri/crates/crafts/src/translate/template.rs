//! A text file as stretches to translate, with everything between them kept byte for byte.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tags::{TAG, pattern, strip};

/// Markup and addresses inside running text.
static THING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"</?[A-Za-z][^<>]*>|<[0-9]+:[0-9:.]+>|\{\\[^{}]*\}|\\[Nh]|https?://[!#-;=?-~]*[A-Za-z0-9/]")
});

/// What a translation must not contain or start with, in the place where it goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It may have several lines, but no empty one.
    Lines,
    Line,
    Markdown,
    MarkdownCell,
}

pub struct Segment {
    range: Range<usize>,
    place: Place,
    pub text: String,
    /// For each tag, what it opens and closes with.
    tags: Vec<(String, String)>,
    /// Where the last tag ends in `text`, if it is a thing.
    thing_ends: Option<usize>,
}

impl Segment {
    pub fn new(start: usize, place: Place) -> Self {
        Self { range: start..start, place, text: String::new(), tags: Vec::new(), thing_ends: None }
    }

    /// The whole of `range`, less the space around it.
    pub fn of(source: &str, range: Range<usize>, place: Place) -> Self {
        let text = &source[range.clone()];
        let mut segment = Self::new(range.end - text.trim_start().len(), place);
        segment.push_text(&text.trim().replace("\r\n", "\n"));
        segment.extend_to(segment.range.start + text.trim().len());
        segment
    }

    pub fn end(&self) -> usize {
        self.range.end
    }

    pub fn extend_to(&mut self, end: usize) {
        self.range.end = self.range.end.max(end);
    }

    pub fn push_text(&mut self, text: &str) {
        let mut copied = 0;
        for thing in THING.find_iter(text) {
            self.text += &text[copied..thing.start()];
            self.push_thing(thing.as_str());
            copied = thing.end();
        }
        self.text += &text[copied..];
    }

    pub fn push_thing(&mut self, written: &str) {
        match self.tags.last_mut().filter(|_| self.thing_ends == Some(self.text.len())) {
            Some((neighbour, _)) => *neighbour += written,
            None => {
                self.tags.push((written.to_owned(), String::new()));
                self.text += &format!("<x{}/>", self.tags.len());
                self.thing_ends = Some(self.text.len());
            }
        }
    }

    /// Opens a pair, and returns the number to close it by.
    pub fn open(&mut self, written: &str) -> usize {
        self.tags.push((written.to_owned(), String::new()));
        self.text += &format!("<g{}>", self.tags.len());
        self.tags.len()
    }

    pub fn close(&mut self, number: usize, written: &str) {
        self.tags[number - 1].1 = written.to_owned();
        self.text += &format!("</g{number}>");
    }

    fn render(&self, translation: &str, newline: &str) -> String {
        let lines = translation.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut translation = lines.collect::<Vec<_>>().join(if self.place == Place::Lines { newline } else { " " });
        if self.place == Place::MarkdownCell {
            translation = translation.replace("\\|", "|").replace('|', "\\|");
        } else if self.place == Place::Markdown {
            translation = super::markdown::defuse(&translation);
        }
        let (mut text, mut copied) = (String::new(), 0);
        for tag in TAG.captures_iter(&translation) {
            let (whole, closes) = (tag.get_match(), !tag[1].is_empty());
            text += &translation[copied..whole.start()];
            copied = whole.end();
            let Some((opening, closing)) =
                tag[3].parse::<usize>().ok().and_then(|number| self.tags.get(number.checked_sub(1)?))
            else {
                continue;
            };
            if &tag[2] == "g" && opening.starts_with(['*', '~']) {
                copied += super::markdown::push_emphasis(&mut text, opening, closes, &translation[copied..]);
            } else {
                text += if closes { closing } else { opening };
            }
        }
        text + &translation[copied..]
    }
}

pub struct Template {
    source: String,
    segments: Vec<Segment>,
}

impl Template {
    pub fn new(source: String, cut: fn(&str) -> Vec<Segment>) -> Self {
        let mut segments = cut(&source);
        segments.retain(|segment| strip(&segment.text).contains(char::is_alphabetic));
        segments.sort_by_key(|segment| segment.range.start);
        Self { source, segments }
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.segments.iter().map(|segment| &segment.text)
    }

    /// `translations` has every segment, by its text.
    pub fn fill(&self, translations: &HashMap<String, String>) -> String {
        let newline = if self.source.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut copied) = (String::new(), 0);
        for segment in &self.segments {
            text += &self.source[copied..segment.range.start];
            text += &segment.render(&translations[&segment.text], newline);
            copied = segment.range.end;
        }
        text + &self.source[copied..]
    }
}

fn lines(source: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    source.split_inclusive('\n').scan(0, |start, line| {
        *start += line.len();
        Some((*start - line.len()..*start, line.trim()))
    })
}

/// Paragraphs. A long line that stops in mid-sentence runs on into the next.
pub fn cut_plain(source: &str) -> Vec<Segment> {
    let (mut segments, mut start) = (Vec::new(), 0);
    let mut lines = lines(source).peekable();
    while let Some((range, line)) = lines.next() {
        let is_unfinished =
            line.len() > 50 && !line.ends_with(['.', '!', '?', ':', '。', '！', '？', '：', '"', '”', '」']);
        let runs_on = lines.peek().is_some_and(|(_, next)| next.starts_with(char::is_alphabetic));
        if !(is_unfinished && runs_on && range.end - start < 3000) {
            segments.push(Segment::of(source, start..range.end, Place::Lines));
            start = range.end;
        }
    }
    segments
}

/// SubRip and WebVTT: the lines between a cue's times and the next empty line.
pub fn cut_cues(source: &str) -> Vec<Segment> {
    let (mut segments, mut cue) = (Vec::new(), None::<Range<usize>>);
    let mut lines = lines(source).chain([(source.len()..source.len(), "")]).peekable();
    while let Some((range, line)) = lines.next() {
        // Some files have no empty line before the next cue's number.
        let is_number = line.parse::<u32>().is_ok() && lines.peek().is_some_and(|(_, next)| next.contains("-->"));
        if line.is_empty() || is_number || line.contains("-->") {
            segments.extend(cue.take().map(|cue| Segment::of(source, cue, Place::Lines)));
            cue = line.contains("-->").then_some(range.end..range.end);
        } else if let Some(cue) = &mut cue {
            cue.end = range.end;
        }
    }
    segments
}

/// SubStation Alpha: the tenth field of each line of dialogue.
pub fn cut_dialogue(source: &str) -> Vec<Segment> {
    let text = |(range, _): (Range<usize>, &str)| {
        let (comma, _) = source[range.clone()].match_indices(',').nth(8)?;
        Some(Segment::of(source, range.start + comma + 1..range.end, Place::Line))
    };
    lines(source).filter(|(_, line)| line.starts_with("Dialogue:")).filter_map(text).collect()
}
