//! Chat Completions chunks, with the liberties that imitators take.

use std::borrow::Cow;

use retinue_protocol::message::Finish;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{
    Counts, Draft, Text,
    draft::{DraftCall, append},
    history, parse, text,
};
use crate::{
    fault::{Fault, Kind},
    presets::Dialect,
};

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Box<Counts>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    delta: Option<Change<'a>>,
    /// From a server that ignored `stream`.
    message: Option<Box<Change<'a>>>,
    finish_reason: Option<Text<'a>>,
    usage: Option<Box<Counts>>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    content: Option<Text<'a>>,
    refusal: Option<Text<'a>>,
    reasoning_content: Option<Text<'a>>,
    reasoning: Option<Text<'a>>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Fragment<'a>>>,
}

#[derive(Deserialize)]
struct Fragment<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    id: Option<Text<'a>>,
    function: Option<Function<'a>>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    /// A piece of JSON text or, from some servers, the object itself.
    arguments: Option<&'a RawValue>,
}

pub(super) fn decode(data: &[u8], dialect: Dialect, draft: &mut Draft) -> Result<(), Fault> {
    let chunk: Chunk = parse(data)?;
    if let Some(usage) = chunk.usage {
        usage.record(draft);
    }
    if chunk.error.is_some() {
        return Err(Fault::of_event(data, dialect));
    }
    for choice in chunk.choices.into_iter().flatten() {
        if let Some(usage) = choice.usage {
            usage.record(draft);
        }
        if let Some(error) = choice.error {
            return Err(Fault::of_event(error.get().as_bytes(), dialect));
        }
        let (finished, written) = (draft.finish == Some(Finish::Complete), draft.written_bytes);
        if let Some(change) = choice.delta.or(choice.message.map(|message| *message)) {
            apply(change, draft)?;
        }
        draft.finish_is_noise |= finished && draft.written_bytes > written;
        if draft.finish.is_none() {
            draft.finish_is_doubtful = draft.written_bytes > written || written == 0;
        }
        match text(&choice.finish_reason) {
            "" | "null" => {}
            "length" | "max_tokens" | "model_length" | "model_context_window_exceeded" => draft.finish(Finish::Length),
            "content_filter" | "sensitive" => draft.finish(Finish::Refused),
            reason @ ("error" | "network_error" | "insufficient_system_resource" | "abort") => {
                return Err(Fault::new(Kind::CutOff, reason));
            }
            _ => draft.finish(Finish::Complete),
        }
    }
    Ok(())
}

fn apply(change: Change, draft: &mut Draft) -> Result<(), Fault> {
    if let Some(piece) = &change.reasoning_content {
        draft.reason("reasoning_content", &piece.0);
    } else if !text(&change.reasoning).is_empty() {
        draft.reason("reasoning", text(&change.reasoning));
    }
    for detail in change.reasoning_details.into_iter().flatten() {
        add_detail(detail, draft);
    }
    draft.say(text(&change.content));
    if !text(&change.refusal).is_empty() {
        draft.say(text(&change.refusal));
        draft.finish(Finish::Refused);
    }
    change.tool_calls.into_iter().flatten().try_for_each(|fragment| add_fragment(fragment, draft))
}

fn add_fragment(fragment: Fragment, draft: &mut Draft) -> Result<(), Fault> {
    let function = fragment.function.unwrap_or_default();
    let (id, name) = (text(&fragment.id), text(&function.name));
    let arguments = match function.arguments.map(RawValue::get) {
        Some(quoted) if quoted.starts_with('"') => parse::<Text>(quoted.as_bytes())?.0,
        other => Cow::from(other.unwrap_or_default()),
    };

    let same_place = |call: &DraftCall| fragment.index.is_none() || call.index == fragment.index;
    let by_id = draft.calls.iter().rposition(|call| !id.is_empty() && call.id == id && same_place(call));
    let by_place =
        || draft.calls.iter().rposition(same_place).filter(|&at| id.is_empty() || draft.calls[at].id.is_empty());
    // With neither index nor id to go by, a name after a finished call is all that marks the next one.
    let starts_another = |call: &DraftCall| {
        let renamed =
            || call.name != name || arguments.starts_with('{') || arguments.is_empty() && fragment.index.is_none();
        let finished =
            || history::as_object(&call.arguments).is_some() || call.arguments.is_empty() && call.name != name;
        !name.is_empty() && !call.name.is_empty() && renamed() && finished()
    };
    let at = by_id.or_else(by_place).filter(|&at| !starts_another(&draft.calls[at])).unwrap_or_else(|| {
        draft.calls.push(DraftCall { index: fragment.index, ..DraftCall::default() });
        draft.calls.len() - 1
    });

    draft.count(name);
    draft.count(&arguments);
    let call = &mut draft.calls[at];
    if call.id.is_empty() {
        call.id = id.to_owned();
    }
    if call.name.is_empty() {
        call.name = name.to_owned();
    }
    call.arguments.push_str(&arguments);
    call.extra = fragment.extra_content.or(call.extra.take());
    Ok(())
}

/// OpenRouter streams each block of reasoning in pieces, and its signature covers the whole block.
fn add_detail(detail: Value, draft: &mut Draft) {
    let Value::Object(detail) = detail else { return };
    let Value::Array(details) = draft.fields.entry("reasoning_details").or_insert_with(|| Value::Array(Vec::new()))
    else {
        return;
    };
    let streamed = matches!(detail.get("type").and_then(Value::as_str), Some("reasoning.text" | "reasoning.summary"));
    let continues =
        |last: &&mut Value| streamed && ["type", "index"].iter().all(|&key| last.get(key) == detail.get(key));
    let Some(last) = details.last_mut().filter(continues) else { return details.push(detail.into()) };
    for (key, value) in detail {
        match (key.as_str(), value.as_str()) {
            ("text" | "summary", Some(piece)) => append(last, &key, piece),
            (_, Some("")) => {}
            _ if value.is_null() => {}
            _ => last[key] = value,
        }
    }
}
