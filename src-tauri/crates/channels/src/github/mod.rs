//! GitHub's REST API. A desktop has no public address, so it is polled.

mod checkout;
mod comments;
mod mention;
mod poll;

use std::time::Duration;

pub use checkout::{Checkout, remove_checkout};
pub use mention::addressed;
use reqwest::{Method, RequestBuilder, StatusCode};
use retinue_engine::Engine;
use retinue_protocol::{
    Failure,
    channels::{Channel, GithubSettings},
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use crate::api::{Answer, Api, Fault, seconds};

/// Starts all that she posts. It tells her own words from the owner's on one account, and settles a lost answer.
const MARKER: &str = "<!-- retinue:";
const READ_TRIES: u32 = 4;
/// 50,000 items.
const MOST_PAGES: usize = 500;

#[derive(Clone, Default, Deserialize)]
struct User {
    id: i64,
    login: String,
    #[serde(default, rename = "type")]
    kind: String,
}

pub struct Github {
    api: Api,
    settings: GithubSettings,
    repositories: Vec<String>,
    interval: Duration,
    /// Whether it waits out a rate limit, which nobody wants of a connection test.
    patient: bool,
    me: OnceCell<User>,
}

/// `owner/name`, from that or from any address of the repository.
pub fn repository(typed: &str) -> Result<String, Failure> {
    let typed = typed.trim();
    let path = match Url::parse(typed) {
        Ok(url) => url.path().to_owned(),
        Err(_) => typed.rsplit(':').next().unwrap_or(typed).to_owned(),
    };
    let path = path.to_lowercase();
    let mut names = path.split('/').filter(|name| !name.is_empty()).skip_while(|name| name.contains('.'));
    let is_name = |name: &&str| {
        !name.trim_matches('.').is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    match (names.next().filter(is_name), names.next().map(|name| name.trim_end_matches(".git")).filter(is_name)) {
        (Some(owner), Some(name)) => Ok(format!("{owner}/{name}")),
        _ => Err(Failure::refused(format!("\"{typed}\" is not a repository. Write it like owner/name."))),
    }
}

fn marked(key: &str, text: &str) -> String {
    format!("{MARKER}{key} -->\n\n{text}")
}

fn unexpected() -> Fault {
    Fault::Unknown("The answer was not GitHub's. Check the API address.".into())
}

fn timestamp(at: i64) -> String {
    chrono::DateTime::from_timestamp_millis(at).unwrap_or_default().format("%FT%TZ").to_string()
}

impl Github {
    pub async fn new(engine: &Engine, settings: GithubSettings) -> Result<Self, Failure> {
        let mut repositories = settings.repositories.iter().map(|it| repository(it)).collect::<Result<Vec<_>, _>>()?;
        repositories.sort();
        repositories.dedup();
        let interval = seconds("poll_seconds", settings.poll_seconds)?;
        let api = Api::new(engine, Channel::Github, &settings.api_url, settings.pace_seconds).await?;
        Ok(Self { api, settings, repositories, interval, patient: true, me: OnceCell::new() })
    }

    /// Reads what polling will, and returns the token's account.
    pub async fn check(mut self) -> Result<String, Fault> {
        self.patient = false;
        let account = self.me().await?.login.clone();
        for name in &self.repositories {
            let about = |fault| Fault::Refused(format!("{name}: {fault}"));
            let found = self.get(&self.api.url(&format!("repos/{name}")), None).await.map_err(about)?;
            for list in ["issues", "pulls"] {
                self.get(&self.api.url(&format!("repos/{name}/{list}/comments?per_page=1")), None)
                    .await
                    .map_err(about)?;
            }
            if self.settings.pull_requests && found.body["permissions"]["push"] == false {
                return Err(Fault::Refused(format!("{account} may not push to {name}, which pull requests need.")));
            }
        }
        Ok(account)
    }

    async fn me(&self) -> Result<&User, Fault> {
        let ask =
            || async { User::deserialize(self.get(&self.api.url("user"), None).await?.body).map_err(|_| unexpected()) };
        self.me.get_or_try_init(ask).await
    }

    /// A thread's repository and number, if the owner still has that repository connected.
    fn place<'a>(&self, thread: &'a str) -> Result<(&'a str, &'a str), Fault> {
        let place = thread.split_once('#').filter(|(name, _)| self.repositories.iter().any(|known| known == name));
        place.ok_or_else(|| Fault::Refused("Its repository is no longer connected.".into()))
    }

    async fn request(&self, method: Method, url: &str) -> Result<RequestBuilder, Fault> {
        let request = self.api.client.request(method, url).bearer_auth(self.api.secret().await?);
        Ok(request.header("accept", "application/vnd.github+json").header("x-github-api-version", "2022-11-28"))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Answer, Fault> {
        let answer = self.api.send(request).await?;
        let said = answer.body["message"].as_str().unwrap_or_default();
        let reset = answer.seconds("x-ratelimit-reset").filter(|_| answer.header("x-ratelimit-remaining") == Some("0"));
        let reset = reset.map(|reset| reset.saturating_sub(Duration::from_millis(answer.date() as u64)));
        let wait = answer.seconds("retry-after").or(reset);
        match answer.status.as_u16() {
            200..300 | 304 => {
                reset.map(|wait| self.api.throttle(wait));
                Ok(answer)
            }
            code @ (403 | 429) if code == 429 || wait.is_some() || said.contains("rate limit") => {
                Err(self.api.throttle(wait.unwrap_or(self.api.pace * 60)))
            }
            401 => Err(Fault::Unsent("GitHub does not accept the token. It may have expired; add a new one.".into())),
            404 | 410 => Err(Fault::Missing),
            code => Err(Fault::Refused(format!("GitHub refused ({code}): {said}"))),
        }
    }

    async fn get(&self, url: &str, etag: Option<&str>) -> Result<Answer, Fault> {
        let mut faults = 0;
        loop {
            let request = self.request(Method::GET, url).await?;
            match self.send(etag.into_iter().fold(request, |it, etag| it.header("if-none-match", etag))).await {
                // Trying again here keeps one broken page from costing all those before it.
                Err(Fault::Unknown(_)) if faults < READ_TRIES => tokio::time::sleep(self.api.backoff(faults) / 4).await,
                Err(Fault::Throttled(_)) if faults < READ_TRIES && self.patient => {}
                ended => return ended,
            }
            faults += 1;
        }
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value, Fault> {
        Ok(self.send(self.request(Method::POST, &self.api.url(path)).await?.json(&body)).await?.body)
    }

    /// Every item of a list, and the answer that held its first page.
    async fn list<T: for<'de> Deserialize<'de>>(
        &self,
        path: &str,
        etag: Option<&str>,
    ) -> Result<(Vec<T>, Answer), Fault> {
        let first = self.get(&self.api.url(path), etag).await?;
        if first.status == StatusCode::NOT_MODIFIED {
            return Ok((Vec::new(), first));
        }
        let (mut items, mut later) = (Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let page = later.as_ref().unwrap_or(&first);
            items.extend(Vec::<T>::deserialize(&page.body).map_err(|_| unexpected())?);
            let Some(next) = self.next_page(page) else { break };
            later = Some(self.get(next.as_str(), None).await?);
        }
        Ok((items, first))
    }

    fn next_page(&self, page: &Answer) -> Option<Url> {
        let link = page.header("link")?.split(',').find(|link| link.contains("rel=\"next\""))?;
        let url = Url::parse(link.split_once('<')?.1.split_once('>')?.0).ok()?;
        (url.origin() == self.api.base.origin()).then_some(url)
    }
}
