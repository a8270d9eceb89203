//! Undo: a ticket's steps, backwards.
//!
//! It is rehearsed first, so that one prompt can list every later edit that it would discard. Each step goes by what
//! is on disk, so an undo that a crash interrupted can simply be run again.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
};

use retinue_ledger::journal::Progress;
use retinue_protocol::{
    Failure, TicketId,
    prompts::{Action, Caution, Choice, Outcome, Question},
};

use super::{
    Journal,
    change::locked_paths,
    step::{self, Op, Stand, State, Step},
    store::Store,
    view::{self, DIFFED_FILE_BYTES},
};
use crate::{blocking, disk, tool::joined};

impl Journal {
    /// Restores what a ticket changed, all of it or none. The ticket must have been stopped.
    ///
    /// `ask` is called if that would discard later edits. The result is false if the person did not agree.
    pub async fn undo<Answer: Future<Output = Outcome>>(
        &self,
        ticket: &TicketId,
        ask: impl Fn(Question) -> Answer,
    ) -> Result<bool, Failure> {
        let mut agreed = Vec::new();
        loop {
            let attempt = tokio::spawn(self.clone().undo_unless(ticket.clone(), agreed));
            let Some(discards) = joined(attempt).await? else { return Ok(true) };
            let (store, listed) = (self.store(ticket), discards.clone());
            let changes = blocking(move || {
                let read = |path: &Path| disk::read(path, DIFFED_FILE_BYTES).ok();
                view::describe(&listed, |path, hash| read(&store.dir.join(hash)).or_else(|| read(path)))
            })
            .await;
            match ask(Question {
                action: Action::Change { changes },
                cautions: vec![Caution::DiscardsEdits, Caution::CannotUndo],
                lasting: false,
            })
            .await
            {
                Outcome::Answered(choice) if choice != Choice::Deny => agreed = discards,
                _ => return Ok(false),
            }
        }
    }

    /// Undoes the ticket, unless that discards more than was agreed: then it returns all that it would discard.
    async fn undo_unless(self, ticket: TicketId, agreed: Vec<Step>) -> Result<Option<Vec<Step>>, Failure> {
        let claim = self.claim(Some(ticket.clone()));
        let touched = self.to_undo(&ticket).await?.into_iter().flat_map(|(_, steps)| locked_paths(&steps));
        claim.take(&touched.collect::<Vec<_>>()).await.map_err(|path| {
            Failure::refused(format!(
                "Another task is working on {}. Stop it or let it finish, then undo.",
                path.display()
            ))
        })?;

        let _turn = self.0.turn.lock().await;
        let (changes, store) = (self.to_undo(&ticket).await?, self.store(&ticket));
        let (reversed, discards) = blocking(move || {
            let mut rehearsal = Rehearsal { store, disk: BTreeMap::new(), discards: Vec::new() };
            let reversed = changes.iter().rev().map(|(id, steps)| Ok((*id, rehearsal.reverse(steps)?)));
            Ok::<_, Failure>((reversed.collect::<Result<Vec<_>, Failure>>()?, rehearsal.discards))
        })
        .await?;
        let mut by_path: BTreeMap<&Path, Vec<&Step>> = BTreeMap::new();
        agreed.iter().for_each(|step| by_path.entry(&step.path).or_default().push(step));
        if !discards.iter().all(|discard| by_path.get(&*discard.path).is_some_and(|steps| steps.contains(&discard))) {
            return Ok(Some(discards));
        }
        for (id, steps) in reversed {
            let store = self.store(&ticket);
            blocking(move || {
                let apply = |step: &Step| step.apply(&store).map_err(|error| stuck(&step.path, error));
                let applied = independent_runs(&steps).try_for_each(|run| disk::overlapped(run, apply));
                step::sync_folders(&steps);
                applied
            })
            .await?;
            self.records().mark_undone(id).await?;
        }
        Ok(None)
    }

    async fn to_undo(&self, ticket: &TicketId) -> Result<Vec<(i64, Vec<Step>)>, Failure> {
        let mut changes = Vec::new();
        for record in self.latest_changes(ticket).await? {
            match record.progress {
                Progress::Undone => {}
                _ if record.expired => {
                    return Err(Failure::refused("This task is too old to undo: its saved files are gone."));
                }
                progress => {
                    // With no record of how far it got, the disk decides for each step.
                    let happened =
                        |step: &Step| !step.own && !step.lost && (step.applied || progress == Progress::Started);
                    changes.push((record.id, step::decode(&record.steps)?.into_iter().filter(happened).collect()));
                }
            }
        }
        Ok(changes)
    }
}

/// The steps in runs, within each of which order does not matter: they write files, each at a path of its own.
fn independent_runs(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    let mut uses: BTreeMap<&Path, usize> = BTreeMap::new();
    steps.iter().flat_map(Step::paths).for_each(|path| *uses.entry(path).or_default() += 1);
    let is_free =
        move |step: &Step| matches!(step.op, Op::Put { after: State::File { .. }, .. }) && uses[&*step.path] == 1;
    steps.chunk_by(move |one, next| is_free(one) && is_free(next))
}

fn stuck(path: &Path, error: io::Error) -> Failure {
    let Failure { code, message } = error.into();
    Failure::new(code, format!("{} could not be restored: {message}", path.display()))
}

struct Rehearsal {
    store: Store,
    /// What is at each path that the rehearsal has changed.
    disk: BTreeMap<PathBuf, Held>,
    /// One step for each later edit that would be lost.
    discards: Vec<Step>,
}

#[derive(Clone)]
enum Held {
    State(State),
    /// Whatever is at this path on the real disk. Files that only move back are never hashed.
    MovedFrom(PathBuf),
}

impl Rehearsal {
    fn reverse(&mut self, steps: &[Step]) -> Result<Vec<Step>, Failure> {
        let mut reversed = Vec::new();
        for step in steps.iter().rev() {
            step.paths().for_each(|path| disk::remove_temporary(path));
            match &step.op {
                Op::Put { before, after } => self.reverse_put(&step.path, before, after, &mut reversed)?,
                Op::Move { to, bytes } => self.reverse_move(&step.path, to, *bytes, &mut reversed)?,
            }
        }
        Ok(reversed)
    }

    fn reverse_put(
        &mut self,
        path: &Path,
        before: &State,
        after: &State,
        reversed: &mut Vec<Step>,
    ) -> Result<(), Failure> {
        let now = self.state(path)?;
        let stand = Stand::of_put(before, after, &now);
        // What the ticket made has given way to something of another kind, which is the person's.
        let replaced = *before == State::Absent && now.is_folder() != after.is_folder();
        if stand == Stand::Before || replaced || *before == State::Absent && now.is_folder() && !self.is_empty(path) {
            return Ok(());
        }
        if before.version().is_some_and(|hash| !self.store.has(hash)) {
            return Err(stuck(path, io::Error::other("its saved copy is missing")));
        }
        if *before != State::Absent {
            self.check_way(path, &now)?;
        }
        let step = Step::new(path, Op::Put { before: now.clone(), after: before.clone() }, false);
        if stand == Stand::Neither && now != State::Absent {
            if before.is_folder() {
                return Err(in_the_way(path));
            }
            self.discard(&step);
        }
        self.disk.insert(path.to_owned(), Held::State(before.clone()));
        reversed.push(step);
        Ok(())
    }

    fn reverse_move(&mut self, from: &Path, to: &Path, bytes: u64, reversed: &mut Vec<Step>) -> Result<(), Failure> {
        let moved = self.held(to);
        let is_there = match &moved {
            Held::State(state) => *state != State::Absent && !state.is_folder(),
            Held::MovedFrom(path) => path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()),
        };
        if !is_there {
            return Ok(());
        }
        let now = self.state(from)?;
        self.check_way(from, &now)?;
        if now != State::Absent {
            let step = Step::new(from, Op::Put { before: now, after: State::Absent }, false);
            self.discard(&step);
            reversed.push(step);
        }
        self.disk.insert(from.to_owned(), moved);
        self.disk.insert(to.to_owned(), Held::State(State::Absent));
        reversed.push(Step::new(to, Op::Move { to: from.to_owned(), bytes }, false));
        Ok(())
    }

    /// Lists a later edit under the path where the person can find it now.
    fn discard(&mut self, step: &Step) {
        let path = if let Held::MovedFrom(path) = self.held(&step.path) { path } else { step.path.clone() };
        self.discards.push(Step { path, ..step.clone() });
    }

    /// Undo never deletes a folder of the person's, or a file that now stands where a folder was.
    fn check_way(&self, path: &Path, now: &State) -> Result<(), Failure> {
        if now.is_folder() {
            return Err(in_the_way(path));
        }
        for parent in path.ancestors().skip(1) {
            match self.state(parent)? {
                State::Absent => {}
                State::Folder { .. } => break,
                _ => return Err(in_the_way(parent)),
            }
        }
        Ok(())
    }

    fn is_empty(&self, folder: &Path) -> bool {
        let mut changed = self.disk.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
        changed.all(|(path, held)| path == folder || matches!(held, Held::State(State::Absent)))
            && folder.read_dir().into_iter().flatten().flatten().all(|entry| self.disk.contains_key(&entry.path()))
    }

    fn held(&self, path: &Path) -> Held {
        self.disk.get(path).cloned().unwrap_or_else(|| Held::MovedFrom(path.to_owned()))
    }

    fn state(&self, path: &Path) -> Result<State, Failure> {
        match self.held(path) {
            Held::State(state) => Ok(state),
            Held::MovedFrom(real) => State::of(&real).map_err(|error| stuck(path, error)),
        }
    }
}

fn in_the_way(path: &Path) -> Failure {
    Failure::refused(format!("Nothing was undone, because {} is in the way. Move it, then undo again.", path.display()))
}
