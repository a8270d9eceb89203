//! Batches. To the ledger a batch is one ticket; its items go through a queue to workers, here or elsewhere.

mod apply;
mod crew;
mod folder;
mod intake;
mod notes;
mod owner;
mod record;
mod runner;

use async_trait::async_trait;
pub use crew::{WorkerOptions, work};
use retinue_batch::Queue;
use retinue_engine::{AssistantTool, Engine, Extensions, TurnCall};
use retinue_ledger::{Job, NewPlan, NewTicket};
use retinue_models::Keys;
use retinue_protocol::{
    ConversationId, Failure, PlanId, Scope, TicketId,
    batch::{BatchRequest, JOB, ReadBatch, StartBatch},
    message::ToolSpec,
};
use retinue_tools::{Effect, ToolError, parse};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// A batch's ticket holds this.
#[derive(Serialize, Deserialize)]
struct Order {
    /// The request's file in the conversation's directory. It may list 100,000 paths, and a ticket is rewritten often.
    request: String,
    /// With no password.
    queue: Option<String>,
    accepted: bool,
}

pub fn install(extensions: &mut Extensions) {
    extensions.runner(JOB, runner::BatchRunner);
    extensions.assistant_tool(StartBatchTool);
    extensions.command(start);
    extensions.command(|engine, ReadBatch { ticket }| async move {
        let ticket = engine.ledger.reader().ticket(&ticket).await?;
        Ok(record::Record::of(&engine, &ticket.id).progress().await)
    });
}

async fn start(
    engine: Engine,
    StartBatch { conversation, batch, queue, accepted }: StartBatch,
) -> Result<TicketId, Failure> {
    let (person, words) = (engine.ledger.person(), batch.task.clone());
    let known = engine.ledger.assistant(conversation.clone()).conversation().await?;
    let accepted = Some(accepted.unwrap_or_default());
    let plan = new_plan(&engine, &known.id, PlanId::random().to_string(), batch, queue, accepted).await?;
    let named = person.update_conversation(conversation.clone(), move |record| {
        if record.title.is_empty() {
            record.title = words.chars().take(48).collect();
        }
    });
    named.await?;
    Ok(person.open_plan(conversation, plan).await?.tickets[0].clone())
}

/// `accepted` is set when the person starts it directly, and then the assistant is left out.
async fn new_plan(
    engine: &Engine,
    conversation: &ConversationId,
    call_key: String,
    request: BatchRequest,
    queue: Option<String>,
    accepted: Option<bool>,
) -> Result<NewPlan, Failure> {
    let cast = engine.roster.snapshot();
    let role = request.role.as_deref().filter(|id| !id.is_empty()).map(|id| {
        let known = || cast.roles().iter().map(|role| role.id.as_str()).collect::<Vec<_>>().join(", ");
        cast.role(id).ok_or_else(|| Failure::refused(format!("There is no role \"{id}\". The roles are {}.", known())))
    });
    let role = role.transpose()?;
    let sources = [
        !request.files.is_empty(),
        request.table.as_ref().is_some_and(|path| !path.is_empty()),
        !request.rows.is_empty(),
    ];
    if request.task.trim().is_empty() || sources.iter().filter(|given| **given).count() != 1 {
        return Err(Failure::refused("A batch needs a task, and one of: files, a table, rows."));
    }
    let read_only = request.read_only.or(role.map(|role| role.read_only)).unwrap_or(false);
    let ticket = NewTicket::new(
        role.map(|role| role.id.clone()),
        &request.task,
        if read_only { Scope::Advise } else { Scope::Change },
    );
    let queue = match queue.or_else(|| engine.settings().batch.queue.clone()) {
        Some(address) => Some(without_password(engine.gateway.keys(), &address).await?),
        None => None,
    };
    let name = format!("batch-{}.json", PlanId::random());
    record::Record(engine.conversation_dir(conversation)).write(&name, &request).await?;
    let data = json!(Order { request: name, queue, accepted: accepted == Some(true) });
    let job = Some(Job { kind: JOB.into(), data, silent: accepted.is_some() });
    Ok(NewPlan { call_key, tickets: vec![NewTicket { job, ..ticket }] })
}

/// A password in a queue's address stays in memory, and out of the ledger.
async fn without_password(keys: &Keys, address: &str) -> Result<String, Failure> {
    let Some(mut url) = url::Url::parse(address).ok().filter(|url| url.scheme().starts_with("postgres")) else {
        return Ok(address.to_owned());
    };
    let in_userinfo =
        url.password().map(|password| percent_encoding::percent_decode_str(password).decode_utf8_lossy().into_owned());
    let (in_query, others): (Vec<_>, Vec<_>) = url.query_pairs().into_owned().partition(|(name, _)| name == "password");
    let Some(password) = in_userinfo.or(in_query.into_iter().next().map(|(_, password)| password)) else {
        return Ok(url.into());
    };
    _ = url.set_password(None);
    url.query_pairs_mut().clear().extend_pairs(others);
    keys.set(&password_name(url.as_str()), Some(password), true).await?;
    Ok(url.into())
}

fn password_name(address: &str) -> String {
    format!("queue:{address}")
}

async fn connect(keys: &Keys, address: &str) -> Result<Queue, Failure> {
    let password =
        if address.starts_with("postgres") { keys.get(&password_name(address)).await.ok().flatten() } else { None };
    Ok(Queue::at(address, password.as_deref()).await?)
}

struct StartBatchTool;

#[async_trait]
impl AssistantTool for StartBatchTool {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "start_batch",
            "The same task for many files or rows (over ten or so), as one card. The person confirms its count and cost; \
             you hear once, at the end. Each item sees only its own file or row. In task, {file} is its file and \
             {column} a value of its row; say how to name its output. Give files (paths, globs), table (a CSV or \
             Excel file) or rows. Columns file, id, after and priority are obeyed.",
            json!({"type": "object", "required": ["task"], "properties": {
                "task": {"type": "string"},
                "role": {"type": "string"},
                "files": {"type": "array", "items": {"type": "string"}},
                "table": {"type": "string"},
                "rows": {"type": "array", "items": {"type": "object"}},
                "read_only": {"type": "boolean"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        let plan =
            new_plan(&call.engine, &call.conversation.id, call.cx.call_key.clone(), parse(arguments)?, None, None)
                .await?;
        let plan =
            call.engine.ledger.assistant(call.conversation.id.clone()).open_plan(plan).await.map_err(Failure::from)?;
        Ok(format!("{} starts once the person confirms it. Its result will come to you.", plan.tickets[0]))
    }
}
