use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use retinue_models::{Call, Delta, Environment, Gateway, Keys, Model, Patience, Priority, Reply, Request};
use retinue_protocol::{
    Failure,
    message::{Message, Prefix, ToolResult, ToolSpec},
    metering::Usage,
    providers::{ModelChoice, ModelSettings, ProviderSettings},
};
use retinue_testkit::{PATIENCE, Script, ScriptedModel, Seen};
use serde_json::{Value, json};

pub const KEY: &str = "sk-test-0123456789abcdef";
pub const QUICK: Patience = Patience { backoff: Duration::from_micros(50), silence: PATIENCE, content: PATIENCE };
pub const DONE: &str = "data: [DONE]\n\n";

/// A gateway whose default model is served by a script, in the dialect of a preset.
pub struct Bench {
    pub server: ScriptedModel,
    pub gateway: Gateway,
    pub settings: ModelSettings,
}

impl Bench {
    pub async fn new(preset: &str, script: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Self {
        Self::with(preset, "some-model", QUICK, script).await
    }

    pub async fn with(
        preset: &str,
        model: &str,
        patience: Patience,
        script: impl Fn(&Seen) -> Script + Send + Sync + 'static,
    ) -> Self {
        let server = ScriptedModel::start(script).await;
        let gateway = Gateway::with(Keys::in_memory(), Environment::default(), patience);
        gateway.keys().set(&format!("provider:{preset}"), Some(KEY.into()), false).await.unwrap();
        let provider = ProviderSettings { base_url: Some(server.url()), ..ProviderSettings::default() };
        let settings = ModelSettings {
            default: Some(choice(preset, model)),
            providers: [(preset.to_owned(), provider)].into(),
            ..ModelSettings::default()
        };
        gateway.configure(&settings);
        Self { server, gateway, settings }
    }

    pub fn model(&self) -> Model {
        self.gateway.model("assistant").unwrap()
    }

    pub async fn ask(&self) -> Call {
        self.send(vec![Message::user("Hi")]).await
    }

    /// Also checks that the text which streamed is the text of the reply.
    pub async fn send(&self, messages: Vec<Message>) -> Call {
        let shown = Arc::new(Mutex::new(String::new()));
        let screen = shown.clone();
        let on_delta = Box::new(move |delta: Delta<'_>| match delta {
            Delta::Text(text) => screen.lock().push_str(text),
            Delta::Restart => screen.lock().clear(),
            Delta::Alive => {}
        });
        let call = self.model().call(request(messages), on_delta).await;
        if let Ok(reply) = &call.result {
            assert_eq!(*shown.lock(), reply.said.text);
        }
        call
    }

    pub fn last(&self) -> Seen {
        self.server.requests().pop().unwrap()
    }
}

pub fn choice(provider: &str, model: &str) -> ModelChoice {
    ModelChoice { provider: provider.into(), model: model.into() }
}

pub fn request(messages: Vec<Message>) -> Request {
    let tool = ToolSpec::new("read", "Reads.", json!({"type": "object", "properties": {"path": {"type": "string"}}}));
    Request {
        prefix: Arc::new(Prefix { system: "Be brief.".into(), tools: vec![tool] }),
        messages: messages.into_iter().map(Arc::new).collect(),
        priority: Priority::SubAgent,
        cache_key: "agent-1".into(),
    }
}

pub fn result(call: &str, text: &str) -> Message {
    Message::Tool(ToolResult { call: call.into(), text: text.into(), is_error: false })
}

pub fn usage(input: u64, output: u64, cache_read: u64) -> Option<Usage> {
    Some(Usage { input, output, cache_read, cache_write: 0 })
}

pub fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta}]})
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

/// A chat stream of these deltas, properly ended.
pub fn chat(deltas: &[Value], reason: &str) -> String {
    events(&deltas.iter().cloned().map(delta).chain([finish(reason)]).collect::<Vec<_>>()) + DONE
}

/// A stream that says "ok" in the preset's own format.
pub fn ok(preset: &str) -> Script {
    match preset {
        "openai" => Script::raw([events(&[
            json!({"type": "response.output_text.delta", "delta": "ok"}),
            json!({"type": "response.completed", "response": {}}),
        ])]),
        "anthropic" => Script::raw([events(&[
            json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "ok"}}),
            json!({"type": "message_stop"}),
        ])]),
        "ollama" => Script::raw([r#"{"message":{"content":"ok"},"done":true}"#]),
        _ => Script::say("ok"),
    }
}

pub fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(retinue_testkit::seed())
}

/// Plays a body whole, split at every byte, and in random pieces. All three must give the same call.
pub async fn play(preset: &str, status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> (Call, usize) {
    let body = body.as_ref();
    let mut random = seeded();
    let splits: [Vec<&[u8]>; 3] =
        [vec![body], body.chunks(1).collect(), body.chunk_by(|_, _| random.u8(..40) > 0).collect()];
    let mut outcomes = Vec::new();
    for pieces in splits {
        let script = Script::raw(pieces).with_status(status);
        let script = headers.iter().fold(script, |script, (name, value)| script.header(name, value));
        let bench = Bench::new(preset, move |_| script.clone()).await;
        let mut call = Call { duration: Duration::ZERO, ..bench.ask().await };
        if let Err(failure) = &mut call.result {
            failure.message = failure.message.replace(bench.server.url().trim_end_matches("/v1"), "The server");
        }
        for invented in call.result.iter_mut().flat_map(|reply| &mut reply.said.calls) {
            assert!(!invented.id.is_empty());
            if memchr::memmem::find(body, invented.id.as_bytes()).is_none() {
                invented.id = "invented".into();
            }
        }
        outcomes.push((call, bench.server.requests().len()));
    }
    assert_eq!(outcomes[0], outcomes[1], "split at every byte");
    assert_eq!(outcomes[0], outcomes[2], "split at random");
    outcomes.remove(0)
}

pub async fn streamed(preset: &str, body: impl AsRef<[u8]>) -> Call {
    play(preset, 200, &[], body).await.0
}

pub async fn reply_to(body: impl AsRef<[u8]>) -> Reply {
    streamed("custom", body).await.result.unwrap()
}

pub async fn failure_of(preset: &str, body: impl AsRef<[u8]>) -> Failure {
    streamed(preset, body).await.result.unwrap_err()
}

pub fn calls(reply: &Reply) -> Vec<[&str; 3]> {
    reply.said.calls.iter().map(|call| [&*call.id, &call.name, &call.arguments]).collect()
}
