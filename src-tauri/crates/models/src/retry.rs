//! One call: as many tries as make sense, and what they all cost.

use std::time::{Duration, Instant};

use bytes::Bytes;
use reqwest::{Method, header::CONTENT_TYPE};
use retinue_protocol::{Failure, metering::Usage};

use crate::{
    Call, Delta, ModelInfo, OnDelta, Price, Reply, Request,
    fault::{Fault, Kind},
    presets::Dialect,
    provider::Endpoint,
    stream,
    wire::{Draft, Outgoing, history},
};

/// A provider that asks for a longer wait is reported instead, so that the person can choose another.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// The first wait between tries. It doubles each time.
    pub backoff: Duration,
    /// How long a provider may send nothing at all. A local server gets `content` instead.
    pub silence: Duration,
    /// How long it may send nothing but keep-alives.
    pub content: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            backoff: Duration::from_millis(500),
            silence: Duration::from_secs(240),
            content: Duration::from_secs(900),
        }
    }
}

pub(crate) async fn call(endpoint: &Endpoint, mut info: ModelInfo, request: &Request, mut on_delta: OnDelta) -> Call {
    let started = Instant::now();
    let mut bill = Bill::default();
    let result = keep_trying(endpoint, &mut info, request, &mut on_delta, &mut bill).await;
    let (usage, usd) = bill.total(info.price.as_ref());
    Call { result, usage, usd, duration: started.elapsed() }
}

async fn keep_trying(
    endpoint: &Endpoint,
    info: &mut ModelInfo,
    request: &Request,
    on_delta: &mut OnDelta,
    bill: &mut Bill,
) -> Result<Reply, Failure> {
    let (throttle, patience) = (&endpoint.setup.throttle, endpoint.setup.patience);
    let key = endpoint.key().await?;
    let origin = format!("{} {} {}", endpoint.url.host_str().unwrap_or_default(), endpoint.wire.path(), info.name);
    let mut keep_reasoning = true;
    let mut failures = Vec::new();
    let mut precedence = None;
    loop {
        let steps =
            history::steps(request, keep_reasoning.then_some(&origin), &endpoint.pictures, info.sees_images).await;
        let outgoing = Outgoing { info, dialect: endpoint.dialect, request, steps };
        let http = endpoint.request(Method::POST, endpoint.wire.path(), key.as_deref()).await?;
        let body = Bytes::from(endpoint.wire.encode(&outgoing).map_err(Failure::internal)?);
        let http = http.headers(endpoint.wire.headers(&outgoing)).header(CONTENT_TYPE, "application/json").body(body);
        let (sent_pictures, sent_reasoning) = (outgoing.has_pictures(), outgoing.has_reasoning());
        drop(outgoing);

        precedence = precedence.or_else(|| throttle.precedence(request.priority));
        stream::alive_while(throttle.admit(request.priority), on_delta).await;
        let mut draft = Draft::default();
        let mut outcome = stream::run(endpoint, http, &mut draft, on_delta, || precedence = None).await;
        bill.add(&draft, outcome.is_ok(), request);
        if outcome.is_ok() && endpoint.dialect == Dialect::LmStudio {
            outcome = check_window(endpoint, &info.name, request, key.as_deref()).await;
        }
        let fault = match outcome {
            Ok(()) => {
                // Only now is it clear that the pictures were the trouble.
                if failures.contains(&Kind::Blind) && !info.sees_images {
                    endpoint.learn(&info.name, |facts| facts.sees_images = Some(false));
                }
                return Ok(draft.into_reply(&origin));
            }
            Err(fault) => fault,
        };

        failures.push(fault.kind);
        if let Some(tokens) = fault.context_tokens {
            endpoint.learn(&info.name, |facts| facts.context_tokens = Some(tokens));
        }
        let wait = match fault.kind {
            Kind::Blind if sent_pictures => {
                info.sees_images = false;
                Some(Duration::ZERO)
            }
            Kind::StaleReasoning if sent_reasoning => {
                keep_reasoning = false;
                Some(Duration::ZERO)
            }
            _ => wait_before_retry(&fault, &failures, patience),
        };
        let Some(wait) = wait else { return Err(endpoint.give_up(&fault, key.as_deref()).await) };

        tracing::debug!(provider = endpoint.setup.id, kind = ?fault.kind, ?wait, "trying a model call again");
        if !draft.text.is_empty() {
            on_delta(Delta::Restart);
        }
        precedence = precedence.or_else(|| throttle.precedence(request.priority));
        let shared = fault.kind == Kind::Throttled || fault.retry_after.is_some();
        if shared {
            throttle.hold(wait, fault.retry_after.is_some());
            on_delta(Delta::Alive);
        }
        stream::alive_while(tokio::time::sleep(wait), on_delta).await;
        if shared {
            throttle.give_way(request.priority).await;
        }
    }
}

fn wait_before_retry(fault: &Fault, failures: &[Kind], patience: Patience) -> Option<Duration> {
    let tries = match (fault.kind, fault.should_retry) {
        (_, Some(false)) => 1,
        // Most limits are per minute, and these waits add up to one.
        (Kind::Throttled, _) => 8,
        (Kind::ServerError | Kind::Offline, _) | (Kind::Rejected | Kind::NotFound, Some(true)) => 4,
        // Each of these tries may be paid for.
        (Kind::CutOff, _) => 3,
        (Kind::Stalled, _) => 2,
        _ => 1,
    };
    let failed = failures.iter().filter(|kind| **kind == fault.kind).count();
    let guess = || patience.backoff.mul_f64((1 << (failed - 1)) as f64 * (0.85 + 0.3 * fastrand::f64()));
    (failed < tries).then(|| fault.retry_after.unwrap_or_else(guess)).filter(|wait| *wait <= LONGEST_WAIT)
}

/// LM Studio may cut an input down to its window without saying so. It knows that window only once a call has loaded
/// the model, so it is asked afterwards.
async fn check_window(endpoint: &Endpoint, model: &str, request: &Request, key: Option<&str>) -> Result<(), Fault> {
    let Some(window) = endpoint.loaded_window(model, key).await else { return Ok(()) };
    endpoint.learn(model, |facts| facts.context_tokens = Some(window));
    if request.estimated_tokens() > window {
        return Err(Fault::new(Kind::Overflow, format!("LM Studio loaded it with a context length of {window}")));
    }
    Ok(())
}

/// The tries that the provider worked on.
#[derive(Default)]
struct Bill {
    tries: Vec<(Usage, Option<f64>)>,
    metered: bool,
}

impl Bill {
    fn add(&mut self, draft: &Draft, succeeded: bool, request: &Request) {
        if !succeeded && draft.usage.is_none() && draft.written_tokens == 0 {
            return;
        }
        self.metered |= draft.usage.is_some();
        let mut usage = draft.usage.unwrap_or_else(|| Usage { input: request.estimated_tokens(), ..Usage::default() });
        // A stream that broke never brought its final count, but what it wrote is charged for.
        if draft.usage.is_none() || !succeeded {
            usage.output = usage.output.max(draft.written_tokens);
        }
        self.tries.push((usage, draft.usd));
    }

    fn total(&self, price: Option<&Price>) -> (Option<Usage>, Option<f64>) {
        if !self.metered && !self.tries.is_empty() {
            return (None, price.filter(|price| **price == Price::FREE).map(|_| 0.0));
        }
        let mut total = Usage::default();
        let mut usd = Some(0.0);
        for (usage, reported) in &self.tries {
            total.input += usage.input;
            total.output += usage.output;
            total.cache_read += usage.cache_read;
            total.cache_write += usage.cache_write;
            usd = usd.zip(reported.or(price.map(|price| price.of(usage)))).map(|(sum, cost)| sum + cost);
        }
        // What the provider did report still counts against the budget.
        let reported = self.tries.iter().filter_map(|(_, usd)| *usd).reduce(|sum, cost| sum + cost);
        (Some(total), usd.or(reported))
    }
}
