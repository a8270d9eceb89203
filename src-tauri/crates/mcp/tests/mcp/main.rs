//! Tests of the mcp crate.
