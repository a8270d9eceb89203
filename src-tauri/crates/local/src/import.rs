//! Turns a SmolLM2 model, published as safetensors, into a GGUF file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use llama_cpp_sys_2 as sys;
use retinue_protocol::builtin::wire::Import;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::gguf::{Layout, Value, Writer};

const CHAT_TEMPLATE: &str = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}\
                             {% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}";
/// The 4-bit and 6-bit formats, which run about twice as fast as the 8-bit one, need rows in blocks of this length.
const K_BLOCK: u32 = 256;
const NORMAL_TOKEN: i32 = 1;
const CONTROL_TOKEN: i32 = 3;

/// Each layer's tensors, as published and as llama.cpp names them.
const LAYER: [(&str, &str); 9] = [
    ("input_layernorm", "attn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("post_attention_layernorm", "ffn_norm"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

#[derive(Deserialize)]
struct Config {
    bos_token_id: u32,
    eos_token_id: u32,
    hidden_size: u32,
    intermediate_size: u32,
    max_position_embeddings: u32,
    num_attention_heads: u32,
    num_hidden_layers: u32,
    num_key_value_heads: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    vocab_size: u32,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<AddedToken>,
    model: BytePairs,
}

#[derive(Deserialize)]
struct AddedToken {
    id: usize,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct BytePairs {
    vocab: HashMap<String, usize>,
    merges: Vec<String>,
}

struct Tensor<'a> {
    name: String,
    layout: Layout,
    bf16: &'a [u8],
    /// For queries and keys, the rows of one attention head.
    head_rows: Option<usize>,
}

pub fn run(import: &Import) -> Result<()> {
    let config: Config = read_json(&import.folder.join("config.json"))?;
    let tokenizer: Tokenizer = read_json(&import.folder.join("tokenizer.json"))?;
    let (tokens, kinds) = vocabulary(&tokenizer, config.vocab_size as usize)?;
    // SAFETY: the file is in Retinue's own folder, and nothing writes to it once it has this name.
    let mapped = unsafe { memmap2::Mmap::map(&File::open(import.folder.join("model.safetensors"))?)? };
    let weights = SafeTensors::deserialize(&mapped).context("model.safetensors is damaged")?;
    let head_size = config.hidden_size.checked_div(config.num_attention_heads).context("config.json has no heads")?;
    let tensors = tensors(&weights, &config, head_size as usize)?;

    let values = [
        ("general.architecture", Value::Text("llama")),
        ("llama.block_count", Value::Count(config.num_hidden_layers)),
        ("llama.context_length", Value::Count(config.max_position_embeddings)),
        ("llama.embedding_length", Value::Count(config.hidden_size)),
        ("llama.feed_forward_length", Value::Count(config.intermediate_size)),
        ("llama.attention.head_count", Value::Count(config.num_attention_heads)),
        ("llama.attention.head_count_kv", Value::Count(config.num_key_value_heads)),
        ("llama.attention.layer_norm_rms_epsilon", Value::Real(config.rms_norm_eps)),
        ("llama.rope.freq_base", Value::Real(config.rope_theta)),
        ("llama.rope.dimension_count", Value::Count(head_size)),
        ("llama.vocab_size", Value::Count(config.vocab_size)),
        ("tokenizer.ggml.model", Value::Text("gpt2")),
        ("tokenizer.ggml.pre", Value::Text("smollm")),
        ("tokenizer.ggml.tokens", Value::Texts(&tokens)),
        ("tokenizer.ggml.token_type", Value::Integers(&kinds)),
        ("tokenizer.ggml.merges", Value::Texts(&tokenizer.model.merges)),
        ("tokenizer.ggml.bos_token_id", Value::Count(config.bos_token_id)),
        ("tokenizer.ggml.eos_token_id", Value::Count(config.eos_token_id)),
        ("tokenizer.ggml.add_bos_token", Value::Flag(false)),
        ("tokenizer.chat_template", Value::Text(CHAT_TEMPLATE)),
    ];
    let layouts: Vec<_> = tensors.iter().map(|tensor| (&*tensor.name, tensor.layout)).collect();
    let mut writer = Writer::create(&import.output, &values, &layouts)?;
    for tensor in &tensors {
        writer.tensor(tensor.layout, |index, row| tensor.fill_row(index, row))?;
    }
    writer.finish()
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&fs::read(path)?).with_context(|| format!("{} is damaged", path.display()))
}

fn vocabulary(tokenizer: &Tokenizer, size: usize) -> Result<(Vec<String>, Vec<i32>)> {
    let mut known: HashMap<usize, (&str, i32)> = HashMap::new();
    known.extend(tokenizer.model.vocab.iter().map(|(text, &id)| (id, (&**text, NORMAL_TOKEN))));
    for token in &tokenizer.added_tokens {
        known.insert(token.id, (&token.content, if token.special { CONTROL_TOKEN } else { NORMAL_TOKEN }));
    }
    (0..size)
        .map(|id| known.get(&id).map(|&(text, kind)| (text.to_owned(), kind)))
        .collect::<Option<_>>()
        .context("tokenizer.json lacks some of the model's tokens")
}

/// The output layer is left out: SmolLM2 shares it with the embedding.
fn tensors<'a>(weights: &SafeTensors<'a>, config: &Config, head_size: usize) -> Result<Vec<Tensor<'a>>> {
    let outer = [("embed_tokens", "token_embd"), ("norm", "output_norm")].map(|(from, to)| (from.into(), to.into()));
    let inner = (0..config.num_hidden_layers)
        .flat_map(|n| LAYER.map(|(from, to)| (format!("layers.{n}.{from}"), format!("blk.{n}.{to}"))));
    let convert = |(from, to): (String, String)| {
        let view = weights.tensor(&format!("model.{from}.weight"))?;
        ensure!(view.dtype() == Dtype::BF16, "{from} is not stored as BF16.");
        let columns = view.shape().last().copied().filter(|&columns| columns > 0).context("A tensor is empty")?;
        let head_rows = (to.ends_with("attn_q") || to.ends_with("attn_k")).then_some(head_size);
        let rows = view.data().len() / 2 / columns;
        let kind = match (rows, config.hidden_size.is_multiple_of(K_BLOCK)) {
            (0, _) => bail!("{from} is empty."),
            (1, _) => sys::GGML_TYPE_F32,
            (_, false) => sys::GGML_TYPE_Q8_0,
            // These two suffer most from rounding.
            _ if to == "token_embd" || to.ends_with("attn_v") => sys::GGML_TYPE_Q6_K,
            _ => sys::GGML_TYPE_Q4_K,
        };
        Ok(Tensor {
            name: format!("{to}.weight"),
            layout: Layout { rows, columns, kind },
            bf16: view.data(),
            head_rows,
        })
    };
    outer.into_iter().chain(inner).map(convert).collect()
}

impl Tensor<'_> {
    fn fill_row(&self, index: usize, row: &mut [f32]) {
        // The published weights rotate a head's first half against its second; llama.cpp rotates neighbours.
        let source = self.head_rows.map_or(index, |rows| {
            let within = index % rows;
            index - within + within / 2 + within % 2 * (rows / 2)
        });
        let (halves, _) = self.bf16[source * row.len() * 2..].as_chunks();
        for (value, &half) in row.iter_mut().zip(halves) {
            *value = f32::from_bits(u32::from(u16::from_le_bytes(half)) << 16);
        }
    }
}
