//! A conversation's own clone, its one branch, and that branch's pull request.
//!
//! Invariant: the token is only ever in the environment of a git that talks to the remote. That git reads no
//! settings but those in a directory that no agent can reach, and runs no hooks.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::ErrorKind,
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use retinue_engine::Engine;
use retinue_ledger::Ticket;
use retinue_protocol::{ConversationId, Failure, channels::Channel};
use serde_json::{Value, json};
use tokio::{fs, sync::Mutex};

use super::{Github, marked, unexpected};
use crate::{
    api::{Fault, secure_url},
    station::{for_outside, own_folders},
};

const GIT_TIMEOUT: Duration = Duration::from_secs(600);
const START: &str = "refs/retinue/start";
const SUBJECT_CHARACTERS: usize = 70;
const PULL_REQUEST_TRIES: u32 = 4;

/// A clone is used by one ticket at a time. A few locks serve all clones.
static TURNS: [Mutex<()>; 32] = [const { Mutex::const_new(()) }; 32];

pub struct Checkout {
    engine: Engine,
    github: Github,
    conversation: ConversationId,
    repository: String,
    number: String,
    branch: String,
    tree: PathBuf,
    git_dir: PathBuf,
}

fn places(engine: &Engine, conversation: &ConversationId) -> (PathBuf, PathBuf) {
    let tree = own_folders(engine).join(conversation.as_str());
    (tree.clone(), tree.with_extension("git"))
}

/// Removes whatever is at `path`, if anything is.
async fn clear(path: &Path) -> Result<(), Failure> {
    match fs::symlink_metadata(path).await {
        Ok(found) if found.is_dir() => Ok(fs::remove_dir_all(path).await?),
        Ok(_) => Ok(fs::remove_file(path).await?),
        Err(_) => Ok(()),
    }
}

/// For a conversation that was deleted. A folder that is no clone holds the owner's files, and stays.
pub async fn remove_checkout(engine: &Engine, conversation: &ConversationId) -> Result<(), Failure> {
    let (tree, git_dir) = places(engine, conversation);
    if fs::try_exists(&git_dir).await? {
        clear(&tree).await?;
        clear(&git_dir).await?;
    }
    Ok(())
}

impl Checkout {
    pub async fn of(engine: &Engine, conversation: &ConversationId, thread: &str) -> Result<Self, Fault> {
        let github = Github::new(engine, engine.settings().channels.github.clone()).await?;
        let (repository, number) = github.place(thread)?;
        let branch = format!("retinue/{number}-{}", conversation.as_str().get(2..7).unwrap_or_default());
        let (tree, git_dir) = places(engine, conversation);
        let (repository, number, conversation) = (repository.to_owned(), number.to_owned(), conversation.clone());
        Ok(Self { engine: engine.clone(), github, conversation, repository, number, branch, tree, git_dir })
    }

    async fn turn(&self) -> Result<tokio::sync::MutexGuard<'static, ()>, Failure> {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.tree);
        let turn = TURNS[hash as usize % TURNS.len()].lock().await;
        // A stop or a crash may have ended a git in the middle.
        for lock in ["index.lock", "shallow.lock"] {
            clear(&self.git_dir.join(lock)).await?;
        }
        Ok(turn)
    }

    /// Clones at first, and later brings in what others have pushed. Returns whether the clone is up to date.
    pub async fn prepare(&self) -> Result<bool, Fault> {
        let _turn = self.turn().await?;
        fs::create_dir_all(&self.tree).await.map_err(Failure::from)?;
        let mut is_current = true;
        if self.base().await.is_err() {
            self.clone_afresh().await?;
        } else if let Err(fault) =
            if self.has_commits().await? { self.catch_up().await } else { self.start_anew().await }
        {
            tracing::warn!(%fault, "a thread's clone could not be brought up to date");
            is_current = false;
        }
        // A developer's copy gets its history through this file. It is in the agents' reach, so it is written anew.
        let pointer = self.tree.join(".git");
        clear(&pointer).await?;
        fs::write(pointer, format!("gitdir: {}\n", self.git_dir.display())).await.map_err(Failure::from)?;
        Ok(is_current)
    }

    /// The branch that the pull request goes into. It is stored last, so it also says that the clone is complete.
    async fn base(&self) -> Result<String, Fault> {
        self.git(&["config", "--local", "retinue.base"]).await
    }

    async fn clone_afresh(&self) -> Result<(), Fault> {
        let Self { github, repository, number, .. } = self;
        let get = async |path: String| github.get(&github.api.url(&path), None).await.map(|answer| answer.body);
        let branch = |name: &Value| name.as_str().map(str::to_owned).ok_or_else(unexpected);
        let (start, base) = match get(format!("repos/{repository}/pulls/{number}")).await {
            Ok(pull) => {
                let side = if pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"] { "head" } else { "base" };
                (format!("refs/pull/{number}/head"), branch(&pull[side]["ref"])?)
            }
            Err(Fault::Missing) => {
                let base = branch(&get(format!("repos/{repository}")).await?["default_branch"])?;
                (format!("refs/heads/{base}"), base)
            }
            Err(fault) => return Err(fault),
        };
        clear(&self.git_dir).await?;
        self.git(&["init", "--quiet", "--template="]).await?;
        self.remote_git(&["fetch", "--quiet", "--no-tags", "--depth=50"], &format!("+{start}:{START}")).await?;
        self.git(&["checkout", "--quiet", "--force", "-B", &self.branch, START]).await?;
        self.git(&["config", "--local", "retinue.start", &start]).await?;
        self.git(&["config", "--local", "retinue.base", &base]).await.map(drop)
    }

    async fn has_commits(&self) -> Result<bool, Fault> {
        Ok(!self.git(&["rev-list", &format!("{START}..HEAD")]).await?.is_empty())
    }

    /// Moves to the newest commit of what was cloned. Changes that are not committed go along, or else it fails.
    async fn start_anew(&self) -> Result<(), Fault> {
        let start = self.git(&["config", "--local", "retinue.start"]).await?;
        self.remote_git(&["fetch", "--quiet", "--no-tags", "--depth=50"], &start).await?;
        self.git(&["checkout", "--quiet", "-B", &self.branch, "FETCH_HEAD"]).await?;
        self.git(&["update-ref", START, "HEAD"]).await.map(drop)
    }

    async fn catch_up(&self) -> Result<(), Fault> {
        let theirs = format!("refs/heads/{}", self.branch);
        if self.remote_git(&["ls-remote"], &theirs).await?.is_empty() {
            return Ok(());
        }
        self.remote_git(&["fetch", "--quiet", "--no-tags"], &theirs).await?;
        if self.git(&["merge", "--quiet", "--no-edit", "FETCH_HEAD"]).await.is_err() {
            _ = self.git(&["merge", "--abort"]).await;
            return Err(Fault::Refused(format!(
                "Others have pushed changes to {} that conflict with these.",
                self.branch
            )));
        }
        Ok(())
    }

    /// Commits and pushes what has changed, and returns the pull request's address. It may run twice.
    pub async fn publish(&self, ticket: &Ticket) -> Result<Option<String>, Fault> {
        if !self.github.settings.pull_requests {
            return Err(Fault::Refused("The owner no longer allows pull requests.".into()));
        }
        let (_turn, base, me) = (self.turn().await?, self.base().await?, self.github.me().await?);
        let secret = self.github.api.secret().await?;
        let task = for_outside(&self.engine, &self.conversation, &ticket.task, &secret).await?;
        let subject: String = task.trim().lines().next().unwrap_or_default().chars().take(SUBJECT_CHARACTERS).collect();
        self.git(&["config", "--local", "user.name", &me.login]).await?;
        self.git(&["config", "--local", "user.email", &format!("{}+{}@users.noreply.github.com", me.id, me.login)])
            .await?;

        self.git(&["add", "--all"]).await?;
        if !self.git(&["diff", "--cached", "--name-only"]).await?.is_empty() {
            let is_first = ticket.follow_ups.is_empty() || !self.has_commits().await?;
            let message = if is_first { subject.clone() } else { format!("Follow up on #{}", self.number) };
            self.git(&["config", "--local", "retinue.published", ""]).await?;
            self.git(&["commit", "--quiet", "--allow-empty-message", "--message", &message]).await?;
        }
        if !self.has_commits().await? {
            return Ok(None);
        }
        // With nothing new, a "thanks" under a merged pull request must not open it again.
        let published = self.git(&["config", "--local", "--default=", "retinue.published"]).await?;
        if !published.is_empty() {
            return Ok(Some(published));
        }
        self.catch_up().await?;
        self.remote_git(&["push", "--quiet"], &format!("HEAD:refs/heads/{}", self.branch)).await?;

        let body = marked(self.conversation.as_str(), &format!("For #{}.\n\n{task}", self.number));
        let pull =
            self.pull_request(json!({"title": subject, "head": self.branch, "base": base, "body": body})).await?;
        let (number, url) = pull["number"].as_u64().zip(pull["html_url"].as_str()).ok_or_else(unexpected)?;
        let post = self.engine.ledger.post(Channel::Github);
        post.adopt(ticket.id.clone(), format!("{}#{number}", self.repository), subject).await?;
        self.git(&["config", "--local", "retinue.published", url]).await?;
        Ok(Some(url.to_owned()))
    }

    /// The branch's open pull request, which is made if there is none.
    async fn pull_request(&self, new: Value) -> Result<Value, Fault> {
        let (github, path) = (&self.github, format!("repos/{}/pulls", self.repository));
        let owner = self.repository.split('/').next().unwrap_or_default();
        let mut faults = 0;
        loop {
            let (mut open, _) = github.list(&format!("{path}?state=open&head={owner}:{}", self.branch), None).await?;
            if let Some(pull) = open.pop() {
                return Ok(pull);
            }
            match github.post(&path, new.clone()).await {
                Err(Fault::Unknown(_) | Fault::Throttled(_)) if faults < PULL_REQUEST_TRIES => faults += 1,
                ended => return ended,
            }
            tokio::time::sleep(github.api.backoff(faults)).await;
        }
    }

    async fn git(&self, words: &[&str]) -> Result<String, Fault> {
        self.run(words, Vec::new()).await
    }

    async fn remote_git(&self, words: &[&str], reference: &str) -> Result<String, Fault> {
        let server = secure_url(&self.github.settings.git_url)?;
        let url = format!("{}/{}.git", server.as_str().trim_end_matches('/'), self.repository);
        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{}", self.github.api.secret().await?));
        let mut settings = vec![(format!("http.{server}.extraHeader"), format!("Authorization: Basic {credentials}"))];
        let is_direct = retinue_models::http::is_loopback(&server);
        let proxy = if is_direct { Some(String::new()) } else { self.engine.settings().models.proxy.clone() };
        settings.extend(proxy.map(|proxy| ("http.proxy".to_owned(), proxy)));
        self.run(&[words, &["--", &url, reference]].concat(), settings).await
    }

    async fn run(&self, words: &[&str], settings: Vec<(String, String)>) -> Result<String, Fault> {
        let mut command = retinue_shell::git().await;
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.tree);
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_CONFIG_GLOBAL", "/dev/null")]);
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (name, value)) in settings.iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), name).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.args(words).current_dir(&self.tree);
        let failed = |why: &str| Fault::Refused(format!("git {} failed: {}", words[0], why.trim()));
        match tokio::time::timeout(GIT_TIMEOUT, command.output()).await {
            Ok(Ok(output)) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Ok(Ok(output)) => Err(failed(&String::from_utf8_lossy(&output.stderr))),
            Ok(Err(error)) if error.kind() == ErrorKind::NotFound => Err(failed("git is not installed.")),
            Ok(Err(error)) => Err(failed(&error.to_string())),
            Err(_) => Err(failed("it took over ten minutes.")),
        }
    }
}
