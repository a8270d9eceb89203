//! What a small model is shown and allowed, and how its answers become ordinary work.

use retinue_harness::Setup;
use retinue_protocol::{Mode, builtin::examples, tickets::Status};
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

const SMALL: &str = "[models.facts.scripted]\nsmall = true";
const ASK: &str = "Draft a toast and save it as toast.txt.";

fn is_worker(seen: &Seen) -> bool {
    seen.brief().starts_with("Task: ")
}

fn statuses(seen: &Seen) -> Value {
    let body: Value = serde_json::from_str(&seen.raw).unwrap();
    let report = body["tools"].as_array().unwrap().iter().find(|tool| tool["function"]["name"] == "report");
    report.map_or(Value::Null, |tool| tool["function"]["parameters"]["properties"]["status"]["enum"].clone())
}

fn toast(seen: &Seen) -> Script {
    match (is_worker(seen), seen.tool_results().len()) {
        (true, 0) => Script::call("write_file", json!({"path": "toast.txt", "content": "To us!"})),
        (true, _) => Script::call("report", json!({"status": statuses(seen)[0], "text": "That is that."})),
        (false, _) => Script::call("writer", json!({})),
    }
}

#[tokio::test]
async fn naming_a_role_hands_it_the_persons_words_and_the_report_names_what_was_written() {
    let mut desk = Setup::default().mode(Mode::Edits).config(SMALL).start(toast).await;
    desk.ask(ASK).await;
    let card = desk.card(ASK).await;
    assert_eq!((card.role.as_deref(), card.status), (Some("writer"), Status::Done));
    assert_eq!(std::fs::read_to_string(&card.files[0]).unwrap(), "To us!");

    let [routing, writing, reporting] = &desk.model.requests()[..] else { panic!("three calls are enough") };
    assert_eq!(routing.last_text(), format!("{ASK}\n(Keywords: writer)"));
    assert_eq!((writing.tool_names(), reporting.tool_names()), (vec!["read_file", "write_file"], vec!["report"]));
    assert_eq!(desk.replies(), ["That is that."]);
    assert!(desk.model.requests().iter().all(|seen| seen.system().len() < 2_500));
}

#[tokio::test]
async fn after_a_refused_write_it_cannot_report_done() {
    let mut desk = Setup::default()
        .mode(Mode::Edits)
        .config(SMALL)
        .start(|seen| match seen.tool_results().len() {
            0 if is_worker(seen) => Script::call("write_file", json!({"path": "../../toast.txt", "content": "To us!"})),
            _ => toast(seen),
        })
        .await;
    desk.ask(ASK).await;
    assert_eq!(desk.card(ASK).await.status, Status::Failed);
    desk.ask("How did it go?").await;
    let asked = desk.model.requests().into_iter().find(|seen| seen.last_text() == "How did it go?").unwrap();
    assert!(asked.tool_results()[0].starts_with("Not done."));
}

#[tokio::test]
async fn she_may_chat_in_words_but_not_about_a_file_that_she_cannot_touch() {
    let mut desk = Setup::default().config(SMALL).start(|_| Script::say("Quite.")).await;
    let cases =
        [("Hello there.", false), ("Is a .csv big?", false), ("Node.js 2.5", false), ("读a.PDF吧", true), (ASK, true)];
    for (words, must_call) in cases {
        desk.ask(words).await;
        let seen = desk.model.requests().pop().unwrap();
        assert_eq!(examples::split(seen.system()).unwrap().2, must_call, "{words}");
    }
}
