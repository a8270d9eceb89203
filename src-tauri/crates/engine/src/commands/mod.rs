//! The engine's own commands, a module for each part of the protocol.

mod chat;
mod export;
mod files;
mod folders;
mod metering;
mod settings;
mod tickets;

pub(crate) use folders::existing_folder;
use retinue_protocol::Failure;

use crate::Extensions;

const MOST_MESSAGE_CHARACTERS: usize = 400_000;

pub(crate) fn install(extensions: &mut Extensions) {
    chat::install(extensions);
    extensions.command(export::export);
    files::install(extensions);
    metering::install(extensions);
    settings::install(extensions);
    tickets::install(extensions);
}

fn check_message(text: &str) -> Result<(), Failure> {
    match text.trim().chars().count() {
        0 => Err(Failure::refused("The message is empty.")),
        1..=MOST_MESSAGE_CHARACTERS => Ok(()),
        length => Err(Failure::refused(format!(
            "The message has {length} characters, and the limit is {MOST_MESSAGE_CHARACTERS}. Attach it as a file instead."
        ))),
    }
}
