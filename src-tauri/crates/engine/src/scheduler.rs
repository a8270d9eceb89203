//! Which queued tickets start, as a pure function of those that are open.

use std::{cell::LazyCell, collections::HashSet, path::PathBuf};

use retinue_protocol::{PlanId, TicketId, tickets::Hold};

/// A ticket that is running or queued.
#[derive(Clone, Debug)]
pub struct Work<'a> {
    pub ticket: &'a TicketId,
    pub running: bool,
    pub plan: &'a PlanId,
    /// The tickets whose results it still needs.
    pub awaits: &'a [TicketId],
    pub role: Option<&'a str>,
    pub access: Access<'a>,
    pub reads: &'a [PathBuf],
    pub woken_by_person: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    Reader,
    Writer {
        folders: &'a [PathBuf],
        writes: &'a [PathBuf],
        private_copy: bool,
    },
    /// It runs in its researcher's slot.
    Audit,
}

pub struct Rules<'a> {
    /// How many readers, and how many writers, run at once.
    pub max_parallel: usize,
    /// Whether the first role's allow-list admits the second. Always false when the exception is off.
    pub admits: &'a dyn Fn(&str, &str) -> bool,
}

/// For each of `open`, which is in the order that the tickets were opened: what holds it back, if anything.
/// A queued ticket with no hold starts.
pub fn schedule(open: &[Work], rules: &Rules) -> Vec<Option<Hold>> {
    let running = || open.iter().filter(|work| work.running);
    let mut readers = running().filter(|work| matches!(work.access, Access::Reader)).count();
    // Those that run and, as the pass goes on, the earlier ones that are ready: nothing overtakes those, so none starves.
    let mut ahead: Vec<&Work> = running().filter(|work| matches!(work.access, Access::Writer { .. })).collect();
    let mut writers = ahead.len();
    let (mut holds, unstuck) = (vec![None; open.len()], LazyCell::new(|| unstuck(open)));
    for (position, work) in open.iter().enumerate().filter(|(_, work)| !work.running) {
        // Within a plan, `after` has the last word, so a writer there that is not ready holds nobody up.
        let will_write = |earlier: &Work| {
            earlier.awaits.is_empty() || (earlier.plan != work.plan && unstuck.contains(earlier.ticket))
        };
        let source =
            || open[..position].iter().find(|earlier| touch(work.reads, earlier.writes()) && will_write(earlier));
        let needed = work.awaits.first().or_else(|| source().map(|source| source.ticket));
        if let Some(ticket) = needed {
            holds[position] = Some(Hold::After { ticket: ticket.clone() });
            continue;
        }
        let mut rival = None;
        let count = match work.access {
            Access::Audit => continue,
            Access::Reader => &mut readers,
            Access::Writer { .. } => {
                rival = ahead.iter().find(|other| !may_overlap(work, other, rules)).map(|other| other.ticket.clone());
                ahead.push(work);
                &mut writers
            }
        };
        let has_slot = *count < rules.max_parallel + usize::from(work.woken_by_person);
        holds[position] = rival.map(|ticket| Hold::Writer { ticket }).or((!has_slot).then_some(Hold::Slot));
        *count += usize::from(holds[position].is_none());
    }
    holds
}

/// The tickets that will run with no help from the person: all but those behind one that has failed or is waiting.
fn unstuck<'a>(open: &[Work<'a>]) -> HashSet<&'a TicketId> {
    let mut unstuck = HashSet::new();
    loop {
        let known = unstuck.len();
        for work in open {
            if work.awaits.iter().all(|earlier| unstuck.contains(earlier)) {
                unstuck.insert(work.ticket);
            }
        }
        if unstuck.len() == known {
            return unstuck;
        }
    }
}

impl Work<'_> {
    fn writes(&self) -> &[PathBuf] {
        match self.access {
            Access::Writer { writes, .. } => writes,
            Access::Reader | Access::Audit => &[],
        }
    }
}

fn may_overlap(one: &Work, other: &Work, rules: &Rules) -> bool {
    let (
        Access::Writer { folders, writes, private_copy },
        Access::Writer { folders: other_folders, writes: other_writes, private_copy: other_private_copy },
    ) = (one.access, other.access)
    else {
        return true;
    };
    let admitted = one.role.zip(other.role).is_some_and(|(a, b)| (rules.admits)(a, b) && (rules.admits)(b, a));
    let declared_apart = !writes.is_empty() && !other_writes.is_empty() && !touch(writes, other_writes);
    !touch(folders, other_folders) || (admitted && (declared_apart || (private_copy && other_private_copy)))
}

/// Whether a path of one list is, or is inside, a path of the other.
pub(crate) fn touch(some: &[PathBuf], others: &[PathBuf]) -> bool {
    some.iter().any(|one| others.iter().any(|other| one.starts_with(other) || other.starts_with(one)))
}
