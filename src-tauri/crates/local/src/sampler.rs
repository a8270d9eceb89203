//! Picks each token of a reply, within its grammar.

use std::ffi::CString;

use anyhow::{Result, ensure};
use llama_cpp_sys_2 as sys;

use crate::model::{Model, Token, take_error};

type Candidate = sys::llama_token_data;

const RANDOM_SEED: u32 = u32::MAX;

struct Stage(*mut sys::llama_sampler);

impl Stage {
    /// Returns the candidate that the stage selects, if it selects at all.
    fn apply(&self, candidates: &mut [Candidate]) -> Option<Candidate> {
        let (data, size) = (candidates.as_mut_ptr(), candidates.len());
        let mut array = sys::llama_token_data_array { data, size, selected: -1, sorted: false };
        // SAFETY: samplers reorder and shorten the array in place.
        unsafe { sys::llama_sampler_apply(self.0, &mut array) };
        candidates.get(usize::try_from(array.selected).ok()?).copied()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        unsafe { sys::llama_sampler_free(self.0) }
    }
}

pub struct Sampler {
    choice: Stage,
    grammar: Option<Stage>,
    never: Vec<Token>,
}

impl Sampler {
    pub fn new(model: &Model, grammar: Option<&str>, temperature: f32) -> Result<Self> {
        let grammar = grammar.map(CString::new).transpose()?;
        // SAFETY: the chain owns what is added to it, and the grammar's text is copied.
        unsafe {
            let choice = Stage(sys::llama_sampler_chain_init(sys::llama_sampler_chain_default_params()));
            for stage in [
                sys::llama_sampler_init_top_k(if temperature > 0.0 { 20 } else { 1 }),
                sys::llama_sampler_init_top_p(0.8, 1),
                sys::llama_sampler_init_temp(temperature),
                sys::llama_sampler_init_dist(RANDOM_SEED),
            ] {
                sys::llama_sampler_chain_add(choice.0, stage);
            }
            let grammar =
                grammar.map(|text| sys::llama_sampler_init_grammar(model.vocab, text.as_ptr(), c"root".as_ptr()));
            ensure!(grammar.is_none_or(|raw| !raw.is_null()), "The tools' grammar is faulty ({}).", take_error());
            Ok(Self { choice, grammar: grammar.map(Stage), never: model.tokens_never_written().collect() })
        }
    }

    /// The token to follow `written`, which is the reply so far.
    pub fn next(&mut self, scores: &[f32], written: &[Token]) -> Result<Token> {
        let candidates = || {
            let mut all: Vec<_> = (0..).zip(scores).map(|(id, &logit)| Candidate { id, logit, p: 0.0 }).collect();
            for &token in &self.never {
                all[token as usize].logit = f32::NEG_INFINITY;
            }
            if let Some(token) = continues_a_loop(written) {
                // Not impossible, in case the grammar allows nothing else.
                all[token as usize].logit -= 100.0;
            }
            all
        };
        let mut chosen = self.choice.apply(&mut candidates());
        if let Some(grammar) = &self.grammar {
            // Checking the whole vocabulary takes longer than the model does, so it is the exception.
            let mut alone = Vec::from_iter(chosen);
            grammar.apply(&mut alone);
            if !alone.iter().any(|candidate| candidate.logit.is_finite()) {
                let mut allowed = candidates();
                grammar.apply(&mut allowed);
                allowed.retain(|candidate| candidate.logit.is_finite());
                chosen = if allowed.is_empty() { None } else { self.choice.apply(&mut allowed) };
            }
        }
        let token = chosen.ok_or_else(|| anyhow::anyhow!("The model has no way to go on with its reply."))?.id;
        if let Some(grammar) = &self.grammar {
            // SAFETY: the grammar allows this token; it would throw for any other.
            unsafe { sys::llama_sampler_accept(grammar.0, token) };
        }
        Ok(token)
    }
}

/// Small models can repeat a passage for ever. Three rounds of it, or more of a short one, are taken for that.
fn continues_a_loop(written: &[Token]) -> Option<Token> {
    (1..=written.len() / 3).find_map(|period| {
        let tail = &written[written.len().checked_sub((period * 3).max(48))?..];
        (tail[period..] == tail[..tail.len() - period]).then(|| tail[tail.len() - period])
    })
}
