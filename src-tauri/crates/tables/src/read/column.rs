//! Decides what a column holds from all of its cells, and stores it compactly.

use anyhow::{Result, bail};
use rusqlite::types::ValueRef;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::date::{self, Order};
use super::number::{self, Mark, Reading};
use super::workbook::UNCALCULATED;

const SAMPLE: usize = 1000;

/// A column's cells as written.
#[derive(Default)]
pub struct Cells {
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub fn without(&self, dropped: &[usize]) -> Self {
        let mut kept = Self::default();
        self.iter()
            .enumerate()
            .filter(|(index, _)| dropped.binary_search(index).is_err())
            .for_each(|(_, cell)| kept.push(cell));
        kept
    }

    #[inline]
    fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |previous| self.ends[previous] as usize)..self.ends[index] as usize]
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    /// Whether at least half of the values, judged by an even sample, are of some kind.
    fn are_mostly(&self, is_of_kind: impl Fn(&str) -> bool) -> bool {
        let mut sample: Vec<&str> = match self.ends.len() {
            ..=SAMPLE => self.iter().collect(),
            rows => (0..rows).step_by((rows / SAMPLE) | 1).map(|row| self.get(row)).collect(),
        };
        sample.retain(|cell| !number::is_missing(cell));
        if sample.len() < 20 {
            sample = self.iter().filter(|cell| !number::is_missing(cell)).take(SAMPLE).collect();
        }
        !sample.is_empty() && sample.iter().filter(|cell| is_of_kind(cell)).count() * 2 >= sample.len()
    }
}

/// What is known of the file's habits, for cells that could be read in two ways.
#[derive(Clone, Copy)]
pub struct Habits {
    pub told_decimal: Option<Mark>,
    pub shown_decimal: Option<Mark>,
    pub separator: u8,
    pub date_order: Option<Order>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Date,
    /// `true` and `false`, as text.
    Truth,
    Text,
}

pub struct Column {
    pub name: String,
    pub kind: Kind,
    pub unit: Option<String>,
    /// What whoever uses the column must know.
    pub remark: Option<String>,
    /// Empty, or one for each row, with NaN where the row has no number.
    numbers: Vec<f64>,
    /// Empty, or for each row its text's place in `texts`, counted from 1.
    codes: Vec<u32>,
    texts: Vec<String>,
}

impl Column {
    /// Fails if the cells could be read in two ways that give different values.
    pub fn infer(name: &str, cells: &Cells, habits: Habits) -> Result<Self> {
        if cells.text.contains(UNCALCULATED) {
            bail!(
                "Column \"{name}\" has formulas whose results were never saved. Open the workbook in a spreadsheet program and save it, or compute the column in SQL"
            );
        }
        if cells.are_mostly(|cell| number::parse(cell).is_some()) {
            return Self::of_numbers(name, cells, habits);
        }
        let mut text = Self::of_text(name, cells);
        if text.has_text()
            && text.texts.iter().all(|text| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false"))
        {
            text.texts.iter_mut().for_each(|text| text.make_ascii_lowercase());
            return Ok(Self { kind: Kind::Truth, ..text });
        }
        if cells.are_mostly(|cell| date::parse(cell).is_some()) { text.into_dates(habits.date_order) } else { Ok(text) }
    }

    pub fn of_text(name: &str, cells: &Cells) -> Self {
        Self::coded(name, cells.iter())
    }

    fn coded<'a>(name: &str, cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut known, mut texts) = (FxHashMap::from_iter([("", 0)]), Vec::new());
        let code = |cell| {
            *known.entry(cell).or_insert_with(|| {
                texts.push(tidy(cell));
                texts.len() as u32
            })
        };
        let codes = cells.map(code).collect();
        Self { name: name.to_owned(), kind: Kind::Text, unit: None, remark: None, numbers: Vec::new(), codes, texts }
    }

    fn of_numbers(name: &str, cells: &Cells, habits: Habits) -> Result<Self> {
        let mut numbers = Vec::with_capacity(cells.ends.len());
        let (mut unit, mut shown, mut doubts, mut strays) = (None::<String>, [false; 2], Vec::new(), 0);
        let (mut has_bare, mut largest_without_unit) = (false, 0.0f64);
        for (index, cell) in cells.iter().enumerate() {
            let Some((reading, own_unit)) = number::parse(cell) else {
                strays += usize::from(!number::is_missing(cell));
                numbers.push(f64::NAN);
                continue;
            };
            let has_unit = own_unit.is_some();
            if let Some(own) = own_unit {
                let first = unit.get_or_insert_with(|| own.clone());
                if *first != own {
                    let remark = format!("\"{name}\" mixes the units {first} and {own}, so it is text.");
                    return Ok(Self { remark: Some(remark), ..Self::of_text(name, cells) });
                }
            }
            match reading {
                Reading::Bare(_) => has_bare = true,
                Reading::Shows(_, mark) => shown[mark as usize] = true,
                Reading::Either(_, mark) => doubts.push((index as u32, mark)),
                Reading::Code => {}
            }
            let (Reading::Bare(number) | Reading::Shows(number, _) | Reading::Either(number, _)) = reading else {
                return Ok(Self::of_text(name, cells));
            };
            numbers.push(number);
            if !has_unit {
                largest_without_unit = largest_without_unit.max(number.abs());
            }
        }
        if unit.as_deref() == Some("%") && largest_without_unit > 1.0 {
            let remark = format!("\"{name}\" mixes percentages and plain numbers, so it is text.");
            return Ok(Self { remark: Some(remark), ..Self::of_text(name, cells) });
        }
        if let Some(&(index, mark)) = doubts.first() {
            let shown =
                [Mark::Point, Mark::Comma].into_iter().find(|mark| shown[*mark as usize] && !shown[1 - *mark as usize]);
            let Some(decimal) = shown.or(habits.told_decimal).or_else(|| usual_decimal(mark, has_bare, habits)) else {
                let cell = cells.get(index as usize);
                bail!(
                    "In column \"{name}\", the mark in {cell} could set off decimals or thousands. Pass decimal: \".\" or \",\" to say which one marks decimals"
                );
            };
            for (index, mark) in doubts {
                let number = &mut numbers[index as usize];
                *number = Reading::Either(*number, mark).value(decimal).unwrap_or(*number);
            }
        }

        let is_stray = |(cell, number): (_, &f64)| if number.is_nan() && !number::is_missing(cell) { cell } else { "" };
        let mut column =
            Self::coded(name, cells.iter().zip(&numbers).map(is_stray).take(if strays > 0 { usize::MAX } else { 0 }));
        if let Some(example) = column.texts.first() {
            column.remark = Some(format!(
                "\"{name}\" has {strays} cell(s) of text among its numbers, such as '{}'. Leave them out with typeof(\"{name}\") != 'text'.",
                excerpt(example)
            ));
        } else if unit.as_deref() == Some("%") {
            column.remark = Some(format!("\"{name}\" is read as fractions: 5% is 0.05."));
        } else if let Some(dates) = counted_dates(name, &numbers) {
            return Ok(Self { kind: Kind::Date, ..Self::coded(name, dates.iter().map(String::as_str)) });
        }
        Ok(Self { kind: Kind::Number, unit, numbers, ..column })
    }

    fn into_dates(mut self, told: Option<Order>) -> Result<Self> {
        let name = &self.name;
        let dates: Vec<_> = self.texts.iter().map(|text| date::parse(text)).collect();
        let example = |test: &dyn Fn(&date::Date) -> bool| {
            dates.iter().position(|date| date.as_ref().is_some_and(test)).map(|index| &self.texts[index])
        };
        let doubtful = example(&|date| {
            date.day_first.is_some() && date.month_first.is_some() && date.day_first != date.month_first
        });
        let order = match (
            example(&|date| date.month_first.is_none()),
            example(&|date| date.day_first.is_none()),
            told,
            doubtful,
        ) {
            (Some(_), None, ..) | (.., None) => Order::Dmy,
            (None, Some(_), ..) => Order::Mdy,
            (_, _, Some(order), _) => order,
            (.., Some(cell)) => {
                bail!(
                    "In column \"{name}\", {cell} could have the day or the month first. Pass date_order: \"dmy\" or \"mdy\""
                )
            }
        };
        let mut stray = None;
        for (text, date) in self.texts.iter_mut().zip(&dates) {
            match date
                .as_ref()
                .and_then(|date| date.under(order).or(date.day_first.as_ref()).or(date.month_first.as_ref()))
            {
                Some(iso) => text.clone_from(iso),
                None if number::is_missing(text) => text.clear(),
                None => drop(stray.get_or_insert_with(|| excerpt(text))),
            }
        }
        self.remark = stray.map(|text| format!("\"{name}\" has text among its dates, such as '{text}'."));
        Ok(Self { kind: Kind::Date, ..self })
    }

    #[inline]
    pub fn get(&self, row: usize) -> ValueRef<'_> {
        match self.numbers.get(row) {
            Some(number) if *number == (*number as i64) as f64 => ValueRef::Integer(*number as i64),
            Some(number) if !number.is_nan() => ValueRef::Real(*number),
            _ => self.text(row).map_or(ValueRef::Null, |text| ValueRef::Text(text.as_bytes())),
        }
    }

    pub fn number(&self, row: usize) -> Option<f64> {
        self.numbers.get(row).copied().filter(|number| !number.is_nan())
    }

    #[inline]
    pub fn text(&self, row: usize) -> Option<&str> {
        let index = self.codes.get(row)?.checked_sub(1)?;
        Some(self.texts[index as usize].as_str()).filter(|text| !text.is_empty())
    }

    /// Brings scattered rows into the processor's cache together. One by one, each would be a wait of its own.
    pub fn warm(&self, rows: &[u32]) {
        let bits = |row: usize| {
            self.numbers.get(row).map_or(0, |number| number.to_bits())
                ^ self.codes.get(row).map_or(0, |code| u64::from(*code))
        };
        std::hint::black_box(rows.iter().fold(0, |all, row| all ^ bits(*row as usize)));
    }

    pub fn has_text(&self) -> bool {
        !self.texts.is_empty()
    }

    /// Each row's rank in SQLite's order (nulls, numbers, text), and how many ranks there are.
    pub fn ranks(&self) -> (Vec<u32>, usize) {
        // Adding zero turns -0 into 0.
        let key = |number: f64| (number + 0.0).to_bits().rotate_right(40);
        let mut number_ranks: FxHashMap<u64, u32> =
            self.numbers.iter().filter(|number| !number.is_nan()).map(|number| (key(*number), 0)).collect();
        let mut numbers: Vec<f64> = number_ranks.keys().map(|key| f64::from_bits(key.rotate_left(40))).collect();
        numbers.sort_unstable_by(f64::total_cmp);
        number_ranks.extend(numbers.iter().map(|number| key(*number)).zip(1..));

        let mut by_text: Vec<usize> = (0..self.texts.len()).filter(|index| !self.texts[*index].is_empty()).collect();
        by_text.sort_unstable_by_key(|index| &self.texts[*index]);
        let (mut text_ranks, mut rank) = (vec![0; self.texts.len() + 1], numbers.len() as u32);
        for equals in by_text.chunk_by(|one, other| self.texts[*one] == self.texts[*other]) {
            rank += 1;
            equals.iter().for_each(|index| text_ranks[index + 1] = rank);
        }
        let rank_of = |row| match self.number(row) {
            Some(number) => number_ranks[&key(number)],
            None => text_ranks[self.codes.get(row).map_or(0, |code| *code as usize)],
        };
        ((0..self.numbers.len().max(self.codes.len())).map(rank_of).collect(), rank as usize + 1)
    }
}

/// The decimal mark of a column in which every mark has three digits after it, if custom settles it.
fn usual_decimal(mark: Mark, has_bare: bool, habits: Habits) -> Option<Mark> {
    match (habits.separator, mark, has_bare) {
        _ if habits.shown_decimal.is_some() => habits.shown_decimal,
        (b',', ..) => Some(Mark::Point),
        (b';', Mark::Comma, false) => Some(Mark::Comma),
        (b';', ..) => None,
        (_, Mark::Point, false) | (_, Mark::Comma, true) => Some(Mark::Point),
        _ => None,
    }
}

fn counted_dates(name: &str, numbers: &[f64]) -> Option<Vec<String>> {
    let name = name.to_lowercase();
    let is_named_so = name.ends_with("日期")
        || ["day", "when", "时间"].contains(&name.as_str())
        || (name.split([' ', '_']).any(|word| word == "date" || word == "datum") && !name.contains("to"));
    is_named_so.then(|| {
        numbers
            .iter()
            .map(|number| if number.is_nan() { Some(String::new()) } else { date::from_number(*number) })
            .collect()
    })?
}

/// Undoes what spreadsheets do to keep text as text, and spells accents and spaces in one way.
fn tidy(cell: &str) -> String {
    let guarded = cell
        .strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']) || rest.bytes().all(|byte| byte.is_ascii_digit()));
    let cell = guarded.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell);
    if cell.is_ascii() { cell.to_owned() } else { cell.replace('\u{a0}', " ").nfc().collect() }
}

pub fn excerpt(text: &str) -> String {
    if text.chars().count() <= 40 { text.to_owned() } else { text.chars().take(39).chain(['…']).collect() }
}
