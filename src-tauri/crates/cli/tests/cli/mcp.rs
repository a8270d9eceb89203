//! MCP servers from the command line.

use retinue_harness::Cli;
use serde_json::json;

#[path = "../../../mcp/tests/mcp/probe.rs"]
mod probe;
use probe::Probe;

fn cli() -> Cli {
    Cli::new(env!("CARGO_BIN_EXE_retinue"), None)
}

#[tokio::test]
async fn a_server_is_added_listed_and_removed() {
    let cli = cli();
    let probe = Probe::in_folder(cli.scratch.root());
    cli.scratch.write("servers.json", json!({"mcpServers": {"demo": probe.entry(&[])}}).to_string());
    assert_eq!(cli.stdout(&["mcp", "add", "servers.json"]).await, "demo: ready, tools: 9\n");
    assert_eq!(cli.stdout(&["mcp", "list"]).await, "demo: ready, tools: 9\n");
    assert_eq!(probe.starts().len(), 1);
    assert!(cli.stdout(&["mcp", "check", "demo"]).await.contains("  echo (read-only): The echo tool.\n"));
    cli.stdout(&["mcp", "remove", "demo"]).await;
    assert_eq!(cli.stdout(&["mcp", "list"]).await, "");
    assert!(!cli.run(&["mcp", "check", "demo"]).await.status.success());
    probe.ends().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_stubborn_server_behind_a_launcher_dies_with_a_killed_app() {
    let cli = cli();
    let probe = Probe::in_folder(cli.scratch.root());
    let arguments = probe.entry(&["stubborn"])["args"].as_array().unwrap().clone();
    let launched = [vec![json!("-c"), json!("node \"$@\"; true"), json!("sh")], arguments].concat();
    let mut rpc = cli.rpc("auto");
    rpc.write(json!({"type": "add_mcp_servers", "id": 1, "json": json!({"demo": {"command": "sh", "args": launched}}).to_string()})).await;
    rpc.next_of("result").await;
    rpc.write(json!({"type": "check_mcp_server", "id": 2, "name": "demo"})).await;
    assert_eq!(rpc.next_of("result").await["value"]["state"]["kind"], "running");
    rpc.child.kill().await.unwrap();
    probe.ends().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_is_found_on_the_login_shells_path() {
    let cli = cli();
    let probe = Probe::in_folder(cli.scratch.root());
    let bin = cli.scratch.root().join("bin");
    cli.scratch.write("launcher", "#!/bin/sh\nexec node \"$@\"\n");
    cli.scratch.write("shell", format!("#!/bin/sh\nPATH={}:$PATH exec /bin/sh -c \"$4\"\n", bin.display()));
    // Copied by another process, since a file that this one has had open to write may be too busy to run.
    std::fs::create_dir(&bin).unwrap();
    let mut install = std::process::Command::new("install");
    assert!(
        install.args(["launcher", "shell"]).arg(&bin).current_dir(cli.scratch.folder()).status().unwrap().success()
    );
    cli.scratch
        .write("servers.json", json!({"demo": {"command": "launcher", "args": probe.entry(&[])["args"]}}).to_string());
    let output = cli.command(&["mcp", "add", "servers.json"]).env("SHELL", bin.join("shell")).output().await.unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "demo: ready, tools: 9\n");
    probe.ends().await;
}
