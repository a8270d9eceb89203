//! OpenAI's Responses format. Nothing is stored at the provider, so reasoning travels back encrypted.

use retinue_protocol::message::Finish;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::{
    Counts, Draft, Outgoing, Text,
    draft::{DraftCall, DraftPart},
    history::{Part, Step},
    parse, text,
};
use crate::{fault::Fault, presets::Dialect};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    max_output_tokens: u64,
    include: &'static [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
    /// Left out, it would make every optional argument a required one.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
        content: Vec<Content<'a>>,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Reasoning(&'a Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    InputText { text: &'a str },
    InputImage { image_url: &'a str },
    OutputText { text: &'a str },
}

pub(super) fn encode(outgoing: &Outgoing) -> serde_json::Result<Vec<u8>> {
    let mut input = Vec::new();
    for step in &outgoing.steps {
        match step {
            Step::User { text, pictures } => {
                let images = pictures.iter().map(|picture| Content::InputImage { image_url: &picture.url });
                let content = std::iter::once(Content::InputText { text }).chain(images).collect();
                input.push(Item::Message { role: "user", phase: None, content });
            }
            Step::Assistant(turn) => {
                input.extend(turn.parts().into_iter().map(|part| match part {
                    Part::Reasoning(item) => Item::Reasoning(item),
                    Part::Text { text, phase } => {
                        Item::Message { role: "assistant", phase, content: vec![Content::OutputText { text }] }
                    }
                    Part::Call(at) => {
                        let answered = &turn.calls[at];
                        Item::FunctionCall {
                            call_id: &answered.call.id,
                            name: &answered.call.name,
                            arguments: answered.arguments().get(),
                        }
                    }
                }));
                let results = turn.calls.iter();
                input.extend(
                    results.map(|answered| Item::FunctionCallOutput {
                        call_id: &answered.call.id,
                        output: answered.result,
                    }),
                );
            }
        }
    }
    let tools = outgoing.request.prefix.tools.iter();
    let tools = tools.map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.parameters,
        strict: false,
    });
    let model = &outgoing.info.name;
    serde_json::to_vec(&Body {
        model,
        stream: true,
        store: false,
        max_output_tokens: outgoing.info.max_output_tokens,
        // The GPT-4 family does not reason.
        include: if model.starts_with("gpt-4") { &[] } else { &["reasoning.encrypted_content"] },
        prompt_cache_key: outgoing.cache_key(),
        tools: tools.collect(),
        instructions: outgoing.system(),
        input,
    })
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<Text<'a>>,
    /// Text, in all the events that are read here.
    delta: Option<&'a RawValue>,
    item: Option<Value>,
    response: Option<Box<Response<'a>>>,
    error: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct Response<'a> {
    usage: Option<Counts>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    incomplete_details: Option<Value>,
}

pub(super) fn decode(data: &[u8], dialect: Dialect, draft: &mut Draft) -> Result<(), Fault> {
    let event: Event = parse(data)?;
    let kind = text(&event.kind);
    if kind == "error" || event.error.is_some() {
        return Err(Fault::of_event(data, dialect));
    }
    let delta = || event.delta.map_or(Ok(Text("".into())), |delta| parse::<Text>(delta.get().as_bytes()));
    match kind.strip_prefix("response.").unwrap_or_default() {
        "output_text.delta" => draft.say(&delta()?.0),
        "refusal.delta" => {
            draft.say(&delta()?.0);
            draft.finish(Finish::Refused);
            draft.finish_is_noise = true;
        }
        "function_call_arguments.delta" | "reasoning_summary_text.delta" | "reasoning_text.delta" => {
            draft.count(&delta()?.0)
        }
        "output_item.added" => {
            if let Some(item) = event.item.filter(|item| item["type"] == "message") {
                draft.start_text(item["phase"].as_str().map(str::to_owned));
            }
        }
        "output_item.done" => take_item(event.item.unwrap_or_default(), draft),
        ending @ ("completed" | "incomplete" | "failed") => {
            let (usage, error, details) =
                event.response.map_or((None, None, None), |r| (r.usage, r.error, r.incomplete_details));
            if let Some(usage) = usage {
                usage.record(draft);
            }
            draft.finish(match ending {
                "completed" => Finish::Complete,
                "incomplete" if details.is_some_and(|details| details["reason"] == "content_filter") => Finish::Refused,
                "incomplete" => Finish::Length,
                _ => return Err(Fault::of_event(error.map_or(r#""server_error""#, RawValue::get).as_bytes(), dialect)),
            });
            draft.terminated = true;
        }
        _ => {}
    }
    Ok(())
}

/// Only the finished item is certain to be whole.
fn take_item(item: Value, draft: &mut Draft) {
    let field = |name: &str| item[name].as_str().unwrap_or_default();
    match field("type") {
        "function_call" => draft.start_call(DraftCall {
            id: field("call_id").into(),
            name: field("name").into(),
            arguments: field("arguments").into(),
            ..DraftCall::default()
        }),
        // With no content of its own, it would be looked up by id in a store that we turned off.
        "reasoning" if !field("encrypted_content").is_empty() || item["content"].get(0).is_some() => {
            draft.parts.push(DraftPart::Reasoning(item));
        }
        "message" => {
            let content = item["content"].as_array().into_iter().flatten();
            let whole: String = content.filter_map(|part| part["text"].as_str()).collect();
            let streamed = match draft.parts.last() {
                Some(DraftPart::Text { start, .. }) => &draft.text[*start..],
                _ if draft.text.is_empty() => "",
                _ => return,
            };
            // Text that is being held back may be part of a `<think>` tag, and has been seen already.
            if let Some(rest) = whole.strip_prefix(streamed).filter(|_| !draft.holds_text()) {
                draft.say(rest);
            }
        }
        _ => {}
    }
}
