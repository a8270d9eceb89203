//! Kills the real process at random points of a mixed plan of file work.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
    process::Stdio,
    time::Duration,
};

use retinue_harness::{Cli, in_time, task_of};
use retinue_ledger::{Exchange, Reader};
use retinue_protocol::{chat::LineKind, message::Entry, tickets::Status};
use retinue_testkit::{Script, ScriptedModel, Seen};
use serde_json::json;

/// Model calls in an undisturbed run, less her replies to the results.
const CALLS: usize = 19;
const TASKS: [&str; 6] = ["survey", "notes", "left", "right", "tidy", "count"];

/// The reply depends on the request alone, and a tool's error would show in the report.
fn script(seen: &Seen) -> Script {
    if seen.is_assistant() {
        let told: Vec<&str> =
            TASKS.into_iter().filter(|task| seen.last_text().contains(&format!("Report of {task}"))).collect();
        let plan = json!({"tasks": [
            {"task": "survey", "id": "s", "read_only": true},
            {"task": "notes", "id": "n", "after": ["s"], "background": true},
            {"task": "left", "id": "l", "role": "translator", "after": ["n"], "writes": ["left.txt"]},
            {"task": "right", "id": "r", "role": "translator", "after": ["n"], "writes": ["right.txt"]},
            {"task": "tidy", "after": ["l", "r"]},
            {"task": "count", "role": "analyst"},
        ]});
        return match seen.replies() {
            0 => Script::say("Starting.").and_call("delegate", plan),
            number => Script::say(format!("Reply {number}: {}", told.join(" "))),
        };
    }
    let (task, call) = (task_of(seen), Script::call);
    match (task, seen.replies()) {
        ("survey" | "count", 0) => call("read_file", json!({"path": "source.txt"})),
        ("notes", 0) => call("read_file", json!({"path": "log.txt"})),
        // Applied twice, this edit would show.
        ("notes", 1) => call("edit_file", json!({"path": "log.txt", "old": "END", "new": "one more line\nEND"})),
        ("notes", 2) => call("write_file", json!({"path": "new/deep/notes.md", "content": "Notes"})),
        ("left" | "right", 0) => call("write_file", json!({"path": format!("{task}.txt"), "content": task})),
        ("left" | "right", 1) => call("report", json!({"status": "progress", "text": "Written."})),
        ("tidy", 0) => call(
            "move_files",
            json!({"moves": [{"from": "left.txt", "to": "done/left.txt"}, {"from": "right.txt", "to": "done/right.txt"}]}),
        ),
        ("tidy", 1) => call("delete_files", json!({"paths": ["old.bin"]}))
            .and_call("write_file", json!({"path": "left.txt", "content": "again"})),
        _ => {
            let results: Vec<&str> =
                seen.tool_results().iter().map(|result| result.split([' ', '\n']).next().unwrap()).collect();
            call("report", json!({"status": "done", "text": format!("Report of {task}: {}", results.join(", "))}))
        }
    }
}

fn tree(folder: &Path, root: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        files.insert(path.strip_prefix(root).unwrap().display().to_string(), std::fs::read(&path).unwrap_or_default());
        if path.is_dir() {
            tree(&path, root, files);
        }
    }
}

#[derive(Debug, PartialEq)]
struct End {
    files: BTreeMap<String, Vec<u8>>,
    reports: Vec<(String, Status, Option<String>)>,
    /// Each report, as often as she heard it.
    told: Vec<String>,
}

/// The steps whose model calls are in the ledger: the task, or "" for hers, and the replies before that call.
async fn recorded(reader: &Reader) -> HashSet<(String, usize)> {
    let mut steps = HashSet::new();
    for call in reader.model_calls(None, None).await.unwrap() {
        let Exchange::Transcript { position } = reader.model_call(call.id).await.unwrap().1 else { unreachable!() };
        let name = call.ticket.as_ref().map_or(call.conversation.as_str(), |ticket| ticket.as_str());
        let before = reader.context(&call.conversation, name, position).await.unwrap().entries;
        let task = match &call.ticket {
            Some(id) => reader.ticket(id).await.unwrap().task,
            None => String::new(),
        };
        assert!(steps.insert((task, before.iter().filter(|entry| matches!(entry, Entry::Reply { .. })).count())));
    }
    steps
}

async fn run(seed: Option<u64>) -> End {
    let model = ScriptedModel::start(script).await;
    let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), Some(model.url()));
    cli.scratch.write("source.txt", "Source");
    cli.scratch.write("log.txt", "first line\nEND\n");
    cli.scratch.write("old.bin", [0, 159, 146, 150]);
    let mut rng = fastrand::Rng::with_seed(seed.unwrap_or_default());
    let isolation = if rng.bool() { "thread" } else { "inline" };
    // Some runs are killed again while they recover.
    let (mut kills, mut paid_for) = (seed.map_or(0, |_| rng.usize(1..=2)), HashSet::new());
    let mut arguments = vec!["ask", "Do it all", "--folder", ".", "--mode", "edits"];
    let reader = loop {
        let earlier = model.requests().len();
        let mut command = cli.command(&arguments);
        let mut child =
            command.env("RETINUE_ISOLATION", isolation).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let point = async {
            let calls_left = CALLS.saturating_sub(paid_for.len()).max(1);
            model.wait_for_count(earlier + rng.usize(usize::from(earlier == 0)..=calls_left), |_| true).await;
            // Not a wait for anything: it spreads the kills over the moments between two calls.
            tokio::time::sleep(Duration::from_micros(rng.u64(..25_000))).await;
        };
        let exit = tokio::select! {
            exit = in_time("the run to end", child.wait()) => Some(exit.unwrap()),
            () = point, if kills > 0 => None,
        };
        child.kill().await.unwrap();
        for seen in &model.requests()[earlier..] {
            let step = (if seen.is_assistant() { "" } else { task_of(seen) }.to_owned(), seen.replies());
            assert!(!paid_for.contains(&step), "seed {seed:?}: {step:?} was paid for twice");
        }
        let reader = Reader::open(&cli.scratch.home()).await.unwrap().unwrap();
        if let Some(exit) = exit {
            assert!(exit.success(), "seed {seed:?}: {exit}");
            break reader;
        }
        (paid_for, kills, arguments) = (recorded(&reader).await, kills - 1, vec!["resume"]);
        reader.close().await;
    };

    let tickets = reader.all_tickets().await.unwrap();
    let lines = reader.lines(&tickets[0].conversation, None, 100).await.unwrap();
    let replies: Vec<&str> =
        lines.iter().filter(|line| line.kind == LineKind::Assistant).map(|line| line.text.as_str()).collect();
    assert_eq!(replies.iter().collect::<HashSet<_>>().len(), replies.len(), "seed {seed:?}: a reply was doubled");
    let entries =
        reader.context(&tickets[0].conversation, tickets[0].conversation.as_str(), i64::MAX).await.unwrap().entries;
    let heard = serde_json::to_string(&entries).unwrap();
    let told = TASKS
        .iter()
        .flat_map(|task| heard.matches(&format!("Report of {task}")).map(str::to_owned).collect::<Vec<_>>());
    let mut end = End {
        files: BTreeMap::new(),
        told: told.collect(),
        reports: tickets.into_iter().map(|ticket| (ticket.task, ticket.status, ticket.report)).collect(),
    };
    tree(&cli.scratch.folder(), &cli.scratch.folder(), &mut end.files);
    reader.close().await;
    end
}

async fn every_crash_ends_like_an_undisturbed_run(seeds: std::ops::Range<u64>) {
    let undisturbed = run(None).await;
    assert_eq!(undisturbed.files["log.txt"], b"first line\none more line\nEND\n");
    assert!(undisturbed.files.contains_key("done/right.txt") && !undisturbed.files.contains_key("old.bin"));
    assert_eq!(undisturbed.told.len(), TASKS.len());
    for seed in seeds {
        assert_eq!(run(Some(seed)).await, undisturbed, "seed {seed}");
    }
}

#[tokio::test]
async fn two_dozen_crashes_lose_and_repeat_nothing() {
    every_crash_ends_like_an_undisturbed_run(0..24).await;
}

#[tokio::test]
#[ignore = "slow: 200 runs of the real process"]
async fn two_hundred_crashes_lose_and_repeat_nothing() {
    every_crash_ends_like_an_undisturbed_run(100..300).await;
}
