//! One provider's HTTP API: its address, key and connections.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use reqwest::{
    Client, Method, RequestBuilder,
    header::{AUTHORIZATION, HeaderValue},
};
use retinue_protocol::{
    Failure, FailureCode,
    providers::{ModelFacts, ModelSettings, ProviderSettings},
};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use crate::{
    Backend, Call, Keys, ModelInfo, OnDelta, Patience, Request, catalog,
    fault::{Fault, Kind},
    http, no_model,
    pictures::Pictures,
    presets::{Dialect, Service},
    retry, stream,
    throttle::Throttle,
    wire::Wire,
};

const LISTING_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Setup {
    pub id: String,
    /// The environment's key or lack of one, which spares the keyring a call.
    pub fixed_key: Option<Option<String>>,
    pub keys: Keys,
    pub settings: Arc<ModelSettings>,
    pub patience: Patience,
    pub throttle: Arc<Throttle>,
}

#[derive(Clone)]
pub(crate) struct Provider(Arc<Endpoint>);

pub(crate) struct Endpoint {
    pub setup: Setup,
    /// As messages call it.
    pub name: String,
    pub url: Url,
    pub dialect: Dialect,
    pub wire: Wire,
    pub pictures: Pictures,
    /// By model: what the server's errors have revealed.
    learned: Mutex<HashMap<String, ModelFacts>>,
    client: OnceCell<Client>,
}

impl Provider {
    pub fn new(setup: Setup, own: &ProviderSettings) -> Result<Self, Failure> {
        let id = &setup.id;
        let named = Service::named(own.preset.as_ref().unwrap_or(id));
        let given = own.base_url.as_deref().filter(|address| !address.trim().is_empty());
        let Some(address) = given.or(named.map(|service| service.base_url)) else {
            return Err(no_model(format!(
                "The provider \"{id}\" has no address. Set it up in Settings, or choose another."
            )));
        };
        let url = base_url(address).ok_or_else(|| {
            no_model(format!(
                "The address of the provider \"{id}\" is not valid. Write it like https://example.com/v1."
            ))
        })?;
        let service = named.or_else(|| Service::at(&url));
        let dialect = service.map_or(Dialect::Plain, |service| service.dialect);
        let wire = Wire::of(own.api.or(service.map(Service::api)).unwrap_or_default(), dialect);
        let name = service.map_or_else(|| url.origin().ascii_serialization(), |service| service.name.into());
        let (pictures, learned, client) = Default::default();
        Ok(Self(Arc::new(Endpoint { setup, name, url, dialect, wire, pictures, learned, client })))
    }

    pub async fn list_models(&self) -> Result<Vec<String>, Failure> {
        let endpoint = &self.0;
        let key = endpoint.key().await?;
        let path = if endpoint.wire == Wire::Ollama { "v1/models" } else { "models" };
        let mut request = endpoint.request(Method::GET, path, key.as_deref()).await?;
        if endpoint.dialect == Dialect::Anthropic {
            request = request.query(&[("limit", 1000)]);
        }
        let models = match endpoint.listing(request).await {
            Ok(models) => models,
            Err(fault) => return Err(endpoint.give_up(&fault, key.as_deref()).await),
        };
        let names = models.iter().filter_map(|model| model["id"].as_str());
        let mut names: Vec<_> = names.map(|name| name.trim_start_matches("models/").to_owned()).collect();
        names.sort();
        Ok(names)
    }
}

impl Backend for Provider {
    fn info(&self, model: &str) -> Result<ModelInfo, Failure> {
        if model.trim().is_empty() {
            return Err(no_model(format!("No model of {} is chosen. Choose one in Settings.", self.0.name)));
        }
        if let Some(facts) = self.0.setup.settings.facts.get(model) {
            catalog::check(facts)
                .map_err(|why| no_model(format!("In the settings under models.facts.\"{model}\", {why}.")))?;
        }
        Ok(self.0.describe(model))
    }

    fn call(&self, model: &str, request: Request, on_delta: OnDelta) -> BoxFuture<'static, Call> {
        let (endpoint, info) = (self.0.clone(), self.0.describe(model));
        Box::pin(async move { retry::call(&endpoint, info, &request, on_delta).await })
    }
}

impl Endpoint {
    fn describe(&self, model: &str) -> ModelInfo {
        let mut facts = self.setup.settings.facts.get(model).cloned().unwrap_or_default();
        if let Some(learned) = self.learned.lock().get(model) {
            facts.context_tokens = facts.context_tokens.into_iter().chain(learned.context_tokens).min();
            facts.sees_images = learned.sees_images.or(facts.sees_images);
        }
        catalog::describe(self.dialect, model, &facts)
    }

    pub fn learn(&self, model: &str, learn: impl FnOnce(&mut ModelFacts)) {
        learn(self.learned.lock().entry(model.to_owned()).or_default());
    }

    async fn listing(&self, request: RequestBuilder) -> Result<Vec<Value>, Fault> {
        let body = async { stream::whole(stream::open(request, self.dialect).await?).await };
        let body = tokio::time::timeout(LISTING_TIMEOUT, body).await.map_err(|_| Fault::new(Kind::Stalled, ""))??;
        let mut list: Value = serde_json::from_slice(&body).unwrap_or_default();
        match list.get_mut("data").map(Value::take) {
            Some(Value::Array(models)) => Ok(models),
            _ => Err(Fault::new(Kind::Garbled, "it gave no list of models")),
        }
    }

    /// The context length with which LM Studio has loaded a model.
    pub async fn loaded_window(&self, model: &str, key: Option<&str>) -> Option<u64> {
        let request = self.request(Method::GET, "../api/v0/models", key).await.ok()?;
        let models = self.listing(request).await.ok()?;
        let window = models.iter().find(|listed| listed["id"] == model)?["loaded_context_length"].as_u64();
        window.filter(|tokens| *tokens > 0)
    }

    fn key_name(&self) -> String {
        format!("provider:{}", self.setup.id)
    }

    pub async fn key(&self) -> Result<Option<String>, Failure> {
        if let Some(key) = &self.setup.fixed_key {
            return Ok(key.clone());
        }
        let (keys, name) = (&self.setup.keys, self.key_name());
        let key = keys.get(&name).await;
        if self.dialect.is_local() || self.dialect == Dialect::Plain {
            // It may well need none, so a locked keyring must not stand in its way.
            return Ok(key.unwrap_or_default());
        }
        if key.as_ref().is_ok_and(Option::is_none) {
            keys.refresh(&name).await;
            let advice =
                format!("Add it in Settings, or put it in the environment variable {}.", Keys::variable(&name));
            return Err(Failure::new(FailureCode::BadKey, format!("There is no key for {} yet. {advice}", self.name)));
        }
        key
    }

    pub async fn request(&self, method: Method, path: &str, key: Option<&str>) -> Result<RequestBuilder, Failure> {
        let client = self.client.get_or_try_init(|| self.connect()).await?;
        let mut url = self.url.clone();
        let base = self.url.path().trim_end_matches('/');
        let base = if self.wire == Wire::Ollama { base.trim_end_matches("/v1") } else { base };
        url.set_path(&format!("{base}/{path}"));

        let mut request = client.request(method, url);
        if self.wire == Wire::Messages {
            request = request.header("anthropic-version", "2023-06-01");
        }
        Ok(match key {
            Some(key) if self.wire == Wire::Messages => request.header("x-api-key", self.secret(key)?),
            Some(key) => request.header(AUTHORIZATION, self.secret(&format!("Bearer {key}"))?),
            None => request,
        })
    }

    fn secret(&self, value: &str) -> Result<HeaderValue, Failure> {
        let mut header = HeaderValue::from_str(value).ok().filter(|_| value.is_ascii()).ok_or_else(|| {
            let message = format!("The key for {} holds characters that no key has. Copy it again.", self.name);
            Failure::new(FailureCode::BadKey, message)
        })?;
        header.set_sensitive(true);
        Ok(header)
    }

    async fn connect(&self) -> Result<Client, Failure> {
        let builder = http::builder_for(&self.url, self.setup.settings.proxy.as_deref())?;
        let client = match self.url.scheme() {
            "http" => builder.build(),
            _ => tokio::task::spawn_blocking(|| builder.build()).await.map_err(Failure::internal)?,
        };
        client.map_err(|error| Fault::of_transport(Kind::Offline, error).explain(self, None))
    }

    pub async fn give_up(&self, fault: &Fault, key: Option<&str>) -> Failure {
        if fault.kind == Kind::BadKey {
            self.setup.keys.refresh(&self.key_name()).await;
        }
        fault.explain(self, key)
    }
}

/// Reads an address as people paste it: with no scheme, no `/v1`, or an endpoint's whole path.
fn base_url(address: &str) -> Option<Url> {
    let address = address.trim();
    let mut url = if address.contains("://") {
        Url::parse(address).ok()?
    } else {
        let plain = Url::parse(&format!("http://{address}")).ok()?;
        if http::is_loopback(&plain) { plain } else { Url::parse(&format!("https://{address}")).ok()? }
    };
    let path = url.path().trim_end_matches('/');
    let endpoint = ["/chat/completions", "/responses", "/messages"].iter().find_map(|end| path.strip_suffix(end));
    let usual = Service::at(&url).map_or("v1", |service| service.base_url.splitn(4, '/').nth(3).unwrap_or_default());
    let path = if path.is_empty() { usual } else { endpoint.unwrap_or(path) }.to_owned();
    url.set_path(&path);
    matches!(url.scheme(), "http" | "https").then_some(url)
}
