//! Tests of the offload crate.
