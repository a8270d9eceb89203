//! `config.toml`, as a type. A misspelt name is an error, since it would silently keep a default.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Mode, providers::ModelSettings};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub agents: AgentSettings,
    pub permissions: PermissionSettings,
    pub budget: BudgetSettings,
    pub models: ModelSettings,
    pub media: crate::media::MediaSettings,
    pub web: crate::research::WebSettings,
    pub mcp: crate::mcp::McpSettings,
    pub channels: crate::channels::ChannelSettings,
    pub batch: crate::batch::BatchSettings,
    pub window: WindowSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub max_parallel: usize,
    pub foreground_seconds: f64,
    /// Whether writers whose roles allow it and whose paths are disjoint may overlap.
    pub overlap_writers: bool,
    pub max_turns: u32,
    pub max_developer_turns: u32,
    pub stall_seconds: f64,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            max_parallel: 8,
            foreground_seconds: 20.0,
            overlap_writers: true,
            max_turns: 50,
            max_developer_turns: 200,
            stall_seconds: 300.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionSettings {
    pub mode: Mode,
    pub timeout_seconds: f64,
}

impl Default for PermissionSettings {
    fn default() -> Self {
        Self { mode: Mode::Ask, timeout_seconds: 120.0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetSettings {
    pub ticket_tokens: u64,
    pub ticket_usd: f64,
    pub daily_tokens: u64,
    pub daily_usd: f64,
}

impl Default for BudgetSettings {
    fn default() -> Self {
        Self { ticket_tokens: 2_000_000, ticket_usd: 2.0, daily_tokens: 20_000_000, daily_usd: 10.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    System,
    En,
    Zh,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct WindowSettings {
    pub language: Language,
    pub appearance: Appearance,
}

commands! {
    "settings" ReadSettings {} -> Settings;
    /// Sets one value, such as `["budget", "daily_usd"]`. `null` brings its default back.
    "set_setting" SetSetting { path: Vec<String>, value: Value } -> Settings;
}
