//! Tests of the builtin crate.
