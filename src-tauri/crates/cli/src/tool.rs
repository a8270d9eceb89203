use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use retinue_app::Client;
use retinue_protocol::{Failure, Mode, prompts::LeaveUnattended, tickets::RunTool};

use crate::{Place, terminal};

#[derive(Args)]
pub struct Tool {
    name: String,
    /// The tool's arguments
    #[arg(value_name = "JSON")]
    arguments: String,
    /// The folder to work in [default: the current one]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Tool {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let place = Place { folder: self.folder.or_else(|| Some(".".into())), mode: Some(Mode::Auto) };
        let conversation = place.open(client).await?;
        client.run(LeaveUnattended { conversation: Some(conversation.clone()) }).await?;
        let text = client.run(RunTool { conversation, name: self.name, arguments: self.arguments }).await?;
        let text = text.strip_suffix('\n').unwrap_or(&text);
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            terminal::print(text)
        } else {
            terminal::print_raw(text)
        }
        Ok(ExitCode::SUCCESS)
    }
}
