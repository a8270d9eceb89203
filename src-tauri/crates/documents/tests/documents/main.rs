//! Tests of the documents crate.

mod bench;
mod decks;
mod edits;
mod program;
mod reading;
mod reports;
#[path = "../../../../../tests/support/src/seed.rs"]
mod seed;
mod themes;
mod thumbnails;
mod workbooks;
