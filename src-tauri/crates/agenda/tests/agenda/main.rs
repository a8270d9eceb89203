//! Tests of the agenda crate.
