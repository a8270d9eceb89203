//! What the card shows of a batch, while it runs and at its end.

use retinue_engine::{Halt, blocking};
use retinue_ledger::{Ending, Report};
use retinue_protocol::{
    Failure,
    batch::{BatchProgress, FailedItem},
    tickets::Step,
};

use super::Owner;

impl Owner {
    fn progress(&self) -> BatchProgress {
        let (total, done, failed) = (self.items.len(), self.tally.done(), self.tally.failures().len());
        let failure = |(number, why): (usize, &str)| FailedItem {
            name: self.items[number].label.clone(),
            why: why.chars().take(400).collect(),
        };
        let ((since, done_before), left) = (self.started, (total - done - failed) as u64);
        BatchProgress {
            failures: self.tally.failures().take(100).map(failure).collect(),
            seconds_left: (since.elapsed().as_millis() as u64 * left / 1000).checked_div((done - done_before) as u64),
            budget_tokens: self.budget.tokens,
            budget_usd: self.budget.usd,
            total,
            done,
            failed,
        }
    }

    pub(super) async fn show_progress(&self) {
        let progress = self.progress();
        if let Err(error) = self.record.save_progress(&progress).await {
            tracing::warn!(%error, "a batch's progress could not be saved");
        }
        let subject = format!("{} / {}", progress.done + progress.failed, progress.total);
        self.engine.show_step(&self.ticket.id, Some(Step { tool: "batch".into(), subject, failed: false }));
    }

    pub(super) async fn summary(&self) -> Result<Ending, Halt> {
        let BatchProgress { total, done, failed, failures, .. } = self.progress();
        let mut text = format!("{done} of {total} items are done.");
        if failed > 0 {
            text += &format!(" {failed} failed:\n");
            text.extend(failures.iter().take(10).map(|FailedItem { name, why }| format!("\n- {name}: {why}")));
        }
        let (record, items) = (self.record.clone(), self.items.clone());
        let results = blocking(move || record.write_results(&items)).await.map_err(Failure::from)?;
        let report = Report { text, files: (done > 0).then_some(results).into_iter().collect() };
        Ok(if failed == 0 { Ending::Done(report) } else { Ending::Failed(None, report) })
    }
}
