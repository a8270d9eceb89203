//! Trades one asset by rules: all in or all out, decided at a close and filled at the next bar's open.

use anyhow::{Context, Result, ensure};
use chrono::NaiveDate;
use serde::Deserialize;

use super::bars::{Bars, Field};
use super::formula::rule;
use crate::statistics::{mean, variance};

#[derive(Deserialize)]
pub struct Strategy {
    pub enter: String,
    /// By default, it sells as soon as `enter` is false.
    pub exit: Option<String>,
    /// Paid on each purchase and each sale, in hundredths of a percent.
    #[serde(default = "usual_cost")]
    pub fee_bps: f64,
    #[serde(default = "usual_cost")]
    pub slippage_bps: f64,
}

fn usual_cost() -> f64 {
    5.0
}

pub struct Trade {
    pub bought: usize,
    /// `None` while it is still open.
    pub sold: Option<usize>,
    /// After costs.
    pub gain: f64,
}

/// What became of one unit of money.
pub struct Run {
    /// The bar at whose close the first decision is made.
    pub start: usize,
    /// Its worth at each close from `start` on.
    pub equity: Vec<f64>,
    pub trades: Vec<Trade>,
}

impl Strategy {
    /// The strategy's run, and that of buying and holding over the same bars at the same costs.
    pub fn run(&self, bars: &Bars, from: usize) -> Result<[Run; 2]> {
        ensure!(
            [self.fee_bps, self.slippage_bps].iter().all(|cost| (0.0..=1000.0).contains(cost)),
            "Costs run from 0 to 1000 basis points"
        );
        let enter = rule(&self.enter, bars)?;
        let exit = self
            .exit
            .as_ref()
            .map_or_else(|| Ok(enter.iter().map(|enter| 1.0 - enter).collect()), |exit| rule(exit, bars))?;
        let start = (from..bars.dates.len() - 1).find(|bar| !(enter[*bar] + exit[*bar]).is_nan());
        let start =
            start.with_context(|| format!("{} bars are too few for these indicators to warm up", bars.dates.len()))?;
        let by_rules = |bar: usize, holds: bool| (holds || enter[bar] == 1.0) && exit[bar] != 1.0;
        Ok([self.trade(bars, start, by_rules)?, self.trade(bars, start, |_, _| true)?])
    }

    fn trade(&self, bars: &Bars, start: usize, wants: impl Fn(usize, bool) -> bool) -> Result<Run> {
        let (closes, opens) = (bars.get(Field::Close)?, bars.get(Field::Open).ok());
        let (fee, slippage) = (self.fee_bps / 1e4, self.slippage_bps / 1e4);
        let mut run = Run { start, equity: vec![1.0], trades: Vec::new() };
        // The cash stays at what the open trade began with.
        let (mut cash, mut shares) = (1.0, None);
        for (bar, close) in closes.iter().enumerate().skip(start + 1) {
            ensure!(*close > 0.0, "The close on {} is {close}. A backtest needs prices above zero", bars.dates[bar]);
            let price = opens.map(|opens| opens[bar]).filter(|open| *open > 0.0).unwrap_or(*close);
            let wanted = wants(bar - 1, shares.is_some());
            if wanted && shares.is_none() {
                shares = Some(cash / (price * (1.0 + slippage) * (1.0 + fee)));
                run.trades.push(Trade { bought: bar, sold: None, gain: 0.0 });
            }
            let mut worth = cash;
            if let Some((held, trade)) = shares.zip(run.trades.last_mut()) {
                worth = held * if wanted { *close } else { price * (1.0 - slippage) * (1.0 - fee) };
                trade.gain = worth / cash - 1.0;
                if !wanted {
                    (cash, shares, trade.sold) = (worth, None, Some(bar));
                }
            }
            run.equity.push(worth);
        }
        Ok(run)
    }
}

impl Run {
    /// Each measure's name and value. One that the run is too short for is empty.
    pub fn measures(&self, dates: &[String]) -> Vec<(&'static str, String)> {
        let day =
            |date: &String| NaiveDate::parse_from_str(&format!("{date}-01")[..10], "%Y-%m-%d").unwrap_or_default();
        let years = (day(&dates[dates.len() - 1]) - day(&dates[self.start])).num_days() as f64 / 365.25;
        let returns: Vec<f64> = self.equity.windows(2).map(|pair| pair[1] / pair[0] - 1.0).collect();
        let bars_a_year = Some(returns.len() as f64 / years).filter(|bars| bars.is_finite());
        let volatility = variance(&returns, 1).zip(bars_a_year).map(|(variance, bars)| (variance * bars).sqrt());
        let sharpe = || Some(mean(&returns)? * bars_a_year? / volatility.filter(|volatility| *volatility > 1e-12)?);
        let (_, drawdown) = self.equity.iter().fold((0.0, 0.0), |(peak, worst): (f64, f64), worth| {
            (peak.max(*worth), worst.min(worth / peak.max(*worth) - 1.0))
        });
        let growth = self.equity[returns.len()];
        let wins: Vec<f64> =
            self.trades.iter().filter(|trade| trade.sold.is_some()).map(|trade| f64::from(trade.gain > 0.0)).collect();
        let bars_held: usize = self.trades.iter().map(|trade| trade.sold.unwrap_or(dates.len()) - trade.bought).sum();
        let percent = |share: Option<f64>| share.map_or_else(String::new, |share| format!("{:.2}%", 100.0 * share));
        vec![
            ("total return", percent(Some(growth - 1.0))),
            ("return a year", percent((years >= 0.99).then(|| growth.powf(1.0 / years) - 1.0))),
            ("worst drawdown", percent(Some(drawdown))),
            ("volatility a year", percent(volatility)),
            ("Sharpe ratio", sharpe().map_or_else(String::new, |sharpe| format!("{sharpe:.2}"))),
            ("trades", self.trades.len().to_string()),
            ("closed trades that won", percent(mean(&wins))),
            ("time in the market", percent(Some(bars_held as f64 / returns.len() as f64))),
        ]
    }
}
