//! The services that Retinue knows, and how each departs from the API that it imitates.

use retinue_protocol::providers::{Api, Preset};
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Plain,
    OpenAi,
    Anthropic,
    Gemini,
    DeepSeek,
    Qwen,
    Kimi,
    Glm,
    OpenRouter,
    Ollama,
    LmStudio,
    LlamaCpp,
}

impl Dialect {
    /// Whether it runs on the person's own hardware.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Ollama | Self::LmStudio | Self::LlamaCpp)
    }
}

pub(crate) struct Service {
    pub id: &'static str,
    pub name: &'static str,
    pub dialect: Dialect,
    pub base_url: &'static str,
    /// The recommended one first.
    models: &'static [&'static str],
}

const QWEN_MODELS: &[&str] = &["qwen4-max", "qwen3.7-plus", "qwen3.8-flash"];
const KIMI_MODELS: &[&str] = &["kimi-k3.1-pro", "kimi-k2.6"];

#[rustfmt::skip]
const SERVICES: &[Service] = &[
    service("openai", "OpenAI", Dialect::OpenAi, "https://api.openai.com/v1",
        &["gpt-6.2-sol", "gpt-6.1-terra", "gpt-6-luna", "gpt-6.3-astra"]),
    service("anthropic", "Anthropic", Dialect::Anthropic, "https://api.anthropic.com/v1",
        &["claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5", "claude-fable-5-2"]),
    service("gemini", "Gemini", Dialect::Gemini, "https://generativelanguage.googleapis.com/v1beta/openai",
        &["gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-3.1-pro-preview"]),
    service("deepseek", "DeepSeek", Dialect::DeepSeek, "https://api.deepseek.com",
        &["deepseek-flash", "deepseek-v4-pro"]),
    service("qwen", "Qwen", Dialect::Qwen, "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", QWEN_MODELS),
    service("qwen-cn", "Qwen (China)", Dialect::Qwen, "https://dashscope.aliyuncs.com/compatible-mode/v1", QWEN_MODELS),
    service("kimi", "Kimi", Dialect::Kimi, "https://api.moonshot.ai/v1", KIMI_MODELS),
    service("kimi-cn", "Kimi (China)", Dialect::Kimi, "https://api.moonshot.cn/v1", KIMI_MODELS),
    service("glm", "GLM", Dialect::Glm, "https://api.z.ai/api/paas/v4", &["glm-5.4", "glm-5.3-flash"]),
    service("openrouter", "OpenRouter", Dialect::OpenRouter, "https://openrouter.ai/api/v1",
        &["openai/gpt-6.2-sol", "deepseek/deepseek-v4-pro"]),
    service("ollama", "Ollama", Dialect::Ollama, "http://localhost:11434/v1", &[]),
    service("lmstudio", "LM Studio", Dialect::LmStudio, "http://localhost:1234/v1", &[]),
    service("llamacpp", "llama.cpp", Dialect::LlamaCpp, "http://localhost:8080/v1", &[]),
];

const fn service(
    id: &'static str,
    name: &'static str,
    dialect: Dialect,
    base_url: &'static str,
    models: &'static [&'static str],
) -> Service {
    Service { id, name, dialect, base_url, models }
}

impl Service {
    pub fn named(id: &str) -> Option<&'static Self> {
        SERVICES.iter().find(|service| service.id.eq_ignore_ascii_case(id))
    }

    /// The service that an address gives away. The ports 1234 and 8080 could be anybody's.
    pub fn at(url: &Url) -> Option<&'static Self> {
        if url.port() == Some(11434) {
            return Self::named("ollama");
        }
        let host = url.host_str();
        SERVICES.iter().find(|service| !service.dialect.is_local() && service.base_url.split('/').nth(2) == host)
    }

    pub fn api(&self) -> Api {
        match self.dialect {
            // OpenAI's newer models refuse tools with reasoning over Chat Completions.
            Dialect::OpenAi => Api::Responses,
            Dialect::Anthropic => Api::Messages,
            _ => Api::Chat,
        }
    }
}

pub fn presets() -> Vec<Preset> {
    let preset = |service: &Service| Preset {
        id: service.id.into(),
        name: service.name.into(),
        api: service.api(),
        base_url: service.base_url.into(),
        needs_key: !service.dialect.is_local(),
        models: service.models.iter().map(|&model| model.into()).collect(),
    };
    SERVICES.iter().map(preset).collect()
}
