//! Takes a leading `<think>…</think>` out of a reply's text. Anywhere else, the tag is just text.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub(super) struct ThinkFilter {
    state: State,
    /// What may yet turn out to be a tag.
    held: String,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Start,
    Thinking,
    AfterThinking,
    Text,
}

impl ThinkFilter {
    pub fn push(&mut self, piece: &str, text: &mut String) {
        if self.state == State::Text {
            return text.push_str(piece);
        }
        self.held.push_str(piece);
        if self.state == State::Start {
            let start = self.held.trim_start();
            if start.starts_with(OPEN) || start.starts_with(CLOSE) {
                self.state = State::Thinking;
            } else if !OPEN.starts_with(start) && !CLOSE.starts_with(start) {
                return self.flush(text);
            }
        }
        if self.state == State::Thinking {
            let done = match self.held.find(CLOSE) {
                Some(at) => {
                    self.state = State::AfterThinking;
                    at + CLOSE.len()
                }
                None => self.held.floor_char_boundary(self.held.len().saturating_sub(CLOSE.len())),
            };
            self.held.drain(..done);
        }
        if self.state == State::AfterThinking {
            self.held = self.held.trim_start().to_owned();
            if !self.held.is_empty() {
                self.flush(text);
            }
        }
    }

    /// Whether the reply so far is all thinking, or may yet turn out to be.
    pub fn has_withheld(&self) -> bool {
        !self.held.is_empty() || matches!(self.state, State::Thinking | State::AfterThinking)
    }

    /// Lets go of what was held back. Thinking that was never closed stays hidden.
    pub fn flush(&mut self, text: &mut String) {
        if self.state != State::Thinking {
            text.push_str(&self.held);
        }
        *self = Self { state: State::Text, held: String::new() };
    }
}
