//! How much room text takes, from the letter widths of real fonts.

use std::cell::RefCell;
use std::collections::HashMap;

use retinue_charts::{fonts, is_wide};

use crate::markup::{Span, Table};

/// Programs differ a little in kerning and rounding.
const SAFETY: f64 = 1.02;
/// Letters from here on are measured as square.
const MEASURED_LETTERS: usize = 0x2200;
/// Those between Cyrillic and the punctuation, which Latin fonts mostly lack.
const RARE_SCRIPTS: std::ops::Range<usize> = 0x530..0x2000;

pub fn is_chinese(text: &str) -> bool {
    text.chars().filter(|&letter| is_wide(letter)).count() * 8 > text.chars().filter(|c| c.is_alphabetic()).count()
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub family: &'a str,
    pub size: f64,
    pub bold: bool,
    pub capitals: bool,
}

/// A stretch of text that no line may break inside.
#[derive(Default)]
struct Word {
    width: f64,
    space_after: f64,
    ends_line: bool,
}

/// Remembers each font's widths, in ems.
#[derive(Default)]
pub struct Ruler(RefCell<HashMap<(String, bool), Vec<f32>>>);

impl Ruler {
    /// How many lines the text takes when wrapped at `width`.
    pub fn lines(&self, spans: &[Span], font: Type, width: f64) -> usize {
        let (mut lines, mut used) = (1, 0.0);
        let width = width.max(font.size);
        for word in self.words(spans, font) {
            if used > 0.0 && used + word.width > width {
                (lines, used) = (lines + 1, 0.0);
            }
            // A word that is wider than the line is broken anywhere.
            let extra_lines = ((word.width / width).ceil() - 1.0).max(0.0);
            lines += extra_lines as usize;
            used += word.width - extra_lines * width + word.space_after;
            if word.ends_line {
                (lines, used) = (lines + 1, 0.0);
            }
        }
        lines
    }

    /// The widths of the longest word and of the longest unwrapped line.
    pub fn extent(&self, spans: &[Span], font: Type) -> (f64, f64) {
        let words = self.words(spans, font);
        let line = |words: &[Word]| words.iter().map(|word| word.width + word.space_after).sum::<f64>();
        let longest_line = words.split_inclusive(|word| word.ends_line).map(line).fold(0.0, f64::max);
        (words.iter().map(|word| word.width).fold(0.0, f64::max), longest_line)
    }

    /// Shares `total` among a table's columns. Short columns stay unwrapped while long ones can give way.
    pub fn column_widths(&self, table: &Table, font: Type, padding: f64, total: f64) -> Vec<f64> {
        let count = table.aligns.len();
        let fair = total / count as f64;
        let bounds = |column: usize| {
            let cells = table.rows.iter().enumerate();
            let extents = cells.map(|(row, cells)| self.extent(&cells[column], Type { bold: row == 0, ..font }));
            let (word, line) =
                extents.fold((0.0_f64, 0.0_f64), |most, (word, line)| (most.0.max(word), most.1.max(line)));
            let word = if word >= total / 2.0 { fair } else { word };
            let around = padding + table.gutter(column, font.size) + 1.0;
            let (least, most) = (word + around, line + around);
            (least.max(most.min(fair * 0.6)), most)
        };
        let (least, most): (Vec<_>, Vec<_>) = (0..count).map(bounds).unzip();
        let (least_sum, most_sum) = (least.iter().sum::<f64>(), most.iter().sum::<f64>());
        let share = |(least, most): (&f64, &f64)| match () {
            () if most_sum <= total => most + (total - most_sum) * (most / most_sum + 1.0 / count as f64) / 2.0,
            () if least_sum >= total => least * total / least_sum,
            () => least + (most - least) * (total - least_sum) / (most_sum - least_sum),
        };
        least.iter().zip(&most).map(share).collect()
    }

    /// Whether a column is narrower than one of its words. One wider than half the table is an address, and may break.
    pub fn breaks_words(&self, table: &Table, font: Type, padding: f64, widths: &[f64]) -> bool {
        let half = widths.iter().sum::<f64>() / 2.0;
        let room = |column: usize| widths[column] - padding - table.gutter(column, font.size);
        let breaks = |(column, spans): (usize, &Vec<Span>)| (room(column)..half).contains(&self.extent(spans, font).0);
        table.rows.iter().any(|row| row.iter().enumerate().any(breaks))
    }

    fn words(&self, spans: &[Span], font: Type) -> Vec<Word> {
        let (mut words, mut word, mut previous) = (Vec::new(), Word::default(), '\n');
        let has_wide = spans.iter().any(|span| span.text.contains(is_wide));
        let mut cache = self.0.borrow_mut();
        for span in spans {
            let key = (if span.code { "Consolas" } else { font.family }.to_owned(), font.bold || span.bold);
            let widths = cache.entry(key).or_insert_with_key(|(family, bold)| letter_widths(family, *bold));
            for letter in
                span.text.chars().map(|letter| if font.capitals { letter.to_ascii_uppercase() } else { letter })
            {
                let square = has_wide && "“”‘’—…·".contains(letter);
                let ems = widths.get(letter as usize).filter(|_| !square).map_or(1.0, |&ems| f64::from(ems) * SAFETY);
                if letter == '\n' {
                    words.push(Word { ends_line: true, ..std::mem::take(&mut word) });
                } else if letter == ' ' {
                    word.space_after += ems * font.size;
                } else {
                    if may_break(previous, letter) {
                        words.push(std::mem::take(&mut word));
                    }
                    word.width += ems * font.size;
                }
                previous = letter;
            }
        }
        words.push(word);
        words
    }
}

fn may_break(before: char, after: char) -> bool {
    let clings = "，。、；：？！）》」』”’%,.".contains(after) || "（《「『“‘".contains(before);
    before == ' ' || !clings && (is_wide(before) || is_wide(after) || before == '-' && after.is_alphabetic())
}

fn letter_widths(family: &str, bold: bool) -> Vec<f32> {
    // A stand-in for letters that the font lacks, or for a computer with no fonts at all.
    const TYPICAL: f32 = 0.62;
    let database = fonts();
    let measure = |data: &[u8], index| {
        let face = rustybuzz::ttf_parser::Face::parse(data, index).ok()?;
        let letter = |code: usize| char::from_u32(code as u32).filter(|_| !RARE_SCRIPTS.contains(&code));
        let advance = |code| face.glyph_hor_advance(face.glyph_index(letter(code)?)?);
        let ems = |code| advance(code).map_or(TYPICAL, |units| f32::from(units) / f32::from(face.units_per_em()));
        Some((0..MEASURED_LETTERS).map(ems).collect())
    };
    let widths = || {
        let family = fonts::installed(if family == "Consolas" { "monospace" } else { family })?;
        let weight = if bold { fontdb::Weight::BOLD } else { fontdb::Weight::NORMAL };
        let id = database.query(&fontdb::Query {
            families: &[fontdb::Family::Name(&family)],
            weight,
            ..Default::default()
        })?;
        database.with_face_data(id, measure)?
    };
    widths().unwrap_or_else(|| vec![TYPICAL; MEASURED_LETTERS])
}
