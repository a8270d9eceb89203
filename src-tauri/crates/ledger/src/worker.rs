//! A sub-agent's handle. It is good for one attempt of one ticket, and only while the grant stands.

use std::sync::Arc;

use retinue_protocol::{ConversationId, Grant, Scope, TicketId, message::ToolCall};

use crate::{
    Appended, CallRecord, ConversationRecord, Ending, Error, Ledger, Loaded, NewTicket, NoticeBody, Pending, Plan,
    Result, Ticket, transcript::fetch_entries, tx::Tx,
};

#[derive(Clone)]
pub struct Worker {
    pub(crate) ledger: Ledger,
    pub(crate) ticket: TicketId,
    pub(crate) conversation: ConversationId,
    attempt: u32,
}

/// All that an attempt starts from.
pub struct Taken {
    pub worker: Worker,
    pub ticket: Arc<Ticket>,
    pub plan: Arc<Plan>,
    pub conversation: Arc<ConversationRecord>,
    /// The tickets that it follows.
    pub follows: Vec<Arc<Ticket>>,
    pub transcript: Loaded,
}

/// What a sub-agent did since its last commit.
#[derive(Debug, Default)]
pub struct WorkerStep {
    pub appended: Appended,
    pub calls: Vec<CallRecord>,
    /// How many pieces of mail `appended` has taken in.
    pub mail_read: usize,
    pub progress: Option<String>,
    pub unanswered: Vec<ToolCall>,
    pub saw_files: bool,
}

impl Ledger {
    /// Starts an attempt of a ticket that is ready.
    pub fn take(&self, id: TicketId) -> Pending<Taken> {
        let ledger = self.clone();
        self.write(move |tx| {
            Box::pin(async move {
                let mut ticket = tx.edit_ticket(&id).await?;
                ticket.take(tx.now)?;
                let (plan, conversation) = (tx.plan(&ticket.plan).await?, tx.conversation(&ticket.conversation).await?);
                let follows = tx.followed_by(&ticket).await?;
                let transcript = match ticket.attempt {
                    1 => Loaded::default(),
                    _ => fetch_entries(tx.sql().await?, &ticket.conversation, id.as_str(), i64::MAX).await?,
                };
                let worker =
                    Worker { ledger, ticket: id, conversation: ticket.conversation.clone(), attempt: ticket.attempt };
                Ok(Taken { worker, ticket: tx.save_ticket(ticket), plan, conversation, follows, transcript })
            })
        })
    }
}

impl Tx {
    /// The worker's ticket, if its attempt is still running under a live grant.
    pub(crate) async fn live(&mut self, worker: &Worker) -> Result<Arc<Ticket>> {
        match self.ticket(&worker.ticket).await {
            Ok(ticket) if ticket.is_live(worker.attempt) => Ok(ticket),
            Ok(_) | Err(Error::Refused(_)) => Err(Error::Revoked),
            Err(error) => Err(error),
        }
    }

    /// The tickets whose reports go into its brief.
    async fn followed_by(&mut self, ticket: &Ticket) -> Result<Vec<Arc<Ticket>>> {
        let (mut follows, mut seen, mut next) = (Vec::new(), std::collections::HashSet::new(), ticket.after.clone());
        while let Some(id) = next.pop() {
            if seen.insert(id.clone()) {
                let earlier = self.ticket(&id).await?;
                next.extend(earlier.after.iter().cloned());
                follows.extend((earlier.audited || ticket.after.contains(&id)).then_some(earlier));
            }
        }
        follows.sort_by_key(|earlier| earlier.number);
        Ok(follows)
    }

    /// Applies a step, and returns the ticket for the caller to save.
    async fn apply_step(&mut self, worker: &Worker, step: WorkerStep) -> Result<Ticket> {
        for call in step.calls {
            self.meter(call).await?;
        }
        let mut ticket = Arc::unwrap_or_clone(self.live(worker).await?);
        self.append(&worker.conversation, worker.ticket.as_str(), step.appended)?;
        ticket.mail.drain(..step.mail_read.min(ticket.mail.len()));
        ticket.unanswered = step.unanswered;
        ticket.saw_files |= step.saw_files;
        if let Some(text) = step.progress {
            ticket.report = Some(text.clone());
            if ticket.reviews.is_none() && ticket.job.is_none() {
                self.notify(&worker.conversation, NoticeBody::Progress { ticket: ticket.id.clone(), text }, false)?;
            }
        }
        Ok(ticket)
    }
}

impl Worker {
    pub fn ticket(&self) -> &TicketId {
        &self.ticket
    }

    pub fn record(&self, step: WorkerStep) -> Pending<Arc<Ticket>> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.apply_step(&worker, step).await?;
                Ok(tx.save_ticket(ticket))
            })
        })
    }

    /// Ends the attempt, together with its last step and the assistant's notice. It succeeds at most once.
    pub fn finish(&self, step: WorkerStep, ending: Ending) -> Pending<()> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.apply_step(&worker, step).await?;
                if let Some(review) = &ticket.review
                    && !tx.ticket(review).await?.status.has_ended()
                {
                    tx.abort_ticket(review).await?;
                }
                tx.end_ticket(ticket, ending).await
            })
        })
    }

    /// Stores the budget that the person agreed to for this ticket.
    pub fn agree(&self, budget: crate::Budget) -> Pending<Arc<Ticket>> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let ticket = Arc::unwrap_or_clone(tx.live(&worker).await?);
                Ok(tx.save_ticket(Ticket { budget: Some(budget), ..ticket }))
            })
        })
    }

    /// The plan as it stands, after storing the person's answer about its new files if there is one.
    pub fn plan(&self, new_files: Option<bool>) -> Pending<Arc<Plan>> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let ticket = tx.live(&worker).await?;
                let plan = tx.plan(&ticket.plan).await?;
                Ok(match new_files {
                    Some(_) => tx.save_plan(Plan { new_files, ..Plan::clone(&plan) }),
                    None => plan,
                })
            })
        })
    }

    /// Opens the audit of this attempt's report, or finds the one that is open. Its grant reaches no folder.
    pub fn open_review(&self, role: String, task: String, material: serde_json::Value) -> Pending<Arc<Ticket>> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let mut ticket = Arc::unwrap_or_clone(tx.live(&worker).await?);
                if let Some(review) = &ticket.review {
                    return tx.ticket(review).await;
                }
                let (plan, number) = (tx.plan(&ticket.plan).await?, tx.next_ticket_number().await?);
                let (folders, attachments, writes) = Default::default();
                let (scope, mode, servers) = (Scope::Advise, ticket.grant().mode, Some(Vec::new()));
                let grant = Grant { scope, mode, folders, attachments, writes, servers };
                let mut review = NewTicket::new(Some(role), task, scope).into_ticket(
                    TicketId::random(),
                    number,
                    &plan,
                    grant,
                    tx.now,
                );
                review.job = Some(crate::Job { kind: "review".into(), data: material, silent: true });
                (review.reviews, ticket.review) = (Some(ticket.id.clone()), Some(review.id.clone()));
                tx.save_ticket(Ticket { audited: true, ..ticket });
                tx.add_ticket(review)
            })
        })
    }
}
