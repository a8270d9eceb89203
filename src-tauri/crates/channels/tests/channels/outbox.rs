use std::{sync::Arc, time::Duration};

use axum::{Json, Router, http::StatusCode, routing::post};
use parking_lot::Mutex;
use retinue_harness::{Setup, in_time};
use retinue_ledger::threads::{Arrival, Standing};
use retinue_protocol::channels::{Channel, DeliveryState};
use retinue_testkit::Script;
use serde_json::json;
use sqlx::{ConnectOptions, sqlite::SqliteConnectOptions};

#[tokio::test]
async fn a_reply_in_the_window_has_its_receipt_when_it_is_committed() {
    let mut desk = Setup::default().start(|_| Script::say("Hello.")).await;
    desk.ask("Hi").await;
    let file = SqliteConnectOptions::new().filename(desk.scratch.home().join("ledger.sqlite"));
    let query = sqlx::query_as("SELECT text, state FROM outbox JOIN lines ON id = line");
    let rows: Vec<(String, String)> = query.fetch_all(&mut file.connect().await.unwrap()).await.unwrap();
    assert_eq!(rows, [("Hello.".into(), "sent".into())]);
}

#[tokio::test]
async fn a_feishu_send_of_unknown_outcome_is_not_repeated_once_its_uuid_may_have_expired() {
    const HALF_AN_HOUR: i64 = 30 * 60 * 1000;
    let now = Arc::new(Mutex::new(0));
    let clock = now.clone();
    let token = async || Json(json!({"code": 0, "tenant_access_token": "t", "expire": 7200}));
    let slow_failure = async move || {
        *clock.lock() += HALF_AN_HOUR;
        StatusCode::BAD_GATEWAY
    };
    let routes = Router::new()
        .route("/open-apis/auth/v3/tenant_access_token/internal", post(token))
        .route("/open-apis/im/v1/messages", post(slow_failure));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, routes).into_future());

    let config = format!("[channels.feishu]\napp_id = \"cli_1\"\napi_url = \"http://{address}\"\npace_seconds = 0.001");
    let setup = Setup { now: Some(now.clone()), ..Setup::default() };
    let mut desk = setup.config(&config).start(|_| Script::say("Hello.")).await;
    let (engine, channel) = (desk.engine.clone(), Channel::Feishu);
    engine.gateway.keys().set(&channel.key_name(), Some("secret".into()), true).await.unwrap();
    let (_, terms) = retinue_channels::terms(&engine, channel).await.unwrap();
    let arrival = Arrival { thread: "oc_1".into(), text: "Hi".into(), addressed: true, ..Arrival::default() };
    engine.ledger.post(channel).receive(terms, vec![(arrival, Standing::Allowed)]).await.unwrap();
    desk.settle().await;

    tokio::spawn(async move { retinue_channels::run(&engine, channel, Arc::default()).await });
    let given_up = async {
        loop {
            let reply = desk.engine.ledger.reader().inbox(true, None).await.unwrap().remove(0).replies.remove(0);
            if reply.state == DeliveryState::Failed {
                return reply.problem.unwrap();
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    assert!(in_time("the reply to be given up", given_up).await.contains("may have arrived"));
    assert_eq!(*now.lock(), 2 * HALF_AN_HOUR, "it is sent at 0 and 30 minutes, and not at 60");
}
