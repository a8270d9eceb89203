//! Scheduled tasks. A run's ticket is opened in the transaction that moves the schedule on, so it opens once.

use retinue_protocol::{
    ConversationId, Millis, Mode, Scope,
    schedules::{Schedule, ScheduleTerms},
    tickets::Status,
};

use crate::{
    Budget, ConversationRecord, Error, NewPlan, NewTicket, NoticeBody, Pending, Person, Reader, Result,
    error::{from_json, to_json},
    person::title_of,
    tx::Tx,
};

const MOST_SCHEDULES: i64 = 100;

impl Tx {
    /// The schedule's own conversation. A grant is drawn from it, so one that was widened since is left behind.
    async fn conversation_for(&mut self, id: &ConversationId, terms: &ScheduleTerms) -> Result<ConversationRecord> {
        let mode = if terms.read_only { Mode::Ask } else { Mode::Edits };
        let fresh = |id| ConversationRecord {
            title: title_of(&terms.task),
            ..ConversationRecord::new(id, terms.folders.clone(), mode)
        };
        match self.edit_conversation(id).await {
            Ok(own) if own.mode <= mode && own.attachments.is_empty() && own.folders == terms.folders => Ok(own),
            Ok(_) | Err(Error::Refused(_)) => Ok(fresh(ConversationId::random())),
            Err(error) => Err(error),
        }
    }

    async fn start_run(&mut self, schedule: &mut Schedule) -> Result<()> {
        let terms = &schedule.terms;
        let record = self.conversation_for(&schedule.conversation, terms).await?;
        // What was confirmed is this one ticket, so she opens no others until the person speaks.
        let record = ConversationRecord { request: terms.task.clone(), plans_since_message: u32::MAX, ..record };
        let id = self.save_conversation(record).id.clone();
        let scope = if terms.read_only { Scope::Advise } else { Scope::Change };
        let budget = Some(Budget { tokens: terms.tokens, usd: terms.usd });
        let ticket = NewTicket { budget, ..NewTicket::new(terms.role.clone(), &terms.task, scope) };
        let call_key = format!("schedule.{}", schedule.runs);
        let plan = self.open_plan(&id, NewPlan { call_key, tickets: vec![ticket] }).await?;
        self.notify(&id, NoticeBody::Note(format!("The person's scheduled task has started: {}", terms.task)), false)?;
        (schedule.conversation, schedule.running) = (id, plan.tickets.first().cloned());
        (schedule.runs, schedule.last_run_at) = (schedule.runs + 1, Some(self.now));
        Ok(())
    }
}

impl Person {
    pub fn add_schedule(&self, schedule: Schedule) -> Pending<Schedule> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let count: i64 =
                    sqlx::query_scalar("SELECT count(*) FROM schedules").fetch_one(tx.sql().await?).await?;
                if count >= MOST_SCHEDULES {
                    return Err(Error::Refused(format!(
                        "There are {MOST_SCHEDULES} schedules already. Delete some first."
                    )));
                }
                let insert = sqlx::query("INSERT INTO schedules (body) VALUES (?)").bind(to_json(&schedule)?);
                insert.execute(tx.sql().await?).await?;
                Ok(schedule)
            })
        })
    }

    /// `step` sees the status of the run under way and the time, and says whether to start a run.
    pub fn step_schedule(
        &self,
        id: String,
        step: impl FnOnce(&mut Schedule, Option<Status>, Millis) -> Result<bool, String> + Send + 'static,
    ) -> Pending<Schedule> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let query = sqlx::query_as("SELECT number, body FROM schedules WHERE body ->> 'schedule' = ?").bind(id);
                let found: Option<(i64, String)> = query.fetch_optional(tx.sql().await?).await?;
                let (number, body) = found.ok_or_else(|| Error::refused("There is no such schedule."))?;
                let mut schedule: Schedule = from_json(&body)?;
                let status = match &schedule.running {
                    None => None,
                    Some(ticket) => match tx.edit_ticket(ticket).await {
                        // Its conversation was deleted.
                        Err(Error::Refused(_)) => Some(Status::Aborted),
                        found => Some(found?.status),
                    },
                };
                if step(&mut schedule, status, tx.now).map_err(Error::Refused)? {
                    tx.start_run(&mut schedule).await?;
                }
                let stepped = to_json(&schedule)?;
                if stepped != body {
                    let update =
                        sqlx::query("UPDATE schedules SET body = ? WHERE number = ?").bind(stepped).bind(number);
                    update.execute(tx.sql().await?).await?;
                }
                Ok(schedule)
            })
        })
    }

    pub fn delete_schedule(&self, id: String) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let delete = sqlx::query("DELETE FROM schedules WHERE body ->> 'schedule' = ?").bind(id);
                match delete.execute(tx.sql().await?).await?.rows_affected() {
                    0 => Err(Error::refused("There is no such schedule.")),
                    _ => Ok(()),
                }
            })
        })
    }
}

impl Reader {
    /// The oldest first.
    pub async fn schedules(&self) -> Result<Vec<Schedule>> {
        let query = sqlx::query_scalar("SELECT body FROM schedules ORDER BY number");
        let bodies: Vec<String> = query.fetch_all(&self.pool).await?;
        bodies.iter().map(|body| from_json(body)).collect()
    }
}
