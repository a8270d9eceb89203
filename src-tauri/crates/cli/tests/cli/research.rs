//! Fetching and citations from the command line.

use retinue_harness::{Cli, delegates};
use retinue_testkit::{Script, ScriptedModel, Seen};
use serde_json::json;

#[tokio::test]
async fn a_reports_citations_are_listed_with_what_the_source_really_says() {
    let script = |seen: &Seen| match seen.replies() {
        _ if seen.is_assistant() => delegates(seen, json!([{"task": "dig", "role": "researcher"}])),
        _ if seen.tool_names().contains(&"read_source") => Script::say("Confidence: low."),
        0 => Script::call("read_file", json!({"path": "minutes.txt"})),
        _ => Script::say("Yes [S1: \"approved the quay\"], easily [S1: \"The board approved the quay by 9 votes\"]."),
    };
    let model = ScriptedModel::start(script).await;
    let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), Some(model.url()));
    cli.scratch.write("minutes.txt", "The board approved the quay by 5 votes to 4.");
    cli.stdout(&["ask", "Was it approved?", "--folder", "."]).await;
    let tickets = cli.tickets().await;
    let researcher = tickets.iter().find(|ticket| ticket["role"] == "researcher").unwrap();
    let file = cli.scratch.folder().join("minutes.txt");
    let expected = format!(
        "verified: S1 {0}\n  quoted:  approved the quay\nNOT IN THE SOURCE: S1 {0}\n  \
         quoted:  The board approved the quay by 9 votes\n  it says: The board approved the quay by 5 votes\n",
        file.display()
    );
    assert_eq!(cli.stdout(&["citations", researcher["ticket"].as_str().unwrap()]).await, expected);
}

#[tokio::test]
async fn fetch_refuses_loopback_until_the_person_lists_it() {
    let server = ScriptedModel::start(|_| Script::say("unused")).await;
    let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), None);
    let arguments = json!({"url": server.url()}).to_string();
    let is_refused = async || {
        String::from_utf8(cli.run(&["tool", "fetch", &arguments]).await.stderr).unwrap().contains("private address")
    };
    assert!(is_refused().await);
    cli.config("[web]\nallow_hosts = [\"127.0.0.1\"]\n");
    assert!(!is_refused().await);
}
