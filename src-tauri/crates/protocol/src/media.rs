//! Outside services for pictures, speech and prices. Their keys are in the keyring, never here.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct MediaSettings {
    pub images: ImageSettings,
    pub speech: SpeechSettings,
    pub prices: PriceSettings,
}

/// An OpenAI-compatible images service, in use once it has an address and a model. Its key is `media:images`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ImageSettings {
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub usd_per_image: Option<f64>,
}

/// An OpenAI-compatible speech service, in use once it has an address and a model. Its key is `media:speech`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SpeechSettings {
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub voice: Option<String>,
    pub usd_per_million_characters: Option<f64>,
    /// A folder of Piper voices, used when there is no service and `piper` is installed.
    pub piper_voices: Option<PathBuf>,
}

/// Twelve Data, whose key is `prices:twelvedata`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct PriceSettings {
    /// By default, Twelve Data's own address.
    pub base_url: Option<String>,
}
