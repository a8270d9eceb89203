//! The one agent loop and its context handling.
