//! Runs heavy jobs in child programs, with time and memory limits.
//!
//! A child is started as `PROGRAM JOB`. It reads one JSON value from its standard input and ends its standard
//! output with one line of JSON, `{"ok": …}` or `{"error": "…"}`.

mod child;
mod parent;

use std::path::PathBuf;
use std::time::Duration;

pub use child::serve;
pub use parent::{NO_CONSOLE, command, run, run_limited};
use serde::{Deserialize, Serialize};

/// Set when the parent holds the child's standard input open for as long as it lives.
const TETHERED: &str = "RETINUE_OFFLOAD_TETHERED";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Documents,
    Tables,
    Local,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Documents => "retinue-documents",
            Self::Tables => "retinue-tables",
            Self::Local => "retinue-local",
        }
    }

    pub fn limits(self) -> Limits {
        let (seconds, memory_mib) = match self {
            Self::Documents => (120, 1536),
            Self::Tables => (240, 4096),
            Self::Local => (3600, 16384),
        };
        Limits { time: Duration::from_secs(seconds), memory_mib }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// Resident memory, sampled twenty times a second.
    pub memory_mib: u64,
}

/// Every message is fit to show to an agent.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The job's own refusal, such as a damaged file or a bad description.
    #[error("{0}")]
    Job(String),
    #[error("{0} is missing from this installation of Retinue. Installing Retinue again brings it back.")]
    Missing(&'static str),
    #[error("The job was stopped after {} s, its time limit. Try a smaller file or a smaller job.", .0.as_secs())]
    TimedOut(Duration),
    #[error("The job was stopped at {0} MiB, its memory limit. Try a smaller file or a smaller job.")]
    OutOfMemory(u64),
    #[error("The job crashed ({0}). If it was reading a file, that file may be damaged.")]
    Crashed(String),
    #[error("The job could not be run: {0}")]
    Io(#[from] std::io::Error),
    #[error("The job's request or answer was malformed: {0}")]
    Malformed(#[from] serde_json::Error),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Ok(T),
    Error(String),
}

/// Finds a child program beside the running executable.
pub fn locate(program: Program) -> Result<PathBuf, Error> {
    let file = format!("{}{}", program.name(), std::env::consts::EXE_SUFFIX);
    let running = std::env::current_exe()?;
    // On macOS this can be a link to the real program, whose siblings we want.
    let running = running.canonicalize().unwrap_or(running);
    // Cargo runs a test from `build/PACKAGE/HASH/out`, under the folder that has the programs.
    let is_test = running.ancestors().nth(4).is_some_and(|folder| folder.ends_with("build"))
        && running.parent().is_some_and(|folder| folder.ends_with("out"));
    let path = running.ancestors().nth(if is_test { 5 } else { 1 }).map(|folder| folder.join(file));
    path.filter(|path| path.is_file()).ok_or(Error::Missing(program.name()))
}
