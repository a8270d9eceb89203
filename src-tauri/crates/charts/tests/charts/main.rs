//! Tests of the charts crate.
mod drawing;
#[path = "../../../../../tests/support/src/seed.rs"]
mod seed;
