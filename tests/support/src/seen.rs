//! A request, as the scripted model received it.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use crate::Gate;

#[derive(Clone, Debug)]
pub struct Seen {
    /// Its place among this server's requests, from 0.
    pub index: usize,
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    /// The body, byte for byte.
    pub raw: Arc<str>,
    pub body: Arc<Value>,
    pub(crate) dropped: Gate,
}

impl Seen {
    /// Only the assistant is offered `delegate`.
    pub fn is_assistant(&self) -> bool {
        self.tool_names().contains(&"delegate")
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    pub fn system(&self) -> &str {
        self.texts_of("system").next().unwrap_or_default()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        items(&self.body["tools"]).iter().filter_map(|tool| tool["function"]["name"].as_str()).collect()
    }

    /// Every message, the system prompt included.
    pub fn messages(&self) -> &[Value] {
        items(&self.body["messages"])
    }

    /// The first user message.
    pub fn brief(&self) -> &str {
        self.texts_of("user").next().unwrap_or_default()
    }

    /// The text of the last message, whoever it is from.
    pub fn last_text(&self) -> &str {
        self.messages().last().map(text).unwrap_or_default()
    }

    /// How many times the model has replied so far.
    pub fn replies(&self) -> usize {
        self.texts_of("assistant").count()
    }

    pub fn tool_results(&self) -> Vec<&str> {
        self.texts_of("tool").collect()
    }

    /// Whether any string of the request holds this text.
    pub fn contains(&self, needle: &str) -> bool {
        let quoted = Value::from(needle).to_string();
        self.raw.contains(needle) || self.raw.contains(&quoted[1..quoted.len() - 1])
    }

    /// Whether the client hung up before the reply ended.
    pub fn is_dropped(&self) -> bool {
        self.dropped.is_open()
    }

    /// Waits for the client to hang up before the reply has ended.
    pub async fn dropped(&self) {
        let waited = tokio::time::timeout(crate::PATIENCE, self.dropped.wait()).await;
        waited.unwrap_or_else(|_| panic!("the client never dropped request {}", self.index));
    }

    fn texts_of<'a>(&'a self, role: &'a str) -> impl Iterator<Item = &'a str> {
        self.messages().iter().filter(move |message| message["role"] == role).map(text)
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(message: &Value) -> &str {
    let content = &message["content"];
    content.as_str().or_else(|| items(content).iter().find_map(|part| part["text"].as_str())).unwrap_or_default()
}
