//! Calls to the outside services for pictures, speech and prices.

use std::time::Duration;

use futures::future::BoxFuture;
use reqwest::{Client, RequestBuilder, StatusCode, Url};
use retinue_models::{Keys, http};
use retinue_tools::{Context, ToolError, blocking, disk};
use serde_json::Value;

use crate::deliver::digest;

const MAX_REPLY_BYTES: usize = 64 << 20;
/// Less than the time after which a silent task counts as stalled.
const PATIENCE: Duration = Duration::from_secs(240);

#[derive(Clone)]
pub struct Service {
    /// As a sentence starts with it.
    name: &'static str,
    pub url: Url,
    pub client: Client,
    pub key: Option<String>,
}

/// A setting that holds more than spaces.
pub fn given(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// With no price, no spending limit could hold a service.
pub fn price(setting: Option<f64>, name: &str) -> Result<f64, ToolError> {
    setting.filter(|price| (0.0..f64::INFINITY).contains(price)).ok_or_else(|| {
        ToolError::Failed(format!(
            "The service was not called, since it has no price. The person can set {name}; 0 is free."
        ))
    })
}

impl Service {
    /// `base` may or may not end with `endpoint` already.
    pub async fn at(
        cx: &Context,
        name: &'static str,
        base: &str,
        endpoint: &str,
        (keys, key): (&Keys, &str),
    ) -> Result<Self, ToolError> {
        let url = Url::parse(&format!(
            "{}/{endpoint}",
            base.trim_end_matches('/').trim_end_matches(endpoint).trim_end_matches('/')
        ));
        let url = url.ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            ToolError::Failed(format!("{name} has an address in Settings that is not a web address."))
        })?;
        Ok(Self { name, client: client(cx, &url).await?, url, key: keys.get(key).await? })
    }

    pub fn post(&self, body: &Value) -> RequestBuilder {
        let request = self.client.post(self.url.clone()).json(body);
        self.key.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Vec<u8>, ToolError> {
        let unreachable = |error: reqwest::Error| {
            // The address may hold the key.
            let why = if error.is_timeout() { "it took too long".to_owned() } else { error.without_url().to_string() };
            ToolError::Failed(format!("{} could not be reached: {why}.", self.name))
        };
        let mut response = request.timeout(PATIENCE).send().await.map_err(unreachable)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend(chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err(ToolError::Failed(format!(
                    "{} sent more than {}.",
                    self.name,
                    disk::size(MAX_REPLY_BYTES as u64)
                )));
            }
        }
        if response.status().is_success() { Ok(body) } else { Err(self.refusal(response.status(), &body)) }
    }

    pub fn refusal(&self, status: StatusCode, body: &[u8]) -> ToolError {
        let reply: Value = serde_json::from_slice(body).unwrap_or_default();
        let said = ["/error/message", "/message", "/detail", "/error"]
            .iter()
            .find_map(|place| reply.pointer(place)?.as_str())
            .unwrap_or_default();
        let said = self.key.iter().fold(said.to_owned(), |said, key| said.replace(key, "[key]"));
        let advice = match status.as_u16() {
            401 | 403 => " The person can check its key in Settings.",
            402 | 429 => " Its quota is used up for now, so do not retry at once.",
            _ => "",
        };
        ToolError::Failed(format!(
            "{} refused ({status}): {}{advice}",
            self.name,
            said.chars().take(400).collect::<String>()
        ))
    }
}

pub async fn client(cx: &Context, url: &Url) -> Result<Client, ToolError> {
    let (url, proxy) = (url.clone(), cx.host.settings().models.proxy.clone());
    blocking(move || http::builder_for(&url, proxy.as_deref())?.build().map_err(ToolError::failed)).await
}

/// What is known of a paid call before it is made.
pub struct Purchase<'a> {
    pub model: &'a str,
    pub request: &'a str,
    pub usd: f64,
    /// Whatever makes one purchase differ from another.
    pub identity: String,
}

impl Purchase<'_> {
    /// Budgets and meters the call, and keeps its result in the own directory, so that a crash, a pause or a refused
    /// save never pays twice.
    pub async fn make(
        self,
        cx: &Context,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError> {
        let path = cx.ensure_dir().await?.join(format!(".paid-{}", digest(&self.identity)));
        if let Ok(bytes) = tokio::fs::read(&path).await {
            return Ok(bytes);
        }
        let bytes = cx.host.paid(self.model, self.request, self.usd, call).await?;
        blocking(move || Ok(disk::replace(&path, bytes.as_slice(), None, None).map(|()| bytes)?)).await
    }
}
