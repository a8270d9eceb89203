//! A reply while it streams in.

use retinue_protocol::{
    message::{Finish, Said, ToolCall},
    metering::Usage,
};
use serde_json::{Map, Value, json};

use super::{history, think::ThinkFilter};
use crate::{Reply, tokens};

#[derive(Default)]
pub(crate) struct Draft {
    pub text: String,
    pub usage: Option<Usage>,
    pub usd: Option<f64>,
    /// An estimate of all output so far, reasoning and arguments included.
    pub written_tokens: u64,
    /// Whether the stream's last event has come.
    pub terminated: bool,
    pub(super) written_bytes: usize,
    pub(super) finish: Option<Finish>,
    /// Output went on after a finish reason, as from proxies that put `stop` on every chunk. Only the terminator counts.
    pub(super) finish_is_noise: bool,
    /// The finish reason came with output or before any, so it may be the first of many such.
    pub(super) finish_is_doubtful: bool,
    pub(super) calls: Vec<DraftCall>,
    /// Reasoning that goes back as fields of the assistant's message.
    pub(super) fields: Map<String, Value>,
    /// The reply's blocks in order, for the formats that want them back so.
    pub(super) parts: Vec<DraftPart>,
    think: ThinkFilter,
}

#[derive(Default)]
pub(super) struct DraftCall {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
    /// Gemini's thought signature.
    pub extra: Option<Value>,
}

pub(super) enum DraftPart {
    Reasoning(Value),
    /// The text from this offset up to the next text part.
    Text {
        start: usize,
        phase: Option<String>,
    },
    Call(usize),
}

impl Draft {
    pub(super) fn count(&mut self, output: &str) {
        self.written_tokens += tokens::of_text(output);
        self.written_bytes += output.len();
    }

    pub(super) fn say(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.count(piece);
            self.think.push(piece, &mut self.text);
        }
    }

    /// Starts a block of text, as a new paragraph.
    pub(super) fn start_text(&mut self, phase: Option<String>) {
        if !self.text.is_empty() && !self.text.ends_with(char::is_whitespace) {
            self.text.push_str("\n\n");
        }
        self.parts.push(DraftPart::Text { start: self.text.len(), phase });
    }

    pub(super) fn start_call(&mut self, call: DraftCall) {
        self.count(&call.name);
        self.parts.push(DraftPart::Call(self.calls.len()));
        self.calls.push(call);
    }

    pub(super) fn reason(&mut self, field: &str, piece: &str) {
        self.count(piece);
        match self.fields.get_mut(field) {
            Some(Value::String(reasoning)) => reasoning.push_str(piece),
            _ => drop(self.fields.insert(field.to_owned(), piece.into())),
        }
    }

    /// A later `stop` does not take back a `length` or a refusal.
    pub(super) fn finish(&mut self, finish: Finish) {
        if self.finish.is_none_or(|earlier| earlier == Finish::Complete) {
            self.finish = Some(finish);
        }
    }

    pub(super) fn is_whole(&self, closed_cleanly: bool) -> bool {
        let certain = closed_cleanly || !self.finish_is_doubtful || self.usage.is_some();
        self.terminated || self.finish.is_some() && !self.finish_is_noise && certain
    }

    pub(super) fn holds_text(&self) -> bool {
        self.think.has_withheld()
    }

    pub(super) fn flush(&mut self) {
        self.think.flush(&mut self.text);
    }

    /// `origin` marks the reasoning as this provider's and model's, since no other can use it.
    pub fn into_reply(mut self, origin: &str) -> Reply {
        let finish = self.finish.unwrap_or(Finish::Complete);
        let mut calls: Vec<ToolCall> = Vec::new();
        let mut extras = Map::new();
        let mut ids = Vec::new();
        for mut call in std::mem::take(&mut self.calls) {
            let blank = call.arguments.trim().is_empty();
            let usable = match finish {
                Finish::Complete => !(call.name.is_empty() && blank),
                Finish::Length => history::as_object(&call.arguments).is_some(),
                Finish::Refused => false,
            };
            if call.id.is_empty() || calls.iter().any(|earlier| earlier.id == call.id) {
                call.id = format!("call_{:016x}", fastrand::u64(..));
            }
            ids.push(call.id.clone());
            if usable {
                extras.extend(call.extra.map(|extra| (call.id.clone(), extra)));
                calls.push(ToolCall {
                    id: call.id,
                    name: call.name,
                    arguments: if blank { "{}".into() } else { call.arguments },
                });
            }
        }

        let mut native = std::mem::take(&mut self.fields);
        native.extend((!extras.is_empty()).then(|| ("extra_content".to_owned(), extras.into())));
        let notable =
            |part: &DraftPart| matches!(part, DraftPart::Reasoning(_) | DraftPart::Text { phase: Some(_), .. });
        if self.parts.iter().any(notable) {
            native.insert("parts".into(), self.stored_parts(&ids).into());
        }
        let native = (!native.is_empty()).then(|| {
            native.insert("origin".into(), origin.into());
            native.into()
        });
        Reply { said: Said { text: self.text, calls, native }, finish }
    }

    fn stored_parts(&mut self, ids: &[String]) -> Vec<Value> {
        let mut end = self.text.len();
        let stored = |part| match part {
            DraftPart::Reasoning(block) => json!({"reasoning": block}),
            DraftPart::Call(index) => json!({"call": ids[index]}),
            DraftPart::Text { start, phase } => {
                json!({"start": start, "end": std::mem::replace(&mut end, start), "phase": phase})
            }
        };
        let mut parts: Vec<_> = self.parts.drain(..).rev().map(stored).collect();
        parts.reverse();
        parts
    }
}

/// Appends to a string field of a block that streams in pieces.
pub(super) fn append(block: &mut Value, field: &str, piece: &str) {
    match block.get_mut(field) {
        Some(Value::String(text)) => text.push_str(piece),
        _ => block[field] = piece.into(),
    }
}
