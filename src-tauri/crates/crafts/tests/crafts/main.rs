//! Tests of the crafts crate.

#[path = "../../../tools/tests/tools/desk.rs"]
mod desk;
mod figures;
mod office;
mod services;
mod studio;
mod tables;
mod translation;
mod translation_of_word;
mod words;
