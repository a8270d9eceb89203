//! Roles and skills, as data that reloads.
