//! Keyword matching over text on this machine.

use retinue_numerals::is_unspaced;
use std::ops::Range;

const MOST_TERMS: usize = 32;
/// A longer line is scored in pieces of this many bytes.
const LONGEST_PASSAGE: usize = 600;
const COMMON: &str = "a an and are as at be by did do does for from how in is it of on or that the to was were what when where which who why with";

/// A query's words. Chinese has no spaces, so it is matched by pairs of characters.
pub(crate) struct Terms(Vec<String>);

impl Terms {
    pub(crate) fn of(query: &str) -> Self {
        let query: Vec<char> = query.to_lowercase().chars().collect();
        let class = |c: char| (is_unspaced(c), c.is_alphanumeric() || ".,".contains(c));
        let mut terms: Vec<String> = Vec::new();
        for run in query.chunk_by(|a, b| class(*a) == class(*b)).filter(|run| class(run[0]).1) {
            let width = if is_unspaced(run[0]) { run.len().min(2) } else { run.len() };
            for term in run.windows(width).map(|term| String::from_iter(term).trim_matches(['.', ',']).to_owned()) {
                if !term.is_empty() && !terms.contains(&term) && !COMMON.split(' ').any(|word| word == term) {
                    terms.push(term);
                }
            }
        }
        terms.truncate(MOST_TERMS);
        Self(terms)
    }

    /// How many of the terms are in `text`.
    pub(crate) fn count(&self, text: &str) -> usize {
        let text = text.to_lowercase();
        let starts_a_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        self.0
            .iter()
            .filter(|term| text.match_indices(term.as_str()).any(|(at, _)| !term.is_ascii() || starts_a_word(at)))
            .count()
    }

    /// Whether that many terms make a text worth showing.
    pub(crate) fn suffices(&self, count: usize) -> bool {
        count * 2 > self.0.len()
    }

    /// The lines of `text` that hold any term, each with how many.
    pub(crate) fn passages(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut passages = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let piece = &text[start..text.floor_char_boundary(start + LONGEST_PASSAGE)];
            let sentence = || piece.rfind(". ").map(|at| at + 2).filter(|_| start + piece.len() < text.len());
            let length = piece.find('\n').map(|at| at + 1).or_else(sentence).unwrap_or(piece.len());
            let count = self.count(&piece[..length]);
            passages.extend((count > 0).then_some((count, start..start + length)));
            start += length;
        }
        passages
    }
}
