//! A workbook that someone else saved, and which of its formulas a change reaches.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, Reader, SheetType, Xlsx, open_workbook};

use super::MAX_CELLS;
use super::calculate::{Book, Cell, Outcome, Stop, Value};
use super::entry::is_date_format;
use super::formula::{Formula, Position};

/// What these read cannot be told from their arguments.
const ROVING_FUNCTIONS: [&str; 2] = ["INDIRECT", "OFFSET"];

type Place = (usize, Position);

#[derive(Default)]
pub struct Existing {
    pub book: Book,
    /// Each formula's text, and the value that the file has for it.
    formulas: BTreeMap<Place, (String, Outcome)>,
    dates: HashSet<Place>,
}

impl Existing {
    pub fn load(path: &Path) -> Result<Self> {
        let mut workbook: Xlsx<_> = open_workbook(path).context("The workbook is damaged")?;
        let (mut existing, mut count) = (Self::default(), 0);
        existing.book.old_mac_dates = workbook.has_1904_epoch();
        for (name, meaning) in workbook.defined_names() {
            // A name that is defined on several sheets means something else on each.
            let entry = existing.book.names.entry(name.to_uppercase()).and_modify(|known| *known = Formula::Opaque);
            entry.or_insert(Formula::parse(meaning).unwrap_or(Formula::Opaque));
        }
        for sheet in workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let (mut reader, mut cells) = (workbook.worksheet_cells_reader(&sheet.name)?, BTreeMap::new());
            while let Some(cell) = reader.next_cell_with_formula()? {
                let place = (existing.book.sheets.len(), cell.pos);
                if matches!(cell.value, DataRef::DateTime(_)) {
                    existing.dates.insert(place);
                }
                match (cell.formula, outcome(cell.value)) {
                    (Some(text), value) => {
                        cells.insert(
                            cell.pos,
                            Cell::Formula(Formula::parse(&text).unwrap_or(Formula::Name(String::new()))),
                        );
                        existing.formulas.insert(place, (text, value));
                    }
                    (None, Ok(Value::Empty)) => continue,
                    (None, value) => drop(cells.insert(cell.pos, Cell::Fixed(value))),
                }
                count += 1;
                ensure!(count <= MAX_CELLS, "The workbook has more than {MAX_CELLS} cells, the limit for editing.");
            }
            drop(reader);
            // A blank form has its dates' formats, and no dates yet.
            let (mut reader, index) = (workbook.worksheet_cells_reader(&sheet.name)?, existing.book.sheets.len());
            let is_date: Vec<bool> = (reader.styles().iter())
                .map(|style| style.number_format.as_ref().is_some_and(|format| is_date_format(&format.format_code)))
                .collect();
            while is_date.contains(&true)
                && let Some((row, column, style)) = reader.next_style_id()?
            {
                existing.dates.extend((is_date.get(style) == Some(&true)).then_some((index, (row, column))));
            }
            existing.book.sheets.push((sheet.name, cells));
        }
        Ok(existing)
    }

    /// A workbook with one sheet needs no name.
    pub fn sheet_index(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<_> = self.book.sheets.iter().map(|(name, _)| name.as_str()).collect();
        let found = names
            .iter()
            .position(|own| name.map_or(names.len() == 1, |name| own.to_lowercase() == name.to_lowercase()));
        found.with_context(|| format!("`sheet` must be one of: {}.", names.join(", ")))
    }

    pub fn formula(&self, sheet: usize, at: Position) -> &str {
        self.formulas.get(&(sheet, at)).map_or("", |(text, _)| text)
    }

    /// Whether this cell, or the last used one above it, is a date.
    pub fn holds_dates(&self, sheet: usize, (row, column): Position) -> bool {
        let used = || self.book.sheets[sheet].1.range(..=(row, column)).rev().find(|(at, _)| at.1 == column);
        self.dates.contains(&(sheet, (row, column))) || used().is_some_and(|(&at, _)| self.dates.contains(&(sheet, at)))
    }

    /// How many days after Excel's usual day 0 this workbook's own is.
    pub fn date_offset(&self) -> f64 {
        if self.book.old_mac_dates { 1462.0 } else { 0.0 }
    }

    /// Sets cells, and returns the formulas that may now have other values. The rest keep those in the file.
    pub fn change(&mut self, cells: impl Iterator<Item = (usize, Position, Cell)>) -> Vec<Place> {
        let mut reached = HashMap::new();
        for (sheet, at, cell) in cells {
            self.book.sheets[sheet].1.insert(at, cell);
            self.formulas.remove(&(sheet, at));
            reached.insert((sheet, at), true);
        }
        let dependents: Vec<_> =
            self.formulas.keys().copied().filter(|&place| self.is_reached(place, &mut reached, 0)).collect();
        for (place, (_, value)) in &self.formulas {
            if !reached[place] && *value != Ok(Value::Empty) {
                self.book.sheets[place.0].1.insert(place.1, Cell::Fixed(value.clone()));
            }
        }
        self.book.rest();
        dependents
    }

    /// In doubt, a formula counts as reached.
    fn is_reached(&self, place: Place, known: &mut HashMap<Place, bool>, depth: usize) -> bool {
        if let Some(&answer) = known.get(&place) {
            return answer;
        }
        let Some(Cell::Formula(formula)) = self.book.sheets[place.0].1.get(&place.1) else { return false };
        known.insert(place, true);
        let reaches = |part| match self.book.named(part) {
            Formula::Area(area) => self.book.sheet_of(area, place.0).is_none_or(|sheet| {
                let mut cells = self.book.sheets[sheet].1.range(area.first..=area.last);
                cells.any(|(&at, _)| {
                    self.book.spend(1).is_err() || area.contains(at) && self.is_reached((sheet, at), known, depth + 1)
                })
            }),
            Formula::Name(name) => name != "TRUE" && name != "FALSE",
            Formula::Call(name, _) => ROVING_FUNCTIONS.contains(&name.as_str()),
            _ => false,
        };
        let answer = depth > super::calculate::MAX_DEPTH || formula.parts().into_iter().any(reaches);
        known.insert(place, answer);
        answer
    }
}

fn outcome(data: DataRef) -> Outcome {
    Ok(match data {
        DataRef::Empty => Value::Empty,
        DataRef::Int(number) => Value::Number(number as f64),
        DataRef::Float(number) => Value::Number(number),
        DataRef::DateTime(moment) => Value::Number(moment.as_f64()),
        DataRef::String(text) => Value::Text(text),
        DataRef::SharedString(text) => Value::Text(text.to_owned()),
        DataRef::Bool(truth) => Value::Bool(truth),
        _ => return Err(Stop::Unknown),
    })
}
