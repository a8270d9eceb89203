//! Conversations with tools, as plain turns of text.

use retinue_protocol::builtin::examples;
use retinue_protocol::builtin::wire::Turn;
use retinue_protocol::message::{Message, Prefix, Said, ToolCall, ToolSpec};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub const CALL_OPEN: &str = "<tool_call>";
pub const CALL_CLOSE: &str = "</tool_call>";
pub const CALL_SIGN: char = '@';
/// The end of the assistant's instructions, from here on, differs between conversations. It gets a turn of its own
/// after the tools, or each new conversation would have them read again.
const PARTICULARS: &str = "\n# This conversation\n";

/// How calls are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// JSON between the tags that Qwen models are trained on, with every tool's schema in the prompt.
    Tagged,
    /// `@name {arguments}` as the whole reply, for a prompt that teaches its tools by example. A call takes a few
    /// tokens instead of dozens, each of which a slow processor must read or write.
    Bare,
}

pub struct Chat {
    pub dialect: Dialect,
    pub must_call: bool,
    pub turns: Vec<Turn>,
    /// How many of the first turns are the same in every conversation.
    pub lasting_turns: usize,
}

impl Chat {
    pub fn new<'a>(prefix: &Prefix, messages: impl IntoIterator<Item = &'a Message>) -> Self {
        let (system, particulars) =
            prefix.system.split_at(prefix.system.rfind(PARTICULARS).unwrap_or(prefix.system.len()));
        let (dialect, instructions, examples, must_call) = match examples::split(system) {
            Some((instructions, examples, must_call)) => (Dialect::Bare, instructions.into(), examples, must_call),
            None => (Dialect::Tagged, system.to_owned() + &describe(&prefix.tools), Vec::new(), false),
        };
        let mut chat = Self { dialect, must_call, turns: Vec::new(), lasting_turns: 0 };
        chat.add("system", instructions);
        examples.iter().for_each(|message| chat.add_message(message));
        chat.lasting_turns = chat.turns.len();
        if !particulars.is_empty() {
            chat.turns.push(Turn { role: "system".into(), text: particulars.trim().into() });
        }
        messages.into_iter().for_each(|message| chat.add_message(message));
        chat
    }

    fn add_message(&mut self, message: &Message) {
        match message {
            Message::User { text, images } if images.is_empty() => self.add("user", text.clone()),
            Message::User { text, .. } => {
                self.add("user", format!("{text}\n(A picture that you cannot see is attached.)"))
            }
            Message::Tool(result) => self.add("user", self.dialect.result(&result.text)),
            Message::Assistant(said) => {
                let text = Some(said.text.clone()).filter(|text| !text.is_empty());
                let parts: Vec<_> =
                    text.into_iter().chain(said.calls.iter().map(|call| self.dialect.call(call))).collect();
                self.add("assistant", parts.join("\n"));
            }
        }
    }

    /// Neighbours from the same side share a turn, since some chat formats insist on taking turns.
    fn add(&mut self, role: &str, text: String) {
        match self.turns.last_mut().filter(|last| last.role == role) {
            Some(last) => last.text += &format!("\n{text}"),
            None => self.turns.push(Turn { role: role.into(), text }),
        }
    }
}

impl Dialect {
    fn call(self, ToolCall { name, arguments, .. }: &ToolCall) -> String {
        match self {
            Self::Tagged => format!("{CALL_OPEN}\n{}{arguments}}}\n{CALL_CLOSE}", call_opening(name)),
            Self::Bare if arguments == "{}" => format!("{CALL_SIGN}{name}"),
            Self::Bare => format!("{CALL_SIGN}{name} {arguments}"),
        }
    }

    fn result(self, text: &str) -> String {
        match self {
            Self::Tagged => format!("<tool_response>\n{text}\n</tool_response>"),
            Self::Bare => format!("Result: {text}"),
        }
    }
}

pub fn call_opening(name: &str) -> String {
    format!(r#"{{"name": {}, "arguments": "#, Value::from(name))
}

/// In the very words of Qwen's chat template, which the model was trained on.
fn describe(tools: &[ToolSpec]) -> String {
    if tools.is_empty() {
        return String::new();
    }
    let tools: Vec<_> = tools.iter().map(|tool| spaced(&json!({ "type": "function", "function": tool }))).collect();
    format!(
        "\n\n# Tools\n\nYou may call one or more functions to assist with the user query.\n\n\
         You are provided with function signatures within <tools></tools> XML tags:\n<tools>\n{}\n</tools>\n\n\
         For each function call, return a json object with function name and arguments within \
         <tool_call></tool_call> XML tags:\n<tool_call>\n\
         {{\"name\": <function-name>, \"arguments\": <args-json-object>}}\n</tool_call>",
        tools.join("\n")
    )
}

/// JSON with a space after each comma and colon, as models saw it in training.
fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members = members.iter().map(|(key, value)| format!("{}: {}", Value::from(&**key), spaced(value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// A reply as it arrives.
pub struct Incoming {
    dialect: Dialect,
    raw: String,
    /// Everything before this is text, and everything after it a call or perhaps the start of one.
    shown: usize,
}

impl Incoming {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, raw: String::new(), shown: 0 }
    }

    /// Takes more of the reply, and returns the text that is now known to be no part of a call.
    pub fn push(&mut self, more: &str) -> &str {
        self.raw.push_str(more);
        let (start, fresh) = (self.shown, &self.raw[self.shown..]);
        let call = match self.dialect {
            Dialect::Bare => self.raw.starts_with(CALL_SIGN).then_some(0),
            Dialect::Tagged => {
                fresh.find(CALL_OPEN).or_else(|| fresh.rfind('<').filter(|&at| CALL_OPEN.starts_with(&fresh[at..])))
            }
        };
        self.shown += call.unwrap_or(fresh.len());
        &self.raw[start..self.shown]
    }

    /// A call that was cut off is left out.
    pub fn finish(self, complete: bool) -> Said {
        #[derive(Deserialize)]
        struct Written<'a> {
            name: &'a str,
            arguments: &'a RawValue,
        }
        let (text, call) = match self.dialect {
            Dialect::Bare => match self.raw.strip_prefix(CALL_SIGN) {
                Some(call) => ("", Some(call.split_once(' ').unwrap_or((call, "{}")))),
                None => (&*self.raw, None),
            },
            Dialect::Tagged => {
                let (text, call) = self.raw.split_once(CALL_OPEN).unwrap_or((&self.raw, ""));
                let written = call.strip_suffix(CALL_CLOSE).and_then(|json| serde_json::from_str::<Written>(json).ok());
                (text, written.map(|call| (call.name, call.arguments.get())))
            }
        };
        let call = call.filter(|_| complete).map(|(name, arguments)| ToolCall {
            id: format!("call_{:012x}", fastrand::u64(..1 << 48)),
            name: name.into(),
            arguments: arguments.into(),
        });
        Said { text: text.trim_end().into(), calls: call.into_iter().collect(), native: None }
    }
}
