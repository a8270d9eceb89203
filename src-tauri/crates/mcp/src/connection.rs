//! One live connection to a server, in whichever protocol version it speaks.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use reqwest::{
    header::{AUTHORIZATION, HeaderName, HeaderValue},
    redirect,
};
use retinue_models::http::cause;
use retinue_protocol::mcp::McpServer;
use rmcp::{
    ClientHandler, RoleClient, ServiceError,
    model::{
        CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation, JsonObject,
        ProtocolVersion, Tool,
    },
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService},
    transport::{
        StreamableHttpClientTransport, auth::AuthClient, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};

use crate::{oauth, process::Process, secrets::Secrets, server::Server};

/// The first start of an `npx` or `uvx` server downloads it.
const START_LIMIT: Duration = Duration::from_secs(120);
const MOST_LIST_PAGES: usize = 100;

/// Why a server could not do what was asked.
#[derive(Clone)]
pub(crate) enum Problem {
    /// With the server's `WWW-Authenticate` challenge, if it sent one.
    SignIn(Option<String>),
    Other(String),
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

pub(crate) struct Connection {
    service: RunningService<RoleClient, Handler>,
    process: Option<Process>,
    pub secrets: Secrets,
    pub signed_in: bool,
}

struct Handler(Weak<Server>);

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("Retinue", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, context: NotificationContext<RoleClient>) {
        if let Ok(tools) = context.peer.list_all_tools_with_max_pages(MOST_LIST_PAGES).await
            && let Some(server) = self.0.upgrade()
        {
            server.remember(tools.items).await;
        }
    }
}

impl Connection {
    pub(crate) async fn open(server: &Arc<Server>) -> Result<(Self, Vec<Tool>), Problem> {
        let (settings, secrets) = Secrets::fill(&server.shared.keys, &server.name, &server.settings).await?;
        let open = async {
            let either =
                ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
            let connection = match Self::start(server, &settings, &secrets, either).await {
                // Some older servers crash or hang up on a first message that they do not know.
                Err(Problem::Other(_)) => {
                    Self::start(server, &settings, &secrets, ClientLifecycleMode::Initialize).await?
                }
                started => started?,
            };
            let has_tools = connection.service.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            match connection.service.list_all_tools_with_max_pages(MOST_LIST_PAGES).await {
                Ok(tools) => Ok((connection, tools.items)),
                Err(ServiceError::McpError(_)) if !has_tools => Ok((connection, Vec::new())),
                Err(error) => Err(connection.problem(error).await),
            }
        };
        let late = || Err(format!("It did not start within {} s.", START_LIMIT.as_secs()).into());
        tokio::time::timeout(START_LIMIT, open).await.unwrap_or_else(|_| late()).map_err(|problem| match problem {
            Problem::Other(message) => Problem::Other(secrets.hide(message)),
            sign_in => sign_in,
        })
    }

    async fn start(
        server: &Arc<Server>,
        settings: &McpServer,
        secrets: &Secrets,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Self, Problem> {
        let (handler, secrets) = (Handler(Arc::downgrade(server)), secrets.clone());
        match (&settings.command, &settings.url) {
            (Some(program), None) => {
                let (process, pipes) = Process::start(program, settings).await?;
                match handler.serve_with_lifecycle(pipes, lifecycle).await {
                    Ok(service) => Ok(Self { service, process: Some(process), secrets, signed_in: false }),
                    Err(error) => Err(format!("{}{}", not_started(&error), process.last_words().await).into()),
                }
            }
            (None, Some(url)) => {
                let headers = headers(settings)?;
                let has_own_key = headers.contains_key(&AUTHORIZATION);
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
                let client = http_client(server.proxy.as_deref())?;
                let manager = if has_own_key { None } else { oauth::restore(server, settings).await? };
                let signed_in = manager.is_some();
                let started = match manager {
                    Some(manager) => {
                        let transport =
                            StreamableHttpClientTransport::with_client(AuthClient::new(client, manager), config);
                        handler.serve_with_lifecycle(transport, lifecycle).await
                    }
                    None => {
                        handler
                            .serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, config), lifecycle)
                            .await
                    }
                };
                match started {
                    Ok(service) => Ok(Self { service, process: None, secrets, signed_in }),
                    Err(error) if !error.is_authorization_required() && error.auth_challenge().is_none() => {
                        Err(not_started(&error).into())
                    }
                    Err(_) if has_own_key => {
                        Err("It did not accept the Authorization header. Check the key.".to_owned().into())
                    }
                    Err(error) => Err(Problem::SignIn(error.auth_challenge().map(str::to_owned))),
                }
            }
            _ => Err("Its settings need either a command or a url.".to_owned().into()),
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.service.is_transport_closed()
    }

    /// Dropping the future tells the server that the call is cancelled.
    pub(crate) async fn call(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, Problem> {
        match self.service.call_tool(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments)).await {
            Ok(result) => Ok(result),
            Err(error) => Err(self.problem(error).await),
        }
    }

    async fn problem(&self, error: ServiceError) -> Problem {
        if error.is_authorization_required() || error.auth_challenge().is_some() {
            return Problem::SignIn(error.auth_challenge().map(str::to_owned));
        }
        let message = match (error, &self.process) {
            (ServiceError::McpError(error), _) => error.message.into_owned(),
            (ServiceError::TransportClosed | ServiceError::TransportSend(_), Some(process)) => format!(
                "It stopped before it answered, so the call may or may not have taken effect. It starts again on the next call.{}",
                process.last_words().await
            ),
            (ServiceError::TransportSend(error), None) => {
                format!("It could not be reached, so the call may or may not have taken effect: {}.", cause(&error))
            }
            (error, _) => format!("{error}."),
        };
        Problem::Other(self.secrets.hide(message))
    }
}

fn not_started(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::ConnectionClosed(_) => "It stopped before it answered.".into(),
        ClientInitializeError::TransportError { error, .. } => format!("It could not be reached: {}.", cause(error)),
        other => format!("It did not answer as an MCP server does: {other}."),
    }
}

fn headers(settings: &McpServer) -> Result<HashMap<HeaderName, HeaderValue>, String> {
    let header = |(name, value): (&String, &String)| {
        let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, mut value) =
            parsed.ok_or_else(|| format!("The header {name} has a character that HTTP does not allow."))?;
        value.set_sensitive(true);
        Ok((name, value))
    };
    settings.headers.iter().map(header).collect()
}

/// It follows redirects within one origin only, since keys travel in headers of any name.
pub(crate) fn http_client(proxy: Option<&str>) -> Result<reqwest::Client, String> {
    let same_origin = redirect::Policy::custom(|attempt| match attempt.previous() {
        earlier @ [first, ..] if earlier.len() < 5 && first.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    });
    let builder = retinue_models::http::builder(proxy).map_err(|failure| failure.message)?;
    builder.redirect(same_origin).connect_timeout(Duration::from_secs(20)).build().map_err(|error| error.to_string())
}
