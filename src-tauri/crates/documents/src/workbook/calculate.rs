//! Works out formulas, so that previews and other readers see their values before Excel has opened the file.
//!
//! Invariant: a value is Excel's or is absent. Whatever is not certain is [`Stop::Unknown`].

use std::cell::{Cell as Counter, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use super::formula::{Area, Formula, Position};

/// How many cells may be visited in all. Formulas beyond that are left to Excel.
const WORK_LIMIT: usize = 20_000_000;
pub const MAX_DEPTH: usize = 4000;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Empty,
    Number(f64),
    Text(String),
    Bool(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// Such as `#DIV/0!`.
    Error(&'static str),
    Circular,
    Unknown,
}

pub type Outcome<T = Value> = Result<T, Stop>;

pub enum Cell {
    Fixed(Outcome),
    Formula(Formula),
}

#[derive(Default)]
pub struct Book {
    pub sheets: Vec<(String, BTreeMap<Position, Cell>)>,
    /// By name, in capitals.
    pub names: HashMap<String, Formula>,
    /// Whether dates count from 1904, which the date functions here do not allow for.
    pub old_mac_dates: bool,
    known: RefCell<HashMap<(usize, Position), Outcome>>,
    work: Counter<usize>,
    depth: Counter<usize>,
}

/// The values of a rectangle of cells, row by row.
pub struct Grid {
    pub width: usize,
    pub values: Vec<Outcome>,
}

impl Value {
    pub fn number(&self) -> Outcome<f64> {
        match self {
            Self::Empty => Ok(0.0),
            Self::Number(number) => Ok(*number),
            Self::Bool(truth) => Ok(f64::from(*truth)),
            // Whether "1,5" or "3 May" counts as a number depends on the reader's locale.
            Self::Text(text) if text.contains(|c: char| c.is_ascii_digit()) => Err(Stop::Unknown),
            Self::Text(_) => Err(Stop::Error("#VALUE!")),
        }
    }

    pub fn text(&self) -> Outcome<String> {
        match self {
            Self::Empty => Ok(String::new()),
            Self::Text(text) => Ok(text.clone()),
            Self::Number(number) if *number == 0.0 || (1e-4..1e15).contains(&number.abs()) => {
                Ok(shown(*number).to_string())
            }
            _ => Err(Stop::Unknown),
        }
    }

    /// Numbers sort before text, and text before truth values. Case is ignored.
    pub fn compare(&self, other: &Self) -> Ordering {
        let key = |value: &Self, beside: &Self| match (value, beside) {
            (Self::Number(number), _) => (0, shown(*number), String::new()),
            (Self::Text(text), _) => (1, 0.0, text.to_lowercase()),
            (Self::Bool(truth), _) => (2, f64::from(*truth), String::new()),
            (Self::Empty, Self::Text(_)) => (1, 0.0, String::new()),
            (Self::Empty, Self::Bool(_)) => (2, 0.0, String::new()),
            (Self::Empty, _) => (0, 0.0, String::new()),
        };
        key(self, other).partial_cmp(&key(other, self)).unwrap_or(Ordering::Equal)
    }
}

/// A number at the 15 significant digits that Excel keeps.
pub fn shown(number: f64) -> f64 {
    if number.fract() == 0.0 { number + 0.0 } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

pub fn holds(operator: &str, order: Ordering) -> bool {
    operator.contains(match order {
        Ordering::Less => '<',
        Ordering::Equal => '=',
        Ordering::Greater => '>',
    })
}

pub fn finite(number: f64) -> Outcome {
    if number.is_finite() { Ok(Value::Number(number)) } else { Err(Stop::Error("#NUM!")) }
}

pub fn divide(dividend: f64, divisor: f64) -> Outcome {
    if divisor == 0.0 { Err(Stop::Error("#DIV/0!")) } else { finite(dividend / divisor) }
}

impl Book {
    /// The sheet that an area is on, seen from the sheet `from`.
    pub fn sheet_of(&self, area: &Area, from: usize) -> Option<usize> {
        let Some(wanted) = &area.sheet else { return Some(from) };
        self.sheets.iter().position(|(name, _)| name.to_lowercase() == wanted.to_lowercase())
    }

    pub fn value(&self, sheet: usize, position: Position) -> Outcome {
        let formula = match self.sheets[sheet].1.get(&position) {
            None => return Ok(Value::Empty),
            Some(Cell::Fixed(outcome)) => return outcome.clone(),
            Some(Cell::Formula(formula)) => formula,
        };
        if let Some(known) = self.known.borrow().get(&(sheet, position)) {
            return known.clone();
        }
        if self.depth.get() >= MAX_DEPTH {
            return Err(Stop::Unknown);
        }
        // Whatever asks for this cell before it is worked out is part of a circle.
        self.known.borrow_mut().insert((sheet, position), Err(Stop::Circular));
        self.depth.update(|depth| depth + 1);
        let outcome =
            self.evaluate(formula, sheet).map(|value| if value == Value::Empty { Value::Number(0.0) } else { value });
        self.depth.update(|depth| depth - 1);
        self.known.borrow_mut().insert((sheet, position), outcome.clone());
        outcome
    }

    pub fn evaluate(&self, formula: &Formula, sheet: usize) -> Outcome {
        match self.named(formula) {
            Formula::Number(number) => finite(*number),
            Formula::Text(text) => Ok(Value::Text(text.clone())),
            Formula::Name(name) if name == "TRUE" || name == "FALSE" => Ok(Value::Bool(name == "TRUE")),
            Formula::Area(area) if area.first == area.last => {
                self.value(self.sheet_of(area, sheet).ok_or(Stop::Unknown)?, area.first)
            }
            Formula::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0], sheet)?, self.evaluate(&operands[1], sheet)?);
                match *operator {
                    "&" => Ok(Value::Text(left.text()? + &right.text()?)),
                    "+" => finite(left.number()? + right.number()?),
                    "-" => finite(left.number()? - right.number()?),
                    "*" => finite(left.number()? * right.number()?),
                    "/" => divide(left.number()?, right.number()?),
                    "^" => finite(left.number()?.powf(right.number()?)),
                    // Excel orders text by the reader's locale.
                    "<" | "<=" | ">" | ">=" if matches!((&left, &right), (Value::Text(_), Value::Text(_))) => {
                        Err(Stop::Unknown)
                    }
                    comparison => Ok(Value::Bool(holds(comparison, left.compare(&right)))),
                }
            }
            Formula::Call(name, arguments) => super::functions::Call { book: self, sheet, arguments }.run(name),
            Formula::Name(_) | Formula::Area(_) | Formula::Opaque => Err(Stop::Unknown),
        }
    }

    /// What a defined name stands for, if that is a range or a number.
    pub fn named<'a>(&'a self, formula: &'a Formula) -> &'a Formula {
        let Formula::Name(name) = formula else { return formula };
        self.names
            .get(name)
            .filter(|meaning| matches!(meaning, Formula::Area(_) | Formula::Number(_)))
            .unwrap_or(formula)
    }

    /// Rows below the last used one of the whole book are left out, so ranges of one shape stay of one shape.
    pub fn grid(&self, formula: &Formula, sheet: usize) -> Outcome<Grid> {
        let Formula::Area(area) = self.named(formula) else { return Err(Stop::Unknown) };
        let sheet = self.sheet_of(area, sheet).ok_or(Stop::Unknown)?;
        let used_rows =
            self.sheets.iter().filter_map(|(_, cells)| Some(cells.last_key_value()?.0.0)).max().unwrap_or_default();
        let (rows, columns) = (area.first.0..=area.last.0.min(area.first.0 + used_rows), area.first.1..=area.last.1);
        let width = columns.clone().count();
        self.spend(rows.clone().count() * width)?;
        let values = rows.flat_map(|row| columns.clone().map(move |column| self.value(sheet, (row, column))));
        Ok(Grid { width, values: values.collect() })
    }

    /// Renews the allowance of work.
    pub fn rest(&self) {
        self.work.set(0);
    }

    pub fn spend(&self, cells: usize) -> Outcome<()> {
        // One vast range does not use up the allowance of the rest.
        if cells > WORK_LIMIT / 10 || self.work.get() > WORK_LIMIT {
            return Err(Stop::Unknown);
        }
        self.work.update(|work| work + cells);
        Ok(())
    }
}
