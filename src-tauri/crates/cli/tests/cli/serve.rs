use retinue_testkit::{Gate, Script};
use serde_json::json;

use crate::commands::{with_worker, writes};

#[tokio::test]
async fn a_client_leaves_without_disturbing_work_and_another_catches_up_and_answers_its_prompt() {
    let gate = Gate::new();
    let held = gate.clone();
    let (cli, model) = with_worker(move |seen| writes(seen).after(held.clone())).await;
    let _serve = cli.serve().await;
    let mut first = cli.rpc("ask");
    first.write(json!({"type": "send", "text": "Write it"})).await;
    let conversation = first.next(|event| event["status"] == "working").await["conversation"].clone();
    first.child.kill().await.unwrap();
    gate.open();

    let mut second = cli.rpc("ask");
    let prompt = loop {
        second.write(json!({"type": "overview", "id": 1})).await;
        let overview = second.next_of("result").await["value"].take();
        if let Some(prompt) = overview["prompts"].get(0) {
            assert_eq!(overview["open_cards"][0]["status"], "working");
            break prompt["prompt"].clone();
        }
    };
    second.write(json!({"type": "answer", "prompt": prompt, "choice": "once"})).await;
    second.write(json!({"type": "settle", "conversation": conversation, "id": 2})).await;
    second.next(|event| event["id"] == 2).await;
    second.write(json!({"type": "page", "conversation": conversation, "id": 3})).await;
    let page = second.next(|event| event["id"] == 3).await["value"].take();
    assert_eq!((&page["lines"][2]["text"], &page["cards"][0]["status"]), (&json!("Told."), &json!("done")));
    assert_eq!((cli.scratch.read("a.txt").as_deref(), model.requests().len()), (Some("written"), 4));
    assert!(!second.seen.iter().any(|event| event["type"] == "reply"), "another conversation's events are not its own");
}

#[tokio::test]
async fn ask_attaches_a_second_serve_is_refused_and_a_killed_one_leaves_nothing_stale() {
    let (cli, _model) = with_worker(|_| Script::say("Finished.")).await;
    for _ in 0..2 {
        let mut serve = cli.serve().await;
        assert_eq!(cli.stdout(&["ask", "Go"]).await, "Told.\n");
        let second = cli.run(&["serve"]).await;
        assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("already running"));
        let mut attached = cli.rpc("ask");
        attached.write(json!({"type": "settings"})).await;
        attached.next_of("idle").await;
        serve.kill().await.unwrap();
        assert!(attached.next_of("error").await["message"].as_str().unwrap().contains("has stopped"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_this_user_can_open_the_socket() {
    use std::os::unix::fs::PermissionsExt;
    let (cli, _model) = with_worker(writes).await;
    let _serve = cli.serve().await;
    let mode = |path| cli.scratch.home().join(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("run"), mode("run/engine.sock")), (0o700, 0o600));
}
