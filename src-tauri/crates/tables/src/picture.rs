//! Charts and drawings, written to a file.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};
use retinue_charts::{Chart, ChartKind, Series, Theme, png};
use rusqlite::types::Value;
use serde::Deserialize;

use crate::output;
use crate::sql::{Answer, Query};

const MAX_ROWS: usize = 100_000;
const SHOWN_ROWS: usize = 40;

/// Where a chart goes: an `.svg`, or a PNG at twice its size.
#[derive(Deserialize)]
pub struct Target {
    pub output: PathBuf,
    pub theme: Option<String>,
}

impl Target {
    pub fn draw(&self, svg: impl FnOnce(&Theme) -> Result<String>) -> Result<()> {
        let svg = svg(&Theme::load(self.theme.as_deref())?)?;
        let is_svg = self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        Ok(std::fs::write(&self.output, if is_svg { svg.into_bytes() } else { png(&svg, 2.0)? })?)
    }
}

#[derive(Deserialize)]
pub struct ChartJob {
    chart: Chart,
    query: Option<Query>,
    #[serde(flatten)]
    target: Target,
}

/// Returns the figures that a query gave, so that the agent need not run it twice.
pub fn chart(ChartJob { mut chart, query, target }: ChartJob) -> Result<String> {
    let mut text = String::new();
    if let Some(query) = query {
        let mut answer = query.run(MAX_ROWS)?;
        ensure!(
            answer.total_rows <= MAX_ROWS,
            "The query gives {} rows, too many to draw. Aggregate first",
            answer.total_rows
        );
        fill(&mut chart, &answer)?;
        if answer.total_rows > SHOWN_ROWS {
            answer.remarks.push(format!("The chart has all {} rows; these are the first.", answer.total_rows));
        }
        text = output::with_remarks(
            output::csv(&answer.columns, &answer.rows[..answer.total_rows.min(SHOWN_ROWS)])?,
            &answer.remarks,
        );
    }
    // Bars that lie down need a line's height each.
    let lanes = chart.categories.len() as f64 * if chart.stacked { 1.0 } else { 0.3 + 0.7 * chart.series.len() as f64 };
    let height = if chart.kind == ChartKind::Bar { (160.0 + 30.0 * lanes).clamp(420.0, 1400.0) } else { 540.0 };
    target.draw(|theme| Ok(chart.svg(theme, 960.0, height)?))?;
    Ok(text)
}

/// The first column gives the categories and each other one a series, unless the rows are (category, series, value).
fn fill(chart: &mut Chart, answer: &Answer) -> Result<()> {
    ensure!(
        answer.columns.len() > 1 && !answer.rows.is_empty(),
        "The query must give rows with a category and at least one number"
    );
    let number = |value: &Value| match value {
        Value::Null => Ok(None),
        Value::Integer(number) => Ok(Some(*number as f64)),
        Value::Real(number) => Ok(Some(*number)),
        other => bail!("'{}' is not a number. Select the category first, then the numbers", output::cell(other)),
    };
    let label = |value: &Value| if *value == Value::Null { "—".to_owned() } else { output::cell(value).into_owned() };
    let is_scatter = chart.kind == ChartKind::Scatter;
    let rows: Vec<_> = answer.rows.iter().filter(|row| !is_scatter || row[0] != Value::Null).collect();
    if answer.columns.len() != 3 || !rows.iter().any(|row| matches!(row[1], Value::Text(_))) {
        chart.categories = rows.iter().map(|row| label(&row[0])).collect();
        let series = |(index, name): (usize, &String)| {
            Ok(Series {
                name: name.clone(),
                values: rows.iter().map(|row| number(&row[index])).collect::<Result<_>>()?,
            })
        };
        chart.series = answer.columns.iter().enumerate().skip(1).map(series).collect::<Result<_>>()?;
        return Ok(());
    }
    // Points may share an x value; bars and lines may not.
    let key = |index: usize| (label(&rows[index][0]), if is_scatter { index } else { 0 });
    let categories: IndexSet<_> = (0..rows.len()).map(key).collect();
    let mut series = IndexMap::new();
    for (index, row) in rows.iter().enumerate() {
        ensure!(series.len() <= 100, "The second column has too many different values to be the series");
        let values = series.entry(label(&row[1])).or_insert_with(|| vec![None; categories.len()]);
        let earlier = std::mem::replace(
            &mut values[categories.get_index_of(&key(index)).context("A category is missing")?],
            number(&row[2])?,
        );
        ensure!(earlier.is_none(), "Two rows are for {} and {}. Group by both columns", label(&row[0]), label(&row[1]));
    }
    chart.categories = categories.into_iter().map(|(label, _)| label).collect();
    chart.series = series.into_iter().map(|(name, values)| Series { name, values }).collect();
    Ok(())
}

#[derive(Deserialize)]
pub struct SvgJob {
    svg: String,
    scale: f32,
    output: PathBuf,
}

pub fn render(job: &SvgJob) -> Result<String> {
    let bytes = png(&job.svg, job.scale)?;
    std::fs::write(&job.output, &bytes)?;
    let side = |at: usize| bytes[at..at + 4].iter().fold(0, |side, byte| side << 8 | u32::from(*byte));
    Ok(format!("{} × {} pixels.\n", side(16), side(20)))
}
