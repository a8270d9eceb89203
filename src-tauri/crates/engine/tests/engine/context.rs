use retinue_harness::{Setup, delegates, task_of};
use retinue_protocol::{Event, tickets::Status};
use retinue_testkit::{Script, Seen};
use serde_json::json;

const WINDOW: &str = "[models.facts.scripted]\ncontext_tokens = 32_000";
const TOO_LONG: &str =
    r#"{"error":{"code":"context_length_exceeded","message":"This model's maximum context length is exceeded."}}"#;

fn is_summary(seen: &Seen) -> bool {
    seen.tool_names().is_empty()
}

fn assert_paired(seen: &Seen) {
    let mut open = Vec::new();
    for message in seen.messages() {
        if message["role"] == "tool" {
            assert_eq!(open.remove(0), message["tool_call_id"], "a result has no call in request {}", seen.index);
        } else {
            assert!(open.is_empty(), "a call has no result in request {}", seen.index);
            open = message["tool_calls"].as_array().into_iter().flatten().map(|call| call["id"].clone()).collect();
        }
    }
    assert!(open.is_empty());
}

#[tokio::test]
async fn a_500_turn_conversation_keeps_working_on_a_32k_model_and_keeps_its_open_tickets() {
    let mut desk = Setup::default()
        .config(WINDOW)
        .start(|seen| match seen.index {
            _ if seen.raw.len() / 4 > 32_000 => Script::status(400, TOO_LONG),
            _ if is_summary(seen) => Script::say("NOTES so far."),
            _ if !seen.is_assistant() => Script::call("report", json!({"status": "blocked", "text": "Which?"})),
            0 => delegates(seen, json!([{"task": "the open question"}])),
            index if index % 7 == 0 => {
                Script::call("list_files", json!({})).and_call("task_status", json!({"task": "none"}))
            }
            _ => Script::say("Quite so. ".repeat(8)),
        })
        .await;
    for turn in 0..500 {
        desk.ask(&format!("Turn {turn}: {}", "some more words, 还有一些中文。".repeat(8))).await;
    }
    assert_eq!(desk.replies().len(), 500);
    let requests = desk.model.requests();
    assert!(
        requests.iter().all(|seen| seen.raw.len() / 4 <= 32_000)
            && requests.iter().filter(|seen| is_summary(seen)).count() >= 2
    );
    let hers = desk.assistant_requests();
    hers.iter().for_each(assert_paired);
    assert!(["NOTES so far.", "the open question", "Turn 499"].iter().all(|text| hers.last().unwrap().contains(text)));
    let rewritten = hers.windows(2).filter(|pair| !pair[1].messages().starts_with(pair[0].messages())).count();
    assert_eq!(
        rewritten,
        requests.iter().filter(|seen| is_summary(seen)).count(),
        "only a compaction changes the prefix"
    );
}

#[tokio::test]
async fn a_window_smaller_than_we_were_told_is_met_by_compacting_and_the_brief_survives() {
    let mut desk = Setup::default()
        .start(|seen| match seen.index {
            _ if seen.raw.len() > 40_000 => Script::status(400, TOO_LONG),
            _ if is_summary(seen) => Script::say("Notes."),
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "read them all"}])),
            index @ ..30 => Script::call("read_file", json!({"path": format!("{index}.txt")})),
            _ => Script::say("Read."),
        })
        .await;
    (0..30).for_each(|n| desk.scratch.write(&format!("{n}.txt"), format!("File {n}. ").repeat(500)));
    desk.ask("Go").await;
    assert_eq!(desk.card("read them all").await.status, Status::Done);
    let last = desk.model.requests().into_iter().rfind(|seen| !seen.is_assistant()).unwrap();
    assert!(task_of(&last) != "read them all" && last.contains("Your task:\nread them all"));
    assert_paired(&last);
}

#[tokio::test]
async fn one_message_too_long_for_the_model_does_not_ruin_the_conversation() {
    let script =
        |seen: &Seen| if seen.raw.len() / 4 > 32_000 { Script::status(400, TOO_LONG) } else { Script::say("Fine.") };
    let mut desk = Setup::default().config(WINDOW).start(script).await;
    desk.ask(&"word ".repeat(60_000)).await;
    assert!(desk.events().iter().any(|event| matches!(event, Event::Line(line) if line.failure.is_some())));
    desk.ask("Never mind").await;
    assert_eq!(desk.replies(), ["Fine."]);
}

#[tokio::test]
async fn long_tool_output_goes_to_a_file_whose_pages_hold_all_of_it() {
    let output: String = (0..5_000).map(|n| format!("line {n}\n")).collect();
    let whole = output.clone();
    let setup = crate::probe::with_probe(Setup::default(), move || Box::pin(std::future::ready(output.clone())));
    let mut desk = setup
        .start(|seen| match seen.replies() {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a"}])),
            0 => crate::probe::call_probe(),
            page @ 1..=3 => {
                let path = seen.tool_results()[0].rsplit(' ').next().unwrap().trim_end_matches(']');
                Script::call("read_file", json!({"path": path, "page": page}))
            }
            _ => Script::say("Read."),
        })
        .await;
    desk.ask("Go").await;
    let last = desk.requests_for("a").pop().unwrap();
    let pages = last.tool_results().into_iter().skip(1).map(|page| page.rsplit_once("\n[Page").unwrap().0);
    assert!(last.tool_results()[0].len() < whole.len() / 4 && pages.collect::<String>() == whole);
}
