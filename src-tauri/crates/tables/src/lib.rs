//! The child program that queries tables and computes on prices.
//!
//! Each job answers with the text that the agent reads. Paths arrive checked, and a job writes only its `output`.

mod output;
mod picture;
mod prices;
mod profile;
mod read;
mod sql;
mod statistics;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, from_value};

const SHOWN_ROWS: usize = 1000;
const MOST_SHEET_ROWS: usize = 1_000_000;
const SHOWN_ROWS_WHEN_SAVED: usize = 10;

pub fn main() -> ExitCode {
    retinue_offload::serve(|job, request| run(job, request).map(Value::String))
}

pub fn run(job: &str, request: Value) -> Result<String> {
    match job {
        "query" => query(&from_value(request)?),
        "rows" => output::for_workbook(sql::Query { is_strict: true, ..from_value(request)? }.run(MOST_SHEET_ROWS)?),
        "profile" => profile::profile(&from_value(request)?),
        "chart" => picture::chart(from_value(request)?),
        "svg" => picture::render(&from_value(request)?),
        "indicators" => prices::indicators(&from_value(request)?),
        "backtest" => prices::backtest(&from_value(request)?),
        "candles" => prices::candles(&from_value(request)?),
        _ => bail!("There is no job named {job}"),
    }
}

#[derive(Deserialize)]
struct QueryJob {
    #[serde(flatten)]
    query: sql::Query,
    output: Option<PathBuf>,
}

fn query(job: &QueryJob) -> Result<String> {
    let mut answer = job.query.run(if job.output.is_some() { usize::MAX } else { SHOWN_ROWS })?;
    if let Some(path) = &job.output {
        output::save(path, &answer.columns, &answer.rows)?;
        answer.rows.truncate(SHOWN_ROWS_WHEN_SAVED);
    }
    if answer.total_rows > answer.rows.len() {
        let rest = if job.output.is_some() {
            "The saved file has all of them"
        } else {
            "Aggregate, or pass `output` to save all of them"
        };
        answer.remarks.push(format!(
            "These are the first {} of {} rows. {rest}.",
            answer.rows.len(),
            answer.total_rows
        ));
    }
    Ok(output::with_remarks(output::csv(&answer.columns, &answer.rows)?, &answer.remarks))
}
