//! Signing in to an HTTP server through the person's browser. Tokens live in the keyring.

use std::{net::Ipv4Addr, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream::FuturesUnordered};
use retinue_models::Keys;
use retinue_protocol::mcp::McpServer;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore, OAuthClientConfig,
    StoredCredentials, WWWAuthenticateParams,
};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};
use url::Url;

use crate::{connection::http_client, secrets::Secrets, server::Server};

const TIME_LIMIT: Duration = Duration::from_secs(600);
const LONGEST_REQUEST: u64 = 64 << 10;

/// No placeholder can have this name, so it never meets a secret of the server's.
pub(crate) fn key_name(server: &str) -> String {
    format!("mcp:{server}:(sign-in)")
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Tokens go only to the address that they were issued for, whatever the server's name stands for later.
    url: String,
    credentials: StoredCredentials,
}

#[derive(Clone)]
struct KeyringStore {
    keys: Keys,
    name: String,
    url: String,
}

impl KeyringStore {
    fn of(server: &Server, settings: &McpServer) -> Result<Self, String> {
        let url = settings.url.clone().ok_or("Only a server with a url has a sign-in.")?;
        Ok(Self { keys: server.shared.keys.clone(), name: key_name(&server.name), url })
    }

    async fn stored(&self) -> Option<StoredCredentials> {
        let stored: Stored = serde_json::from_str(&self.keys.get(&self.name).await.ok()??).ok()?;
        (stored.url == self.url).then_some(stored.credentials)
    }

    /// With no keyring, a sign-in lasts until the app closes.
    async fn store(&self, value: Option<String>) -> Result<(), AuthError> {
        if self.keys.set(&self.name, value.clone(), false).await.is_ok() {
            return Ok(());
        }
        self.keys.set(&self.name, value, true).await.map_err(|failure| AuthError::InternalError(failure.message))
    }

    async fn manager(&self, proxy: Option<&str>) -> Result<AuthorizationManager, String> {
        // Making a client also installs the TLS provider, which the manager's own client needs.
        let client = http_client(proxy)?;
        let mut manager = AuthorizationManager::new(self.url.as_str()).await.map_err(text)?;
        if proxy.is_some() {
            manager.with_client(client).map_err(text)?;
        }
        manager.set_credential_store(self.clone());
        Ok(manager)
    }
}

#[async_trait]
impl CredentialStore for KeyringStore {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.stored().await)
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let stored = serde_json::to_string(&Stored { url: self.url.clone(), credentials });
        self.store(Some(stored.map_err(|error| AuthError::InternalError(error.to_string()))?)).await
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.store(None).await
    }
}

fn text(error: impl std::fmt::Display) -> String {
    format!("{error}.")
}

/// What supplies and refreshes the tokens of an earlier sign-in, if there was one.
pub(crate) async fn restore(server: &Server, settings: &McpServer) -> Result<Option<AuthorizationManager>, String> {
    let store = KeyringStore::of(server, settings)?;
    if store.stored().await.is_none() {
        return Ok(None);
    }
    let mut manager = store.manager(server.proxy.as_deref()).await?;
    if !manager.initialize_from_store().await.map_err(text)? {
        return Ok(None);
    }
    if let Some((id, secret)) = settings.client_id.as_ref().zip(settings.client_secret.as_ref()) {
        manager.configure_client(OAuthClientConfig::new(id, &store.url).with_client_secret(secret)).map_err(text)?;
    }
    Ok(Some(manager))
}

/// A sign-in that waits for the browser to come back.
pub(crate) struct SignIn {
    session: AuthorizationSession,
    listener: TcpListener,
    callback: Url,
}

impl SignIn {
    pub(crate) async fn start(server: &Server, challenge: Option<String>) -> Result<Self, String> {
        let (settings, secrets) = Secrets::fill(&server.shared.keys, &server.name, &server.settings).await?;
        Self::prepare(server, &settings, challenge.as_deref()).await.map_err(|why| secrets.hide(why))
    }

    async fn prepare(server: &Server, settings: &McpServer, challenge: Option<&str>) -> Result<Self, String> {
        let store = KeyringStore::of(server, settings)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.callback_port.unwrap_or(0))).await;
        let listener = listener.map_err(|error| format!("Its callback port cannot be used: {error}."))?;
        let callback =
            Url::parse(&format!("http://{}/callback", listener.local_addr().map_err(text)?)).map_err(text)?;
        let mut manager = store.manager(server.proxy.as_deref()).await?;
        let metadata = manager.resolve_metadata_from_challenge(challenge).await.map_err(text)?.metadata;
        manager.set_metadata(metadata);

        let mut request =
            AuthorizationRequest::new(callback.as_str()).with_client_name("Retinue").with_initial_scope_selection();
        (request.client_id, request.client_secret) = (settings.client_id.clone(), settings.client_secret.clone());
        // Asking for more must not give up what was granted before.
        let resource = Url::parse(&store.url).map_err(text)?;
        let wanted = challenge.and_then(|challenge| WWWAuthenticateParams::parse(challenge, &resource).scope);
        if let Some((wanted, earlier)) = wanted.zip(store.stored().await) {
            let new = wanted
                .split_whitespace()
                .filter(|scope| !earlier.granted_scopes.iter().any(|granted| granted == scope));
            request.scopes = earlier.granted_scopes.iter().cloned().chain(new.map(str::to_owned)).collect();
        }
        let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| text(error))?;
        // The address is opened on the person's desktop, where another scheme could start a program.
        if !Url::parse(session.get_authorization_url()).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            return Err("The server's sign-in page is not a web address.".into());
        }
        Ok(Self { session, listener, callback })
    }

    pub(crate) fn address(&self) -> String {
        self.session.get_authorization_url().to_owned()
    }

    pub(crate) async fn finish(self) -> Result<(), String> {
        let late = |_| "The browser did not come back within ten minutes.".to_owned();
        let (mut browser, url) = tokio::time::timeout(TIME_LIMIT, self.callback()).await.map_err(late)??;
        let outcome = match parameter(&url, "error") {
            Some(error) => {
                Err(format!("The service answered: {}.", parameter(&url, "error_description").unwrap_or(error)))
            }
            None => self.session.handle_callback_url(url.as_str()).await.map(drop).map_err(text),
        };
        let page = match outcome {
            Ok(()) => {
                "You are signed in. Close this tab and go back to Retinue.\n\n已登录。请关闭此页面，回到 Retinue。"
            }
            Err(_) => "Signing in failed. Retinue shows why.\n\n登录失败，原因见 Retinue。",
        };
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close";
        // The tab may be closed already.
        let _ = browser.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{page}", page.len()).as_bytes()).await;
        outcome
    }

    /// Waits for the request that carries this sign-in's `state`. Browsers also open connections that stay silent.
    async fn callback(&self) -> Result<(TcpStream, Url), String> {
        let state = Url::parse(&self.address()).ok().and_then(|url| parameter(&url, "state"));
        let mut requests = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => requests.push(self.request(accepted.map_err(text)?.0)),
                Some(request) = requests.next() => {
                    if let Some(request) = request.filter(|(_, url): &(_, Url)| parameter(url, "state") == state) {
                        return Ok(request);
                    }
                }
            }
        }
    }

    async fn request(&self, mut stream: TcpStream) -> Option<(TcpStream, Url)> {
        let mut lines = BufReader::new((&mut stream).take(LONGEST_REQUEST)).lines();
        let url = self.callback.join(lines.next_line().await.ok()??.split(' ').nth(1)?).ok()?;
        while !lines.next_line().await.ok()??.is_empty() {}
        Some((stream, url))
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
