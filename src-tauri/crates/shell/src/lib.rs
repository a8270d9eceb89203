//! Sandboxed commands and private copies for developers.
