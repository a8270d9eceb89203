//! Starting a batch: its items and budget are agreed once, and each attempt then hands them to an owner.

use async_trait::async_trait;
use retinue_batch::{Queue, Terms};
use retinue_engine::{Attempt, Halt, Runner, tool_halt};
use retinue_ledger::{Budget, Ending, Job};
use retinue_protocol::{
    Failure, Mode,
    prompts::{Action, Question},
};
use retinue_tools::ToolError;
use tokio_util::sync::CancellationToken;

use super::{
    Order,
    intake::{self, Planned},
    owner::Owner,
    record::Record,
};

pub(super) struct BatchRunner;

#[async_trait]
impl Runner for BatchRunner {
    async fn run(&self, attempt: &Attempt, job: &Job) -> Result<Ending, Halt> {
        let order: Order = serde_json::from_value(job.data.clone()).map_err(Failure::internal)?;
        let Attempt { engine, ticket, cx, .. } = attempt;
        if !ticket.grant().read_only() && cx.host.mode() == Mode::ReadOnly {
            return Err(Failure::refused("This batch would change files, and the conversation is read-only.").into());
        }
        let record = Record::of(engine, &ticket.id);
        let (items, budget) = match record.items().await.zip(ticket.budget) {
            Some(agreed) => agreed,
            None => agree(attempt, &order, &record).await.map_err(tool_halt)?,
        };
        attempt.proceed_as_agreed(budget).await?;
        let queue = match &order.queue {
            Some(address) => super::connect(engine.gateway.keys(), address).await?,
            None => Queue::in_file(&record.own_queue()).await.map_err(Failure::from)?,
        };
        let (role, read_only) = (ticket.role.clone(), ticket.grant().read_only());
        let terms = Terms { role, read_only, mode: cx.host.mode(), request: attempt.plan.request.clone() };
        let owner = Owner::new(attempt, record, items, budget, queue, terms).await?;
        // Abort drops this future. The task then withdraws the items, and the attempt does not end before it has.
        let stop = CancellationToken::new();
        let (_stop_when_dropped, hold) = (stop.clone().drop_guard(), cx.files.hold());
        let running = tokio::spawn(async move { (owner.run(stop).await, hold).0 });
        running.await.map_err(Failure::internal)?
    }
}

async fn agree(attempt: &Attempt, order: &Order, record: &Record) -> Result<(Vec<Planned>, Budget), ToolError> {
    let request = Record(attempt.engine.conversation_dir(&attempt.ticket.conversation)).read(&order.request).await;
    let request =
        request.ok_or_else(|| ToolError::failed("The list of this batch's items is gone. Start it again."))?;
    let items = intake::items(&attempt.cx, &request).await?;
    let estimate = intake::estimate(attempt, &items)?;
    let budget = Budget { tokens: estimate.budget_tokens, usd: estimate.budget_usd };
    if !order.accepted {
        let question = Question { action: Action::Batch { estimate }, cautions: Vec::new(), lasting: false };
        attempt.cx.permit(question, None).await?;
    }
    record.save_items(&items).await?;
    Ok((items, budget))
}
