//! Turns each commit into events, and starts what the scheduler allows.
//!
//! It runs before the commit's callers hear of it, so work is always on the board before whatever caused it has left.

use std::sync::Arc;

use retinue_ledger::{Change, Ticket};
use retinue_protocol::{
    ConversationId, Event, TicketId,
    chat::LineKind,
    tickets::{Status, Step},
};

use crate::{
    Engine,
    board::{Board, Desk, Running, Slot},
    scheduler::{Access, Rules, Work, schedule},
};

/// The role whose sub-agents work on a private copy of the folder.
pub const DEVELOPER: &str = "developer";

impl Engine {
    pub(crate) fn react(&self, changes: Vec<Change>) {
        let mut board = self.board.lock();
        let mut moved = false;
        for change in &changes {
            moved |= self.note(&mut board, change);
        }
        if moved {
            self.advance(&mut board, changes);
        } else {
            changes.into_iter().for_each(|change| self.announce(&board, change));
        }
    }

    /// Puts a change on the board. Returns whether it may start or end work.
    fn note(&self, board: &mut Board, change: &Change) -> bool {
        match change {
            Change::Ticket { ticket, new_status } => {
                let slot = board.slots.entry(ticket.id.clone()).or_insert_with(|| Slot::new(ticket.clone()));
                slot.ticket = ticket.clone();
                if let Some(running) = slot.attempt.as_ref().filter(|_| !ticket.granted) {
                    running.cancel.cancel();
                }
                *new_status || ticket.status != Status::Working
            }
            Change::Conversation(record) => {
                let slots = board.slots.values_mut().filter(|slot| slot.ticket.conversation == record.id);
                slots.filter_map(|slot| slot.attempt.as_mut()).for_each(|running| running.mode = Some(record.mode));
                false
            }
            Change::Deleted(conversation) => {
                board.desks.get(conversation).inspect(|desk| desk.cancel.cancel());
                board.slots.retain(|_, slot| {
                    slot.ticket.conversation != *conversation
                        || slot.attempt.as_ref().inspect(|it| it.cancel.cancel()).is_some()
                });
                true
            }
            Change::Wake { conversation, message } => {
                self.wake(board, conversation, *message);
                true
            }
            Change::Line(_) | Change::Topic(_) | Change::Spend { .. } => false,
        }
    }

    fn announce(&self, board: &Board, change: Change) {
        self.emit(match change {
            Change::Ticket { ticket, new_status } => {
                // The card says stopped only once all that the attempt started is gone: see `attempt_left`.
                if ticket.status == Status::Aborted && board.is_running(&ticket.id) {
                    return;
                }
                let card = board.slots.get(&ticket.id).map_or_else(|| ticket.card(), |slot| slot.card(&ticket));
                if new_status { Event::Ticket(card) } else { Event::Card(card) }
            }
            Change::Line(line) if line.kind == LineKind::Assistant => Event::Reply(line),
            Change::Line(line) => Event::Line(line),
            Change::Conversation(record) => Event::Conversation(record.view()),
            Change::Deleted(conversation) => Event::ConversationDeleted { conversation },
            Change::Spend { conversation, total, today } => Event::Spend { conversation, total, today },
            Change::Topic(topic) => Event::Changed { topic },
            Change::Wake { .. } => return,
        });
    }

    /// Starts what can start, then announces `changes`, so that a queued card says at once what it waits for.
    pub(crate) fn advance(&self, board: &mut Board, changes: Vec<Change>) {
        board.slots.retain(|_, slot| slot.attempt.is_some() || slot.ticket.status == Status::Queued);
        let (settings, cast) = (self.settings(), self.roster.snapshot());
        let admits = |own: &str, other: &str| {
            settings.agents.overlap_writers && cast.role(own).is_some_and(|role| role.overlaps.admits(own, other))
        };
        let mut in_play: Vec<&Slot> = board.slots.values().filter(|slot| board.is_in_play(slot)).collect();
        in_play.sort_unstable_by_key(|slot| slot.ticket.number);
        let open: Vec<Work> = in_play.iter().map(|slot| work(slot)).collect();
        let holds = schedule(&open, &Rules { max_parallel: settings.agents.max_parallel, admits: &admits });
        let queued = open.iter().zip(holds).filter(|(work, _)| !work.running);
        let decisions: Vec<_> = queued.map(|(work, hold)| (work.ticket.clone(), hold)).collect();

        for (id, hold) in decisions {
            let Some(slot) = board.slots.get_mut(&id) else { continue };
            let before = std::mem::replace(&mut slot.hold, hold);
            if slot.hold.is_none() && !self.stopping.is_cancelled() {
                let cancel = self.stopping.child_token();
                slot.attempt = Some(Running { cancel: cancel.clone(), step: None, mode: None });
                self.start_attempt(&slot.ticket, cancel);
            } else if before.is_some() && before != slot.hold {
                self.emit(Event::Card(slot.card(&slot.ticket)));
            }
        }
        changes.into_iter().for_each(|change| self.announce(board, change));
        self.board_changed.notify_waiters();
    }

    /// Called once for each attempt, when nothing of it is left, with the ticket as it was when it was started.
    pub(crate) fn attempt_left(&self, started: &Arc<Ticket>) {
        let mut board = self.board.lock();
        if let Some(slot) = board.slots.get_mut(&started.id) {
            slot.attempt = None;
            if slot.ticket.status == Status::Aborted {
                self.emit(Event::Ticket(slot.card(&slot.ticket)));
            } else if Arc::ptr_eq(&slot.ticket, started) {
                // The ledger would not let it start, and would say the same again.
                board.slots.remove(&started.id);
            }
        }
        self.advance(&mut board, Vec::new());
    }

    /// Shows on a running ticket's card what it is doing.
    pub fn show_step(&self, id: &TicketId, step: Option<Step>) {
        let mut board = self.board.lock();
        let Some(slot) = board.slots.get_mut(id).filter(|slot| slot.ticket.status == Status::Working) else { return };
        if let Some(running) = slot.attempt.as_mut().filter(|running| running.step != step) {
            running.step = step;
            self.emit(Event::Card(slot.card(&slot.ticket)));
        }
    }

    /// Puts what the last process left back on the board.
    pub(crate) fn resume(&self) {
        let unfinished = std::mem::take(&mut *self.unfinished.lock());
        let mut board = self.board.lock();
        let mut changes = Vec::new();
        // One that has changed since is refused its start by the ledger, and leaves again.
        for ticket in unfinished.tickets {
            board.slots.entry(ticket.id.clone()).or_insert_with(|| {
                changes.push(Change::Ticket { ticket: ticket.clone(), new_status: true });
                Slot::new(ticket)
            });
        }
        unfinished.conversations.iter().for_each(|conversation| self.wake(&mut board, conversation, None));
        self.advance(&mut board, changes);
    }

    fn wake(&self, board: &mut Board, conversation: &ConversationId, message: Option<i64>) {
        if self.stopping.is_cancelled() || self.options.scratch.is_some() {
            return;
        }
        let desk = board.desks.entry(conversation.clone()).or_insert_with(|| {
            self.runtime.spawn(self.clone().keep_desk(conversation.clone()));
            Desk {
                cancel: self.stopping.child_token(),
                due: true,
                last_message: None,
                last_read: None,
                speaking: false,
                outdated: false,
            }
        });
        desk.due = true;
        desk.last_message = desk.last_message.max(message);
    }

    pub(crate) async fn until(&self, reached: impl Fn(&Board) -> bool) {
        loop {
            let changed = self.board_changed.notified();
            if reached(&self.board.lock()) {
                return;
            }
            changed.await;
        }
    }

    /// The ticket as last committed, while it is queued or running.
    pub(crate) fn on_board(&self, id: &TicketId) -> Option<Arc<Ticket>> {
        self.board.lock().slots.get(id).map(|slot| slot.ticket.clone())
    }
}

fn work(slot: &Slot) -> Work<'_> {
    let (ticket, grant) = (&slot.ticket, slot.ticket.grant());
    let role = ticket.role.as_deref();
    let access = if ticket.reviews.is_some() {
        Access::Audit
    } else if grant.read_only() {
        Access::Reader
    } else {
        Access::Writer { folders: &grant.folders, writes: &grant.writes, private_copy: role == Some(DEVELOPER) }
    };
    Work {
        ticket: &ticket.id,
        running: slot.attempt.is_some(),
        plan: &ticket.plan,
        awaits: &ticket.awaits,
        role,
        access,
        reads: &ticket.reads,
        woken_by_person: ticket.woken_by_person,
    }
}
