//! Tests of the charts crate.
mod drawing;
