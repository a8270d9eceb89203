//! The one registry of work in this process: tickets that are queued or running, and the assistant's turns.
//! A record leaves as soon as its work has ended, so there is nothing to collect later.

use std::{collections::HashMap, sync::Arc};

use retinue_ledger::Ticket;
use retinue_protocol::{
    ConversationId, Mode, TicketId,
    tickets::{Card, Hold, Status, Step},
};
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub(crate) struct Board {
    pub slots: HashMap<TicketId, Slot>,
    pub desks: HashMap<ConversationId, Desk>,
}

pub(crate) struct Slot {
    /// As last committed.
    pub ticket: Arc<Ticket>,
    pub hold: Option<Hold>,
    pub attempt: Option<Running>,
}

pub(crate) struct Running {
    pub cancel: CancellationToken,
    pub step: Option<Step>,
    /// The conversation's mode, if it has changed since the attempt was started.
    pub mode: Option<Mode>,
}

/// A conversation in which the assistant is at work.
pub(crate) struct Desk {
    /// Stops the turn that is running.
    pub cancel: CancellationToken,
    /// Whether something has come that she has not looked at.
    pub due: bool,
    /// The lines of the latest message that has come, and of the latest that she has read.
    pub last_message: Option<i64>,
    pub last_read: Option<i64>,
    pub speaking: bool,
    /// Whether the stored transcript has been rewritten since the turn read it.
    pub outdated: bool,
}

impl Slot {
    pub fn new(ticket: Arc<Ticket>) -> Self {
        Self { ticket, hold: None, attempt: None }
    }

    pub fn card(&self, ticket: &Ticket) -> Card {
        let step = self.attempt.as_ref().and_then(|running| running.step.clone());
        Card {
            hold: self.hold.clone().filter(|_| ticket.status == Status::Queued),
            step: step.filter(|_| ticket.status == Status::Working),
            ..ticket.card()
        }
    }
}

impl Board {
    pub fn card(&self, ticket: &Ticket) -> Card {
        match self.slots.get(&ticket.id) {
            Some(slot) => slot.card(&slot.ticket),
            None => Card { hold: ticket.awaits.first().map(|id| Hold::After { ticket: id.clone() }), ..ticket.card() },
        }
    }

    pub fn is_running(&self, ticket: &TicketId) -> bool {
        self.slots.get(ticket).is_some_and(|slot| slot.attempt.is_some())
    }

    /// Whether the scheduler has a say in it. An audit has no life apart from its researcher's.
    pub fn is_in_play(&self, slot: &Slot) -> bool {
        let queued = slot.ticket.status == Status::Queued;
        slot.attempt.is_some() || (queued && slot.ticket.reviews.as_ref().is_none_or(|id| self.is_running(id)))
    }

    /// Whether it runs, or will with no help from the person.
    pub fn is_advancing(&self, ticket: &TicketId) -> bool {
        self.slots.get(ticket).is_some_and(|slot| self.is_in_play(slot) && slot.ticket.awaits.is_empty())
    }

    pub fn has_advancing(&self, conversation: Option<&ConversationId>) -> bool {
        let concerns = |slot: &Slot| conversation.is_none_or(|id| *id == slot.ticket.conversation);
        self.slots.iter().any(|(id, slot)| concerns(slot) && self.is_advancing(id))
    }

    pub fn is_idle(&self, conversation: Option<&ConversationId>) -> bool {
        let in_turn = conversation.map_or(!self.desks.is_empty(), |id| self.desks.contains_key(id));
        !in_turn && !self.has_advancing(conversation)
    }

    pub fn is_empty_handed(&self) -> bool {
        self.desks.is_empty() && self.slots.values().all(|slot| slot.attempt.is_none())
    }

    pub fn has_message(&self, conversation: &ConversationId) -> bool {
        self.desks.get(conversation).is_some_and(|desk| desk.last_message > desk.last_read)
    }

    pub fn mode_since_start(&self, ticket: &TicketId) -> Option<Mode> {
        self.slots.get(ticket)?.attempt.as_ref()?.mode
    }
}
