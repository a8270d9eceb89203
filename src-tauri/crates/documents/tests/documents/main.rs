//! Tests of the documents crate.

mod bench;
mod decks;
mod edits;
mod program;
mod reading;
mod reports;
mod themes;
mod workbooks;
