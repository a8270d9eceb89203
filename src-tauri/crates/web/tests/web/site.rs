//! Web sites on loopback.
#![allow(dead_code, reason = "several test binaries share this file")]

use std::{io::Read, sync::Arc};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::Value;

#[derive(Clone)]
pub struct Hit {
    /// With the query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Site {
    pub url: String,
    hits: Arc<Mutex<Vec<Hit>>>,
}

impl Site {
    pub async fn start(answer: impl Fn(&Hit) -> Response + Clone + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), hits: Arc::default() };
        let hits = site.hits.clone();
        let router = Router::new().fallback(async move |request: Request| {
            let (head, body) = request.into_parts();
            let body = serde_json::from_slice(&to_bytes(body, 1 << 20).await.unwrap()).unwrap_or_default();
            let hit = Hit { path: head.uri.to_string(), headers: head.headers, body };
            hits.lock().push(hit.clone());
            answer(&hit)
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        site
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.hits.lock().clone()
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }
}

pub fn typed(content_type: &str, body: impl Into<Body>) -> Response {
    ([("content-type", content_type)], body.into()).into_response()
}

/// A site of the benchmark's real pages, and each page's path and article text.
pub async fn real_pages() -> Option<(Site, Vec<(String, String)>)> {
    let folder = retinue_testkit::shared("data/articles")?;
    let names = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut pages: Vec<(String, String)> = names
        .filter_map(|name| {
            Some((format!("/{}", name.strip_suffix(".txt")?), std::fs::read_to_string(folder.join(&name)).unwrap()))
        })
        .collect();
    pages.sort();
    let site = Site::start(move |hit| {
        let (file, mut html) =
            (std::fs::File::open(folder.join(format!("{}.html.gz", &hit.path[1..]))).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(file).read_to_end(&mut html).unwrap();
        typed("text/html; charset=utf-8", html)
    });
    Some((site.await, pages))
}
