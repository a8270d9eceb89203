//! The parent's side: start a child, watch its limits, read its answer.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::{Answer, Error, Limits, Program, TETHERED, locate};

const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Without this flag, Windows opens a console for each child of the window.
pub const NO_CONSOLE: u32 = 0x0800_0000;

/// Any child program. It shows no console, and is killed when it is dropped.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(NO_CONSOLE);
    command
}

/// Runs one job within the program's usual limits. Dropping the future kills the child.
pub async fn run<Req: Serialize + ?Sized, Res: DeserializeOwned>(
    program: Program,
    job: &str,
    request: &Req,
) -> Result<Res, Error> {
    run_limited(&locate(program)?, job, request, program.limits()).await
}

/// As [`run`], with the executable and limits given.
pub async fn run_limited<Req: Serialize + ?Sized, Res: DeserializeOwned>(
    executable: &Path,
    job: &str,
    request: &Req,
    limits: Limits,
) -> Result<Res, Error> {
    let mut request = serde_json::to_vec(request)?;
    request.push(b'\n');

    let mut command = command(executable);
    command.arg(job).env(TETHERED, "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    let pid = Pid::from_u32(child.id().unwrap_or_default());
    let mut tether = child.stdin.take().expect("standard input is piped");

    // A child that ends before it has read the request says why in its output.
    let exchange = async { tokio::join!(tether.write_all(&request), child.wait_with_output()).1 };
    tokio::select! {
        output = exchange => read_answer(&output?),
        () = tokio::time::sleep(limits.time) => Err(Error::TimedOut(limits.time)),
        () = memory_exceeds(pid, limits.memory_mib) => Err(Error::OutOfMemory(limits.memory_mib)),
    }
}

/// Sampling works on every platform, whereas only Linux enforces a resource limit on memory.
async fn memory_exceeds(pid: Pid, mib: u64) {
    // Most jobs are over before the first sample.
    tokio::time::sleep(MEMORY_CHECK_INTERVAL).await;
    let Ok(mut system) = System::new() else { return std::future::pending().await };
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    loop {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, only_memory);
        if system.process(pid).is_some_and(|process| process.memory() > mib << 20) {
            return;
        }
        tokio::time::sleep(MEMORY_CHECK_INTERVAL).await;
    }
}

fn read_answer<Res: DeserializeOwned>(output: &Output) -> Result<Res, Error> {
    let last_line = output.stdout.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    match serde_json::from_slice(last_line) {
        Ok(Answer::Ok(value)) => Ok(value),
        Ok(Answer::Error(message)) => Err(Error::Job(message)),
        Err(error) if output.status.success() => Err(error.into()),
        Err(_) => {
            let errors = String::from_utf8_lossy(&output.stderr);
            let cause = errors.lines().rfind(|line| !line.is_empty() && !line.starts_with("note:"));
            Err(Error::Crashed(
                cause.map_or_else(|| output.status.to_string(), |line| line.chars().take(300).collect()),
            ))
        }
    }
}
