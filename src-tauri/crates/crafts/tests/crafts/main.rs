//! Tests of the crafts crate.
