//! Each service's way of saying "wait", "pay", "too long" and "wrong key".

use retinue_protocol::FailureCode::{self, BadKey, Busy, ContextOverflow, NoModel, Offline, OutOfCredit, Provider};
use retinue_testkit::Script;

use crate::support::*;

#[rustfmt::skip]
const ROWS: &[(&str, u16, &str, FailureCode)] = &[
    ("openai", 429, r#"{"error":{"code":"rate_limit_exceeded","message":"Add a payment method at /billing for more"}}"#, Busy),
    ("openai", 429, r#"{"error":{"code":"slow_down"}}"#, Busy),
    ("openai", 503, "", Busy),
    ("openai", 409, "", Busy),
    ("openai", 429, r#"{"error":{"type":"insufficient_quota","code":null}}"#, OutOfCredit),
    ("openai", 429, r#"{"error":{"code":"credit_balance_exhausted"}}"#, OutOfCredit),
    ("openai", 429, r#"{"error":{"code":"project_spend_limit_exceeded"}}"#, OutOfCredit),
    ("openai", 429, r#"{"error":{"code":"organization_usage_limit_exceeded"}}"#, OutOfCredit),
    ("openai", 400, r#"{"error":{"code":"context_length_exceeded"}}"#, ContextOverflow),
    ("openai", 401, r#"{"error":{"code":"invalid_api_key"}}"#, BadKey),
    ("openai", 404, r#"{"error":{"code":"model_not_found"}}"#, NoModel),
    ("openai", 403, r#"{"error":{"code":"unsupported_country_region_territory"}}"#, Provider),
    ("anthropic", 429, r#"{"type":"error","error":{"type":"rate_limit_error"}}"#, Busy),
    ("anthropic", 529, r#"{"type":"error","error":{"type":"overloaded_error"}}"#, Busy),
    ("anthropic", 500, r#"{"type":"error","error":{"type":"api_error"}}"#, Busy),
    ("anthropic", 402, r#"{"type":"error","error":{"type":"billing_error"}}"#, OutOfCredit),
    ("anthropic", 400, r#"{"error":{"message":"You have reached your specified workspace API usage limits."}}"#, OutOfCredit),
    ("anthropic", 400, r#"{"error":{"message":"Your credit balance is too low."}}"#, OutOfCredit),
    ("anthropic", 429, r#"{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}"#, OutOfCredit),
    ("anthropic", 400, r#"{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}"#, ContextOverflow),
    ("anthropic", 413, r#"{"error":{"type":"request_too_large"}}"#, Provider),
    ("anthropic", 401, r#"{"error":{"type":"authentication_error"}}"#, BadKey),
    ("gemini", 429, r#"[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","details":[{"retryDelay":"0.001s"}]}}]"#, Busy),
    ("gemini", 503, r#"[{"error":{"code":503,"status":"UNAVAILABLE"}}]"#, Busy),
    ("gemini", 402, r#"[{"error":{"code":402,"status":"RESOURCE_EXHAUSTED"}}]"#, OutOfCredit),
    ("gemini", 400, r#"[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens"}}]"#, ContextOverflow),
    ("gemini", 400, r#"[{"error":{"code":400,"message":"API key not valid."}}]"#, BadKey),
    ("deepseek", 429, "", Busy),
    ("deepseek", 500, "", Busy),
    ("deepseek", 503, "", Busy),
    ("deepseek", 402, r#"{"error":{"message":"Insufficient Balance"}}"#, OutOfCredit),
    ("deepseek", 400, r#"{"error":{"message":"This model's maximum context length is 65536 tokens."}}"#, ContextOverflow),
    ("qwen", 429, r#"{"error":{"code":"Throttling.RateQuota"}}"#, Busy),
    ("qwen", 429, r#"{"error":{"code":"insufficient_quota"}}"#, Busy),
    ("qwen", 400, r#"{"code":"Arrearage","message":"账户欠费"}"#, OutOfCredit),
    ("qwen", 400, r#"{"error":{"message":"Range of input length should be [1, 30720]"}}"#, ContextOverflow),
    ("kimi", 429, r#"{"error":{"type":"engine_overloaded_error"}}"#, Busy),
    ("kimi", 429, r#"{"error":{"type":"exceeded_current_quota_error"}}"#, OutOfCredit),
    ("kimi", 403, r#"{"error":{"type":"exceeded_current_quota_error"}}"#, OutOfCredit),
    ("kimi", 400, r#"{"error":{"message":"Your request exceeded model token limit: 262144"}}"#, ContextOverflow),
    ("glm", 429, r#"{"error":{"code":"1302"}}"#, Busy),
    ("glm", 429, r#"{"error":{"code":"1113","message":"余额不足"}}"#, OutOfCredit),
    ("glm", 400, r#"{"error":{"message":"Prompt exceeds max length"}}"#, ContextOverflow),
    ("glm", 400, r#"{"error":{"code":1261}}"#, ContextOverflow),
    ("openrouter", 408, r#"{"error":{"code":408}}"#, Busy),
    ("openrouter", 429, r#"{"error":{"code":429}}"#, Busy),
    ("openrouter", 502, r#"{"error":{"code":502}}"#, Busy),
    ("openrouter", 503, r#"{"error":{"code":503}}"#, Busy),
    ("openrouter", 402, r#"{"error":{"code":402}}"#, OutOfCredit),
    ("openrouter", 400, r#"{"error":{"message":"This endpoint's maximum context length is 8192 tokens."}}"#, ContextOverflow),
    ("llamacpp", 503, r#"{"error":{"code":503,"message":"Loading model"}}"#, Busy),
    ("llamacpp", 400, r#"{"error":{"type":"exceed_context_size_error","n_prompt_tokens":5000,"n_ctx":4096}}"#, ContextOverflow),
    ("ollama", 400, r#"{"error":"the input length exceeds the context length"}"#, ContextOverflow),
    ("ollama", 404, r#"{"error":"model 'x' not found"}"#, NoModel),
    ("custom", 502, "<html><img src=image.png>credit balance</html>", Busy),
    ("custom", 403, "<html>Blocked</html>", Provider),
    ("custom", 400, r#"{"detail":"Unknown field"}"#, Provider),
];

#[tokio::test]
async fn every_error_is_sorted_by_what_to_do_and_only_waiting_is_retried() {
    for &(preset, status, body, code) in ROWS {
        let (call, tries) =
            play(preset, status, &[("retry-after-ms", "0")][..usize::from(code == Busy && status == 429)], body).await;
        assert_eq!((call.usage, call.usd), (usage(0, 0, 0), Some(0.0)), "a refused request costs nothing");
        let failure = call.result.unwrap_err();
        assert_eq!((failure.code, tries > 1), (code, code == Busy), "{preset} {status} {body}: {failure}");
        let advice = ["Try again", "Top it up", "Start a new", "Check", "Send fewer"];
        assert!(advice.iter().any(|advice| failure.message.contains(advice)), "{failure}");
    }
}

#[tokio::test]
async fn headers_decide_where_the_status_cannot() {
    for (preset, status, header, code, retried) in [
        ("openrouter", 402, ("retry-after", "0"), Busy, true),
        ("openai", 500, ("x-should-retry", "false"), Busy, false),
        ("openai", 400, ("x-should-retry", "true"), Provider, true),
        ("openai", 429, ("retry-after", "Thu, 01 Jan 2015 00:00:00 GMT"), Busy, true),
        ("openai", 429, ("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), Busy, false),
    ] {
        let bench = Bench::new(preset, move |_| Script::status(status, "{}").header(header.0, header.1)).await;
        let failure = bench.ask().await.result.unwrap_err();
        assert_eq!((failure.code, bench.server.requests().len() > 1), (code, retried), "{header:?}");
    }
    let (call, _) = play("openai", 429, &[("retry-after", "600")], "{}").await;
    assert!(call.result.unwrap_err().message.contains("Try again in 10 minutes"));
}

#[tokio::test]
async fn no_message_holds_the_key() {
    for status in [200, 400, 401, 402, 429, 500] {
        // The key straddles the point where a long message is cut.
        let message = format!("{} {KEY} is wrong, {KEY}", "x".repeat(285));
        for body in [serde_json::json!({"error": {"message": message}}).to_string(), format!("Bad: {KEY}")] {
            let failure = play("openai", status, &[("retry-after", "9999")], body).await.0.result.unwrap_err();
            assert!(failure.message.contains("[key]") && !failure.message.contains("sk-"), "{failure}");
        }
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed_since_the_key_would_go_along() {
    let elsewhere = retinue_testkit::ScriptedModel::start(|_| ok("anthropic")).await;
    let url = elsewhere.url();
    let bench = Bench::new("anthropic", move |_| Script::status(307, "").header("location", &url)).await;
    assert_eq!(bench.ask().await.result.unwrap_err().code, Provider);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_server_that_is_not_running_is_offline() {
    // Bound but not listening, so that the port stays ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mut bench = Bench::new("ollama", |_| Script::hang()).await;
    let address = format!("http://me:hunter22@{}/v1", socket.local_addr().unwrap());
    bench.settings.providers.get_mut("ollama").unwrap().base_url = Some(address);
    bench.gateway.configure(&bench.settings);
    let failure = bench.ask().await.result.unwrap_err();
    assert_eq!(failure.code, Offline);
    assert!(failure.message.starts_with("Could not reach Ollama. Check that it is running"), "{failure}");
    assert!(!failure.message.contains("hunter22"));
}

#[tokio::test]
async fn a_missing_or_mangled_key_is_reported_before_any_request() {
    let bench = Bench::new("openai", |_| ok("openai")).await;
    for (key, words) in [(None, "RETINUE_KEY_PROVIDER_OPENAI"), (Some("sk-“abc”".to_owned()), "Copy it again")] {
        bench.gateway.keys().set("provider:openai", key, true).await.unwrap();
        let failure = bench.ask().await.result.unwrap_err();
        assert!(failure.code == BadKey && failure.message.contains(words), "{failure}");
    }
    assert!(bench.server.requests().is_empty());
    bench.gateway.keys().set("provider:openai", Some(format!(" {KEY}\r\n")), true).await.unwrap();
    bench.ask().await.result.unwrap();
    assert_eq!(bench.last().headers["authorization"], format!("Bearer {KEY}"));
}
