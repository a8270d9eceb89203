//! Model providers, and which model each agent uses.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    #[default]
    Chat,
    Responses,
    Messages,
}

/// A service that Retinue knows how to talk to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Preset {
    pub id: String,
    pub name: String,
    pub api: Api,
    pub base_url: String,
    pub needs_key: bool,
    /// Models to suggest, the recommended one first.
    pub models: Vec<String>,
}

/// A provider that the person has set up. Its key is in the keyring, never here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ProviderSettings {
    /// By default, the preset with the provider's own id.
    pub preset: Option<String>,
    pub api: Option<Api>,
    pub base_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelChoice {
    /// A key of `ModelSettings::providers`, or `builtin`.
    pub provider: String,
    pub model: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// The assistant's model, and everyone else's unless `roles` names one.
    pub default: Option<ModelChoice>,
    /// By role id, with `reviewer` for the audit.
    pub roles: BTreeMap<String, ModelChoice>,
    pub providers: BTreeMap<String, ProviderSettings>,
    /// By default, the system's proxy.
    pub proxy: Option<String>,
    /// By model name: corrections to what Retinue knows of a model.
    #[ts(as = "Option<BTreeMap<String, ModelFacts>>", optional)]
    pub facts: BTreeMap<String, ModelFacts>,
}

/// Each fact that is given replaces the built-in one. Prices are US dollars per million tokens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ModelFacts {
    pub context_tokens: Option<u64>,
    pub max_output_tokens: Option<u64>,
    pub sees_images: Option<bool>,
    /// Whether it wants short prompts.
    pub small: Option<bool>,
    pub input_usd: Option<f64>,
    pub output_usd: Option<f64>,
    pub cache_read_usd: Option<f64>,
    pub cache_write_usd: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct KeyStatus {
    /// Why keys cannot be stored on this machine, if they cannot.
    pub keyring_problem: Option<String>,
    /// Those of the names asked about that have a key.
    pub stored: Vec<String>,
}

commands! {
    "presets" ListPresets {} -> Vec<Preset>;
    "key_status" ReadKeyStatus { names: Vec<String> } -> KeyStatus;
    /// Stores a secret in the keyring, or in memory for this run only. `None` forgets it.
    "set_key" SetKey { name: String, key: Option<String>, this_run_only: Option<bool> } -> ();
    /// The models that a provider offers.
    "list_models" ListModels { provider: String } -> Vec<String>;
    /// The model that `assistant`, a role, `reviewer` or `task` gets, with the environment taken into account.
    "model_choice" ReadModelChoice { who: String } -> ModelChoice;
    /// Makes one tiny call, and fails as a real one would.
    "test_model" TestModel { choice: ModelChoice } -> ();
}
