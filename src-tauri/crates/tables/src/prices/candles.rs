//! The `candles` job: a chart of prices, with indicators over and under them.

use anyhow::{Result, ensure};
use retinue_charts::{Candle, Pane, PriceChart, Series};
use serde::Deserialize;

use super::bars::Field;
use super::{Period, is_chinese, lines, split};
use crate::output;
use crate::picture::Target;

const USUAL_CANDLES: usize = 180;
const MAX_CANDLES: usize = 800;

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
