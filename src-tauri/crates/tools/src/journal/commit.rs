//! From permission to the disk: save, record, change, and record again.

use std::io;

use futures::FutureExt;
use retinue_ledger::journal::{NewChange, Progress};
use retinue_protocol::{Failure, TicketId};

use super::{
    Draft, Journal,
    step::{self, Op, Stand, State, Step},
    store::{Saved, Store},
};
use crate::{ToolError, Workspace, blocking, bounds::explain, disk, text::count};

/// The retention is applied at start-up, and whenever this much more has been saved.
const TRIM_AFTER_BYTES: u64 = 1 << 20;

impl Journal {
    /// How much more may be saved for a ticket.
    pub(super) async fn room(&self, ticket: &TicketId) -> Result<u64, Failure> {
        Ok(self.0.retention.ticket_bytes.saturating_sub(self.records().saved_bytes(ticket).await?))
    }

    pub(super) async fn finish(
        &self,
        id: i64,
        progress: Progress,
        steps: &[Step],
        error: Option<String>,
    ) -> Result<(), Failure> {
        // The agent knows what it wrote, so that counts as read.
        let versions = steps.iter().filter(|step| step.applied && !step.own).flat_map(|step| {
            let version = if let Op::Put { after, .. } = &step.op { after.version() } else { None };
            step.paths().map(move |path| (path.clone(), version.map(str::to_owned)))
        });
        let finished = self.records().finish(id, progress, step::encode(steps)?, error, versions.collect());
        Ok(finished.await?)
    }
}

impl Workspace {
    pub(super) async fn commit(self, key: String, draft: Draft, result: String) -> Result<String, ToolError> {
        let journal = &self.attempt.journal;
        let mut untrimmed = journal.0.turn.lock().await;
        let worker = self.worker()?;
        let (this, saved) = (self.clone(), Saved::new(journal.store(worker.ticket())));
        let (steps, saved) = blocking(move || this.save(&draft, &saved).map(|()| (draft.steps, saved))).await?;
        let saved_bytes = saved.bytes();
        let shown = steps.iter().any(|step| !step.own);
        let change = NewChange { key, steps: step::encode(&steps)?, result: result.clone(), saved_bytes, shown };
        let id = match worker.begin_change(change).await {
            Ok(id) => id,
            Err(error) => return Err(blocking(move || drop(saved)).map(|()| error.into()).await),
        };
        saved.keep();
        self.run(id, worker.ticket(), steps).await?;
        *untrimmed += saved_bytes;
        if *untrimmed >= TRIM_AFTER_BYTES {
            match journal.trim().await {
                Ok(()) => *untrimmed = 0,
                Err(failure) => tracing::warn!(%failure, "old undo data could not be removed"),
            }
        }
        Ok(result)
    }

    /// Finishes a change that was recorded and then interrupted.
    pub(super) async fn resume(self, key: String) -> Result<String, ToolError> {
        let _turn = self.attempt.journal.0.turn.lock().await;
        let worker = self.worker()?;
        let record = worker.resume_change(&key).await?;
        let steps = blocking(move || step::settle(&record.steps)).await?;
        self.run(record.id, worker.ticket(), steps).await.map(|()| record.result)
    }

    /// Checks that nothing changed while the prompt was open, and saves the old and the new content.
    fn save(&self, draft: &Draft, saved: &Saved) -> Result<(), ToolError> {
        let mut touched = std::collections::HashSet::new();
        let steps: Vec<_> = draft.steps.iter().map(|step| (step, touched.insert(&step.path))).collect();
        disk::overlapped(&steps, |&(step, is_first_on_its_path)| {
            // A list of thousands takes a while to save, and Stop does not wait for it.
            self.worker()?;
            let changed = || draft.refuse(&step.path, "changed just now. Look at it again first");
            let failed = |error: io::Error| match error.kind() {
                io::ErrorKind::InvalidData => changed(),
                _ => ToolError::Failed(format!("Nothing was changed. {}", draft.explain(&step.path, error))),
            };
            if is_first_on_its_path && !is_ready(step).map_err(failed)? {
                return Err(changed());
            }
            let Op::Put { before, after } = &step.op else { return Ok(()) };
            if let State::File { hash, bytes, .. } = before
                && !(step.own || step.lost)
            {
                disk::open(&step.path).and_then(|(file, _)| saved.add(hash, *bytes, file)).map_err(failed)?;
            }
            if let State::File { hash, bytes, .. } = after {
                saved.add(hash, *bytes, draft.contents[hash].as_slice()).map_err(failed)?;
            }
            Ok(())
        })?;
        saved.sync();
        Ok(())
    }

    /// Applies the steps that have not been, and records how far that got.
    async fn run(&self, id: i64, ticket: &TicketId, mut steps: Vec<Step>) -> Result<(), ToolError> {
        let journal = &self.attempt.journal;
        let (this, store) = (self.clone(), journal.store(ticket));
        let (steps, outcome) = blocking(move || {
            let outcome = this.apply(&mut steps, &store);
            step::sync_folders(&steps);
            (steps, outcome)
        })
        .await;
        let (progress, error) = match &outcome {
            Ok(()) => (Progress::Done, None),
            Err(ToolError::Cancelled) => (Progress::Interrupted, None),
            Err(error) => (Progress::Failed, Some(error.to_string())),
        };
        // The files are as `outcome` says either way, and the next start settles a record that was left open.
        if let Err(failure) = journal.finish(id, progress, &steps, error).await {
            tracing::warn!(%failure, "the end of a change could not be recorded");
        }
        outcome
    }

    fn apply(&self, steps: &mut [Step], store: &Store) -> Result<(), ToolError> {
        for index in 0..steps.len() {
            let step = &steps[index];
            if step.applied {
                continue;
            }
            self.worker()?;
            let applied = is_ready(step).and_then(|ready| match ready {
                true => step.apply(store),
                false => Err(io::Error::other("it changed just now. Look at it again first.")),
            });
            if let Err(error) = applied {
                let done = match steps.iter().filter(|step| step.applied && !step.is_on_folder()).count() {
                    0 => "Nothing was changed.".to_owned(),
                    done => format!("Stopped after changing {}; the rest are as they were.", count(done, "file")),
                };
                return Err(ToolError::Failed(format!("{done} {}", explain(&self.bounds.show(&step.path), error))));
            }
            steps[index].applied = true;
        }
        Ok(())
    }
}

fn is_ready(step: &Step) -> io::Result<bool> {
    Ok(match step.stand()? {
        Stand::Before => true,
        // Another ticket may have made the same folder in the meantime.
        Stand::After => matches!(step.op, Op::Put { after: State::Folder { .. }, .. }),
        Stand::Neither => false,
    })
}
