//! A Chat Completions server on loopback. It speaks HTTP itself, so that a script can break it at any byte.

use std::{collections::BTreeMap, io, sync::Arc};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream, tcp},
    sync::watch,
};

use crate::{Gate, Script, Seen, script::Step};

/// Runs on a thread of its own, so a test may block while it serves. It stops when dropped.
pub struct ScriptedModel {
    url: String,
    state: Arc<State>,
    stop: Gate,
}

struct State {
    script: Box<dyn Fn(&Seen) -> Script + Send + Sync>,
    requests: watch::Sender<Vec<Seen>>,
}

impl ScriptedModel {
    pub async fn start(script: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Self {
        Self::spawn(script)
    }

    /// `start`, for a test with no runtime.
    pub fn spawn(script: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
        listener.set_nonblocking(true).expect("a non-blocking listener");
        let url = format!("http://{}/v1", listener.local_addr().expect("the listener's address"));
        let state = Arc::new(State { script: Box::new(script), requests: watch::Sender::default() });
        let model = Self { url, state: state.clone(), stop: Gate::new() };
        let stop = model.stop.clone();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
            runtime.block_on(async {
                let listener = TcpListener::from_std(listener).expect("a listener");
                tokio::spawn(async move {
                    while let Ok((stream, _)) = listener.accept().await {
                        tokio::spawn(serve(stream, state.clone()));
                    }
                });
                stop.wait().await;
            });
        });
        model
    }

    /// The base URL, which ends in `/v1`.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.state.requests.borrow().clone()
    }

    /// The first request that matches, whether it has come already or not.
    pub async fn wait_for(&self, matches: impl Fn(&Seen) -> bool) -> Seen {
        self.wait_for_count(1, matches).await.remove(0)
    }

    /// Waits until at least `count` requests match, and returns all that do.
    pub async fn wait_for_count(&self, count: usize, matches: impl Fn(&Seen) -> bool) -> Vec<Seen> {
        let mut requests = self.state.requests.subscribe();
        let enough = requests.wait_for(|all| all.iter().filter(|seen| matches(seen)).count() >= count);
        let came = tokio::time::timeout(crate::PATIENCE, enough).await.is_ok();
        let all = self.requests();
        assert!(
            came,
            "the awaited request never came, only: {:#?}",
            all.iter().map(Seen::last_text).collect::<Vec<_>>()
        );
        all.into_iter().filter(matches).collect()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.stop.open();
    }
}

async fn serve(mut stream: TcpStream, state: Arc<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let (reader, mut writer) = stream.split();
    let mut reader = BufReader::new(reader);
    while let Some(mut seen) = read_request(&mut reader).await? {
        state.requests.send_modify(|all| {
            seen.index = all.len();
            all.push(seen.clone());
        });
        let steps = (state.script)(&seen).steps(seen.index);
        let played = tokio::select! {
            biased;
            played = play(steps, &mut writer) => played,
            // A client sends nothing while it waits, so this is the end of the connection.
            _ = reader.fill_buf() => Err(io::ErrorKind::ConnectionAborted.into()),
        };
        if !played.inspect_err(|_| seen.dropped.open())? {
            break;
        }
    }
    Ok(())
}

async fn read_request(reader: &mut BufReader<tcp::ReadHalf<'_>>) -> io::Result<Option<Seen>> {
    let mut lines = (&mut *reader).lines();
    let Some(first) = lines.next_line().await? else { return Ok(None) };
    let path = first.split(' ').nth(1).unwrap_or_default().to_owned();
    let mut headers = BTreeMap::new();
    while let Some((name, value)) = lines.next_line().await?.as_deref().and_then(|line| line.split_once(':')) {
        headers.insert(name.to_lowercase(), value.trim().to_owned());
    }
    let mut raw = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut raw).await?;
    let body = Arc::new(serde_json::from_slice(&raw).unwrap_or_default());
    Ok(Some(Seen { index: 0, path, headers, raw: String::from_utf8_lossy(&raw).into(), body, dropped: Gate::new() }))
}

/// Returns whether the connection stays open.
async fn play(steps: Vec<Step>, writer: &mut tcp::WriteHalf<'_>) -> io::Result<bool> {
    let mut pending = Vec::new();
    for step in steps {
        if !matches!(step, Step::Write(_)) {
            writer.write_all(&std::mem::take(&mut pending)).await?;
        }
        match step {
            Step::Write(bytes) => pending.extend(bytes),
            Step::Wait(gate) => gate.wait().await,
            Step::Sleep(duration) => tokio::time::sleep(duration).await,
            Step::HangUp => return Ok(false),
        }
    }
    writer.write_all(&pending).await.map(|()| true)
}
