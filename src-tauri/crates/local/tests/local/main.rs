//! Tests of the local crate.
