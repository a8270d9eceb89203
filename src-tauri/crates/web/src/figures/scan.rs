//! Finds the figures in a text, with every value that each may mean.

use retinue_numerals as numerals;
use retinue_numerals::is_unspaced;

use super::cues;
use crate::{address, quotation};

const LONGEST_NAME: usize = 64;
/// As in "FY" or "km": more letters than these make the digits beside them part of a code.
const LONGEST_AFFIX: usize = 5;
/// As in "two hundred thousand" or 1亿2000万3000.
const MOST_SCALES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Plain,
    Percent,
    /// A number that stands alone, so that its unit may be in a table's heading.
    Cell,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub value: f64,
    pub unit: Unit,
    /// What its "million" or the like multiplied it by.
    pub scale: f64,
    /// The place that it may have been rounded to: 0.1 for 4.2, 100 for 1,200, 1 for 500.
    pub step: f64,
    /// The place of its last digit that is not zero: 100 for 500.
    pub rough_step: f64,
}

impl Reading {
    fn exact(value: f64, step: f64) -> Self {
        Self { value, unit: Unit::Plain, scale: 1.0, step, rough_step: step }
    }

    fn times(self, scale: f64) -> Self {
        let (value, step, rough_step) = (self.value * scale, self.step * scale, self.rough_step * scale);
        Self { value, step, rough_step, scale: self.scale * scale, ..self }
    }
}

pub(super) struct Figure {
    pub text: String,
    pub readings: Vec<Reading>,
    /// False for what is no statement of a quantity: a list's numbering, part of a name, "one" or "两".
    pub is_claim: bool,
    /// It comes with "about", "over" or the like.
    pub is_rough: bool,
}

pub(super) fn figures(text: &str) -> Vec<Figure> {
    let mut prose = String::with_capacity(text.len());
    let mut from = 0;
    for link in address::links(text) {
        prose.extend([&text[from..link.start], " "]);
        from = link.end;
    }
    prose.push_str(&text[from..]);
    let original: Vec<char> = prose.chars().collect();
    // Chinese commas and full stops part numbers; they never stand inside one.
    let fold = |&c: &char| if "，、。".contains(c) { ';' } else { quotation::plain(c).to_ascii_lowercase() };
    let scanner = Scanner { text: original.iter().map(fold).collect() };

    let (mut found, mut at, mut in_code) = (Vec::<Figure>::new(), 0, false);
    let mut previous_end = None;
    while at < original.len() {
        in_code ^= original[at] == '`';
        if let Some(end) = scanner.code_word(at) {
            at = end;
            continue;
        }
        let Some((end, readings, is_claim)) = scanner.figure(at) else {
            at += scanner.word(at).len().max(1);
            continue;
        };
        let is_range = previous_end.is_some_and(|end| scanner.is_range(end, at));
        if let (true, Some(first), Some(last)) = (is_range, found.last_mut(), readings.last()) {
            // In "3 to 5 million" the unit is for both.
            let bare = first.readings.iter().filter(|reading| reading.scale == 1.0 && reading.unit != Unit::Percent);
            let shared: Vec<Reading> =
                bare.map(|reading| Reading { unit: last.unit, ..reading.times(last.scale) }).collect();
            first.readings.extend(shared);
        }
        found.push(Figure {
            text: original[at..end].iter().collect(),
            readings,
            is_claim: is_claim && !in_code,
            is_rough: scanner.is_rough(at, end),
        });
        (at, previous_end) = (end, Some(end));
    }
    found
}

struct Scanner {
    text: Vec<char>,
}

impl Scanner {
    fn at(&self, index: usize) -> char {
        self.text.get(index).copied().unwrap_or('\n')
    }

    fn before(&self, index: usize) -> char {
        index.checked_sub(1).map_or('\n', |index| self.text[index])
    }

    fn run(&self, from: usize, accepts: impl Fn(char) -> bool) -> usize {
        from + self.text[from..].iter().take_while(|&&c| accepts(c)).count()
    }

    fn word(&self, from: usize) -> String {
        self.text[from..self.run(from, |c| c.is_ascii_alphabetic())].iter().collect()
    }

    /// Where `phrase` ends, if it comes next as a whole word, perhaps in the plural.
    fn takes(&self, from: usize, phrase: &str) -> Option<usize> {
        let start = self.run(from, |c| matches!(c, ' ' | '\u{a0}' | '\u{202f}'));
        let end = phrase.chars().try_fold(start, |at, c| (self.at(at) == c).then_some(at + 1))?;
        let end = end + usize::from(phrase.len() > 6 && self.at(end) == 's');
        (!(self.before(end).is_ascii_alphabetic() && self.at(end).is_ascii_alphabetic())).then_some(end)
    }

    fn takes_any(&self, from: usize, phrases: &[&str]) -> Option<usize> {
        phrases.iter().find_map(|phrase| self.takes(from, phrase))
    }

    fn is_range(&self, from: usize, to: usize) -> bool {
        self.takes_any(from, &cues::RANGE).is_some_and(|end| self.run(end, |c| " $€£¥".contains(c)) == to)
    }

    fn is_rough(&self, start: usize, end: usize) -> bool {
        let lead: String = self.text[start.saturating_sub(20)..start].iter().collect();
        let lead = lead.trim_end_matches([' ', '$', '€', '£', '¥', '*']);
        let is_latin = |c: char| c.is_ascii_alphabetic();
        // "Turnover" does not end in the word "over".
        let ends_in = |word: &str| {
            lead.strip_suffix(word).is_some_and(|rest| !(word.starts_with(is_latin) && rest.ends_with(is_latin)))
        };
        cues::ROUGH_BEFORE.into_iter().any(ends_in)
            || self.takes_any(end, &cues::ROUGH_AFTER).is_some()
            || self.text[start..end].iter().any(|c| "多余".contains(*c))
    }

    /// The end of an id, hash or the like that starts here. Its digits neither state nor bear out anything.
    fn code_word(&self, start: usize) -> Option<usize> {
        if self.before(start).is_ascii_alphanumeric() {
            return None;
        }
        let end = self.run(start, |c| c.is_ascii_alphanumeric());
        let runs: Vec<&[char]> =
            self.text[start..end].chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
        let is_short = |letters: &[char]| letters.len() <= LONGEST_AFFIX;
        let is_scale = |letters: &[char]| {
            let unit: String = letters.iter().collect();
            numerals::SCALES.iter().any(|(name, _)| unit.trim_end_matches('s') == *name)
                || cues::PERCENT.contains(&&*unit)
        };
        let is_code = match runs[..] {
            [] | [_] => false,
            // 1200km, 3million.
            [digits, unit] if digits[0].is_ascii_digit() => !is_short(unit) && !is_scale(unit),
            // forecast2024, Q3, Python3.11.
            [_, ['1', '9', _, _] | ['2', '0', _, _]] => false,
            [name, _] => !(is_short(name) || self.at(end) == '.' && self.at(end + 1).is_ascii_digit()),
            // 120km2, 1920x1080, 31Jan2024.
            [digits, [_, 'm'], ['2' | '3']] if digits[0].is_ascii_digit() => false,
            [digits, between, last] if digits[0].is_ascii_digit() => {
                last.len() > 4 || between.len() > 1 && numerals::month(&String::from_iter(between)).is_none()
            }
            // USD12bn, RMB500million.
            [name, _, unit] => !is_short(name) || unit.len() > 2 && !is_scale(unit),
            _ => true,
        };
        is_code.then_some(end)
    }

    /// The figure that starts here: its end, its readings and whether it is a claim.
    fn figure(&self, start: usize) -> Option<(usize, Vec<Reading>, bool)> {
        let first = self.at(start);
        if first == '百' {
            let (end, readings, _) = self.figure(self.takes(start, "百分之").filter(|&end| self.at(end) != '百')?)?;
            return Some((end, with_unit(readings, Unit::Percent), true));
        }
        if first.is_ascii_digit() {
            let (digits_end, readings) = self.digits(start);
            let (end, readings) = self.units(digits_end, readings, MOST_SCALES);
            return Some((end, readings, !self.is_label(start, digits_end)));
        }
        let (number_end, reading) = if first.is_ascii_alphabetic() {
            let word = self.word(start);
            let Some(spelt) = self.english(start) else {
                let share =
                    numerals::share(&word).map(|share| Reading { unit: Unit::Percent, ..Reading::exact(share, 1.0) });
                let implied = numerals::implied(&word).map(|value| Reading::exact(value, 1.0));
                let readings: Vec<Reading> = share.into_iter().chain(implied).collect();
                return (!readings.is_empty()).then_some((start + word.len(), readings, false));
            };
            spelt
        } else {
            let (value, step, length) = numerals::chinese(self.text.get(start..).filter(|_| is_unspaced(first))?)?;
            (start + length, Reading::exact(value, step))
        };
        let (end, readings) = self.units(number_end, vec![reading], MOST_SCALES);
        // Small numbers in words are mostly figures of speech: "one of", "十分", "一一".
        let has_place = self.text[start..end].iter().any(|c| "十百千万亿".contains(*c) || c.is_ascii());
        let is_claim =
            readings.iter().any(|reading| reading.unit == Unit::Percent || reading.value > 10.0 && has_place);
        Some((end, readings, is_claim))
    }

    /// Numbering, a footnote or citation mark, or part of a name such as `Q3`, `S12`, `v1.2` or `notes-2.md`.
    fn is_label(&self, start: usize, end: usize) -> bool {
        let line_start = self.text[..start].iter().rev().take_while(|c| " #*>(".contains(**c)).count();
        let is_numbering = self.before(start - line_start) == '\n' && ".);".contains(self.at(end)) && end - start <= 2;
        let is_mark = self.before(start) == '[' && self.at(end) == ']';
        let word_start =
            start - self.text[..start].iter().rev().take(8).take_while(|c| c.is_ascii_alphabetic()).count();
        let prefix: String = self.text[word_start..start].iter().collect();
        let is_name = !["", "usd", "eur", "gbp", "rmb", "cny"].contains(&prefix.as_str()) || self.before(start) == '_';
        let token_end = end
            + self.text[end..]
                .iter()
                .take(LONGEST_NAME)
                .take_while(|c| c.is_ascii_alphanumeric() || "-_/".contains(**c))
                .count();
        let is_file =
            self.at(token_end) == '.' && (2..=4).contains(&self.word((token_end + 1).min(self.text.len())).len());
        is_numbering || is_mark || is_name || is_file
    }

    /// Digits with separators. `1.234` and `1,234` can each be read two ways, and `1,2` may be two numbers.
    fn digits(&self, start: usize) -> (usize, Vec<Reading>) {
        let digit_run = |from| self.run(from, |c| c.is_ascii_digit());
        let mut end = digit_run(start);
        let mut groups = vec![self.text[start..end].iter().collect::<String>()];
        let mut marks = Vec::new();
        while self.at(end + 1).is_ascii_digit() && groups.len() < 8 + usize::from(self.at(end) == '.') {
            let (mark, next) = (self.at(end), digit_run(end + 1));
            let is_spacing = " '\u{a0}\u{202f}\u{2009}".contains(mark) && next - end == 4 && groups[0].len() <= 3;
            if !(".,".contains(mark) || is_spacing) {
                break;
            }
            marks.push(mark);
            groups.push(self.text[end + 1..next].iter().collect());
            end = next;
        }
        let grouped = |groups: &[String], marks: &[char]| {
            marks.is_empty()
                || groups[0].len() <= 3
                    && !groups[0].starts_with('0')
                    && groups[1..].iter().all(|group| group.len() == 3)
                    && marks.iter().all(|mark| *mark == marks[0])
        };
        let mut readings = Vec::new();
        if grouped(&groups, &marks) && marks != ['.'] {
            readings.push(decimal(&groups.concat(), "", marks.is_empty()));
        } else if let (Some((point, inner)), Some((fraction, whole))) = (marks.split_last(), groups.split_last())
            && ".,".contains(*point)
            && !inner.contains(point)
            && grouped(whole, inner)
        {
            readings.push(decimal(&whole.concat(), fraction, false));
        }
        // Cells of a CSV row, numbers side by side, or the parts of a version.
        let is_in_row = self.before(start) == ',' && marks.contains(&',');
        if readings.is_empty()
            || is_in_row
            || marks.contains(&' ')
            || marks.last() == Some(&',') && !grouped(&groups, &marks)
        {
            let joined: String = self.text[start..end].iter().collect();
            for cell in joined.split([',', ' ']) {
                let (whole, fraction) = cell.split_once('.').unwrap_or((cell, ""));
                let fraction = fraction.split('.').next().unwrap_or_default();
                readings.push(Reading { unit: Unit::Cell, ..decimal(whole, fraction, true) });
            }
        }
        (end, readings)
    }

    fn english(&self, start: usize) -> Option<(usize, Reading)> {
        let word = self.word(start);
        let (mut end, mut value) = (start + word.len(), numerals::english(&word)?);
        if value >= 20.0 && "- ".contains(self.at(end)) {
            let next = self.word(end + 1);
            if let Some(ones) = numerals::english(&next).filter(|ones| *ones < 10.0) {
                (end, value) = (end + 1 + next.len(), value + ones);
            }
        }
        Some((end, decimal(&value.to_string(), "", true)))
    }

    /// Applies what follows a number: a scale, a percent sign, or nothing at all.
    fn units(&self, from: usize, readings: Vec<Reading>, scales_left: usize) -> (usize, Vec<Reading>) {
        if let Some(end) = self.takes_any(from, &cues::PERCENT) {
            return (end, with_unit(readings, Unit::Percent));
        }
        let scaled =
            |readings: &[Reading], scale: f64| readings.iter().map(|reading| reading.times(scale)).collect::<Vec<_>>();
        if self.at(from) == '成' && readings[0].value < 10.0 && !"不变员立本功果为了".contains(self.at(from + 1))
        {
            return (from + 1, with_unit(scaled(&readings, 10.0), Unit::Percent));
        }
        let past_more = from + usize::from("多余".contains(self.at(from)));
        let scale = |scales: &[(&str, f64)]| {
            scales.iter().find_map(|(name, scale)| Some((self.takes(past_more, name)?, *scale)))
        };
        if let Some((end, scale)) = scale(&numerals::SCALES)
            .filter(|_| scales_left > 0 && self.takes_any(from, &numerals::NOT_SCALES).is_none())
        {
            let (end, readings) = self.units(end, scaled(&readings, scale), scales_left - 1);
            // 1亿2000万 is one figure.
            let rest = (self.at(end).is_ascii_digit() && !self.before(end).is_ascii()).then(|| self.digits(end));
            return match rest.map(|(end, rest)| self.units(end, rest, scales_left - 1)) {
                Some((end, rest)) if rest[0].value < scale => {
                    (end, vec![Reading { value: readings[0].value + rest[0].value, ..rest[0] }])
                }
                _ => (end, with_unit(readings, Unit::Plain)),
            };
        }
        if let Some((end, scale)) = scale(&numerals::DOUBTFUL_SCALES) {
            return (end, [readings.clone(), scaled(&readings, scale)].concat());
        }
        let stands_alone = "|,\t\n\r".contains(self.at(self.run(from, |c| c == ' ')));
        (from, if stands_alone { with_unit(readings, Unit::Cell) } else { readings })
    }
}

fn with_unit(readings: Vec<Reading>, unit: Unit) -> Vec<Reading> {
    readings.into_iter().map(|reading| Reading { unit, ..reading }).collect()
}

fn decimal(whole: &str, fraction: &str, may_be_year: bool) -> Reading {
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    let value = format!("{whole}.{fraction}0").parse().unwrap_or(0.0);
    let step = 10f64.powi(-(fraction.len().min(30) as i32));
    let significant = whole.trim_end_matches('0').len();
    if !fraction.is_empty() || significant == 0 || may_be_year && (1800.0..2200.0).contains(&value) {
        return Reading::exact(value, step);
    }
    let rough_step = 10f64.powi((whole.len() - significant).min(30) as i32);
    // "500" and "120" with no "about" are not 530 and 124, but "1,200" and "50,000" are plainly rounded.
    let step = match (whole.len(), significant) {
        (..=3, _) => 1.0,
        (_, 1) => rough_step / 10.0,
        _ => rough_step,
    };
    Reading { step, rough_step, ..Reading::exact(value, step) }
}
