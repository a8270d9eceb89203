//! Fetches one file from a model hub. It resumes where an earlier try ended, and keeps only what checks out.

use std::io::{Read, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{CONTENT_RANGE, ETAG, HeaderMap, LOCATION, RANGE};
use reqwest::{Client, Response, StatusCode, Url};
use retinue_protocol::builtin::InstallStage;
use retinue_protocol::{Failure, FailureCode};
use sha2::Digest;
use tokio::fs;
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufWriter};

const MAX_REDIRECTS: usize = 8;
/// Tries in a row that bring nothing new.
const MAX_FRUITLESS_TRIES: u32 = 3;
const PATIENCE: Duration = Duration::from_secs(30);

pub enum Error {
    /// The hub does not hand out this file, so trying again is pointless.
    Refused(StatusCode),
    Interrupted(String),
    Failed(Failure),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let cause = std::error::Error::source(&error).map(retinue_models::http::cause);
        Self::Interrupted(cause.unwrap_or_else(|| "no answer".into()))
    }
}

pub fn client(proxy: Option<&str>) -> Result<Client, Failure> {
    // Redirects are followed by hand, since the checksum comes with the first of them.
    let builder = retinue_models::http::builder(proxy)?.redirect(reqwest::redirect::Policy::none());
    builder.no_gzip().connect_timeout(PATIENCE).read_timeout(PATIENCE).build().map_err(Failure::internal)
}

pub struct Download<'a> {
    pub client: &'a Client,
    pub url: Url,
    pub destination: &'a Path,
    /// For a server that gives no checksum.
    pub known_sha256: Option<&'a str>,
    /// Told the stage, the bytes so far and all the bytes.
    pub progress: &'a (dyn Fn(InstallStage, u64, u64) + Send + Sync),
}

impl Download<'_> {
    pub async fn run(&self) -> Result<(), Error> {
        if fs::try_exists(self.destination).await? {
            return Ok(());
        }
        let partial = self.destination.with_added_extension("part");
        // What an earlier run left may belong to an older version of the file.
        let mut may_be_stale = length_of(&partial).await > 0;
        loop {
            let checksum = self.fetch_all(&partial).await?;
            let length = length_of(&partial).await;
            (self.progress)(InstallStage::Verifying, length, length);
            let expected = checksum.or(self.known_sha256.map(Into::into));
            let file = partial.clone();
            let check = tokio::task::spawn_blocking(move || expected.map_or(Ok(true), |sum| matches(file, &sum)));
            if check.await.map_err(std::io::Error::other)?? {
                return Ok(fs::rename(partial, self.destination).await?);
            }
            fs::remove_file(&partial).await?;
            if !std::mem::take(&mut may_be_stale) {
                let message = "The download does not match its checksum, so it was discarded. Try again, or use \
                               another mirror.";
                return Err(Error::Failed(Failure::new(FailureCode::Provider, message)));
            }
        }
    }

    async fn fetch_all(&self, partial: &Path) -> Result<Option<String>, Error> {
        let (mut furthest, mut fruitless) = (length_of(partial).await, 0);
        loop {
            let outcome = self.fetch_rest(partial).await;
            let length = length_of(partial).await;
            fruitless = if length > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(length);
            match outcome {
                Err(Error::Interrupted(_)) if fruitless < MAX_FRUITLESS_TRIES => {
                    tokio::time::sleep(Duration::from_millis(500) * fruitless).await
                }
                outcome => return outcome,
            }
        }
    }

    /// Returns the server's checksum.
    async fn fetch_rest(&self, partial: &Path) -> Result<Option<String>, Error> {
        // Asking for the last byte again makes the range valid even when the file is complete.
        let wanted = length_of(partial).await.saturating_sub(1);
        let (mut response, checksum) = self.request(wanted).await?;
        let range = response.headers().get(CONTENT_RANGE).and_then(|range| range.to_str().ok()).unwrap_or_default();
        let mut done = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if range.starts_with(&format!("bytes {wanted}-")) => wanted,
            status @ (StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE) => {
                let _ = fs::remove_file(partial).await;
                return Err(Error::Interrupted(status.to_string()));
            }
            status @ (StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS) => {
                return Err(Error::Interrupted(status.to_string()));
            }
            status if status.is_client_error() => return Err(Error::Refused(status)),
            status => return Err(Error::Interrupted(status.to_string())),
        };
        let stated_total = range.rsplit_once('/').and_then(|(_, total)| total.parse().ok());
        let total = stated_total.or(response.content_length().map(|rest| done + rest));

        let mut file = fs::OpenOptions::new().create(true).truncate(false).write(true).open(partial).await?;
        file.set_len(done).await?;
        file.seek(SeekFrom::Start(done)).await?;
        let mut file = BufWriter::with_capacity(1 << 20, file);
        let ending = loop {
            (self.progress)(InstallStage::Downloading, done, total.unwrap_or(done));
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    file.write_all(&chunk).await?;
                    done += chunk.len() as u64;
                }
                ending => break ending,
            }
        };
        file.flush().await?;
        ending?;
        if total.is_some_and(|total| done < total) {
            return Err(Error::Interrupted("the file ended early".into()));
        }
        file.into_inner().sync_all().await?;
        Ok(checksum)
    }

    async fn request(&self, from: u64) -> Result<(Response, Option<String>), Error> {
        let (mut url, mut linked) = (self.url.clone(), None);
        for _ in 0..MAX_REDIRECTS {
            let request = self.client.get(url.clone());
            let response =
                if from > 0 { request.header(RANGE, format!("bytes={from}-")) } else { request }.send().await?;
            let headers = response.headers();
            linked = linked.or(checksum_in(headers, "x-linked-etag"));
            let location = headers.get(LOCATION).and_then(|location| url.join(location.to_str().ok()?).ok());
            match location.filter(|_| response.status().is_redirection()) {
                Some(next) => url = next,
                None => {
                    // A storage server's own tag can look like a checksum without being one.
                    let own = checksum_in(headers, ETAG.as_str()).filter(|_| url.origin() == self.url.origin());
                    return Ok((response, linked.or(own)));
                }
            }
        }
        Err(Error::Interrupted("too many redirects".into()))
    }
}

fn checksum_in(headers: &HeaderMap, name: &str) -> Option<String> {
    let tag = headers.get(name)?.to_str().ok()?.trim_start_matches("W/").trim_matches('"');
    (matches!(tag.len(), 40 | 64) && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| tag.to_ascii_lowercase())
}

async fn length_of(file: &Path) -> u64 {
    fs::metadata(file).await.map_or(0, |metadata| metadata.len())
}

/// Hubs name a large file by its SHA-256, and a small one as Git does.
fn matches(file: PathBuf, checksum: &str) -> std::io::Result<bool> {
    let file = std::fs::File::open(file)?;
    let actual = match checksum.len() {
        40 => digest(sha1::Sha1::new_with_prefix(format!("blob {}\0", file.metadata()?.len())), file)?,
        _ => digest(sha2::Sha256::new(), file)?,
    };
    Ok(actual == checksum)
}

fn digest(mut hasher: impl Digest, mut file: std::fs::File) -> std::io::Result<String> {
    let mut buffer = vec![0; 1 << 20];
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
