use retinue_harness::{Cli, delegates};
use retinue_testkit::{Script, ScriptedModel, Seen};
use serde_json::{Value, json};

pub async fn with_worker(worker: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> (Cli, ScriptedModel) {
    let script = move |seen: &Seen| {
        if seen.is_assistant() { delegates(seen, json!([{"task": "a", "role": "writer"}])) } else { worker(seen) }
    };
    let model = ScriptedModel::start(script).await;
    (Cli::new(env!("CARGO_BIN_EXE_retinue"), Some(model.url())), model)
}

pub fn writes(seen: &Seen) -> Script {
    match seen.replies() {
        0 => Script::call("write_file", json!({"path": "a.txt", "content": "written"})),
        _ => Script::say("Finished."),
    }
}

fn stderr(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[tokio::test]
async fn ask_prints_replies_on_stdout_and_progress_on_stderr() {
    let (cli, _model) = with_worker(writes).await;
    let output = cli.run(&["ask", "Write it", "--folder", ".", "--mode", "edits"]).await;
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"Told.\n"[..]));
    assert!(stderr(&output).contains("done    writer: a"));
    assert_eq!(cli.scratch.read("a.txt").as_deref(), Some("written"));
    let ticket = &cli.tickets().await[0];
    assert_eq!((&ticket["role"], &ticket["status"]), (&json!("writer"), &json!("done")));
    cli.stdout(&["undo", ticket["ticket"].as_str().unwrap()]).await;
    assert_eq!(cli.scratch.read("a.txt"), None);
}

#[tokio::test]
async fn with_no_folder_a_conversation_gets_its_own_when_it_first_needs_one() {
    let (cli, _model) = with_worker(writes).await;
    cli.stdout(&["ask", "Write it", "--mode", "edits"]).await;
    let mut folders = std::fs::read_dir(cli.scratch.root().join("Documents/Retinue")).unwrap();
    assert!(folders.next().unwrap().unwrap().path().join("a.txt").exists());
}

#[tokio::test]
async fn ask_exits_2_when_nobody_can_answer_and_1_when_something_failed() {
    let (cli, _model) = with_worker(writes).await;
    let output = cli.run(&["ask", "Write it", "--folder", ".", "--json"]).await;
    let events: Vec<Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
    let statuses: Vec<&Value> =
        events.iter().filter(|event| event["type"] == "ticket").map(|event| &event["status"]).collect();
    assert_eq!(
        (output.status.code(), statuses),
        (Some(2), vec![&json!("queued"), &json!("working"), &json!("waiting")])
    );
    assert_eq!((events.last().unwrap(), cli.scratch.read("a.txt")), (&json!({"type": "idle"}), None));

    let (cli, _model) = with_worker(|_| Script::status(401, "{}")).await;
    assert_eq!(cli.run(&["ask", "Write it"]).await.status.code(), Some(1));
}

#[tokio::test]
async fn bad_input_gets_a_message_that_names_the_cause() {
    let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), None);
    assert_eq!(cli.tickets().await, [Value::Null; 0]);
    for (arguments, cause) in [
        (&["ask", "Hello"][..], "model"),
        (&["ask", " "], "empty"),
        (&["ask", "Hello", "--folder", "missing"], "missing"),
        (&["ask", "Hello", "--mode", "reckless"], "read-only, ask, edits or auto"),
        (&["stop", "t-nothing"], "no task t-nothing"),
        (&["tool", "delegate", "{}"], "no tool `delegate`"),
        (&["tool", "read_file", "{"], "JSON"),
        (&["tool", "read_file", r#"{"path": "../home/ledger.sqlite"}"#], "ledger.sqlite"),
    ] {
        let output = cli.run(arguments).await;
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains(cause),
            "{arguments:?}: {}",
            stderr(&output)
        );
    }
    cli.config("[agents]\nmax_paralel = 2");
    let output = cli.run(&["ask", "Hello"]).await;
    assert!(stderr(&output).contains("max_paralel") && stderr(&output).contains("line 2"));
}

#[tokio::test]
async fn a_tool_runs_with_no_model_and_can_be_undone() {
    let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), None);
    cli.config("\u{feff}[permissions]\r\nmode = \"ask\"\r\n");
    cli.stdout(&["tool", "write_file", r#"{"path": "a.txt", "content": "Hello 世界"}"#]).await;
    assert_eq!(cli.stdout(&["tool", "read_file", r#"{"path": "a.txt"}"#, "--folder", "."]).await, "Hello 世界\n");
    cli.stdout(&["undo", cli.tickets().await[0]["ticket"].as_str().unwrap()]).await;
    assert_eq!(cli.scratch.read("a.txt"), None);
}

#[tokio::test]
async fn rpc_answers_prompts_survives_malformed_commands_and_is_idle_only_when_all_has_settled() {
    let (cli, _model) = with_worker(writes).await;
    let mut rpc = cli.rpc("ask");
    for bad in ["not json", "[]", r#"{"type":"dance"}"#, r#"{"type":"send"}"#, r#"{"type":"abort","ticket":"t-none"}"#]
    {
        rpc.write(bad).await;
        assert!(rpc.next(|event| event["type"] != "conversation").await["message"].is_string(), "{bad}");
        assert_eq!(rpc.next(|_| true).await["type"], "idle");
    }
    rpc.seen.clear();
    rpc.write(json!({"type": "send", "text": "Write it"})).await;
    let prompt = rpc.next_of("prompt").await;
    assert_eq!(cli.tickets().await[0]["ticket"], prompt["ticket"]);
    let second = cli.run(&["ask", "Me too"]).await;
    assert!(second.status.code() == Some(1) && stderr(&second).contains("already running"));

    rpc.write(json!({"type": "answer", "prompt": prompt["prompt"], "choice": "once"})).await;
    rpc.next_of("idle").await;
    assert!(rpc.seen.iter().any(|event| event["type"] == "reply" && event["text"] == "Told."));
    assert_eq!(cli.scratch.read("a.txt").as_deref(), Some("written"));
    rpc.write(json!({"type": "undo", "ticket": prompt["ticket"]})).await;
    let (events, code) = rpc.finish().await;
    assert_eq!((events.last().unwrap(), code, cli.scratch.read("a.txt")), (&json!({"type": "idle"}), Some(0), None));
}

#[tokio::test]
async fn at_the_end_of_input_an_open_prompt_goes_unanswered() {
    let (cli, _model) = with_worker(writes).await;
    assert_eq!(cli.rpc("ask").finish().await, (Vec::new(), Some(0)));
    let mut rpc = cli.rpc("ask");
    rpc.write(json!({"type": "send", "text": "Write it"})).await;
    rpc.next_of("prompt").await;
    assert_eq!(rpc.finish().await.1, Some(0));
    assert_eq!(cli.tickets().await[0]["status"], "waiting");
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_stops_the_work_for_good() {
    let (cli, model) = with_worker(|_| Script::hang()).await;
    let mut child = cli.command(&["ask", "Go"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    model.wait_for(|seen| !seen.is_assistant()).await;
    let interrupt = format!("kill -INT {}", child.id().unwrap());
    assert!(std::process::Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(child.wait().await.unwrap().code(), Some(130));
    cli.stdout(&["resume"]).await;
    assert_eq!((&cli.tickets().await[0]["status"], model.requests().len()), (&json!("aborted"), 2));
}

/// A limit on file size stands in for a full disk: both make SQLite's writes fail part of the way through.
#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_gives_a_clear_message_and_the_work_resumes_when_there_is_room() {
    let reading = |seen: &Seen| match seen.replies() {
        count @ ..40 => Script::call("read_file", json!({"path": format!("{}.txt", count % 2)})),
        _ => Script::say("Read."),
    };
    let (cli, _model) = with_worker(reading).await;
    (0..2).for_each(|n| cli.scratch.write(&format!("{n}.txt"), "some words ".repeat(400)));
    cli.stdout(&["resume"]).await;
    let plain = cli.command(&[]);
    let mut limited = tokio::process::Command::new("bash");
    limited.env_clear().envs(plain.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 700; exec \"$0\" ask Go --folder \"$1\"",
        env!("CARGO_BIN_EXE_retinue"),
    ]);
    let output = limited.arg(cli.scratch.folder()).stdin(std::process::Stdio::null()).output().await.unwrap();
    assert!(output.status.code() == Some(1) && stderr(&output).contains("Free some space"), "{}", stderr(&output));
    cli.run(&["resume"]).await;
    let ticket = &cli.tickets().await[0];
    if ticket["status"] == "failed" {
        cli.stdout(&["continue", ticket["ticket"].as_str().unwrap()]).await;
    }
    assert_eq!(cli.tickets().await[0]["report"], "Read.");
}
