//! The person's handle.

use std::{path::PathBuf, sync::Arc};

use retinue_protocol::{
    ConversationId, TicketId,
    chat::{Line, LineKind},
};

use crate::{
    Change, ConversationRecord, Day, Ledger, Mail, NewPlan, NoticeBody, Pending, Plan, Result, Sender, Ticket,
    conversation::LineBody,
    lifecycle::{OPEN, fetch_tickets, tickets_where},
    tx::Tx,
};

const TITLE_CHARACTERS: usize = 48;

#[derive(Clone)]
pub struct Person(pub(crate) Ledger);

/// The first line of the first message, cut at a word if it is long.
pub(crate) fn title_of(text: &str) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("…");
    match line.char_indices().nth(TITLE_CHARACTERS) {
        None => line.to_owned(),
        Some((end, _)) => format!("{}…", &line[..line[..end].rfind(' ').filter(|at| *at > end / 2).unwrap_or(end)]),
    }
}

impl Tx {
    pub(crate) async fn follow_up(&mut self, ticket: Ticket, text: String) -> Result<Arc<Ticket>> {
        let ticket = self.mail_ticket(ticket, Mail { from: Sender::Person, text: text.clone() }).await?;
        let mut plan = Arc::unwrap_or_clone(self.plan(&ticket.plan).await?);
        plan.follow_ups.push((ticket.id.clone(), text));
        self.save_plan(plan);
        Ok(ticket)
    }

    /// Stores a message and makes it a candidate for the assistant's next turn.
    pub(crate) async fn send(&mut self, id: &ConversationId, text: String, attachments: Vec<PathBuf>) -> Result<Line> {
        let mut record = self.edit_conversation(id).await?;
        if record.limits.outside {
            // Her answer, and any attachment, would be open to all who read the thread.
            return Err(crate::Error::refused("This chat is a thread on another service. Write there instead."));
        }
        if record.title.is_empty() {
            record.title = title_of(&text);
        }
        record.attachments.retain(|earlier| !attachments.contains(earlier));
        record.attachments.extend(attachments.iter().cloned());
        self.save_conversation(record);
        let line = self.add_line(id, LineKind::Person, text, LineBody { attachments, ..LineBody::default() }).await?;
        self.notify(id, NoticeBody::Message(line.clone()), true)?;
        Ok(line)
    }

    async fn abort_open(&mut self, conversation: Option<&ConversationId>) -> Result<()> {
        for ticket in fetch_tickets(self.sql().await?, tickets_where(OPEN)).await? {
            if conversation.is_none_or(|id| *id == ticket.conversation) {
                self.abort_ticket(&ticket.id).await?;
            }
        }
        Ok(())
    }
}

impl Person {
    pub fn start_conversation(&self, record: ConversationRecord) -> Pending<Arc<ConversationRecord>> {
        self.0.write(move |tx| {
            Box::pin(async move { Ok(tx.save_conversation(ConversationRecord { updated_at: tx.now, ..record })) })
        })
    }

    pub fn update_conversation(
        &self,
        id: ConversationId,
        change: impl FnOnce(&mut ConversationRecord) + Send + 'static,
    ) -> Pending<Arc<ConversationRecord>> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let mut record = tx.edit_conversation(&id).await?;
                change(&mut record);
                Ok(tx.save_conversation(record))
            })
        })
    }

    /// Removes every row of the conversation, leaving no trace in the database's files.
    pub fn delete_conversation(&self, id: ConversationId) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                tx.conversation(&id).await?;
                sqlx::query("DELETE FROM conversations WHERE id = ?")
                    .bind(id.as_str())
                    .execute(tx.sql().await?)
                    .await?;
                tx.conversations.remove(&id);
                tx.tickets.retain(|_, ticket| ticket.conversation != id);
                tx.plans.retain(|_, plan| plan.conversation != id);
                tx.scrub = true;
                tx.changes.push(Change::Deleted(id));
                Ok(())
            })
        })
    }

    pub fn send(&self, id: ConversationId, text: String, attachments: Vec<PathBuf>) -> Pending<Line> {
        self.0.write(move |tx| Box::pin(async move { tx.send(&id, text, attachments).await }))
    }

    /// Tells the assistant something on the person's behalf, without their authority.
    pub fn note(&self, id: ConversationId, text: String, wakes: bool) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                tx.conversation(&id).await?;
                tx.notify(&id, NoticeBody::Note(text), wakes)
            })
        })
    }

    /// Opens work that the person asked for directly, with no turn of the assistant's.
    pub fn open_plan(&self, id: ConversationId, new: NewPlan) -> Pending<Arc<Plan>> {
        self.0.write(move |tx| {
            Box::pin(async move {
                match tx.plan_of_call(&id, &new.call_key).await? {
                    Some(plan) => Ok(plan),
                    None => tx.open_plan(&id, new).await,
                }
            })
        })
    }

    pub fn abort(&self, ticket: TicketId) -> Pending<()> {
        self.0.write(move |tx| Box::pin(async move { tx.abort_ticket(&ticket).await }))
    }

    /// Stops every ticket that has not ended, in one conversation or in all.
    pub fn abort_all(&self, conversation: Option<ConversationId>) -> Pending<()> {
        self.0.write(move |tx| Box::pin(async move { tx.abort_open(conversation.as_ref()).await }))
    }

    pub fn follow_up(&self, id: TicketId, text: String) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.edit_ticket(&id).await?;
                let ticket = tx.follow_up(ticket, text.clone()).await?;
                tx.notify(&ticket.conversation, NoticeBody::FollowedUp { ticket: id, text }, false)
            })
        })
    }

    /// Retry, Continue and Ask again.
    pub fn retry(&self, id: TicketId) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.edit_ticket(&id).await?;
                tx.mail_ticket(ticket, Mail { from: Sender::Continue, text: String::new() }).await.map(drop)
            })
        })
    }

    /// Raises a day's budget to `extensions` further ones. Two clicks that race add one, not two.
    pub fn extend_day(&self, day: String, extensions: u32) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let day = tx.day(&day).await?;
                tx.save_day(Day { extensions: extensions.max(day.extensions), ..day });
                Ok(())
            })
        })
    }
}
