//! `make_workbook`.

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{build, checked_theme, place};
use crate::deliver::{destination, schema};
use crate::service::given;
use crate::tables::sheet_from;

pub struct MakeWorkbook;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    #[serde(alias = "path")]
    output: String,
    theme: Option<String>,
    sheets: Vec<Value>,
}

#[async_trait]
impl Tool for MakeWorkbook {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Make an xlsx; see the skill `workbooks`.";
        let properties =
            json!({"output": text, "sheets": {"type": "array", "items": {"type": "object"}}, "theme": text});
        ToolSpec::new("make_workbook", description, schema(properties, &["output", "sheets"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let mut workbook: Description = parse(arguments)?;
        let output = destination(cx, &workbook.output, &["xlsx"])?;
        let mut remarks = String::new();
        for sheet in workbook.sheets.iter_mut().filter_map(Value::as_object_mut) {
            let Some(from) = sheet.remove("from").filter(|from| !from.is_null() && *from != "") else { continue };
            if sheet.get("rows").and_then(Value::as_array).is_some_and(|rows| !rows.is_empty()) {
                return Err(ToolError::failed("A sheet has either `rows` or `from`."));
            }
            let (columns, rows, noted) = sheet_from(cx, from).await?;
            check_order(sheet.entry("columns").or_insert(columns.clone()), &columns)?;
            sheet.insert("rows".into(), rows);
            remarks += &noted;
        }
        let mut request = json!({"theme": checked_theme(cx, given(&workbook.theme)).await?});
        request["sheets"] = workbook.sheets.into();
        Ok(place(cx, &output, build(cx, "workbook", request, &output).await?).await? + remarks.trim_end())
    }
}

/// Columns are filled by their place, so one that has another place in the file would get another's values.
fn check_order(given: &Value, of_file: &Value) -> Result<(), ToolError> {
    let headers = |columns: &Value| -> Vec<String> {
        let header = |column: &Value| column.as_str().or(column["header"].as_str()).unwrap_or_default().to_lowercase();
        columns.as_array().into_iter().flatten().map(header).collect()
    };
    let (given, of_file) = (headers(given), headers(of_file));
    match given
        .iter()
        .enumerate()
        .find(|(place, header)| of_file.contains(header) && of_file.get(*place) != Some(header))
    {
        None => Ok(()),
        Some((_, header)) => Err(ToolError::Failed(format!(
            "The column \"{header}\" is out of place. `from` gives: {}. List them in that order, or reorder them with `sql`.",
            of_file.join(", ")
        ))),
    }
}
