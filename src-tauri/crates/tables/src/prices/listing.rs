//! The `indicators` job: their values, bar by bar.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rusqlite::types::Value;
use serde::Deserialize;

use super::{Period, lines};
use crate::output;

const MAX_INDICATORS: usize = 20;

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
