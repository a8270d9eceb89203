//! Tests of features through the whole engine.
