//! The person's MCP servers.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct McpSettings {
    pub servers: BTreeMap<String, McpServer>,
}

/// A program (`command`) or a Streamable HTTP address (`url`). `${NAME}` in a value stands for a secret in the
/// keyring or, failing that, an environment variable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct McpServer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub headers: BTreeMap<String, String>,
    /// For a server that does not register OAuth clients by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
    /// The loopback port that such a client was registered with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callback_port: Option<u16>,
    /// How long one call may take. By default, 240.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<_>", optional)]
    pub disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum McpState {
    Off,
    /// It starts when one of its tools is first used.
    Idle,
    Starting,
    Running,
    NeedsSignIn,
    /// The browser is open, and has not come back yet.
    SigningIn,
    Failed {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct McpTool {
    pub name: String,
    pub description: String,
    /// As its server declares.
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct McpStatus {
    pub name: String,
    pub settings: McpServer,
    pub state: McpState,
    /// Whether the running connection rests on a sign-in.
    pub signed_in: bool,
    /// As last listed.
    pub tools: Vec<McpTool>,
}

commands! {
    "mcp_servers" ListMcpServers {} -> Vec<McpStatus>;
    /// Adds the servers of an `mcpServers` JSON text, moving their secrets to the keyring, and returns their names.
    /// A name that is taken is refused unless `replace` is set.
    "add_mcp_servers" AddMcpServers { json: String, replace: Option<bool>, this_run_only: Option<bool> } -> Vec<String>;
    /// Stops it, and forgets its settings, secrets and sign-in.
    "remove_mcp_server" RemoveMcpServer { name: String } -> ();
    /// Starts it unless it is running, and says how that went.
    "check_mcp_server" CheckMcpServer { name: String } -> McpStatus;
    /// Returns the address to open in a browser. The server's state changes when the browser comes back.
    "sign_in_mcp_server" SignInMcpServer { name: String } -> String;
    "sign_out_mcp_server" SignOutMcpServer { name: String } -> ();
}
