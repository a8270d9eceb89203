//! Running one command, and ending everything that it started.
//!
//! Each command has a thread of its own, which lives until the command's processes are gone: Linux sends the
//! parent-death signal when the spawning *thread* ends, and a sub-agent's thread ends before its commands do.

use std::{collections::VecDeque, io, process::Stdio, time::Duration};

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
    sync::oneshot,
};

/// Of longer output, this much of the start and as much of the end are kept.
const KEPT_BYTES: usize = 1 << 20;
pub const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// Without a sandbox, a process that got away may hold the output open for ever.
const DRAIN: Duration = Duration::from_millis(500);

pub struct Launch {
    pub command: Command,
    /// Whether the command is bubblewrap, which reports on stderr the first process of its namespace.
    pub namespaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// `None` if a signal ended it.
    Exited(Option<i32>),
    TimedOut,
    Flooded,
}

pub struct Finished {
    pub end: End,
    pub output: Vec<u8>,
}

/// Dropping the future ends the command. `alive` is dropped once its last process is gone.
pub async fn run(launch: Launch, limit: Duration, alive: impl Send + 'static) -> io::Result<Finished> {
    let (mut sender, finished) = oneshot::channel();
    std::thread::Builder::new().name("command".into()).spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let result = runtime.and_then(|runtime| runtime.block_on(supervise(launch, limit, sender.closed())));
        drop(alive);
        let _ = sender.send(result);
    })?;
    finished.await.map_err(io::Error::other)?
}

/// With no terminal to type into, and a process group that can be ended as one.
pub fn in_own_session(command: Command) -> CommandWrap {
    let mut wrapped = CommandWrap::from(command);
    wrapped.wrap(KillOnDrop);
    #[cfg(unix)]
    wrapped.wrap(process_wrap::tokio::ProcessSession);
    #[cfg(windows)]
    wrapped.wrap(process_wrap::tokio::CreationFlags(retinue_offload::NO_CONSOLE)).wrap(process_wrap::tokio::JobObject);
    wrapped
}

async fn supervise(launch: Launch, limit: Duration, dropped: impl Future<Output = ()>) -> io::Result<Finished> {
    let Launch { mut command, namespaced } = launch;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = in_own_session(command).spawn()?;
    // The command's wrapper ends it when this closes, as it does however the app dies.
    let _lifeline = child.stdin().take().filter(|_| cfg!(unix));
    let (stdout, stderr) = child.stdout().take().zip(child.stderr().take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let first_process = if namespaced { first_process(stderr).await } else { None };

    let mut output = Output::default();
    let end = {
        let reading = output.read(stdout);
        tokio::pin!(reading, dropped);
        let (deadline, mut is_read) = (tokio::time::Instant::now() + limit, false);
        let end = loop {
            tokio::select! {
                status = child.wait() => break Some(End::Exited(status?.code())),
                () = tokio::time::sleep_until(deadline) => break Some(End::TimedOut),
                () = &mut dropped => break None,
                flooded = &mut reading, if !is_read => {
                    is_read = true;
                    if flooded {
                        break Some(End::Flooded);
                    }
                }
            }
        };
        end_tree(child.as_mut(), first_process).await?;
        if end.is_some() && !is_read {
            let _ = tokio::time::timeout(DRAIN, reading).await;
        }
        end
    };
    Ok(Finished { end: end.ok_or(io::ErrorKind::Interrupted)?, output: output.into_bytes() })
}

/// Bubblewrap writes one JSON object as soon as it has forked, or fails and writes none.
async fn first_process(mut info: impl AsyncRead + Unpin) -> Option<i32> {
    let mut bytes = Vec::new();
    while !bytes.contains(&b'}') && info.read_buf(&mut bytes).await.ok()? > 0 {}
    serde_json::from_slice::<serde_json::Value>(&bytes).ok()?["child-pid"].as_i64()?.try_into().ok()
}

async fn end_tree(child: &mut dyn ChildWrapper, first_process: Option<i32>) -> io::Result<()> {
    match first_process {
        // When it dies the kernel kills all others in its namespace, and bubblewrap exits only after the last.
        #[cfg(unix)]
        Some(pid) => {
            if let (None, Some(pid)) = (child.try_wait()?, rustix::process::Pid::from_raw(pid)) {
                let _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
            }
        }
        _ => _ = child.start_kill(),
    }
    child.wait().await.map(drop)
}

#[derive(Default)]
struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl Output {
    /// Reads to the end, or returns true when there is too much.
    async fn read(&mut self, mut source: impl AsyncRead + Unpin) -> bool {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = source.read(&mut buffer).await {
            let (head, tail) = buffer[..length].split_at(length.min(KEPT_BYTES - self.head.len()));
            self.head.extend_from_slice(head);
            self.tail.extend(tail);
            self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES));
            self.total += length as u64;
            if self.total > MAX_OUTPUT_BYTES {
                return true;
            }
        }
        false
    }

    fn into_bytes(mut self) -> Vec<u8> {
        if let dropped @ 1.. = self.total - (self.head.len() + self.tail.len()) as u64 {
            self.head.extend(format!("\n[{dropped} bytes were not kept.]\n").bytes());
        }
        self.head.extend(self.tail);
        self.head
    }
}
