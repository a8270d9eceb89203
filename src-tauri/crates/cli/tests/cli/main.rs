//! Tests of the cli crate.

mod providers;

mod builtin;
mod commands;
mod crashes;
mod mcp;
mod research;
mod serve;
