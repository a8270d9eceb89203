//! Tests of the shell crate.
