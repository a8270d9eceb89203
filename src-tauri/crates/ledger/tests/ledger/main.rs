//! Tests of the ledger crate.
