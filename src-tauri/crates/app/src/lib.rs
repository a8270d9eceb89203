//! Retinue put together: the engine with every feature plugged in. Window, CLI and tests start here.

mod attach;
mod batch;
mod builtin;
mod channels;
mod client;
mod crafts;
mod logging;
mod mcp;
mod options;
mod personal;
mod providers;
mod shell;
mod web;

pub use batch::{WorkerOptions, work as work_on_batches};
pub use client::{Client, connect};
pub use options::options_from_environment;
use retinue_engine::Extensions;
pub use retinue_engine::{Isolation, Options, Subscription};

/// In the order that their tools are offered to the assistant.
const FEATURES: &[fn(&mut Extensions)] = &[
    attach::install,
    providers::install,
    builtin::install,
    batch::install,
    crafts::install,
    channels::install_first,
    shell::install,
    channels::install,
    personal::install,
    web::install,
    mcp::install,
];

/// The specialists' own tools, which are all that a batch's items get.
const CRAFTS: &[fn(&mut Extensions)] = &[crafts::install, shell::install, web::install];

pub fn install(extensions: &mut Extensions) {
    FEATURES.iter().for_each(|install| install(extensions));
}
