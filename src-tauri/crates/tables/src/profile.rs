//! What a table holds, column by column, and how it was read.

use anyhow::Result;
use rusqlite::types::Value;

use crate::output;
use crate::read::{Book, Column, Kind, Need, Source, excerpt};
use crate::statistics::{mean, quantile};

const HEADINGS: [&str; 9] = ["column", "type", "empty", "distinct", "min", "median", "mean", "max", "commonest"];

pub fn profile(source: &Source) -> Result<String> {
    let mut book = Book::open(source)?;
    let outline = book.main_table()?;
    let (title, header_row) = (outline.title.clone(), outline.header_row());
    let table = outline.load(|_| Need::Shown, |_| false)?;

    let mut text = format!("{title}: {} rows, {} columns.", table.rows, table.columns.len());
    if let Some(row) = header_row.filter(|row| *row > 1) {
        text += &format!(" The data starts after row {row}.");
    }
    if let [(number, label), others @ ..] = table.totals.as_slice() {
        text += &format!(" Left out as totals: row {number} ('{label}') and {} more.", others.len());
    }
    if let sheets @ [_, _, ..] = book.sheet_names().as_slice() {
        text += &format!(" The sheets are: {}.", sheets.join(", "));
    }
    let rows: Vec<_> = table.columns.iter().map(|column| describe(column, table.rows)).collect();
    Ok(output::with_remarks(format!("{text}\n{}", output::csv(&HEADINGS.map(String::from), &rows)?), &table.remarks))
}

fn describe(column: &Column, rows: usize) -> Vec<Value> {
    let (ranks, rank_count) = column.ranks();
    // For each value in order: how often it occurs, and a row that has it.
    let mut tallies = vec![(0usize, 0); rank_count];
    for (row, rank) in ranks.iter().enumerate() {
        tallies[*rank as usize] = (tallies[*rank as usize].0 + 1, row);
    }
    let empty = tallies.remove(0).0;
    let text = |tally: Option<&(usize, usize)>| {
        tally.and_then(|(_, row)| column.text(*row)).map_or(Value::Null, |text| Value::Text(text.into()))
    };
    let extremes = match column.kind {
        Kind::Number => {
            let mut numbers: Vec<f64> = (0..rows).filter_map(|row| column.number(row)).collect();
            let mean = mean(&numbers).and_then(|mean| format!("{mean:.7e}").parse().ok());
            let [min, median, max] = [0.0, 0.5, 1.0].map(|share| quantile(&mut numbers, share));
            [min, median, mean, max].map(Value::from)
        }
        Kind::Date => [text(tallies.first()), Value::Null, Value::Null, text(tallies.last())],
        Kind::Text | Kind::Truth => [const { Value::Null }; 4],
    };
    let distinct = tallies.len();
    tallies.retain(|(_, row)| column.kind != Kind::Date && column.text(*row).is_some());
    tallies.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let shown = tallies.iter().take(if distinct <= 12 { 12 } else { 3 });
    let commonest: Vec<_> =
        shown.filter_map(|(count, row)| Some(format!("{} ({count})", excerpt(column.text(*row)?)))).collect();
    let kind = match (column.kind, &column.unit) {
        (Kind::Number, Some(unit)) => format!("number ({unit})"),
        (Kind::Truth, _) => "true or false".into(),
        (kind, _) => format!("{kind:?}").to_lowercase(),
    };
    let counts = [column.name.clone().into(), kind.into(), (empty as i64).into(), (distinct as i64).into()];
    counts.into_iter().chain(extremes).chain([commonest.join(" | ").into()]).collect()
}
