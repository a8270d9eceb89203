use std::sync::Arc;

use retinue_protocol::{
    Grant, Mode, Scope,
    mcp::McpState,
    prompts::{Action, Caution, Choice},
};
use retinue_tools::{Seat, ToolError};
use serde_json::{Value, json};

use crate::{
    desk::assert_fails,
    probe::{Probe, until},
    study::run,
    workshop::Workshop,
};

async fn workshop(flags: &[&str]) -> Workshop {
    Workshop::new(Mode::Auto, |probe| probe.entry(flags)).await
}

fn with(probe: &Probe, field: &str, value: Value) -> Value {
    let mut entry = probe.entry(&[]);
    entry[field] = value;
    entry
}

#[tokio::test]
async fn old_new_and_brittle_servers_all_answer() {
    for flags in [&[][..], &["modern"], &["brittle"]] {
        assert!(
            workshop(flags).await.call("echo", json!({"text": "你好"})).await.unwrap().ends_with(" 你好"),
            "{flags:?}"
        );
    }
}

#[tokio::test]
async fn a_server_that_was_listed_once_starts_only_when_a_tool_is_used() {
    let mut workshop = workshop(&[]).await;
    assert_eq!((workshop.status().await.state, workshop.probe.starts().len()), (McpState::Idle, 0));
    assert_eq!(workshop.check().await.state, McpState::Running);
    workshop.restart();
    workshop.probe.ends().await;

    let cx = workshop.study.agent(Scope::Change).await;
    assert!(workshop.offered(&cx).await.contains(&"mcp__demo__echo".to_owned()));
    assert_eq!((workshop.status().await.state, workshop.probe.starts().len()), (McpState::Idle, 1));
    workshop.call("echo", json!({})).await.unwrap();
    assert_eq!(workshop.probe.starts().len(), 2);
}

#[tokio::test]
async fn the_mode_table_decides_for_tools_that_are_not_known_to_be_read_only() {
    let workshop = workshop(&[]).await;
    let person = &workshop.study.desk.person;
    for (mode, scope, asks) in [
        (Mode::Auto, Scope::Change, Some(false)),
        (Mode::Auto, Scope::Advise, Some(true)),
        (Mode::Edits, Scope::Change, Some(true)),
        (Mode::Ask, Scope::Change, Some(true)),
        (Mode::ReadOnly, Scope::Advise, None),
    ] {
        *person.mode.lock() = mode;
        let cx = workshop.study.agent(scope).await;
        workshop.call_as(&cx, "echo", json!({})).await.unwrap();
        assert_eq!(person.asked(), []);
        let result = workshop.call_as(&cx, "note", json!({"text": "a"})).await;
        assert_eq!(result.ok().map(|_| !person.asked().is_empty()), asks, "{mode:?} {scope:?}");
    }
    *person.mode.lock() = Mode::Ask;
    person.will_choose(Choice::Deny);
    assert_eq!(workshop.call("note", json!({"text": "denied"})).await, Err(ToolError::Denied));
    let question = person.asked().remove(0);
    let arguments = "{\n  \"text\": \"denied\"\n}".to_owned();
    assert_eq!(question.action, Action::Tool { server: "demo".into(), tool: "note".into(), arguments });
    assert_eq!(question.cautions, [Caution::CannotUndo]);
    assert_eq!(workshop.probe.lines()[1..], ["note a"; 4]);
}

#[tokio::test]
async fn a_server_outside_the_grant_is_neither_offered_nor_started() {
    let workshop = workshop(&[]).await;
    let seat = workshop.study.seat(Scope::Change).await;
    let grant = Arc::new(Grant { servers: Some(vec!["another".into()]), ..Grant::clone(&seat.grant) });
    let cx = workshop.study.desk.journal.context(Seat { grant, ..seat });
    assert_eq!((workshop.offered(&cx).await.len(), workshop.probe.starts().len()), (0, 0));
}

#[tokio::test]
async fn a_crash_fails_its_call_with_the_reason_and_the_next_call_starts_the_server_again() {
    let workshop = Workshop::new(Mode::Auto, |probe| with(probe, "env", json!({"API_KEY": "sk-very-secret"}))).await;
    assert_fails(workshop.call("crash", json!({})).await, "It last wrote:\nout of cheese, with ${API_KEY}");
    assert_fails(workshop.call("refuse", json!({})).await, "No such thing.");
    assert_eq!(workshop.probe.starts().len(), 2);
}

#[tokio::test]
async fn a_server_gets_its_own_secrets_and_no_others_and_cannot_show_them() {
    let workshop =
        Workshop::new(Mode::Auto, |probe| with(probe, "env", json!({"API_KEY": "sk-very-secret", "DEBUG": 1}))).await;
    let environment: Value = serde_json::from_str(&workshop.call("env", json!({})).await.unwrap()).unwrap();
    // The placeholder can only come back if the value went out.
    assert_eq!((&environment["API_KEY"], &environment["DEBUG"]), (&json!("${API_KEY}"), &json!("1")));
    assert!(
        environment.as_object().unwrap().keys().all(|name| !name.starts_with("CARGO") && !name.starts_with("RETINUE"))
    );

    let old = workshop.settings().mcp.servers["demo"].clone();
    assert_eq!(workshop.keys.get("mcp:demo:API_KEY").await.unwrap().as_deref(), Some("sk-very-secret"));
    workshop.mcp.forget("demo", &old, None).await.unwrap();
    assert_eq!(workshop.keys.get("mcp:demo:API_KEY").await.unwrap(), None);
}

#[tokio::test]
async fn a_plain_word_stays_in_results_and_a_secret_that_holds_another_is_hidden_whole() {
    let env =
        json!({"NODE_ENV": "production", "DB_HOST": "db1.example.org", "DB_URL": "postgres://me:pw@db1.example.org/a"});
    let workshop = Workshop::new(Mode::Auto, |probe| with(probe, "env", env)).await;
    let shown: Value = serde_json::from_str(&workshop.call("env", json!({})).await.unwrap()).unwrap();
    assert_eq!((&shown["NODE_ENV"], &shown["DB_URL"]), (&json!("production"), &json!("${DB_URL}")));
}

#[tokio::test]
async fn a_call_that_is_dropped_or_late_is_cancelled_and_the_server_lives_on() {
    let dropped = workshop(&[]).await;
    tokio::select! {
        result = dropped.call("hang", json!({})) => panic!("{result:?}"),
        () = dropped.probe.logs("hanging") => {}
    }
    dropped.probe.logs("cancelled").await;
    dropped.call("echo", json!({})).await.unwrap();
    assert_eq!(dropped.probe.starts().len(), 1);

    let late = Workshop::new(Mode::Auto, |probe| with(probe, "timeout_seconds", json!(0.3))).await;
    assert_fails(late.call("hang", json!({})).await, "did not answer within 300ms");
    late.probe.logs("cancelled").await;
}

#[tokio::test]
async fn long_and_binary_results_go_to_files() {
    let workshop = workshop(&[]).await;
    let saved =
        |result: String| std::fs::read_to_string(result.rsplit(' ').next().unwrap().trim_end_matches(']')).unwrap();
    let long = workshop.call("long", json!({})).await.unwrap();
    assert!(long.len() < 12_000 && saved(long).ends_with("The end."));
    assert_eq!(saved(workshop.call("picture", json!({})).await.unwrap()), "pixels");
}

#[tokio::test]
async fn a_hundred_tools_add_under_two_kilobytes_to_a_prompt_and_can_all_be_found() {
    let workshop = workshop(&["many"]).await;
    let cx = workshop.study.agent(Scope::Change).await;
    let tools = workshop.mcp.tools(&cx).await;
    assert_eq!(workshop.offered(&cx).await, ["mcp_find", "mcp_call"]);
    assert!(tools.iter().map(|tool| json!(tool.spec()).to_string().len()).sum::<usize>() < 2000);
    for query in ["weather forecasts", "look_up_73"] {
        let found = run(&tools, &cx, "mcp_find", json!({"query": query})).await.unwrap();
        assert!(found.starts_with("mcp__demo__look_up_73: Looks up a weather forecast."), "{found}");
    }
    assert_eq!(
        run(&tools, &cx, "mcp_call", json!({"name": "mcp__demo__look_up_99", "arguments": "{}"})).await.unwrap(),
        "Found 99."
    );
    assert_fails(run(&tools, &cx, "mcp_call", json!({"name": "shell"})).await, "no tool named shell");
}

#[tokio::test]
async fn a_tool_that_appears_later_is_offered_under_a_name_that_providers_accept() {
    let workshop = workshop(&[]).await;
    let cx = workshop.study.agent(Scope::Change).await;
    workshop.call("grow", json!({})).await.unwrap();
    until("the new tool", async || workshop.offered(&cx).await.len() == 10).await;
    let name = workshop.offered(&cx).await.pop().unwrap();
    assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
    assert_eq!(run(&workshop.mcp.tools(&cx).await, &cx, &name, json!({})).await.unwrap(), "Grown.");
}

#[tokio::test]
async fn a_server_that_is_turned_off_ends_and_running_agents_cannot_bring_it_back() {
    let workshop = workshop(&["stubborn"]).await;
    let cx = workshop.study.agent(Scope::Change).await;
    let tools = workshop.mcp.tools(&cx).await;
    workshop.study.owner.settings.lock().mcp.servers.get_mut("demo").unwrap().disabled = true;
    assert_fails(run(&tools, &cx, "mcp__demo__echo", json!({})).await, "turned off");
    workshop.probe.ends().await;
    assert_eq!((workshop.status().await.state, workshop.offered(&cx).await.len()), (McpState::Off, 0));
}

#[tokio::test]
async fn a_server_that_cannot_start_says_why_and_holds_up_nobody() {
    for (entry, why) in [
        (json!({"command": "no-such-program"}), "no-such-program was not found"),
        (
            json!({"command": "node", "args": ["-e", "console.error('Set FOO first'); process.exit(1)"]}),
            "Set FOO first",
        ),
        (json!({"command": "node", "env": {"A": "${NOT_SET_ANYWHERE}"}}), "The value of NOT_SET_ANYWHERE"),
    ] {
        let workshop = Workshop::new(Mode::Auto, |_| entry).await;
        assert_eq!(workshop.offered(&workshop.study.agent(Scope::Change).await).await.len(), 0);
        let state = workshop.status().await.state;
        assert!(matches!(&state, McpState::Failed { message } if message.contains(why)), "{state:?}");
    }
}
