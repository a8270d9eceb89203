//! GitHub and Feishu: their settings, the messages that come in, and the replies that go out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Millis, Mode, TicketId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Github,
    Feishu,
}

impl Channel {
    pub const ALL: [Self; 2] = [Self::Github, Self::Feishu];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Github => "github",
            Self::Feishu => "feishu",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Github => "GitHub",
            Self::Feishu => "Feishu",
        }
    }

    /// What its token or app secret is called in the keyring.
    pub fn key_name(self) -> String {
        format!("channel:{}", self.as_str())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelSettings {
    pub github: GithubSettings,
    pub feishu: FeishuSettings,
}

impl ChannelSettings {
    /// `None` until the channel is set up.
    pub fn access(&self, channel: Channel) -> Option<&ChannelAccess> {
        match channel {
            Channel::Github => (!self.github.repositories.is_empty()).then_some(&self.github.access),
            Channel::Feishu => (!self.feishu.app_id.trim().is_empty()).then_some(&self.feishu.access),
        }
    }
}

/// Who may give work through a channel, and what that work may use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelAccess {
    /// GitHub logins, or Feishu open ids.
    pub allow: Vec<String>,
    /// Feishu's tasks work in it. GitHub's can only read it.
    pub folder: Option<PathBuf>,
    pub mode: Mode,
    /// The MCP servers that its tasks may use.
    pub servers: Vec<String>,
    /// Whether she also takes up allowed people's messages that do not address her.
    pub unaddressed: bool,
    pub paused: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct GithubSettings {
    pub repositories: Vec<String>,
    /// Whether a task may end in a pushed branch and a pull request.
    pub pull_requests: bool,
    pub api_url: String,
    pub git_url: String,
    pub poll_seconds: f64,
    /// The least time between two writes. Waits after a fault grow from it.
    pub pace_seconds: f64,
    pub access: ChannelAccess,
}

impl Default for GithubSettings {
    fn default() -> Self {
        Self {
            repositories: Vec::new(),
            pull_requests: false,
            api_url: "https://api.github.com".into(),
            git_url: "https://github.com".into(),
            poll_seconds: 20.0,
            pace_seconds: 1.0,
            access: ChannelAccess::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct FeishuSettings {
    pub app_id: String,
    /// For Lark, `https://open.larksuite.com`.
    pub api_url: String,
    /// The least time between two writes. Waits after a fault grow from it.
    pub pace_seconds: f64,
    pub access: ChannelAccess,
}

impl Default for FeishuSettings {
    fn default() -> Self {
        let api_url = "https://open.feishu.cn".into();
        Self { app_id: String::new(), api_url, pace_seconds: 0.25, access: ChannelAccess::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChannelState {
    NotSetUp,
    /// Paused by the owner, or the engine runs for one command only.
    Off,
    Connecting,
    Listening {
        account: String,
    },
    /// It keeps trying.
    Failing {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChannelStatus {
    pub channel: Channel,
    pub state: ChannelState,
}

/// What became of a message. The first seven are the gate's, and cost no model call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Own,
    Bot,
    Stranger,
    Old,
    Unsubscribed,
    /// It does not address her.
    Observed,
    /// Passed as context to the tickets that watch its thread.
    Watched,
    Pending,
    Accepted,
    /// She replied herself, with no ticket.
    Answered,
    Ignored,
    Routed,
    Stopped,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Waiting,
    Sent,
    Failed,
    /// The owner left the thread or the channel before it went out.
    Withheld,
}

/// One reply in the outbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Delivery {
    pub line: i64,
    pub text: String,
    pub state: DeliveryState,
    /// When its state last changed.
    pub at: Millis,
    /// The service's address or id for each part that has arrived.
    pub receipts: Vec<String>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct InboxMessage {
    pub message: i64,
    pub channel: Channel,
    pub thread: i64,
    /// Such as `acme/site#12`.
    pub thread_key: String,
    pub title: String,
    pub subscribed: bool,
    pub author: String,
    /// Its start, if it is long.
    pub text: String,
    pub url: Option<String>,
    pub at: Millis,
    pub decision: Decision,
    pub reason: Option<String>,
    pub conversation: Option<ConversationId>,
    pub line: Option<i64>,
    pub tickets: Vec<TicketId>,
    pub replies: Vec<Delivery>,
}

commands! {
    "channels" ListChannels {} -> Vec<ChannelStatus>;
    /// Tries the stored secret with these settings, which need not be saved yet, and returns the account's name.
    /// It posts nothing.
    "check_channel" CheckChannel { channel: Channel, settings: Option<ChannelSettings> } -> String;
    /// Stops its tickets, forgets its settings and secret, and withholds the replies that have not gone out.
    "remove_channel" RemoveChannel { channel: Channel } -> ();
    /// The newest 50 messages, or those before one. Unless `all`, only those that were meant for her.
    "inbox" ReadInbox { all: Option<bool>, before: Option<i64> } -> Vec<InboxMessage>;
    /// Has her decide on a message again, whatever its age and whomever it addressed.
    "reevaluate" Reevaluate { message: i64 } -> ();
    /// While a thread is unsubscribed, its messages start nothing and no reply goes to it.
    "subscribe_thread" SubscribeThread { thread: i64, subscribed: bool } -> ();
    /// Sends what is left of a reply that failed or was withheld.
    "resend_reply" ResendReply { line: i64 } -> ();
}
