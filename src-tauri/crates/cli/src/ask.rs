use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use retinue_app::Client;
use retinue_protocol::{
    Failure,
    chat::{self, ReadOverview, SendMessage},
    tickets::{Pause, Retry},
};

use crate::{Place, session::Session, terminal};

#[derive(Args)]
pub struct Ask {
    text: String,
    #[command(flatten)]
    place: Place,
    /// A file to attach; may be given more than once
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Print events as JSON lines
    #[arg(long)]
    json: bool,
}

impl Ask {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let attachments = Some(self.attach.into_iter().map(std::path::absolute).collect::<Result<_, _>>()?);
        let conversation = self.place.open(client).await?;
        let session = Session::start(client, Some(conversation.clone()), self.json).await?;
        session.follow(client.run(SendMessage { conversation, text: self.text, attachments })).await
    }
}

#[derive(Args)]
pub struct Resume {
    /// Also continue work that was interrupted more than an hour ago
    #[arg(long)]
    stale: bool,
    /// Print events as JSON lines
    #[arg(long)]
    json: bool,
}

impl Resume {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let mut session = Session::start(client, None, self.json).await?;
        let mut stale = client.run(ReadOverview {}).await?.open_cards;
        stale.retain(|card| card.pause == Some(Pause::Stale));
        stale.iter().for_each(|card| session.include(card));
        if !self.stale && !stale.is_empty() {
            let count = stale.len();
            terminal::note(&format!(
                "Tasks interrupted more than an hour ago: {count}. `retinue resume --stale` continues them."
            ));
            stale.clear();
        }
        let resume = async {
            client.run(chat::Resume { one_off: Some(true) }).await?;
            for card in stale {
                client.run(Retry { ticket: card.ticket }).await?;
            }
            Ok(())
        };
        session.follow(resume).await
    }
}
