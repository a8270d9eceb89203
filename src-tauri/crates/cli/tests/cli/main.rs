//! Tests of the cli crate.

mod providers;

mod commands;
mod crashes;
mod mcp;
mod research;
mod serve;
