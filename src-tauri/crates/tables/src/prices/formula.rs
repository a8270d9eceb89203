//! Formulas over prices, such as `sma(20) > sma(50) and rsi(14) < 70`. True is 1 and false is 0.
//!
//! Invariant: no formula can refer to a later bar, so no rule can look ahead.

use anyhow::{Context, Result, bail, ensure};

use super::bars::{Bars, Field};
use super::indicators::{self as indicator, previous, zip};

const MAX_LENGTH: usize = 2000;
const MAX_PERIOD: f64 = 2000.0;
const NAMES: &str = "open, high, low, close, volume, sma(n), ema(n), rsi(n), macd, macd_signal, macd_hist, bb_upper, bb_middle, \
    bb_lower, atr(n), stoch_k, stoch_d, obv, highest(n), lowest(n), prev(x, n), crosses_above(a, b), crosses_below(a, b)";

type Operator = (&'static str, fn(f64, f64) -> f64);

/// Loosest first.
const LEVELS: [&[Operator]; 5] = [
    &[("or", |a, b| f64::from(a != 0.0 || b != 0.0))],
    &[("and", |a, b| f64::from(a != 0.0 && b != 0.0))],
    &[
        (">=", |a, b| f64::from(lead(a, b) >= 0.0)),
        ("<=", |a, b| f64::from(lead(a, b) <= 0.0)),
        (">", |a, b| f64::from(lead(a, b) > 0.0)),
        ("<", |a, b| f64::from(lead(a, b) < 0.0)),
    ],
    &[("+", |a, b| a + b), ("-", |a, b| a - b)],
    &[("*", |a, b| a * b), ("/", |a, b| if b == 0.0 { f64::NAN } else { a / b })],
];
const COMPARISONS: usize = 2;

/// The mean of equal prices differs from them in its last bits, which is no reason to trade.
fn lead(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-12 * a.abs().max(b.abs()) { 0.0 } else { a - b }
}

pub fn evaluate(formula: &str, bars: &Bars) -> Result<Vec<f64>> {
    ensure!(formula.len() <= MAX_LENGTH, "A formula can have at most {MAX_LENGTH} characters");
    let lower = formula.to_lowercase();
    let mut parser = Parser { rest: &lower, bars };
    let parsed = parser.level(0).and_then(|term| match parser.rest.trim() {
        "" => Ok(parser.spread(term)),
        rest => bail!("`{rest}` was not expected"),
    });
    parsed.with_context(|| format!("In `{formula}`"))
}

/// As [`evaluate`], for a formula that must be true or false at each bar.
pub fn rule(formula: &str, bars: &Bars) -> Result<Vec<f64>> {
    let values = evaluate(formula, bars)?;
    ensure!(
        values.iter().all(|value| value.is_nan() || *value == 0.0 || *value == 1.0),
        "`{formula}` is a number. A rule compares, as in `close > sma(50)`"
    );
    Ok(values)
}

enum Term {
    Constant(f64),
    Series(Vec<f64>),
}

struct Parser<'a> {
    rest: &'a str,
    bars: &'a Bars,
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.')
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        let rest = rest.filter(|rest| !(token.ends_with(is_in_word) && rest.starts_with(is_in_word)));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn spread(&self, term: Term) -> Vec<f64> {
        match term {
            Term::Constant(value) => vec![value; self.bars.dates.len()],
            Term::Series(values) => values,
        }
    }

    fn combine(&self, left: Term, right: Term, operator: fn(f64, f64) -> f64) -> Term {
        match (left, right) {
            (Term::Constant(left), Term::Constant(right)) => Term::Constant(operator(left, right)),
            (left, right) => Term::Series(zip(&self.spread(left), &self.spread(right), operator)),
        }
    }

    fn level(&mut self, level: usize) -> Result<Term> {
        let Some(operators) = LEVELS.get(level) else { return self.atom() };
        if level == COMPARISONS && self.take("not") {
            let rule = self.level(level)?;
            return Ok(self.combine(rule, Term::Constant(0.0), |a, b| f64::from(a == b)));
        }
        let (mut left, mut count) = (self.level(level + 1)?, 0);
        while let Some((_, operator)) = operators.iter().find(|(token, _)| self.take(token)) {
            count += 1;
            ensure!(level != COMPARISONS || count == 1, "Join comparisons with `and`");
            let right = self.level(level + 1)?;
            left = self.combine(left, right, *operator);
        }
        Ok(left)
    }

    fn atom(&mut self) -> Result<Term> {
        if self.take("-") {
            let term = self.atom()?;
            return Ok(self.combine(Term::Constant(0.0), term, |a, b| a - b));
        }
        if self.take("(") {
            let term = self.level(0)?;
            ensure!(self.take(")"), "A bracket is not closed");
            return Ok(term);
        }
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()));
        ensure!(!word.is_empty(), "A name or a number is missing before `{rest}`");
        if let Some(number) = word.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Ok(Term::Constant(number));
        }
        let mut arguments = Vec::new();
        if self.take("(") {
            while !self.take(")") {
                ensure!(arguments.is_empty() || self.take(","), "The bracket after {word} is not closed");
                arguments.push(self.level(0)?);
            }
        }
        self.call(word, arguments).map(Term::Series)
    }

    fn call(&self, name: &str, mut arguments: Vec<Term>) -> Result<Vec<f64>> {
        let field = |field| self.bars.get(field);
        if let "crosses_above" | "crosses_below" = name {
            let Ok([one, other]) = <[Term; 2]>::try_from(arguments) else { bail!("{name} takes two values") };
            let sign = if name == "crosses_above" { 1.0 } else { -1.0 };
            let lead = zip(&self.spread(one), &self.spread(other), |one, other| sign * lead(one, other));
            return Ok(zip(&lead, &previous(&lead, 1), |now, before| f64::from(now > 0.0 && before <= 0.0)));
        }
        // A series may come first, as in sma(volume, 20); the rest are numbers.
        let given = matches!(arguments.first(), Some(Term::Series(_))).then(|| self.spread(arguments.remove(0)));
        let input = |usual| given.as_deref().map_or_else(|| field(usual), Ok);
        let number = |index: usize, usual: Option<f64>| match arguments.get(index) {
            Some(Term::Constant(number)) => Ok(*number),
            Some(Term::Series(_)) => bail!("The periods of {name} must be plain numbers"),
            None => usual.with_context(|| format!("{name} needs a period, as in {name}(20)")),
        };
        let period = |index, usual| {
            let period = number(index, usual)?;
            ensure!(
                period.fract() == 0.0 && (1.0..=MAX_PERIOD).contains(&period),
                "A period is a whole number from 1 to {MAX_PERIOD}, not {period}"
            );
            Ok(period as usize)
        };
        let macd = || {
            anyhow::Ok(indicator::macd(
                input(Field::Close)?,
                period(0, Some(12.0))?,
                period(1, Some(26.0))?,
                period(2, Some(9.0))?,
            ))
        };
        let band = |side: f64| {
            anyhow::Ok(indicator::bollinger(input(Field::Close)?, period(0, Some(20.0))?, side * number(1, Some(2.0))?))
        };
        let stochastic = || {
            anyhow::Ok(indicator::stochastic(
                field(Field::High)?,
                field(Field::Low)?,
                field(Field::Close)?,
                period(0, Some(14.0))?,
            ))
        };

        // Each gives its values, how many numbers it takes, and whether it takes a series.
        let (values, numbers, takes_series) = match name {
            "open" => (field(Field::Open)?.to_vec(), 0, false),
            "high" => (field(Field::High)?.to_vec(), 0, false),
            "low" => (field(Field::Low)?.to_vec(), 0, false),
            "close" | "price" => (field(Field::Close)?.to_vec(), 0, false),
            "volume" => (field(Field::Volume)?.to_vec(), 0, false),
            "sma" | "ma" => (indicator::sma(input(Field::Close)?, period(0, None)?), 1, true),
            "ema" => (indicator::ema(input(Field::Close)?, period(0, None)?), 1, true),
            "rsi" => (indicator::rsi(input(Field::Close)?, period(0, Some(14.0))?), 1, true),
            "highest" => (indicator::highest(input(Field::High)?, period(0, None)?), 1, true),
            "lowest" => (indicator::lowest(input(Field::Low)?, period(0, None)?), 1, true),
            "prev" => (previous(input(Field::Close)?, period(0, Some(1.0))?), 1, true),
            "macd" => (macd().map(|[line, ..]| line)?, 3, true),
            "macd_signal" => (macd().map(|[_, signal, _]| signal)?, 3, true),
            "macd_hist" => (macd().map(|[.., difference]| difference)?, 3, true),
            "bb_upper" => (band(1.0)?, 2, true),
            "bb_middle" => (band(0.0)?, 2, true),
            "bb_lower" => (band(-1.0)?, 2, true),
            "atr" => (
                indicator::atr(field(Field::High)?, field(Field::Low)?, field(Field::Close)?, period(0, Some(14.0))?),
                1,
                false,
            ),
            "stoch_k" => (stochastic()?, 2, false),
            "stoch_d" => (indicator::sma(&stochastic()?, period(1, Some(3.0))?), 2, false),
            "obv" => (indicator::obv(field(Field::Close)?, field(Field::Volume)?), 0, false),
            _ => bail!("There is no `{name}`. The names are: {NAMES}"),
        };
        ensure!(arguments.len() <= numbers && (takes_series || given.is_none()), "{name} has too many arguments");
        Ok(values)
    }
}
