//! Technical indicators. NaN marks a bar that has no value yet.
//!
//! Invariant: a value depends on its own bar and earlier ones only.

use crate::statistics::{mean, variance};

pub fn rolling(values: &[f64], period: usize, of: impl Fn(&[f64]) -> Option<f64>) -> Vec<f64> {
    let at = |end: usize| {
        of(values.get(end.checked_sub(period)?..end).filter(|window| !window.iter().any(|value| value.is_nan()))?)
    };
    (1..=values.len()).map(|end| at(end).unwrap_or(f64::NAN)).collect()
}

pub fn sma(values: &[f64], period: usize) -> Vec<f64> {
    rolling(values, period, mean)
}

pub fn highest(values: &[f64], period: usize) -> Vec<f64> {
    rolling(values, period, |window| window.iter().copied().reduce(f64::max))
}

pub fn lowest(values: &[f64], period: usize) -> Vec<f64> {
    rolling(values, period, |window| window.iter().copied().reduce(f64::min))
}

pub fn previous(values: &[f64], bars: usize) -> Vec<f64> {
    std::iter::repeat_n(f64::NAN, bars).chain(values.iter().copied()).take(values.len()).collect()
}

pub fn zip(one: &[f64], other: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    one.iter()
        .zip(other)
        .map(|(one, other)| if one.is_nan() || other.is_nan() { f64::NAN } else { combine(*one, *other) })
        .collect()
}

/// Exponential smoothing that starts from the first value and passes over gaps.
fn smooth(values: &[f64], weight: f64) -> Vec<f64> {
    let mut level = None;
    let step = |value: &f64| {
        if value.is_nan() {
            *value
        } else {
            *level.insert(level.map_or(*value, |level: f64| level + weight * (value - level)))
        }
    };
    values.iter().map(step).collect()
}

fn exponential(values: &[f64], period: usize) -> Vec<f64> {
    smooth(values, 2.0 / (period as f64 + 1.0))
}

fn after_warm_up(mut values: Vec<f64>, bars: usize) -> Vec<f64> {
    values.iter_mut().filter(|value| !value.is_nan()).take(bars).for_each(|value| *value = f64::NAN);
    values
}

pub fn ema(values: &[f64], period: usize) -> Vec<f64> {
    after_warm_up(exponential(values, period), period - 1)
}

pub fn rsi(values: &[f64], period: usize) -> Vec<f64> {
    let before = previous(values, 1);
    let average = |sign: f64| {
        let moves = values
            .iter()
            .zip(&before)
            .map(|(now, before)| if now.is_nan() { *now } else { (sign * (now - before)).max(0.0) });
        smooth(&moves.collect::<Vec<_>>(), 1.0 / period as f64)
    };
    after_warm_up(zip(&average(1.0), &average(-1.0), |gain, loss| share(gain, gain + loss)), period)
}

/// A percentage, which is 50 when prices have not moved at all.
fn share(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 50.0 } else { 100.0 * part / whole }
}

/// The line, its signal, and their difference.
pub fn macd(values: &[f64], fast: usize, slow: usize, signal: usize) -> [Vec<f64>; 3] {
    let line = zip(&exponential(values, fast), &exponential(values, slow), |fast, slow| fast - slow);
    let signal = after_warm_up(exponential(&line, signal), slow + signal - 2);
    let difference = zip(&line, &signal, |line, signal| line - signal);
    [after_warm_up(line, slow - 1), signal, difference]
}

/// The band that lies `deviations` population standard deviations above the average.
pub fn bollinger(values: &[f64], period: usize, deviations: f64) -> Vec<f64> {
    rolling(values, period, |window| Some(mean(window)? + deviations * variance(window, 0)?.sqrt()))
}

pub fn atr(high: &[f64], low: &[f64], close: &[f64], period: usize) -> Vec<f64> {
    // `max` and `min` pass over the NaN before the first close.
    let before = previous(close, 1);
    let range = |bar: usize| {
        if (high[bar] - low[bar]).is_nan() { f64::NAN } else { high[bar].max(before[bar]) - low[bar].min(before[bar]) }
    };
    let mut ranges: Vec<f64> = (0..close.len()).map(range).collect();
    let seeds = sma(&ranges, period);
    let warm_up = seeds.iter().position(|seed| !seed.is_nan()).map_or(seeds.len(), |first| first + 1);
    ranges[..warm_up].copy_from_slice(&seeds[..warm_up]);
    smooth(&ranges, 1.0 / period as f64)
}

pub fn stochastic(high: &[f64], low: &[f64], close: &[f64], period: usize) -> Vec<f64> {
    let (top, bottom) = (highest(high, period), lowest(low, period));
    let difference = |one: f64, other: f64| one - other;
    zip(&zip(close, &bottom, difference), &zip(&top, &bottom, difference), share)
}

pub fn obv(close: &[f64], volume: &[f64]) -> Vec<f64> {
    let mut total = 0.0;
    let step = |bar: usize| {
        if bar > 0 && close[bar] != close[bar - 1] && !(volume[bar] + close[bar - 1]).is_nan() {
            total += volume[bar].copysign(close[bar] - close[bar - 1]);
        }
        total
    };
    (0..close.len()).map(step).collect()
}
