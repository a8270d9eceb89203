//! An HTTP server with its own OAuth provider, on loopback.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use parking_lot::Mutex;
use retinue_protocol::{Mode, mcp::McpState};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{desk::assert_fails, workshop::Workshop};

#[derive(Default)]
struct Provider {
    url: String,
    challenge: String,
    /// The one token that is good.
    token: String,
    issued: u32,
    declines: bool,
}

type Shared = State<Arc<Mutex<Provider>>>;

async fn provider() -> Arc<Mutex<Provider>> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let resource = Json(json!({"resource": format!("{url}/mcp"), "authorization_servers": [url]}));
    let metadata = Json(json!({
        "issuer": url, "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"],
        "authorization_endpoint": format!("{url}/authorize"), "token_endpoint": format!("{url}/token"), "registration_endpoint": format!("{url}/register"),
    }));
    let provider = Arc::new(Mutex::new(Provider { url, token: "a-fixed-key".into(), ..Provider::default() }));
    let router = Router::new()
        .route("/.well-known/oauth-protected-resource/mcp", get(resource))
        .route("/.well-known/oauth-authorization-server", get(metadata))
        .route("/register", post(Json(json!({"client_id": "client", "redirect_uris": []}))))
        .route("/authorize", get(authorize))
        .route("/token", post(token))
        .route("/mcp", post(mcp));
    tokio::spawn(axum::serve(listener, router.with_state(provider.clone())).into_future());
    provider
}

async fn authorize(State(provider): Shared, Query(query): Query<HashMap<String, String>>) -> Redirect {
    provider.lock().challenge = query["code_challenge"].clone();
    let answer = if provider.lock().declines { "error=access_denied" } else { "code=the-code" };
    Redirect::to(&format!("{}?{answer}&state={}", query["redirect_uri"], query["state"]))
}

async fn token(State(provider): Shared, Form(form): Form<HashMap<String, String>>) -> Response {
    let mut provider = provider.lock();
    let proves = |verifier: &String| BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) == provider.challenge;
    if !form.get("code_verifier").is_some_and(proves)
        && form.get("refresh_token") != Some(&format!("refresh-{}", provider.issued))
    {
        return (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))).into_response();
    }
    provider.issued += 1;
    provider.token = format!("access-{}", provider.issued);
    let refresh = format!("refresh-{}", provider.issued);
    Json(json!({"access_token": provider.token, "token_type": "Bearer", "expires_in": 3600, "refresh_token": refresh}))
        .into_response()
}

async fn mcp(State(provider): Shared, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let provider = provider.lock();
    if headers.get("authorization").is_none_or(|given| *given != format!("Bearer {}", provider.token)) {
        let challenge =
            format!("Bearer resource_metadata=\"{}/.well-known/oauth-protected-resource/mcp\"", provider.url);
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)]).into_response();
    }
    let result = match request["method"].as_str().unwrap() {
        "initialize" => {
            json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}})
        }
        "tools/list" => json!({"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]}),
        "tools/call" => json!({"content": [], "structuredContent": {"tokens": provider.issued}}),
        "server/discover" => return (StatusCode::BAD_REQUEST, "No session").into_response(),
        _ => return StatusCode::ACCEPTED.into_response(),
    };
    Json(json!({"jsonrpc": "2.0", "id": request["id"], "result": result})).into_response()
}

#[tokio::test]
async fn a_sign_in_outlasts_a_restart_and_an_expired_token_and_ends_when_revoked() {
    let provider = provider().await;
    let mut workshop = Workshop::new(Mode::Auto, |_| json!({"url": format!("{}/mcp", provider.lock().url)})).await;
    assert_eq!(workshop.check().await.state, McpState::NeedsSignIn);
    assert_eq!(workshop.sign_in().await, McpState::Running);
    assert!(workshop.status().await.signed_in);
    assert_eq!(workshop.call("greet", json!({})).await.unwrap(), r#"{"tokens":1}"#);

    workshop.restart();
    provider.lock().token = "expired".into();
    assert_eq!(workshop.call("greet", json!({})).await.unwrap(), r#"{"tokens":2}"#);
    let stored = crate::desk::tree(&workshop.study.desk.home);
    assert!(stored.values().all(|(_, content)| !content.contains("access-2") && !content.contains("refresh-2")));

    provider.lock().token = "revoked".into();
    provider.lock().issued = 10;
    assert_fails(workshop.call("greet", json!({})).await, "needs the person to sign in");
    assert_eq!(workshop.status().await.state, McpState::NeedsSignIn);
    assert_eq!(workshop.sign_in().await, McpState::Running);
    workshop.mcp.sign_out(&workshop.settings(), "demo").await.unwrap();
    assert_eq!(workshop.check().await.state, McpState::NeedsSignIn);
}

#[tokio::test]
async fn a_declined_sign_in_says_so_and_can_be_tried_again() {
    let provider = provider().await;
    provider.lock().declines = true;
    let workshop = Workshop::new(Mode::Auto, |_| json!({"url": format!("{}/mcp", provider.lock().url)})).await;
    let message = "Signing in failed. The service answered: access_denied.".to_owned();
    assert_eq!(workshop.sign_in().await, McpState::Failed { message });
    provider.lock().declines = false;
    assert_eq!(workshop.sign_in().await, McpState::Running);
}

#[tokio::test]
async fn a_key_in_a_header_needs_no_sign_in_and_a_wrong_one_is_named() {
    let url = format!("{}/mcp", provider().await.lock().url);
    let state = async |key: &str| {
        Workshop::new(Mode::Auto, |_| json!({"url": url, "headers": {"Authorization": format!("Bearer {key}")}}))
            .await
            .check()
            .await
            .state
    };
    assert_eq!(state("a-fixed-key").await, McpState::Running);
    assert!(matches!(state("wrong").await, McpState::Failed { message } if message.contains("Check the key")));
}
