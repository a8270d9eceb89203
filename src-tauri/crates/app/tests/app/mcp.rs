//! MCP servers through real sub-agents.

use std::collections::BTreeSet;

use retinue_harness::{Desk, Setup, task_of};
use retinue_protocol::{
    Mode,
    mcp::{AddMcpServers, ListMcpServers, McpState, RemoveMcpServer},
    prompts::{Action, Choice},
    tickets::{Abort, Status},
};
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

use crate::probe::{Probe, support, until};

/// Each task is the JSON of the calls that its sub-agent makes, one a turn. It then reports their results.
async fn desk(mode: Mode) -> Desk {
    let script = |seen: &Seen| {
        if seen.is_assistant() {
            let plan = seen.last_text().split('§').nth(1).and_then(|plan| serde_json::from_str::<Value>(plan).ok());
            return match plan.filter(|_| !seen.last_text().contains("<report")) {
                Some(tasks) => Script::call("delegate", json!({"tasks": tasks})),
                None => Script::say("Told."),
            };
        }
        let calls: Vec<(String, Value)> = serde_json::from_str(task_of(seen)).unwrap();
        match calls.get(seen.replies()) {
            Some((name, arguments)) if seen.tool_names().contains(&name.as_str()) => {
                Script::call(name, arguments.clone())
            }
            Some((name, arguments)) => Script::call("mcp_call", json!({"name": name, "arguments": arguments})),
            None => Script::say(seen.tool_results().join("\n")),
        }
    };
    Setup::default().mode(mode).install(retinue_app::install).start(script).await
}

async fn add(desk: &Desk, servers: Value) {
    let json = json!({"mcpServers": servers}).to_string();
    desk.engine.run(AddMcpServers { json, replace: None, this_run_only: Some(true) }).await.unwrap();
}

/// Returns the tasks' texts.
async fn start(desk: &Desk, tasks: impl IntoIterator<Item = Value>, read_only: bool) -> Vec<String> {
    let texts: Vec<String> = tasks.into_iter().map(|calls| calls.to_string()).collect();
    let plan: Vec<Value> =
        texts.iter().map(|task| json!({"task": task, "read_only": read_only, "background": true})).collect();
    desk.send(&format!("§{}§", json!(plan))).await;
    texts
}

#[tokio::test]
async fn eight_agents_share_one_server_process() {
    let mut desk = desk(Mode::Ask).await;
    let probe = Probe::in_folder(desk.scratch.root());
    add(&desk, json!({"demo": probe.entry(&[])})).await;
    let tasks = start(&desk, (0..8).map(|agent| json!([["mcp__demo__echo", {"text": agent}]])), true).await;
    desk.settle().await;
    let [process] = &probe.starts()[..] else { panic!("{:?}", probe.starts()) };
    for (agent, task) in tasks.iter().enumerate() {
        assert_eq!(desk.card(task).await.report.unwrap(), format!("{process} {agent}"));
    }
}

#[tokio::test]
async fn a_call_asks_first_and_stopping_its_task_cancels_it() {
    let mut desk = desk(Mode::Auto).await;
    let probe = Probe::in_folder(desk.scratch.root());
    add(&desk, json!({"demo": probe.entry(&[])})).await;
    let tasks = start(&desk, [json!([["mcp__demo__note", {"text": "a"}], ["mcp__demo__hang", {}]])], true).await;
    let prompt = desk.answer_next(Choice::Once).await;
    assert!(matches!(prompt.question.action, Action::Tool { tool, .. } if tool == "note"));
    probe.logs("hanging").await;
    desk.engine.run(Abort { ticket: prompt.ticket.unwrap() }).await.unwrap();
    desk.reaches(&tasks[0], Status::Aborted).await;
    probe.logs("cancelled").await;
    assert_eq!(probe.lines()[1..], ["note a", "hanging", "cancelled"]);
}

#[tokio::test]
async fn a_pasted_server_keeps_its_secret_out_of_the_settings_and_ends_when_removed() {
    let desk = desk(Mode::Auto).await;
    let probe = Probe::in_folder(desk.scratch.root());
    let mut entry = probe.entry(&[]);
    entry["env"] = json!({"API_KEY": "sk-very-secret"});
    add(&desk, json!({"my notes": entry})).await;
    let config = || std::fs::read_to_string(desk.scratch.home().join("config.toml")).unwrap();
    assert!(config().contains("${API_KEY}") && !config().contains("sk-very-secret"), "{}", config());
    let again = AddMcpServers {
        json: json!({"my notes": {"command": "other"}}).to_string(),
        replace: None,
        this_run_only: None,
    };
    assert!(desk.engine.run(again).await.unwrap_err().message.contains("already a server named my notes"));

    desk.engine.call(json!({"type": "check_mcp_server", "name": "my notes"})).await.unwrap();
    assert_eq!(desk.engine.run(ListMcpServers {}).await.unwrap()[0].state, McpState::Running);
    desk.engine.run(RemoveMcpServer { name: "my notes".into() }).await.unwrap();
    probe.ends().await;
    assert!(!config().contains("my notes"));
}

#[tokio::test]
#[ignore = "slow: the official servers"]
async fn the_official_servers_work_through_sub_agents() {
    let mut desk = desk(Mode::Ask).await;
    let (folder, starts) = (desk.scratch.folder(), desk.scratch.root().join("starts"));
    let program = |name: &str| support(&format!("node_modules/.bin/mcp-server-{name}"));
    let counted = format!("echo started >> '{}'; exec '{}' stdio", starts.display(), program("everything").display());
    add(&desk, json!({"everything": {"command": "sh", "args": ["-c", counted]}, "files": {"command": program("filesystem"), "args": [folder]}})).await;

    let sums = start(&desk, (0..8).map(|a| json!([["mcp__everything__get-sum", {"a": a, "b": 100}]])), true).await;
    desk.settle().await;
    for (a, task) in sums.iter().enumerate() {
        assert!(desk.card(task).await.report.unwrap().contains(&format!("{}", a + 100)));
    }
    let offered: BTreeSet<String> = desk.requests_for(&sums[0])[0]
        .tool_names()
        .into_iter()
        .filter(|name| name.starts_with("mcp"))
        .map(Into::into)
        .collect();
    assert_eq!(offered, BTreeSet::from(["mcp_call".into(), "mcp_find".into()]));

    let (note, refused) = (folder.join("note.txt"), folder.join("refused.txt"));
    let calls = json!([
        ["mcp_find", {"query": "write file"}],
        ["mcp__files__write_file", {"path": note, "content": "你好"}],
        ["mcp__files__write_file", {"path": refused, "content": "no"}],
        ["mcp__files__read_text_file", {"path": note}],
        ["mcp__everything__get-tiny-image", {}],
    ]);
    let files = start(&desk, [calls], false).await;
    desk.answer_next(Choice::Once).await;
    desk.answer_next(Choice::Deny).await;
    desk.settle().await;
    let report = desk.card(&files[0]).await.report.unwrap();
    assert!(
        report.starts_with("mcp__files__write_file")
            && report.contains("\n你好\n")
            && report.contains("image/png saved as"),
        "{report}"
    );
    assert_eq!((desk.scratch.read("note.txt").as_deref(), refused.exists()), (Some("你好"), false));

    let long = start(
        &desk,
        [json!([["mcp__everything__trigger-long-running-operation", {"duration": 600, "steps": 600}]])],
        true,
    )
    .await;
    let ticket = desk.reaches(&long[0], Status::Working).await.ticket;
    let is_calling = |event: &retinue_protocol::Event| matches!(event, retinue_protocol::Event::Card(card) if card.ticket == ticket && card.step.is_some());
    until("the long call", async || desk.events().iter().any(is_calling)).await;
    desk.engine.run(Abort { ticket: ticket.clone() }).await.unwrap();
    desk.reaches(&long[0], Status::Aborted).await;
    let echo = start(&desk, [json!([["mcp__everything__echo", {"message": "still here"}]])], true).await;
    desk.settle().await;
    assert!(desk.card(&echo[0]).await.report.unwrap().contains("still here"));
    assert_eq!(std::fs::read_to_string(starts).unwrap(), "started\n");
}
