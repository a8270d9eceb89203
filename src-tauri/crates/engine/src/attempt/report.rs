//! `report`: the only way that a sub-agent is heard.

use retinue_ledger::{Ending, Report};
use retinue_protocol::{
    message::{ToolCall, ToolSpec},
    tickets::Pause,
};
use retinue_tools::{Context, ToolError, parse};
use serde::Deserialize;
use serde_json::json;

pub(super) const NAME: &str = "report";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Progress,
    Done,
    Blocked,
    Failed,
}

#[derive(Deserialize)]
struct Arguments {
    status: Status,
    text: String,
    files: Option<Vec<String>>,
}

pub(super) enum Reported {
    Progress(String),
    Ending(Ending),
}

pub(super) fn spec() -> ToolSpec {
    ToolSpec::new(
        NAME,
        "Report to the assistant. done, blocked (text is your one question) and failed end your work; progress does not.",
        json!({"type": "object", "properties": {
            "status": {"type": "string", "enum": ["done", "blocked", "failed", "progress"]},
            "text": {"type": "string"},
            "files": {"type": "array", "items": {"type": "string"}, "description": "Files that you made or changed"},
        }, "required": ["status", "text"]}),
    )
}

pub(super) fn is_progress(call: &ToolCall) -> bool {
    call.name == NAME && parse::<Arguments>(&call.arguments).is_ok_and(|report| report.status == Status::Progress)
}

pub(super) async fn read(cx: &Context, arguments: &str) -> Result<Reported, ToolError> {
    let Arguments { status, text, files: named } = parse(arguments)?;
    if text.trim().is_empty() {
        return Err(ToolError::Failed("The report was refused: `text` is empty. Say what happened.".into()));
    }
    let mut files = Vec::new();
    for path in named.unwrap_or_default() {
        files.push(cx.files.existing(&path).await.map_err(|error| {
            ToolError::Failed(format!(
                "The report was refused, as it names {path}. {error} Name only files that exist."
            ))
        })?);
    }
    Ok(match status {
        Status::Progress => Reported::Progress(text),
        Status::Done => Reported::Ending(Ending::Done(Report { text, files })),
        Status::Blocked => Reported::Ending(Ending::Waiting(Pause::Question, Report { text, files })),
        Status::Failed => Reported::Ending(Ending::Failed(None, Report { text, files })),
    })
}
