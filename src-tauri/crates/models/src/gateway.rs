//! Which model each agent gets.

use std::{collections::HashMap, sync::Arc};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use retinue_protocol::{
    Failure,
    providers::{ModelChoice, ModelSettings, ProviderSettings},
};

use crate::{
    Backend, Call, Cost, Environment, Keys, ModelInfo, OnDelta, Patience, Request, no_model,
    provider::{Provider, Setup},
    throttle::Throttle,
};

/// The provider that `RETINUE_BASE_URL` names.
const FROM_ENVIRONMENT: &str = "environment";

#[derive(Clone)]
pub struct Gateway(Arc<Inner>);

struct Inner {
    keys: Keys,
    environment: Environment,
    patience: Patience,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    settings: Arc<ModelSettings>,
    registered: HashMap<String, Arc<dyn Backend>>,
    /// Made on first use, and again after a change of settings.
    providers: HashMap<String, Provider>,
    /// These outlive a change of settings, as a provider's rate limit does.
    throttles: HashMap<String, Arc<Throttle>>,
}

impl Gateway {
    pub fn new(keys: Keys) -> Self {
        Self::with(keys, Environment::of_process(), Patience::default())
    }

    pub fn with(keys: Keys, environment: Environment, patience: Patience) -> Self {
        Self(Arc::new(Inner { keys, environment, patience, state: Mutex::default() }))
    }

    pub fn keys(&self) -> &Keys {
        &self.0.keys
    }

    /// Calls in flight, and models handed out already, keep the settings that they began with.
    pub fn configure(&self, settings: &ModelSettings) {
        let mut state = self.0.state.lock();
        if *state.settings != *settings {
            state.settings = Arc::new(settings.clone());
            state.providers.clear();
        }
    }

    pub fn register(&self, provider: &str, backend: Arc<dyn Backend>) {
        self.0.state.lock().registered.insert(provider.to_owned(), backend);
    }

    /// The model of `assistant`, a role's id, `reviewer` or `task`.
    pub fn model(&self, who: &str) -> Result<Model, Failure> {
        self.model_for(who, None)
    }

    /// Like `model`. `own` is what the role's file asks for, which yields to the settings' entry for that role.
    pub fn model_for(&self, who: &str, own: Option<&ModelChoice>) -> Result<Model, Failure> {
        self.choose(&self.choice_for(who, own)?)
    }

    pub fn choice_for(&self, who: &str, own: Option<&ModelChoice>) -> Result<ModelChoice, Failure> {
        let settings = self.0.state.lock().settings.clone();
        let unchosen = || no_model("No model is set up yet. Choose one in Settings, or run `retinue providers add`.");
        match (&self.0.environment.base_url, self.0.environment.model.clone()) {
            (Some(_), Some(model)) => Ok(ModelChoice { provider: FROM_ENVIRONMENT.into(), model }),
            (Some(_), None) => Err(no_model("RETINUE_BASE_URL is set. Set RETINUE_MODEL too, to the model's name.")),
            (None, Some(model)) => Ok(ModelChoice { model, ..settings.default.clone().ok_or_else(unchosen)? }),
            (None, None) => settings.roles.get(who).or(own).or(settings.default.as_ref()).cloned().ok_or_else(unchosen),
        }
    }

    /// Exactly this model, whatever the environment says.
    pub fn choose(&self, choice: &ModelChoice) -> Result<Model, Failure> {
        let registered = self.0.state.lock().registered.get(&choice.provider).cloned();
        let backend = match registered {
            Some(backend) => backend,
            None => Arc::new(self.provider(&choice.provider)?),
        };
        Ok(Model { info: Arc::new(backend.info(&choice.model)?), id: choice.model.as_str().into(), backend })
    }

    /// The models that a provider offers.
    pub async fn list_models(&self, provider: &str) -> Result<Vec<String>, Failure> {
        self.provider(provider)?.list_models().await
    }

    fn provider(&self, id: &str) -> Result<Provider, Failure> {
        let Inner { keys, environment, patience, state } = &*self.0;
        let mut state = state.lock();
        if let Some(provider) = state.providers.get(id) {
            return Ok(provider.clone());
        }
        let settings = state.settings.clone();
        let (own, fixed_key) = match &environment.base_url {
            Some(url) if id == FROM_ENVIRONMENT => {
                let own = ProviderSettings { preset: None, api: Some(environment.api()?), base_url: Some(url.clone()) };
                (own, Some(environment.api_key.clone()))
            }
            // With no address of its own, the variable's key is for the default provider and goes to no other.
            None if settings.default.as_ref().is_some_and(|choice| choice.provider == id) => {
                (settings.providers.get(id).cloned().unwrap_or_default(), environment.api_key.clone().map(Some))
            }
            _ => (settings.providers.get(id).cloned().unwrap_or_default(), None),
        };
        let throttle = state.throttles.entry(id.to_owned()).or_default().clone();
        let setup = Setup { id: id.to_owned(), fixed_key, keys: keys.clone(), settings, patience: *patience, throttle };
        let provider = Provider::new(setup, &own)?;
        state.providers.insert(id.to_owned(), provider.clone());
        Ok(provider)
    }
}

#[derive(Clone)]
pub struct Model {
    backend: Arc<dyn Backend>,
    id: Arc<str>,
    info: Arc<ModelInfo>,
}

impl Model {
    pub fn info(&self) -> &ModelInfo {
        &self.info
    }

    /// The estimated input, with no cache hit, plus the output cap that the request will carry.
    pub fn worst_case(&self, request: &Request) -> Cost {
        let (input, output) = (request.estimated_tokens(), self.info.max_output_tokens);
        Cost { tokens: input + output, usd: self.info.price.as_ref().map(|price| price.at_most(input, output)) }
    }

    /// Retries inside. Dropping the future closes the connection.
    pub fn call(&self, request: Request, on_delta: OnDelta) -> BoxFuture<'static, Call> {
        self.backend.call(&self.id, request, on_delta)
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(f)
    }
}
