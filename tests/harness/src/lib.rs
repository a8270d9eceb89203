//! Drives a real engine in tests: in this process as a [`Desk`], or as the real program through [`Cli`].

mod cli;
mod desk;

use std::path::{Path, PathBuf};

pub use cli::{Cli, Rpc};
pub use desk::{Desk, Setup};
use retinue_testkit::{PATIENCE, Script, Seen};
use serde_json::{Value, json};

/// A home and a folder of the person's, which last as long as the test.
pub struct Scratch {
    root: PathBuf,
    _guard: tempfile::TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let scratch = Self { root: guard.path().canonicalize().unwrap(), _guard: guard };
        std::fs::create_dir(scratch.home()).unwrap();
        std::fs::create_dir(scratch.folder()).unwrap();
        scratch
    }
}

impl Scratch {
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("folder")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.folder().join(name)).ok()
    }
}

/// Fails the test, rather than hanging it, if `future` never ends.
pub async fn in_time<T>(what: &str, future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// An assistant who delegates `tasks` in her first reply and says "Told." in every later one.
pub fn delegates(seen: &Seen, tasks: Value) -> Script {
    if seen.replies() == 0 { Script::call("delegate", json!({"tasks": tasks})) } else { Script::say("Told.") }
}

/// The text that `delegate` was given for this sub-agent, up to its first line break.
pub fn task_of(seen: &Seen) -> &str {
    seen.brief().lines().nth(1).unwrap_or_default()
}
