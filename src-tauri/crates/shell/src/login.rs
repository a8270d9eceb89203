//! The PATH of the person's login shell. An app started from the desktop gets a bare one, without `npx` or `uvx`.

use std::{
    collections::HashSet,
    env,
    ffi::{OsStr, OsString},
    process::Stdio,
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    sync::OnceCell,
};

/// Start-up files can be slow, or wait for input that never comes.
const PATIENCE: Duration = Duration::from_secs(5);

/// The app's own PATH, then what the login shell adds to it. It is looked up once, on first use.
pub async fn login_path() -> &'static OsStr {
    static PATH: OnceCell<OsString> = OnceCell::const_new();
    PATH.get_or_init(|| async { path_through(env::var_os("SHELL").filter(|_| cfg!(unix)).as_deref()).await }).await
}

/// As [`login_path`], for a given shell and with no memory.
pub async fn path_through(shell: Option<&OsStr>) -> OsString {
    let own = env::var_os("PATH").unwrap_or_default();
    let login = match shell {
        Some(shell) => tokio::time::timeout(PATIENCE, ask(shell)).await.ok().flatten().unwrap_or_default(),
        None => OsString::new(),
    };
    // What only one of them has was put there on purpose, as by nvm or an active Python environment, so it goes first.
    let (own_list, login): (Vec<_>, Vec<_>) = (env::split_paths(&own).collect(), env::split_paths(&login).collect());
    let only_own = own_list.iter().filter(|folder| !login.contains(folder) && !crate::sandbox::is_system(folder));
    let mut seen = HashSet::new();
    let all = only_own.chain(&login).chain(&own_list).filter(|folder| folder.is_absolute() && seen.insert(*folder));
    env::join_paths(all).unwrap_or(own)
}

async fn ask(shell: &OsStr) -> Option<OsString> {
    // Interactive too, since version managers set themselves up in .bashrc and .zshrc. `env` reads alike in all shells.
    let mut command = Command::new(shell);
    command.args(["-l", "-i", "-c", "echo; env"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = crate::process::in_own_session(command).spawn().ok()?;
    let mut lines = BufReader::new(child.stdout().take()?).split(b'\n');
    while let Some(line) = lines.next_segment().await.ok()? {
        if let Some(path) = line.strip_prefix(b"PATH=") {
            return Some(String::from_utf8_lossy(path).into_owned().into());
        }
    }
    None
}
