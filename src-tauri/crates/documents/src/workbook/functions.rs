//! The worksheet functions that everyday workbooks use.

use chrono::{Datelike, NaiveDate, TimeDelta};

use super::calculate::{Book, Grid, Outcome, Stop, Value, divide, finite, holds, shown};
use super::formula::Formula;

/// Day 0 of Excel's calendar, for every date from March 1900.
pub const EPOCH: NaiveDate = NaiveDate::from_ymd_opt(1899, 12, 30).expect("the date exists");
const NOT_FOUND: Stop = Stop::Error("#N/A");

pub struct Call<'a> {
    pub book: &'a Book,
    pub sheet: usize,
    pub arguments: &'a [Formula],
}

impl Call<'_> {
    pub fn run(&self, name: &str) -> Outcome {
        let count = self.arguments.len();
        match (name, count) {
            ("SUM" | "AVERAGE" | "MIN" | "MAX" | "MEDIAN" | "STDEV" | "STDEV.S", 1..) => {
                summarise(name, self.numbers(0)?)
            }
            ("COUNT", 1) => self.count(|value| matches!(value, Ok(Value::Number(_)))),
            ("COUNTA", 1) => self.count(|value| *value != Ok(Value::Empty)),
            ("SUMPRODUCT", 1..) => self.sum_of_products(),
            ("COUNTIF", 2) | ("COUNTIFS", 2..) => {
                finite(self.matches(0, count)?.into_iter().filter(|&hit| hit).count() as f64)
            }
            ("SUMIF" | "AVERAGEIF", 2 | 3) => {
                self.summarise_where(&name[..name.len() - 2], if count == 3 { 2 } else { 0 }, self.matches(0, 2)?)
            }
            ("SUMIFS" | "AVERAGEIFS" | "MINIFS" | "MAXIFS", 3..) => {
                self.summarise_where(&name[..name.len() - 3], 0, self.matches(1, count)?)
            }
            ("IF", 2 | 3) if self.truth(0)? => self.value(1),
            ("IF", 2) => Ok(Value::Bool(false)),
            ("IF", 3) => self.value(2),
            ("IFERROR", 2) => {
                self.value(0).or_else(|stop| if let Stop::Error(_) = stop { self.value(1) } else { Err(stop) })
            }
            ("AND" | "OR", 1..) => {
                let truths = (0..count).map(|index| match self.value(index)? {
                    Value::Bool(truth) => Ok(truth),
                    _ => Err(Stop::Unknown),
                });
                let truths = truths.collect::<Outcome<Vec<_>>>()?;
                Ok(Value::Bool(if name == "AND" { !truths.contains(&false) } else { truths.contains(&true) }))
            }
            ("TRUE" | "FALSE", 0) => Ok(Value::Bool(name == "TRUE")),
            ("NOT", 1) => Ok(Value::Bool(!self.truth(0)?)),
            ("ROUND", 2) => self.round(f64::round),
            ("ROUNDDOWN", 2) => self.round(f64::trunc),
            ("ROUNDUP", 2) => self.round(|number| number.abs().ceil().copysign(number)),
            ("ABS", 1) => finite(self.number(0)?.abs()),
            ("INT", 1) => finite(shown(self.number(0)?).floor()),
            ("SQRT", 1) => finite(self.number(0)?.sqrt()),
            ("LN", 1) => finite(self.number(0)?.ln()),
            ("EXP", 1) => finite(self.number(0)?.exp()),
            ("POWER", 2) => finite(self.number(0)?.powf(self.number(1)?)),
            ("MOD", 2) => {
                let (dividend, divisor) = (self.number(0)?, self.number(1)?);
                finite(dividend - divisor * divide(dividend, divisor)?.number()?.floor())
            }
            ("PMT", 3) => match (self.number(0)?, self.number(1)?, self.number(2)?) {
                (0.0, periods, loan) => finite(-loan / periods),
                (rate, periods, loan) => finite(-loan * rate / (1.0 - (1.0 + rate).powf(-periods))),
            },
            ("NPV", 2..) => {
                let growth = 1.0 + self.number(0)?;
                finite((1..).zip(self.numbers(1)?).map(|(period, flow)| flow / growth.powi(period)).sum())
            }
            ("RANK" | "RANK.EQ", 2 | 3) => {
                let (number, all) = (self.number(0)?, numbers_in(self.grid(1)?.values)?);
                let ascending = count == 3 && self.truth(2)?;
                let ahead = all.iter().filter(|&&other| if ascending { other < number } else { other > number });
                if all.contains(&number) { finite(ahead.count() as f64 + 1.0) } else { Err(NOT_FOUND) }
            }
            _ => self.text_or_lookup(name, count),
        }
    }

    fn text_or_lookup(&self, name: &str, count: usize) -> Outcome {
        match (name, count) {
            ("CONCAT" | "CONCATENATE", 1..) => {
                (0..count).map(|index| self.value(index)?.text()).collect::<Outcome<_>>().map(Value::Text)
            }
            ("LEN", 1) => finite(self.value(0)?.text()?.encode_utf16().count() as f64),
            ("LEFT" | "RIGHT", 2) => {
                let letters: Vec<_> = self.value(0)?.text()?.chars().collect();
                let kept = self.index(1)?.min(letters.len());
                Ok(Value::Text(
                    if name == "LEFT" { &letters[..kept] } else { &letters[letters.len() - kept..] }.iter().collect(),
                ))
            }
            ("YEAR" | "MONTH" | "DAY", 1) if !self.book.old_mac_dates => {
                let days =
                    Some(self.number(0)?).filter(|days| (61.0..2_958_466.0).contains(days)).ok_or(Stop::Unknown)?;
                let date = EPOCH + TimeDelta::days(days as i64);
                finite(match name {
                    "YEAR" => date.year().into(),
                    "MONTH" => date.month().into(),
                    _ => date.day().into(),
                })
            }
            ("DATE", 3) if !self.book.old_mac_dates => {
                let date =
                    NaiveDate::from_ymd_opt(self.number(0)? as i32, self.number(1)? as u32, self.number(2)? as u32);
                finite((date.filter(|date| date.year() > 1900).ok_or(Stop::Unknown)? - EPOCH).num_days() as f64)
            }
            ("VLOOKUP", 4) if !self.truth(3)? => {
                let grid = self.grid(1)?;
                pick(&grid, self.find(grid.values.iter().step_by(grid.width))? + 1, self.index(2)?)
            }
            ("MATCH", 3) if self.number(2)? == 0.0 => finite(self.find(self.grid(1)?.values.iter())? as f64 + 1.0),
            ("XLOOKUP", 3 | 4) => match (self.grid(1)?, self.grid(2)?) {
                (keys, results) if keys.values.len() == results.values.len() => match self.find(keys.values.iter()) {
                    Err(NOT_FOUND) if count == 4 => self.value(0).and_then(|_| self.value(3)),
                    found => results.values[found?].clone(),
                },
                _ => Err(Stop::Unknown),
            },
            ("INDEX", 3) => pick(&self.grid(0)?, self.index(1)?, self.index(2)?),
            ("INDEX", 2) => match self.grid(0)? {
                column if column.width == 1 => pick(&column, self.index(1)?, 1),
                row if row.width == row.values.len() => pick(&row, 1, self.index(1)?),
                _ => Err(Stop::Unknown),
            },
            _ => Err(Stop::Unknown),
        }
    }

    fn value(&self, index: usize) -> Outcome {
        self.book.evaluate(&self.arguments[index], self.sheet)
    }

    fn number(&self, index: usize) -> Outcome<f64> {
        self.value(index)?.number()
    }

    fn truth(&self, index: usize) -> Outcome<bool> {
        match self.value(index)? {
            Value::Text(_) => Err(Stop::Unknown),
            value => Ok(value.number()? != 0.0),
        }
    }

    /// A count or a position, from 1.
    fn index(&self, index: usize) -> Outcome<usize> {
        Some(self.number(index)? as usize).filter(|&index| index > 0).ok_or(Stop::Unknown)
    }

    fn grid(&self, index: usize) -> Outcome<Grid> {
        self.book.grid(self.arguments.get(index).ok_or(Stop::Unknown)?, self.sheet)
    }

    /// The numbers in the arguments from `first` on. Text in ranges is passed over.
    fn numbers(&self, first: usize) -> Outcome<Vec<f64>> {
        let of = |index: usize| match self.book.named(&self.arguments[index]) {
            Formula::Area(_) => numbers_in(self.grid(index)?.values),
            _ => match self.value(index)? {
                Value::Number(number) => Ok(vec![number]),
                _ => Err(Stop::Unknown),
            },
        };
        Ok((first..self.arguments.len()).map(of).collect::<Outcome<Vec<_>>>()?.concat())
    }

    fn count(&self, counts: impl Fn(&Outcome) -> bool) -> Outcome {
        let values = self.grid(0)?.values;
        values.iter().try_for_each(settled)?;
        finite(values.iter().filter(|value| counts(value)).count() as f64)
    }

    fn round(&self, how: impl Fn(f64) -> f64) -> Outcome {
        let scale = 10_f64.powi(self.number(1)? as i32);
        finite(shown(how(shown(self.number(0)? * scale)) / scale))
    }

    fn sum_of_products(&self) -> Outcome {
        let grids = (0..self.arguments.len()).map(|index| self.grid(index)).collect::<Outcome<Vec<_>>>()?;
        let mut products = vec![1.0; grids[0].values.len()];
        for grid in &grids {
            if (grid.width, grid.values.len()) != (grids[0].width, products.len()) {
                return Err(Stop::Unknown);
            }
            for (product, value) in products.iter_mut().zip(&grid.values) {
                *product *= if let Value::Number(number) = value.clone()? { number } else { 0.0 };
            }
        }
        summarise("SUM", products)
    }

    /// For each cell, whether it meets all the pairs of range and criterion in arguments `from` to `to`.
    fn matches(&self, from: usize, to: usize) -> Outcome<Vec<bool>> {
        let mut hits = vec![true; self.grid(from)?.values.len()];
        for index in (from..to).step_by(2) {
            let values = self.grid(index)?.values;
            if values.len() != hits.len() || index + 1 == to {
                return Err(Stop::Unknown);
            }
            let (operator, wanted) = criterion(self.value(index + 1)?)?;
            for (hit, value) in hits.iter_mut().zip(values) {
                *hit &= match (value.map_err(|_| Stop::Unknown)?, &wanted) {
                    // Excel may take such text for the number.
                    (text @ Value::Text(_), Value::Number(_)) if text.number() == Err(Stop::Unknown) => {
                        return Err(Stop::Unknown);
                    }
                    (value, _) if same_kind(&value, &wanted) => holds(operator, value.compare(&wanted)),
                    _ => false,
                };
            }
        }
        Ok(hits)
    }

    fn summarise_where(&self, name: &str, range: usize, hits: Vec<bool>) -> Outcome {
        let values = self.grid(range)?.values;
        if values.len() != hits.len() {
            return Err(Stop::Unknown);
        }
        summarise(name, numbers_in(values.into_iter().zip(hits).filter_map(|(value, hit)| hit.then_some(value)))?)
    }

    /// Where the first argument occurs exactly, from 0.
    fn find<'a>(&self, keys: impl Iterator<Item = &'a Outcome>) -> Outcome<usize> {
        let wanted = self.value(0)?;
        if wanted == Value::Empty || wanted.text().is_ok_and(|text| text.contains(['*', '?', '~'])) {
            return Err(Stop::Unknown);
        }
        for (index, key) in keys.enumerate() {
            settled(key)?;
            if key.as_ref().is_ok_and(|key| same_kind(key, &wanted) && key.compare(&wanted).is_eq()) {
                return Ok(index);
            }
        }
        Err(NOT_FOUND)
    }
}

fn same_kind(one: &Value, two: &Value) -> bool {
    std::mem::discriminant(one) == std::mem::discriminant(two)
}

/// Passes values and Excel's errors, and stops at a cell that is not known.
fn settled(outcome: &Outcome) -> Outcome<()> {
    if let Err(stop @ (Stop::Unknown | Stop::Circular)) = outcome { Err(*stop) } else { Ok(()) }
}

/// Reads a condition such as `">100"` or `"North"`. Wildcards, dates and "not equal" are left to Excel.
fn criterion(value: Value) -> Outcome<(&'static str, Value)> {
    let text = match value {
        Value::Text(text) => text,
        Value::Empty => return Err(Stop::Unknown),
        exact => return Ok(("=", exact)),
    };
    let operator = [">=", "<=", ">", "<", "="].into_iter().find(|operator| text.starts_with(operator));
    let operand = &text[operator.map_or(0, str::len)..];
    let is_word = operand.starts_with(char::is_alphabetic) && !operand.contains(['*', '?', '~']);
    let is_truth = ["true", "false"].contains(&&*operand.to_lowercase());
    match (operator.unwrap_or("="), operand.parse::<f64>()) {
        (operator, Ok(number)) if !is_word => Ok((operator, Value::Number(number))),
        ("=", _) if is_word && !is_truth => Ok(("=", Value::Text(operand.to_owned()))),
        _ => Err(Stop::Unknown),
    }
}

fn numbers_in(values: impl IntoIterator<Item = Outcome>) -> Outcome<Vec<f64>> {
    let number = |value| if let Value::Number(number) = value { Some(number) } else { None };
    values.into_iter().filter_map(|value| value.map(number).transpose()).collect()
}

fn pick(grid: &Grid, row: usize, column: usize) -> Outcome {
    if column > grid.width {
        return Err(Stop::Error("#REF!"));
    }
    grid.values
        .get((row - 1).saturating_mul(grid.width).saturating_add(column - 1))
        .cloned()
        .unwrap_or(Err(Stop::Unknown))
}

fn summarise(name: &str, mut numbers: Vec<f64>) -> Outcome {
    let (count, sum) = (numbers.len(), numbers.iter().sum::<f64>() + 0.0);
    match name {
        "SUM" => finite(sum),
        "AVERAGE" => divide(sum, count as f64),
        "MIN" => finite(numbers.into_iter().reduce(f64::min).unwrap_or_default()),
        "MAX" => finite(numbers.into_iter().reduce(f64::max).unwrap_or_default()),
        "MEDIAN" if count == 0 => Err(Stop::Error("#NUM!")),
        "MEDIAN" => {
            numbers.sort_by(f64::total_cmp);
            finite(numbers[(count - 1) / 2].midpoint(numbers[count / 2]))
        }
        _ => {
            let squares = numbers.iter().map(|number| (number - sum / count as f64).powi(2)).sum();
            finite(divide(squares, count.saturating_sub(1) as f64)?.number()?.sqrt())
        }
    }
}
