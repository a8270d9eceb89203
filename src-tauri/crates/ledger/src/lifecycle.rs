//! Storing tickets, and what one ticket's transition does to those around it.

use std::sync::Arc;

use retinue_protocol::{TicketId, tickets::Status};
use sqlx::{Executor, QueryBuilder, Sqlite};

use crate::{Change, Ending, Error, Mail, NoticeBody, Result, Ticket, error::from_json, tx::Tx};

pub(crate) fn tickets_where(filter: &'static str) -> QueryBuilder<Sqlite> {
    let mut query = QueryBuilder::new(
        "SELECT tickets.body, report, grants.body, revoked_at IS NULL
         FROM tickets JOIN grants ON grants.ticket = tickets.id WHERE ",
    );
    query.push(filter);
    query
}

pub(crate) const OPEN: &str = "status IN ('queued', 'working', 'waiting')";

pub(crate) async fn fetch_tickets<'e>(
    sql: impl Executor<'e, Database = Sqlite>,
    mut query: QueryBuilder<Sqlite>,
) -> Result<Vec<Ticket>> {
    let rows: Vec<(String, Option<String>, String, bool)> =
        query.push(" ORDER BY number").build_query_as().fetch_all(sql).await?;
    rows.into_iter()
        .map(|(body, report, grant, granted)| {
            Ok(Ticket { report, grant: Some(from_json(&grant)?), granted, ..from_json(&body)? })
        })
        .collect()
}

pub(crate) async fn fetch_ticket<'e>(sql: impl Executor<'e, Database = Sqlite>, id: &TicketId) -> Result<Ticket> {
    let mut query = tickets_where("tickets.id = ");
    query.push_bind(id.as_str());
    fetch_tickets(sql, query).await?.pop().ok_or_else(|| Error::Refused(format!("There is no task {id}.")))
}

impl Tx {
    pub(crate) async fn ticket(&mut self, id: &TicketId) -> Result<Arc<Ticket>> {
        if let Some(ticket) = self.tickets.get(id) {
            return Ok(ticket.clone());
        }
        let ticket = Arc::new(fetch_ticket(self.sql().await?, id).await?);
        self.tickets.insert(id.clone(), ticket.clone());
        Ok(ticket)
    }

    /// A copy to change and then `save_ticket`.
    pub(crate) async fn edit_ticket(&mut self, id: &TicketId) -> Result<Ticket> {
        self.ticket(id).await.map(Arc::unwrap_or_clone)
    }

    pub(crate) fn save_ticket(&mut self, mut ticket: Ticket) -> Arc<Ticket> {
        ticket.active_at = self.now;
        let ticket = Arc::new(ticket);
        let before = self.tickets.insert(ticket.id.clone(), ticket.clone());
        self.unwritten.tickets.insert(ticket.id.clone(), ticket.clone());
        let new_status = before.is_none_or(|before| before.status != ticket.status);
        self.changes.push(Change::Ticket { ticket: ticket.clone(), new_status });
        ticket
    }

    pub(crate) async fn end_ticket(&mut self, mut ticket: Ticket, ending: Ending) -> Result<()> {
        ticket.end(ending, self.now);
        if ticket.saw_files && !self.conversation(&ticket.conversation).await?.saw_files {
            let record = self.edit_conversation(&ticket.conversation).await?;
            self.save_conversation(crate::ConversationRecord { saw_files: true, ..record });
        }
        let mut ended = self.save_ticket(ticket.clone());
        if ended.failure.is_some() {
            ended = Arc::new(ticket.clone().as_told(self.conversation(&ticket.conversation).await?.limits.outside));
        }
        // A follow-up that came too late for the attempt's last step starts the next attempt.
        if ticket.mailed_while_working && ticket.has_waking_mail() {
            ticket.requeue();
            self.save_ticket(ticket);
            return self.notify_of(&ended, false);
        }
        let feeds_others = ended.status == Status::Done && self.set_awaited(&ended, false).await?;
        self.notify_of(&ended, !feeds_others)
    }

    /// Tells the dependents that have not started whether to wait for `ticket`. Returns whether there are any.
    async fn set_awaited(&mut self, ticket: &Ticket, awaited: bool) -> Result<bool> {
        let mut any = false;
        for id in &ticket.dependents {
            let mut dependent = self.edit_ticket(id).await?;
            if dependent.attempt == 0 && !dependent.status.has_ended() {
                dependent.awaits.retain(|other| *other != ticket.id);
                dependent.awaits.extend(awaited.then(|| ticket.id.clone()));
                self.save_ticket(dependent);
                any = true;
            }
        }
        Ok(any)
    }

    pub(crate) async fn mail_ticket(&mut self, mut ticket: Ticket, mail: Mail) -> Result<Arc<Ticket>> {
        let was_done = ticket.status == Status::Done;
        ticket.receive(mail)?;
        let ticket = self.save_ticket(ticket);
        if was_done && ticket.status == Status::Queued {
            self.set_awaited(&ticket, true).await?;
        }
        Ok(ticket)
    }

    /// Revokes the grant, and stops its audit and whatever could only have run after it.
    pub(crate) async fn abort_ticket(&mut self, id: &TicketId) -> Result<()> {
        let mut doomed = vec![id.clone()];
        while let Some(id) = doomed.pop() {
            let mut ticket = self.edit_ticket(&id).await?;
            if !ticket.granted {
                continue;
            }
            let was_open = !ticket.status.has_ended();
            ticket.abort(self.now);
            let revoke = sqlx::query("UPDATE grants SET revoked_at = ? WHERE ticket = ?");
            revoke.bind(self.now).bind(id.as_str()).execute(self.sql().await?).await?;
            let ticket = self.save_ticket(ticket);
            if was_open {
                self.notify_of(&ticket, false)?;
            }
            doomed.extend(ticket.review.clone());
            for dependent in &ticket.dependents {
                if self.ticket(dependent).await?.awaits.contains(&id) {
                    doomed.push(dependent.clone());
                }
            }
        }
        Ok(())
    }

    fn notify_of(&mut self, ticket: &Ticket, wakes: bool) -> Result<()> {
        if ticket.reviews.is_some() || ticket.job.as_ref().is_some_and(|job| job.silent) {
            return Ok(());
        }
        self.notify(&ticket.conversation, NoticeBody::Ended(Box::new(ticket.card())), wakes)
    }
}
