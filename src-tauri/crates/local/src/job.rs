//! One request, done a step at a time so that another can go first between any two steps.

use std::time::Instant;

use anyhow::Result;
use retinue_protocol::builtin::wire::{Generate, News, Tally};

use crate::cache::{Cache, shared_length};
use crate::context::{BATCH_TOKENS, MAX_PREDICTIONS};
use crate::model::{Model, Token};
use crate::sampler::Sampler;

/// A request that leaves less room than this for its reply overflows.
const MIN_REPLY_TOKENS: usize = 64;
/// How many tokens must match an earlier passage before the rest of that passage is taken as a guess.
const GUESS_AFTER: usize = 4;

pub struct Job {
    pub id: u64,
    pub urgent: bool,
    /// The prompt, then the reply so far.
    tokens: Vec<Token>,
    lasting_tokens: usize,
    max_tokens: usize,
    sampler: Sampler,
    tally: Tally,
}

impl Job {
    pub fn new(model: &Model, capacity: usize, order: &Generate) -> Result<Self, News> {
        let failed = |error: anyhow::Error| News::Failed(error.to_string());
        let tokens = model.prompt(&order.turns).map_err(failed)?;
        let input = tokens.len();
        if input + MIN_REPLY_TOKENS > capacity {
            return Err(News::Overflow { tokens: input, limit: capacity });
        }
        let lasting_tokens = match order.turns.get(..order.lasting_turns) {
            None | Some([]) => 0,
            Some(lasting) => shared_length(&tokens[..input - 1], &model.prompt(lasting).map_err(failed)?),
        };
        Ok(Self {
            id: order.id,
            urgent: order.urgent,
            tokens,
            lasting_tokens,
            max_tokens: (order.max_tokens as usize).min(capacity - input),
            sampler: Sampler::new(model, order).map_err(failed)?,
            tally: Tally { input, reused: input, ..Tally::default() },
        })
    }

    /// Reads one batch and says what came of it. True once the job is over.
    pub fn step(&mut self, model: &Model, cache: &mut Cache, mut tell: impl FnMut(News)) -> Result<bool> {
        let (started, writing) = (Instant::now(), self.tally.output > 0);
        let over = self.advance(model, cache, &mut tell)?;
        let clock = if writing { &mut self.tally.writing_seconds } else { &mut self.tally.reading_seconds };
        *clock += started.elapsed().as_secs_f64();
        if over {
            tell(News::Done(self.tally.clone()));
        }
        Ok(over)
    }

    fn advance(&mut self, model: &Model, cache: &mut Cache, tell: &mut impl FnMut(News)) -> Result<bool> {
        // The last token is always read afresh, for its prediction.
        let known = cache.recall(&self.tokens[..self.tokens.len() - 1]);
        self.tally.reused = self.tally.reused.min(known);

        let goal = if known < self.lasting_tokens { self.lasting_tokens } else { self.tokens.len() };
        let end = goal.min(known + BATCH_TOKENS);
        let mut batch = self.tokens[known..end].to_vec();
        if end < self.tokens.len() {
            if cache.context.read(&batch, 0)? && end == self.lasting_tokens {
                cache.keep_warm();
            }
            return Ok(false);
        }

        let last = batch.len() - 1;
        if last == 0 && self.tally.output > 0 && model.can_rewind() {
            batch.extend(guess(&self.tokens).iter().take(self.max_tokens - self.tally.output - 1));
        }
        if !cache.context.read(&batch, batch.len() - last)? {
            return Ok(false);
        }
        for index in last..batch.len() {
            let (token, text) = self.sampler.next(model, cache.context.prediction(index))?;
            self.tally.output += 1;
            if model.ends_reply(token) {
                self.tally.complete = true;
                return Ok(true);
            }
            self.tokens.push(token);
            tell(News::Text(text));
            if batch.get(index + 1) != Some(&token) {
                break;
            }
        }
        Ok(self.tally.output >= self.max_tokens)
    }
}

/// What followed the last few tokens when they last occurred. Calls, paths and quotations repeat earlier text, and
/// checking several guessed tokens in one batch costs much less than predicting them in turn.
fn guess(tokens: &[Token]) -> &[Token] {
    let earlier = &tokens[..tokens.len() - 1];
    // A longer match earns a longer guess.
    for (matched, length) in [(GUESS_AFTER * 2, MAX_PREDICTIONS - 1), (GUESS_AFTER, 3)] {
        let Some(start) = tokens.len().checked_sub(matched) else { continue };
        if let Some(found) = earlier.windows(matched).rposition(|window| window == &tokens[start..]) {
            let rest = &tokens[found + matched..];
            return &rest[..length.min(rest.len())];
        }
    }
    &[]
}
