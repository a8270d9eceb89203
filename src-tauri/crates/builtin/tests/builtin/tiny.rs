//! A model of the real architecture with random weights and one token a byte, published as SmolLM2 is.

use std::collections::HashMap;

use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Map, json};

pub const CONTEXT_TOKENS: u32 = 8192;
const LAYERS: usize = 2;
/// A token of its own, as in Qwen, so that a random model makes calls now and then.
const CALL_OPEN: usize = 257;
const END_OF_TURN: usize = 259;
const VOCABULARY: usize = 260;

pub fn files(width: usize) -> HashMap<String, Vec<u8>> {
    let config = json!({
        "bos_token_id": END_OF_TURN - 1, "eos_token_id": END_OF_TURN, "hidden_size": width, "intermediate_size": width,
        "max_position_embeddings": CONTEXT_TOKENS, "num_attention_heads": width / 32, "num_hidden_layers": LAYERS,
        "num_key_value_heads": 1, "rms_norm_eps": 1e-5, "rope_theta": 10000, "vocab_size": VOCABULARY,
    });
    HashMap::from([
        ("config.json".into(), config.to_string().into_bytes()),
        ("tokenizer.json".into(), tokenizer().into_bytes()),
        ("model.safetensors".into(), weights(width)),
    ])
}

fn tokenizer() -> String {
    // Byte-level vocabularies spell each unprintable byte as a letter from U+0100 on.
    let mut stand_ins = '\u{100}'..;
    let spell = |byte: u8| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => char::from(byte).to_string(),
        _ => stand_ins.next().unwrap().to_string(),
    };
    let tokens = (0..=255).map(spell).chain(["zq".to_owned(), "<tool_call>".to_owned()]);
    let vocab: Map<_, _> = tokens.zip(0..).map(|(text, id)| (text, json!(id))).collect();
    let added = [
        json!({"id": END_OF_TURN - 1, "content": "<|im_start|>", "special": true}),
        json!({"id": END_OF_TURN, "content": "<|im_end|>", "special": true}),
    ];
    json!({"added_tokens": added, "model": {"vocab": vocab, "merges": ["z q"]}}).to_string()
}

fn weights(width: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut tensors = Vec::new();
    let mut add = |name: String, shape: Vec<usize>, size: &dyn Fn(usize) -> f32| {
        let value = |index| if shape.len() == 1 { 1.0 } else { (random.f32() - 0.5) * size(index / width) };
        let values = (0..shape.iter().product()).map(value);
        let bytes: Vec<u8> = values.flat_map(|value: f32| ((value.to_bits() >> 16) as u16).to_le_bytes()).collect();
        tensors.push((format!("model.{name}.weight"), shape, bytes));
    };
    // Longer embeddings make these likelier, so that strings, lists and replies come to an end.
    let is_favoured =
        |token| [CALL_OPEN, END_OF_TURN].contains(&token) || b"\"]}".iter().any(|&byte| token == usize::from(byte));
    add("embed_tokens".into(), vec![VOCABULARY, width], &|token| if is_favoured(token) { 1.0 } else { 0.25 });
    add("norm".into(), vec![width], &|_| 1.0);
    for layer in 0..LAYERS {
        for norm in ["input_layernorm", "post_attention_layernorm"] {
            add(format!("layers.{layer}.{norm}"), vec![width], &|_| 1.0);
        }
        for (name, rows) in [("q", width), ("k", 32), ("v", 32), ("o", width)] {
            add(format!("layers.{layer}.self_attn.{name}_proj"), vec![rows, width], &|_| 2.0);
        }
        for name in ["gate", "up", "down"] {
            add(format!("layers.{layer}.mlp.{name}_proj"), vec![width, width], &|_| 2.0);
        }
    }
    let views =
        tensors.iter().map(|(name, shape, bytes)| (name, TensorView::new(Dtype::BF16, shape.clone(), bytes).unwrap()));
    safetensors::serialize(views, None).unwrap()
}
