//! The quant's jobs: indicators, backtests and price charts.

mod backtest;
mod bars;
mod candles;
mod formula;
mod indicators;
mod listing;
mod performance;

use anyhow::{Result, ensure};
use bars::Bars;
pub use candles::candles;
use chrono::NaiveDate;
pub use listing::indicators;
pub use performance::backtest;
use retinue_charts::Series;
use serde::Deserialize;

use crate::read::Source;

/// The indicators that have several lines, by the names that stand for all of them.
const FAMILIES: [(&[&str], &[&str]); 3] = [
    (&["macd"], &["macd", "macd_signal", "macd_hist"]),
    (&["bollinger", "bb", "bbands", "boll"], &["bb_upper", "bb_middle", "bb_lower"]),
    (&["stochastic", "stoch"], &["stoch_k", "stoch_d"]),
];

#[derive(Deserialize)]
struct Period {
    #[serde(flatten)]
    source: Source,
    from: Option<String>,
    to: Option<String>,
}

impl Period {
    /// The bars up to `to`, and the first from `from`. Those before it warm the indicators up.
    fn read(&self) -> Result<(Bars, usize)> {
        for day in [&self.from, &self.to].into_iter().flatten() {
            let is_iso = matches!(day.len(), 4 | 7 | 10)
                && format!("{day}-01-01").get(..10).is_some_and(|day| day.parse::<NaiveDate>().is_ok());
            ensure!(is_iso, "Write `from` and `to` as 2024-01-31, not {day}");
        }
        let bars = Bars::read(&self.source, self.to.as_deref())?;
        let first = bars.first_from(self.from.as_deref())?;
        Ok((bars, first))
    }
}

/// A formula's leading name, and what follows it.
fn split(formula: &str) -> (String, &str) {
    let formula = formula.trim();
    let (name, rest) = formula.split_at(formula.find('(').unwrap_or(formula.len()));
    (name.trim().to_lowercase(), rest)
}

/// The lines of one indicator.
fn lines(formula: &str, bars: &Bars) -> Result<Vec<Series>> {
    let (name, arguments) = split(formula);
    let family = FAMILIES.iter().find(|(names, _)| {
        names.contains(&name.as_str()) && arguments.chars().all(|letter| "(), .0123456789".contains(letter))
    });
    let formulas = family.map_or_else(
        || vec![formula.to_owned()],
        |(_, members)| members.iter().map(|member| format!("{member}{arguments}")).collect(),
    );
    let line = |name: String| {
        Ok(Series {
            values: formula::evaluate(&name, bars)?
                .into_iter()
                .map(|value| value.is_finite().then_some(value))
                .collect(),
            name,
        })
    };
    formulas.into_iter().map(line).collect()
}

fn is_chinese(title: &str) -> bool {
    title.contains(|letter| ('一'..='鿿').contains(&letter))
}
