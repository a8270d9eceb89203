//! The child program that queries tables and computes on prices.
