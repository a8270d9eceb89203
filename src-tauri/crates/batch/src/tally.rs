//! Where each item of a batch stands: which go into the queue next, and what an outcome means. Pure.

use std::{cmp::Reverse, collections::BTreeSet, time::Duration};

const MOST_TRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
enum Stage {
    Unposted,
    Posted,
    Done,
    Failed(String),
}

struct Entry {
    stage: Stage,
    priority: usize,
    awaits: usize,
    dependents: Vec<usize>,
    tries: u32,
}

pub struct Tally {
    entries: Vec<Entry>,
    ready: BTreeSet<(Reverse<usize>, usize)>,
    posted: usize,
    done: usize,
    failed: BTreeSet<usize>,
}

impl Tally {
    /// From each item's priority and the items that it follows. The error is an item that a cycle holds up.
    pub fn new<'a>(items: impl ExactSizeIterator<Item = (usize, &'a [usize])> + Clone) -> Result<Self, usize> {
        let build = || {
            let entry = |(priority, after): (usize, &[usize])| Entry {
                stage: Stage::Unposted,
                priority,
                awaits: after.len(),
                dependents: Vec::new(),
                tries: 0,
            };
            let mut entries: Vec<Entry> = items.clone().map(entry).collect();
            for (number, (_, after)) in items.clone().enumerate() {
                after.iter().for_each(|earlier| entries[*earlier].dependents.push(number));
            }
            let free = entries.iter().enumerate().filter(|(_, entry)| entry.awaits == 0);
            let ready = free.map(|(number, entry)| (Reverse(entry.priority), number)).collect();
            Self { entries, ready, posted: 0, done: 0, failed: BTreeSet::new() }
        };
        let mut rehearsal = build();
        while let Some((number, _)) = rehearsal.post_next() {
            rehearsal.succeed(number);
        }
        rehearsal.entries.iter().position(|entry| entry.stage != Stage::Done).map_or_else(|| Ok(build()), Err)
    }

    /// The most urgent item that is ready, and how long it must wait if it has failed before.
    pub fn post_next(&mut self) -> Option<(usize, Duration)> {
        let (_, number) = self.ready.pop_first()?;
        let entry = &mut self.entries[number];
        let delay = entry.tries.checked_sub(1).map_or(Duration::ZERO, |earlier| FIRST_BACKOFF * 2u32.pow(earlier));
        (entry.stage, entry.tries) = (Stage::Posted, entry.tries + 1);
        self.posted += 1;
        Some((number, delay))
    }

    /// An item may run twice, after a worker was taken for dead. Only its first result counts.
    pub fn wants(&self, number: usize) -> bool {
        self.entries.get(number).is_some_and(|entry| matches!(entry.stage, Stage::Unposted | Stage::Posted))
    }

    pub fn succeed(&mut self, number: usize) {
        if !self.wants(number) {
            return;
        }
        self.leave(number, Stage::Done);
        self.done += 1;
        for later in std::mem::take(&mut self.entries[number].dependents) {
            let entry = &mut self.entries[later];
            entry.awaits -= 1;
            if entry.awaits == 0 && entry.stage == Stage::Unposted {
                self.ready.insert((Reverse(entry.priority), later));
            }
        }
    }

    /// A failure that is final fails what follows the item too, and nothing else.
    pub fn fail(&mut self, number: usize, why: String, worth_retrying: bool) {
        let Some(entry) = self.entries.get(number).filter(|entry| entry.stage == Stage::Posted) else { return };
        if worth_retrying && entry.tries < MOST_TRIES {
            let place = (Reverse(entry.priority), number);
            self.leave(number, Stage::Unposted);
            self.ready.insert(place);
            return;
        }
        let mut failing = vec![(number, why)];
        while let Some((number, why)) = failing.pop() {
            if self.wants(number) {
                self.leave(number, Stage::Failed(why));
                self.failed.insert(number);
                let dependents = self.entries[number].dependents.iter();
                failing.extend(dependents.map(|later| (*later, "It follows an item that failed.".to_owned())));
            }
        }
    }

    fn leave(&mut self, number: usize, stage: Stage) {
        let entry = &mut self.entries[number];
        self.posted -= usize::from(entry.stage == Stage::Posted);
        self.ready.remove(&(Reverse(entry.priority), number));
        entry.stage = stage;
    }

    pub fn posted(&self) -> usize {
        self.posted
    }

    pub fn done(&self) -> usize {
        self.done
    }

    pub fn failures(&self) -> impl ExactSizeIterator<Item = (usize, &str)> {
        self.failed.iter().map(|number| match &self.entries[*number].stage {
            Stage::Failed(why) => (*number, why.as_str()),
            _ => unreachable!("a failure is final"),
        })
    }

    pub fn is_over(&self) -> bool {
        self.done + self.failed.len() == self.entries.len()
    }
}
