//! Results, as CSV for an agent or for a spreadsheet.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, ensure};
use chrono::NaiveDate;
use rusqlite::types::Value;
use serde_json::json;

use crate::read::round_off;
use crate::sql::Answer;

/// Spreadsheets cannot hold an earlier date.
const FIRST_SHEET_DAY: &str = "1900-03-01";

pub fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Integer(number) => number.to_string().into(),
        Value::Real(number) => (round_off(*number) + 0.0).to_string().into(),
        Value::Text(text) => text.into(),
        Value::Null | Value::Blob(_) => "".into(),
    }
}

pub fn csv(columns: &[String], rows: &[Vec<Value>]) -> Result<String> {
    write(columns, rows, |text| text.into())
}

/// Saves rows so that a spreadsheet program shows text as it is and never runs it as a formula.
pub fn save(path: &Path, columns: &[String], rows: &[Vec<Value>]) -> Result<()> {
    fn guard(text: &str) -> Cow<'_, str> {
        if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text.into() }
    }
    // Without the mark, Excel takes UTF-8 for the local encoding.
    Ok(std::fs::write(path, format!("\u{feff}{}", write(columns, rows, guard)?))?)
}

fn write(columns: &[String], rows: &[Vec<Value>], text: fn(&str) -> Cow<'_, str>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.iter().map(|name| text(name).into_owned()))?;
    for row in rows {
        for value in row {
            writer.write_field(if let Value::Text(own) = value { text(own) } else { cell(value) }.as_bytes())?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A whole answer as JSON: the columns and the rows of a sheet in `make_workbook`, and the remarks.
pub fn for_workbook(Answer { columns, rows, total_rows, remarks }: Answer) -> Result<String> {
    ensure!(total_rows == rows.len(), "{total_rows} rows are too many for a sheet. Filter or aggregate them.");
    let column = |(index, header): (usize, String)| {
        let mut values = rows.iter().map(|row| &row[index]).filter(|value| **value != Value::Null).peekable();
        let is_day = |value: &Value| matches!(value, Value::Text(text) if text.len() == 10 && text.as_str() >= FIRST_SHEET_DAY && text.parse::<NaiveDate>().is_ok());
        if values.peek().is_some() && values.all(is_day) {
            json!({"header": header, "format": "date"})
        } else {
            json!(header)
        }
    };
    let columns: Vec<_> = columns.into_iter().enumerate().map(column).collect();
    let cell = |value: Value| match value {
        Value::Integer(number) => json!(number),
        Value::Real(number) => json!(round_off(number)),
        Value::Text(text) => json!(text),
        Value::Null | Value::Blob(_) => json!(null),
    };
    let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect();
    Ok(serde_json::to_string(&(columns, rows, with_remarks(String::new(), &remarks)))?)
}

/// Remarks go under the result, after an empty line.
pub fn with_remarks(mut text: String, remarks: &[String]) -> String {
    for (index, remark) in remarks.iter().enumerate().filter(|(index, remark)| !remarks[..*index].contains(remark)) {
        text += &format!("{}Note: {remark}\n", if index == 0 { "\n" } else { "" });
    }
    text
}
