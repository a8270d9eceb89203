//! Tests of the team crate.
