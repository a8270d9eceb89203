use std::{path::PathBuf, process::ExitCode};

use clap::{Args, Subcommand};
use retinue_app::Client;
use retinue_protocol::{
    Failure, Mode,
    channels::{
        Channel, ChannelAccess, ChannelSettings, ChannelState, CheckChannel, InboxMessage, ListChannels, ReadInbox,
        Reevaluate, RemoveChannel, ResendReply, SubscribeThread,
    },
    chat::Settle,
    providers::{ReadKeyStatus, SetKey},
    settings::{ReadSettings, SetSetting},
};
use serde_json::{Value, json};

use crate::{providers::read_key, terminal};

#[derive(Subcommand)]
pub enum Channels {
    /// Show whether each channel is listening
    List,
    /// Set up GitHub, or change it. The token is read from standard input
    Github {
        /// A repository to follow, as owner/name. Repeat it for more
        #[arg(long = "repo", value_name = "REPOSITORY")]
        repositories: Vec<String>,
        /// Whether a task may push a branch and open a pull request
        #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
        pull_requests: Option<bool>,
        /// For GitHub Enterprise Server: where its repositories are cloned from
        #[arg(long, value_name = "URL", requires = "api_url")]
        git_url: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Set up Feishu or Lark, or change it. The App Secret is read from standard input
    Feishu {
        #[arg(long, value_name = "ID")]
        app_id: Option<String>,
        /// The app is on Lark
        #[arg(long, conflicts_with = "api_url")]
        lark: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Test a channel's connection
    Check {
        #[arg(value_parser = channel)]
        channel: Channel,
    },
    /// Forget a channel's settings and secret
    Remove {
        #[arg(value_parser = channel)]
        channel: Channel,
    },
    /// List the latest messages, what was decided, and the replies' receipts
    Inbox {
        /// Also those that did not address her
        #[arg(long)]
        all: bool,
        /// Those before this message
        #[arg(long, value_name = "MESSAGE")]
        before: Option<i64>,
        #[arg(long)]
        json: bool,
    },
    /// Have her decide on a message again
    Reevaluate { message: i64 },
    /// Leave a thread: its messages start nothing, and no reply goes to it
    Unsubscribe { thread: i64 },
    /// Come back to a thread
    Subscribe { thread: i64 },
    /// Send a reply that failed or was withheld
    Resend { reply: i64 },
}

/// Whatever is left out stays as it is.
#[derive(Args)]
pub struct Common {
    /// A login or open id that may give her work. Repeat it for more
    #[arg(long, value_name = "PERSON")]
    allow: Vec<String>,
    /// A folder for its tasks. GitHub's can only read it
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// What needs your approval: read-only, ask, edits or auto
    #[arg(long, value_parser = crate::mode)]
    mode: Option<Mode>,
    /// An MCP server that its tasks may use. Repeat it for more
    #[arg(long = "server", value_name = "NAME")]
    servers: Vec<String>,
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,
    /// Read a new token or secret, although one is stored
    #[arg(long)]
    new_secret: bool,
}

fn channel(name: &str) -> Result<Channel, &'static str> {
    serde_json::from_value(name.to_lowercase().replace("lark", "feishu").into()).map_err(|_| "use github or feishu")
}

fn replace<T>(list: &mut Vec<T>, given: Vec<T>) {
    if !given.is_empty() {
        *list = given;
    }
}

impl Common {
    /// Returns whether a new secret is wanted.
    fn apply(self, api_url: &mut String, access: &mut ChannelAccess) -> Result<bool, Failure> {
        replace(&mut access.allow, self.allow);
        replace(&mut access.servers, self.servers);
        access.folder = self.folder.map(std::path::absolute).transpose()?.or(access.folder.take());
        access.mode = self.mode.unwrap_or(access.mode);
        self.api_url.into_iter().for_each(|url| *api_url = url);
        Ok(self.new_secret)
    }
}

impl Channels {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let mut settings = client.run(ReadSettings {}).await?.channels;
        match self {
            Self::List => {
                for status in client.run(ListChannels {}).await? {
                    terminal::print(&format!("{}: {}", status.channel.name(), describe(status.state)));
                }
            }
            Self::Github { repositories, pull_requests, git_url, common } => {
                let github = &mut settings.github;
                replace(&mut github.repositories, repositories);
                github.pull_requests = pull_requests.unwrap_or(github.pull_requests);
                let beside_api =
                    common.api_url.as_ref().and_then(|url| url.trim_end_matches('/').strip_suffix("/api/v3"));
                git_url.or(beside_api.map(str::to_owned)).into_iter().for_each(|url| github.git_url = url);
                let new_secret = common.apply(&mut github.api_url, &mut github.access)?;
                set_up(client, Channel::Github, settings, new_secret, "--repo owner/name").await?;
            }
            Self::Feishu { app_id, lark, mut common } => {
                let feishu = &mut settings.feishu;
                app_id.into_iter().for_each(|id| feishu.app_id = id);
                common.api_url = common.api_url.or(lark.then(|| "https://open.larksuite.com".into()));
                let new_secret = common.apply(&mut feishu.api_url, &mut feishu.access)?;
                set_up(client, Channel::Feishu, settings, new_secret, "--app-id").await?;
            }
            Self::Check { channel } => check(client, channel, settings).await?,
            Self::Remove { channel } => client.run(RemoveChannel { channel }).await?,
            Self::Inbox { all, before, json } => match client.run(ReadInbox { all: Some(all), before }).await? {
                messages if json => terminal::print_raw(&json!(messages).to_string()),
                messages => messages.iter().rev().for_each(|message| terminal::print(&entry(message))),
            },
            Self::Reevaluate { message } => {
                client.run(Reevaluate { message }).await?;
                if !client.is_attached() {
                    client.run(Settle { conversation: None }).await?;
                    terminal::note("Her reply goes out once the window or `retinue serve` is running.");
                }
            }
            Self::Unsubscribe { thread } => client.run(SubscribeThread { thread, subscribed: false }).await?,
            Self::Subscribe { thread } => client.run(SubscribeThread { thread, subscribed: true }).await?,
            Self::Resend { reply } => client.run(ResendReply { line: reply }).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn check(client: &Client, channel: Channel, settings: ChannelSettings) -> Result<(), Failure> {
    let account = client.run(CheckChannel { channel, settings: Some(settings) }).await?;
    terminal::print(&format!("Connected to {} as {account}.", channel.name()));
    Ok(())
}

/// Settings that fail the test are not saved.
async fn set_up(
    client: &Client,
    channel: Channel,
    settings: ChannelSettings,
    new_secret: bool,
    needed: &str,
) -> Result<(), Failure> {
    let access = settings.access(channel).ok_or_else(|| Failure::refused(format!("Give {needed} too.")))?;
    let name = channel.key_name();
    if new_secret || client.run(ReadKeyStatus { names: vec![name.clone()] }).await?.stored.is_empty() {
        client.run(SetKey { name, key: Some(read_key()?), this_run_only: None }).await?;
    }
    check(client, channel, settings.clone()).await?;
    let (path, value) = (vec!["channels".into(), channel.as_str().into()], json!(settings)[channel.as_str()].take());
    client.run(SetSetting { path, value }).await?;
    if access.allow.is_empty() {
        terminal::note("Nobody may give her work yet. The inbox shows who writes; add people with --allow.");
    }
    if !client.is_attached() {
        terminal::note("She listens while the window or `retinue serve` is running.");
    }
    Ok(())
}

fn describe(state: ChannelState) -> String {
    match state {
        ChannelState::NotSetUp => "not set up".into(),
        ChannelState::Off => "paused, or Retinue is not running".into(),
        ChannelState::Connecting => "connecting".into(),
        ChannelState::Listening { account } => format!("listening as {account}"),
        ChannelState::Failing { message } => format!("failing. {message}"),
    }
}

fn entry(found: &InboxMessage) -> String {
    let word = |value: Value| value.as_str().unwrap_or_default().to_owned();
    let start = |text: &str| text.lines().next().unwrap_or_default().chars().take(100).collect::<String>();
    let InboxMessage { message, thread, thread_key, author, .. } = found;
    let left = if found.subscribed { "" } else { ", unsubscribed" };
    let tickets = found.tickets.iter().map(ToString::to_string);
    let decision: Vec<_> =
        [word(json!(found.decision))].into_iter().chain(found.reason.clone()).chain(tickets).collect();
    let mut lines = vec![
        format!("message {message} in {thread_key} (thread {thread}{left})"),
        format!("  {author}: {}", start(&found.text)),
        format!("  {}", decision.join(" · ")),
    ];
    for reply in &found.replies {
        let details = [&reply.receipts[..], reply.problem.as_slice()].concat().join(" ");
        lines.push(format!(
            "  reply {} {} {details}\n    {}",
            reply.line,
            word(json!(reply.state)),
            start(&reply.text)
        ));
    }
    lines.join("\n")
}
