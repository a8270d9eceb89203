//! Whether an attempt may act, and asking the person when the mode says so.

use std::sync::atomic::Ordering;

use retinue_ledger::Worker;
use retinue_protocol::{
    Mode,
    prompts::{Caution, Choice, Outcome, Question},
};

use super::{Cover, Workspace};
use crate::{Need, ToolError, Verdict, verdict};

impl Workspace {
    /// The person has agreed to all of this attempt's changes at once, as with a batch, so they no longer ask.
    pub fn changes_are_agreed(&self) {
        self.attempt.changes_agreed.store(true, Ordering::Relaxed);
    }

    /// The mode table's verdict, with a refusal as an error.
    pub(crate) fn verdict(&self, need: Need, cautions: &[Caution]) -> Result<Verdict, ToolError> {
        let grant = &self.bounds.grant;
        let mode = match self.attempt.host.mode().min(grant.mode) {
            Mode::Ask if self.attempt.changes_agreed.load(Ordering::Relaxed) => Mode::Edits,
            mode => mode,
        };
        match verdict(mode, grant.scope, need, cautions) {
            Verdict::Refused => Err(ToolError::failed(
                "Refused: this conversation is read-only, so nothing may change the person's files or run. \
                 Only the person can change that.",
            )),
            verdict => Ok(verdict),
        }
    }

    /// Asks, unless lasting choices cover all of `covers`. With none to cover, it always asks.
    pub(crate) async fn permit(&self, mut question: Question, covers: Vec<Cover>) -> Result<(), ToolError> {
        let (records, worker) = (self.attempt.journal.records(), self.attempt.worker.as_ref());
        question.lasting = !covers.is_empty();
        if question.lasting && records.covered(worker.map(Worker::ticket), &covers).await? {
            return Ok(());
        }
        match (self.attempt.host.ask(question).await, worker) {
            (Outcome::Answered(Choice::Deny), _) => Err(ToolError::Denied),
            (Outcome::Unanswered, _) => Err(ToolError::Unanswered),
            (Outcome::Cancelled, _) => Err(ToolError::Cancelled),
            (Outcome::Answered(_), _) if covers.is_empty() => Ok(()),
            (Outcome::Answered(Choice::Always), _) => Ok(records.allow(None, covers).await?),
            (Outcome::Answered(Choice::Ticket), Some(worker)) => {
                Ok(records.allow(Some(worker.ticket()), covers).await?)
            }
            (Outcome::Answered(_), _) => Ok(()),
        }
    }
}
