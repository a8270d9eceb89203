//! The mathematics and statistics that this build of SQLite lacks.

use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use crate::read::excerpt;
use crate::statistics::{correlation, quantile, variance};

const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

pub fn register(connection: &Connection) -> Result<()> {
    // Lets a column of true and false equal TRUE, 1 and 'True' alike.
    let truth = |text: &str| {
        ["0", "false", "1", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|place| place / 2)
    };
    connection.create_collation("truth", move |one, other| truth(one).cmp(&truth(other)))?;
    type Unary = fn(f64) -> f64;
    let unary: [(&str, Unary); 8] = [
        ("floor", f64::floor),
        ("ceil", f64::ceil),
        ("ceiling", f64::ceil),
        ("sqrt", f64::sqrt),
        ("exp", f64::exp),
        ("ln", f64::ln),
        ("log10", f64::log10),
        ("log2", f64::log2),
    ];
    for (name, function) in unary {
        connection.create_scalar_function(name, 1, PURE, move |call| Ok(value(number(call, 0)?.map(function))))?;
    }
    for name in ["pow", "power"] {
        connection.create_scalar_function(name, 2, PURE, |call| {
            Ok(value(number(call, 0)?.zip(number(call, 1)?).map(|(base, power)| base.powf(power))))
        })?;
    }
    let statistics: [(&[&str], i32, Formula); 7] = [
        (&["median"], 1, |values, _| quantile(values, 0.5)),
        (&["percentile"], 2, |values, shares| quantile(values, shares.first()? / 100.0)),
        (&["percentile_cont", "quantile"], 2, |values, shares| quantile(values, *shares.first()?)),
        (&["variance", "var_samp"], 1, |values, _| variance(values, 1)),
        (&["stddev", "stdev", "stddev_samp"], 1, |values, _| variance(values, 1).map(f64::sqrt)),
        (&["stddev_pop"], 1, |values, _| variance(values, 0).map(f64::sqrt)),
        (&["corr"], 2, |values, others| correlation(values, others)),
    ];
    for (names, arguments, formula) in statistics {
        names
            .iter()
            .try_for_each(|name| connection.create_window_function(*name, arguments, PURE, Statistic(formula)))?;
    }
    Ok(())
}

/// SQLite's own sums count text as 0, or "1,5 kg" as 1. These refuse it, and replace the
/// others only when text is about.
pub fn register_strict_sums(connection: &Connection) -> Result<()> {
    connection.create_window_function("sum", 1, PURE, Sum(|sum, count| (count > 0).then_some(sum)))?;
    connection.create_window_function("total", 1, PURE, Sum(|sum, _| Some(sum)))?;
    connection.create_window_function("avg", 1, PURE, Sum(|sum, count| (count > 0).then(|| sum / count as f64)))
}

#[inline]
fn number(call: &Context, index: usize) -> Result<Option<f64>> {
    match call.get_raw(index) {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(number) => Ok(Some(number as f64)),
        ValueRef::Real(number) => Ok(Some(number)),
        ValueRef::Text(text) | ValueRef::Blob(text) => {
            let text = String::from_utf8_lossy(text);
            let refusal = || {
                format!(
                    "'{}' is text, and cannot be computed with. Leave such cells out with typeof(column) != 'text', or turn them into numbers",
                    excerpt(&text)
                )
            };
            text.parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(Some)
                .ok_or_else(|| Error::UserFunctionError(refusal().into()))
        }
    }
}

fn value(number: Option<f64>) -> Value {
    match number.filter(|number| number.is_finite()) {
        Some(number) if number.fract() == 0.0 && number.abs() < 9e15 => Value::Integer(number as i64),
        Some(number) => Value::Real(number),
        None => Value::Null,
    }
}

type Formula = fn(&mut [f64], &[f64]) -> Option<f64>;

struct Statistic(Formula);

/// Each argument's values, and how many of them a moving window has left behind.
#[derive(Default)]
struct Sample {
    arguments: [Vec<f64>; 2],
    passed: usize,
}

fn arguments(call: &Context) -> Result<Option<[f64; 2]>> {
    let second = if call.len() > 1 { number(call, 1)? } else { Some(0.0) };
    Ok(number(call, 0)?.zip(second).map(<[f64; 2]>::from))
}

impl Aggregate<Sample, Value> for Statistic {
    fn init(&self, _: &mut Context) -> Result<Sample> {
        Ok(Sample::default())
    }

    fn step(&self, call: &mut Context, sample: &mut Sample) -> Result<()> {
        for (values, value) in sample.arguments.iter_mut().zip(arguments(call)?.into_iter().flatten()) {
            values.push(value);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context, mut sample: Option<Sample>) -> Result<Value> {
        self.value(sample.as_mut())
    }
}

impl WindowAggregate<Sample, Value> for Statistic {
    fn value(&self, sample: Option<&mut Sample>) -> Result<Value> {
        Ok(value(sample.and_then(|Sample { arguments: [first, second], passed }| {
            self.0(&mut first[*passed..].to_vec(), &second[*passed..])
        })))
    }

    fn inverse(&self, call: &mut Context, sample: &mut Sample) -> Result<()> {
        sample.passed += usize::from(arguments(call)?.is_some());
        Ok(())
    }
}

struct Sum(fn(f64, i64) -> Option<f64>);

/// A compensated sum, so that a million cents add up to the cent.
#[derive(Default)]
struct Tally {
    sum: f64,
    lost: f64,
    count: i64,
}

impl Tally {
    #[inline]
    fn add(&mut self, number: Option<f64>, sign: i64) {
        let Some(number) = number.map(|number| number * sign as f64) else { return };
        let sum = self.sum + number;
        self.lost += if self.sum.abs() >= number.abs() { self.sum - sum + number } else { number - sum + self.sum };
        (self.sum, self.count) = (sum, self.count + sign);
    }
}

impl Aggregate<Tally, Value> for Sum {
    fn init(&self, _: &mut Context) -> Result<Tally> {
        Ok(Tally::default())
    }

    fn step(&self, call: &mut Context, tally: &mut Tally) -> Result<()> {
        number(call, 0).map(|number| tally.add(number, 1))
    }

    fn finalize(&self, _: &mut Context, mut tally: Option<Tally>) -> Result<Value> {
        self.value(tally.as_mut())
    }
}

impl WindowAggregate<Tally, Value> for Sum {
    fn value(&self, tally: Option<&mut Tally>) -> Result<Value> {
        Ok(value(tally.map_or_else(|| self.0(0.0, 0), |tally| self.0(tally.sum + tally.lost, tally.count))))
    }

    fn inverse(&self, call: &mut Context, tally: &mut Tally) -> Result<()> {
        number(call, 0).map(|number| tally.add(number, -1))
    }
}
