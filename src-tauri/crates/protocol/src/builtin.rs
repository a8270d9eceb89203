//! The built-in model's catalogue and downloads.

pub mod examples;
pub mod wire;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::team::Bilingual;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct BuiltinModel {
    pub id: String,
    pub name: String,
    pub about: Bilingual,
    pub download_bytes: u64,
    pub memory_bytes: u64,
    pub recommended: bool,
    pub installed: bool,
    /// Why this machine cannot take it: too little memory or disk.
    pub unfit: Option<String>,
    /// Requests that this model can really carry out, to end the first run on.
    pub starters: Vec<Bilingual>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum InstallStage {
    Downloading,
    Verifying,
    Importing,
}

commands! {
    /// The catalogue, best first.
    "builtin_models" ListBuiltinModels {} -> Vec<BuiltinModel>;
    /// Downloads a model, with `install` events on the way, and makes it the default. It resumes a partial download.
    "install_model" InstallModel { model: String, mirror: Option<String> } -> BuiltinModel;
    "cancel_install" CancelInstall {} -> ();
    /// Makes a GGUF file of the person's own the default model.
    "use_model_file" UseModelFile { path: PathBuf } -> BuiltinModel;
    "remove_model" RemoveModel { model: String } -> ();
}
