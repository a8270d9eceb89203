//! Her tool for scheduled tasks. Only the person's answer to a prompt, in any mode, creates one.

use async_trait::async_trait;
use retinue_engine::{AssistantTool, TurnCall};
use retinue_protocol::{
    Mode,
    calendar::Timing,
    message::ToolSpec,
    prompts::{self, Question},
    schedules::{Schedule, ScheduleTerms},
};
use retinue_tools::{Effect, ToolError, parse, text::head};
use serde::Deserialize;
use serde_json::json;

use super::{local_time, require_persons_message, schedules};

pub(super) struct ScheduleTool;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Arguments {
    List,
    Add(New),
    Pause { id: String },
    Resume { id: String },
}

#[derive(Deserialize)]
struct New {
    task: String,
    role: Option<String>,
    start: String,
    repeat: Option<String>,
    zone: Option<String>,
    changes_files: Option<bool>,
    usd: Option<f64>,
}

fn describe(schedule: &Schedule) -> String {
    let ScheduleTerms { task, timing, .. } = &schedule.terms;
    let next = schedule.next_at.map(|at| format!(", next {}", local_time(at))).unwrap_or_default();
    let rule = timing.repeat.as_deref().unwrap_or("once");
    format!("{} ({:?}, {rule}{next}): {}", schedule.schedule, schedule.state, head(task, 200))
}

async fn add(call: &TurnCall, new: New) -> Result<Schedule, ToolError> {
    let settings = call.engine.settings();
    let terms = ScheduleTerms {
        task: new.task,
        role: new.role.filter(|role| !role.is_empty()),
        timing: Timing { start: new.start, zone: new.zone, repeat: new.repeat, ..Timing::default() },
        folders: call.conversation.folders.clone(),
        read_only: new.changes_files != Some(true) || call.conversation.mode == Mode::ReadOnly,
        usd: new.usd.unwrap_or(settings.budget.ticket_usd),
        tokens: settings.budget.ticket_tokens,
    };
    let (terms, next) = schedules::checked(&call.engine, terms).await?;
    let action = prompts::Action::Schedule { terms: Box::new(terms.clone()), next: next.clone() };
    call.cx.permit(Question { action, cautions: Vec::new(), lasting: false }, None).await?;
    Ok(schedules::add(&call.engine, terms, &next).await?)
}

#[async_trait]
impl AssistantTool for ScheduleTool {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        ToolSpec::new(
            "schedule",
            "Have a specialist do a task later or repeatedly; the person confirms it once. add: task (complete in \
             itself) and start, as 2027-03-01T08:00. pause, resume: id. For a mere reminder use calendar.",
            json!({"type": "object", "required": ["action"], "properties": {
                "action": {"type": "string", "enum": ["list", "add", "pause", "resume"]},
                "id": text, "task": text, "role": text, "start": text,
                "repeat": {"type": "string", "description": "RRULE"},
                "zone": text,
                "changes_files": {"type": "boolean"},
                "usd": {"type": "number", "description": "Budget per run"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        let (arguments, engine) = (parse(arguments)?, &call.engine);
        if !matches!(arguments, Arguments::List) {
            require_persons_message(call)?;
        }
        let schedules = match arguments {
            Arguments::List => engine.ledger.reader().schedules().await?,
            Arguments::Add(new) => vec![add(call, new).await?],
            Arguments::Pause { id } => vec![schedules::pause(engine, id, true).await?],
            Arguments::Resume { id } => vec![schedules::pause(engine, id, false).await?],
        };
        let lines: Vec<String> = schedules.iter().map(describe).collect();
        Ok(if lines.is_empty() { "Nothing is scheduled.".into() } else { lines.join("\n") })
    }
}
