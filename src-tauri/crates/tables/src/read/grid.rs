//! A file as rows of cells, before anything is known of their meaning.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use memchr::memchr;

pub const MAX_TEXT_BYTES: usize = 1 << 30;
/// Stands for the separator of a file that has one column.
pub const NO_SEPARATOR: u8 = 0x1f;
const SAMPLE_ROWS: usize = 200;

/// Delimited text. Sheets are turned into it too, so that one reader interprets both.
pub struct Grid {
    text: String,
    start: usize,
    pub separator: u8,
}

impl Grid {
    pub fn of_sheet(text: String) -> Self {
        Self { text, start: 0, separator: b',' }
    }

    pub fn of_text_file(path: &Path) -> Result<Self> {
        ensure!(
            File::open(path)?.metadata()?.len() <= MAX_TEXT_BYTES as u64,
            "It is over the limit of 1 GB for a table"
        );
        let text = decode(std::fs::read(path)?);
        let head = &text[..text.floor_char_boundary(4096)];
        ensure!(
            head.matches('\0').count() * 4 <= head.len() && !head.starts_with("%PDF"),
            "It is not a CSV file or a workbook"
        );
        ensure!(
            !head.trim_start().starts_with("<!") && !head.contains("<html"),
            "It is a web page, not a CSV file or a workbook"
        );
        let start = if text.starts_with('\u{feff}') { 3 } else { 0 };
        let mut grid = Self { text, start, separator: NO_SEPARATOR };
        grid.separator = match grid.text.as_bytes()[start..] {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', declared, ..] if declared.is_ascii() => declared,
            _ => grid.likeliest_separator(),
        };
        Ok(grid)
    }

    pub fn rows(&self) -> Rows<'_> {
        self.rows_by(self.separator)
    }

    fn rows_by(&self, separator: u8) -> Rows<'_> {
        Rows { text: &self.text, at: self.start, separator, number: 0, cells: Vec::new() }
    }

    /// The one that splits the most rows evenly. A comma loses ties, since it is at home inside cells too.
    fn likeliest_separator(&self) -> u8 {
        let score = |separator: &u8| {
            let mut rows = self.rows_by(*separator);
            let (mut widths, mut lone) = (Vec::new(), 0);
            while rows.number < SAMPLE_ROWS && rows.advance().unwrap_or(false) {
                match rows.cells.as_slice() {
                    [only] => lone += usize::from(!only.is_empty()),
                    cells => widths.push(cells.len()),
                }
            }
            let even = widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max();
            // Commas in a few lines of a long list are punctuation.
            if widths.len() * 4 >= lone { widths.len() + even.unwrap_or(0) } else { 0 }
        };
        let scores = b",|;\t".map(|separator| (score(&separator), separator));
        scores
            .into_iter()
            .filter(|(score, _)| *score > 0)
            .max_by_key(|(score, _)| *score)
            .map_or(NO_SEPARATOR, |best| best.1)
    }
}

fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let (bytes, first) = (error.as_bytes(), error.utf8_error().valid_up_to());
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[first.saturating_sub(1 << 12)..bytes.len().min(first + (1 << 18))], false);
        detector.guess(None, Utf8Detection::Deny).decode(bytes).0.into_owned()
    })
}

/// Walks a grid without copying it. Unlike the `csv` crate it keeps blank lines, which set titles and footers
/// apart, and takes a quote after a space as the start of a quoted cell.
pub struct Rows<'a> {
    text: &'a str,
    at: usize,
    separator: u8,
    /// The current row's number from 1, as a spreadsheet shows it.
    pub number: usize,
    /// Its cells, trimmed.
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Rows<'a> {
    pub fn advance(&mut self) -> Result<bool> {
        let bytes = self.text.as_bytes();
        self.cells.clear();
        if self.at >= bytes.len() {
            return Ok(false);
        }
        self.number += 1;
        loop {
            while bytes.get(self.at) == Some(&b' ') {
                self.at += 1;
            }
            let cell = if bytes.get(self.at) == Some(&b'"') { self.quoted()? } else { Cow::Borrowed(self.bare()) };
            self.cells.push(cell);
            self.at += 1;
            match bytes.get(self.at - 1) {
                Some(byte) if *byte == self.separator => {}
                Some(b'\r') if bytes.get(self.at) == Some(&b'\n') => {
                    self.at += 1;
                    return Ok(true);
                }
                _ => return Ok(true),
            }
        }
    }

    #[inline(always)]
    fn bare(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let length = cell_length(rest.as_bytes(), self.separator);
        self.at += length;
        trim(&rest[..length])
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let (bytes, opening) = (self.text.as_bytes(), self.at);
        let (mut closing, mut has_quotes) = (opening + 1, false);
        loop {
            closing += memchr(b'"', &bytes[closing..])
                .with_context(|| format!("Row {} opens a quote that is never closed", self.number))?;
            if bytes.get(closing + 1) != Some(&b'"') {
                break;
            }
            (closing, has_quotes) = (closing + 2, true);
        }
        let inside = &self.text[opening + 1..closing];
        self.at = closing + 1;
        if self.bare().is_empty() {
            return Ok(if has_quotes {
                Cow::Owned(trim(inside).replace("\"\"", "\""))
            } else {
                Cow::Borrowed(trim(inside))
            });
        }
        if inside.contains(['\n', '\r']) {
            bail!("Row {} opens a quote that is not closed at the end of its cell", self.number);
        }
        // The quotes belong to the text, as in: "Big" Ben.
        Ok(Cow::Borrowed(trim(&self.text[opening..self.at])))
    }
}

/// Looks at eight bytes at a time. Most cells are shorter, and for those `memchr` is slow to start.
#[inline(always)]
fn cell_length(bytes: &[u8], separator: u8) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let marks = |byte: u8| {
            let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
            differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        };
        let ends = marks(separator) | marks(b'\n') | marks(b'\r');
        if ends != 0 {
            return index * 8 + ends.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|byte| ![separator, b'\n', b'\r'].contains(byte)).count()
}

#[inline(always)]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        [only] if only.is_ascii_graphic() => cell,
        _ => {
            cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}' | '\u{200b}'))
        }
    }
}
