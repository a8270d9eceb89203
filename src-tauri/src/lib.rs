//! The Retinue window.
