//! Tests of the ledger crate.

mod operations;
mod storage;
