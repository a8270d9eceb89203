//! The shared work queue.
