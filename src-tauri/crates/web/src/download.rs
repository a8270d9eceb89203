//! Getting a page's bytes, under the address rules at every hop.

use std::{collections::HashMap, io, net::SocketAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use reqwest::{
    Client, Response, StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    header,
};
use retinue_models::http::cause;
use url::Url;

use crate::address::{self, Reach};

pub(crate) const LARGEST_BODY: usize = 32 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 10;

/// The addresses that each name was checked to have. Connections use these, so a name cannot pass the check with
/// one answer and connect with another. Any other name is the proxy's or one that the person listed.
#[derive(Clone, Default)]
pub(crate) struct Checked(Arc<Mutex<HashMap<String, Vec<SocketAddr>>>>);

impl Resolve for Checked {
    fn resolve(&self, name: Name) -> Resolving {
        let checked = self.0.lock().get(name.as_str()).cloned();
        Box::pin(async move {
            let addresses = match checked {
                Some(addresses) if addresses.is_empty() => return Err(io::Error::other("no such host").into()),
                Some(addresses) => addresses,
                None => tokio::net::lookup_host((name.as_str(), 0)).await?.collect(),
            };
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

impl Checked {
    async fn admit(&self, url: &Url, allow_hosts: &[String]) -> Result<(), String> {
        let host = url.host_str().unwrap_or_default();
        match address::reach(url, allow_hosts) {
            Reach::Open => {
                self.0.lock().remove(host);
                return Ok(());
            }
            Reach::Resolve(name) => {
                // Behind a proxy, names may not resolve here at all. Only the proxy can then connect.
                let found = tokio::net::lookup_host((name.as_str(), 0)).await;
                let addresses: Vec<SocketAddr> = found.map(Iterator::collect).unwrap_or_default();
                if addresses.iter().all(|address| address::may_resolve_to(address.ip())) {
                    self.0.lock().insert(name, addresses);
                    return Ok(());
                }
            }
            Reach::Private => {}
        }
        Err(format!(
            "{host} is a private address, which fetch refuses. The person can list it in the settings, under web.allow_hosts."
        ))
    }
}

pub(crate) struct Download {
    /// After redirects.
    pub url: Url,
    /// In lower case, with no parameters.
    pub media_type: String,
    pub charset: Option<String>,
    pub bytes: Vec<u8>,
}

pub(crate) async fn download(
    client: &Client,
    checked: &Checked,
    url: Url,
    allow_hosts: &[String],
) -> Result<Download, String> {
    let late = format!("{url} did not arrive within {} s.", TIME_LIMIT.as_secs());
    tokio::time::timeout(TIME_LIMIT, follow(client, checked, url, allow_hosts)).await.unwrap_or(Err(late))
}

async fn follow(client: &Client, checked: &Checked, mut url: Url, allow_hosts: &[String]) -> Result<Download, String> {
    for _ in 0..=MOST_REDIRECTS {
        checked.admit(&url, allow_hosts).await?;
        let request = client.get(url.clone()).header(header::ACCEPT, "text/html,application/pdf;q=0.9,*/*;q=0.8");
        let response =
            request.send().await.map_err(|error| format!("{url} could not be reached: {}.", cause(&error)))?;
        let text =
            |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        let status = response.status();
        if let Some(location) = text(header::LOCATION).filter(|_| status.is_redirection()) {
            url =
                address::usable(url.join(&location).map_err(|_| format!("{url} redirects to a malformed address."))?)?;
            continue;
        }
        if !status.is_success() {
            return Err(format!("{url} answered {status}. {}", advice(status)));
        }
        let content_type = text(header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
        let mut parts = content_type.split(';').map(str::trim);
        let media_type = parts.next().unwrap_or_default().to_owned();
        let charset = parts
            .find_map(|part| part.strip_prefix("charset="))
            .map(|label| label.trim_matches(['"', '\'']).to_owned());
        if ["video/", "audio/", "image/", "font/"].iter().any(|kind| media_type.starts_with(kind)) {
            return Err(format!("{url} is {media_type}, which has no text to read."));
        }
        let bytes = body(response, LARGEST_BODY).await.map_err(|why| format!("{url} could not be read: {why}."))?;
        return Ok(Download { url, media_type, charset, bytes });
    }
    Err(format!("{url} redirects more than {MOST_REDIRECTS} times."))
}

/// The whole body, decompressed, unless it is longer than `limit`.
pub(crate) async fn body(mut response: Response, limit: usize) -> Result<Vec<u8>, String> {
    let too_large = || format!("it is larger than {} MiB", limit >> 20);
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| cause(&error))? {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401..=403 | 451 => "The site does not let programs read this page; look for another source.",
        404 | 410 => "There is no such page; search for it instead of guessing addresses.",
        429 | 500.. => "Try another source, or this one later.",
        _ => "Look for another source.",
    }
}
