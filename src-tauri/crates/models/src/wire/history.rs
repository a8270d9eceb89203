//! A transcript, put in the order that every provider demands: each call, then straight away its result.

use std::{borrow::Cow, sync::Arc};

use retinue_protocol::message::{Message, Said, ToolCall};
use serde_json::{Value, value::RawValue};

use crate::{
    Request,
    pictures::{Picture, Pictures},
};

/// Providers refuse empty text.
const NOTHING: &str = "(empty)";

pub(crate) enum Step<'a> {
    User { text: Cow<'a, str>, pictures: Vec<Arc<Picture>> },
    Assistant(Turn<'a>),
}

pub(crate) struct Turn<'a> {
    pub text: &'a str,
    pub calls: Vec<Answered<'a>>,
    /// Its reasoning, if that came from the model that is now being asked.
    pub native: Option<&'a Value>,
}

pub(crate) struct Answered<'a> {
    pub call: &'a ToolCall,
    pub result: &'a str,
    pub is_error: bool,
}

pub(super) enum Part<'a> {
    Reasoning(&'a Value),
    Text { text: &'a str, phase: Option<&'a str> },
    Call(usize),
}

pub(crate) async fn steps<'a>(
    request: &'a Request,
    origin: Option<&str>,
    store: &Pictures,
    sees: bool,
) -> Vec<Step<'a>> {
    let mut steps = Vec::with_capacity(request.messages.len());
    let mut last: Option<&Said> = None;
    let pictures_in = |message: &Message| if let Message::User { images, .. } = message { images.len() } else { 0 };
    let picture_count = request.messages.iter().map(|message| pictures_in(message)).sum();
    for (at, message) in request.messages.iter().enumerate() {
        match &**message {
            Message::User { text, images } => {
                let (mut text, mut pictures) = (Cow::from(text), Vec::new());
                for path in images {
                    match if sees { store.load(path, picture_count).await } else { None } {
                        Some(picture) => pictures.push(picture),
                        None => {
                            let name = path.file_name().unwrap_or_default().display();
                            let why = if sees { "it could not be read" } else { "this model cannot see pictures" };
                            *text.to_mut() +=
                                &format!("\n\n[The picture {name} was attached, but {why}. Say so if it matters.]");
                        }
                    }
                }
                steps.push(Step::User { text: if text.trim().is_empty() { NOTHING.into() } else { text }, pictures });
            }
            Message::Assistant(said) => {
                last = Some(said);
                steps.push(Step::Assistant(Turn::new(said, &request.messages[at + 1..], origin)));
            }
            Message::Tool(result) if last.is_some_and(|said| said.calls.iter().any(|call| call.id == result.call)) => {}
            Message::Tool(result) => {
                let text = format!("[The result of an earlier tool call]\n{}", result.text);
                steps.push(Step::User { text: text.into(), pictures: Vec::new() });
            }
        }
    }
    steps
}

impl<'a> Turn<'a> {
    fn new(said: &'a Said, later: &'a [Arc<Message>], origin: Option<&str>) -> Self {
        let answered = |call: &'a ToolCall| {
            let mut before_next_reply = later.iter().take_while(|message| !matches!(***message, Message::Assistant(_)));
            let result = before_next_reply.find_map(|message| match &**message {
                Message::Tool(result) if result.call == call.id => Some(result),
                _ => None,
            });
            match result {
                Some(result) if result.text.trim().is_empty() => {
                    Answered { call, result: NOTHING, is_error: result.is_error }
                }
                Some(result) => Answered { call, result: &result.text, is_error: result.is_error },
                None => {
                    Answered { call, result: "This call was interrupted, and its outcome is unknown.", is_error: true }
                }
            }
        };
        Self {
            text: if said.text.trim().is_empty() && said.calls.is_empty() { NOTHING } else { &said.text },
            calls: said.calls.iter().map(answered).collect(),
            native: said.native.as_ref().filter(|native| origin.is_some() && native["origin"].as_str() == origin),
        }
    }

    pub(super) fn field(&self, name: &str) -> Option<&'a Value> {
        self.native?.get(name)
    }

    /// The reply's blocks in the order in which they came. If the stored order no longer fits it, they go without reasoning.
    pub(super) fn parts(&self) -> Vec<Part<'a>> {
        let plain = || {
            let calls = (0..self.calls.len()).map(Part::Call);
            std::iter::once(Part::Text { text: self.text, phase: None }).chain(calls).collect()
        };
        let mut parts = self.stored_parts().unwrap_or_else(plain);
        parts.retain(|part| !matches!(part, Part::Text { text, .. } if text.trim().is_empty()));
        // Reasoning that led to nothing is refused.
        while parts.pop_if(|part| matches!(part, Part::Reasoning(_))).is_some() {}
        parts
    }

    fn stored_parts(&self) -> Option<Vec<Part<'a>>> {
        let (mut parts, mut text_bytes, mut calls) = (Vec::new(), 0, 0);
        for stored in self.field("parts")?.as_array()? {
            if let Some(block) = stored.get("reasoning") {
                parts.push(Part::Reasoning(block));
            } else if let Some(id) = stored["call"].as_str() {
                let index = self.calls.iter().position(|answered| answered.call.id == id);
                calls += usize::from(index.is_some());
                parts.extend(index.map(Part::Call));
            } else {
                let text = self.text.get(stored["start"].as_u64()? as usize..stored["end"].as_u64()? as usize)?;
                text_bytes += text.len();
                parts.push(Part::Text { text, phase: stored["phase"].as_str() });
            }
        }
        (text_bytes == self.text.len() && calls == self.calls.len()).then_some(parts)
    }
}

impl<'a> Answered<'a> {
    /// The arguments as the model wrote them, unless they were malformed, which would get the whole request refused.
    pub(super) fn arguments(&self) -> &'a RawValue {
        as_object(&self.call.arguments).or_else(|| as_object("{}")).expect("{} is an object")
    }
}

pub(super) fn as_object(json: &str) -> Option<&RawValue> {
    serde_json::from_str::<&RawValue>(json).ok().filter(|value| value.get().starts_with('{'))
}
