use async_trait::async_trait;
use retinue_agent::Halt;
use retinue_ledger::{Ending, Error, Job, NewPlan, NewTicket, Pending, Person, Report, Ticket};
use retinue_protocol::{
    Failure, PlanId, Scope,
    message::{Entry, ToolCall},
    tickets::{Abort, AbortAll, CardDetail, FollowUp, Pause, ReadCard, Retry, RunTool, Status},
};

use super::check_message;
use crate::{
    Attempt, Engine, Extensions, Runner,
    attempt::{STORAGE_RETRY, bounded, step_of},
};

const ONE_TOOL: &str = "tool";

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(abort);
    extensions.command(retry);
    extensions.command(card);
    extensions.command(run_tool);
    extensions.runner(ONE_TOOL, OneTool);
    extensions.command(abort_all);
    extensions.command(|engine, FollowUp { ticket, text }| async move {
        check_message(&text)?;
        Ok(engine.ledger.person().follow_up(ticket, text).await?)
    });
}

/// Returns when nothing of the ticket is left running.
pub(super) async fn abort(engine: Engine, Abort { ticket }: Abort) -> Result<(), Failure> {
    let id = ticket.clone();
    let stored = stop(&engine, move |person| person.abort(id.clone()), |running| running.id == ticket).await;
    engine.until(|board| !board.is_running(&ticket)).await;
    stored
}

async fn abort_all(engine: Engine, AbortAll { conversation }: AbortAll) -> Result<(), Failure> {
    let within = conversation.clone();
    let concerns = |running: &Ticket| conversation.as_ref().is_none_or(|id| *id == running.conversation);
    stop(&engine, move |person| person.abort_all(within.clone()), concerns).await
}

/// Even if the disk is full the work stops, and the stop is stored as soon as it can be.
async fn stop(
    engine: &Engine,
    store: impl Fn(Person) -> Pending<()> + Send + Sync + 'static,
    concerns: impl Fn(&Ticket) -> bool,
) -> Result<(), Failure> {
    let stored = store(engine.ledger.person()).await;
    if matches!(stored, Err(Error::Storage(_))) {
        let board = engine.board.lock();
        let slots = board.slots.values().filter(|slot| concerns(&slot.ticket));
        slots.filter_map(|slot| slot.attempt.as_ref()).for_each(|running| running.cancel.cancel());
        let ledger = engine.ledger.clone();
        tokio::spawn(engine.stopping.clone().run_until_cancelled_owned(async move {
            while matches!(store(ledger.person()).await, Err(Error::Storage(_))) {
                tokio::time::sleep(STORAGE_RETRY).await;
            }
        }));
    }
    Ok(stored?)
}

async fn retry(engine: Engine, Retry { ticket }: Retry) -> Result<(), Failure> {
    if engine.ledger.reader().ticket(&ticket).await?.pause == Some(Pause::DailyBudget) {
        engine.extend_today().await?;
    }
    Ok(engine.ledger.person().retry(ticket).await?)
}

async fn card(engine: Engine, ReadCard { ticket }: ReadCard) -> Result<CardDetail, Failure> {
    let ticket = engine.ledger.reader().ticket(&ticket).await?;
    let mut steps = Vec::new();
    for entry in engine.ledger.reader().entries(&ticket).await? {
        match entry {
            Entry::Reply { said, .. } => steps.extend(said.calls.into_iter().map(|call| (step_of(&call), call.id))),
            Entry::Result(result) => {
                let answered = steps.iter_mut().rev().find(|(_, id)| *id == result.call);
                answered.into_iter().for_each(|(step, _)| step.failed = result.is_error);
            }
            _ => {}
        }
    }
    let steps = steps.into_iter().map(|(step, _)| step).collect();
    Ok(CardDetail { card: engine.board.lock().card(&ticket), steps, follow_ups: ticket.follow_ups })
}

/// As a ticket like any other, so that it has a grant and can be undone.
async fn run_tool(engine: Engine, RunTool { conversation, name, arguments }: RunTool) -> Result<String, Failure> {
    let Some(tool) = engine.extensions.tools.get(&name) else {
        let mut names: Vec<&str> = engine.extensions.tools.keys().map(String::as_str).collect();
        names.sort_unstable();
        return Err(Failure::refused(format!("There is no tool `{name}`. The tools are {}.", names.join(", "))));
    };
    let scope = if tool.effect() == retinue_tools::Effect::Reads { Scope::Advise } else { Scope::Change };
    let person = engine.ledger.person();
    // Whoever gave the arguments is the person, so an address among them is theirs.
    let words = arguments.clone();
    let worded = person.update_conversation(conversation.clone(), |record| record.request = words);
    let call = serde_json::json!(ToolCall { id: String::new(), name: name.clone(), arguments });
    let job = Some(Job { kind: ONE_TOOL.into(), data: call, silent: true });
    let tickets = vec![NewTicket { job, ..NewTicket::new(None, name, scope) }];
    let opened = person.open_plan(conversation, NewPlan { call_key: PlanId::random().to_string(), tickets });
    let id = tokio::try_join!(worded, opened)?.1.tickets[0].clone();
    engine.until(|board| !board.is_advancing(&id)).await;
    let ticket = engine.ledger.reader().ticket(&id).await?;
    let text = ticket.report.unwrap_or_default();
    if ticket.status == Status::Done { Ok(text) } else { Err(ticket.failure.unwrap_or_else(|| Failure::refused(text))) }
}

struct OneTool;

#[async_trait]
impl Runner for OneTool {
    async fn run(&self, attempt: &Attempt, job: &Job) -> Result<Ending, Halt> {
        let call: ToolCall = serde_json::from_value(job.data.clone()).map_err(Failure::internal)?;
        let tool = attempt.engine.extensions.tools.get(&call.name).filter(|_| attempt.ticket.attempt == 1);
        let tool = tool.ok_or_else(|| Failure::refused("It was interrupted. Run the command again."))?;
        match tool.run(&attempt.cx.for_call(ONE_TOOL.to_owned()), &call.arguments).await {
            Ok(text) => {
                Ok(Ending::Done(Report { text: bounded(&attempt.cx, &call.name, text).await, files: Vec::new() }))
            }
            Err(error) => Err(Failure::refused(error).into()),
        }
    }
}
