//! The assistant's handle. It reaches one conversation and that conversation's tickets.

use std::sync::Arc;

use retinue_protocol::{ConversationId, Failure, TicketId, channels::Decision, chat::LineKind};

use crate::{
    Appended, CallRecord, ConversationRecord, Error, Ledger, Loaded, Mail, NewPlan, Notice, Pending, Plan, Result,
    Sender, Ticket, Turn, conversation::LineBody, transcript::fetch_entries, tx::Tx,
};

/// Each result wakes her, and each turn may open a plan. This keeps that from going on for ever.
const MOST_PLANS_WITHOUT_THE_PERSON: u32 = 12;

#[derive(Clone)]
pub struct Assistant {
    pub(crate) ledger: Ledger,
    pub(crate) conversation: ConversationId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spoken {
    pub text: String,
    pub tickets: Vec<TicketId>,
    pub unverified: Vec<String>,
}

/// What she did since her last commit. It lands whole, so nothing is read twice or said twice.
#[derive(Debug, Default)]
pub struct AssistantStep {
    pub appended: Appended,
    pub calls: Vec<CallRecord>,
    /// The notices that `appended` has taken in.
    pub notices_read: Vec<i64>,
    /// The person's words among them.
    pub request: Option<String>,
    pub saw_files: bool,
    pub spoken: Vec<Spoken>,
    /// In an outside thread, why she leaves what she has read unanswered.
    pub passed_over: Option<String>,
    pub failure: Option<Failure>,
    /// `None` ends the turn.
    pub turn: Option<Turn>,
}

impl Tx {
    pub(crate) async fn ticket_in(&mut self, conversation: &ConversationId, id: &TicketId) -> Result<Ticket> {
        let ticket = self.edit_ticket(id).await?;
        if ticket.conversation != *conversation {
            return Err(Error::Refused(format!("There is no task {id}.")));
        }
        Ok(ticket)
    }

    async fn require_persons_word(&mut self, conversation: &ConversationId) -> Result<Arc<ConversationRecord>> {
        let record = self.conversation(conversation).await?;
        match record.turn {
            Some(Turn { source: Some(_), .. }) => Ok(record),
            _ => Err(Error::refused("That takes a message from the person, and this turn has none. Ask them.")),
        }
    }
}

impl Assistant {
    pub fn conversation(&self) -> Pending<Arc<ConversationRecord>> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| Box::pin(async move { tx.conversation(&id).await }))
    }

    pub fn transcript(&self) -> Pending<Loaded> {
        let id = self.conversation.clone();
        self.ledger
            .write(move |tx| Box::pin(async move { fetch_entries(tx.sql().await?, &id, id.as_str(), i64::MAX).await }))
    }

    /// The files that this conversation's tickets have named in their reports.
    pub fn reported_files(&self) -> Pending<Vec<std::path::PathBuf>> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| Box::pin(async move { tx.reported_files(&id).await }))
    }

    /// What she has not read. It stays until a step names it.
    pub fn notices(&self) -> Pending<Vec<Notice>> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| Box::pin(async move { tx.notices(&id).await }))
    }

    pub fn record(&self, mut step: AssistantStep) -> Pending<()> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                for call in std::mem::take(&mut step.calls) {
                    tx.meter(call).await?;
                }
                let mut record = tx.edit_conversation(&id).await?;
                if record.limits.outside {
                    tx.triage(&id, &mut step).await?;
                }
                record.turn = step.turn;
                record.saw_files |= step.saw_files;
                if let Some(request) = step.request {
                    (record.request, record.plans_since_message) = (request, 0);
                }
                tx.save_conversation(record);
                tx.append(&id, id.as_str(), step.appended)?;
                tx.remove_notices(&id, &step.notices_read).await?;
                for Spoken { text, tickets, unverified } in step.spoken {
                    let body = LineBody { tickets, unverified, ..LineBody::default() };
                    tx.add_line(&id, LineKind::Assistant, text, body).await?;
                }
                if let Some(failure) = step.failure {
                    tx.add_failure(&id, failure).await?;
                }
                Ok(())
            })
        })
    }

    pub fn open_plan(&self, new: NewPlan) -> Pending<Arc<Plan>> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                if let Some(plan) = tx.plan_of_call(&id, &new.call_key).await? {
                    return Ok(plan);
                }
                let before = tx.conversation(&id).await?;
                tx.refuse_if_halted(&before).await?;
                if before.plans_since_message >= MOST_PLANS_WITHOUT_THE_PERSON {
                    return Err(Error::refused("You have started many plans since the person spoke. Check with them."));
                }
                let plan = tx.open_plan(&id, new).await?;
                tx.decide(&before, Decision::Accepted, &plan.tickets).await?;
                let mut record = tx.edit_conversation(&id).await?;
                record.plans_since_message += u32::from(record.turn.as_ref().is_none_or(|turn| turn.source.is_none()));
                tx.save_conversation(record);
                Ok(plan)
            })
        })
    }

    /// She waits no longer for these tickets: those that have not ended move to the background.
    /// Returns them all, with her notices as they stand at the same moment.
    pub fn stop_waiting(&self, tickets: Vec<TicketId>) -> Pending<(Vec<Arc<Ticket>>, Vec<Notice>)> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let mut current = Vec::new();
                for ticket in &tickets {
                    let ticket = tx.ticket_in(&id, ticket).await?;
                    current.push(match ticket.background || ticket.status.has_ended() {
                        true => Arc::new(ticket),
                        false => tx.save_ticket(Ticket { background: true, ..ticket }),
                    });
                }
                Ok((current, tx.notices(&id).await?))
            })
        })
    }

    /// Routes the person's message to a ticket. It goes word for word, with `note` as hers.
    pub fn route(&self, ticket: TicketId, note: String) -> Pending<Arc<Ticket>> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let (record, found) = (tx.require_persons_word(&id).await?, tx.ticket_in(&id, &ticket).await?);
                let heard_line = record.turn.as_ref().and_then(|turn| turn.source);
                if heard_line <= found.heard_line {
                    return Err(Error::refused(
                        "That task already has the person's latest message. Ask them how to go on.",
                    ));
                }
                let routed = tx.follow_up(Ticket { heard_line, ..found }, record.request.clone()).await?;
                tx.decide(&record, Decision::Routed, &[ticket]).await?;
                if note.trim().is_empty() || note.trim() == record.request.trim() {
                    return Ok(routed);
                }
                tx.mail_ticket(Arc::unwrap_or_clone(routed), Mail { from: Sender::Background, text: note }).await
            })
        })
    }

    /// Her own question or answer, or with `wakes` false mere background. Neither carries authority.
    pub fn tell(&self, ticket: TicketId, text: String, wakes: bool) -> Pending<Arc<Ticket>> {
        let id = self.conversation.clone();
        let from = if wakes { Sender::Assistant } else { Sender::Background };
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.ticket_in(&id, &ticket).await?;
                tx.mail_ticket(ticket, Mail { from, text }).await
            })
        })
    }

    /// Takes the person's message as a request to stop a ticket.
    pub fn stop(&self, ticket: TicketId) -> Pending<()> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let record = tx.require_persons_word(&id).await?;
                tx.ticket_in(&id, &ticket).await?;
                tx.abort_ticket(&ticket).await?;
                tx.decide(&record, Decision::Stopped, &[ticket]).await
            })
        })
    }
}
