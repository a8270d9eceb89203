//! A sheet's column: its header, number format, formula and total.

use anyhow::{Context, Result, bail, ensure};
use retinue_charts::is_wide;
use rust_xlsxwriter::utility::cell_range;
use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};

use super::calculate::{Value, shown};
use super::entry::{Entry, date_serial, is_date_format};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    #[serde(alias = "name", alias = "title")]
    pub header: String,
    /// A name such as `percent`, a currency sign, or one of Excel's format codes.
    #[serde(default)]
    format: String,
    /// Fills the cells that the rows leave out. `{row}` stands for the row's number.
    formula: Option<String>,
    /// `sum`, `average`, `min`, `max` or a formula, for a last row.
    pub total: Option<String>,
}

pub fn names_or_columns<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Column>, D::Error> {
    let column =
        |given: Json| serde_json::from_value(if given.is_string() { json!({ "header": given }) } else { given });
    Vec::deserialize(deserializer)?.into_iter().map(column).collect::<Result<_, _>>().map_err(serde::de::Error::custom)
}

impl Column {
    pub fn chosen_code(&self) -> Result<Option<String>> {
        let code = match self.format.to_lowercase().as_str() {
            "" | "general" | "number" => return Ok(None),
            "text" => "@",
            "integer" => "#,##0",
            "decimal" | "money" | "currency" => "#,##0.00",
            "percent" => "0.0%",
            "date" => "yyyy-mm-dd",
            "datetime" => "yyyy-mm-dd hh:mm",
            sign @ ("$" | "€" | "£" | "¥" | "￥" | "₹" | "₩") => {
                return Ok(Some(format!("\"{sign}\"#,##0.00")));
            }
            code => {
                let unquoted: String = code.split(['"', '[', ']']).step_by(2).collect();
                let is_code = unquoted.chars().all(|c| !c.is_ascii_alphabetic() || "ymdhseap".contains(c));
                ensure!(
                    is_code
                        && code.matches('"').count() % 2 == 0
                        && (unquoted.contains(['0', '#', '@']) || is_date_format(code)),
                    "\"{}\" is not a format. Use text, integer, decimal, percent, date, datetime, a currency sign, or a code such as #,##0.0",
                    self.format
                );
                &self.format
            }
        };
        Ok(Some(code.to_owned()))
    }

    /// With no format chosen, numbers share as many decimals as they need, and years and ids get no separators.
    pub fn format_code<'a>(&self, values: impl Iterator<Item = &'a Value>) -> String {
        self.chosen_code().ok().flatten().unwrap_or_else(|| {
            let numbers: Vec<_> = values
                .filter_map(|value| if let Value::Number(number) = value { Some(shown(*number)) } else { None })
                .collect();
            let decimals = numbers.iter().map(|number| number.to_string().split('.').nth(1).map_or(0, str::len)).max();
            let is_small = numbers.iter().any(|number| *number != 0.0 && number.abs() < 0.1);
            match decimals {
                Some(0) if self.total.is_some() => "#,##0".into(),
                Some(0) => "0".into(),
                Some(decimals) if decimals <= 6 || !is_small => {
                    format!("#,##0.{}", "0".repeat(if decimals <= 6 { decimals } else { 2 }))
                }
                _ => "General".into(),
            }
        })
    }

    /// Text becomes a date or number only where `code`, the column's chosen one, asks for one.
    pub fn entry(&self, given: &Json, code: Option<&str>, row_number: u32) -> Result<Entry> {
        if let (Json::Null, Some(formula)) = (given, &self.formula) {
            return Entry::formula(&formula.replace("{row}", &row_number.to_string()));
        }
        let entry = Entry::read(given)?;
        let value = match (&entry, code) {
            (Entry::Value(Value::Number(_)), Some("@")) => Value::Text(given.to_string()),
            (Entry::Value(Value::Text(text)), Some(code))
                if code != "@"
                    && text.starts_with(|c: char| c.is_ascii_digit() || "-$€£¥".contains(c))
                    && text.len() > 1 =>
            {
                match is_date_format(code) {
                    true => Value::Number(
                        date_serial(text).with_context(|| format!("write the date \"{text}\" as YYYY-MM-DD"))?,
                    ),
                    false => Value::Number(
                        plain_number(text)
                            .with_context(|| format!("write \"{text}\" as a plain number (12% is 0.12)"))?,
                    ),
                }
            }
            _ => return Ok(entry),
        };
        Ok(Entry::Value(value))
    }

    pub fn total_entry(&self, index: u16, last_row: u32) -> Result<Entry> {
        match self.total.as_deref().map(str::to_uppercase).as_deref() {
            Some(name @ ("SUM" | "AVERAGE" | "MIN" | "MAX")) => {
                Entry::formula(&format!("{name}({})", cell_range(1, index, last_row, index)))
            }
            Some(formula) if formula.starts_with('=') => {
                Entry::formula(&self.total.as_deref().unwrap_or_default().replace("{row}", &(last_row + 2).to_string()))
            }
            Some(_) => bail!("a total is sum, average, min, max or a formula"),
            None if index == 0 => {
                Ok(Entry::Value(Value::Text(if self.header.contains(is_wide) { "合计" } else { "Total" }.into())))
            }
            None => Ok(Entry::Value(Value::Empty)),
        }
    }
}

fn plain_number(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|_| text.chars().filter(char::is_ascii_digit).count() <= 15 && !text.contains(char::is_alphabetic))
}

/// Text that is about as wide as the value will be in its format.
pub fn sample(value: Option<&Value>, code: &str) -> String {
    let code = code.split(';').next().unwrap_or_default();
    match value {
        Some(Value::Text(text)) => text.clone(),
        Some(Value::Number(_)) if is_date_format(code) => "0".repeat(code.len()),
        Some(Value::Number(number)) if code != "General" => {
            let digits = format!("{:.0}", if code.contains('%') { number * 100.0 } else { *number }).len();
            "0".repeat(digits + digits / 4) + &code.replace("#,##0", "").replace('"', "")
        }
        Some(Value::Number(_)) | None => "0".repeat(11),
        Some(_) => "FALSE".into(),
    }
}
