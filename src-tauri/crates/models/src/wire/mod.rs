//! The wire formats. Each turns a request into bytes, and a stream's events into a `Draft`.
//!
//! Invariant: a body ends with its messages, and no message's bytes depend on a later one. So each request of an
//! agent starts with the bytes of the one before, and providers' caches hit.

mod chat;
mod chat_reply;
mod draft;
pub(crate) mod history;
mod messages;
mod ollama;
mod reader;
mod responses;
mod think;

use std::borrow::Cow;

pub(crate) use draft::Draft;
use history::Step;
pub(crate) use reader::Reader;
use reqwest::header::HeaderMap;
use retinue_protocol::{message::ToolSpec, providers::Api};
use serde::{Deserialize, Serialize};

use crate::{
    ModelInfo, Request,
    fault::{Fault, Kind},
    presets::Dialect,
};

/// The most that one event, or all that a reply says, may hold. The longest real replies are under 1 MB.
pub(crate) const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    Chat,
    Responses,
    Messages,
    Ollama,
}

impl Wire {
    pub fn of(api: Api, dialect: Dialect) -> Self {
        match api {
            Api::Chat if dialect == Dialect::Ollama => Self::Ollama,
            Api::Chat => Self::Chat,
            Api::Responses => Self::Responses,
            Api::Messages => Self::Messages,
        }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Messages => "messages",
            Self::Ollama => "api/chat",
        }
    }

    pub fn headers(self, outgoing: &Outgoing) -> HeaderMap {
        if self == Self::Messages { messages::headers(outgoing) } else { HeaderMap::new() }
    }

    pub fn encode(self, outgoing: &Outgoing) -> serde_json::Result<Vec<u8>> {
        match self {
            Self::Chat => chat::encode(outgoing),
            Self::Responses => responses::encode(outgoing),
            Self::Messages => messages::encode(outgoing),
            Self::Ollama => ollama::encode(outgoing),
        }
    }

    fn decode(self, data: &[u8], dialect: Dialect, draft: &mut Draft) -> Result<(), Fault> {
        match self {
            Self::Chat => chat_reply::decode(data, dialect, draft),
            Self::Responses => responses::decode(data, dialect, draft),
            Self::Messages => messages::decode(data, dialect, draft),
            Self::Ollama => ollama::decode(data, dialect, draft),
        }
    }
}

pub(crate) struct Outgoing<'a> {
    pub info: &'a ModelInfo,
    pub dialect: Dialect,
    pub request: &'a Request,
    pub steps: Vec<Step<'a>>,
}

impl Outgoing<'_> {
    pub fn has_pictures(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::User { pictures, .. } if !pictures.is_empty()))
    }

    pub fn has_reasoning(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Assistant(turn) if turn.native.is_some()))
    }

    fn system(&self) -> Option<&str> {
        Some(self.request.prefix.system.as_str()).filter(|system| !system.is_empty())
    }

    /// OpenAI takes at most 64 characters.
    fn cache_key(&self) -> Option<&str> {
        let key = &self.request.cache_key;
        Some(&key[..key.floor_char_boundary(64)]).filter(|key| !key.is_empty())
    }

    fn functions(&self) -> Vec<Function<'_>> {
        self.request.prefix.tools.iter().map(|function| Function { function }).collect()
    }
}

/// A tool, as Chat Completions and Ollama take it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<'a> {
    function: &'a ToolSpec,
}

/// The marker that asks for everything up to it to be cached.
#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct Ephemeral {}

/// A string that is borrowed from the event unless it has escapes. serde would copy a bare `Option<Cow>`.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// Missing, null and empty all mean the same.
fn text<'a>(field: &'a Option<Text>) -> &'a str {
    field.as_ref().map_or("", |text| &text.0)
}

/// An event that cannot be read is never skipped, since that would leave a hole in the reply.
fn parse<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Result<T, Fault> {
    serde_json::from_slice(data).map_err(|error| match error.is_eof() {
        true => Fault::new(Kind::CutOff, ""),
        false => Fault::new(Kind::Garbled, error),
    })
}

/// Token counts under every provider's names. A count that is null or absent is unknown.
#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    total_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheCounts>,
    input_tokens_details: Option<CacheCounts>,
    prompt_cache_hit_tokens: Option<u64>,
    cached_tokens: Option<u64>,
    cost: Option<serde_json::Value>,
    is_byok: Option<bool>,
    cost_details: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

impl Counts {
    fn record(self, draft: &mut Draft) {
        // Some proxies fill in zeros when they do not know.
        let Some(input) = self.prompt_tokens.or(self.input_tokens).filter(|input| *input > 0) else { return };
        let cache = self.prompt_tokens_details.or(self.input_tokens_details).unwrap_or_default();
        // Gemini counts thinking in the total only, and charges for it as output.
        let beyond_input = self.total_tokens.unwrap_or(0).saturating_sub(input);
        draft.usage = Some(retinue_protocol::metering::Usage {
            input,
            output: self.completion_tokens.or(self.output_tokens).unwrap_or(0).max(beyond_input),
            cache_read: cache.cached_tokens.max(self.prompt_cache_hit_tokens).max(self.cached_tokens).unwrap_or(0),
            cache_write: cache.cache_write_tokens.unwrap_or(0),
        });
        // With the person's own upstream key, OpenRouter's `cost` is only its fee.
        let upstream = self.cost_details.filter(|_| self.is_byok == Some(true));
        let upstream = upstream.and_then(|details| details["upstream_inference_cost"].as_f64()).unwrap_or(0.0);
        draft.usd = self.cost.and_then(|cost| cost.as_f64()).map(|cost| cost + upstream).filter(|usd| *usd >= 0.0);
    }
}
