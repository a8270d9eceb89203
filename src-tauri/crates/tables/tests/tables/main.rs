//! Tests of the tables crate.
