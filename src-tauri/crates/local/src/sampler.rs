//! Picks each token of a reply, within its grammar.

use std::ffi::CString;
use std::ptr;

use anyhow::{Context, Result, ensure};
use llama_cpp_sys_2 as sys;
use retinue_protocol::builtin::wire::Generate;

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
    /// The first bytes of a character that a later token completes.
    unfinished: Vec<u8>,
}

impl Sampler {
    pub fn new(model: &Model, order: &Generate) -> Result<Self> {
        let (grammar, temperature) = (order.grammar.as_deref(), order.temperature);
        let grammar = grammar.map(CString::new).transpose()?;
        // SAFETY: the chain owns what is added to it, and the grammar's text is copied.
        unsafe {
            let choice = Stage(sys::llama_sampler_chain_init(sys::llama_sampler_chain_default_params()));
            if order.avoids_repeats {
                // The longer a passage of this reply has been repeating, the less likely it is to go on.
                let (strength, growth, free_tokens, window) = (0.8, 1.75, 3, order.max_tokens as i32);
                let stage =
                    sys::llama_sampler_init_dry(model.vocab, strength, growth, free_tokens, window, ptr::null_mut(), 0);
                sys::llama_sampler_chain_add(choice.0, stage);
            }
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
            Ok(Self {
                choice,
                grammar: grammar.map(Stage),
                never: model.tokens_never_written().collect(),
                unfinished: Vec::new(),
            })
        }
    }

    /// The next token, and the characters that it completes.
    pub fn next(&mut self, model: &Model, scores: &[f32]) -> Result<(Token, String)> {
        let candidates = || {
            let mut all: Vec<_> = (0..).zip(scores).map(|(id, &logit)| Candidate { id, logit, p: 0.0 }).collect();
            for &token in &self.never {
                all[token as usize].logit = f32::NEG_INFINITY;
            }
            all
        };
        // Checking the whole vocabulary takes longer than the model does, so it is the exception.
        let favourite = Vec::from_iter(self.choice.apply(&mut candidates()));
        let chosen = self.allowed(model, favourite).pop().or_else(|| {
            let mut allowed = self.allowed(model, candidates());
            if allowed.is_empty() { None } else { self.choice.apply(&mut allowed) }
        });
        let token = chosen.context("The model has no way to go on with its reply.")?.id;
        for stage in self.grammar.iter().chain([&self.choice]) {
            // SAFETY: the grammar allows this token; it would throw for any other.
            unsafe { sys::llama_sampler_accept(stage.0, token) };
        }
        self.unfinished.extend(model.piece(token));
        let whole = self.unfinished.utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned();
        self.unfinished.drain(..whole.len());
        Ok((token, whole))
    }

    fn allowed(&self, model: &Model, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        if let Some(grammar) = &self.grammar {
            grammar.apply(&mut candidates);
        }
        // llama.cpp's grammars let through bytes that are not UTF-8.
        let is_text = |token| {
            let bytes = [&self.unfinished[..], &model.piece(token)].concat();
            str::from_utf8(&bytes).err().and_then(|error| error.error_len()).is_none()
        };
        candidates.retain(|candidate| candidate.logit.is_finite() && is_text(candidate.id));
        candidates
    }
}
