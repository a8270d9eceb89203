//! A server's process, which ends with this value or with the app, however the app ends.

use std::{collections::VecDeque, ffi::OsString, io, process::Stdio, sync::Arc, time::Duration};

use parking_lot::Mutex;
use retinue_protocol::mcp::McpServer;
use tokio::{
    io::AsyncReadExt,
    process::{ChildStdin, ChildStdout, Command},
    sync::watch,
};

/// How much of the end of its error output is kept, to say why it failed.
const KEPT_BYTES: usize = 1500;

/// All that a server gets of the app's own environment, which may hold keys that are none of its business.
const INHERITED: &[&str] = &[
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "APPDATA",
    "LOCALAPPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
];

pub(crate) struct Process {
    _tether: tether::Tether,
    errors: Arc<Mutex<VecDeque<u8>>>,
    /// Closes when the error output does.
    errors_open: watch::Receiver<()>,
}

impl Process {
    pub(crate) async fn start(
        program: &str,
        settings: &McpServer,
    ) -> Result<(Self, (ChildStdout, ChildStdin)), String> {
        let path = match settings.env.get("PATH") {
            Some(path) => OsString::from(path),
            None => retinue_shell::login_path().await.to_owned(),
        };
        let folder =
            settings.cwd.clone().or_else(std::env::home_dir).filter(|folder| settings.cwd.is_some() || folder.is_dir());
        let folder = folder.unwrap_or_else(std::env::temp_dir);
        if !folder.is_dir() {
            return Err(format!("Its working folder, {}, does not exist.", folder.display()));
        }
        let found = which::which_in(program, Some(&path), &folder).map_err(|_| not_installed(program))?;
        let is_inherited = |name: &OsString| INHERITED.iter().any(|kept| name.eq_ignore_ascii_case(kept));
        let mut command = Command::new(found);
        command.args(&settings.args).current_dir(folder);
        command
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_inherited(name)))
            .env("PATH", path)
            .envs(&settings.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let failed = |error: io::Error| format!("{program} could not be started: {error}.");
        let (tether, pipes) = tether::spawn(command).map_err(failed)?;
        let (Some(stdin), Some(stdout), Some(mut stderr)) = pipes else {
            return Err(failed(io::ErrorKind::BrokenPipe.into()));
        };
        let (errors, (open, errors_open)) = (Arc::new(Mutex::new(VecDeque::new())), watch::channel(()));
        let kept = errors.clone();
        tokio::spawn(async move {
            let (_open, mut buffer) = (open, [0; 4096]);
            while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
                let mut kept = kept.lock();
                kept.extend(&buffer[..length]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
            }
        });
        Ok((Self { _tether: tether, errors, errors_open }, (stdout, stdin)))
    }

    /// The last lines of its error output, as a sentence to append.
    pub(crate) async fn last_words(&self) -> String {
        let _ = tokio::time::timeout(Duration::from_millis(500), self.errors_open.clone().changed()).await;
        let bytes: Vec<u8> = self.errors.lock().iter().copied().collect();
        let text = String::from_utf8_lossy(&bytes);
        // A line that was cut may start in the middle of a secret, which could then not be hidden.
        let text = if bytes.len() < KEPT_BYTES { &text } else { text.split_once('\n').map_or("", |(_, rest)| rest) };
        if text.trim().is_empty() { String::new() } else { format!(" It last wrote:\n{}", text.trim()) }
    }
}

fn not_installed(program: &str) -> String {
    let advice = match program {
        "npx" | "node" => "Install Node.js, which brings it",
        "uvx" | "uv" => "Install uv, which brings it",
        _ => "Install it, or give its full path",
    };
    format!("The program {program} was not found. {advice}, then try again.")
}

type Pipes = (Option<ChildStdin>, Option<ChildStdout>, Option<tokio::process::ChildStderr>);

#[cfg(unix)]
mod tether {
    use super::*;

    /// A shell that leads the server's process group, and ends that group when its own input closes. Launchers such
    /// as npx start the real server as a grandchild, and a killed app runs no code of its own.
    pub(super) struct Tether {
        _watchdog: tokio::process::Child,
        _server: tokio::process::Child,
    }

    const WATCHDOG: &str = "trap '' TERM; read _; kill -s TERM 0; sleep 1; kill -s KILL 0";

    pub(super) fn spawn(mut command: Command) -> io::Result<(Tether, Pipes)> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG]).env_clear().env("PATH", "/usr/bin:/bin").process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = watchdog.id().and_then(|id| i32::try_from(id).ok()).ok_or(io::ErrorKind::NotFound)?;
        let mut server = command.process_group(group).spawn()?;
        let pipes = (server.stdin.take(), server.stdout.take(), server.stderr.take());
        Ok((Tether { _watchdog: watchdog, _server: server }, pipes))
    }
}

#[cfg(windows)]
mod tether {
    use process_wrap::tokio::ChildWrapper;

    use super::*;

    /// A job object, whose processes Windows ends when its last handle closes.
    pub(super) struct Tether {
        _job: Mutex<Box<dyn ChildWrapper>>,
    }

    pub(super) fn spawn(command: Command) -> io::Result<(Tether, Pipes)> {
        let mut server = retinue_shell::in_own_session(command).spawn()?;
        let pipes = (server.stdin().take(), server.stdout().take(), server.stderr().take());
        Ok((Tether { _job: Mutex::new(server) }, pipes))
    }
}
