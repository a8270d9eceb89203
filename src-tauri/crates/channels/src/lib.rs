//! GitHub and Feishu: the wire clients, the gate that messages pass, and the outbox that replies leave by.
//!
//! Invariant: nothing here calls a model, and nothing is posted that the ledger has not committed.

mod api;
mod feishu;
pub mod gate;
pub mod github;
mod outbox;
mod station;
pub mod text;

use std::sync::Arc;

pub use api::{Fault, secure_url};
use retinue_engine::Engine;
use retinue_protocol::{
    Failure,
    channels::{Channel, ChannelSettings},
};
pub use station::{Signals, terms};

use crate::{
    feishu::Feishu,
    github::Github,
    station::{HORIZON_MS, Station},
};

/// Tries the stored secret with these settings, and returns the account's name. It posts nothing.
pub async fn check(engine: &Engine, channel: Channel, settings: ChannelSettings) -> Result<String, Failure> {
    let access = match channel {
        Channel::Github => &settings.github.access,
        Channel::Feishu => &settings.feishu.access,
    };
    if let Some(folder) = &access.folder {
        engine.blank_conversation(Some(folder.clone())).await?;
    }
    Ok(match channel {
        Channel::Github => {
            secure_url(&settings.github.git_url)?;
            Github::new(engine, settings.github).await?.check().await?
        }
        Channel::Feishu => Feishu::new(engine, settings.feishu).await?.check().await?,
    })
}

/// Forgets how far the channel had read, so that what is written while it is off never becomes work.
pub async fn rest(engine: &Engine, channel: Channel) -> Result<(), Failure> {
    Ok(engine.ledger.post(channel).tidy(Vec::new(), engine.now() - HORIZON_MS).await?)
}

/// Listens and delivers until it is dropped. It returns only if the settings cannot be used.
pub async fn run(engine: &Engine, channel: Channel, signals: Arc<Signals>) -> Result<(), Failure> {
    let (access, terms) = terms(engine, channel).await?;
    let station = Station { engine: engine.clone(), post: engine.ledger.post(channel), access, terms, signals };
    let (settings, horizon) = (engine.settings().channels.clone(), engine.now() - HORIZON_MS);
    match channel {
        Channel::Github => {
            let github = Github::new(engine, settings.github).await?;
            station.post.tidy(github.marks(), horizon).await?;
            tokio::join!(github.listen(&station), outbox::deliver(&station, &github));
        }
        Channel::Feishu => {
            let feishu = Feishu::new(engine, settings.feishu).await?;
            station.post.tidy(feishu.marks(), horizon).await?;
            tokio::join!(feishu.listen(&station), outbox::deliver(&station, &feishu));
        }
    }
    Ok(())
}
