//! Themes, and charts drawn in them.
