//! Rows of totals, which would count everything twice, and remarks under a table.

use std::borrow::Cow;

use anyhow::Result;

use super::grid::Grid;
use super::number::{self, Mark};

const WORDS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "grand total",
    "sum",
    "overall",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "合计",
    "总计",
    "小计",
    "共计",
    "汇总",
    "总和",
    "合計",
    "總計",
    "小計",
];
/// These are also ratings, so such a row is left out only where it follows a total.
const STATISTICS: &[&str] = &["average", "mean", "平均", "平均值"];
const REMARKS: &[&str] = &[
    "source",
    "note",
    "generated",
    "exported",
    "printed",
    "end of",
    "page ",
    "*",
    "#",
    "```",
    "©",
    "注",
    "备注",
    "数据来源",
    "来源",
    "制表",
    "制表人",
    "制表日期",
    "注释",
    "注意",
];

/// A row that may hold totals. Only arithmetic can tell it from a company named Total.
pub struct Suspect {
    pub number: usize,
    /// Its place among the data rows.
    pub index: usize,
    pub label: String,
}

#[inline]
pub fn label<'a>(cells: &'a [Cow<str>]) -> Option<&'a str> {
    cells.iter().filter(|cell| !cell.is_empty()).take(2).map(|cell| &**cell).find(|cell| has_total_word(cell))
}

#[inline]
fn has_total_word(cell: &str) -> bool {
    // This runs for every row. Most cells are ruled out by the letters at their ends.
    let bytes = cell.as_bytes();
    let (first, last) = (bytes[0].to_ascii_lowercase(), bytes[bytes.len() - 1].to_ascii_lowercase());
    let is_possible =
        matches!(first, b't' | b's' | b'g' | b'o' | b'a' | b'm' | 0xe5..=0xe7) || matches!(last, b'l' | b':' | 0x80..);
    is_possible && {
        let bytes = cell.trim_end_matches([':', '：']).as_bytes();
        is_statistic(cell)
            || WORDS.iter().map(|word| word.as_bytes()).any(|word| {
                let Some(rest) = bytes.len().checked_sub(word.len()) else { return false };
                let stands_alone = |next: Option<&u8>| next.is_none_or(|byte| !byte.is_ascii_alphanumeric());
                (bytes[0].eq_ignore_ascii_case(&word[0])
                    && bytes[..word.len()].eq_ignore_ascii_case(word)
                    && stands_alone(bytes.get(word.len())))
                    || (bytes[rest].eq_ignore_ascii_case(&word[0])
                        && bytes[rest..].eq_ignore_ascii_case(word)
                        && stands_alone(bytes[..rest].last()))
            })
    }
}

/// Whether the label is a word for totals and nothing else.
pub fn is_plain(label: &str) -> bool {
    is_among(WORDS, label)
}

pub fn is_statistic(label: &str) -> bool {
    is_among(STATISTICS, label)
}

fn is_among(words: &[&str], label: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(label.trim_end_matches([':', '：'])))
}

pub fn is_remark(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    // As a whole word, since a notebook and 注射器 are data.
    let begins_with = |start: &&str| {
        let rest = cell.strip_prefix(start).map(|rest| rest.strip_prefix('s').unwrap_or(rest));
        rest.is_some_and(|rest| !(start.ends_with(char::is_alphabetic) && rest.starts_with(char::is_alphabetic)))
    };
    REMARKS.iter().any(begins_with)
}

/// Column sums under both readings of a number such as 1,234, with how many rows went into them.
#[derive(Clone, Default)]
struct Sums {
    columns: Vec<[f64; 2]>,
    rows: usize,
}

impl Sums {
    fn of_row(cells: &[Cow<str>]) -> Self {
        let read = |cell: &Cow<str>| {
            let reading = number::parse(cell);
            [Mark::Point, Mark::Comma]
                .map(|mark| reading.as_ref().and_then(|(reading, _)| reading.value(mark)).unwrap_or(0.0))
        };
        Self { columns: cells.iter().map(read).collect(), rows: 1 }
    }

    fn add(&mut self, other: &Self, sign: f64) {
        self.columns.resize(self.columns.len().max(other.columns.len()), [0.0; 2]);
        for (sum, value) in self.columns.iter_mut().zip(&other.columns) {
            *sum = [sum[0] + sign * value[0], sum[1] + sign * value[1]];
        }
        self.rows = self.rows.saturating_add_signed(sign as isize * other.rows as isize);
    }

    /// Under a plain label one matching column is proof. Otherwise at least half must match.
    fn are_given_by(&self, row: &Self, label: &str) -> bool {
        let tolerance = if is_plain(label) { 1e-3 } else { 1e-6 };
        let given: Vec<_> = row.columns.iter().zip(&self.columns).filter(|(given, _)| given[0] != 0.0).collect();
        let is_equal = |given: f64, sum: f64| (given - sum).abs() <= tolerance * given.abs();
        let matches = given.iter().filter(|(given, sum)| (0..2).any(|mark| is_equal(given[mark], sum[mark]))).count();
        // "North total" may sum a single row. "Total War" may just cost the same as the game above it.
        let is_telling = self.rows > 1 || WORDS.iter().any(|word| label.to_lowercase().ends_with(word));
        matches > 0 && (is_plain(label) || (matches * 2 >= given.len() && is_telling))
    }
}

/// The suspects whose numbers are the sums of the rows above them, back to the top or to an earlier total, or of
/// all the rows. `is_data` says which row numbers count.
pub fn confirm(grid: &Grid, suspects: &[Suspect], is_data: impl Fn(usize) -> bool) -> Result<Vec<bool>> {
    let (mut rows, mut confirmed) = (grid.rows(), Vec::new());
    let (mut all, mut starts, mut doubted) = (Sums::default(), Vec::new(), Vec::new());
    while rows.advance()? {
        if !is_data(rows.number) || rows.cells.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        let row = Sums::of_row(&rows.cells);
        let Some(suspect) = suspects.get(confirmed.len()).filter(|suspect| suspect.number == rows.number) else {
            all.add(&row, 1.0);
            continue;
        };
        let since = |start: &Sums| {
            let mut sums = all.clone();
            sums.add(start, -1.0);
            sums
        };
        let is_total = if is_statistic(&suspect.label) {
            confirmed.last() == Some(&true) && suspects[confirmed.len() - 1].index + 1 == suspect.index
        } else {
            let mut spans = std::iter::once(all.clone()).chain(starts.iter().rev().take(16).map(since));
            spans.any(|sums| sums.are_given_by(&row, &suspect.label))
        };
        if is_total {
            starts.push(all.clone());
        } else {
            all.add(&row, 1.0);
            doubted.extend((suspect.index == 0).then_some(row));
        }
        confirmed.push(is_total);
    }
    // A total may also stand first.
    if let Some(first) = doubted.first() {
        all.add(first, -1.0);
        confirmed[0] = all.rows > 1 && !is_statistic(&suspects[0].label) && all.are_given_by(first, &suspects[0].label);
    }
    Ok(confirmed)
}
