//! Requests in OpenAI's Chat Completions format, and its imitators'.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Ephemeral, Function, Outgoing,
    history::{Step, Turn},
};
use crate::presets::Dialect;

/// Gemini demands a signature on each step's first call, and takes this one for another model's.
static FOREIGN_SIGNATURE: LazyLock<Value> =
    LazyLock::new(|| json!({"google": {"thought_signature": "skip_thought_signature_validator"}}));

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_key: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Ephemeral>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_stream: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Called<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Called<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub(super) fn encode(outgoing: &Outgoing) -> serde_json::Result<Vec<u8>> {
    let Outgoing { info, dialect, .. } = *outgoing;
    let mut messages: Vec<_> = outgoing.system().map(|content| Message::System { content }).into_iter().collect();
    // These refuse a turn with no `reasoning_content`, also when there was none. So may any server that has sent some.
    let mut no_reasoning = match dialect {
        Dialect::DeepSeek | Dialect::Glm | Dialect::Kimi => Some(""),
        _ => None,
    };
    for step in &outgoing.steps {
        match step {
            Step::User { text, pictures } if pictures.is_empty() => {
                messages.push(Message::User { content: Content::Text(text) });
            }
            Step::User { text, pictures } => {
                let images =
                    pictures.iter().map(|picture| Part::ImageUrl { image_url: ImageUrl { url: &picture.url } });
                let parts = std::iter::once(Part::Text { text }).chain(images).collect();
                messages.push(Message::User { content: Content::Parts(parts) });
            }
            Step::Assistant(turn) => {
                let reasoning = turn.field("reasoning_content").and_then(Value::as_str);
                no_reasoning = no_reasoning.or(reasoning.map(|_| ""));
                messages.push(assistant(turn, reasoning.or(no_reasoning), dialect));
                let results = turn.calls.iter();
                messages.extend(
                    results.map(|answered| Message::Tool { tool_call_id: &answered.call.id, content: answered.result }),
                );
            }
        }
    }

    // OpenAI's reasoning models refuse the older name, also behind a proxy, and many imitators ignore the newer one.
    let new_cap = dialect == Dialect::OpenAi
        || dialect == Dialect::Plain && info.name.starts_with("gpt-") && !info.name.starts_with("gpt-oss");
    let tools = outgoing.functions();
    serde_json::to_vec(&Body {
        model: &info.name,
        stream: true,
        stream_options: StreamOptions { include_usage: true },
        max_tokens: (!new_cap).then_some(info.max_output_tokens),
        max_completion_tokens: new_cap.then_some(info.max_output_tokens),
        prompt_cache_key: outgoing.cache_key().filter(|_| dialect == Dialect::OpenAi),
        cache_control: (dialect == Dialect::OpenRouter && info.name.starts_with("anthropic/")).then_some(Ephemeral {}),
        // Without it, GLM is silent until a call's last byte.
        tool_stream: (dialect == Dialect::Glm && !tools.is_empty()).then_some(true),
        tools,
        messages,
    })
}

fn assistant<'a>(turn: &Turn<'a>, reasoning_content: Option<&'a str>, dialect: Dialect) -> Message<'a> {
    let calls = turn.calls.iter().enumerate().map(|(index, answered)| {
        let own = turn.field("extra_content").and_then(|extras| extras.get(&answered.call.id));
        Call {
            id: &answered.call.id,
            function: Called { name: &answered.call.name, arguments: answered.arguments().get() },
            extra_content: own.or_else(|| (dialect == Dialect::Gemini && index == 0).then(|| &*FOREIGN_SIGNATURE)),
        }
    });
    let reasoning_details = turn.field("reasoning_details");
    Message::Assistant {
        content: Some(turn.text).filter(|text| !text.is_empty() || dialect == Dialect::DeepSeek),
        reasoning_content,
        reasoning: turn.field("reasoning").filter(|_| reasoning_details.is_none() && reasoning_content.is_none()),
        reasoning_details,
        tool_calls: calls.collect(),
    }
}
