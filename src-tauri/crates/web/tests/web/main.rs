//! Tests of the web crate.
