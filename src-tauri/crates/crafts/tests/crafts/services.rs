//! The image, speech and price services, played by a server on loopback.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use retinue_protocol::Scope;
use retinue_tools::ToolError;
use serde_json::{Value, json};

use crate::desk::assert_fails;
use crate::studio::{Studio, saved};

const KEY: &str = "key-1234";
const PNG: &[u8] = b"\x89PNG picture";
const JPEG: &[u8] = b"\xff\xd8 picture";

type Heard = Arc<Mutex<Vec<Value>>>;

async fn images(headers: HeaderMap, Json(body): Json<Value>) -> (StatusCode, Json<Value>) {
    let bearer = headers["authorization"].to_str().unwrap();
    if bearer != format!("Bearer {KEY}") {
        return (StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": format!("Wrong: {bearer}")}})));
    }
    let link = json!({"url": format!("http://{}/picture", headers["host"].to_str().unwrap())});
    let picture = if body["prompt"] == "linked" { link } else { json!({"b64_json": BASE64_STANDARD.encode(PNG)}) };
    (StatusCode::OK, Json(json!({"data": [picture]})))
}

/// One second of sound at 8 kHz, with the sizes that a streaming server writes.
async fn speech(State(heard): State<Heard>, Json(body): Json<Value>) -> Vec<u8> {
    heard.lock().push(body);
    [
        b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\xff\xff\xff\xff"
            .as_slice(),
        &[7; 16_000],
    ]
    .concat()
}

async fn prices(Query(query): Query<HashMap<String, String>>) -> Json<Value> {
    if query["apikey"] != KEY || query["symbol"] != "EUR/USD" {
        return Json(json!({"status": "error", "code": 404, "message": format!("Not found for {}", query["apikey"])}));
    }
    let bar = |day: u8| json!({"datetime": format!("2024-01-0{day}"), "open": "1.00", "high": "9", "low": "1", "close": format!("{day}.500")});
    Json(json!({"meta": {"type": "Physical Currency"}, "values": [bar(4), bar(3), bar(2)], "status": "ok"}))
}

async fn with_services() -> (Studio, Heard) {
    let (studio, heard) = (Studio::new(Scope::Change).await, Heard::default());
    let routes = Router::new()
        .route("/v1/images/generations", post(images))
        .route(
            "/picture",
            get(async |headers: HeaderMap| if headers.contains_key("authorization") { &[] } else { JPEG }),
        )
        .route("/v1/audio/speech", post(speech))
        .route("/time_series", get(prices))
        .with_state(heard.clone());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    let media = json!({
        "images": {"base_url": format!("{address}/v1/"), "model": "painter", "usd_per_image": 0.04},
        "speech": {"base_url": format!("{address}/v1/audio/speech"), "model": "reader", "usd_per_million_characters": 1e6},
        "prices": {"base_url": address},
    });
    studio.host.settings.lock().media = serde_json::from_value(media).unwrap();
    for name in ["media:images", "prices:twelvedata"] {
        studio.keys.set(name, Some(KEY.into()), true).await.unwrap();
    }
    (studio, heard)
}

#[tokio::test]
async fn a_picture_is_metered_once_even_if_its_first_save_was_refused() {
    let (studio, _) = with_services().await;
    assert_fails(studio.call("generate_image", json!({"prompt": "a fox", "output": "../fox.png"})).await, "Refused");
    let result = studio.call("generate_image", json!({"prompt": "a fox", "output": "fox.png"})).await.unwrap();
    assert_eq!(std::fs::read(saved(&result)).unwrap(), PNG);
    assert_eq!(*studio.host.purchases.lock(), [("painter".to_owned(), 0.04)]);
}

#[tokio::test]
async fn a_service_with_no_price_is_not_called() {
    let (studio, _) = with_services().await;
    studio.host.settings.lock().media.images.usd_per_image = None;
    studio.host.settings.lock().media.speech.usd_per_million_characters = Some(-1.0);
    assert_fails(studio.call("generate_image", json!({"prompt": "a fox", "output": "fox.png"})).await, "no price");
    assert_fails(studio.call("speak", json!({"text": "Hello.", "output": "hello.wav"})).await, "no price");
    assert!(studio.host.purchases.lock().is_empty());
}

#[tokio::test]
async fn a_linked_picture_is_fetched_without_the_key_and_named_for_what_it_is() {
    let (studio, _) = with_services().await;
    studio.call("generate_image", json!({"prompt": "linked", "output": "fox.png"})).await.unwrap();
    assert_eq!(std::fs::read(studio.desk.folder.join("fox.jpg")).unwrap(), JPEG);
}

#[tokio::test]
async fn a_refusal_gives_its_cause_and_never_the_key() {
    let (studio, _) = with_services().await;
    studio.keys.set("media:images", Some("stale".into()), true).await.unwrap();
    assert_fails(
        studio.call("generate_image", json!({"prompt": "x", "output": "x"})).await,
        "Wrong: Bearer [key] The person can check",
    );
    assert_fails(studio.call("get_prices", json!({"symbol": "NONE"})).await, "Not found for [key]");
    studio.keys.set("prices:twelvedata", None, true).await.unwrap();
    assert_fails(studio.call("get_prices", json!({"symbol": "NONE"})).await, "No price service is set up");
}

#[tokio::test]
async fn with_no_image_service_the_illustrator_is_sent_to_draw() {
    let studio = Studio::new(Scope::Change).await;
    assert_fails(studio.call("generate_image", json!({"prompt": "x", "output": "x"})).await, "render_svg");
}

#[tokio::test]
async fn downloaded_prices_feed_the_indicators_oldest_first() {
    let (studio, _) = with_services().await;
    let path = saved(&studio.call("get_prices", json!({"symbol": "EUR/USD"})).await.unwrap());
    let result = studio.call("indicators", json!({"path": path, "indicators": ["sma(2)"]})).await.unwrap();
    assert_eq!(result, "date,close,sma(2)\n2024-01-02,2.5,\n2024-01-03,3.5,3\n2024-01-04,4.5,4\n");
}

#[tokio::test]
async fn a_script_is_joined_with_its_pauses_and_a_budget_pause_never_pays_twice() {
    let (studio, heard) = with_services().await;
    let arguments = json!({"text": "# Hello\n\nIt is **late**. [pause 2.5] 晚安。", "output": "night.wav"});
    *studio.host.budget.lock() = Some(2);
    assert!(matches!(studio.call("speak", arguments.clone()).await, Err(ToolError::Pause(..))));
    *studio.host.budget.lock() = None;
    let result = studio.call("speak", arguments).await.unwrap();

    let mut passages: Vec<_> = heard.lock().iter().map(|body| body["input"].as_str().unwrap().to_owned()).collect();
    passages.sort();
    assert_eq!(passages, ["Hello", "It is late.", "晚安。"]);
    assert!(studio.host.purchases.lock().contains(&("reader".to_owned(), 3.0)));
    let wav = std::fs::read(saved(&result)).unwrap();
    assert!(result.contains("0 min 6 s"), "{result}");
    assert_eq!((wav.len(), &wav[40..44]), (44 + 96_000, &96_000u32.to_le_bytes()[..]));
}

#[tokio::test]
async fn a_long_paragraph_is_cut_between_sentences_and_nothing_is_lost() {
    let (studio, heard) = with_services().await;
    let script: String = (0..600).map(|number| format!("这是第{number}句话。")).collect();
    studio.call("speak", json!({"text": script, "output": "long"})).await.unwrap();
    let mut passages: Vec<_> = heard.lock().iter().map(|body| body["input"].as_str().unwrap().to_owned()).collect();
    passages.sort_by_key(|passage| script.find(passage.as_str()));
    assert!(passages.iter().all(|passage| passage.chars().count() <= 4096 && passage.ends_with('。')));
    assert_eq!(passages.concat(), script);
}

#[tokio::test]
async fn a_refrain_is_paid_for_once_and_heard_each_time() {
    let (studio, heard) = with_services().await;
    let result = studio.call("speak", json!({"text": "In.\n\nOut.\n\n".repeat(5), "output": "calm"})).await.unwrap();
    assert_eq!(heard.lock().len(), 2);
    // Ten seconds of speech, and nine breaths.
    assert!(result.contains("0 min 15 s"), "{result}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_service_the_system_speaks_english_and_chinese_for_free() {
    let studio = Studio::new(Scope::Change).await;
    for (text, output) in [("-v Good evening.\n\nSleep well.", "en.wav"), ("晚上好，祝你好梦。", "zh.wav")] {
        let wav = std::fs::read(saved(&studio.call("speak", json!({"text": text, "output": output})).await.unwrap()))
            .unwrap();
        let loud =
            wav[44..].chunks(2).filter(|sample| i16::from_le_bytes([sample[0], sample[1]]).unsigned_abs() > 1000);
        assert!(loud.count() > 5000, "{output} is nearly silent");
    }
    assert!(studio.host.purchases.lock().is_empty());
}

#[cfg(unix)]
#[tokio::test]
async fn piper_is_preferred_when_it_has_a_voice_for_the_language() {
    let studio = Studio::new(Scope::Change).await;
    studio.desk.put("../voices/take.wav", speech(State(Heard::default()), Json(json!({}))).await);
    studio.desk.put("../voices/en_GB-test.onnx", "");
    let script = studio
        .desk
        .put("../voices/script", "#!/bin/sh\ncat > \"$2.heard\"\ncp \"$(dirname \"$2\")/take.wav\" \"$6\"\n");
    // Copied by another process, since a file that this one has had open to write may be too busy to run.
    let piper = script.with_file_name("piper");
    assert!(std::process::Command::new("install").args([&script, &piper]).status().unwrap().success());
    studio.host.settings.lock().media.speech.piper_voices = piper.parent().map(Into::into);
    let result = studio.call("speak", json!({"text": "Two\nlines.", "output": "a.wav"})).await.unwrap();
    assert!(result.ends_with("0 min 1 s, spoken by Piper."), "{result}");
    assert_eq!(studio.desk.text("../voices/en_GB-test.onnx.heard"), "Two lines.\n");
}
