//! Commands, events and ids: the one interface of window, CLI and tests.
//!
//! Invariant: this crate holds data and no behaviour that touches the outside world.

#[macro_use]
mod command;

pub mod batch;
mod bindings;
pub mod builtin;
pub mod calendar;
pub mod channels;
pub mod chat;
mod event;
mod failure;
pub mod files;
mod grant;
pub mod history;
mod ids;
pub mod mcp;
pub mod media;
pub mod memory;
pub mod message;
pub mod metering;
pub mod prompts;
pub mod proposals;
pub mod providers;
pub mod research;
pub mod schedules;
pub mod settings;
pub mod team;
pub mod text;
pub mod tickets;

pub use bindings::typescript;
pub use command::Command;
pub use event::{Event, Topic};
pub use failure::{Failure, FailureCode};
pub use grant::{Grant, Mode, Scope};
pub use ids::{ConversationId, PlanId, PromptId, TicketId};

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

/// Every module that declares commands.
const COMMAND_MODULES: &[fn(&mut bindings::Bindings)] = &[
    batch::describe,
    builtin::describe,
    calendar::describe,
    channels::describe,
    chat::describe,
    files::describe,
    mcp::describe,
    history::describe,
    memory::describe,
    metering::describe,
    prompts::describe,
    proposals::describe,
    providers::describe,
    schedules::describe,
    research::describe,
    settings::describe,
    team::describe,
    tickets::describe,
];
