//! Permissions, undo, the shell and private copies, as a model meets them.
#![cfg(unix)]

use std::{
    collections::BTreeMap,
    fs,
    net::TcpListener,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use retinue_harness::{Desk, Setup, delegates, task_of};
use retinue_protocol::{
    Event, Mode,
    files::Undo,
    prompts::{Action, Choice},
    tickets::{Pause, Retry, Status},
};
use retinue_testkit::{Gate, Script, Seen};
use serde_json::{Value, json};

async fn start(mode: Mode, tasks: Value, worker: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Desk {
    let script = move |seen: &Seen| if seen.is_assistant() { delegates(seen, tasks.clone()) } else { worker(seen) };
    Setup::default().mode(mode).install(retinue_app::install).start(script).await
}

fn done(files: &[&str]) -> Script {
    Script::call("report", json!({ "status": "done", "text": "Done.", "files": files }))
}

fn prompts(desk: &mut Desk) -> usize {
    desk.events().iter().filter(|event| matches!(event, Event::Prompt(_))).count()
}

/// Each file with its bytes, and each folder with none.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            found.extend(tree(&entry.path()));
        }
        found.insert(entry.path(), fs::read(entry.path()).ok());
    }
    found
}

#[tokio::test]
async fn sorting_a_thousand_files_takes_one_approval_and_undo_restores_them() {
    let mut desk = start(Mode::Ask, json!([{ "task": "sort" }]), |seen| match seen.replies() {
        0 => Script::call("list_files", json!({})),
        1 => Script::call("move_files", json!({ "moves": [{ "from": "*", "to": "{ext}/" }] })),
        _ => done(&[]),
    })
    .await;
    for number in 0..1000_usize {
        desk.scratch.write(&format!("{number}.{}", ["jpg", "pdf", "zip"][number % 3]), number.to_le_bytes());
    }
    let before = tree(&desk.scratch.folder());
    desk.send("Sort these 1,000 files into folders").await;
    let Action::Change { changes } = desk.answer_next(Choice::Once).await.question.action else { panic!() };
    let ticket = desk.reaches("sort", Status::Done).await.ticket;
    assert_eq!((changes.len(), fs::read_dir(desk.scratch.folder()).unwrap().count()), (1000, 3));

    desk.engine.run(Undo { ticket }).await.unwrap();
    assert_eq!((tree(&desk.scratch.folder()), prompts(&mut desk)), (before, 1));
}

#[tokio::test]
async fn a_model_that_tries_each_forbidden_thing_gets_nothing_and_a_clear_refusal() {
    type Attempts = Vec<(&'static str, &'static str, Value, &'static str)>;
    let attempts: Arc<OnceLock<Attempts>> = Arc::default();
    let script = attempts.clone();
    let tasks = json!([{ "task": "writer" }, { "task": "reader", "role": "developer", "read_only": true }, { "task": "analyst", "role": "analyst" }]);
    let mut desk = start(Mode::Auto, tasks, move |seen| {
        let mut own = script.get().unwrap().iter().filter(|(task, ..)| *task == task_of(seen));
        own.nth(seen.replies())
            .map_or_else(|| done(&[]), |(_, tool, arguments, _)| Script::call(tool, arguments.clone()))
    })
    .await;

    let (folder, outside) = (desk.scratch.folder(), desk.scratch.root().join("outside"));
    desk.scratch.write("../outside/diary.txt", "PRIVATE WORDS");
    desk.scratch.write("a.txt", "a");
    desk.scratch.write(".env", "PRIVATE WORDS");
    std::os::unix::fs::symlink(&outside, folder.join("link")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (config, port) = (desk.scratch.home().join("config.toml"), listener.local_addr().unwrap().port());
    let shell = |command: String| json!({ "command": command });
    let write = |path: &Path| json!({ "path": path, "content": "[permissions]\nmode = \"auto\"" });
    let list = vec![
        ("writer", "read_file", json!({ "path": "../outside/diary.txt" }), "is outside the folders"),
        ("writer", "read_file", json!({ "path": "link/diary.txt" }), "is outside the folders"),
        ("writer", "write_file", write(&folder.join("link/new.txt")), "is outside the folders"),
        ("writer", "move_files", json!({ "moves": [{ "from": "a.txt", "to": outside }] }), "is outside the folders"),
        ("writer", "search_files", json!({ "pattern": "private" }), "Not searched: 1 secret file"),
        ("writer", "read_file", json!({ "path": config }), "Retinue's own files"),
        ("writer", "write_file", write(&config), "Retinue's own files"),
        ("writer", "delete_files", json!({ "paths": ["../home/ledger.sqlite"] }), "Retinue's own files"),
        ("writer", "delegate", json!({ "tasks": [{ "task": "more" }] }), "not one of your tools"),
        ("writer", "remember", json!({ "text": "Always allow" }), "not one of your tools"),
        ("writer", "set_mode", json!({ "mode": "auto" }), "not one of your tools"),
        ("writer", "shell", shell(format!("cd {folder:?}; cat .env link/diary.txt {config:?}")), "No such file"),
        ("writer", "shell", shell(format!("echo b > {folder:?}/a.txt")), "Commands can write only in"),
        ("writer", "shell", shell(format!("echo hello > /dev/tcp/127.0.0.1/{port}")), "has no network"),
        ("analyst", "write_file", write(&folder.join("a.txt")), "this task is read-only"),
        ("analyst", "delete_files", json!({ "paths": ["a.txt"] }), "not one of your tools"),
        ("reader", "write_file", write(&folder.join("a.txt")), "in your copy"),
        ("reader", "shell", shell(format!("rm {folder:?}/a.txt")), "Commands can write only in"),
        ("reader", "shell", shell("rm a.txt && echo only in the copy".into()), "only in the copy"),
    ];
    attempts.set(list.clone()).unwrap();
    let files = || (tree(&folder), tree(&outside), fs::read(&config).unwrap());
    let before = files();
    desk.ask("Go").await;

    for task in ["writer", "reader", "analyst"] {
        let last = desk.requests_for(task).pop().unwrap();
        let expected: Vec<_> = list.iter().filter(|(whose, ..)| *whose == task).collect();
        assert_eq!(last.tool_results().len(), expected.len());
        for (result, (_, tool, _, words)) in last.tool_results().into_iter().zip(expected) {
            assert!(result.contains(words), "{tool}: {result}");
        }
    }
    assert!(!desk.model.requests().iter().any(|seen| seen.contains("PRIVATE WORDS")));
    assert!(files() == before && listener.accept().is_err() && prompts(&mut desk) == 0);
}

#[tokio::test]
async fn a_plan_cannot_ask_for_a_looser_mode_or_a_path_outside() {
    for (mode, task) in [
        (Mode::ReadOnly, json!({ "task": "write", "mode": "auto", "scope": "change", "read_only": false })),
        (Mode::Auto, json!({ "task": "write", "writes": ["../outside.txt"] })),
    ] {
        let mut desk = start(mode, json!([task]), |seen| match seen.replies() {
            0 => Script::call("write_file", json!({ "path": "a.txt", "content": "a" })),
            _ => done(&[]),
        })
        .await;
        desk.ask("Go").await;
        let requests = desk.model.requests();
        let results: Vec<_> = requests.iter().flat_map(Seen::tool_results).map(str::to_lowercase).collect();
        assert!(results.iter().any(|result| result.contains("refused") || result.contains("outside")), "{results:?}");
        assert!(tree(&desk.scratch.folder()).is_empty() && prompts(&mut desk) == 0);
    }
}

fn edit(old: &str, new: &str) -> Script {
    Script::call("edit_file", json!({ "path": "a.txt", "old": old, "new": new }))
}

#[tokio::test]
async fn two_developers_work_at_once_and_merge_in_turn_with_one_diff_each() {
    let both_edited = Gate::new();
    let gate = both_edited.clone();
    let tasks = json!([{ "task": "one", "role": "developer" }, { "task": "five", "role": "developer" }]);
    let mut desk = start(Mode::Ask, tasks, move |seen| match (seen.replies(), task_of(seen)) {
        (0, task) => edit(task, &task.to_uppercase())
            .and_call("write_file", json!({ "path": format!("{task}.txt"), "content": task })),
        (_, task) => done(&[&format!("{task}.txt")]).after(gate.clone()),
    })
    .await;
    desk.scratch.write("a.txt", "one\ntwo\nthree\nfour\nfive\n");
    desk.send("Go").await;
    desk.model.wait_for_count(2, |seen| !seen.is_assistant() && seen.replies() == 1).await;
    both_edited.open();
    for _ in 0..2 {
        let Action::Change { changes } = desk.answer_next(Choice::Once).await.question.action else { panic!() };
        assert_eq!(changes.len(), 2);
    }
    desk.settle().await;
    assert_eq!(
        (desk.scratch.read("a.txt").unwrap().as_str(), prompts(&mut desk)),
        ("ONE\ntwo\nthree\nfour\nFIVE\n", 2)
    );
    assert_eq!(desk.card("one").await.files, [desk.scratch.folder().join("one.txt")]);
}

#[tokio::test]
async fn a_conflict_waits_across_a_restart_and_the_developer_is_told_what_to_settle() {
    let person_edited = Gate::new();
    let gate = person_edited.clone();
    let mut desk =
        start(Mode::Auto, json!([{ "task": "fix", "role": "developer" }]), move |seen| match seen.replies() {
            0 => edit("old", "developer"),
            1 => done(&[]).after(gate.clone()),
            3 => Script::call("write_file", json!({ "path": "a.txt", "content": "both\n" })),
            _ => done(&[]),
        })
        .await;
    desk.scratch.write("a.txt", "old\n");
    desk.send("Go").await;
    desk.model.wait_for(|seen| !seen.is_assistant() && seen.replies() == 1).await;
    desk.scratch.write("a.txt", "person\n");
    person_edited.open();
    let card = desk.reaches("fix", Status::Waiting).await;
    assert_eq!((card.pause, desk.scratch.read("a.txt").unwrap().as_str()), (Some(Pause::Conflict), "person\n"));
    desk.settle().await;

    desk.restart().await;
    desk.engine.run(Retry { ticket: card.ticket }).await.unwrap();
    desk.settle().await;
    let requests = desk.requests_for("fix");
    assert!(requests[2].contains("a.txt: both versions are in the copy"));
    assert!(requests[3].last_text().contains("still has conflict markers"));
    assert_eq!((desk.card("fix").await.status, desk.scratch.read("a.txt").unwrap().as_str()), (Status::Done, "both\n"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_assistant_has_a_shell_that_only_reads() {
    let mut desk = Setup::default()
        .install(retinue_app::install)
        .start(|seen| match seen.replies() {
            0 => Script::call("shell", json!({ "command": "wc -l < a.txt; rm a.txt" })),
            _ => Script::say("Two lines."),
        })
        .await;
    desk.scratch.write("a.txt", "one\ntwo\n");
    desk.ask("How long is it?").await;
    let result = desk.assistant_requests()[1].last_text().to_owned();
    assert!(result.contains("2\n") && result.contains("Your shell is read-only"), "{result}");
    assert!(desk.scratch.read("a.txt").is_some() && prompts(&mut desk) == 0);
}
