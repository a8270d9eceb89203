//! What the scripted model does in answer to one request.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;

/// Holds something back until the test opens it. Once open, it stays open.
#[derive(Clone, Debug, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub fn is_open(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn wait(&self) {
        self.0.subscribe().wait_for(|open| *open).await.expect("this gate holds the sender");
    }
}

impl From<&Gate> for Gate {
    fn from(gate: &Gate) -> Self {
        gate.clone()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    text: String,
    calls: Vec<(String, String)>,
    raw: Option<Vec<Vec<u8>>>,
    status: Option<u16>,
    headers: Vec<(String, String)>,
    usage: Option<Value>,
    cost: Option<f64>,
    finish: Option<String>,
    cut_off: bool,
    before: Option<Gate>,
    after_text: Option<Gate>,
    delay: Duration,
    pace: Duration,
}

pub(crate) enum Step {
    Write(Vec<u8>),
    Wait(Gate),
    Sleep(Duration),
    HangUp,
}

impl Script {
    /// Streams this text word by word. It reports 100 tokens in and 20 out, unless `usage` says otherwise.
    pub fn say(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }.usage(100, 20)
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::say("").and_call(name, arguments)
    }

    /// A JSON string is sent as the arguments' own text, so that a test can send malformed ones.
    pub fn and_call(mut self, name: &str, arguments: Value) -> Self {
        self.calls.push((name.into(), arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned)));
        self
    }

    pub fn status(code: u16, body: impl ToString) -> Self {
        Self::raw([body.to_string()]).with_status(code)
    }

    pub fn with_status(self, code: u16) -> Self {
        Self { status: Some(code), ..self }
    }

    /// Sends these bytes as the body. The client reads each piece separately.
    pub fn raw(pieces: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        Self { raw: Some(pieces.into_iter().map(Into::into).collect()), ..Self::default() }
    }

    /// Never answers.
    pub fn hang() -> Self {
        Self::say("").after(Gate::new())
    }

    /// `("retry-after-ms", "1")` makes the client retry an error at once.
    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn usage(self, input: u64, output: u64) -> Self {
        Self { usage: Some(json!({"prompt_tokens": input, "completion_tokens": output})), ..self }
    }

    pub fn no_usage(self) -> Self {
        Self { usage: None, ..self }
    }

    /// Reports this price with the usage.
    pub fn cost(self, usd: f64) -> Self {
        Self { cost: Some(usd), ..self }
    }

    /// Ends with this finish reason, such as `length` or `content_filter`.
    pub fn finish(self, reason: &str) -> Self {
        Self { finish: Some(reason.into()), ..self }
    }

    /// Breaks the connection after the text and calls, with no finish reason.
    pub fn cut_off(self) -> Self {
        Self { cut_off: true, ..self }
    }

    /// Sends nothing until the gate opens.
    pub fn after(self, gate: impl Into<Gate>) -> Self {
        Self { before: Some(gate.into()), ..self }
    }

    /// Sends the text, and the rest once the gate opens.
    pub fn hold_after_text(self, gate: impl Into<Gate>) -> Self {
        Self { after_text: Some(gate.into()), ..self }
    }

    /// Waits this long before answering.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Waits this long before each word or raw piece.
    pub fn pace(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    pub(crate) fn steps(self, request: usize) -> Vec<Step> {
        let mut steps: Vec<Step> = self.before.iter().cloned().map(Step::Wait).collect();
        let pause = |duration: Duration| (!duration.is_zero()).then_some(Step::Sleep(duration));
        steps.extend(pause(self.delay));
        steps.push(self.head());

        let words = || self.text.split_inclusive(' ').map(|word| delta(json!({"content": word}))).collect();
        for piece in self.raw.clone().unwrap_or_else(words).into_iter().filter(|piece| !piece.is_empty()) {
            steps.extend(pause(self.pace));
            steps.push(chunk(&piece));
        }
        steps.extend(self.after_text.clone().map(Step::Wait));
        for (index, (name, arguments)) in self.calls.iter().enumerate() {
            let function = json!({"name": name, "arguments": arguments});
            let id = format!("call_{request}_{index}");
            let call = json!({"index": index, "id": id, "type": "function", "function": function});
            steps.push(chunk(&delta(json!({"tool_calls": [call]}))));
        }

        if self.cut_off {
            steps.push(Step::HangUp);
            return steps;
        }
        if self.raw.is_none() {
            steps.push(chunk(&self.ending()));
        }
        steps.push(chunk(b""));
        steps
    }

    fn head(&self) -> Step {
        let status = self.status.unwrap_or(200);
        let kind = if self.status.is_some() { "application/json" } else { "text/event-stream" };
        let extra: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} \r\ncontent-type: {kind}\r\ntransfer-encoding: chunked\r\n{extra}\r\n");
        Step::Write(head.into())
    }

    fn ending(&self) -> Vec<u8> {
        let reason = self.finish.as_deref().unwrap_or(if self.calls.is_empty() { "stop" } else { "tool_calls" });
        let mut bytes = event(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}));
        if let Some(mut usage) = self.usage.clone() {
            usage["cost"] = self.cost.into();
            bytes.extend(event(json!({"choices": [], "usage": usage})));
        }
        bytes.extend(b"data: [DONE]\n\n");
        bytes
    }
}

fn delta(delta: Value) -> Vec<u8> {
    event(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}))
}

fn event(data: Value) -> Vec<u8> {
    format!("data: {data}\n\n").into()
}

fn chunk(bytes: &[u8]) -> Step {
    Step::Write([format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat())
}
