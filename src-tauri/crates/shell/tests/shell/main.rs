#![cfg(unix)]

mod copies;
#[path = "../../../tools/tests/tools/desk.rs"]
mod desk;
mod sandbox;
mod trees;

use retinue_shell::Shell;
use retinue_tools::{Context, Tool, ToolError};

async fn run(cx: &Context, command: &str) -> Result<String, ToolError> {
    run_with(&Shell::default(), cx, command, false).await
}

async fn run_with(shell: &Shell, cx: &Context, command: &str, network: bool) -> Result<String, ToolError> {
    shell.run(cx, &serde_json::json!({ "command": command, "network": network }).to_string()).await
}
