//! Runs heavy jobs in child programs, with time and memory limits.
