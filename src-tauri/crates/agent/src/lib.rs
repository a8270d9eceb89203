//! The one agent loop, shared by the assistant, her specialists, the reviewer and batch workers.
//!
//! Invariant: what the loop does next follows from the transcript alone, so a transcript read back after a
//! crash goes on at the step that was interrupted.

mod compact;
mod run;
mod seat;
mod text;
mod transcript;

pub use run::{Outcome, UNKNOWN_OUTCOME, run};
pub use seat::{Act, Halt, Seat};
pub use text::clip;
pub use transcript::Transcript;
