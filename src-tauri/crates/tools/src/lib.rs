//! The tool contract, permissions, the journal and the file tools.
//!
//! Invariant: the person's files change only through [`Workspace::change`], which checks the grant, asks when the
//! mode says so, and records how to undo the change before it makes it.

mod bounds;
mod context;
pub mod disk;
mod files;
mod journal;
mod policy;
mod preview;
pub mod sensitive;
pub mod text;
mod tool;
mod workspace;

pub use bounds::resolve;
pub use context::{Context, Host, Seat};
pub use files::{extension, file_tools, is_converted};
pub use journal::{Draft, Journal, Retention};
pub use policy::{Need, Verdict, verdict};
pub use preview::{preview, thumbnail};
pub use tool::{Effect, Tool, ToolError, blocking, parse};
pub use workspace::Workspace;
