use std::{collections::HashMap, process::Stdio, sync::Arc};

use parking_lot::Mutex;
use retinue_harness::{Cli, in_time};
use retinue_testkit::{Gate, Script, ScriptedModel, Seen};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Child,
};

use crate::postgres::Postgres;

const PROGRAM: &str = env!("CARGO_BIN_EXE_retinue");

fn file_of(seen: &Seen) -> &str {
    seen.brief().split("Shout ").nth(1).unwrap().split_whitespace().next().unwrap()
}

/// Reads its file, and writes it in capitals beside it.
fn shout(seen: &Seen) -> Script {
    match seen.tool_results().first() {
        None => Script::call("read_file", json!({"path": file_of(seen)})),
        Some(text) => Script::call(
            "write_file",
            json!({"path": format!("{}.loud", file_of(seen)), "content": text.to_uppercase()}),
        )
        .and_call("report", json!({"status": "done", "text": format!("Shouted {}", file_of(seen))})),
    }
}

async fn with_files(count: usize, script: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> (Cli, ScriptedModel) {
    let model = ScriptedModel::start(script).await;
    let cli = Cli::new(PROGRAM, Some(model.url()));
    (0..count).for_each(|n| cli.scratch.write(&format!("in/{n}.txt"), format!("text of {n}")));
    (cli, model)
}

fn outputs(cli: &Cli) -> usize {
    let names = std::fs::read_dir(cli.scratch.folder().join("in")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().ends_with(".loud")).count()
}

/// A worker with a home and a key of its own.
async fn worker(model: &ScriptedModel, queue: &str, more: &[&str]) -> (Child, Cli) {
    let cli = Cli::new(PROGRAM, Some(model.url()));
    let mut command = cli.command(&[&["worker", "--queue", queue], more].concat());
    let mut child = command
        .env("RETINUE_API_KEY", "the-workers-key")
        .env("TMPDIR", cli.scratch.root())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    in_time("the worker to start", BufReader::new(child.stdout.take().unwrap()).lines().next_line()).await.unwrap();
    (child, cli)
}

fn is_workers(seen: &Seen) -> bool {
    seen.headers["authorization"].ends_with("the-workers-key")
}

fn sqlite_queue(cli: &Cli) -> String {
    format!("sqlite://{}", cli.scratch.root().join("queue.sqlite").display())
}

fn start(queue: &str) -> Value {
    json!({"type": "start_batch", "batch": {"task": "Shout {file}", "files": ["in"]}, "queue": queue, "accepted": true})
}

#[tokio::test]
async fn a_batch_is_one_ticket_whose_poisoned_item_fails_alone_and_it_can_be_retried_and_undone() {
    let cured = Gate::new();
    let cure = cured.clone();
    let (cli, model) = with_files(20, move |seen| match file_of(seen) {
        "in/7.txt" if !cure.is_open() => Script::call("report", json!({"status": "failed", "text": "It is poisoned."})),
        _ => shout(seen),
    })
    .await;
    let unattended = cli.run(&["batch", "--task", "Shout {file}", "in"]).await;
    assert_eq!(
        (unattended.status.code(), model.requests().len()),
        (Some(2), 0),
        "nothing starts before the estimate is accepted"
    );

    let output = cli.run(&["batch", "--task", "Shout {file}", "--yes", "in/*.txt"]).await;
    let summary = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.code() == Some(1)
            && summary.contains("19 of 20")
            && summary.contains("in/7.txt: It is poisoned."),
        "{summary}"
    );
    assert_eq!((outputs(&cli), cli.scratch.read("in/3.txt.loud").as_deref()), (19, Some("TEXT OF 3")));
    assert!(
        model.requests().iter().all(|seen| seen.raw.matches("text of").count() <= 1),
        "an item sees only its own input"
    );

    cured.open();
    let ticket = cli.tickets().await[1]["ticket"].as_str().unwrap().to_owned();
    cli.stdout(&["continue", &ticket]).await;
    assert_eq!((outputs(&cli), model.requests().iter().filter(|seen| !seen.is_assistant()).count()), (20, 41));
    assert_eq!(cli.tickets().await[1]["spend"]["calls"], 41);
    cli.stdout(&["undo", &ticket]).await;
    assert_eq!(outputs(&cli), 0);
}

#[tokio::test]
async fn she_starts_a_batch_of_rows_with_one_approval_and_hears_once() {
    let rows = json!([
        {"id": "last", "name": "Cy", "after": ["urgent", "plain"]},
        {"id": "plain", "name": "{id}"},
        {"id": "urgent", "name": "Al", "priority": 9},
    ]);
    let (cli, model) = with_files(0, move |seen| match (seen.is_assistant(), seen.replies()) {
        (true, 0) => Script::call("start_batch", json!({"task": "Greet {name}", "rows": rows})),
        (true, _) => Script::say("Told."),
        (false, _) => {
            let id = seen.brief().split("id: ").nth(1).unwrap().lines().next().unwrap();
            Script::call("batch_note", json!({"text": format!("NOTE of {id}")}))
                .and_call("write_file", json!({"path": format!("{id}.txt"), "content": id}))
                .and_call("report", json!({"status": "done", "text": format!("Greeted {id}")}))
        }
    })
    .await;
    cli.config("[agents]\nmax_parallel = 1");
    let mut rpc = cli.rpc("ask");
    rpc.write(json!({"type": "send", "text": "Greet them all"})).await;
    let prompt = rpc.next_of("prompt").await;
    assert_eq!(prompt["action"]["estimate"]["count"], 3);
    rpc.write(json!({"type": "answer", "prompt": prompt["prompt"], "choice": "once"})).await;
    rpc.next_of("idle").await;
    assert_eq!(rpc.seen.iter().filter(|event| event["type"] == "prompt").count(), 1);

    let (hers, items): (Vec<Seen>, Vec<Seen>) = model.requests().into_iter().partition(Seen::is_assistant);
    assert_eq!(
        items.iter().map(|seen| seen.brief().lines().nth(1).unwrap()).collect::<Vec<_>>(),
        ["Greet Al", "Greet {id}", "Greet Cy"]
    );
    assert!(
        items[1].contains("NOTE of urgent")
            && !items[1].contains("Greeted urgent")
            && items[2].contains("Greeted urgent")
    );
    assert_eq!(hers.iter().filter(|seen| seen.contains("3 of 3 items")).count(), 1);
    assert_eq!(cli.scratch.read("last.txt").as_deref(), Some("last"));
}

#[tokio::test]
async fn a_table_as_people_save_it_gives_an_item_for_each_row_and_a_passing_fault_is_retried() {
    let (cli, model) = with_files(0, |seen| if seen.index == 0 { Script::say("") } else { Script::say("Fine.") }).await;
    cli.scratch.write("guests.csv", "\u{feff}Guests\r\n\r\nName;Code\r\nZoë;007\r\n;\r\n李雷;010\r\n");
    let summary = cli.stdout(&["batch", "--task", "Invite {name} ({code})", "--table", "guests.csv", "--yes"]).await;
    assert!(summary.contains("2 of 2") && model.requests().len() == 3, "{summary}");
    assert!(
        ["Invite Zoë (007)", "Invite 李雷 (010)"]
            .iter()
            .all(|task| model.requests().iter().any(|seen| seen.contains(task)))
    );
}

#[tokio::test]
async fn an_output_never_replaces_a_file_that_its_item_was_not_given() {
    let (cli, _model) = with_files(2, shout).await;
    cli.scratch.write("in/1.txt.loud", "the person's own");
    let output = cli.run(&["batch", "--task", "Shout {file}", "--yes", "in/0.txt", "in/1.txt"]).await;
    assert!(String::from_utf8_lossy(&output.stdout).contains("would replace in/1.txt.loud"));
    assert_eq!((cli.scratch.read("in/1.txt.loud").unwrap(), outputs(&cli)), ("the person's own".into(), 2));
}

#[tokio::test]
async fn two_items_that_edit_one_file_never_overwrite_each_other_and_a_retry_keeps_both_edits() {
    let (cli, _model) = with_files(1, |seen| match seen.tool_results().first() {
        None => Script::call("read_file", json!({"path": "in/0.txt"})),
        Some(text) => {
            Script::call("write_file", json!({"path": "in/0.txt", "content": format!("{text} {}", file_of(seen))}))
                .and_call("report", json!({"status": "done", "text": "Added."}))
        }
    })
    .await;
    cli.scratch.write("rows.csv", "word,file\nAl,in/0.txt\nCy,in/0.txt\n");
    let output = cli.run(&["batch", "--task", "Shout {word}", "--table", "rows.csv", "--yes"]).await;
    let summary = String::from_utf8_lossy(&output.stdout);
    assert!(summary.contains("1 of 2") && summary.contains("in/0.txt was changed while"), "{summary}");

    let ticket = cli.tickets().await[0]["ticket"].as_str().unwrap().to_owned();
    cli.stdout(&["continue", &ticket]).await;
    let text = cli.scratch.read("in/0.txt").unwrap();
    assert!(["text of 0 Al Cy", "text of 0 Cy Al"].contains(&text.as_str()), "{text}");
    assert!(!cli.scratch.home().join("tickets").join(ticket).join("queue.sqlite").exists());
}

#[tokio::test]
async fn a_worker_elsewhere_uses_its_own_key_takes_no_wider_permission_and_hears_stop() {
    let (cli, model) = with_files(40, |seen| match seen.replies() {
        0 => Script::call("shell", json!({"command": "echo RAN$((1+1))"})),
        _ => Script::hang(),
    })
    .await;
    let queue = sqlite_queue(&cli);
    let (_worker, theirs) = worker(&model, &queue, &["--parallel", "2"]).await;
    #[cfg(unix)]
    {
        let mut entries = std::fs::read_dir(theirs.scratch.root()).unwrap().map(Result::unwrap);
        let inputs =
            entries.find(|entry| entry.file_name().to_string_lossy().starts_with("retinue-throwaway-")).unwrap();
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&inputs.metadata().unwrap()) & 0o077,
            0,
            "closed to other users"
        );
    }
    let mut rpc = cli.rpc("auto");
    rpc.write(start(&queue)).await;
    let ticket = rpc.next_of("ticket").await["ticket"].clone();
    let theirs = model.wait_for_count(2, |seen| is_workers(seen) && seen.replies() == 1).await;
    assert!(!theirs.iter().any(|seen| seen.contains("RAN2")));
    rpc.write(json!({"type": "abort", "ticket": ticket})).await;
    rpc.next_of("idle").await;
    for seen in model.requests().iter().filter(|seen| seen.replies() == 1) {
        seen.dropped().await;
    }
    assert!(model.requests().len() <= 2 * (8 + 2), "no further item was started");
    assert_eq!(cli.tickets().await[0]["status"], "aborted");
}

#[tokio::test]
async fn the_days_budget_pauses_every_worker_and_continue_finishes_the_rest() {
    let (cli, model) =
        with_files(60, |seen| shout(seen).usage(900, 100).delay(std::time::Duration::from_millis(100))).await;
    cli.config("[agents]\nmax_parallel = 1\n[budget]\ndaily_tokens = 20_000");
    let queue = sqlite_queue(&cli);
    let _worker = worker(&model, &queue, &["--parallel", "1"]).await;
    let mut rpc = cli.rpc("edits");
    rpc.write(start(&queue)).await;
    let card = rpc.next(|event| event["status"] == "waiting").await;
    assert!(card["pause"] == "daily_budget" && (5..60).contains(&outputs(&cli)));
    rpc.write(json!({"type": "set_setting", "path": ["budget", "daily_tokens"], "value": 1_000_000, "id": 1})).await;
    rpc.write(json!({"type": "set_setting", "path": ["agents", "max_parallel"], "value": 16, "id": 2})).await;
    rpc.next(|event| event["id"] == 2).await;
    rpc.write(json!({"type": "retry", "ticket": card["ticket"]})).await;
    rpc.next(|event| event["status"] == "done").await;
    assert_eq!(outputs(&cli), 60);
}

/// Each run of an item writes a different text, so a second result that was applied would show.
async fn each_item_gives_one_result_under_fire(count: usize, database: Option<Postgres>) {
    let runs = Arc::new(Mutex::new(HashMap::<String, usize>::new()));
    let counted = runs.clone();
    let (cli, model) = with_files(count, move |seen| {
        let run = *counted.lock().entry(file_of(seen).to_owned()).and_modify(|runs| *runs += 1).or_insert(1);
        let text = format!("{} run {run}", file_of(seen));
        Script::call("write_file", json!({"path": format!("{}.loud", file_of(seen)), "content": text}))
            .and_call("report", json!({"status": "done", "text": text}))
            .delay(std::time::Duration::from_millis(150))
    })
    .await;
    cli.config("[agents]\nmax_parallel = 1");
    let queue = database.as_ref().map_or_else(|| sqlite_queue(&cli), Postgres::url);
    let mut workers = futures::future::join_all((0..4).map(|_| worker(&model, &queue, &["--parallel", "4"]))).await;
    let batch = ["batch", "--task", "Shout {file}", "--yes", "--queue", &queue, "in"];
    let mut owner = cli.command(&batch).stdout(Stdio::null()).spawn().unwrap();
    let mut rng = fastrand::Rng::with_seed(count as u64);
    for tenth in 1..=8 {
        model.wait_for_count(count * tenth / 10, |_| true).await;
        let victim = rng.usize(..workers.len());
        workers[victim].0.kill().await.unwrap();
        match (tenth, &database) {
            (3, Some(database)) => database.restart(),
            (6, None) => {
                owner.kill().await.unwrap();
                owner = cli.command(&["resume"]).stdout(Stdio::null()).spawn().unwrap();
            }
            _ => {}
        }
        workers[victim] = worker(&model, &queue, &["--parallel", "4"]).await;
    }
    assert!(tokio::time::timeout(retinue_testkit::PATIENCE * 4, owner.wait()).await.unwrap().unwrap().success());

    let results = std::fs::read_to_string(cli.tickets().await[0]["files"][0].as_str().unwrap()).unwrap();
    assert_eq!((results.matches("## ").count(), outputs(&cli)), (count, count));
    for n in 0..count {
        let written = cli.scratch.read(&format!("in/{n}.txt.loud")).unwrap();
        assert!(results.contains(&format!("## in/{n}.txt\n\n{written}\n")), "{written}");
    }
    assert!(runs.lock().values().any(|runs| *runs > 1) && model.requests().iter().any(is_workers));
    let ledger = std::fs::read(cli.scratch.home().join("ledger.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&ledger).contains(crate::postgres::PASSWORD));
}

#[tokio::test]
async fn a_hundred_items_survive_killed_workers() {
    each_item_gives_one_result_under_fire(100, None).await;
}

#[tokio::test]
#[ignore = "slow: 1,000 items"]
async fn a_thousand_items_on_sqlite_survive_killed_workers_and_a_killed_owner() {
    each_item_gives_one_result_under_fire(1_000, None).await;
}

#[tokio::test]
#[ignore = "slow: 1,000 items on PostgreSQL"]
async fn a_thousand_items_on_postgres_survive_killed_workers_and_a_restart_of_the_database() {
    each_item_gives_one_result_under_fire(1_000, Some(Postgres::start())).await;
}
