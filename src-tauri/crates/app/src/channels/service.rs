//! Keeps each channel running as the settings say.

use std::{sync::Arc, time::Duration};

use retinue_channels::{Signals, github::remove_checkout};
use retinue_engine::Engine;
use retinue_protocol::{
    Event, Topic,
    channels::{Channel, ChannelState, ChannelStatus},
    settings::Settings,
};
use serde_json::{Value, json};
use tokio::sync::Notify;

/// However busy a channel is, the window reads the inbox no more often than this.
const ANNOUNCE_EVERY: Duration = Duration::from_millis(200);
/// A folder may be on a drive that is not there yet.
const RETRY_SETTINGS: Duration = Duration::from_secs(30);

pub(super) struct Switchboard {
    changed: Arc<Notify>,
    channels: [(Channel, Arc<Signals>); 2],
}

impl Default for Switchboard {
    fn default() -> Self {
        let changed = Arc::<Notify>::default();
        let signals = || Arc::new(Signals { changed: changed.clone(), ..Signals::default() });
        Self { channels: Channel::ALL.map(|channel| (channel, signals())), changed }
    }
}

/// All that a running channel was started from.
fn inputs(settings: &Settings, channel: Channel) -> Value {
    json!([json!(settings.channels)[channel.as_str()], settings.models.proxy])
}

fn is_on(engine: &Engine, channel: Channel) -> bool {
    engine.settings().channels.access(channel).is_some_and(|access| !access.paused)
}

impl Switchboard {
    pub fn statuses(&self, engine: &Engine) -> Vec<ChannelStatus> {
        let status = |(channel, signals): &(Channel, Arc<Signals>)| {
            let state = match engine.settings().channels.access(*channel) {
                None => ChannelState::NotSetUp,
                Some(access) => signals.state.lock().clone().filter(|_| !access.paused).unwrap_or(ChannelState::Off),
            };
            ChannelStatus { channel: *channel, state }
        };
        self.channels.iter().map(status).collect()
    }

    pub fn stir(&self) {
        self.changed.notify_one();
        self.channels.iter().for_each(|(_, signals)| signals.outgoing.notify_one());
    }

    pub async fn serve(self: Arc<Self>, engine: Engine) {
        let announce = async {
            loop {
                self.changed.notified().await;
                engine.emit(Event::Changed { topic: Topic::Channels });
                tokio::time::sleep(ANNOUNCE_EVERY).await;
            }
        };
        let running = self.channels.iter().map(|(channel, signals)| keep_running(&engine, *channel, signals));
        tokio::select! {
            () = self.follow(&engine) => {}
            _ = futures::future::join_all(running) => {}
            () = announce => {}
        }
    }

    async fn follow(&self, engine: &Engine) {
        let mut events = engine.subscribe();
        while let Some(event) = events.recv().await {
            match &*event {
                Event::Reply(_) | Event::Line(_) | Event::Turn { active: false, .. }
                    if Channel::ALL.iter().any(|channel| is_on(engine, *channel)) =>
                {
                    self.stir();
                }
                Event::ConversationDeleted { conversation } => {
                    if let Err(failure) = remove_checkout(engine, conversation).await {
                        tracing::warn!(%failure, "a deleted conversation's clone stays");
                    }
                }
                _ => {}
            }
        }
    }
}

async fn keep_running(engine: &Engine, channel: Channel, signals: &Arc<Signals>) {
    let mut events = engine.subscribe();
    loop {
        let started_from = inputs(&engine.settings(), channel);
        let changed = async {
            while let Some(event) = events.recv().await {
                let is_settings = matches!(*event, Event::Changed { topic: Topic::Settings });
                if is_settings && inputs(&engine.settings(), channel) != started_from {
                    return true;
                }
            }
            false
        };
        tokio::select! {
            goes_on = changed => if !goes_on { return },
            () = run(engine, channel, signals) => {}
        }
    }
}

async fn run(engine: &Engine, channel: Channel, signals: &Arc<Signals>) {
    if !is_on(engine, channel) {
        *signals.state.lock() = None;
        // Access that is taken from a paused channel is taken from its tasks too. One that is not set up has no terms.
        _ = retinue_channels::terms(engine, channel).await;
        if let Err(failure) = retinue_channels::rest(engine, channel).await {
            tracing::warn!(%failure, "a channel's marks stay");
        }
        return std::future::pending().await;
    }
    signals.report(ChannelState::Connecting);
    if let Err(failure) = retinue_channels::run(engine, channel, signals.clone()).await {
        signals.report_fault(failure);
    }
    tokio::time::sleep(RETRY_SETTINGS).await;
}
