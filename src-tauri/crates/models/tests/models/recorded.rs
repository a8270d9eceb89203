//! Streams recorded from real services, when `../shared` is there.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use retinue_protocol::{FailureCode, message::Finish};
use retinue_testkit::{Script, shared};
use serde_json::Value;

use crate::support::*;

/// File, text, call's name and arguments, and input, output and cached tokens. A file's later replies follow its first.
type Expected = (&'static str, &'static str, Option<[&'static str; 2]>, Option<[u64; 3]>);

const HELLO: &str = "Hello, I'm here to help you with any language-related questions or tasks.";
const WEATHER: Option<[&str; 2]> = Some(["weather", r#"{"location": "San Francisco"}"#]);
const MILK: Option<[&str; 2]> = Some(["write_file", r#"{"path": "shopping.txt", "content": "buy milk"}"#]);
const SUMS: &str = "responses/openai-reasoning-encrypted-content.1.jsonl";
const ERROR: &str = "responses/openai-error.1.jsonl";
const PHASES: &str = "responses/openai-phase.1.jsonl";

#[rustfmt::skip]
const EXPECTED: &[Expected] = &[
    ("chat/alibaba-tool-call.jsonl", "", WEATHER, Some([295, 22, 0])),
    ("chat/azure-model-router.1.jsonl", "Capital of Denmark.", None, Some([15, 78, 0])),
    ("chat/deepseek-tool-call.jsonl", "", WEATHER, Some([339, 83, 320])),
    ("chat/llama-server-text.sse", HELLO, None, Some([37, 18, 0])),
    ("chat/llama-server-tool-call.sse", "", MILK, None),
    ("chat/mistral-tool-call.jsonl", "", WEATHER, Some([124, 22, 0])),
    ("chat/moonshotai-stream.jsonl", "Hello!", None, Some([9, 12, 0])),
    ("messages/anthropic-clear-thinking.1.jsonl", "925 ÷ 5 = 185", None, Some([69, 53, 0])),
    ("messages/anthropic-json-tool.1.jsonl", "", Some(["json", r#"{"elements": [{"location": "San Francisco", "temperature": 58, "condition": "sunny"}]}"#]), Some([849, 47, 0])),
    ("messages/anthropic-refusal.jsonl", "This request triggered restrictions…Usage Policy.", None, Some([18, 5, 0])),
    ("messages/anthropic-text.jsonl", "Hello! I'm doing well…anything I can help you with?", None, Some([12, 30, 0])),
    ("messages/anthropic-tool-no-args.jsonl", "I'll update the issue list for you.", Some(["updateIssueList", "{}"]), Some([565, 48, 0])),
    ("messages/llama-server-text.sse", HELLO, None, Some([37, 18, 36])),
    ("messages/llama-server-tool-call.sse", "", MILK, Some([455, 41, 454])),
    ("responses/llama-server-text.sse", HELLO, None, Some([37, 18, 36])),
    ("responses/llama-server-tool-call.sse", "", MILK, Some([455, 41, 454])),
    (SUMS, "", Some(["calculator", r#"{"a":12,"b":7,"op":"add"}"#]), Some([134, 28, 0])),
    (SUMS, "", Some(["calculator", r#"{"a":19,"b":3,"op":"multiply"}"#]), Some([221, 26, 0])),
    (SUMS, "", Some(["calculator", r#"{"a":57,"b":10,"op":"multiply"}"#]), Some([260, 26, 0])),
    (SUMS, "The final result is **570**.", None, Some([299, 12, 0])),
];

fn preset(file: &str) -> &'static str {
    match file.split('/').next() {
        Some("messages") => "anthropic",
        Some("responses") => "openai",
        _ => "custom",
    }
}

/// The file's replies, as they came over the wire.
fn bodies(root: &Path, file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(root.join(file)).unwrap();
    if file.ends_with(".sse") {
        return vec![text];
    }
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    let frame = |reply: &[&str]| {
        let events: String = reply.iter().map(|line| format!("data: {line}\n\n")).collect();
        if file.starts_with("chat") { events + DONE } else { events }
    };
    lines.chunk_by(|_, next| !next.contains("\"response.created\"")).map(frame).collect()
}

fn data(body: &str) -> impl Iterator<Item = Value> {
    body.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
}

#[tokio::test]
async fn every_recorded_stream_gives_its_text_calls_and_usage() {
    let Some(root) = shared("data/streams") else { return };
    for replies in EXPECTED.chunk_by(|a, b| a.0 == b.0) {
        let bodies = bodies(&root, replies[0].0);
        assert_eq!(bodies.len(), replies.len());
        for (&(file, text, called, counts), body) in replies.iter().zip(bodies) {
            let call = streamed(preset(file), body).await;
            assert_eq!(call.usage, counts.and_then(|[input, output, cached]| usage(input, output, cached)), "{file}");
            let reply = call.result.unwrap();
            match text.split_once('…') {
                Some((start, end)) => {
                    assert!(reply.said.text.starts_with(start) && reply.said.text.ends_with(end), "{reply:?}")
                }
                None => assert_eq!(reply.said.text, text, "{file}"),
            }
            assert!(calls(&reply).iter().all(|call| call[0] != "invented"), "{file}");
            assert_eq!(
                calls(&reply).iter().map(|call| [call[1], call[2]]).collect::<Vec<_>>(),
                Vec::from_iter(called),
                "{file}"
            );
            assert_eq!(reply.finish, if file.contains("refusal") { Finish::Refused } else { Finish::Complete });
        }
    }

    assert_eq!(failure_of("openai", &bodies(&root, ERROR)[0]).await.code, FailureCode::OutOfCredit);
    let body = &bodies(&root, PHASES)[0];
    let done = data(body).filter(|event| event["type"] == "response.output_text.done");
    let texts: Vec<_> = done.map(|event| event["text"].as_str().unwrap().to_owned()).collect();
    let call = streamed("openai", body).await;
    assert_eq!((call.result.unwrap().said.text, call.usage), (texts.join("\n\n"), usage(7112, 463, 3072)));

    let covered: BTreeSet<_> =
        EXPECTED.iter().map(|row| row.0).chain([ERROR, PHASES]).map(|file| root.join(file)).collect();
    let present = ["chat", "messages", "responses"].iter().flat_map(|api| root.join(api).read_dir().unwrap());
    assert_eq!(present.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>(), covered);
}

#[tokio::test]
async fn a_recorded_stream_that_breaks_anywhere_is_cut_off_or_whole() {
    let Some(root) = shared("data/streams") else { return };
    let mut random = seeded();
    for replies in EXPECTED.chunk_by(|a, b| a.0 == b.0) {
        let file = replies[0].0;
        let body = bodies(&root, file).remove(0).into_bytes();
        let served = Arc::new(parking_lot::Mutex::new(Script::raw([&body[..]])));
        let script = served.clone();
        let bench = Bench::new(preset(file), move |_| script.lock().clone()).await;
        let whole = bench.ask().await.result.unwrap();
        let mut cut_off = 0;
        for _ in 0..20 {
            let start = Script::raw([&body[..random.usize(..body.len())]]);
            *served.lock() = if random.bool() { start.cut_off() } else { start };
            match bench.ask().await.result {
                Ok(reply) => assert_eq!(reply, whole, "{file}"),
                Err(failure) => {
                    assert_eq!(failure.code, FailureCode::CutOff, "{file}: {failure}");
                    cut_off += 1;
                }
            }
        }
        assert!(cut_off > 0, "{file}");
    }
}

#[tokio::test]
async fn recorded_reasoning_goes_back_as_it_came() {
    use retinue_protocol::message::Message;
    let Some(root) = shared("data/streams") else { return };
    let next_request = async |file: &str| {
        let body = bodies(&root, file).remove(0);
        let events: Vec<_> = data(&body).collect();
        let bench = Bench::new(preset(file), move |_| Script::raw([body.clone()])).await;
        let said = bench.ask().await.result.unwrap().said;
        bench.send(vec![Message::user("Hi"), Message::Assistant(said), Message::user("Go on")]).await;
        (events, bench.last().body)
    };
    let joined = |events: &[Value], pointer| {
        events.iter().filter_map(|event| event.pointer(pointer)?.as_str()).collect::<String>()
    };

    let (events, sent) = next_request(SUMS).await;
    assert_eq!(
        sent["input"][1],
        events.iter().find(|event| event["type"] == "response.output_item.done").unwrap()["item"]
    );
    assert_eq!(sent["input"][2]["call_id"], "call_AB6AaRZ1FYZB2RwS6A5vbdqn");

    let (_, sent) = next_request(PHASES).await;
    assert_eq!([&sent["input"][1]["phase"], &sent["input"][2]["phase"]], ["commentary", "final_answer"]);

    let (events, sent) = next_request("messages/anthropic-clear-thinking.1.jsonl").await;
    let (thinking, signature) = (joined(&events, "/delta/thinking"), joined(&events, "/delta/signature"));
    assert_eq!(
        sent["messages"][1]["content"][0],
        serde_json::json!({"type": "thinking", "thinking": thinking, "signature": signature})
    );

    let (events, sent) = next_request("chat/deepseek-tool-call.jsonl").await;
    assert_eq!(sent["messages"][2]["reasoning_content"], joined(&events, "/choices/0/delta/reasoning_content"));
}
