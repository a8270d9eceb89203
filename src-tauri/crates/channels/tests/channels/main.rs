//! Tests of the channels crate.
