//! Finding a quotation in a source. How text is set may differ; no word or number may.

use retinue_numerals::is_unspaced;
use std::ops::Range;

use unicode_normalization::char::{decompose_canonical, decompose_compatible, is_combining_mark};

/// How much of the source, in bytes, an ellipsis may stand for.
const LONGEST_OMISSION: usize = 1200;
/// A shorter match says nothing about which passage was meant.
const SHORTEST_LIKENESS: usize = 14;
const NEGATIONS: [&str; 6] = ["not", "no", "never", "cannot", "nor", "without"];
const CHINESE_NUMERALS: &str = "〇零一二两三四五六七八九十百千万亿";

fn is_word(c: char) -> bool {
    (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
}

/// The plain form of a full-width or typographic character.
pub(crate) fn plain(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '"' | '‘' | '’' | '‚' | '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' => '\'',
        '。' => '.',
        '、' => ',',
        '￥' => '¥',
        _ => c,
    }
}

/// A text with the differences that are forgiven taken out.
struct Folded {
    text: String,
    /// For each byte of `text`, where its character starts in the original.
    origins: Vec<usize>,
}

impl Folded {
    fn new(original: &str, join_broken_words: bool) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), origins: Vec::new() };
        let mut gap = false;
        let mut characters = original.char_indices();
        while let Some((at, c)) = characters.next() {
            let rest = &original[at + c.len_utf8()..];
            if c.is_whitespace() {
                gap = true;
            } else if join_broken_words
                && c == '-'
                && rest.starts_with('\n')
                && folded.text.ends_with(char::is_alphabetic)
            {
                characters.by_ref().take(rest.len() - rest.trim_start_matches(['\n', ' ']).len()).for_each(drop);
            } else if !folded.skips(c, rest) {
                let c = if c == '＂' { '\'' } else { plain(c) };
                if std::mem::take(&mut gap) && folded.needs_space_before(c) {
                    folded.push(' ', at);
                }
                match c {
                    '\u{fb00}'..='\u{fb06}' | '…' | '\u{ff61}'..='\u{ffdc}' => {
                        decompose_compatible(c, |c| folded.push(c, at))
                    }
                    _ => decompose_canonical(c, |c| folded.push(c, at)),
                }
            }
        }
        folded
    }

    fn push(&mut self, c: char, origin: usize) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin);
    }

    /// Invisible characters and Markdown's marks, unless dropping one would join two numbers.
    fn skips(&self, c: char, rest: &str) -> bool {
        matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '*' | '`' | '\\')
            && !(self.text.ends_with(char::is_numeric) && rest.starts_with(char::is_numeric))
    }

    /// A space counts only where it parts two words or two numbers.
    fn needs_space_before(&self, next: char) -> bool {
        let ends_a_number = self.text.strip_suffix(['.', ',']).is_some_and(|text| text.ends_with(char::is_numeric));
        self.text.ends_with(is_word) && is_word(next) || ends_a_number && next.is_numeric()
    }

    fn span(&self, original: &str, found: Range<usize>) -> Range<usize> {
        let last = self.origins[found.end - 1];
        self.origins[found.start]..last + original[last..].chars().next().map_or(0, char::len_utf8)
    }
}

/// A source that is ready to have quotations looked up in it.
pub struct Quotable<'a> {
    original: &'a str,
    /// As it stands and, if it has any, with words joined that a line break split.
    readings: Vec<Folded>,
}

impl<'a> Quotable<'a> {
    pub fn new(original: &'a str) -> Self {
        let mut readings = vec![Folded::new(original, false)];
        readings.extend(original.contains("-\n").then(|| Folded::new(original, true)));
        Self { original, readings }
    }

    /// Where the quotation stands. An ellipsis in it may stand for a short stretch that is not just a negation.
    pub fn find(&self, quotation: &str) -> Option<Range<usize>> {
        static ELLIPSIS: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| crate::citation::regex(r"\[\.{3}\]|\.{3,}"));
        let quotation = Folded::new(quotation, false).text;
        let pieces: Vec<&str> = ELLIPSIS.split(&quotation).map(trimmed).filter(|piece| !piece.is_empty()).collect();
        let (first, rest) = pieces.split_first()?;
        if !first.contains(char::is_alphanumeric) {
            return None;
        }
        self.readings.iter().find_map(|reading| {
            self.occurrences(reading, first, 0..reading.text.len()).find_map(|found| {
                let end = rest.iter().try_fold(found.end, |from, piece| {
                    let until = reading.text.floor_char_boundary(from + LONGEST_OMISSION + piece.len());
                    let mut later = self.occurrences(reading, piece, from..until);
                    later.find(|next| !is_negation(&reading.text[from..next.start])).map(|next| next.end)
                })?;
                Some(reading.span(self.original, found.start..end))
            })
        })
    }

    /// The passage that a quotation which is not there was most likely taken from, and how much of it matches.
    pub fn closest(&self, quotation: &str) -> Option<(usize, Range<usize>)> {
        let (reading, quotation) = (&self.readings[0], Folded::new(quotation, false).text);
        let quotation = trimmed(&quotation);
        let cuts: Vec<usize> = quotation.char_indices().map(|(at, _)| at).collect();
        let head =
            &quotation[..*cuts[..cuts.partition_point(|&cut| reading.text.contains(&quotation[..cut]))].last()?];
        let tail_cut = cuts.get(cuts.partition_point(|&cut| !reading.text.contains(&quotation[cut..])));
        let tail = tail_cut.map_or("", |&cut| &quotation[cut..]);
        let start = if head.len() >= tail.len() {
            reading.text.find(head)?
        } else {
            (reading.text.find(tail)? + tail.len()).saturating_sub(quotation.len())
        };
        let likeness = head.len().max(tail.len());
        if likeness < SHORTEST_LIKENESS.max(quotation.len() / 4) {
            return None;
        }
        let mut span = reading.span(self.original, start..(start + quotation.len()).min(reading.text.len()));
        span.start = self.original[..span.start].trim_end_matches(is_word).len();
        span.end = self.original.len() - self.original[span.end..].trim_start_matches(is_word).len();
        Some((likeness, span))
    }

    /// Whole-word matches within `range`. The first letter may be of either case, as where a sentence is quoted in part.
    fn occurrences(&self, reading: &Folded, piece: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (first, rest) = piece.split_at(piece.chars().next().map_or(0, char::len_utf8));
        let spellings = [first.to_lowercase() + rest, first.to_uppercase() + rest];
        let mut found: Vec<Range<usize>> = spellings
            .iter()
            .flat_map(|spelling| reading.text[range.clone()].match_indices(spelling.as_str()))
            .map(|(at, text)| range.start + at..range.start + at + text.len())
            .collect();
        found.sort_by_key(|found| found.start);
        found.into_iter().filter(move |found| {
            let span = reading.span(self.original, found.clone());
            !splits(self.original, span.start) && !splits(self.original, span.end)
        })
    }
}

/// Without the punctuation that writers put inside the closing quotation mark.
fn trimmed(piece: &str) -> &str {
    piece.trim_matches([' ', ',', ';', ':', '\'']).trim_end_matches([' ', '.', '\''])
}

fn is_negation(omitted: &str) -> bool {
    let words: Vec<&str> = omitted.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.len() <= 4 && words.iter().any(|word| NEGATIONS.contains(word) || *word == "t")
        || omitted.chars().count() <= 4 && omitted.contains(['不', '未', '没', '无', '非'])
}

/// Whether cutting `text` at `at` cuts through a word or number: `il|legal`, `can|'t`, `4|.5`, `1,|500`, `-|5`, `十|五`.
fn splits(text: &str, at: usize) -> bool {
    let mut before = text[..at].chars().rev().map(plain).chain(std::iter::repeat(' '));
    let mut after = text[at..].chars().map(plain).chain(std::iter::repeat(' '));
    let [left, further_left] = [(); 2].map(|()| before.next().unwrap_or(' '));
    let [right, further_right] = [(); 2].map(|()| after.next().unwrap_or(' '));
    let is_numeral = |c: char| c.is_ascii_digit() || CHINESE_NUMERALS.contains(c);
    // A footnote's number often follows a word or a full stop with no space.
    let is_footnote = left.is_lowercase() && right.is_numeric();
    is_word(left) && is_word(right) && !is_footnote
        || is_numeral(left) && is_numeral(right) && right != '一'
        || left == 'n' && right == '\'' && further_right == 't'
        || left.is_ascii_digit()
            && matches!(right, '.' | ',')
            && text[at..].starts_with(['.', ',', '．'])
            && further_right.is_ascii_digit()
        || right.is_ascii_digit() && text[..at].ends_with(['.', ',', '．']) && further_left.is_ascii_digit()
        || right.is_ascii_digit()
            && text[..at].ends_with(['-', '−'])
            && !further_left.is_alphanumeric()
            && further_left != '-'
}
