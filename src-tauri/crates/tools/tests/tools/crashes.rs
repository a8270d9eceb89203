//! These tests start their own binary again, to have a process to kill or a small disk to fill.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use retinue_ledger::{ConversationRecord, Ledger, NewPlan, NewTicket};
use retinue_protocol::{ConversationId, Mode, Scope};
use retinue_tools::{Journal, Seat};
use serde_json::json;

use crate::{
    desk::{Desk, Person, call, call_as, tree},
    seeded,
};

fn this_binary(test: &str) -> Vec<std::ffi::OsString> {
    vec![env::current_exe().unwrap().into(), test.into(), "--exact".into(), "--ignored".into(), "--nocapture".into()]
}

#[tokio::test]
async fn a_call_that_runs_again_gives_its_first_result_without_asking_or_changing_twice() {
    let desk = Desk::new(Mode::Ask).await;
    let cx = desk.writer().await;
    for path in [desk.put("a.md", "a"), cx.keep("a".into()).await.unwrap()] {
        let edit =
            async || call_as(&cx, "7", "edit_file", json!({ "path": path, "old": "a", "new": "aa" })).await.unwrap();
        assert_eq!(edit().await, edit().await);
        assert_eq!(fs::read_to_string(&path).unwrap(), "aa");
    }
    for made in ["at noon", "at one"] {
        cx.for_call("8").files.write("deck.bin", made.into()).await.unwrap();
    }
    assert_eq!((desk.text("deck.bin").as_str(), desk.person.asked().len()), ("at noon", 2));
}

/// One life of the process: it goes through the same calls from the start, as far as it gets, and may then undo them.
#[tokio::test]
#[ignore = "a child process of another test"]
async fn life() {
    let Some(root) = env::var_os("LIFE_ROOT") else { return };
    let (home, folder) = (Path::new(&root).join("home"), Path::new(&root).join("folder"));
    let ledger = Ledger::open(&home, Arc::new(|| 0)).await.unwrap();
    let (journal, conversation) = (Journal::new(ledger.clone(), &home), ConversationId::from("c-1"));
    if ledger.reader().conversation(&conversation).await.is_err() {
        ledger
            .person()
            .start_conversation(ConversationRecord::new(conversation.clone(), vec![folder], Mode::Auto))
            .await
            .unwrap();
    }
    ledger.recover().await.unwrap();
    journal.settle().await.unwrap();
    let plan = NewPlan { call_key: "plan".into(), tickets: vec![NewTicket::new(None, "Tidy", Scope::Change)] };
    let ticket = ledger.person().open_plan(conversation.clone(), plan).await.unwrap().tickets[0].clone();
    if env::var_os("LIFE_UNDO").is_some() {
        println!("\nresult: undoing");
        assert!(journal.undo(&ticket, async |question| panic!("{question:?}")).await.unwrap());
        return;
    }
    let taken = ledger.take(ticket).await.unwrap();
    let host = Arc::new(Person::default());
    *host.mode.lock() = Mode::Auto;
    let (worker, dir, grant) = (Some(taken.worker), home.join("tickets/t"), taken.ticket.grant().clone());
    let cx = journal.context(Seat { conversation, worker, dir, grant, host, also_reads: Vec::new(), new_files: None });
    let calls = [
        ("edit_file", json!({ "path": "0.txt", "old": "0", "new": "00" })),
        ("move_files", json!({ "moves": [{ "from": "*", "to": "sorted/{ext}/" }] })),
        ("write_file", json!({ "path": "notes/index.md", "content": "sorted" })),
        ("delete_files", json!({ "paths": ["sorted/log"] })),
        ("move_files", json!({ "moves": [{ "from": "sorted", "to": "kept" }] })),
        ("edit_file", json!({ "path": "notes/index.md", "old": "sorted", "new": "sorted, kept" })),
    ];
    println!("\nresult: starting");
    for (key, (tool, arguments)) in calls.into_iter().enumerate() {
        println!("result: {:?}", call_as(&cx, &key.to_string(), tool, arguments).await.unwrap());
    }
}

/// The results of one life. With `kill`, it is killed that long after that many of them.
fn live(root: &Path, undo: bool, kill: Option<(usize, Duration)>) -> Vec<String> {
    let words = this_binary("crashes::life");
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("LIFE_ROOT", root).envs(undo.then_some(("LIFE_UNDO", "1")));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let results = lines.by_ref().map(Result::unwrap).filter(|line| line.starts_with("result: "));
    let results = results.take(kill.map_or(usize::MAX, |(count, _)| count)).collect();
    if let Some((_, delay)) = kill {
        std::thread::sleep(delay);
        child.kill().unwrap();
    }
    assert!(child.wait().unwrap().success() || kill.is_some());
    results
}

#[test]
fn after_kill_9_at_random_points_the_files_results_and_undo_are_those_of_an_undisturbed_run() {
    let (mut random, mut undisturbed) = (seeded(), None);
    for round in 0..env::var("ROUNDS").map_or(6, |rounds| rounds.parse().unwrap()) {
        let temporary = tempfile::tempdir().unwrap();
        let root = retinue_tools::resolve(temporary.path(), ".").unwrap();
        let folder = root.join("folder");
        fs::create_dir(&folder).unwrap();
        for number in 0..60 {
            fs::write(folder.join(format!("{number}.{}", ["txt", "log", "md"][number % 3])), number.to_string())
                .unwrap();
        }
        let before = tree(&folder);
        let mut delay = || Duration::from_micros(random.u64(..15_000));
        for results in (1..=6).filter(|_| round > 0) {
            live(&root, false, Some((results, delay())));
        }
        let outcome = (live(&root, false, None), tree(&folder));
        assert_eq!(undisturbed.get_or_insert_with(|| outcome.clone()), &outcome);
        live(&root, true, Some((1, delay() * 2)));
        live(&root, true, None);
        assert_eq!(tree(&folder), before);
    }
}

/// Runs with the temporary directory on a disk of 4 MB.
#[tokio::test]
#[ignore = "a child process of another test"]
async fn fill_the_disk() {
    if env::var_os("SMALL_DISK").is_none() {
        return;
    }
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.txt", "a".repeat(200_000));
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    let (ballast, mut refusals) = (desk.root.join("ballast"), 0);
    assert!(fs::write(&ballast, vec![1; 4 << 20]).is_err());
    // With a little more room each time, the disk fills at each stage of the change in turn.
    while let Err(error) = call(&cx, "write_file", json!({ "path": "a.txt", "content": "b".repeat(200_000) })).await {
        assert!(error.to_string().contains("full"), "{error}");
        assert!(tree(&desk.folder) == before);
        let file = fs::File::options().write(true).open(&ballast).unwrap();
        file.set_len(file.metadata().unwrap().len() - 80_000).unwrap();
        refusals += 1;
    }
    fs::remove_file(ballast).unwrap();
    assert!(refusals > 6 && desk.undo(&cx).await.unwrap());
    assert!(tree(&desk.folder) == before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_says_so_and_destroys_nothing() {
    let disk = tempfile::tempdir().unwrap();
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/", "--size", "4194304", "--tmpfs"]).arg(disk.path());
    command.args(this_binary("crashes::fill_the_disk")).env("TMPDIR", disk.path()).env("SMALL_DISK", "1");
    let output = command.output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("1 passed"),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
