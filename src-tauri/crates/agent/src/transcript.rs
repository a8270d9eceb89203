use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use retinue_protocol::message::{Entry, Finish, Message, Prefix, ToolCall, ToolResult};

/// An agent's context, and where its work stands.
#[derive(Default)]
pub struct Transcript {
    prefix: Arc<Prefix>,
    messages: Vec<Arc<Message>>,
    /// Where the next entry goes.
    position: i64,
    unsaved: Vec<Entry>,
    /// The latest reply, until something else is said to the model.
    pub(crate) reply: Option<Latest>,
    /// The call that was answered last, if it is the last thing before the latest reply.
    previous_call: Option<ToolCall>,
    in_progress: bool,
    pub(crate) turns: u32,
    /// The latest call and its result, hashed, and how many times in a row they have come.
    pub(crate) repeats: (u64, u32),
}

pub(crate) struct Latest {
    pub position: i64,
    pub finish: Finish,
    /// The reply's text, if it made no call.
    pub spoken: Option<String>,
    /// Calls with no result yet, each with its place in the reply.
    pub open: Vec<(usize, ToolCall)>,
    pub started: Option<String>,
}

impl Transcript {
    /// Reads stored entries back, the first of them at `position`.
    pub fn load(position: i64, entries: Vec<Entry>) -> Self {
        let mut transcript = Self { position, ..Self::default() };
        entries.into_iter().for_each(|entry| transcript.apply(entry));
        transcript
    }

    pub fn prefix(&self) -> &Arc<Prefix> {
        &self.prefix
    }

    pub fn messages(&self) -> &[Arc<Message>] {
        &self.messages
    }

    pub fn position(&self) -> i64 {
        self.position
    }

    /// Whether there is an attempt or turn that has not ended.
    pub fn in_progress(&self) -> bool {
        self.in_progress
    }

    pub fn previous_call(&self) -> Option<&ToolCall> {
        self.previous_call.as_ref()
    }

    /// Whether all that is left of the latest reply would end the work: no call, or only calls that `ends` it.
    pub fn is_concluding(&self, ends: impl Fn(&ToolCall) -> bool) -> bool {
        let only_ends = |reply: &Latest| !reply.open.is_empty() && reply.open.iter().all(|(_, call)| ends(call));
        self.reply.as_ref().is_some_and(|reply| reply.spoken.is_some() || only_ends(reply))
    }

    /// Work that is in progress keeps the prefix that it started with.
    pub fn offer_prefix(&mut self, prefix: Prefix) {
        if !self.in_progress && *self.prefix != prefix {
            self.push(Entry::Prefix(prefix));
        }
    }

    pub fn push(&mut self, entry: Entry) {
        self.unsaved.push(entry.clone());
        self.apply(entry);
    }

    /// Ends the attempt or turn. Providers refuse a call with no result, so each open one gets `note`.
    pub fn close(&mut self, note: &str) {
        let open = self.reply.iter().flat_map(|reply| &reply.open).map(|(_, call)| call.id.clone());
        for call in open.collect::<Vec<_>>() {
            self.push(Entry::Result(ToolResult { call, text: note.to_owned(), is_error: false }));
        }
        self.push(Entry::Ended);
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// The entries to store, and the position of the first.
    pub fn take_unsaved(&mut self) -> (i64, Vec<Entry>) {
        (self.position - self.unsaved.len() as i64, std::mem::take(&mut self.unsaved))
    }

    fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Prefix(prefix) => self.prefix = Arc::new(prefix),
            Entry::Input { message } => {
                (self.reply, self.previous_call, self.in_progress) = (None, None, true);
                self.repeats = (0, 0);
                self.messages.push(Arc::new(message));
            }
            Entry::Reply { said, finish } => {
                let open: Vec<_> = said.calls.iter().cloned().enumerate().collect();
                let spoken = open.is_empty().then(|| said.text.clone());
                self.reply = Some(Latest { position: self.position, finish, spoken, open, started: None });
                self.turns += 1;
                // Providers refuse an empty message in the history.
                if !said.calls.is_empty() || !said.text.trim().is_empty() {
                    self.messages.push(Arc::new(Message::Assistant(said)));
                }
            }
            Entry::Started { call } => self.reply.iter_mut().for_each(|reply| reply.started = Some(call.clone())),
            Entry::Result(result) => {
                self.answer(&result);
                self.messages.push(Arc::new(Message::Tool(result)));
            }
            Entry::Compacted { prefix, messages } => {
                (self.prefix, self.in_progress) = (Arc::new(prefix), true);
                self.messages = messages.into_iter().map(Arc::new).collect();
            }
            Entry::Ended => {
                (self.reply, self.previous_call, self.in_progress) = (None, None, false);
                (self.turns, self.repeats) = (0, (0, 0));
            }
        }
        self.position += 1;
    }

    fn answer(&mut self, result: &ToolResult) {
        let Some(reply) = &mut self.reply else { return };
        let Some(index) = reply.open.iter().position(|(_, call)| call.id == result.call) else { return };
        let (_, call) = reply.open.remove(index);
        reply.started = None;
        let mut hasher = DefaultHasher::new();
        (&call.name, &call.arguments, &result.text).hash(&mut hasher);
        let hash = hasher.finish();
        self.repeats = (hash, if hash == self.repeats.0 { self.repeats.1 + 1 } else { 1 });
        self.previous_call = Some(call);
    }
}
