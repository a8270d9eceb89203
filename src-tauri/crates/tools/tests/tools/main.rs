//! Tests of the tools crate.
