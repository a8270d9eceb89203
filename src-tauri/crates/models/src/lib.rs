//! The model gateway: providers, retries, prices and keys.
