//! `delegate`: opens a plan, and waits for it only while that keeps nobody waiting.

use std::time::Duration;

use retinue_ledger::NewPlan;
use retinue_protocol::{Failure, message::ToolSpec, tickets::Status};
use retinue_team::Cast;
use retinue_tools::{ToolError, parse};
use serde_json::json;

use super::{inbox, seat::Sitting, tools::status_line};
use crate::{blocking, planning};

pub(super) const NAME: &str = "delegate";

pub(super) fn spec(cast: &Cast) -> ToolSpec {
    let roles: Vec<&str> = cast.roles().iter().map(|role| role.id.as_str()).collect();
    let texts = |description| json!({"type": "array", "items": {"type": "string"}, "description": description});
    ToolSpec::new(
        NAME,
        "Hand one task, or a whole plan, to specialists. Quick work returns its results here; the rest reports later.",
        json!({"type": "object", "required": ["tasks"], "properties": {"tasks": {"type": "array", "items": {
            "type": "object", "required": ["task"], "properties": {
                "task": {"type": "string", "description": "What to do and deliver. The person reads it on the card"},
                "role": {"type": "string", "enum": roles},
                "id": {"type": "string"},
                "after": texts("ids in this call whose reports and files it needs"),
                "reads": texts("Paths that it needs, files from earlier tasks too"),
                "writes": texts("The only files or folders that it may make or change"),
                "background": {"type": "boolean", "description": "Default: the role's"},
                "read_only": {"type": "boolean", "description": "Default: the role's. Read-only tasks run in parallel"},
                "scope": {"type": "string", "enum": ["advise", "change", "pull_request"]},
            },
        }}}}),
    )
}

pub(super) async fn run(sitting: &Sitting, arguments: &str, call_key: String) -> Result<String, ToolError> {
    let Sitting { engine, handle, conversation, .. } = sitting;
    let refused =
        |problem: String| ToolError::Failed(format!("The plan was refused, and nothing was started. {problem}"));
    let delegation = parse(arguments).map_err(|error| refused(error.to_string()))?;
    let (cast, base) = (engine.roster.snapshot(), conversation.folders.first().cloned().unwrap_or_default());
    let tickets = blocking(move || planning::plan(delegation, &cast, &base)).await.map_err(refused)?;
    let plan = handle.open_plan(NewPlan { call_key, tickets }).await.map_err(|error| refused(error.to_string()))?;

    if plan.foreground {
        let settled = engine.until(|board| {
            board.has_message(&conversation.id) || !plan.tickets.iter().any(|ticket| board.is_advancing(ticket))
        });
        let patience = Duration::from_secs_f64(engine.settings().agents.foreground_seconds);
        _ = tokio::time::timeout(patience, settled).await;
    }
    // A result is a notice whenever it comes. She takes here those that have come; the others will wake her.
    let (tickets, mut notices) = handle.stop_waiting(plan.tickets.clone()).await.map_err(Failure::from)?;
    notices
        .retain(|notice| plan.foreground && notice.body.ticket().is_some_and(|ticket| plan.tickets.contains(ticket)));
    sitting.take_in(&notices);
    let mut parts = inbox::render(&notices);
    let goes_on =
        tickets.iter().filter(|ticket| !plan.foreground || matches!(ticket.status, Status::Queued | Status::Working));
    let goes_on: Vec<String> = goes_on.map(|ticket| status_line(ticket)).collect();
    if !goes_on.is_empty() {
        parts.push(format!(
            "These go on in the background, and their results will come to you. If you have told the person so, say no more.\n{}",
            goes_on.join("\n")
        ));
    }
    Ok(parts.join("\n\n"))
}
