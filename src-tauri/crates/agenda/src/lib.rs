//! Calendar rules: recurrence, time zones and iCalendar files.
//!
//! Invariant: apart from [`local_zone`], everything here is a pure function, and is told the time and the zone.
//! Errors are clauses about "it", for the caller to say what "it" is.

mod event;
pub mod ics;
mod moment;
mod rule;
pub mod schedule;
mod series;
mod zones;

pub use chrono_tz::Tz;
pub use event::{minutes_between, tidy_event};
pub use moment::Moment;
use retinue_protocol::Millis;
pub use series::{Series, Start, align_timing, tidy_timing};
pub use zones::{instant, local_zone, wall};

pub const MINUTE_MS: Millis = 60_000;
pub const DAY_MS: Millis = 1_440 * MINUTE_MS;
