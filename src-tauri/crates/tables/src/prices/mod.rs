//! The quant's jobs: indicators, backtests and price charts.

mod backtest;
mod bars;
mod formula;
mod indicators;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use backtest::{Run, Strategy};
use bars::{Bars, Field};
use chrono::NaiveDate;
use retinue_charts::{Candle, Chart, ChartKind, Pane, PriceChart, Series};
use rusqlite::types::Value;
use serde::Deserialize;

use crate::output;
use crate::picture::Target;
use crate::read::Source;

const MAX_INDICATORS: usize = 20;
const USUAL_CANDLES: usize = 180;
const MAX_CANDLES: usize = 800;
const LISTED_TRADES: usize = 10;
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

#[derive(Deserialize)]
pub struct IndicatorsJob {
    #[serde(flatten)]
    period: Period,
    indicators: Vec<String>,
    last: Option<usize>,
    output: Option<PathBuf>,
}

pub fn indicators(job: &IndicatorsJob) -> Result<String> {
    ensure!((1..=MAX_INDICATORS).contains(&job.indicators.len()), "Ask for 1 to {MAX_INDICATORS} indicators");
    let (mut bars, first) = job.period.read()?;
    let formulas = ["close"].into_iter().chain(job.indicators.iter().map(String::as_str));
    let lines = formulas.map(|formula| lines(formula, &bars)).collect::<Result<Vec<_>>>()?.concat();
    let columns: Vec<String> =
        ["date".to_owned()].into_iter().chain(lines.iter().map(|line| line.name.clone())).collect();
    let row = |bar: usize| {
        let values = lines
            .iter()
            .map(|line| Value::from(line.values[bar].and_then(|value| format!("{value:.9e}").parse::<f64>().ok())));
        [Value::from(bars.dates[bar].clone())].into_iter().chain(values).collect::<Vec<_>>()
    };
    let count = bars.dates.len();
    if let Some(path) = &job.output {
        output::save(path, &columns, &(first..count).map(row).collect::<Vec<_>>())?;
    }
    let shown = first.max(count.saturating_sub(job.last.unwrap_or(10).min(1000)));
    let text = output::csv(&columns, &(shown..count).map(row).collect::<Vec<_>>())?;
    for line in lines.iter().filter(|line| line.values.iter().all(Option::is_none)) {
        bars.remarks.push(format!("{count} bars are too few for {}.", line.name));
    }
    if shown > first {
        bars.remarks.push(format!("These are the last {} of {} bars.", count - shown, count - first));
    }
    Ok(output::with_remarks(text, &bars.remarks))
}

#[derive(Deserialize)]
pub struct BacktestJob {
    #[serde(flatten)]
    period: Period,
    #[serde(flatten)]
    strategy: Strategy,
    title: Option<String>,
    #[serde(flatten)]
    target: Option<Target>,
}

pub fn backtest(job: &BacktestJob) -> Result<String> {
    let (mut bars, first) = job.period.read()?;
    bars.adjust()?;
    let runs = job.strategy.run(&bars, first)?;
    let ([run, held], dates) = (&runs, &bars.dates);
    let mut text = format!(
        "{} to {}, {} bars. Decided at each close and filled at the next {}; each trade pays {} bps in fees and {} bps in slippage.\nmeasure,strategy,buy and hold\n",
        dates[run.start],
        dates[dates.len() - 1],
        run.equity.len(),
        if bars.get(Field::Open).is_ok() { "open" } else { "close" },
        job.strategy.fee_bps,
        job.strategy.slippage_bps,
    );
    for ((name, own), (_, other)) in run.measures(dates).into_iter().zip(held.measures(dates)) {
        text += &format!("{name},{own},{other}\n");
    }
    text += "\nLatest trades:\nbought,sold,return\n";
    for trade in &run.trades[run.trades.len().saturating_sub(LISTED_TRADES)..] {
        text += &format!(
            "{},{},{:.2}%\n",
            dates[trade.bought],
            trade.sold.map_or("still open", |bar| &dates[bar]),
            100.0 * trade.gain
        );
    }
    let (closes, mut remarks) = (bars.get(Field::Close)?, bars.remarks.clone());
    if let Some(bar) =
        (run.start + 1..closes.len()).find(|bar| !(0.56..1.8).contains(&(closes[*bar] / closes[bar - 1])))
    {
        remarks.push(format!(
            "The close jumps from {} to {} on {}. If that is a split, use adjusted prices.",
            closes[bar - 1],
            closes[bar],
            dates[bar]
        ));
    }
    if let Some(target) = &job.target {
        target.draw(|theme| Ok(equity_chart(job, dates, &runs).svg(theme, 960.0, 540.0)?))?;
    }
    Ok(output::with_remarks(text, &remarks))
}

fn is_chinese(title: &str) -> bool {
    title.contains(|letter| ('一'..='鿿').contains(&letter))
}

fn equity_chart(job: &BacktestJob, dates: &[String], runs: &[Run; 2]) -> Chart {
    let is_chinese = job.title.as_deref().is_some_and(is_chinese);
    let (names, subtitle) = if is_chinese {
        (["策略", "买入并持有"], "扣除成本后的累计收益")
    } else {
        (["Strategy", "Buy and hold"], "Return so far, after costs")
    };
    // Counted from the end, so that a thinned line still ends on the reported figure.
    let bars: Vec<usize> = (0..runs[0].equity.len()).rev().step_by(runs[0].equity.len() / 5000 + 1).rev().collect();
    let series = |(run, name): (&Run, &str)| Series {
        name: name.into(),
        values: bars.iter().map(|bar| Some(100.0 * (run.equity[*bar] - 1.0))).collect(),
    };
    Chart {
        kind: ChartKind::Line,
        title: job.title.clone().or_else(|| Some(job.strategy.enter.clone())),
        subtitle: Some(subtitle.into()),
        categories: bars.iter().map(|bar| dates[runs[0].start + bar].clone()).collect(),
        series: runs.iter().zip(names).map(series).collect(),
        suffix: "%".into(),
        ..Chart::default()
    }
}

#[derive(Deserialize)]
pub struct CandlesJob {
    #[serde(flatten)]
    period: Period,
    #[serde(default)]
    indicators: Vec<String>,
    title: Option<String>,
    red_rises: Option<bool>,
    #[serde(flatten)]
    target: Target,
}

pub fn candles(job: &CandlesJob) -> Result<String> {
    ensure!(job.indicators.len() <= 8, "A chart is readable with up to 8 indicators");
    let (bars, first) = job.period.read()?;
    let count = bars.dates.len();
    let first = if job.period.from.is_some() { first } else { first.max(count.saturating_sub(USUAL_CANDLES)) };
    ensure!(
        count - first <= MAX_CANDLES,
        "{} candles cannot be told apart; the limit is {MAX_CANDLES}. Choose a later `from`",
        count - first
    );
    let closes = bars.get(Field::Close)?;
    let mut chart = PriceChart {
        title: job
            .title
            .clone()
            .unwrap_or_else(|| job.period.source.path.file_stem().unwrap_or_default().to_string_lossy().into()),
        subtitle: Some(format!("{} – {}", bars.dates[first], bars.dates[count - 1])),
        dates: bars.dates[first..].to_vec(),
        red_rises: job.red_rises,
        ..PriceChart::default()
    };
    let shown = |formula: &str| {
        let clip = |line: Series| Series {
            name: line.name.to_uppercase().replace('_', " "),
            values: line.values[first..].to_vec(),
        };
        anyhow::Ok(lines(formula, &bars)?.into_iter().map(clip).collect::<Vec<_>>())
    };
    if let [Ok(open), Ok(high), Ok(low)] = [Field::Open, Field::High, Field::Low].map(|field| bars.get(field)) {
        let or_close = |prices: &[f64], bar: usize| if prices[bar].is_nan() { closes[bar] } else { prices[bar] };
        chart.candles = (first..count)
            .map(|bar| Candle {
                open: or_close(open, bar),
                high: or_close(high, bar),
                low: or_close(low, bar),
                close: closes[bar],
            })
            .collect();
    } else {
        chart.overlays = shown("close")?;
    }
    if let Some(volumes) =
        bars.get(Field::Volume).ok().filter(|volumes| volumes[first..].iter().any(|volume| *volume > 0.0))
    {
        let rises = |bar: usize| {
            chart
                .candles
                .get(bar - first)
                .map_or(closes[bar] >= closes[bar.max(1) - 1], |candle| candle.close >= candle.open)
        };
        let bars = (first..count).map(|bar| volumes[bar].is_finite().then(|| (volumes[bar], rises(bar)))).collect();
        chart.panes.push(Pane {
            name: if is_chinese(&chart.title) { "成交量" } else { "Volume" }.into(),
            bars,
            ..Pane::default()
        });
    }
    for formula in job.indicators.iter().filter(|formula| split(formula).0 != "volume") {
        let mut pane = Pane { name: formula.to_uppercase(), lines: shown(formula)?, ..Pane::default() };
        let (name, arguments) = split(formula);
        let is_of_prices = !arguments.contains(char::is_alphabetic) || arguments.starts_with("(close");
        match name.as_str() {
            "sma" | "ma" | "ema" | "highest" | "lowest" | "bollinger" | "bb" | "bbands" | "boll" | "bb_upper"
            | "bb_middle" | "bb_lower"
                if is_of_prices =>
            {
                chart.overlays.append(&mut pane.lines);
                continue;
            }
            "rsi" => pane.levels = vec![30.0, 70.0],
            "stochastic" | "stoch" | "stoch_k" | "stoch_d" => pane.levels = vec![20.0, 80.0],
            "macd" if pane.lines.len() == 3 => {
                pane.bars = pane
                    .lines
                    .remove(2)
                    .values
                    .into_iter()
                    .map(|value| value.map(|value| (value, value >= 0.0)))
                    .collect()
            }
            _ => {}
        }
        chart.panes.push(pane);
    }
    let height = 500.0 + 100.0 * chart.panes.len() as f64;
    job.target.draw(|theme| Ok(chart.svg(theme, 960.0, height)))?;
    let text = format!(
        "{} bars, from {} (close {}) to {} (close {}).\n",
        count - first,
        bars.dates[first],
        closes[first],
        bars.dates[count - 1],
        closes[count - 1]
    );
    Ok(output::with_remarks(text, &bars.remarks))
}
