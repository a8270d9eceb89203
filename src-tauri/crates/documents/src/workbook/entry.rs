//! What a description puts in a cell. Text stays text: only `{"formula": …}` is ever a formula.

use anyhow::{Result, anyhow, bail, ensure};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use serde_json::Value as Json;

use super::calculate::{Book, Cell, Stop, Value};
use super::formula::Formula;
use super::functions::EPOCH;

/// These reach outside the workbook when it is opened, and can carry its data along.
const OUTSIDE_FUNCTIONS: [&str; 8] = ["WEBSERVICE", "IMAGE", "HYPERLINK", "RTD", "CALL", "REGISTER.ID", "DDE", "EXEC"];
const MAX_TEXT: usize = 32_767;

pub enum Entry {
    Value(Value),
    /// As written, without its `=`, and as read.
    Formula(String, Formula),
}

impl Entry {
    pub fn read(json: &Json) -> Result<Self> {
        Ok(Self::Value(match json {
            Json::Null => Value::Empty,
            Json::Bool(truth) => Value::Bool(*truth),
            // Excel keeps 15 digits, so a longer whole number, which is an id, survives only as text.
            Json::Number(number) if number.as_i128().is_some_and(|whole| whole.abs() >= 10_i128.pow(15)) => {
                Value::Text(number.to_string())
            }
            Json::Number(number) => Value::Number(number.as_f64().unwrap_or_default()),
            Json::String(text) => {
                ensure!(text.chars().count() <= MAX_TEXT, "a cell holds at most {MAX_TEXT} characters");
                if text.is_empty() { Value::Empty } else { Value::Text(text.clone()) }
            }
            _ => match json["formula"].as_str() {
                Some(formula) => return Self::formula(formula),
                None => bail!(r#"a cell is text, a number, true, false, null or {{"formula": "=A1+1"}}"#),
            },
        }))
    }

    pub fn formula(text: &str) -> Result<Self> {
        let formula = Formula::parse(text)
            .map_err(|why| anyhow!("{text} is not a formula: {why}. Use A1 references and commas"))?;
        for part in formula.parts() {
            if let Formula::Call(name, _) = part {
                let reaches_out = OUTSIDE_FUNCTIONS.contains(&name.as_str()) || name.starts_with("IMPORT");
                ensure!(
                    !reaches_out,
                    "{name} reaches outside the workbook, which is not allowed. Write an address as text"
                );
            }
        }
        Ok(Self::Formula(text.trim().trim_start_matches('=').to_owned(), formula))
    }

    pub fn cell(&self) -> Cell {
        match self {
            Self::Value(value) => Cell::Fixed(Ok(value.clone())),
            Self::Formula(_, formula) => Cell::Formula(formula.clone()),
        }
    }

    /// Why this entry, at `position` of `sheet`, would show an error.
    pub fn fault(&self, book: &Book, sheet: usize, position: (u32, u32)) -> Option<String> {
        let Self::Formula(text, formula) = self else { return None };
        let missing = formula.parts().into_iter().find_map(|part| match part {
            Formula::Area(area) if book.sheet_of(area, sheet).is_none() => area.sheet.clone(),
            _ => None,
        });
        let is_call =
            |part: &Formula, names: &[&str]| matches!(part, Formula::Call(name, _) if names.contains(&name.as_str()));
        let has_own_names = formula.parts().into_iter().any(|part| is_call(part, &["LET", "LAMBDA"]));
        for part in formula.parts().into_iter().filter(|_| !has_own_names) {
            if let Formula::Name(name) = part
                && name != "TRUE"
                && name != "FALSE"
                && !book.names.contains_key(name)
            {
                return Some(format!(
                    "={text} uses the name {name}, which is not defined. Use a cell's address, or put text in quotes."
                ));
            }
        }
        match (missing, book.value(sheet, position)) {
            (Some(name), _) => Some(format!("={text} names a sheet \"{name}\" that does not exist.")),
            (_, Err(Stop::Circular)) => Some(format!("={text} depends on itself.")),
            (_, Err(Stop::Error(code))) => {
                Some(format!("={text} gives {code}. Check its references, or wrap it in IFERROR."))
            }
            _ => None,
        }
    }

    /// Whether this is text that was perhaps meant as a formula.
    pub fn looks_like_formula(&self) -> bool {
        matches!(self, Self::Value(Value::Text(text)) if text.starts_with('='))
    }
}

pub const KEPT_AS_TEXT: &str =
    r#" Text that begins with = was kept as text. A formula is written {"formula": "=A1+1"}."#;

/// Excel's number for a date that is written year first, with or without a time.
pub fn date_serial(text: &str) -> Option<f64> {
    let text = text.trim().replace('/', "-").replace('T', " ");
    let with_time = |form| NaiveDateTime::parse_from_str(&text, form).ok();
    let day = text.parse::<NaiveDate>().ok().map(|day| day.and_time(NaiveTime::MIN));
    let moment = day.or_else(|| ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M"].into_iter().find_map(with_time))?;
    Some((moment - EPOCH.and_time(NaiveTime::MIN)).num_seconds() as f64 / 86_400.0).filter(|&days| days >= 61.0)
}

/// Whether a number format shows dates or times.
pub fn is_date_format(code: &str) -> bool {
    let unquoted = code.split(['"', '[', ']']).step_by(2).collect::<String>().to_lowercase();
    unquoted.contains(['y', 'd', 'h']) && !unquoted.contains(['#', '0'])
}
