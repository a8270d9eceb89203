//! iCalendar files (RFC 5545).

mod read;
mod syntax;
mod timezone;
mod write;

pub use read::{Contents, MAX_BYTES, MOVED, read};
pub use write::write;
