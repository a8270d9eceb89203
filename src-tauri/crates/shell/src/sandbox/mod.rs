//! The OS sandbox. [`View`] says what a command may see, and each system's module says it in that system's terms.

mod bubblewrap;
mod environment;
mod seatbelt;
mod view;

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

pub use environment::environment;
use tokio::{process::Command, sync::OnceCell};
pub use view::{View, is_system};

use crate::process::{self, End, Launch};

/// Runs `"$@"` with one output, and ends it when standard input closes, which is when the app has died.
/// As the first process of a namespace it can reach all others there, and otherwise its process group.
const WRAPPER: &str = r#"exec 3<&0 </dev/null 2>&1
(read -r _ <&3; if [ $$ = 1 ]; then kill -9 -1; else kill -9 0; fi) >/dev/null 2>&1 &
"$@" 3<&-
exit $?"#;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sandbox {
    Bubblewrap(PathBuf),
    Seatbelt,
    None,
}

impl Sandbox {
    /// Whether this system has the program for one, which may still fail to work. It starts no process.
    pub fn is_installed() -> bool {
        Self::installed() != Self::None
    }

    fn installed() -> Self {
        if cfg!(target_os = "macos") && Path::new(seatbelt::PROGRAM).exists() {
            Self::Seatbelt
        } else if cfg!(target_os = "linux") {
            which::which_global("bwrap").map_or(Self::None, Self::Bubblewrap)
        } else {
            Self::None
        }
    }

    /// The sandbox that works here. It is tried once, since some systems forbid the namespaces that it needs.
    pub async fn detect() -> &'static Self {
        static FOUND: OnceCell<Sandbox> = OnceCell::const_new();
        let try_it = async || {
            let sandbox = Self::installed();
            if sandbox == Self::None {
                return sandbox;
            }
            let launch = sandbox.launch(&View::system(), "true", Vec::new());
            match process::run(launch, Duration::from_secs(60), ()).await {
                Ok(finished) if finished.end == End::Exited(Some(0)) => sandbox,
                failed => {
                    let cause = failed.map(|finished| String::from_utf8_lossy(&finished.output).into_owned());
                    tracing::warn!(?cause, "the sandbox does not work here, so every command will ask");
                    Self::None
                }
            }
        };
        FOUND.get_or_init(try_it).await
    }

    pub(crate) fn launch(&self, view: &View, script: &str, environment: Vec<(OsString, OsString)>) -> Launch {
        let mut words = match self {
            Self::Bubblewrap(program) => bubblewrap::words(program, view),
            Self::Seatbelt => seatbelt::words(view),
            Self::None => Vec::new(),
        };
        if cfg!(windows) {
            let script = format!("& {{ {script}\n}} 2>&1 | Out-String -Stream; exit $LASTEXITCODE");
            words.extend(["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", &script].map(OsString::from));
        } else {
            let shell = ["/bin/bash", "/usr/bin/bash"].into_iter().find(|shell| Path::new(shell).exists());
            words
                .extend(["/bin/sh", "-c", WRAPPER, "sh", shell.unwrap_or("/bin/sh"), "-c", script].map(OsString::from));
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().envs(environment);
        let namespaced = matches!(self, Self::Bubblewrap(_));
        if !namespaced {
            command.current_dir(&view.start);
        }
        Launch { command, namespaced }
    }
}
