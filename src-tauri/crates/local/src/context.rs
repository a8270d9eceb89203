//! The one sequence of tokens that the model has read, and what it would say next.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr, slice};

use anyhow::{Result, bail, ensure};
use llama_cpp_sys_2 as sys;
use retinue_protocol::builtin::wire::Load;

use crate::model::{Model, Token, take_error};

/// A processor gains nothing from larger batches, and a slow one would give no sign of life for minutes.
pub const BATCH_TOKENS: usize = if cfg!(all(target_os = "macos", target_arch = "aarch64")) { 512 } else { 128 };
/// The most tokens of one batch that can have their predictions read.
pub const MAX_PREDICTIONS: usize = 8;

/// Set from another thread to cut short the batch being read.
pub static INTERRUPT: AtomicBool = AtomicBool::new(false);

unsafe extern "C" fn interrupted(_: *mut c_void) -> bool {
    INTERRUPT.load(Ordering::Relaxed)
}

/// Lives as long as the process, so its pointers are always valid.
pub struct Context {
    raw: *mut sys::llama_context,
    batch: sys::llama_batch,
    vocab_size: usize,
    tokens: Vec<Token>,
}

pub struct Snapshot {
    pub tokens: Vec<Token>,
    pub state: Vec<u8>,
}

impl Context {
    pub fn new(model: &Model, load: &Load) -> Result<Self> {
        let threads = load.threads.clamp(1, 256) as i32;
        // SAFETY: the model outlives the context, which is checked before use.
        unsafe {
            let mut params = sys::llama_context_default_params();
            params.n_ctx = load.context_tokens;
            (params.n_batch, params.n_ubatch) = (BATCH_TOKENS as u32, BATCH_TOKENS as u32);
            params.n_outputs_max = MAX_PREDICTIONS as u32;
            (params.n_threads, params.n_threads_batch) = (threads, threads);
            params.abort_callback = Some(interrupted);
            let raw = sys::llama_init_from_model(model.raw, params);
            ensure!(!raw.is_null(), "There is not enough memory for the model ({}).", take_error());
            sys::llama_attach_threadpool(raw, thread_pool(threads), ptr::null_mut());
            let batch = sys::llama_batch_init(BATCH_TOKENS as i32, 0, 1);
            Ok(Self { raw, batch, vocab_size: model.vocab_size(), tokens: Vec::new() })
        }
    }

    pub fn capacity(&self) -> usize {
        unsafe { sys::llama_n_ctx(self.raw) as usize }
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// Reads more tokens, and predicts what follows each of the last `predictions`. False if it was interrupted.
    pub fn read(&mut self, tokens: &[Token], predictions: usize) -> Result<bool> {
        assert!(tokens.len() <= BATCH_TOKENS && predictions <= MAX_PREDICTIONS);
        self.batch.n_tokens = tokens.len() as i32;
        // SAFETY: the batch has room for BATCH_TOKENS, with one sequence each.
        let outcome = unsafe {
            for (index, &token) in tokens.iter().enumerate() {
                *self.batch.token.add(index) = token;
                *self.batch.pos.add(index) = (self.tokens.len() + index) as i32;
                *self.batch.n_seq_id.add(index) = 1;
                **self.batch.seq_id.add(index) = 0;
                *self.batch.logits.add(index) = i8::from(index + predictions >= tokens.len());
            }
            sys::llama_decode(self.raw, self.batch)
        };
        if outcome == 0 {
            self.tokens.extend(tokens);
            return Ok(true);
        }
        self.rewind(self.tokens.len());
        let cause = take_error();
        if outcome != 2 {
            bail!("llama.cpp could not read the request ({cause}).");
        }
        Ok(false)
    }

    /// A score for each token that could follow the last batch's token at `index`.
    pub fn prediction(&self, index: usize) -> &[f32] {
        // SAFETY: a row has a score for every token, and stays until the next `read`.
        unsafe {
            let row = sys::llama_get_logits_ith(self.raw, index as i32);
            assert!(!row.is_null(), "no prediction was asked for at {index}");
            slice::from_raw_parts(row, self.vocab_size)
        }
    }

    /// Forgets all but the first `length` tokens, or everything if this model cannot do that.
    pub fn rewind(&mut self, length: usize) {
        self.tokens.truncate(length);
        unsafe {
            let memory = sys::llama_get_memory(self.raw);
            // A restored sliding window lacks the tokens that had slid out of it.
            let whole = sys::llama_memory_seq_pos_min(memory, 0) <= 0
                || sys::llama_memory_seq_pos_max(memory, 0) < length as i32;
            if !whole || !sys::llama_memory_seq_rm(memory, 0, length as i32, -1) {
                sys::llama_memory_clear(memory, false);
                self.tokens.clear();
            }
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        // SAFETY: the buffer's length goes with it.
        unsafe {
            let mut state = vec![0; sys::llama_state_seq_get_size(self.raw, 0)];
            sys::llama_state_seq_get_data(self.raw, state.as_mut_ptr(), state.len(), 0);
            Snapshot { tokens: self.tokens.clone(), state }
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.rewind(0);
        // SAFETY: the buffer's length goes with it.
        if unsafe { sys::llama_state_seq_set_data(self.raw, snapshot.state.as_ptr(), snapshot.state.len(), 0) } > 0 {
            self.tokens.clone_from(&snapshot.tokens);
        } else {
            take_error();
            self.rewind(0);
        }
    }
}

/// Without a pool of its own, llama.cpp starts new threads for every token.
unsafe fn thread_pool(threads: i32) -> sys::ggml_threadpool_t {
    type New = unsafe extern "C" fn(*mut sys::ggml_threadpool_params) -> sys::ggml_threadpool_t;
    // SAFETY: every CPU backend offers this function, with this signature.
    unsafe {
        let backend =
            sys::ggml_backend_dev_backend_reg(sys::ggml_backend_dev_by_type(sys::GGML_BACKEND_DEVICE_TYPE_CPU));
        let address = sys::ggml_backend_reg_get_proc_address(backend, c"ggml_threadpool_new".as_ptr());
        mem::transmute::<*mut c_void, New>(address)(&mut sys::ggml_threadpool_params_default(threads))
    }
}
