//! The specialists' own tools.
