//! Anthropic's Messages format.

use std::{borrow::Cow, collections::HashSet};

use reqwest::header::{HeaderMap, HeaderValue};
use retinue_protocol::message::Finish;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use super::{
    Draft, Ephemeral, Outgoing, Text,
    draft::{DraftCall, DraftPart, append},
    history::{Part, Step, Turn},
    parse, text,
};
use crate::{catalog, fault::Fault, presets::Dialect};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    /// Marks the last block, without a marker in the messages that would move with each request.
    cache_control: Ephemeral,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[System<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

/// Marked too, since agents of one role share it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct System<'a> {
    text: &'a str,
    cache_control: Ephemeral,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Thinking(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

/// Newer models refuse old thinking once compaction has changed what came before it, unless told to drop it.
fn drops_stale_thinking(outgoing: &Outgoing) -> bool {
    outgoing.dialect == Dialect::Anthropic && catalog::binds_thinking(&outgoing.info.name)
}

pub(super) fn headers(outgoing: &Outgoing) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if drops_stale_thinking(outgoing) {
        headers.insert("anthropic-beta", HeaderValue::from_static("thinking-binding-controls-2026-08-01"));
    }
    headers
}

pub(super) fn encode(outgoing: &Outgoing) -> serde_json::Result<Vec<u8>> {
    let mut messages = Vec::new();
    let mut used_ids = HashSet::new();
    for step in &outgoing.steps {
        match step {
            Step::User { text, pictures } => {
                let sources =
                    pictures.iter().map(|picture| Source { media_type: picture.media_type, data: picture.base64() });
                let content = sources.map(|source| Block::Image { source }).chain([Block::Text { text }]).collect();
                messages.push(Message { role: "user", content });
            }
            Step::Assistant(turn) => add_turn(turn, &mut used_ids, &mut messages),
        }
    }
    let tools = outgoing.request.prefix.tools.iter();
    let thinking = || json!({"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}});
    serde_json::to_vec(&Body {
        model: &outgoing.info.name,
        stream: true,
        max_tokens: outgoing.info.max_output_tokens,
        thinking: drops_stale_thinking(outgoing).then(thinking),
        cache_control: Ephemeral {},
        tools: tools
            .map(|tool| Tool { name: &tool.name, description: &tool.description, input_schema: &tool.parameters })
            .collect(),
        system: outgoing.system().map(|text| [System { text, cache_control: Ephemeral {} }]),
        messages,
    })
}

fn add_turn<'a>(turn: &Turn<'a>, used_ids: &mut HashSet<Cow<'a, str>>, messages: &mut Vec<Message<'a>>) {
    let ids: Vec<_> = turn.calls.iter().map(|answered| acceptable_id(&answered.call.id, used_ids)).collect();
    let block = |part| match part {
        Part::Reasoning(block) => Block::Thinking(block),
        Part::Text { text, .. } => Block::Text { text },
        Part::Call(at) => {
            Block::ToolUse { id: ids[at].clone(), name: &turn.calls[at].call.name, input: turn.calls[at].arguments() }
        }
    };
    messages.push(Message { role: "assistant", content: turn.parts().into_iter().map(block).collect() });
    if !ids.is_empty() {
        let results = turn.calls.iter().zip(ids).map(|(answered, tool_use_id)| Block::ToolResult {
            tool_use_id,
            content: answered.result,
            is_error: answered.is_error,
        });
        messages.push(Message { role: "user", content: results.collect() });
    }
}

/// Anthropic's own ids pass unchanged. Another provider's may repeat, or look like `functions.read:0`, and be refused.
fn acceptable_id<'a>(id: &'a str, used: &mut HashSet<Cow<'a, str>>) -> Cow<'a, str> {
    let foreign = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    let id: Cow<str> = match id.contains(foreign) || used.contains(id) {
        true => format!("{}_{}", id.replace(foreign, "_"), used.len()).into(),
        false => id.into(),
    };
    used.insert(id.clone());
    id
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Text<'a>>,
    index: Option<u64>,
    delta: Option<Change<'a>>,
    content_block: Option<Value>,
    message: Option<Value>,
    usage: Option<Value>,
    error: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
    partial_json: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    signature: Option<Text<'a>>,
    stop_reason: Option<Text<'a>>,
    stop_details: Option<Value>,
}

pub(super) fn decode(data: &[u8], dialect: Dialect, draft: &mut Draft) -> Result<(), Fault> {
    let event: Event = parse(data)?;
    if event.error.is_some() {
        return Err(Fault::of_event(data, dialect));
    }
    if let Some(usage) = event.usage.as_ref().or(event.message.as_ref().and_then(|message| message.get("usage"))) {
        record(usage, draft);
    }
    match (text(&event.kind), event.delta) {
        ("content_block_start", _) => start_block(event.index, event.content_block.unwrap_or_default(), draft),
        ("content_block_delta", Some(change)) => continue_block(event.index, &change, draft),
        ("message_delta", Some(change)) => match text(&change.stop_reason) {
            "" => {}
            "max_tokens" | "model_context_window_exceeded" | "pause_turn" => draft.finish(Finish::Length),
            "refusal" => {
                let details = change.stop_details.as_ref().filter(|_| draft.text.is_empty());
                draft.say(details.and_then(|details| details["explanation"].as_str()).unwrap_or_default());
                draft.finish(Finish::Refused);
            }
            _ => draft.finish(Finish::Complete),
        },
        ("message_stop", _) => draft.terminated = true,
        _ => {}
    }
    Ok(())
}

fn start_block(index: Option<u64>, block: Value, draft: &mut Draft) {
    let field = |name: &str| block[name].as_str().unwrap_or_default();
    match field("type") {
        "text" => {
            draft.start_text(None);
            draft.say(field("text"));
        }
        "tool_use" => {
            // Imitators may send the whole input here, and no deltas.
            let input = block["input"].as_object().filter(|input| !input.is_empty());
            let arguments = input.map(|_| block["input"].to_string()).unwrap_or_default();
            draft.start_call(DraftCall {
                index,
                id: field("id").into(),
                name: field("name").into(),
                arguments,
                extra: None,
            });
        }
        "thinking" | "redacted_thinking" => draft.parts.push(DraftPart::Reasoning(block)),
        _ => {}
    }
}

fn continue_block(index: Option<u64>, change: &Change, draft: &mut Draft) {
    draft.say(text(&change.text));
    draft.count(text(&change.partial_json));
    draft.count(text(&change.thinking));
    if let Some(call) = draft.calls.iter_mut().rfind(|call| call.index == index) {
        call.arguments.push_str(text(&change.partial_json));
    }
    for (field, piece) in [("thinking", &change.thinking), ("signature", &change.signature)] {
        let Some(piece) = piece else { continue };
        if let Some(DraftPart::Reasoning(block)) =
            draft.parts.iter_mut().rfind(|part| matches!(part, DraftPart::Reasoning(_)))
        {
            append(block, field, &piece.0);
        }
    }
}

/// Counts are cumulative, so each one that comes replaces the last. `input_tokens` leaves the cached ones out.
fn record(counts: &Value, draft: &mut Draft) {
    let mut usage = draft.usage.unwrap_or_default();
    let count = |name: &str| counts[name].as_u64().filter(|count| *count > 0);
    let fresh = count("input_tokens").unwrap_or(usage.input - usage.cache_read - usage.cache_write);
    usage.cache_read = count("cache_read_input_tokens").unwrap_or(usage.cache_read);
    usage.cache_write = count("cache_creation_input_tokens").unwrap_or(usage.cache_write);
    usage.input = fresh + usage.cache_read + usage.cache_write;
    usage.output = count("output_tokens").unwrap_or(usage.output);
    draft.usage = Some(usage).filter(|usage| usage.input > 0);
}
