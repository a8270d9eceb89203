//! The assistant's turns: one at a time in each conversation, for as long as something is due.

mod delegate;
mod inbox;
mod prompt;
mod seat;
mod tools;

use std::{panic::AssertUnwindSafe, time::Duration};

use futures::FutureExt;
use retinue_agent::{Halt, Outcome, Transcript};
use retinue_protocol::{
    ConversationId, Event, Failure, FailureCode,
    message::{Entry, Finish, Said},
    tickets::Pause,
};
use tokio_util::sync::CancellationToken;

use self::seat::Sitting;
pub(crate) use self::tools::install;
use crate::Engine;

/// Results that land this close together get one reply, not one each.
const GATHER: Duration = Duration::from_millis(250);

impl Engine {
    pub(crate) async fn keep_desk(self, id: ConversationId) {
        loop {
            let gathered = self.until(|board| board.has_message(&id) || !board.has_advancing(Some(&id)));
            _ = tokio::time::timeout(GATHER, gathered).await;
            let cancel = self.stopping.child_token();
            if let Some(desk) = self.board.lock().desks.get_mut(&id) {
                (desk.cancel, desk.outdated) = (cancel.clone(), false);
            }
            // Any other error means that the conversation was deleted.
            if let Err(retinue_ledger::Error::Storage(failure)) = self.take_turn(&id, cancel).await {
                self.emit_failure(&id, failure);
            }
            let mut board = self.board.lock();
            let Some(desk) = board.desks.get_mut(&id) else { return };
            if std::mem::take(&mut desk.speaking) {
                self.emit(Event::Turn { conversation: id.clone(), active: false });
            }
            if !desk.due || self.stopping.is_cancelled() {
                board.desks.remove(&id);
                self.board_changed.notify_waiters();
                return;
            }
        }
    }

    /// Call just before reading the queue: whatever comes after that is due again.
    fn mark_looked(&self, id: &ConversationId) {
        if let Some(desk) = self.board.lock().desks.get_mut(id) {
            desk.due = false;
        }
    }

    fn mark_read(&self, id: &ConversationId, line: i64) {
        self.board
            .lock()
            .desks
            .get_mut(id)
            .into_iter()
            .for_each(|desk| desk.last_read = desk.last_read.max(Some(line)));
    }

    /// Has every running turn read its transcript again before its next model call, as when a memory was deleted.
    pub fn forget_transcripts(&self) {
        self.board.lock().desks.values_mut().for_each(|desk| desk.outdated = true);
    }

    fn wake_again(&self, id: &ConversationId) {
        self.board.lock().desks.get_mut(id).into_iter().for_each(|desk| desk.due = true);
    }

    async fn take_turn(&self, id: &ConversationId, cancel: CancellationToken) -> retinue_ledger::Result<()> {
        let handle = self.ledger.assistant(id.clone());
        self.mark_looked(id);
        let (record, notices, stored) = tokio::try_join!(handle.conversation(), handle.notices(), handle.transcript())?;
        if record.turn.is_none() && !notices.iter().any(|notice| notice.wakes) {
            return Ok(());
        }
        if let Some(desk) = self.board.lock().desks.get_mut(id) {
            desk.speaking = true;
            self.emit(Event::Turn { conversation: id.clone(), active: true });
        }
        let mut transcript = Transcript::load(stored.position, stored.entries);
        if record.turn.is_none() && transcript.in_progress() {
            transcript.close("Retinue closed before this call ended.");
        }
        let sitting = Sitting::new(self.clone(), handle, record, notices);
        let outcome = cancel.run_until_cancelled(AssertUnwindSafe(sitting.work(&mut transcript)).catch_unwind()).await;
        let outdated = matches!(outcome, Some(Ok(Err(Halt::Stopped))));
        if outdated || self.stopping.is_cancelled() {
            // The turn stays open, and goes on from what is stored.
            self.wake_again(id);
            return Ok(());
        }
        let failure = match outcome {
            None | Some(Ok(Err(Halt::Stopped))) => {
                // What the person has already read of a stopped reply stays.
                let text = sitting.take_streamed();
                if !text.trim().is_empty() && !sitting.conversation.limits.outside {
                    sitting.speak(&text, Vec::new());
                    transcript.push(Entry::Reply { said: Said { text, ..Said::default() }, finish: Finish::Complete });
                }
                None
            }
            Some(Ok(Ok(Outcome::Spoke { finish, .. }))) => sitting.shortfall(finish).await,
            Some(Ok(Err(Halt::Pause(pause, why)))) => Some(match pause {
                Pause::DailyBudget => Failure::new(FailureCode::Budget, format!("{why} Extend it to go on.")),
                Pause::Stall => Failure::new(FailureCode::Stalled, format!("{why} Try again.")),
                _ => Failure::new(FailureCode::Provider, "The model went round in circles, so its reply was stopped."),
            }),
            Some(Ok(Err(Halt::Failed(failure)))) => Some(failure),
            Some(Err(_)) => Some(Failure::internal("The reply crashed inside Retinue. Try again.")),
        };
        sitting.end(transcript, failure).await
    }
}
