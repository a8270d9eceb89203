//! Tests of the models crate.
