//! The `backtest` job: how a strategy did beside buying and holding.

use anyhow::Result;
use retinue_charts::{Chart, ChartKind, Series};
use serde::Deserialize;

use super::backtest::{Run, Strategy};
use super::bars::Field;
use super::{Period, is_chinese};
use crate::output;
use crate::picture::Target;

const LISTED_TRADES: usize = 10;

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
