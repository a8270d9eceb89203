//! The shared work queue: many like items, taken by any number of workers, with no coordinator among them.
//!
//! Invariant: an item may run more than once, and only its first result counts.

mod item;
mod queue;
mod tally;
mod worker;

pub use item::{File, Item, MOST_ITEM_BYTES, Made, Name, Outcome, Terms, Verdict};
pub use queue::{Error, Posting, Queue, Round};
pub use tally::Tally;
pub use worker::{Crew, LOOK_EVERY, serve};
