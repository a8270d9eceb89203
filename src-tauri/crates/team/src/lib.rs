//! Roles and skills, as data that reloads.
//!
//! Invariant: a [`Cast`] never changes, so a running attempt keeps the prompt it started with.

mod built_in;
mod cast;
mod document;
mod keywords;
mod role;
mod roster;
mod skill;

pub use cast::Cast;
pub use document::is_slug;
pub use role::{ASSISTANT, Overlaps, REVIEWER, Role};
pub use roster::Roster;
pub use skill::{Skill, check_skill};
