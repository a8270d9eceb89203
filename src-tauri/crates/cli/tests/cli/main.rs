//! Tests of the cli crate.

mod providers;

mod batches;
mod builtin;
mod commands;
mod crashes;
mod mcp;
mod postgres;
mod research;
mod serve;
