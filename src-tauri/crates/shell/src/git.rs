//! Git, for repositories that an agent or a stranger may have filled.

use std::process::Stdio;

use tokio::process::Command;

/// It runs no hook or monitor and leaves nothing in the background. It gets none of our secrets.
pub async fn git() -> Command {
    let mut command = retinue_offload::command("git");
    for setting in ["core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false"] {
        command.args(["-c", setting]);
    }
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT_") && text != "GIT_SSL_CAINFO" || text.starts_with("RETINUE_") || text == "SSH_ASKPASS"
        {
            command.env_remove(name);
        }
    }
    command.env("PATH", crate::login_path().await).env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    command
}
