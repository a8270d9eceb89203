//! Her thin tool box, besides `delegate`: she reads, and manages tickets.

use async_trait::async_trait;
use retinue_ledger::{ConversationRecord, Ticket};
use retinue_protocol::{
    Failure, TicketId,
    message::ToolSpec,
    prompts::{Action, Choice, Outcome, Question},
};
use retinue_tools::{Effect, ToolError, parse};
use serde::Deserialize;
use serde_json::json;

use super::inbox;
use crate::{AssistantTool, Extensions, TurnCall, commands::existing_folder};

const READING: [&str; 3] = ["read_file", "list_files", "search_files"];
const MOST_LISTED: usize = 30;

pub(crate) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(MessageTask);
    extensions.assistant_tool(TaskStatus);
    for tool in retinue_tools::file_tools().into_iter().filter(|tool| READING.contains(&tool.spec().name.as_str())) {
        extensions.lend_to_assistant(tool);
    }
    extensions.assistant_tool(RequestFolder);
}

pub(super) fn status_line(ticket: &Ticket) -> String {
    let task: String = ticket.task.chars().take(80).map(|letter| if letter == '\n' { ' ' } else { letter }).collect();
    let after = ticket.awaits.first().map(|earlier| format!(" until {earlier} is done")).unwrap_or_default();
    format!(
        "{} ({}, {}{after}): {task}",
        ticket.id,
        ticket.role.as_deref().unwrap_or("no role"),
        ticket.status.as_str()
    )
}

struct MessageTask;

#[async_trait]
impl AssistantTool for MessageTask {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "message_task",
            "Write to a task, running or ended; it keeps its context. kind: person (pass on their latest message, a \
             correction, answer or follow-up; text adds what the task cannot know), own (your own answer or question, \
             three rounds at most), background (context that wakes nothing), stop (the person wants it stopped for good).",
            json!({"type": "object", "required": ["task", "kind"], "properties": {
                "task": {"type": "string", "description": "Its id, t-…"},
                "kind": {"type": "string", "enum": ["person", "own", "background", "stop"]},
                "text": {"type": "string"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    fn is_offered(&self, _: &ConversationRecord) -> bool {
        true
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Kind {
            Person,
            Own,
            Background,
            Stop,
        }
        #[derive(Deserialize)]
        struct Arguments {
            task: TicketId,
            kind: Kind,
            text: Option<String>,
        }
        let Arguments { task, kind, text } = parse(arguments)?;
        let (handle, text) = (call.engine.ledger.assistant(call.conversation.id.clone()), text.unwrap_or_default());
        let will_report = "Passed on. Its result will come to you.";
        let done = match kind {
            Kind::Own | Kind::Background if text.trim().is_empty() => {
                return Err(ToolError::Failed("`text` is empty.".into()));
            }
            Kind::Person => handle.route(task, text).await.map(|_| will_report),
            Kind::Own => handle.tell(task, text, true).await.map(|_| will_report),
            Kind::Background => handle.tell(task, text, false).await.map(|_| "It will see this at its next step."),
            Kind::Stop => handle.stop(task).await.map(|()| "Stopped."),
        };
        Ok(done.map_err(Failure::from)?.to_owned())
    }
}

struct TaskStatus;

#[async_trait]
impl AssistantTool for TaskStatus {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "task_status",
            "When the person asks: this conversation's tasks as they stand now, or with `task` one task's latest report.",
            json!({"type": "object", "properties": {"task": {"type": "string"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    fn is_offered(&self, _: &ConversationRecord) -> bool {
        true
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            task: Option<TicketId>,
        }
        let Arguments { task } = parse(arguments)?;
        let mut tickets = call.engine.ledger.reader().tickets_of(&call.conversation.id).await.map_err(Failure::from)?;
        tickets.retain(|ticket| ticket.reviews.is_none());
        if let Some(id) = task.filter(|id| !id.as_str().is_empty()) {
            let ticket = tickets.into_iter().find(|ticket| ticket.id == id);
            let ticket = ticket.map(|ticket| ticket.as_told(call.conversation.limits.outside));
            return Ok(inbox::result(
                &ticket.ok_or_else(|| ToolError::Failed(format!("There is no task {id}.")))?.card(),
            ));
        }
        let recent = tickets.len().saturating_sub(MOST_LISTED);
        let listed =
            tickets.iter().enumerate().filter(|(position, ticket)| *position >= recent || !ticket.status.has_ended());
        let lines: Vec<String> = listed.map(|(_, ticket)| status_line(ticket)).collect();
        Ok(if lines.is_empty() { "This conversation has no tasks.".to_owned() } else { lines.join("\n") })
    }
}

struct RequestFolder;

#[async_trait]
impl AssistantTool for RequestFolder {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "request_folder",
            "Ask the person to add a folder, such as ~/Downloads, to this conversation. New tasks can then use it.",
            json!({"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            path: String,
        }
        let Arguments { path } = parse(arguments)?;
        let in_home = path.strip_prefix("~").filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
        let path = match in_home.zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
            None => call.conversation.folders.first().cloned().unwrap_or_default().join(path),
        };
        let path = existing_folder(&call.engine, path).await?;
        let granted = format!("{} is one of this conversation's folders. Use its full path.", path.display());
        if call.conversation.folders.iter().any(|folder| path.starts_with(folder)) {
            return Ok(granted);
        }
        let question = Question { action: Action::Folder { path: path.clone() }, cautions: Vec::new(), lasting: false };
        match call.cx.host.ask(question).await {
            Outcome::Answered(Choice::Deny) => Err(ToolError::Denied),
            Outcome::Unanswered | Outcome::Cancelled => {
                Err(ToolError::Failed("Nobody answered, so it was not added.".into()))
            }
            Outcome::Answered(_) => {
                let person = call.engine.ledger.person();
                let added =
                    person.update_conversation(call.conversation.id.clone(), |record| record.folders.push(path));
                added.await.map_err(Failure::from)?;
                Ok(granted)
            }
        }
    }
}
