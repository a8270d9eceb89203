//! A model's weights, vocabulary and chat template.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr;
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use llama_cpp_sys_2 as sys;
use retinue_protocol::builtin::wire::{Inspection, Turn};

pub type Token = sys::llama_token;

/// llama.cpp gives its reasons only in its log, where the first error is the cause of the rest.
static FIRST_ERROR: Mutex<Option<String>> = Mutex::new(None);

unsafe extern "C" fn log(level: sys::ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == sys::GGML_LOG_LEVEL_ERROR
        && let Ok(mut first) = FIRST_ERROR.lock()
    {
        // SAFETY: llama.cpp passes a C string.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        first.get_or_insert_with(|| text.split_once(": ").map_or(&*text, |(_function, cause)| cause).trim().to_owned());
    }
}

pub fn take_error() -> String {
    FIRST_ERROR.lock().ok().and_then(|mut first| first.take()).unwrap_or_else(|| "no reason given".into())
}

pub fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}

/// Lives as long as the process, so its pointers are always valid.
pub struct Model {
    pub raw: *mut sys::llama_model,
    pub vocab: *const sys::llama_vocab,
    template: &'static CStr,
    /// The tokens that mark turns and the like, with their text.
    controls: Vec<(Token, String)>,
}

impl Model {
    pub fn load(file: &Path, to_run: bool) -> Result<Self> {
        let path = c_path(file)?;
        // SAFETY: `path` outlives the call, and each pointer is checked before use.
        unsafe {
            sys::llama_log_set(Some(log), ptr::null_mut());
            sys::llama_backend_init();
            let mut params = sys::llama_model_default_params();
            params.use_extra_bufts = to_run;
            // A mapped file lies in small pages. Huge ones, which the parent asks for, make writing a tenth faster.
            if to_run && cfg!(target_os = "linux") {
                params.load_mode = sys::LLAMA_LOAD_MODE_NONE;
            }
            // The graphics in Intel Macs are slower than their processors.
            if !to_run || cfg!(target_arch = "x86_64") {
                params.n_gpu_layers = 0;
            }
            let raw = sys::llama_model_load_from_file(path.as_ptr(), params);
            ensure!(!raw.is_null(), "{} cannot be loaded as a GGUF model ({}).", file.display(), take_error());
            let template = sys::llama_model_chat_template(raw, ptr::null());
            ensure!(!template.is_null(), "{} is not a chat model. Choose an “instruct” model.", file.display());
            let vocab = sys::llama_model_get_vocab(raw);
            let mut model = Self { raw, vocab, template: CStr::from_ptr(template), controls: Vec::new() };
            model.controls = (0..model.vocab_size() as Token)
                .filter(|&token| sys::llama_vocab_get_attr(vocab, token) & sys::LLAMA_TOKEN_ATTR_CONTROL != 0)
                .map(|token| (token, String::from_utf8_lossy(&model.piece(token)).into_owned()))
                // Some files count the tags around calls among them, but those must pass as text.
                .filter(|(_, text)| {
                    !text.is_empty() && !text.ends_with("tool_call>") && !text.ends_with("tool_response>")
                })
                .collect();
            Ok(model)
        }
    }

    pub fn vocab_size(&self) -> usize {
        unsafe { sys::llama_vocab_n_tokens(self.vocab) as usize }
    }

    pub fn ends_reply(&self, token: Token) -> bool {
        unsafe { sys::llama_vocab_is_eog(self.vocab, token) }
    }

    /// A recurrent model folds each token into its state for good.
    pub fn can_rewind(&self) -> bool {
        unsafe { !sys::llama_model_is_recurrent(self.raw) && !sys::llama_model_is_hybrid(self.raw) }
    }

    pub fn tokens_never_written(&self) -> impl Iterator<Item = Token> {
        self.controls.iter().map(|&(token, _)| token).filter(|&token| !self.ends_reply(token))
    }

    pub fn piece(&self, token: Token) -> Vec<u8> {
        // SAFETY: the buffer's length goes with it.
        filled(32, |buffer, length| unsafe {
            sys::llama_token_to_piece(self.vocab, token, buffer as *mut c_char, length, 0, true)
        })
    }

    /// The conversation in the model's own format, ready for its reply.
    pub fn prompt(&self, turns: &[Turn]) -> Result<Vec<Token>> {
        let strings = turns
            .iter()
            .map(|turn| Ok((CString::new(&*turn.role)?, CString::new(self.inert(&turn.text))?)))
            .collect::<Result<Vec<_>>>()?;
        let messages: Vec<_> = strings
            .iter()
            .map(|(role, text)| sys::llama_chat_message { role: role.as_ptr(), content: text.as_ptr() })
            .collect();
        // SAFETY: `strings` outlives the call, and the buffer's length goes with it.
        let apply = |buffer: &mut [u8]| unsafe {
            let (start, length) = (buffer.as_mut_ptr().cast(), buffer.len() as i32);
            sys::llama_chat_apply_template(
                self.template.as_ptr(),
                messages.as_ptr(),
                messages.len(),
                true,
                start,
                length,
            )
        };
        let Ok(length) = usize::try_from(apply(&mut [0])) else {
            bail!("Retinue does not know this model's chat format. Qwen, Llama, Gemma, Mistral and Phi models work.")
        };
        let mut text = vec![0; length];
        apply(&mut text);
        let template = self.template.to_string_lossy();
        if template.contains("enable_thinking") && template.contains("<think>") {
            // Thinking aloud takes minutes on a processor.
            text.extend(b"<think>\n\n</think>\n\n");
        }
        let length = i32::try_from(text.len()).context("The request is too long")?;
        // SAFETY: both lengths go with their buffers.
        Ok(filled(text.len() / 2, |tokens, room| unsafe {
            sys::llama_tokenize(self.vocab, text.as_ptr().cast(), length, tokens, room, true, true)
        }))
    }

    /// Breaks up whatever spells a control token, so that a page or file cannot end its turn and speak as another.
    fn inert(&self, text: &str) -> String {
        let mut text = text.replace('\0', "\u{FFFD}");
        for (_, control) in &self.controls {
            if text.contains(control) {
                let (first, rest) = control.split_at(control.ceil_char_boundary(1));
                text = text.replace(control, &format!("{first}\u{200B}{rest}"));
            }
        }
        text
    }
}

/// Calls a function that fills a buffer, or returns minus the length it needs.
fn filled<T: Clone + Default>(guess: usize, fill: impl Fn(*mut T, i32) -> i32) -> Vec<T> {
    let mut buffer = vec![T::default(); guess];
    loop {
        let length = fill(buffer.as_mut_ptr(), buffer.len() as i32);
        buffer.resize(length.unsigned_abs() as usize, T::default());
        if length >= 0 {
            return buffer;
        }
    }
}

pub fn inspect(file: &Path) -> Result<Inspection> {
    let model = Model::load(file, false)?;
    model.prompt(&[Turn { role: "user".into(), text: "Hello".into() }])?;
    // SAFETY: these only read the loaded model.
    unsafe {
        // Rounded up below, since some models have heads wider than their share of the embedding.
        let head = (sys::llama_model_n_embd(model.raw) / sys::llama_model_n_head(model.raw).max(1)) as u64;
        let heads = (sys::llama_model_n_layer(model.raw) * sys::llama_model_n_head_kv(model.raw)) as u64;
        Ok(Inspection {
            parameters: sys::llama_model_n_params(model.raw),
            trained_context_tokens: sys::llama_model_n_ctx_train(model.raw) as u32,
            // A key and a value, at two bytes a number.
            cache_bytes_per_token: heads * head.next_power_of_two() * 4,
            instructions: crate::cpu::instructions().into(),
        })
    }
}
