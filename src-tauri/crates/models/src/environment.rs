use retinue_protocol::{Failure, providers::Api};

/// The `RETINUE_*` variables that override the model settings.
#[derive(Clone, Default)]
pub struct Environment {
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub api_key: Option<String>,
    pub api: Option<String>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            base_url: variable("RETINUE_BASE_URL"),
            model: variable("RETINUE_MODEL"),
            api_key: variable("RETINUE_API_KEY"),
            api: variable("RETINUE_API"),
        }
    }

    pub(crate) fn api(&self) -> Result<Api, Failure> {
        let Some(name) = &self.api else { return Ok(Api::Chat) };
        serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| crate::no_model(format!("RETINUE_API is \"{name}\". Set it to chat, responses or messages.")))
    }
}

/// A blank variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
