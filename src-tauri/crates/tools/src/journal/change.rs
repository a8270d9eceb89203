//! From a draft to permission: the checks and the one prompt that come before any change.

use std::{collections::BTreeSet, path::PathBuf};

use retinue_ledger::journal::Progress;
use retinue_protocol::{
    files::{ChangeKind, FileChange},
    prompts::{Action, Caution, Question},
};

use super::{
    Draft,
    step::{self, MAX_FILE_BYTES, Op, State, Step},
    view::{self, DIFFED_FILE_BYTES},
};
use crate::{
    Need, ToolError, Verdict, Workspace, blocking, disk,
    sensitive::{is_secret, runs_by_itself},
    tool::joined,
    workspace::Cover,
};

const CHANGED: &str = "has changed since you read it. Read it again first";

impl Workspace {
    /// Drafts a change off this thread, gets permission for it as one list, and makes it through the journal.
    ///
    /// `compose` gives the call's result. When a call runs again with the same `subject`, what is left of its change
    /// is finished, and the first result comes back with no new draft and no prompt.
    pub async fn change(
        &self,
        subject: &str,
        compose: impl FnOnce(&mut Draft) -> Result<String, ToolError> + Send + 'static,
    ) -> Result<String, ToolError> {
        let (worker, key) = (self.worker()?, self.next_key(subject));
        if let Some(record) = self.attempt.journal.records().find(worker.ticket(), &key).await? {
            return match record.progress {
                Progress::Started | Progress::Interrupted => {
                    let steps = step::decode(&record.steps)?;
                    if steps.iter().any(|step| !step.own) {
                        self.verdict(Need::Change, &[])?;
                    }
                    self.lock(&steps).await?;
                    self.detached(self.clone().resume(key)).await
                }
                Progress::Failed => Err(ToolError::Failed(record.result)),
                Progress::Done | Progress::Undone => Ok(record.result),
            };
        }

        let mut draft = Draft::new(self.bounds.clone());
        let (mut draft, result) = blocking(move || compose(&mut draft).map(|result| (draft, result))).await?;
        if draft.steps.is_empty() {
            return Ok(result);
        }
        if let Some(step) = draft.steps.iter().find(|step| {
            matches!(step.op, Op::Put { before: State::File { .. }, .. })
                && self.attempt.outdated.lock().contains(&step.path)
        }) {
            return Err(draft.refuse(&step.path, CHANGED));
        }
        if draft.steps.iter().any(|step| !step.own) {
            self.verdict(Need::Change, &[])?;
            self.check_unchanged(&draft).await?;
            if draft
                .steps
                .iter()
                .any(|step| matches!(step.op, Op::Put { before: State::File { .. } | State::Special, .. }))
            {
                let room = self.attempt.journal.room(worker.ticket()).await?;
                mark_lost(&mut draft.steps, room);
            }
            draft = self.get_permission(draft).await?;
            self.lock(&draft.steps).await?;
        }
        self.detached(self.clone().commit(key, draft, result)).await
    }

    /// Dropping the tool's future must not leave the ledger behind the disk.
    async fn detached(
        &self,
        work: impl Future<Output = Result<String, ToolError>> + Send + 'static,
    ) -> Result<String, ToolError> {
        joined(self.attempt.running.spawn(work)).await
    }

    async fn check_unchanged(&self, draft: &Draft) -> Result<(), ToolError> {
        let replaced = draft.steps.iter().filter_map(|step| match &step.op {
            Op::Put { before, .. } if !draft.merges => Some((&step.path, before.version()?)),
            _ => None,
        });
        let replaced: Vec<_> = replaced.collect();
        if replaced.is_empty() {
            return Ok(());
        }
        let paths: Vec<_> = replaced.iter().map(|(path, _)| *path).collect();
        let read = self.attempt.journal.records().versions_read(self.worker()?.ticket(), &paths).await?;
        match replaced.into_iter().find(|(path, now)| read.get(*path).is_some_and(|then| then != now)) {
            Some((path, _)) => Err(draft.refuse(path, CHANGED)),
            None => Ok(()),
        }
    }

    async fn get_permission(&self, draft: Draft) -> Result<Draft, ToolError> {
        let cautions = cautions(&draft.steps);
        let verdict = self.verdict(Need::Change, &cautions)?;
        if verdict == Verdict::Allowed {
            return Ok(draft);
        }
        let (draft, changes) = blocking(move || {
            let changes = preview(&draft);
            (draft, changes)
        })
        .await;

        let planned = |change: &&FileChange| change.kind == ChangeKind::Create && self.bounds.declared(&change.path);
        if self.attempt.new_files == Some(false) && changes.iter().any(|change| planned(&change)) {
            return Err(ToolError::Denied);
        }
        let open = changes.iter().filter(|change| self.attempt.new_files != Some(true) || !planned(change));
        let covers: BTreeSet<_> = open.flat_map(|change| self.covers(change)).collect();
        let covers = match verdict {
            Verdict::Ask if covers.is_empty() => return Ok(draft),
            Verdict::Ask => covers.into_iter().collect(),
            _ => Vec::new(),
        };
        self.permit(Question { action: Action::Change { changes }, cautions, lasting: true }, covers).await?;
        // The mode may have been tightened while the prompt was open.
        self.verdict(Need::Change, &[]).map(|_| draft)
    }

    fn covers(&self, change: &FileChange) -> impl Iterator<Item = Cover> {
        let kind = match change.kind {
            ChangeKind::Create => "create",
            ChangeKind::Edit => "edit",
            ChangeKind::Move => "move",
            ChangeKind::Delete => "delete",
        };
        let folders = [&change.path].into_iter().chain(&change.to).filter_map(|path| self.bounds.folder_of(path));
        folders.map(move |folder| Cover::new(folder, kind, ""))
    }

    async fn lock(&self, steps: &[Step]) -> Result<(), ToolError> {
        self.attempt.claim.take(&locked_paths(steps)).await.map_err(|path| {
            ToolError::Failed(format!(
                "Nothing was changed: another task is working on {}, and keeps it until it ends.",
                self.bounds.show(&path)
            ))
        })
    }
}

pub(super) fn locked_paths(steps: &[Step]) -> Vec<PathBuf> {
    steps.iter().filter(|step| !step.own && !step.is_on_folder()).flat_map(Step::paths).cloned().collect()
}

/// Marks the steps whose old content does not fit in `room`.
fn mark_lost(steps: &mut [Step], mut room: u64) {
    for step in steps.iter_mut().filter(|step| !step.own) {
        match &step.op {
            Op::Put { before: State::File { bytes, .. }, .. } if *bytes <= room.min(MAX_FILE_BYTES) => room -= bytes,
            Op::Put { before: State::File { .. } | State::Special, .. } => step.lost = true,
            _ => {}
        }
    }
}

fn cautions(steps: &[Step]) -> Vec<Caution> {
    let paths = || steps.iter().filter(|step| !step.own).flat_map(Step::paths);
    let found = [
        (Caution::CannotUndo, steps.iter().any(|step| step.lost)),
        (Caution::Secret, paths().any(|path| is_secret(path))),
        (Caution::RunsByItself, paths().any(|path| runs_by_itself(path))),
    ];
    found.into_iter().filter_map(|(caution, applies)| applies.then_some(caution)).collect()
}

fn preview(draft: &Draft) -> Vec<FileChange> {
    view::describe(&draft.steps, |path, hash| {
        draft.contents.get(hash).cloned().or_else(|| disk::read(path, DIFFED_FILE_BYTES).ok())
    })
}
