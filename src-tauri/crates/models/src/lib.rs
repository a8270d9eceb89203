//! The model gateway: providers, retries, prices and keys.
//!
//! Invariant: a reply that was cut off is never returned as whole, and no failure's message holds a key.

mod call;
mod catalog;
mod environment;
mod fault;
mod gateway;
pub mod http;
mod keys;
mod pictures;
mod presets;
mod price;
mod provider;
mod retry;
mod stream;
mod throttle;
pub mod tokens;
mod wire;

pub use call::{Backend, Call, Cost, Delta, ModelInfo, OnDelta, Priority, Reply, Request};
pub use environment::Environment;
pub use gateway::{Gateway, Model};
pub use keys::Keys;
pub use presets::presets;
pub use price::{Price, Tier};
use retinue_protocol::{Failure, FailureCode};
pub use retry::Patience;

fn no_model(message: impl ToString) -> Failure {
    Failure::new(FailureCode::NoModel, message)
}
