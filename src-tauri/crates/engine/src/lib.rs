//! The assistant, the coordinator and the scheduler. Commands go in and events come out.
//!
//! Invariant: the engine decides nothing that the ledger has not committed, and knows no feature by name.

mod assistant;
mod attempt;
mod board;
mod commands;
mod config;
mod coordinator;
mod engine;
mod events;
mod extensions;
mod host;
mod markup;
mod meter;
mod planning;
mod prompts;
mod purse;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod rest;
pub mod scheduler;
mod small;

pub use attempt::{Attempt, Isolation, tool_halt};
pub use coordinator::DEVELOPER;
pub use engine::{Core, Engine, Options, Scratch};
pub use events::{Events, Subscription};
pub use extensions::{AssistantTool, AttemptHook, Auditor, Briefing, Extensions, Runner, ToolSource, TurnCall};
pub use markup::tagged;
pub use meter::Meter;
pub use purse::Account;
pub use retinue_agent::Halt;
pub use retinue_tools::blocking;
