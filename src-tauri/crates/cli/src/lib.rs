//! The Retinue command line.
