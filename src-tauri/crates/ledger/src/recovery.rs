//! Settling what a process that died left behind.

use std::{collections::HashMap, sync::Arc};

use retinue_protocol::{ConversationId, Failure, Millis, tickets::Status};

use crate::{
    Ledger, Pending, Result, Ticket,
    lifecycle::{OPEN, fetch_tickets, tickets_where},
    tx::Tx,
};

/// Work that was interrupted longer ago than this waits for the person's go.
pub const STALE_AFTER_MS: Millis = 60 * 60 * 1000;

/// What can go on without the person.
#[derive(Debug, Default)]
pub struct Unfinished {
    pub tickets: Vec<Arc<Ticket>>,
    /// Conversations with a turn to finish or a notice to read.
    pub conversations: Vec<ConversationId>,
}

impl Ledger {
    /// Run once, before any attempt starts. It starts nothing, and running it again in a later process is harmless.
    pub fn recover(&self) -> Pending<Unfinished> {
        self.write(|tx| {
            Box::pin(async move {
                Ok(Unfinished { tickets: tx.recover_tickets().await?, conversations: tx.recover_turns().await? })
            })
        })
    }
}

impl Tx {
    async fn recover_tickets(&mut self) -> Result<Vec<Arc<Ticket>>> {
        let open = fetch_tickets(self.sql().await?, tickets_where(OPEN)).await?;
        // A ticket that has long been queued behind healthy work is not stale, so its conversation's last step counts.
        let mut last_step: HashMap<ConversationId, Millis> = HashMap::new();
        for ticket in &open {
            let at = last_step.entry(ticket.conversation.clone()).or_insert(ticket.active_at);
            *at = ticket.active_at.max(*at);
        }
        let mut queued = Vec::new();
        for mut ticket in open {
            // An audit starts only when its researcher runs, so it need not wait for the person by itself.
            let stale = ticket.reviews.is_none() && self.now - last_step[&ticket.conversation] > STALE_AFTER_MS;
            let interrupted = ticket.status == Status::Working || (stale && ticket.is_ready());
            if interrupted {
                ticket.interrupt(stale);
            }
            let ticket = Arc::new(ticket);
            if interrupted {
                // Not `save_ticket`: this is no sign of life, and must not make stale work look fresh.
                self.tickets.insert(ticket.id.clone(), ticket.clone());
                self.unwritten.tickets.insert(ticket.id.clone(), ticket.clone());
            }
            if ticket.status == Status::Queued {
                queued.push(ticket);
            }
        }
        Ok(queued)
    }

    async fn recover_turns(&mut self) -> Result<Vec<ConversationId>> {
        let due: Vec<(String, Millis)> = sqlx::query_as(
            "SELECT id, max(at) FROM (SELECT id, updated_at AS at FROM conversations WHERE in_turn
                                      UNION ALL SELECT conversation, at FROM notices WHERE wakes) GROUP BY id",
        )
        .fetch_all(self.sql().await?)
        .await?;
        let mut fresh = Vec::new();
        for (id, at) in due {
            let id = ConversationId::from(id);
            if self.now - at <= STALE_AFTER_MS {
                fresh.push(id);
                continue;
            }
            let quieten = sqlx::query("UPDATE notices SET wakes = FALSE WHERE conversation = ?");
            quieten.bind(id.as_str()).execute(self.sql().await?).await?;
            let mut record = self.edit_conversation(&id).await?;
            record.turn = None;
            self.save_conversation(record);
            let message = "Retinue closed before this was answered. Try again if you still want it.";
            self.fail_triage(&id, message).await?;
            self.add_failure(&id, Failure::refused(message)).await?;
        }
        Ok(fresh)
    }
}
