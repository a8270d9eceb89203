//! The liberties that servers take with a stream. Each body is also split at every byte.

use retinue_protocol::{FailureCode, message::Finish};
use retinue_testkit::Script;
use serde_json::{Value, json};

use crate::support::*;

fn fragment(index: Option<u64>, id: impl Into<Value>, name: &str, arguments: impl Into<Value>) -> Value {
    json!({"tool_calls": [{"index": index, "id": id.into(), "function": {"name": name, "arguments": arguments.into()}}]})
}

fn words(pieces: &[&str]) -> String {
    chat(&pieces.iter().map(|piece| json!({"content": piece})).collect::<Vec<_>>(), "stop")
}

#[tokio::test]
async fn a_new_id_starts_a_new_call_whatever_the_index() {
    for index in [None, Some(0)] {
        let fragments = [
            fragment(index, "a", "read", r#"{"n":"#),
            fragment(index, Value::Null, "", "1}"),
            fragment(index, "b", "read", r#"{"n":"#),
            fragment(index, "b", "read", "2}"),
        ];
        let reply = reply_to(chat(&fragments, "tool_calls")).await;
        assert_eq!(calls(&reply), [["a", "read", r#"{"n":1}"#], ["b", "read", r#"{"n":2}"#]]);
    }
}

#[tokio::test]
async fn interleaved_calls_are_kept_apart_by_index() {
    let fragments = [
        fragment(Some(0), "functions.read:0", "read", "{"),
        fragment(Some(1), "functions.list:1", "list", r#"{"n""#),
        fragment(Some(0), "", "", "}"),
        fragment(Some(1), "", "", ":2}"),
    ];
    let reply = reply_to(chat(&fragments, "tool_calls")).await;
    assert_eq!(calls(&reply), [["functions.read:0", "read", "{}"], ["functions.list:1", "list", r#"{"n":2}"#]]);
}

#[tokio::test]
async fn an_id_is_invented_only_if_none_ever_came() {
    let late = [fragment(Some(0), "", "read", "{"), fragment(Some(0), "late", "", "}"), fragment(Some(0), "", "", "")];
    assert_eq!(calls(&reply_to(chat(&late, "tool_calls")).await), [["late", "read", "{}"]]);

    let never = [fragment(None, Value::Null, "read", r#"{"n":1}"#), fragment(None, "", "read", json!({"n": 2}))];
    let body = chat(&never, "stop");
    assert_eq!(calls(&reply_to(&body).await), [["invented", "read", r#"{"n":1}"#], ["invented", "read", r#"{"n":2}"#]]);
    let said = Bench::new("custom", move |_| Script::raw([body.clone()])).await.ask().await.result.unwrap().said;
    assert_ne!(said.calls[0].id, said.calls[1].id);
}

#[tokio::test]
async fn empty_arguments_are_an_empty_object_and_cut_off_ones_are_no_call() {
    assert_eq!(
        calls(&reply_to(chat(&[fragment(Some(0), "a", "read", "")], "tool_calls")).await),
        [["a", "read", "{}"]]
    );
    for arguments in ["", r#"{"path":"/ho"#] {
        let fragments = [fragment(Some(0), "a", "read", "{}"), fragment(Some(1), "b", "delete", arguments)];
        let reply = reply_to(chat(&fragments, "length")).await;
        assert_eq!((reply.finish, calls(&reply)), (Finish::Length, vec![["a", "read", "{}"]]));
    }
}

#[tokio::test]
async fn everything_in_one_chunk_is_read() {
    let call = |id| json!({"id": id, "function": {"name": "read", "arguments": "{}"}});
    let all = json!({"reasoning_content": "Hm.", "content": "Two.", "tool_calls": [call("a"), call("b")]});
    for (field, framed) in [("delta", true), ("message", false)] {
        let chunk = json!({"choices": [{field: all, "finish_reason": "tool_calls"}]});
        let reply = reply_to(if framed { events(&[chunk]) } else { format!("{chunk:#}") }).await;
        assert_eq!((&*reply.said.text, calls(&reply)), ("Two.", vec![["a", "read", "{}"], ["b", "read", "{}"]]));
        assert_eq!(reply.said.native.unwrap()["reasoning_content"], "Hm.");
    }
}

#[tokio::test]
async fn stop_on_every_chunk_is_read_to_the_end_and_proves_nothing() {
    let deltas = [json!({"content": "One "}), json!({"content": "two."}), fragment(Some(0), "a", "read", "{}")];
    let chunks = deltas.map(|delta| json!({"choices": [{"delta": delta, "finish_reason": "stop"}]}));
    let reply = reply_to(events(&chunks) + DONE).await;
    assert_eq!((&*reply.said.text, calls(&reply)), ("One two.", vec![["a", "read", "{}"]]));

    assert_eq!(failure_of("custom", events(&chunks[..2])).await.code, FailureCode::CutOff);
    let broken = Bench::new("custom", move |_| Script::raw([events(&chunks[..1])]).cut_off()).await;
    assert_eq!(broken.ask().await.result.unwrap_err().code, FailureCode::CutOff);
}

#[tokio::test]
async fn usage_is_found_wherever_it_sits_and_is_unknown_when_absent() {
    let counts = json!({"prompt_tokens": 9, "completion_tokens": 4, "cached_tokens": 2});
    let text = delta(json!({"content": "Hi"}));
    for (ending, expected) in [
        (vec![finish("stop"), json!({"choices": [], "usage": counts})], usage(9, 4, 2)),
        (vec![json!({"choices": [{"finish_reason": "stop"}], "usage": counts})], usage(9, 4, 2)),
        (vec![json!({"choices": [{"finish_reason": "stop", "usage": counts}]})], usage(9, 4, 2)),
        (vec![json!({"usage": {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 50}})], usage(9, 41, 0)),
        (vec![finish("stop"), json!({"usage": {"prompt_tokens": 0, "completion_tokens": 0}})], None),
        (vec![finish("stop")], None),
    ] {
        let call = streamed("custom", events(std::slice::from_ref(&text)) + &events(&ending) + DONE).await;
        assert_eq!((call.usage, call.usd), (expected, None), "{ending:?}");
    }
}

#[tokio::test]
async fn a_stream_that_just_ends_is_cut_off() {
    for body in [events(&[delta(json!({"content": "The total is 12"}))]), "data: {\"choi".into(), String::new()] {
        let (call, tries) = play("custom", 200, &[], body).await;
        assert_eq!((call.result.unwrap_err().code, tries), (FailureCode::CutOff, 3));
    }
    let proxied = events(&[json!({"type": "response.output_text.delta", "delta": "12"})]) + DONE;
    assert_eq!(failure_of("openai", proxied).await.code, FailureCode::CutOff);
}

#[tokio::test]
async fn an_event_that_cannot_be_read_is_never_skipped() {
    let body = events(&[delta(json!({"content": "Pay "}))]) + "data: {\"choices\": oops}\n\n" + &words(&["100"]);
    assert_eq!(failure_of("custom", body).await.code, FailureCode::Provider);
}

#[tokio::test]
async fn errors_under_http_200_are_errors() {
    let text = delta(json!({"content": "So"}));
    for (code, expected) in [
        (json!(502), FailureCode::Busy),
        (json!("402"), FailureCode::OutOfCredit),
        (json!("context_length_exceeded"), FailureCode::ContextOverflow),
        (Value::Null, FailureCode::Provider),
    ] {
        let error = json!({"error": {"code": code, "message": "It broke"}});
        let beside = json!({"error": error["error"], "choices": [{"delta": {}, "finish_reason": "error"}]});
        for body in [events(&[text.clone(), beside]) + DONE, format!("{error:#}"), format!("[{error}]")] {
            let failure = failure_of("openrouter", &body).await;
            assert_eq!(failure.code, expected, "{body}");
            assert!(failure.message.ends_with("(It broke)"), "{failure}");
        }
    }
    let page = failure_of("custom", "<html>\n<body>Sign in to the hotel's network</body></html>").await;
    assert!(page.message.contains("did not answer as a model does") && !page.message.contains('<'), "{page}");
    let overloaded = "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\"}}\n\n";
    assert_eq!(failure_of("anthropic", overloaded).await.code, FailureCode::Busy);
    assert_eq!(failure_of("glm", chat(&[json!({"content": "So"})], "network_error")).await.code, FailureCode::CutOff);
}

#[tokio::test]
async fn a_think_tag_counts_only_at_the_start() {
    for (content, shown) in [
        ("\n<think>想 a < b</think>\n\nAnswer", "Answer"),
        ("<think>never closed", ""),
        ("</think>\nAnswer", "Answer"),
        ("Write <think>this</think> tag", "Write <think>this</think> tag"),
        ("<table>", "<table>"),
        ("<thin", "<thin"),
    ] {
        let letters: Vec<_> = content.split_inclusive(|_| true).collect();
        assert_eq!(reply_to(words(&letters)).await.said.text, shown);
        assert_eq!(reply_to(words(&[content])).await.said.text, shown);
    }
}

#[tokio::test]
async fn comments_crlf_and_split_characters_change_nothing() {
    let body = format!(
        "\u{feff}: keep-alive\n\n\nid: 1\ndata: {{\ndata: }}\n\ndata: null\n\n{}",
        words(&["你好", "👋 \"é\"\n"])
    );
    for body in [body.replace('\n', "\r\n"), body.replace("data: ", "data:"), body.trim_end().to_owned()] {
        assert_eq!(reply_to(body).await.said.text, "你好👋 \"é\"\n");
    }
}

#[tokio::test]
async fn a_filter_is_a_refusal_and_its_calls_are_dropped() {
    for reason in ["content_filter", "sensitive"] {
        let reply = reply_to(chat(&[fragment(Some(0), "a", "read", "{}")], reason)).await;
        assert_eq!((reply.finish, reply.said.calls.len()), (Finish::Refused, 0));
    }
    let incomplete =
        json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "max_output_tokens"}}});
    assert_eq!(streamed("openai", events(&[incomplete])).await.result.unwrap().finish, Finish::Length);
}

#[tokio::test]
async fn ollamas_lines_give_text_calls_usage_and_errors() {
    let start =
        "{\"message\":{\"content\":\"\",\"thinking\":\"Hm\"},\"done\":false}\n{\"message\":{\"content\":\"好\"}}\n";
    let call = r#"{"message":{"tool_calls":[{"function":{"index":0,"name":"read","arguments":{"n":1}}}]}}"#;
    let end = r#"{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":30,"eval_count":5}"#;
    let whole = streamed("ollama", format!("{start}{call}\n{end}\n")).await;
    assert_eq!((whole.usage, whole.usd), (usage(30, 5, 0), Some(0.0)));
    let reply = whole.result.unwrap();
    assert_eq!((&*reply.said.text, calls(&reply)), ("好", vec![["invented", "read", r#"{"n":1}"#]]));

    assert_eq!(failure_of("ollama", start).await.code, FailureCode::CutOff);
    assert!(
        failure_of("ollama", format!("{start}{{\"error\":\"runner died\"}}\n")).await.message.contains("runner died")
    );
}

#[tokio::test]
async fn a_line_with_no_end_is_refused() {
    let bench = Bench::new("custom", |_| Script::raw(["data: ".to_owned() + &"x".repeat(17 << 20)])).await;
    assert!(bench.ask().await.result.unwrap_err().message.contains("over 16 MB"));
}
