//! Ollama's own chat format.
//!
//! Its Chat Completions endpoint cannot set the context size, which is 4,096 tokens on most computers, and silently
//! drops the oldest messages that do not fit. This one sets the size, and makes an overflow an error.

use retinue_protocol::{message::Finish, metering::Usage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{Draft, Function, Outgoing, Text, draft::DraftCall, history::Step, parse, text};
use crate::{fault::Fault, presets::Dialect};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    truncate: bool,
    shift: bool,
    options: Options,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u64,
    num_predict: u64,
}

#[derive(Default, Serialize)]
struct Message<'a> {
    role: &'static str,
    content: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
}

#[derive(Serialize, Deserialize)]
struct Call<'a> {
    #[serde(default)]
    id: String,
    #[serde(borrow)]
    function: Called<'a>,
}

#[derive(Serialize, Deserialize)]
struct Called<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

pub(super) fn encode(outgoing: &Outgoing) -> serde_json::Result<Vec<u8>> {
    let message = |role, content| Message { role, content, ..Message::default() };
    let mut messages: Vec<_> = outgoing.system().map(|system| message("system", system)).into_iter().collect();
    for step in &outgoing.steps {
        match step {
            Step::User { text, pictures } => {
                messages.push(Message {
                    images: pictures.iter().map(|picture| picture.base64()).collect(),
                    ..message("user", text)
                });
            }
            Step::Assistant(turn) => {
                let calls = turn.calls.iter().map(|answered| Call {
                    id: answered.call.id.clone(),
                    function: Called { name: answered.call.name.clone(), arguments: Some(answered.arguments()) },
                });
                messages.push(Message {
                    thinking: turn.field("thinking"),
                    tool_calls: calls.collect(),
                    ..message("assistant", turn.text)
                });
                messages.extend(turn.calls.iter().map(|answered| Message {
                    tool_name: Some(&answered.call.name),
                    tool_call_id: Some(&answered.call.id),
                    ..message("tool", answered.result)
                }));
            }
        }
    }
    let options = Options { num_ctx: outgoing.info.context_tokens, num_predict: outgoing.info.max_output_tokens };
    let (model, tools) = (&outgoing.info.name, outgoing.functions());
    serde_json::to_vec(&Body { model, stream: true, truncate: false, shift: false, options, tools, messages })
}

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    message: Option<Change<'a>>,
    #[serde(default)]
    done: bool,
    done_reason: Option<Text<'a>>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    content: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    tool_calls: Option<Vec<Call<'a>>>,
}

pub(super) fn decode(data: &[u8], dialect: Dialect, draft: &mut Draft) -> Result<(), Fault> {
    let line: Line = parse(data)?;
    if line.error.is_some() {
        return Err(Fault::of_event(data, dialect));
    }
    if let Some(change) = line.message {
        if !text(&change.thinking).is_empty() {
            draft.reason("thinking", text(&change.thinking));
        }
        draft.say(text(&change.content));
        for Call { id, function } in change.tool_calls.into_iter().flatten() {
            let arguments = function.arguments.map_or("", RawValue::get).to_owned();
            draft.count(&arguments);
            draft.start_call(DraftCall { id, name: function.name, arguments, ..DraftCall::default() });
        }
    }
    if line.done {
        draft.usage = line.prompt_eval_count.zip(line.eval_count).map(|(input, output)| Usage {
            input,
            output,
            ..Usage::default()
        });
        draft.finish(if text(&line.done_reason) == "length" { Finish::Length } else { Finish::Complete });
        draft.terminated = true;
    }
    Ok(())
}
