//! One service's HTTP API: its address, its pace, and what each kind of failure says about a write.

use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder, StatusCode, header::HeaderMap, redirect};
use retinue_engine::{Engine, blocking};
use retinue_models::http;
use retinue_protocol::{Failure, FailureCode, Millis, channels::Channel};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 3;
const LONGEST_THROTTLE: Duration = Duration::from_secs(3600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// It had no effect, and may work later.
    #[error("{0}")]
    Unsent(String),
    /// As `Unsent`, and the next request waits this long by itself.
    #[error("The service asks Retinue to slow down for {} s.", .0.as_secs())]
    Throttled(Duration),
    /// It may have had its effect.
    #[error("{0}")]
    Unknown(String),
    /// It had no effect, and would be refused again.
    #[error("{0}")]
    Refused(String),
    #[error("It no longer exists, or this account may not see it.")]
    Missing,
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Unsent(failure.message)
    }
}

impl From<retinue_ledger::Error> for Fault {
    fn from(error: retinue_ledger::Error) -> Self {
        Self::Unsent(error.to_string())
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::new(FailureCode::Refused, fault)
    }
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null unless it was JSON.
    pub body: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn seconds(&self, name: &str) -> Option<Duration> {
        self.header(name)?.trim().parse().ok().map(Duration::from_secs)
    }

    /// The time by the service's clock, which its messages' times are compared with.
    pub fn date(&self) -> Millis {
        let date = self.header("date").and_then(|date| httpdate::parse_http_date(date).ok());
        date.unwrap_or_else(std::time::SystemTime::now).duration_since(UNIX_EPOCH).unwrap_or_default().as_millis()
            as i64
    }
}

/// An address that a secret may be sent to.
pub fn secure_url(address: &str) -> Result<Url, Failure> {
    let parsed = Url::parse(address.trim()).ok().filter(|url| url.username().is_empty() && url.password().is_none());
    let is_secure = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && http::is_loopback(url);
    parsed
        .filter(is_secure)
        .ok_or_else(|| Failure::refused("A service's address starts with https://, and holds no password."))
}

pub fn seconds(name: &str, value: f64) -> Result<Duration, Failure> {
    let valid = (0.001..=3600.0).contains(&value).then(|| Duration::from_secs_f64(value));
    valid.ok_or_else(|| Failure::refused(format!("{name} must be from 0.001 to 3600.")))
}

pub struct Api {
    pub client: Client,
    pub base: Url,
    pub pace: Duration,
    engine: Engine,
    channel: Channel,
    not_before: Mutex<Instant>,
    next_write: Mutex<Instant>,
}

impl Api {
    pub async fn new(engine: &Engine, channel: Channel, address: &str, pace_seconds: f64) -> Result<Self, Failure> {
        let (base, pace) = (secure_url(address)?, seconds("pace_seconds", pace_seconds)?);
        let (url, proxy) = (base.clone(), engine.settings().models.proxy.clone());
        let client = blocking(move || {
            // A repository that was renamed redirects. The secret follows only within the same service.
            let origin = url.origin();
            let within = redirect::Policy::custom(move |attempt| {
                let follows = attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
                if follows { attempt.follow() } else { attempt.stop() }
            });
            http::builder_for(&url, proxy.as_deref())?.redirect(within).http1_only().build().map_err(Failure::internal)
        });
        let (not_before, next_write) = (Mutex::new(Instant::now()), Mutex::new(Instant::now()));
        Ok(Self { client: client.await?, base, pace, engine: engine.clone(), channel, not_before, next_write })
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.base.as_str().trim_end_matches('/'))
    }

    pub async fn secret(&self) -> Result<String, Fault> {
        let (name, service) = (self.channel.key_name(), self.channel.name());
        let secret = self.engine.gateway.keys().get(&name).await?;
        secret.ok_or_else(|| Fault::Unsent(format!("No token or secret is stored for {service}. Add it in Settings.")))
    }

    pub async fn unthrottled(&self) {
        let not_before = *self.not_before.lock();
        if not_before > Instant::now() {
            tokio::time::sleep_until(not_before).await;
        }
    }

    pub async fn turn_to_write(&self) {
        self.unthrottled().await;
        let turn = {
            let mut next = self.next_write.lock();
            let turn = Instant::now().max(*next);
            *next = turn + self.pace;
            turn
        };
        tokio::time::sleep_until(turn).await;
    }

    /// Holds every request back for as long as the service asks.
    pub fn throttle(&self, wait: Duration) -> Fault {
        *self.not_before.lock() = Instant::now() + wait.min(LONGEST_THROTTLE);
        Fault::Throttled(wait)
    }

    /// How long to wait after this many faults in a row.
    pub fn backoff(&self, faults: u32) -> Duration {
        (self.pace * (1 << faults.min(10))).min(LONGEST_BACKOFF).mul_f64(1.0 + fastrand::f64() / 4.0)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Answer, Fault> {
        self.unthrottled().await;
        let name = self.channel.name();
        let lost = |error: reqwest::Error| match error {
            _ if error.is_builder() => Fault::Unsent(format!("The {name} token holds a character that no token has.")),
            _ if error.is_connect() => Fault::Unsent(format!("{name} cannot be reached. Check the network and proxy.")),
            _ => Fault::Unknown(format!("The connection to {name} broke before it had answered.")),
        };
        let response = request.timeout(TIMEOUT).send().await.map_err(lost)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = serde_json::from_slice(&response.bytes().await.map_err(lost)?).unwrap_or_default();
        if status.is_server_error() {
            return Err(Fault::Unknown(format!("{name} had an error of its own ({status}).")));
        }
        Ok(Answer { status, headers, body })
    }
}
