//! A desk with an MCP client.

use std::sync::Arc;

use retinue_mcp::Mcp;
use retinue_models::Keys;
use retinue_protocol::{
    Mode, Scope,
    mcp::{McpState, McpStatus},
    settings::Settings,
};
use retinue_tools::{Context, Host, ToolError};
use serde_json::{Value, json};

use crate::{
    probe::{Probe, until},
    study::{Study, run},
};

/// It has one server, named `demo`.
pub struct Workshop {
    pub study: Study,
    pub keys: Keys,
    pub mcp: Mcp,
    pub probe: Probe,
}

impl Workshop {
    pub async fn new(mode: Mode, entry: impl FnOnce(&Probe) -> Value) -> Self {
        let (study, keys) = (Study::new(mode, Settings::default()).await, Keys::in_memory());
        let (mcp, probe) = (Mcp::new(keys.clone(), &study.desk.home, || {}), Probe::in_folder(&study.desk.root));
        let imported = retinue_mcp::import(&json!({"demo": entry(&probe)}).to_string()).unwrap().remove(0);
        mcp.store_secrets(&imported, false).await.unwrap();
        study.owner.settings.lock().mcp.servers.insert(imported.name, imported.settings);
        Self { study, keys, mcp, probe }
    }

    /// As when the app is closed and opened again.
    pub fn restart(&mut self) {
        self.mcp = Mcp::new(self.keys.clone(), &self.study.desk.home, || {});
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.study.owner.settings()
    }

    pub async fn check(&self) -> McpStatus {
        self.mcp.check(&self.settings(), "demo").await.unwrap()
    }

    pub async fn status(&self) -> McpStatus {
        self.mcp.statuses(&self.settings()).await.remove(0)
    }

    pub async fn offered(&self, cx: &Context) -> Vec<String> {
        self.mcp.tools(cx).await.iter().map(|tool| tool.spec().name).collect()
    }

    /// Calls one of the server's tools in whichever way it is offered.
    pub async fn call_as(&self, cx: &Context, tool: &str, arguments: Value) -> Result<String, ToolError> {
        let tools = self.mcp.tools(cx).await;
        match tools.iter().any(|offered| offered.spec().name == "mcp_call") {
            true => run(&tools, cx, "mcp_call", json!({"name": tool, "arguments": arguments})).await,
            false => run(&tools, cx, &format!("mcp__demo__{tool}"), arguments).await,
        }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<String, ToolError> {
        self.call_as(&self.study.agent(Scope::Change).await, tool, arguments).await
    }

    /// Signs in with a browser that follows redirects on loopback, and returns the state that this ends in.
    pub async fn sign_in(&self) -> McpState {
        let address = match self.mcp.sign_in(&self.settings(), "demo").await {
            Ok(address) => address,
            Err(failure) => return McpState::Failed { message: failure.message },
        };
        let mut next = Some(url::Url::parse(&address).unwrap());
        while let Some(url) = next.filter(retinue_models::http::is_loopback) {
            let browser = retinue_models::http::builder_for(&url, None).unwrap().build().unwrap();
            let response = browser.get(url.clone()).send().await.unwrap();
            next = response.headers().get("location").map(|location| url.join(location.to_str().unwrap()).unwrap());
        }
        until("the sign-in to end", async || {
            !matches!(self.status().await.state, McpState::SigningIn | McpState::Starting)
        })
        .await;
        self.status().await.state
    }
}
