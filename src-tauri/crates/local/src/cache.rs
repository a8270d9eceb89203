//! Prefix reuse. The context holds one conversation; those that it held before wait on a shelf.

use std::collections::VecDeque;
use std::path::PathBuf;

use crate::context::{Context, Snapshot};
use crate::model::Token;
use crate::warm_start;

/// Fewer tokens than this are quicker to read again than to keep.
const WORTH_KEEPING: usize = 48;

pub struct Cache {
    pub context: Context,
    /// Oldest first. It holds no more tokens than the context can.
    shelf: VecDeque<Snapshot>,
    warm_start: Option<PathBuf>,
    warm_tokens: Vec<Token>,
}

pub fn shared_length(a: &[Token], b: &[Token]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

impl Cache {
    pub fn new(mut context: Context, warm_start: Option<PathBuf>) -> Self {
        if let Some(snapshot) = warm_start.as_deref().and_then(warm_start::load) {
            context.restore(&snapshot);
        }
        Self { warm_tokens: context.tokens().to_vec(), context, shelf: VecDeque::new(), warm_start }
    }

    /// Makes the context hold as long a prefix of `wanted` as has been read before, and returns its length.
    pub fn recall(&mut self, wanted: &[Token]) -> usize {
        let live = shared_length(self.context.tokens(), wanted);
        let shelved = self.shelf.iter().map(|snapshot| shared_length(&snapshot.tokens, wanted)).enumerate();
        let better = shelved.max_by_key(|&(_, length)| length).filter(|&(_, length)| length > live);
        let taken = better.and_then(|(index, length)| Some((self.shelf.remove(index)?, length)));

        if self.context.tokens().len() - live >= WORTH_KEEPING && !self.is_shelved(self.context.tokens()) {
            self.shelve(self.context.snapshot());
        }
        if let Some((snapshot, length)) = taken {
            self.context.restore(&snapshot);
            if snapshot.tokens.len() - length >= WORTH_KEEPING {
                self.shelve(snapshot);
            }
        }
        self.context.rewind(shared_length(self.context.tokens(), wanted));
        self.context.tokens().len()
    }

    fn is_shelved(&self, tokens: &[Token]) -> bool {
        self.shelf.iter().any(|snapshot| snapshot.tokens.starts_with(tokens))
    }

    fn shelve(&mut self, snapshot: Snapshot) {
        self.shelf.retain(|old| old.tokens.len() - shared_length(&old.tokens, &snapshot.tokens) >= WORTH_KEEPING);
        self.shelf.push_back(snapshot);
        while self.shelf.iter().map(|snapshot| snapshot.tokens.len()).sum::<usize>() > self.context.capacity() {
            self.shelf.pop_front();
        }
    }

    /// Keeps what the context holds for the next run, unless the file has it already.
    pub fn keep_warm(&mut self) {
        let tokens = self.context.tokens();
        if let Some(file) = &self.warm_start
            && tokens != self.warm_tokens
            // A full disk costs only a slower start.
            && warm_start::save(file, &self.context.snapshot()).is_ok()
        {
            self.warm_tokens = tokens.to_vec();
        }
    }
}
