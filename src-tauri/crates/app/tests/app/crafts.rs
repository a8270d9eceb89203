//! The specialists' tools, through the whole engine.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use retinue_harness::{Setup, delegates};
use retinue_protocol::Mode;
use retinue_protocol::files::{Preview, ReadPreview};
use retinue_protocol::tickets::Status;
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

fn setup() -> Setup {
    Setup::default().mode(Mode::Edits).install(retinue_app::install)
}

/// A specialist who makes one call and reports the file that it saved.
fn specialist(seen: &Seen, role: &str, tool: &str, arguments: Value) -> Script {
    if seen.is_assistant() {
        return delegates(seen, json!([{"task": "Work", "role": role}]));
    }
    let Some(result) = seen.tool_results().pop() else { return Script::call(tool, arguments) };
    match result.lines().next().and_then(|line| line.strip_prefix("Saved ")) {
        Some(path) => Script::call("report", json!({"status": "done", "text": result, "files": [path]})),
        None => Script::call("report", json!({"status": "failed", "text": result})),
    }
}

/// The reply to a request for segments, which is the same segments in French.
fn in_french(seen: &Seen) -> Option<Script> {
    seen.tool_names().is_empty().then(|| Script::say(seen.last_text().replace("Line", "Ligne")))
}

fn lines(word: &str) -> String {
    (0..100).map(|number| format!("{word} {number}.\n\n")).collect()
}

#[tokio::test]
async fn a_chart_and_a_recording_reach_their_cards() {
    let chart = json!({"path": "sales.csv", "sql": "SELECT region, amount FROM data", "output": "sales.png"});
    let speech = json!({"text": "Good evening.", "output": "hello.wav"});
    for (role, tool, arguments) in [("analyst", "draw_chart", chart), ("voice-artist", "speak", speech)] {
        let mut desk = setup().start(move |seen| specialist(seen, role, tool, arguments.clone())).await;
        desk.scratch.write("sales.csv", "region,amount\nNorth,3\nSouth,4\n");
        desk.ask("Go").await;
        let card = desk.card("Work").await;
        assert_eq!(card.status, Status::Done, "{card:?}");
        let preview = desk.engine.run(ReadPreview { ticket: card.ticket, path: card.files[0].clone() }).await.unwrap();
        assert!(matches!(
            (role, preview),
            ("analyst", Preview::Image { .. }) | ("voice-artist", Preview::Audio { .. })
        ));
    }
}

#[tokio::test]
async fn every_role_is_offered_all_the_tools_that_it_names_in_a_small_first_request() {
    let roles = ["analyst", "quant", "translator", "illustrator", "voice-artist", "writer", "novelist"];
    let tasks: Value = roles.iter().map(|role| json!({"task": role, "role": role})).collect();
    let mut desk = setup()
        .start(move |seen| if seen.is_assistant() { delegates(seen, tasks.clone()) } else { Script::say("Done.") })
        .await;
    desk.ask("Go").await;
    for role in roles {
        let request = &desk.requests_for(role)[0];
        let named = desk.engine.roster.snapshot().role(role).unwrap().tools.clone();
        assert!(named.iter().all(|tool| request.tool_names().contains(&tool.as_str())), "{role}");
        assert!(request.raw.len() <= 8192, "{role} starts with {} bytes", request.raw.len());
    }
}

#[tokio::test]
async fn segments_are_metered_but_are_not_turns_and_a_cut_off_reply_is_asked_for_again() {
    let has_cut = AtomicBool::new(false);
    let script = move |seen: &Seen| match in_french(seen) {
        Some(reply) if !has_cut.swap(true, Ordering::Relaxed) => reply.finish("length"),
        Some(reply) => reply,
        None => specialist(seen, "translator", "translate_file", json!({"path": "a.md", "to": "French"})),
    };
    let mut desk = setup().config("[agents]\nmax_turns = 3").start(script).await;
    desk.scratch.write("a.md", lines("Line"));
    desk.ask("Go").await;
    assert_eq!(desk.scratch.read("a.fr.md"), Some(lines("Ligne")));
    let card = desk.card("Work").await;
    let calls = desk.model.requests().iter().filter(|seen| !seen.is_assistant()).count();
    assert_eq!((card.status, card.spend.calls), (Status::Done, calls as u64));
}

#[tokio::test]
async fn after_a_restart_a_translation_asks_only_for_what_it_lacks() {
    let has_restarted = Arc::new(AtomicBool::new(false));
    let is_back = has_restarted.clone();
    let script = move |seen: &Seen| match in_french(seen) {
        // The last line is left out, so that a second pass starts, and hangs, once the first is stored.
        Some(_) if !is_back.load(Ordering::Relaxed) && seen.contains("was refused") => Script::hang(),
        Some(_) if !is_back.load(Ordering::Relaxed) => {
            Script::say(seen.last_text().replace("Line 99.", "").replace("Line", "Ligne"))
        }
        Some(reply) => reply,
        None => specialist(seen, "translator", "translate_file", json!({"path": "a.md", "to": "French"})),
    };
    let mut desk = setup().start(script).await;
    desk.scratch.write("a.md", lines("Line"));
    desk.send("Go").await;
    desk.model.wait_for(|seen| seen.tool_names().is_empty() && seen.contains("was refused")).await;
    let before = desk.model.requests().len();
    has_restarted.store(true, Ordering::Relaxed);
    desk.restart().await;
    desk.settle().await;

    assert_eq!(desk.scratch.read("a.fr.md"), Some(lines("Ligne")));
    let later = desk.model.requests().split_off(before);
    let segments: usize = later
        .iter()
        .filter(|seen| seen.tool_names().is_empty())
        .map(|seen| seen.last_text().matches("<seg ").count())
        .sum();
    assert_eq!(segments, 1);
}
