//! One call to a model, whoever serves it.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use retinue_protocol::{
    Failure,
    message::{Finish, Message, Prefix, Said},
    metering::Usage,
};

use crate::{Price, tokens};

/// Something that serves models: a provider's HTTP API, or the built-in model.
pub trait Backend: Send + Sync {
    fn info(&self, model: &str) -> Result<ModelInfo, Failure>;
    /// Dropping the future ends the call.
    fn call(&self, model: &str, request: Request, on_delta: OnDelta) -> BoxFuture<'static, Call>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelInfo {
    pub name: String,
    /// Input and output together.
    pub context_tokens: u64,
    /// The cap that each request carries, which may be well below what the model could write.
    pub max_output_tokens: u64,
    pub sees_images: bool,
    /// Whether it wants short prompts.
    pub small: bool,
    pub price: Option<Price>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Assistant,
    SubAgent,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub prefix: Arc<Prefix>,
    pub messages: Vec<Arc<Message>>,
    pub priority: Priority,
    /// The same for every request of one agent, so that they reach the same cache.
    pub cache_key: String,
}

impl Request {
    /// The size of the input. It errs on the high side.
    pub fn estimated_tokens(&self) -> u64 {
        tokens::of_prefix(&self.prefix) + self.messages.iter().map(|message| tokens::of_message(message)).sum::<u64>()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delta<'a> {
    /// The text of one network read.
    Text(&'a str),
    /// Reasoning, arguments or a keep-alive came, or the call is waiting out a back-off.
    Alive,
    /// The call is being tried again: forget the text so far.
    Restart,
}

pub type OnDelta = Box<dyn FnMut(Delta<'_>) + Send>;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub result: Result<Reply, Failure>,
    /// Of all tries together. `None` means unknown; a request that was turned away used nothing.
    pub usage: Option<Usage>,
    pub usd: Option<f64>,
    pub duration: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub said: Said,
    pub finish: Finish,
}

/// What to reserve before a call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub tokens: u64,
    pub usd: Option<f64>,
}
