//! `make_workbook`.

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{build, checked_theme, place};
use crate::deliver::{destination, schema};
use crate::service::given;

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
        let workbook: Description = parse(arguments)?;
        let output = destination(cx, &workbook.output, &["xlsx"])?;
        let request = json!({"theme": checked_theme(cx, given(&workbook.theme)).await?, "sheets": workbook.sheets});
        place(cx, &output, build(cx, "workbook", request, &output).await?).await
    }
}
