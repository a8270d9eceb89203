//! Search, fetch, the archive of sources and the checks on citations.
