//! Opening tickets. A plan's tickets and their grants are born in one transaction.

use std::{path::PathBuf, sync::Arc};

use retinue_protocol::{
    ConversationId, Grant, Millis, PlanId, Scope, TicketId, chat::LineKind, metering::Spend, tickets::Status,
};
use serde::{Deserialize, Serialize};

use crate::{
    Budget, Error, Job, Result, Ticket,
    conversation::LineBody,
    error::{from_json, to_json},
    tx::Tx,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub id: PlanId,
    pub conversation: ConversationId,
    pub call_key: String,
    /// The person's words that led to it.
    pub request: String,
    /// Whether whoever wrote its tasks had seen the person's files.
    pub saw_files: bool,
    pub tickets: Vec<TicketId>,
    /// Whether all its tasks were foreground ones when it was opened.
    pub foreground: bool,
    /// Every path that its writers declared.
    pub writes: Vec<PathBuf>,
    /// The person's one answer about new files at those paths.
    pub new_files: Option<bool>,
    /// What the person has added to any of its tickets, for the briefs still to be written.
    pub follow_ups: Vec<(TicketId, String)>,
}

#[derive(Clone, Debug)]
pub struct NewPlan {
    /// Names the call that opens it. Opening it again, as after a crash, finds the same plan.
    pub call_key: String,
    pub tickets: Vec<NewTicket>,
}

#[derive(Clone, Debug)]
pub struct NewTicket {
    pub role: Option<String>,
    pub task: String,
    pub job: Option<Job>,
    pub scope: Scope,
    pub budget: Option<Budget>,
    pub background: bool,
    pub reads: Vec<PathBuf>,
    pub writes: Vec<PathBuf>,
    /// Positions in the same plan. The coordinator has refused cycles.
    pub after: Vec<usize>,
}

impl NewTicket {
    pub fn new(role: Option<String>, task: impl Into<String>, scope: Scope) -> Self {
        let (reads, writes, after) = Default::default();
        Self { role, task: task.into(), job: None, scope, budget: None, background: true, reads, writes, after }
    }

    pub(crate) fn into_ticket(self, id: TicketId, number: i64, plan: &Plan, grant: Grant, now: Millis) -> Ticket {
        let after: Vec<TicketId> = self.after.iter().map(|position| plan.tickets[*position].clone()).collect();
        Ticket {
            number,
            id,
            conversation: plan.conversation.clone(),
            plan: plan.id.clone(),
            role: self.role,
            task: self.task,
            job: self.job,
            background: self.background,
            reads: self.reads,
            inherits: Vec::new(),
            awaits: after.clone(),
            after,
            dependents: Vec::new(),
            reviews: None,
            review: None,
            audited: false,
            grant: Some(Arc::new(grant)),
            granted: true,
            status: Status::Queued,
            pause: None,
            failure: None,
            attempt: 0,
            mail: Vec::new(),
            mailed_while_working: false,
            heard_line: None,
            follow_ups: Vec::new(),
            rounds: 0,
            woken_by_person: false,
            unanswered: Vec::new(),
            saw_files: false,
            report: None,
            files: Vec::new(),
            spend: Spend::default(),
            budget: self.budget,
            budgets: 1,
            opened_at: now,
            active_at: now,
            working_since: None,
            worked_ms: 0,
        }
    }
}

impl Tx {
    pub(crate) async fn plan(&mut self, id: &PlanId) -> Result<Arc<Plan>> {
        if let Some(plan) = self.plans.get(id) {
            return Ok(plan.clone());
        }
        let query = sqlx::query_scalar("SELECT body FROM plans WHERE id = ?").bind(id.as_str());
        let body: String = query.fetch_one(self.sql().await?).await?;
        let plan: Arc<Plan> = from_json(&body)?;
        self.plans.insert(id.clone(), plan.clone());
        Ok(plan)
    }

    pub(crate) fn save_plan(&mut self, plan: Plan) -> Arc<Plan> {
        let plan = Arc::new(plan);
        self.plans.insert(plan.id.clone(), plan.clone());
        self.unwritten.plans.insert(plan.id.clone(), plan.clone());
        plan
    }

    pub(crate) async fn plan_of_call(
        &mut self,
        conversation: &ConversationId,
        call_key: &str,
    ) -> Result<Option<Arc<Plan>>> {
        let body: Option<String> = sqlx::query_scalar("SELECT body FROM plans WHERE conversation = ? AND call_key = ?")
            .bind(conversation.as_str())
            .bind(call_key)
            .fetch_optional(self.sql().await?)
            .await?;
        body.map(|body| from_json(&body)).transpose()
    }

    pub(crate) async fn reported_files(&mut self, conversation: &ConversationId) -> Result<Vec<PathBuf>> {
        let query = sqlx::query_scalar("SELECT value FROM tickets, json_each(body, '$.files') WHERE conversation = ?");
        let paths: Vec<String> = query.bind(conversation.as_str()).fetch_all(self.sql().await?).await?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }

    pub(crate) async fn next_ticket_number(&mut self) -> Result<i64> {
        let query = sqlx::query_scalar("SELECT coalesce(max(number), 0) + 1 FROM tickets");
        Ok(query.fetch_one(self.sql().await?).await?)
    }

    pub(crate) fn add_ticket(&mut self, ticket: Ticket) -> Result<Arc<Ticket>> {
        self.unwritten.grants.push((ticket.id.clone(), to_json(ticket.grant())?));
        Ok(self.save_ticket(ticket))
    }

    /// The caller has made sure that no plan has this call key.
    pub(crate) async fn open_plan(&mut self, conversation: &ConversationId, new: NewPlan) -> Result<Arc<Plan>> {
        let record = self.conversation(conversation).await?;
        if new.tickets.iter().flat_map(|ticket| &ticket.after).any(|position| *position >= new.tickets.len()) {
            return Err(Error::refused("A task follows one that is not in the plan."));
        }
        let grants = new.tickets.iter().map(|ticket| record.grant(ticket.scope, ticket.writes.clone()));
        let grants = grants.collect::<Result<Vec<_>>>()?;
        let first_number = self.next_ticket_number().await?;
        let outside = |path: &&PathBuf| !record.folders.iter().any(|folder| path.starts_with(folder));
        let reported = match new.tickets.iter().flat_map(|ticket| &ticket.reads).find(outside) {
            Some(_) => self.reported_files(conversation).await?,
            None => Vec::new(),
        };
        let plan = self.save_plan(Plan {
            id: PlanId::random(),
            conversation: conversation.clone(),
            call_key: new.call_key,
            request: record.request.clone(),
            saw_files: record.saw_files,
            tickets: new.tickets.iter().map(|_| TicketId::random()).collect(),
            foreground: new.tickets.iter().all(|ticket| !ticket.background),
            writes: grants.iter().filter(|grant| !grant.read_only()).flat_map(|grant| grant.writes.clone()).collect(),
            new_files: None,
            follow_ups: Vec::new(),
        });
        let body = LineBody { tickets: plan.tickets.clone(), ..LineBody::default() };
        self.add_line(conversation, LineKind::Plan, String::new(), body).await?;

        let mut dependents = vec![Vec::new(); plan.tickets.len()];
        for (ticket, id) in new.tickets.iter().zip(&plan.tickets) {
            ticket.after.iter().for_each(|position| dependents[*position].push(id.clone()));
        }
        for (position, ((new, grant), dependents)) in new.tickets.into_iter().zip(grants).zip(dependents).enumerate() {
            let (id, number) = (plan.tickets[position].clone(), first_number + position as i64);
            let inherits = new.reads.iter().filter(|path| reported.contains(path)).cloned().collect();
            self.add_ticket(Ticket {
                dependents,
                inherits,
                heard_line: record.turn.as_ref().and_then(|turn| turn.source),
                ..new.into_ticket(id, number, &plan, grant, self.now)
            })?;
        }
        Ok(plan)
    }
}
