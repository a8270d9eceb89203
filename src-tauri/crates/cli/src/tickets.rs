use std::process::ExitCode;

use clap::Args;
use retinue_app::Client;
use retinue_ledger::{Reader, Ticket};
use retinue_protocol::{
    Failure, TicketId,
    files::Undo,
    tickets::{Abort, Card, FollowUp, ReadCard, Retry},
};

use crate::{
    session::{Session, summary},
    terminal,
};

#[derive(Args)]
pub struct List {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

impl List {
    /// Reads the ledger directly, so it works while another process holds it.
    pub async fn run(self) -> Result<ExitCode, Failure> {
        let mut cards: Vec<Card> = Vec::new();
        if let Some(reader) = Reader::open(&retinue_app::options_from_environment()?.home).await? {
            cards = reader.all_tickets().await?.iter().map(Ticket::card).collect();
            reader.close().await;
        }
        if self.json {
            terminal::print_raw(&serde_json::to_string(&cards).map_err(Failure::internal)?);
        } else {
            cards.iter().for_each(|card| terminal::print(&summary(card)));
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Args)]
pub struct One {
    /// The task's id, as `retinue tickets` lists it
    ticket: String,
    /// Print events as JSON lines
    #[arg(long)]
    json: bool,
}

impl One {
    async fn session(self, client: &Client) -> Result<(Session<'_>, TicketId), Failure> {
        let card = client.run(ReadCard { ticket: self.ticket.into() }).await?.card;
        Ok((Session::start(client, Some(card.conversation), self.json).await?, card.ticket))
    }

    pub async fn stop(self, client: &Client) -> Result<ExitCode, Failure> {
        let (session, ticket) = self.session(client).await?;
        session.follow(client.run(Abort { ticket })).await
    }

    pub async fn undo(self, client: &Client) -> Result<ExitCode, Failure> {
        let (session, ticket) = self.session(client).await?;
        session.follow(client.run(Undo { ticket })).await
    }
}

#[derive(Args)]
pub struct Continue {
    #[command(flatten)]
    task: One,
    /// A follow-up or an answer
    text: Option<String>,
}

impl Continue {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let (session, ticket) = self.task.session(client).await?;
        let command = match self.text {
            Some(text) => client.run(FollowUp { ticket, text }),
            None => client.run(Retry { ticket }),
        };
        session.follow(command).await
    }
}
