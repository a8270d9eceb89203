//! The test server of tests/mcp, and the log that it keeps.
#![allow(dead_code, reason = "several test binaries share this file")]

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::{Value, json};

/// A file or folder in tests/mcp.
pub fn support(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/mcp").join(name)
}

pub struct Probe {
    log: PathBuf,
}

impl Probe {
    pub fn in_folder(folder: &Path) -> Self {
        Self { log: folder.join("probe.log") }
    }

    /// Its entry in `mcpServers`.
    pub fn entry(&self, flags: &[&str]) -> Value {
        let paths = [support("server.mjs"), self.log.clone()].map(|path| path.display().to_string());
        json!({"command": "node", "args": paths.iter().map(String::as_str).chain(flags.iter().copied()).collect::<Vec<_>>()})
    }

    pub fn lines(&self) -> Vec<String> {
        std::fs::read_to_string(&self.log).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// The id of each process that was started.
    pub fn starts(&self) -> Vec<String> {
        self.lines().iter().filter_map(|line| line.strip_prefix("started ").map(str::to_owned)).collect()
    }

    pub async fn logs(&self, line: &str) {
        until(line, async || self.lines().iter().any(|logged| logged == line)).await;
    }

    pub async fn ends(&self) {
        let is_alive = |id: &String| {
            // A minimal Linux has no `ps`.
            if cfg!(target_os = "linux") {
                let status = std::fs::read_to_string(format!("/proc/{id}/status"));
                return status.is_ok_and(|status| !status.contains("State:\tZ"));
            }
            let listed = std::process::Command::new("ps").args(["-o", "stat=", "-p", id]).output().unwrap();
            listed.status.success() && !listed.stdout.trim_ascii().starts_with(b"Z")
        };
        assert!(!self.starts().is_empty());
        until("the server to end", async || !self.starts().iter().any(is_alive)).await;
    }
}

/// For what happens in another process, and so has no event here.
pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let deadline = tokio::time::Instant::now() + retinue_testkit::PATIENCE;
    while !holds().await {
        assert!(tokio::time::Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}
