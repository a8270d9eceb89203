//! What each provider is sent.

use base64::{Engine, prelude::BASE64_STANDARD};
use retinue_protocol::message::{Message, Said, ToolCall};
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

use crate::support::*;

fn called(calls: &[(&str, &str)]) -> Message {
    let call =
        |&(id, arguments): &(&str, &str)| ToolCall { id: id.into(), name: "read".into(), arguments: arguments.into() };
    Message::Assistant(Said { calls: calls.iter().map(call).collect(), ..Said::default() })
}

async fn sent(preset: &'static str, model: &str, messages: Vec<Message>) -> Seen {
    let bench = Bench::with(preset, model, QUICK, move |_| ok(preset)).await;
    bench.send(messages).await.result.unwrap();
    bench.last()
}

/// Gets a reply from this stream, and returns it with the request that repeats it.
async fn passed_back(preset: &'static str, stream: String) -> (Vec<Message>, Seen) {
    let bench = Bench::new(preset, move |_| Script::raw([stream.clone()])).await;
    let said = bench.ask().await.result.unwrap().said;
    // As the ledger would.
    let stored = serde_json::to_string(&Message::Assistant(said)).unwrap();
    let history = vec![Message::user("Hi"), serde_json::from_str(&stored).unwrap(), result("a", "done")];
    bench.send(history.clone()).await;
    (history, bench.last())
}

#[tokio::test]
async fn each_format_gets_its_path_key_cap_and_cache_markers() {
    let history = || vec![Message::user("Hi"), called(&[("a", r#"{"path":  "x"}"#)]), result("a", "done")];
    let schema = request(vec![]).prefix.tools[0].parameters.clone();

    let seen = sent("anthropic", "claude-sonnet-5-5", history()).await;
    assert_eq!((&*seen.path, &*seen.headers["x-api-key"]), ("/v1/messages", KEY));
    assert_eq!(seen.headers["anthropic-beta"], "thinking-binding-controls-2026-08-01");
    assert!(seen.raw.contains(r#""input":{"path":  "x"}"#));
    let expected = json!({
        "model": "claude-sonnet-5-5", "stream": true, "max_tokens": 32000,
        "thinking": {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}},
        "cache_control": {"type": "ephemeral"},
        "tools": [{"name": "read", "description": "Reads.", "input_schema": schema}],
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "read", "input": {"path": "x"}}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "done", "is_error": false}]},
        ],
    });
    assert_eq!(*seen.body, expected);
    assert!(!sent("anthropic", "claude-haiku-4-5", history()).await.contains("thinking"));

    let seen = sent("openai", "gpt-6.2-sol", history()).await;
    assert_eq!(seen.path, "/v1/responses");
    let expected = json!({
        "model": "gpt-6.2-sol", "stream": true, "store": false, "max_output_tokens": 32000,
        "include": ["reasoning.encrypted_content"], "prompt_cache_key": "agent-1", "instructions": "Be brief.",
        "tools": [{"type": "function", "name": "read", "description": "Reads.", "parameters": schema, "strict": false}],
        "input": [
            {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]},
            {"type": "function_call", "call_id": "a", "name": "read", "arguments": r#"{"path":  "x"}"#},
            {"type": "function_call_output", "call_id": "a", "output": "done"},
        ],
    });
    assert_eq!(*seen.body, expected);

    let seen = sent("custom", "m", history()).await;
    assert_eq!(seen.path, "/v1/chat/completions");
    let call = json!({"type": "function", "id": "a", "function": {"name": "read", "arguments": r#"{"path":  "x"}"#}});
    let expected = json!({
        "model": "m", "stream": true, "stream_options": {"include_usage": true}, "max_tokens": 8192,
        "tools": [{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": schema}}],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Hi"},
            {"role": "assistant", "content": null, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "a", "content": "done"},
        ],
    });
    assert_eq!(*seen.body, expected);
    assert_eq!(sent("glm", "glm-5.4", history()).await.body["tool_stream"], true);
    assert_eq!(
        sent("openrouter", "anthropic/claude-opus-5.5", history()).await.body["cache_control"]["type"],
        "ephemeral"
    );

    let seen = sent("ollama", "m", history()).await;
    assert_eq!((&*seen.path, &seen.body["options"]["num_ctx"]), ("/api/chat", &json!(32_768)));
    assert_eq!([&seen.body["truncate"], &seen.body["shift"]], [false, false]);
    assert_eq!(seen.messages()[2]["tool_calls"][0]["function"]["arguments"], json!({"path": "x"}));
}

#[tokio::test]
async fn each_request_starts_with_the_bytes_of_the_one_before() {
    let mut random = seeded();
    for preset in ["custom", "openai", "anthropic", "gemini", "deepseek", "kimi", "openrouter", "ollama"] {
        let bench = Bench::new(preset, move |_| ok(preset)).await;
        let (mut history, mut before) = (vec![Message::user("Hi")], String::new());
        for _ in 0..15 {
            let said = bench.send(history.clone()).await.result.unwrap().said;
            let raw = bench.last().raw;
            assert!(raw.starts_with(&before), "{preset}:\n{before}\n{raw}");
            before = raw.strip_suffix("]}").unwrap().to_owned();
            let id = *random.choice(&["a", "b", "functions.read:0"]).unwrap();
            let arguments = *random.choice(&["{}", r#"{ "z": 1.0, "a": "你" }"#, "{broken"]).unwrap();
            history.extend(match random.u8(..3) {
                0 => vec![Message::Assistant(said), Message::user("More \"please\"\n")],
                1 => vec![called(&[(id, arguments)]), result(id, "")],
                _ => vec![called(&[(id, arguments), ("lost", "{}")]), Message::user("Wait"), result(id, "done")],
            });
        }
    }
}

#[tokio::test]
async fn another_providers_history_is_made_acceptable_to_anthropic() {
    let history = vec![
        result("gone", "orphan"),
        called(&[("functions.read:0", "{broken"), ("lost", "{}")]),
        Message::user("Wait"),
        result("functions.read:0", "one"),
        called(&[("functions.read:0", "{}")]),
        result("functions.read:0", "two"),
        Message::Assistant(Said::default()),
        Message::user(""),
    ];
    let seen = sent("anthropic", "m", history).await;
    let blocks = |at: usize| &seen.messages()[at]["content"];
    assert!(blocks(0)[0]["text"].as_str().unwrap().ends_with("orphan"));
    assert_eq!(blocks(1)[0], json!({"type": "tool_use", "id": "functions_read_0_0", "name": "read", "input": {}}));
    assert_eq!([&blocks(2)[0]["tool_use_id"], &blocks(2)[0]["content"]], ["functions_read_0_0", "one"]);
    assert_eq!((&blocks(2)[1]["tool_use_id"], &blocks(2)[1]["is_error"]), (&json!("lost"), &json!(true)));
    assert_eq!(blocks(3)[0]["text"], "Wait");
    assert_eq!([&blocks(4)[0]["id"], &blocks(5)[0]["tool_use_id"]], ["functions_read_0_2"; 2]);
    assert_eq!([&blocks(6)[0]["text"], &blocks(7)[0]["text"]], ["(empty)"; 2]);
}

#[tokio::test]
async fn anthropics_blocks_go_back_in_order_and_to_nobody_else() {
    let start =
        |index: u8, block: &Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let blocks = [
        json!({"type": "thinking", "thinking": "", "signature": "SECRET-1"}),
        json!({"type": "text", "text": "Looking. "}),
        json!({"type": "redacted_thinking", "data": "SECRET-2"}),
        json!({"type": "tool_use", "id": "a", "name": "read", "input": {}}),
    ];
    let stream: Vec<_> =
        (0..).zip(&blocks).map(|(index, block)| start(index, block)).chain([json!({"type": "message_stop"})]).collect();
    let (history, seen) = passed_back("anthropic", events(&stream)).await;
    assert_eq!(seen.messages()[1]["content"], json!(blocks));
    for (preset, model) in [("anthropic", "another-model"), ("openai", "some-model"), ("deepseek", "some-model")] {
        let seen = sent(preset, model, history.clone()).await;
        assert!(seen.contains("Looking.") && !seen.contains("SECRET"), "{}", seen.raw);
    }

    let stale = r#"{"error":{"message":"Invalid `signature` in `thinking` block"}}"#;
    let bench =
        Bench::new(
            "anthropic",
            move |seen| if seen.contains("SECRET") { Script::status(400, stale) } else { ok("anthropic") },
        )
        .await;
    bench.send(history).await.result.unwrap();
    assert_eq!(bench.server.requests().len(), 2);
}

#[tokio::test]
async fn chat_reasoning_goes_back_as_each_provider_demands() {
    let signed = json!({"google": {"thought_signature": "sig"}});
    let call =
        json!({"tool_calls": [{"id": "a", "function": {"name": "read", "arguments": "{}"}, "extra_content": signed}]});
    let (_, seen) = passed_back("gemini", chat(&[call], "stop")).await;
    assert_eq!(seen.messages()[2]["tool_calls"][0]["extra_content"], signed);

    let foreign = || vec![Message::user("Hi"), called(&[("a", "{}"), ("b", "{}")])];
    let seen = sent("gemini", "m", foreign()).await;
    let calls = &seen.messages()[2]["tool_calls"];
    assert_eq!(calls[0]["extra_content"]["google"]["thought_signature"], "skip_thought_signature_validator");
    assert!(calls[1].get("extra_content").is_none());
    for preset in ["deepseek", "kimi", "glm"] {
        assert_eq!(sent(preset, "m", foreign()).await.messages()[2]["reasoning_content"], "");
    }

    let detail = |detail: Value| json!({"reasoning": "…", "reasoning_details": [detail]});
    let encrypted = json!({"type": "reasoning.encrypted", "data": "xyz", "index": 1});
    let deltas = [
        detail(json!({"type": "reasoning.text", "text": "Let me ", "signature": null, "index": 0})),
        detail(json!({"type": "reasoning.text", "text": "see.", "index": 0})),
        detail(json!({"type": "reasoning.text", "signature": "sig", "index": 0})),
        detail(encrypted.clone()),
        json!({"content": "Yes."}),
    ];
    let (_, seen) = passed_back("openrouter", chat(&deltas, "stop")).await;
    let whole = json!({"type": "reasoning.text", "text": "Let me see.", "signature": "sig", "index": 0});
    assert_eq!(
        seen.messages()[2],
        json!({"role": "assistant", "content": "Yes.", "reasoning_details": [whole, encrypted]})
    );
}

#[tokio::test]
async fn pictures_reach_models_that_see_and_others_get_a_note() {
    let folder = tempfile::tempdir().unwrap();
    let (small, wide) = (folder.path().join("small.png"), folder.path().join("wide.png"));
    image::RgbImage::new(4, 4).save(&small).unwrap();
    image::RgbaImage::new(3_136, 8).save(&wide).unwrap();
    let showing = |path: &std::path::Path| vec![Message::User { text: "Look".into(), images: vec![path.into()] }];
    let data = BASE64_STANDARD.encode(std::fs::read(&small).unwrap());
    let url = format!("data:image/png;base64,{data}");
    for (preset, pointer, expected) in [
        ("custom", "/messages/1/content/1/image_url/url", &url),
        ("openai", "/input/0/content/1/image_url", &url),
        ("anthropic", "/messages/0/content/0/source/data", &data),
        ("ollama", "/messages/1/images/0", &data),
    ] {
        assert_eq!(sent(preset, "m", showing(&small)).await.body.pointer(pointer).unwrap(), expected);
    }

    let seen = sent("ollama", "m", showing(&wide)).await;
    let shrunk = BASE64_STANDARD.decode(seen.messages()[1]["images"][0].as_str().unwrap()).unwrap();
    let shrunk = image::load_from_memory(&shrunk).unwrap().into_rgb8();
    assert_eq!((shrunk.dimensions(), shrunk.get_pixel(0, 0).0), ((1_568, 4), [255; 3]));

    let seen = sent("deepseek", "deepseek-v4-pro", showing(&small)).await;
    assert!(seen.brief().contains("small.png was attached, but this model cannot see") && !seen.contains("base64"));
    assert!(sent("custom", "m", showing(&folder.path().join("gone.png"))).await.brief().contains("could not be read"));

    let refusal = r#"{"error":{"message":"unknown variant `image_url`"}}"#;
    let bench =
        Bench::new(
            "custom",
            move |seen| if seen.contains("base64") { Script::status(400, refusal) } else { Script::say("ok") },
        )
        .await;
    bench.send(showing(&small)).await.result.unwrap();
    assert!(bench.last().brief().contains("cannot see") && !bench.model().info().sees_images);

    let absent = r#"{"error":{"message":"model 'some-vision' not found"}}"#;
    let bench = Bench::new("custom", move |_| Script::status(404, absent)).await;
    assert!(bench.send(showing(&small)).await.result.is_err() && bench.model().info().sees_images);

    let cut = folder.path().join("cut.png");
    std::fs::write(&cut, &std::fs::read(&small).unwrap()[..48]).unwrap();
    assert!(sent("custom", "m", showing(&cut)).await.brief().contains("could not be read"));
}
