//! Text files: their encoding and line ends, pages, and diffs.

use std::{borrow::Cow, time::Duration};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

/// A file's text, with what it takes to store it the same way again.
#[derive(Clone, Debug)]
pub struct Text {
    /// With the file's own line ends, and without its byte order mark.
    pub content: String,
    pub encoding: &'static Encoding,
    marked: bool,
}

impl Text {
    /// `None` if the bytes are not text.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mark = Encoding::for_bom(bytes);
        let (encoding, skip) = match mark {
            Some(found) => found,
            None if memchr::memchr(0, &bytes[..bytes.len().min(8192)]).is_some() => return None,
            None if str::from_utf8(bytes).is_ok() => (UTF_8, 0),
            None => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(bytes, true);
                (detector.guess(None, Utf8Detection::Allow), 0)
            }
        };
        let content = encoding.decode_without_bom_handling(&bytes[skip..]).0.into_owned();
        Some(Self { content, encoding, marked: mark.is_some() })
    }

    /// `content` in this file's encoding, or `None` if the encoding lacks one of its characters.
    pub fn encode(&self, content: &str) -> Option<Vec<u8>> {
        let content = if self.marked { Cow::Owned(format!("\u{feff}{content}")) } else { Cow::Borrowed(content) };
        if self.encoding == UTF_16LE {
            return Some(content.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(content.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lacking) = self.encoding.encode(&content);
        (!lacking).then(|| bytes.into_owned())
    }

    /// `text` with the line ends that most of this file has.
    pub fn with_line_ends(&self, text: &str) -> String {
        let count = |end: &str| self.content.matches(end).count();
        let (both, feeds, returns) = (count("\r\n"), count("\n"), count("\r"));
        let ends = [(returns - both, "\r"), (both, "\r\n"), (feeds - both, "\n")];
        match ends.into_iter().max_by_key(|(count, _)| *count) {
            Some((1.., end)) => plain_line_ends(text).replace('\n', end),
            _ => text.to_owned(),
        }
    }

    /// The content with `\n` for every line end, as agents see it.
    pub fn into_plain(self) -> String {
        if self.content.contains('\r') { plain_line_ends(&self.content) } else { self.content }
    }
}

pub fn plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Matches `text` however its spaces and accents are encoded. Models cannot see the difference, so they do not copy it.
pub(crate) fn lookalike_pattern(text: &str) -> String {
    let piece = |character: char| match character {
        ' ' | '\u{a0}' | '\u{202f}' => "[ \u{a0}\u{202f}]".to_owned(),
        _ if character.is_ascii() => regex::escape(&character.to_string()),
        _ => format!("(?:{character}|{})", regex::escape(&character.to_string().nfd().collect::<String>())),
    };
    text.nfc().map(piece).collect()
}

/// The start of `text`, of at most `limit` bytes, ending with a line if one ends in its second half.
pub fn head(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let cut = &text[..text.floor_char_boundary(limit)];
    cut.rfind('\n').filter(|end| *end >= limit / 2).map_or(cut, |end| &cut[..=end])
}

/// A unified diff, or `None` if either side is not text.
pub fn diff(name: &str, before: &[u8], after: &[u8]) -> Option<String> {
    let (before, after) = (Text::decode(before)?.into_plain(), Text::decode(after)?.into_plain());
    let lines = similar::TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(&before, &after);
    Some(lines.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string())
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
