//! Why one try failed. A status alone does not tell: a 429 may mean "wait" or "pay".

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use retinue_protocol::text::{cut, one_line};
use retinue_protocol::{Failure, FailureCode};
use serde_json::Value;

use crate::{http, presets::Dialect, provider::Endpoint};

const MAX_DETAIL_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Throttled,
    ServerError,
    Offline,
    Stalled,
    CutOff,
    BadKey,
    OutOfCredit,
    Overflow,
    TooLarge,
    NotFound,
    /// The model takes no pictures.
    Blind,
    /// The provider no longer accepts reasoning from earlier turns.
    StaleReasoning,
    /// The answer was not in the API's format.
    Garbled,
    Rejected,
}

#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: Kind,
    /// The provider's own words, which may quote the key.
    detail: String,
    pub retry_after: Option<Duration>,
    /// The provider's `x-should-retry`.
    pub should_retry: Option<bool>,
    /// The model's window, if an overflow named it.
    pub context_tokens: Option<u64>,
}

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "prompt is too long",
    "prompt too long",
    "maximum context length",
    "range of input length should be",
    "exceeded model token limit",
    "prompt exceeds max length",
    "exceeds the context",
    "exceeds the available context",
    "exceed context limit",
    "context length of only",
    "greater than the context length",
];
const OUT_OF_CREDIT: &[&str] = &[
    "credit_balance_exhausted",
    "spend_limit",
    "usage_limit_exceeded",
    "billing_error",
    "credit balance",
    "api usage limits",
    "spend limit",
    "arrearage",
    "exceeded_current_quota",
    "insufficient balance",
    "insufficient credits",
];
const BAD_KEY: &[&str] = &[
    "invalid_api_key",
    "authentication_error",
    "api_key_invalid",
    "api key not valid",
    "valid api key",
    "api key expired",
];
const THROTTLED: &[&str] = &["rate_limit", "rate limit", "slow_down", "overloaded", "throttling", "resource_exhausted"];
const SERVER_ERROR: &[&str] = &["server_error", "api_error", "internal", "timeout", "unavailable"];
const BLIND: &[&str] = &["image", "vision", "multimodal"];
const STALE_REASONING: &[&str] = &["signature", "encrypted_content", "encrypted content"];

impl Fault {
    pub fn new(kind: Kind, detail: impl ToString) -> Self {
        Self { kind, detail: detail.to_string(), retry_after: None, should_retry: None, context_tokens: None }
    }

    pub fn of_transport(kind: Kind, error: reqwest::Error) -> Self {
        // An address may hold a password, and the innermost cause is the one that a person can read.
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Self::new(kind, causes.last().map(ToString::to_string).unwrap_or_default())
    }

    /// An error object inside a stream, after HTTP 200.
    pub fn of_event(body: &[u8], dialect: Dialect) -> Self {
        Self::of_response(200, &HeaderMap::new(), body, dialect)
    }

    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8], dialect: Dialect) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let outer = json.get(0).unwrap_or(&json);
        let error = outer.get("error").filter(|error| !error.is_null()).unwrap_or(outer);
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let status = match code {
            Some(code @ 400..600) if status == 200 => code as u16,
            _ => status,
        };

        let text = String::from_utf8_lossy(body);
        let is_page = text.trim_start().starts_with('<');
        // A proxy's page is not the provider speaking, so its words prove nothing.
        let words = if is_page { String::new() } else { text.to_lowercase() };
        let message = [error, &error["message"], &error["msg"], &error["detail"]].into_iter().find_map(Value::as_str);
        let detail = match message {
            Some(message) => message.to_owned(),
            None if is_page => format!("a web page, HTTP {status}"),
            None => format!("HTTP {status} {text}"),
        };

        let retry_after = retry_after(headers).or_else(|| retry_delay(error));
        let kind = match status {
            200..400 if json.is_null() => Kind::Garbled,
            403 if is_page => Kind::Garbled,
            _ => sort(status, code, &words, retry_after.is_some(), dialect),
        };
        let should_retry = headers.get("x-should-retry").and_then(|value| value.to_str().ok()?.parse().ok());
        let context_tokens = (kind == Kind::Overflow).then(|| window(&words)).flatten();
        Self { kind, detail, retry_after, should_retry, context_tokens }
    }

    /// What happened and what to do next, with no trace of the key.
    pub fn explain(&self, endpoint: &Endpoint, key: Option<&str>) -> Failure {
        use FailureCode as Code;
        let name = &endpoint.name;
        let (code, advice) = match self.kind {
            Kind::Throttled | Kind::ServerError => {
                let minutes = self.retry_after.map(|wait| wait.as_secs().div_ceil(60)).filter(|minutes| *minutes > 1);
                let when = minutes.map_or("a minute".into(), |minutes| format!("{minutes} minutes"));
                let state = if self.kind == Kind::Throttled { "is too busy right now" } else { "is having trouble" };
                (Code::Busy, format!("{name} {state}. Try again in {when}, or choose another model."))
            }
            Kind::Offline if http::is_loopback(&endpoint.url) => {
                (Code::Offline, format!("Could not reach {name}. Check that it is running, then try again."))
            }
            Kind::Offline => {
                (Code::Offline, format!("Could not reach {name}. Check your connection and proxy, then try again."))
            }
            Kind::Stalled => (Code::Stalled, format!("{name} stopped answering. Try again, or choose another model.")),
            Kind::CutOff => (Code::CutOff, format!("The reply from {name} was cut off before its end. Try again.")),
            Kind::BadKey => {
                let place = if endpoint.setup.fixed_key.is_some() { "RETINUE_API_KEY" } else { "Settings" };
                let regional = matches!(endpoint.dialect, Dialect::Qwen | Dialect::Kimi);
                let region = if regional { " A key works only in the region that issued it." } else { "" };
                let problem = if key.is_some() { "did not accept the key. Check it" } else { "needs a key. Add it" };
                (Code::BadKey, format!("{name} {problem} in {place}.{region}"))
            }
            Kind::OutOfCredit => (
                Code::OutOfCredit,
                format!("Your account at {name} is out of credit or at its spending limit. Top it up, or choose another model."),
            ),
            Kind::Overflow => (
                Code::ContextOverflow,
                "This is more than the model can hold. Start a new conversation, or choose a model with a larger context.".into(),
            ),
            Kind::TooLarge => {
                (Code::Provider, format!("The request is too large for {name}. Send fewer or smaller attachments."))
            }
            Kind::NotFound => {
                (Code::NoModel, format!("{name} has no such model. Check the model's name and the provider's address."))
            }
            Kind::Garbled => (
                Code::Provider,
                format!("{name} did not answer as a model does. Check its address and your proxy, or sign in to your network."),
            ),
            Kind::Blind | Kind::StaleReasoning | Kind::Rejected => {
                (Code::Provider, format!("{name} refused the request. Check the model in Settings, or choose another."))
            }
        };
        // Local servers take dummy keys such as "x", and blanking those would only garble the message.
        let secrets = key.into_iter().chain(endpoint.url.password()).filter(|secret| secret.len() > 3);
        let detail = secrets.fold(self.detail.clone(), |detail, secret| detail.replace(secret, "[key]"));
        let detail: String = cut(&one_line(&detail), MAX_DETAIL_CHARS);
        Failure::new(code, if detail.is_empty() { advice } else { format!("{advice} ({detail})") })
    }
}

fn sort(status: u16, code: Option<u64>, words: &str, told_to_wait: bool, dialect: Dialect) -> Kind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    // For DashScope, `insufficient_quota` is a limit on tokens a minute.
    let quota = says(&["insufficient_quota"]) && dialect != Dialect::Qwen;
    let too_many_tokens = says(&["input token count"]) && says(&["exceeds the maximum"]);
    match status {
        _ if says(OVERFLOW) || too_many_tokens || code == Some(1261) => Kind::Overflow,
        402 if told_to_wait => Kind::Throttled,
        402 => Kind::OutOfCredit,
        _ if says(OUT_OF_CREDIT) || quota || code == Some(1113) => Kind::OutOfCredit,
        403 if dialect == Dialect::Kimi && says(&["quota", "balance"]) => Kind::OutOfCredit,
        401 => Kind::BadKey,
        429 | 503 | 529 => Kind::Throttled,
        _ if says(BAD_KEY) => Kind::BadKey,
        413 => Kind::TooLarge,
        200 | 400 | 404 | 415 | 422 | 500 if says(BLIND) => Kind::Blind,
        404 => Kind::NotFound,
        407 => Kind::Offline,
        408 | 409 | 500.. => Kind::ServerError,
        200 if says(THROTTLED) || says(&["insufficient_quota"]) => Kind::Throttled,
        200 if says(SERVER_ERROR) => Kind::ServerError,
        400 if says(STALE_REASONING) => Kind::StaleReasoning,
        _ if says(&["model_not_found"]) => Kind::NotFound,
        _ => Kind::Rejected,
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000).or_else(|| {
        let value = header("retry-after")?;
        let until =
            || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
        seconds(value).or_else(until)
    })
}

/// Gemini puts it in the body, as `"retryDelay": "7s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    error["details"].as_array()?.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn window(words: &str) -> Option<u64> {
    let leads = ["\"n_ctx\":", "maximum context length is", "context length of only", "tokens >", "token limit:"];
    let number =
        |lead: &str| words.split_once(lead)?.1.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    leads.into_iter().find_map(number).filter(|tokens| *tokens >= 1_024)
}
