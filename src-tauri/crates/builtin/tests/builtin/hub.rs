//! A model hub on loopback. Like the real one, it sends weights from a second server and names their checksum first.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Response};
use axum::routing::get;
use futures::{FutureExt, StreamExt, future::pending, stream};
use parking_lot::Mutex;
use retinue_builtin::Source;
use sha2::Digest;

#[derive(Default)]
pub struct Behaviour {
    pub files: HashMap<String, Vec<u8>>,
    /// Each answer with weights stops after this many bytes, and then fails or hangs.
    pub stop_after: Option<usize>,
    pub hangs: bool,
    pub ignores_ranges: bool,
    pub gives_no_checksum: bool,
    /// This file arrives with one bit changed.
    pub corrupts: Option<&'static str>,
    /// Where each request for the weights started.
    pub starts: Vec<usize>,
    storage: String,
}

type Shared = Arc<Mutex<Behaviour>>;

pub struct Hub {
    pub behaviour: Shared,
    pub source: Source,
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Hub {
    pub async fn start(files: HashMap<String, Vec<u8>>) -> Self {
        let behaviour = Arc::new(Mutex::new(Behaviour { files, ..Behaviour::default() }));
        let serve = async |router: Router<Shared>| {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            tokio::spawn(axum::serve(listener, router.with_state(behaviour.clone())).into_future());
            url
        };
        let storage = serve(Router::new().route("/{file}", get(weights))).await;
        let hub = serve(Router::new().route("/mirror/maker/{repository}/resolve/main/{file}", get(resolve))).await;
        behaviour.lock().storage = storage;
        Self { behaviour, source: Source { mirror: Some(format!(" {hub}/mirror/ ")), proxy: None } }
    }
}

impl Behaviour {
    fn as_sent(&self, name: &str) -> Vec<u8> {
        let mut bytes = self.files[name].clone();
        *bytes.last_mut().unwrap() ^= u8::from(self.corrupts == Some(name));
        bytes
    }
}

async fn resolve(State(hub): State<Shared>, Path((repository, name)): Path<(String, String)>) -> Response<Body> {
    let (hub, response) = (hub.lock(), Response::builder());
    let Some(bytes) = hub.files.get(&name).filter(|_| repository != "gated") else {
        return response.status(403).body(Body::empty()).unwrap();
    };
    if name.ends_with(".json") {
        let blob = sha1::Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        return response.header("etag", format!("W/\"{}\"", hex(&blob))).body(hub.as_sent(&name).into()).unwrap();
    }
    let checksum = if hub.gives_no_checksum { String::new() } else { hex(&sha2::Sha256::digest(bytes)) };
    let response = response.status(302).header("location", format!("{}/{name}", hub.storage));
    response.header("x-linked-etag", format!("\"{checksum}\"")).body(Body::empty()).unwrap()
}

async fn weights(State(hub): State<Shared>, Path(name): Path<String>, headers: HeaderMap) -> Response<Body> {
    let mut hub = hub.lock();
    let bytes = Bytes::from(hub.as_sent(&name));
    let range = headers.get("range").filter(|_| !hub.ignores_ranges).map(|range| range.to_str().unwrap());
    let start = range.map_or(0, |range| range.trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap());
    hub.starts.push(start);
    let mut response = Response::builder().header("etag", format!("\"{}\"", "ab".repeat(32)));
    if start >= bytes.len() {
        return response.status(416).body(Body::empty()).unwrap();
    }
    if range.is_some() {
        response =
            response.status(206).header("content-range", format!("bytes {start}-{}/{}", bytes.len() - 1, bytes.len()));
    }
    let end = hub.stop_after.map_or(bytes.len(), |most| bytes.len().min(start + most));
    let sent = stream::iter([Ok::<_, std::io::Error>(bytes.slice(start..end))]);
    // The pause lets what was sent leave before the connection is cut.
    let ending = if hub.hangs { pending().boxed() } else { tokio::task::yield_now().boxed() };
    let body = sent.chain(stream::once(ending).filter_map(async |()| None));
    response.header("content-length", bytes.len() - start).body(Body::from_stream(body)).unwrap()
}
