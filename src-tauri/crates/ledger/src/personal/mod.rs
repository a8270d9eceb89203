//! What the assistant knows of the person and keeps for them. None of it can be reached from an outside thread.

mod calendar;
mod diary;
mod erase;
mod history;
mod index;
mod memory;
mod proposals;
mod schedules;

use std::sync::Arc;

pub use calendar::{CalendarChange, PlannedEvent, ReminderPlan};
pub use index::is_unspaced;
pub use memory::{Keepsakes, MAX_MEMORY_CHARACTERS, Surroundings};
pub use proposals::ProposalRecord;
use retinue_protocol::ConversationId;

use crate::{ConversationRecord, Error, Result, tx::Tx};

impl Tx {
    async fn owners_conversation(&mut self, id: &ConversationId) -> Result<Arc<ConversationRecord>> {
        let record = self.conversation(id).await?;
        if record.limits.outside {
            return Err(Error::refused("That is not possible in an outside thread."));
        }
        Ok(record)
    }
}
