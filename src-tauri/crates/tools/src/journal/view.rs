//! Steps as the person sees them: a list of files, with diffs.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use retinue_ledger::journal::{ChangeRecord, Progress};
use retinue_protocol::{
    Failure, TicketId,
    files::{ChangeKind, FileChange, TicketChanges, UndoState},
};

use super::{
    Journal,
    step::{self, Op, State, Step},
};
use crate::{blocking, disk, text};

pub const DIFFED_FILE_BYTES: u64 = 2 << 20;
const DIFF_BYTES: usize = 256 << 10;
const ALL_DIFFS_BYTES: usize = 4 << 20;

impl Journal {
    /// A ticket that goes on after its changes have expired starts afresh, and its new ones can be undone.
    pub(super) async fn latest_changes(&self, ticket: &TicketId) -> Result<Vec<ChangeRecord>, Failure> {
        let mut records = self.records().changes(ticket).await?;
        if records.last().is_some_and(|record| !record.expired) {
            records.retain(|record| !record.expired);
        }
        Ok(records)
    }

    /// What a ticket has changed in all: a file that it edited five times is listed once.
    pub async fn changes(&self, ticket: &TicketId) -> Result<TicketChanges, Failure> {
        let records = self.latest_changes(ticket).await?;
        let undo = if !records.is_empty() && records.iter().all(|record| record.progress == Progress::Undone) {
            UndoState::Undone
        } else if records.iter().any(|record| record.expired) {
            UndoState::Expired
        } else {
            UndoState::Possible
        };
        let store = self.store(ticket);
        blocking(move || {
            let steps = records.iter().map(|record| step::decode(&record.steps)).collect::<Result<Vec<_>, _>>()?;
            let steps = net(steps.into_iter().flatten().filter(|step| step.applied));
            let changes = describe(&steps, |_, hash| disk::read(&store.dir.join(hash), DIFFED_FILE_BYTES).ok());
            Ok(TicketChanges { changes, undo })
        })
        .await
    }
}

fn net(steps: impl Iterator<Item = Step>) -> Vec<Step> {
    let mut net: Vec<Step> = Vec::new();
    let mut last_put: HashMap<PathBuf, usize> = HashMap::new();
    for step in steps {
        match (&step.op, last_put.get(&step.path).map(|index| &mut net[*index].op)) {
            (Op::Put { after, .. }, Some(Op::Put { after: earlier, .. })) if !step.is_on_folder() => {
                *earlier = after.clone();
                continue;
            }
            (Op::Put { .. }, _) if !step.is_on_folder() => _ = last_put.insert(step.path.clone(), net.len()),
            _ => step.paths().for_each(|path| _ = last_put.remove(path)),
        }
        net.push(step);
    }
    let changes_nothing =
        |op: &Op| matches!(op, Op::Put { before, after } if before.same(after) && before.mode() == after.mode());
    net.retain(|step| !changes_nothing(&step.op));
    net
}

/// `content` finds a file's bytes from its path and hash.
pub fn describe(steps: &[Step], content: impl Fn(&Path, &str) -> Option<Vec<u8>>) -> Vec<FileChange> {
    let steps = || steps.iter().filter(|step| !step.own);
    // A folder is listed only when no file in the list already speaks for it.
    let parents: HashSet<_> = steps().flat_map(Step::paths).filter_map(|path| path.parent()).collect();
    let mut room = ALL_DIFFS_BYTES;
    let describe = |step: &Step| {
        let path = step.path.clone();
        let (before, after) = match &step.op {
            Op::Move { to, bytes } => {
                let (to, bytes) = (Some(to.clone()), Some(*bytes));
                return FileChange {
                    kind: ChangeKind::Move,
                    path,
                    to,
                    diff: None,
                    bytes_before: bytes,
                    bytes_after: bytes,
                };
            }
            Op::Put { before, after } => (before, after),
        };
        let side = |state: &State| match state {
            State::Absent => Some(Vec::new()),
            State::File { hash, bytes: ..=DIFFED_FILE_BYTES, .. } if room > 0 => content(&path, hash),
            State::Link { target } => Some(format!("link to {}\n", target.display()).into_bytes()),
            _ => None,
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let diff = side(before).and_then(|before| text::diff(&name, &before, &side(after)?)).map(shorten);
        room = room.saturating_sub(diff.as_ref().map_or(0, String::len));
        let kind = match (before, after) {
            (State::Absent, _) => ChangeKind::Create,
            (_, State::Absent) => ChangeKind::Delete,
            _ => ChangeKind::Edit,
        };
        FileChange { kind, path, to: None, diff, bytes_before: before.bytes(), bytes_after: after.bytes() }
    };
    steps().filter(|step| !step.is_on_folder() || !parents.contains(step.path.as_path())).map(describe).collect()
}

fn shorten(diff: String) -> String {
    match text::head(&diff, DIFF_BYTES) {
        head if head.len() == diff.len() => diff,
        head => format!("{head}\\ {} more, not shown\n", text::count(diff[head.len()..].lines().count(), "line")),
    }
}
