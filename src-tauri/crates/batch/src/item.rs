//! What travels through the queue. It is all that a worker knows of a batch, so workers need no shared disk.

use std::path::{Component, Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use retinue_protocol::{
    Mode,
    metering::{ModelCall, Spend},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// Of one item's inputs, and of its outputs.
pub const MOST_ITEM_BYTES: u64 = 64 << 20;

/// What a batch's items have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub role: Option<String>,
    pub read_only: bool,
    /// A worker uses the tighter of this and its own.
    pub mode: Mode,
    /// The person's own words.
    pub request: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Its place in the batch.
    pub number: usize,
    pub task: String,
    pub inputs: Vec<File>,
    /// Its share of the batch's budget.
    pub tokens: u64,
    pub usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: Name,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub content: Vec<u8>,
}

impl File {
    pub fn version(content: &[u8]) -> String {
        blake3::hash(content).to_string()
    }
}

/// A relative path, with `/` between its parts, that cannot leave the folder that it is joined to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let stays_inside = Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        if stays_inside && !name.is_empty() { Ok(Self(name)) } else { Err(format!("{name:?} is not a relative path")) }
    }
}

impl Name {
    pub fn of(path: &Path, base: &Path) -> Option<Self> {
        let parts: Option<Vec<&str>> = path.strip_prefix(base).ok()?.iter().map(|part| part.to_str()).collect();
        parts?.join("/").try_into().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub report: String,
    /// The version of each input that it worked from.
    pub given: Vec<(Name, String)>,
    /// New and changed files, for the person's folder.
    pub files: Vec<File>,
    /// Inputs that it removed.
    pub removed: Vec<Name>,
    /// Files that it reported from its own directory.
    pub kept: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Done(Made),
    Failed {
        why: String,
        worth_retrying: bool,
    },
    /// The batch was stopped while it ran.
    Dropped,
}

/// What came of one run of an item, and what that cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub number: usize,
    pub verdict: Verdict,
    pub calls: Vec<(ModelCall, Spend)>,
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}
