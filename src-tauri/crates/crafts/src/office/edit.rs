//! `edit_office`.

use async_trait::async_trait;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, extension, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{checked_pictures, slide_picture};
use crate::deliver::{destination, digest, saved, schema};
use crate::service::given;

pub struct EditOffice;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edits {
    path: String,
    edits: Vec<Value>,
    output: Option<String>,
}

#[async_trait]
impl Tool for EditOffice {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Change a pptx, docx or xlsx and keep the rest; see the skill `office-edits`.";
        let properties = json!({"path": text, "edits": {"type": "array", "items": {"type": "object"}}, "output": text});
        ToolSpec::new("edit_office", description, schema(properties, &["path", "edits"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let asked: Edits = parse(arguments)?;
        let output = match given(&asked.output) {
            Some(copy) => destination(cx, copy, &[&extension(&asked.path)])?,
            None => asked.path.clone(),
        };
        // The last edit's result is kept, since a call that runs again after a crash may find the file already edited.
        let (result, receipt) = (cx.ensure_dir().await?.join(".edited"), cx.dir.join(".edited.txt"));
        let call = digest((&cx.call_key, arguments));
        let earlier = tokio::fs::read_to_string(&receipt).await.unwrap_or_default();
        let summary = match earlier.strip_prefix(&call) {
            Some(summary) => summary.to_owned(),
            None => {
                let pictures: Vec<_> = asked.edits.iter().filter_map(|edit| slide_picture(&edit["content"])).collect();
                let request = json!({
                    "path": cx.files.readable(&asked.path).await?,
                    "pictures": checked_pictures(cx, pictures, None).await?,
                    "edits": asked.edits,
                    "output": result,
                });
                let summary: String = retinue_offload::run(Program::Documents, "edit", &request).await?;
                tokio::fs::write(&receipt, call + &summary).await?;
                summary
            }
        };
        let path = cx.files.write(&output, tokio::fs::read(&result).await?).await?;
        Ok(format!("{}\n{summary}", saved(&path)))
    }
}
