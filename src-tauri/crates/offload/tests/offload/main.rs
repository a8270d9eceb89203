//! The parent's side, against stand-in children written in shell.
#![cfg(unix)]

use std::path::Path;
use std::time::Duration;

use retinue_offload::{Error, Limits, run_limited};
use serde_json::{Value, json};

const ROOMY: Limits = Limits { time: Duration::from_secs(120), memory_mib: 1024 };

/// The shell takes the job's name as the script to run.
async fn run_script(script: &str, request: Value, limits: Limits) -> Result<Value, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    run_limited(Path::new("/bin/bash"), file.path().to_str().unwrap(), &request, limits).await
}

#[tokio::test]
async fn a_request_larger_than_a_pipe_comes_back_whatever_the_child_printed_first() {
    let request = json!({ "text": "汉字".repeat(50_000) });
    let script = r#"echo noise; printf '{"ok":%s}\n' "$(head -n 1)""#;
    assert_eq!(run_script(script, request.clone(), ROOMY).await.unwrap(), request);
}

#[tokio::test]
async fn a_refusal_is_passed_on_word_for_word() {
    let error = run_script(r#"echo '{"error":"It is locked."}'; exit 1"#, json!({}), ROOMY).await.unwrap_err();
    assert_eq!(error.to_string(), "It is locked.");
}

#[tokio::test]
async fn a_crash_names_its_cause() {
    let error = run_script("echo 'bad offset' >&2; exit 101", json!({}), ROOMY).await.unwrap_err();
    assert!(matches!(&error, Error::Crashed(cause) if cause == "bad offset"), "{error}");
}

#[tokio::test]
async fn a_job_is_stopped_at_its_time_limit() {
    let limits = Limits { time: Duration::from_millis(100), ..ROOMY };
    assert!(matches!(run_script("exec sleep 600", json!({}), limits).await, Err(Error::TimedOut(_))));
}

#[tokio::test]
async fn a_job_is_stopped_at_its_memory_limit() {
    let script = "text=x; for _ in {1..25}; do text=$text$text; done; read -r; read -r";
    let outcome = run_script(script, json!({}), Limits { memory_mib: 24, ..ROOMY }).await;
    assert!(matches!(outcome, Err(Error::OutOfMemory(24))), "{outcome:?}");
}

#[tokio::test]
async fn dropping_the_future_ends_the_child() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let script = format!("exec 3<>/dev/tcp/127.0.0.1/{}; exec sleep 600", listener.local_addr().unwrap().port());
    let (mut held_by_child, _) = tokio::select! {
        outcome = run_script(&script, json!({}), ROOMY) => panic!("{outcome:?}"),
        accepted = listener.accept() => accepted.unwrap(),
    };
    let mut sink = tokio::io::sink();
    let closed = tokio::time::timeout(ROOMY.time, tokio::io::copy(&mut held_by_child, &mut sink)).await;
    assert_eq!(closed.unwrap().unwrap(), 0);
}
