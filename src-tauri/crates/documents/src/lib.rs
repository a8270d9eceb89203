//! The child program that reads and writes documents.
