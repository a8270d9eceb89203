//! What Retinue and `retinue-local` say to each other.
//!
//! `retinue-local serve` reads a [`Load`] and then [`Order`]s, and writes [`Report`]s, one JSON value a line.
//! It exits when its input closes. `import` and `inspect` are ordinary offloaded jobs.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Load {
    pub file: PathBuf,
    pub context_tokens: u32,
    pub threads: u32,
    /// Where the work done on the assistant's instructions is kept between runs.
    pub warm_start: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    Generate(Generate),
    Cancel(u64),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Generate {
    pub id: u64,
    /// Goes before all other work, even work that has begun.
    pub urgent: bool,
    pub turns: Vec<Turn>,
    /// How many of the first turns belong in the warm start.
    pub lasting_turns: usize,
    /// GBNF that the whole reply must match.
    pub grammar: Option<String>,
    pub max_tokens: u32,
    pub temperature: f32,
    /// For a model that would otherwise go round in circles.
    pub avoids_repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// `system`, `user` or `assistant`.
    pub role: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub id: u64,
    pub news: News,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    /// The request is being read, or is waiting for its turn.
    Alive,
    Text(String),
    Done(Tally),
    Overflow {
        tokens: usize,
        limit: usize,
    },
    Failed(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// False if the reply reached its limit.
    pub complete: bool,
    pub input: usize,
    /// The part of `input` that did not have to be read again.
    pub reused: usize,
    pub output: usize,
    pub reading_seconds: f64,
    pub writing_seconds: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    /// Holds `config.json`, `tokenizer.json` and `model.safetensors`.
    pub folder: PathBuf,
    pub output: PathBuf,
}

/// What `inspect` finds in a GGUF file, whose path is its request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspection {
    pub parameters: u64,
    pub trained_context_tokens: u32,
    pub cache_bytes_per_token: u64,
    /// The vector instructions chosen for this processor.
    pub instructions: String,
}
