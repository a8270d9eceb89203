//! Waiting, trying again, and what failed tries cost.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use retinue_models::{Delta, Patience, Priority, Request};
use retinue_protocol::{FailureCode, message::Message};
use retinue_testkit::{Gate, Script};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_retry_restarts_the_text_repeats_the_bytes_and_pays_for_both_tries() {
    let script = |seen: &retinue_testkit::Seen| match seen.index {
        0 => Script::say("The total is 12").cut_off(),
        1 => Script::status(500, ""),
        _ => Script::say("The total is 1200.").usage(1_000, 10),
    };
    let bench = Bench::with("deepseek", "deepseek-flash", QUICK, script).await;
    let call = bench.ask().await;
    assert_eq!(call.result.unwrap().said.text, "The total is 1200.");
    let used = call.usage.unwrap();
    assert_eq!(used.input, 1_000 + request(vec![Message::user("Hi")]).estimated_tokens());
    assert!(used.output > 10);
    assert!((call.usd.unwrap() - (used.input as f64 * 0.3 + used.output as f64 * 1.2) / 1e6).abs() < 1e-12);
    assert!(bench.server.requests().iter().all(|seen| seen.raw == bench.last().raw));
}

#[tokio::test]
async fn a_call_that_fails_still_reports_what_it_used() {
    let start = json!({"type": "message_start", "message": {"usage": {"input_tokens": 500, "output_tokens": 1}}});
    let text = json!({"type": "content_block_delta", "index": 0, "delta": {"text": "word".repeat(100)}});
    assert_eq!(streamed("anthropic", events(&[start, text])).await.usage, usage(1_500, 300, 0));

    let unmetered = Bench::with("deepseek", "deepseek-flash", QUICK, |_| Script::say("So").cut_off()).await.ask().await;
    assert_eq!((unmetered.usage, unmetered.usd), (None, None));
}

#[tokio::test]
async fn sub_agents_share_a_back_off_and_the_assistant_goes_first() {
    // The other three calls have to be queued before it is over.
    const WAIT: Duration = Duration::from_secs(3);
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let log = arrivals.clone();
    let bench = Bench::new("custom", move |seen| {
        log.lock().push((seen.brief().to_owned(), Instant::now()));
        match seen.index {
            0 => Script::status(429, "{}").header("retry-after-ms", WAIT.as_millis()),
            _ => Script::say("ok"),
        }
    })
    .await;
    let start = |who: &str, priority, on_delta| {
        tokio::spawn(bench.model().call(Request { priority, ..request(vec![Message::user(who)]) }, on_delta))
    };
    let waiting = Gate::new();
    let signal = waiting.clone();
    let first = start("first", Priority::SubAgent, Box::new(move |_: Delta<'_>| signal.open()));
    waiting.wait().await;
    let others = [("second", Priority::SubAgent), ("third", Priority::SubAgent), ("assistant", Priority::Assistant)];
    for call in others.map(|(who, priority)| start(who, priority, Box::new(|_| {}))).into_iter().chain([first]) {
        call.await.unwrap().result.unwrap();
    }
    let arrivals = arrivals.lock();
    assert_eq!((arrivals.len(), &*arrivals[1].0), (5, "assistant"));
    assert!(arrivals[1].1 - arrivals[0].1 >= WAIT);
}

#[tokio::test]
async fn a_guessed_back_off_does_not_hold_the_assistant_or_another_provider() {
    let patience = Patience { backoff: Duration::from_secs(100), ..QUICK };
    let script =
        |seen: &retinue_testkit::Seen| if seen.index == 0 { Script::status(429, "{}") } else { Script::say("ok") };
    let mut bench = Bench::with("custom", "m", patience, script).await;
    let waiting = Gate::new();
    let signal = waiting.clone();
    let held = tokio::spawn(bench.model().call(request(vec![]), Box::new(move |_| signal.open())));
    waiting.wait().await;

    let hers = Request { priority: Priority::Assistant, ..request(vec![]) };
    bench.model().call(hers, Box::new(|_| {})).await.result.unwrap();
    bench.settings.providers.insert("other".into(), bench.settings.providers["custom"].clone());
    bench.settings.default = Some(choice("other", "m"));
    bench.gateway.configure(&bench.settings);
    bench.ask().await.result.unwrap();
    assert!(!held.is_finished());
}

#[tokio::test]
async fn silence_is_a_stall_before_the_reply_and_during_it() {
    let patience = Patience { silence: Duration::from_millis(100), ..QUICK };
    for script in [Script::hang(), Script::say("So far").hold_after_text(Gate::new())] {
        let bench = Bench::with("custom", "m", patience, move |_| script.clone()).await;
        assert_eq!(bench.ask().await.result.unwrap_err().code, FailureCode::Stalled);
    }
}

#[tokio::test]
async fn keep_alives_reset_the_idle_timer_but_not_the_deadline() {
    let script = |comments| {
        let pieces = std::iter::repeat_n(": keep-alive\n\n".to_owned(), comments);
        let script =
            Script::raw(pieces.chain([chat(&[json!({"content": "ok"})], "stop")])).pace(Duration::from_millis(20));
        move |_: &retinue_testkit::Seen| script.clone()
    };
    let patient = Bench::with("custom", "m", Patience { silence: Duration::from_secs(2), ..QUICK }, script(150)).await;
    assert_eq!(patient.ask().await.result.unwrap().said.text, "ok");

    let hasty =
        Bench::with("custom", "m", Patience { content: Duration::from_millis(100), ..QUICK }, script(3_000)).await;
    assert_eq!(hasty.ask().await.result.unwrap_err().code, FailureCode::Stalled);
}

#[tokio::test]
async fn text_streams_before_the_end_and_dropping_the_call_closes_the_connection() {
    let bench = Bench::new("custom", |_| Script::say("So far").hold_after_text(Gate::new())).await;
    let shown = Gate::new();
    let signal = shown.clone();
    let on_delta =
        Box::new(move |delta: Delta<'_>| matches!(delta, Delta::Text(_)).then(|| signal.open()).unwrap_or(()));
    let call = tokio::spawn(bench.model().call(request(vec![]), on_delta));
    shown.wait().await;
    assert!(!bench.last().is_dropped());
    call.abort();
    bench.last().dropped().await;
}

#[tokio::test]
async fn an_overflow_teaches_the_true_window() {
    let body = r#"{"error":{"type":"exceed_context_size_error","n_prompt_tokens":5000,"n_ctx":4096}}"#;
    let bench = Bench::new("llamacpp", move |_| Script::status(400, body)).await;
    bench.ask().await;
    let info = bench.model().info().clone();
    assert_eq!((info.context_tokens, info.max_output_tokens, info.small), (4_096, 1_024, true));
}

#[tokio::test]
async fn an_input_that_lm_studio_cut_down_is_an_overflow() {
    let bench = Bench::new("lmstudio", |seen| match &*seen.path {
        "/api/v0/models" => {
            Script::status(200, json!({"data": [{"id": "some-model", "loaded_context_length": 4_096}]}))
        }
        _ => Script::say("ok"),
    })
    .await;
    let failure = bench.send(vec![Message::user("word ".repeat(4_200))]).await.result.unwrap_err();
    assert_eq!((failure.code, bench.model().info().context_tokens), (FailureCode::ContextOverflow, 4_096));
    bench.ask().await.result.unwrap();
}
