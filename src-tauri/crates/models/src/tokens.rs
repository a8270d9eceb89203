//! Token counts without a tokenizer. They err on the high side, since budgets and compaction rest on them.

use retinue_protocol::message::{Message, Prefix};
use serde_json::Value;

const PER_MESSAGE: u64 = 6;
/// A picture of the largest size that is sent.
const PER_IMAGE: u64 = 2_500;

/// A quarter of a token for a letter or space, two thirds for a digit or sign, and one for a Chinese character.
pub fn of_text(text: &str) -> u64 {
    let twelfths = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b' ' => 3,
        0x80.. => 4,
        _ => 8,
    };
    text.bytes().map(twelfths).sum::<u64>().div_ceil(12)
}

pub fn of_message(message: &Message) -> u64 {
    PER_MESSAGE
        + match message {
            Message::User { text, images } => of_text(text) + PER_IMAGE * images.len() as u64,
            Message::Tool(result) => of_text(&result.call) + of_text(&result.text),
            Message::Assistant(said) => {
                let calls = said.calls.iter().map(|call| PER_MESSAGE + of_text(&call.name) + of_text(&call.arguments));
                of_text(&said.text) + calls.sum::<u64>() + said.native.as_ref().map_or(0, of_json)
            }
        }
}

pub fn of_prefix(prefix: &Prefix) -> u64 {
    let tools = prefix.tools.iter();
    let tools =
        tools.map(|tool| PER_MESSAGE + of_text(&tool.name) + of_text(&tool.description) + of_json(&tool.parameters));
    PER_MESSAGE + of_text(&prefix.system) + tools.sum::<u64>()
}

fn of_json(value: &Value) -> u64 {
    1 + match value {
        Value::String(text) => of_text(text),
        Value::Array(items) => items.iter().map(of_json).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| of_text(name) + of_json(value)).sum(),
        _ => 0,
    }
}
