//! A running `retinue-local`: orders go in, and each call gets its own news back.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use retinue_offload::Program;
use retinue_protocol::Failure;
use retinue_protocol::builtin::wire::{Generate, Load, News, Order, Report};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{Notify, mpsc};

pub struct Child {
    orders: mpsc::UnboundedSender<Order>,
    calls: Mutex<Calls>,
    became_idle: Notify,
    dismissed: Notify,
}

#[derive(Default)]
struct Calls {
    open: HashMap<u64, mpsc::UnboundedSender<News>>,
    last_id: u64,
    /// The process has ended or is about to, and takes no more calls.
    closed: bool,
}

/// One call. Dropping it stops the generation.
pub struct Generation {
    child: Arc<Child>,
    id: u64,
    news: mpsc::UnboundedReceiver<News>,
}

impl Child {
    /// Starts the process with its first call. It ends after `idle` without one, or with this process.
    pub fn start(load: Load, idle: Duration, first: Generate) -> Result<(Arc<Self>, Generation), Failure> {
        let mut command = retinue_offload::command(retinue_offload::locate(Program::Local).map_err(Failure::internal)?);
        command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Otherwise llama.cpp starts a debugger when it aborts.
        command.env("GGML_NO_BACKTRACE", "1");
        // Linux's C library then asks for huge pages to hold the weights.
        command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        let process = command.spawn()?;
        let (orders, queue) = mpsc::unbounded_channel();
        let child =
            Arc::new(Self { orders, calls: Mutex::default(), became_idle: Notify::new(), dismissed: Notify::new() });
        let generation = child.generate(first).expect("a new child is open");
        tokio::spawn(child.clone().supervise(process, load, queue, idle));
        Ok((child, generation))
    }

    /// Hands the order back if the process is gone.
    pub fn generate(self: &Arc<Self>, mut order: Generate) -> Result<Generation, Generate> {
        let mut calls = self.calls.lock();
        if calls.closed {
            return Err(order);
        }
        calls.last_id += 1;
        let (id, (sender, news)) = (calls.last_id, mpsc::unbounded_channel());
        calls.open.insert(id, sender);
        order.id = id;
        let _ = self.orders.send(Order::Generate(order));
        Ok(Generation { child: self.clone(), id, news })
    }

    /// Frees the model's memory now, unless a call is under way. True if the process is gone or going.
    pub fn dismiss_if_idle(&self) -> bool {
        let mut calls = self.calls.lock();
        if calls.open.is_empty() {
            calls.closed = true;
            self.dismissed.notify_one();
        }
        calls.closed
    }

    pub fn is_running(&self) -> bool {
        !self.calls.lock().closed
    }

    async fn supervise(
        self: Arc<Self>,
        mut process: tokio::process::Child,
        load: Load,
        queue: mpsc::UnboundedReceiver<Order>,
        idle: Duration,
    ) {
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let (Some(input), Some(output), Some(mut errors)) = pipes else { unreachable!("all three are piped") };
        let work = async {
            tokio::select! {
                () = send_orders(input, load, queue) => {}
                () = self.relay_news(output) => {}
                () = self.dismiss_after(idle) => {}
                () = self.dismissed.notified() => {}
            }
            self.calls.lock().closed = true;
            // Its input is closed by now, at which it exits.
            process.wait().await
        };
        let mut complaints = Vec::new();
        let (status, _) = tokio::join!(work, errors.read_to_end(&mut complaints));

        let complaints = String::from_utf8_lossy(&complaints);
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        let cause = complaints.lines().find(|line| !line.is_empty()).map_or_else(
            || format!("It may have run out of memory ({status}). Close other programs, or choose a smaller model."),
            str::to_owned,
        );
        for (_, call) in self.calls.lock().open.drain() {
            let _ = call.send(News::Failed(format!("The built-in model stopped. {cause}")));
        }
    }

    async fn relay_news(&self, output: ChildStdout) {
        let mut lines = BufReader::new(output).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            if let Ok(Report { id, news }) = serde_json::from_str(&line)
                && let Some(call) = self.calls.lock().open.get(&id)
            {
                let _ = call.send(news);
            }
        }
    }

    async fn dismiss_after(&self, idle: Duration) {
        while tokio::time::timeout(idle, self.became_idle.notified()).await.is_ok() || !self.dismiss_if_idle() {}
    }
}

async fn send_orders(mut input: ChildStdin, load: Load, mut queue: mpsc::UnboundedReceiver<Order>) {
    fn line(value: &impl Serialize) -> Vec<u8> {
        let mut line = serde_json::to_vec(value).unwrap_or_default();
        line.push(b'\n');
        line
    }
    let mut next = Some(line(&load));
    while let Some(bytes) = next
        && input.write_all(&bytes).await.is_ok()
    {
        next = queue.recv().await.as_ref().map(line);
    }
}

impl Generation {
    pub async fn next(&mut self) -> News {
        self.news.recv().await.unwrap_or_else(|| News::Failed("The built-in model stopped.".into()))
    }
}

impl Drop for Generation {
    fn drop(&mut self) {
        self.child.calls.lock().open.remove(&self.id);
        let _ = self.child.orders.send(Order::Cancel(self.id));
        self.child.became_idle.notify_one();
    }
}
