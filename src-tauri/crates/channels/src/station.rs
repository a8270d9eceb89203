//! One running channel: what its listener and its outbox share.

use std::{path::PathBuf, sync::Arc};

use retinue_engine::Engine;
use retinue_ledger::threads::{Post, Terms};
use retinue_protocol::{
    ConversationId, Failure, Millis, Scope,
    channels::{Channel, ChannelAccess, ChannelState},
    chat::StopReply,
};
use tokio::sync::Notify;

use crate::{
    Fault,
    gate::{Heard, judge},
    text::scrub,
};

/// Few enough that a message from the window hardly waits for the ledger.
const STORED_AT_ONCE: usize = 50;
/// An older message is history, whenever the channel was connected. So the record of it need not be kept.
pub const HORIZON_MS: Millis = 30 * 24 * 3600 * 1000;

/// Holds each conversation's own folder: for GitHub, the engine's clone.
pub fn own_folders(engine: &Engine) -> PathBuf {
    engine.home().join("folders").join("threads")
}

/// What the settings give a channel now. Its conversations are bound to that before this returns.
pub async fn terms(engine: &Engine, channel: Channel) -> Result<(ChannelAccess, Arc<Terms>), Failure> {
    let settings = engine.settings();
    let access = settings.channels.access(channel).cloned();
    let access = access.ok_or_else(|| Failure::refused(format!("{} is not set up.", channel.name())))?;
    let folder = match access.folder.clone() {
        Some(folder) => engine.blank_conversation(Some(folder)).await?.folders.pop(),
        None => None,
    };
    let common = Terms {
        mode: access.mode,
        scope: Scope::Change,
        servers: access.servers.clone(),
        folder: None,
        own_folders: own_folders(engine),
        reference: None,
        introduction: String::new(),
    };
    let terms = match channel {
        Channel::Feishu => Terms { folder, introduction: "This is a chat on Feishu.".into(), ..common },
        Channel::Github => {
            let (scope, reach) = match settings.channels.github.pull_requests {
                true => (Scope::PullRequest, "A task with the scope pull_request ends in a pull request."),
                false => (Scope::Change, "The owner has not allowed pull requests, so changes can only be described."),
            };
            let introduction =
                format!("This is GitHub. The folder holds the repository once a task has started. {reach}");
            Terms { scope, reference: folder, introduction, ..common }
        }
    };
    engine.ledger.post(channel).apply_terms(terms.clone()).await?;
    Ok((access, Arc::new(terms)))
}

/// Text of this conversation, as it may be posted.
pub async fn for_outside(engine: &Engine, id: &ConversationId, text: &str, secret: &str) -> Result<String, Fault> {
    let record = engine.ledger.reader().conversation(id).await?;
    let folders: Vec<_> = record.folders.iter().chain(&record.attachments).map(PathBuf::as_path).collect();
    let user = std::env::home_dir().unwrap_or_default();
    Ok(scrub(text, &folders, &[engine.home(), &user], secret))
}

/// How a running channel and its owner tell each other of changes.
#[derive(Default)]
pub struct Signals {
    /// A reply may be waiting.
    pub outgoing: Notify,
    /// The inbox or the state has changed.
    pub changed: Arc<Notify>,
    pub state: parking_lot::Mutex<Option<ChannelState>>,
}

impl Signals {
    pub fn report(&self, state: ChannelState) {
        if self.state.lock().replace(state.clone()) != Some(state) {
            self.changed.notify_one();
        }
    }

    pub fn report_fault(&self, fault: impl ToString) {
        self.report(ChannelState::Failing { message: fault.to_string() });
    }
}

pub(crate) struct Station {
    pub engine: Engine,
    pub post: Post,
    pub access: ChannelAccess,
    pub terms: Arc<Terms>,
    pub signals: Arc<Signals>,
}

impl Station {
    /// The mark's value, after storing `value` if it had none.
    pub async fn first_value(&self, name: String, value: i64) -> Result<i64, Fault> {
        if let Some(stored) = self.post.mark(&name).await?.and_then(|stored| stored.parse().ok()) {
            return Ok(stored);
        }
        self.post.set_mark(name, value.to_string()).await?;
        Ok(value)
    }

    /// Passes messages through the gate and into the ledger.
    pub async fn hear(&self, messages: Vec<Heard>, connected_at: Millis) -> Result<(), Fault> {
        let since = connected_at.max(self.engine.now() - HORIZON_MS);
        let judged: Vec<_> = messages.into_iter().map(|heard| judge(heard, &self.access, since)).collect();
        for some in judged.chunks(STORED_AT_ONCE) {
            let received = self.post.receive(self.terms.clone(), some.to_vec()).await?;
            for conversation in received.stopped {
                self.engine.run(StopReply { conversation }).await?;
            }
            if received.new > 0 {
                self.signals.changed.notify_one();
            }
        }
        Ok(())
    }
}
