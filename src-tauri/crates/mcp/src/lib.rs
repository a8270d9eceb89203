//! The MCP client: the person's servers, each started on first use and shared by every agent.

mod catalogue;
mod connection;
mod import;
mod oauth;
mod process;
mod secrets;
mod server;
mod tools;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use import::{Imported, import};
use parking_lot::Mutex;
use retinue_models::Keys;
use retinue_protocol::{
    Failure,
    mcp::{McpServer, McpStatus},
    settings::Settings,
};
use retinue_tools::{Context, Tool};
use server::Server;

/// What every server needs.
struct Shared {
    keys: Keys,
    /// Where tool lists are kept between runs, so that a server need not start to be offered.
    lists: PathBuf,
    on_change: Box<dyn Fn() + Send + Sync>,
}

/// Servers end when the last clone is dropped, or with the process.
#[derive(Clone)]
pub struct Mcp {
    shared: Arc<Shared>,
    servers: Arc<Mutex<BTreeMap<String, Arc<Server>>>>,
}

impl Mcp {
    /// `on_change` is called whenever a status may have changed.
    pub fn new(keys: Keys, home: &Path, on_change: impl Fn() + Send + Sync + 'static) -> Self {
        let shared = Shared { keys, lists: home.join("mcp"), on_change: Box::new(on_change) };
        Self { shared: Arc::new(shared), servers: Arc::default() }
    }

    /// The tools to offer one attempt.
    pub async fn tools(&self, cx: &Context) -> Vec<Arc<dyn Tool>> {
        let servers = self.configure(&cx.host.settings());
        let granted = servers.iter().filter(|server| !server.settings.disabled && tools::is_granted(cx, &server.name));
        let lists =
            futures::future::join_all(granted.map(|server| async { (server.name.clone(), server.tools().await) }));
        tools::offer(self, catalogue::Catalogue::new(lists.await))
    }

    pub async fn statuses(&self, settings: &Settings) -> Vec<McpStatus> {
        futures::future::join_all(self.configure(settings).iter().map(|server| server.status())).await
    }

    /// Starts the server unless it is running.
    pub async fn check(&self, settings: &Settings, name: &str) -> Result<McpStatus, Failure> {
        let server = self.server(settings, name)?;
        // Whatever goes wrong is in the status.
        let _ = server.connect().await;
        Ok(server.status().await)
    }

    /// Returns the address to open in a browser.
    pub async fn sign_in(&self, settings: &Settings, name: &str) -> Result<String, Failure> {
        self.server(settings, name)?.sign_in().await
    }

    pub async fn sign_out(&self, settings: &Settings, name: &str) -> Result<(), Failure> {
        let server = self.server(settings, name)?;
        self.shared.keys.set(&oauth::key_name(name), None, false).await?;
        server.stop();
        Ok(())
    }

    /// Stores an imported server's secrets. The caller then saves its settings.
    pub async fn store_secrets(&self, imported: &Imported, this_run_only: bool) -> Result<(), Failure> {
        for (secret, value) in &imported.secrets {
            self.shared
                .keys
                .set(&secrets::key_name(&imported.name, secret), Some(value.clone()), this_run_only)
                .await?;
        }
        // One that is running has the old secrets.
        self.servers.lock().remove(&imported.name);
        Ok(())
    }

    /// Forgets what `old` kept outside the settings, except what its replacement still uses.
    pub async fn forget(&self, name: &str, old: &McpServer, replacement: Option<&McpServer>) -> Result<(), Failure> {
        let kept = replacement.map(secrets::names).unwrap_or_default();
        let mut keys: Vec<String> =
            secrets::names(old).difference(&kept).map(|secret| secrets::key_name(name, secret)).collect();
        if old.url.is_some() && replacement.is_none_or(|new| new.url != old.url) {
            keys.push(oauth::key_name(name));
        }
        for key in keys {
            if self.shared.keys.get(&key).await.is_ok_and(|value| value.is_some()) {
                self.shared.keys.set(&key, None, false).await?;
            }
        }
        // A server that never started has no list.
        let _ = tokio::fs::remove_file(server::list_path(&self.shared, name)).await;
        Ok(())
    }

    /// Brings the servers in line with the settings. One that was changed or removed ends with its last call.
    pub fn apply(&self, settings: &Settings) {
        self.configure(settings);
    }

    fn configure(&self, settings: &Settings) -> Vec<Arc<Server>> {
        let (wanted, proxy) = (&settings.mcp.servers, &settings.models.proxy);
        let mut servers = self.servers.lock();
        servers.retain(|name, server| wanted.get(name) == Some(&server.settings) && server.proxy == *proxy);
        for (name, server) in wanted {
            let new = || Server::new(self.shared.clone(), name.clone(), server.clone(), proxy.clone());
            servers.entry(name.clone()).or_insert_with(new);
        }
        servers.values().cloned().collect()
    }

    fn server(&self, settings: &Settings, name: &str) -> Result<Arc<Server>, Failure> {
        let server = self.configure(settings).into_iter().find(|server| server.name == name);
        server.ok_or_else(|| Failure::refused(format!("There is no MCP server named {name}.")))
    }
}
