//! One configured server: its connection, what is known of its tools, and its sign-in.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared as SharedFuture},
};
use parking_lot::Mutex;
use retinue_protocol::{
    Failure,
    mcp::{McpServer, McpState, McpStatus, McpTool},
};
use rmcp::model::Tool;
use serde::{Deserialize, Serialize};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Shared,
    connection::{Connection, Problem},
    oauth,
};

/// How long after a server's first start attempts still wait for its tools.
const FIRST_LIST_WAIT: Duration = Duration::from_secs(30);
const RETRY_AFTER: Duration = Duration::from_secs(60);

type Connecting = SharedFuture<BoxFuture<'static, Result<Arc<Connection>, Problem>>>;

pub(crate) struct Server {
    pub shared: Arc<Shared>,
    pub name: String,
    pub settings: McpServer,
    pub proxy: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The latest start: under way, succeeded or failed.
    connection: Option<(Connecting, Instant)>,
    /// Why the latest start or sign-in failed, or that a call was refused for want of a sign-in.
    problem: Option<Problem>,
    tools: Option<Arc<Vec<Tool>>>,
    signing_in: Option<AbortOnDropHandle<()>>,
}

#[derive(Serialize, Deserialize)]
struct StoredList {
    /// A hash of the settings that the list was made under.
    settings: String,
    tools: Arc<Vec<Tool>>,
}

pub(crate) fn list_path(shared: &Shared, name: &str) -> PathBuf {
    shared.lists.join(format!("{}.json", &blake3::hash(name.as_bytes()).to_hex()[..16]))
}

impl Server {
    pub(crate) fn new(shared: Arc<Shared>, name: String, settings: McpServer, proxy: Option<String>) -> Arc<Self> {
        Arc::new(Self { shared, name, settings, proxy, state: Mutex::default() })
    }

    /// The live connection, started if there is none. The start runs on a task of its own, so that callers share it
    /// and none can abort it for the others.
    pub(crate) fn connect(self: &Arc<Self>) -> Connecting {
        let mut state = self.state.lock();
        if let Some((current, _)) = &state.connection
            && current.clone().now_or_never().is_none_or(|started| started.is_ok_and(|connection| connection.is_open()))
        {
            return current.clone();
        }
        let server = self.clone();
        let start = tokio::spawn(async move {
            (server.shared.on_change)();
            let opened = server.open().await;
            server.state.lock().problem = opened.as_ref().err().cloned();
            opened
        });
        let connecting =
            start.map(|ended| ended.unwrap_or_else(|error| Err(error.to_string().into()))).boxed().shared();
        let (announced, shared) = (connecting.clone(), self.shared.clone());
        tokio::spawn(announced.map(move |_| (shared.on_change)()));
        state.connection = Some((connecting.clone(), Instant::now()));
        connecting
    }

    async fn open(self: &Arc<Self>) -> Result<Arc<Connection>, Problem> {
        if self.settings.disabled {
            return Err("It is turned off.".to_owned().into());
        }
        let (connection, tools) = Connection::open(self).await?;
        self.remember(tools).await;
        Ok(Arc::new(connection))
    }

    pub(crate) fn stop(&self) {
        let mut state = self.state.lock();
        (state.connection, state.problem, state.signing_in) = (None, None, None);
        drop(state);
        (self.shared.on_change)();
    }

    pub(crate) fn report(&self, problem: Problem) {
        self.state.lock().problem = Some(problem);
        (self.shared.on_change)();
    }

    /// Its tools as last listed. Only a server that was never listed is started for this.
    pub(crate) async fn tools(self: &Arc<Self>) -> Arc<Vec<Tool>> {
        if let Some(tools) = self.known_tools().await {
            return tools;
        }
        let (started, has_failed) = {
            let state = self.state.lock();
            (state.connection.as_ref().map(|(_, started)| started.elapsed()), state.problem.is_some())
        };
        if !has_failed {
            let _ =
                tokio::time::timeout(FIRST_LIST_WAIT.saturating_sub(started.unwrap_or_default()), self.connect()).await;
        } else if started.is_none_or(|started| started > RETRY_AFTER) {
            // A broken server must not hold up every task, so it is tried again with nobody waiting.
            drop(self.connect());
        }
        self.state.lock().tools.clone().unwrap_or_default()
    }

    async fn known_tools(&self) -> Option<Arc<Vec<Tool>>> {
        if let Some(tools) = &self.state.lock().tools {
            return Some(tools.clone());
        }
        let stored = tokio::fs::read(list_path(&self.shared, &self.name)).await.ok()?;
        let stored: StoredList = serde_json::from_slice(&stored).ok()?;
        (stored.settings == self.fingerprint()).then(|| self.state.lock().tools.get_or_insert(stored.tools).clone())
    }

    pub(crate) async fn remember(&self, tools: Vec<Tool>) {
        let tools = Arc::new(tools);
        if self.state.lock().tools.replace(tools.clone()).is_some_and(|earlier| earlier == tools) {
            return;
        }
        let store = async {
            let list = serde_json::to_vec(&StoredList { settings: self.fingerprint(), tools })?;
            tokio::fs::create_dir_all(&self.shared.lists).await?;
            tokio::fs::write(list_path(&self.shared, &self.name), list).await
        };
        if let Err(error) = store.await {
            tracing::warn!(server = self.name, %error, "its tool list could not be stored");
        }
        (self.shared.on_change)();
    }

    fn fingerprint(&self) -> String {
        let settings = McpServer { disabled: false, timeout_seconds: None, ..self.settings.clone() };
        blake3::hash(&serde_json::to_vec(&settings).unwrap_or_default()).to_hex().to_string()
    }

    pub(crate) async fn status(&self) -> McpStatus {
        let tools = self.known_tools().await.unwrap_or_default();
        let state = self.state.lock();
        let started = state.connection.as_ref().map(|(connecting, _)| connecting.clone().now_or_never());
        let live = started.clone().flatten().and_then(Result::ok).filter(|connection| connection.is_open());
        let shown = match &state.problem {
            _ if self.settings.disabled => McpState::Off,
            _ if state.signing_in.is_some() => McpState::SigningIn,
            _ if matches!(started, Some(None)) => McpState::Starting,
            Some(Problem::SignIn(_)) => McpState::NeedsSignIn,
            Some(Problem::Other(message)) => McpState::Failed { message: message.clone() },
            None if live.is_some() => McpState::Running,
            None => McpState::Idle,
        };
        let describe = |tool: &Tool| McpTool {
            name: tool.name.to_string(),
            description: crate::catalogue::summary(tool),
            read_only: crate::catalogue::is_read_only(tool),
        };
        McpStatus {
            name: self.name.clone(),
            settings: self.settings.clone(),
            state: shown,
            signed_in: live.is_some_and(|connection| connection.signed_in),
            tools: tools.iter().map(describe).collect(),
        }
    }

    pub(crate) async fn sign_in(self: &Arc<Self>) -> Result<String, Failure> {
        // An earlier sign-in may still hold the port.
        let earlier = self.state.lock().signing_in.take();
        if let Some(earlier) = earlier {
            earlier.abort();
            let _ = earlier.await;
        }
        // The server's challenge says where to sign in, and for what.
        let _ = self.connect().await;
        let challenge = match &self.state.lock().problem {
            Some(Problem::SignIn(challenge)) => challenge.clone(),
            _ => None,
        };
        let cannot = |why| Failure::refused(format!("Signing in to {} could not start. {why}", self.name));
        let sign_in = oauth::SignIn::start(self, challenge).await.map_err(cannot)?;
        let (address, server) = (sign_in.address(), Arc::downgrade(self));
        let mut state = self.state.lock();
        state.signing_in = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            let outcome = sign_in.finish().await;
            let Some(server) = server.upgrade() else { return };
            server.state.lock().connection = None;
            match outcome {
                Ok(()) => drop(server.connect()),
                Err(why) => server.report(Problem::Other(format!("Signing in failed. {why}"))),
            }
            server.state.lock().signing_in = None;
            (server.shared.on_change)();
        })));
        drop(state);
        (self.shared.on_change)();
        Ok(address)
    }
}
