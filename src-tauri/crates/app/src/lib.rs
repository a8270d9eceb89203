//! Retinue put together: the engine with every feature plugged in. Window, CLI and tests start here.

mod builtin;
mod client;
mod crafts;
mod logging;
mod options;
mod personal;
mod providers;

pub use client::{Client, connect};
pub use options::options_from_environment;
use retinue_engine::Extensions;
pub use retinue_engine::{Isolation, Options, Subscription};

/// In the order that their tools are offered to the assistant.
const FEATURES: &[fn(&mut Extensions)] = &[
    providers::install,
    builtin::install,
    crafts::install,
    personal::install,
];

pub fn install(extensions: &mut Extensions) {
    FEATURES.iter().for_each(|install| install(extensions));
}
