use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::Subcommand;
use retinue_app::Client;
use retinue_protocol::{
    Failure,
    mcp::{
        AddMcpServers, CheckMcpServer, ListMcpServers, McpState, McpStatus, RemoveMcpServer, SignInMcpServer,
        SignOutMcpServer,
    },
};

use crate::terminal;

#[derive(Subcommand)]
pub enum Mcp {
    /// List the servers, without starting any
    List,
    /// Add the servers of an mcpServers JSON file, and try each. Their secrets go to the keyring
    Add {
        /// [default: standard input]
        file: Option<PathBuf>,
        /// Replace servers of the same name
        #[arg(long)]
        replace: bool,
    },
    /// Start a server, and list its tools
    Check { name: String },
    /// Remove a server, with its secrets and sign-in
    Remove { name: String },
    /// Sign in to a server through your browser
    SignIn { name: String },
    /// Forget a server's sign-in
    SignOut { name: String },
}

impl Mcp {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        let mut checked = Vec::new();
        match self {
            Self::List => client.run(ListMcpServers {}).await?.iter().for_each(|status| terminal::print(&line(status))),
            Self::Add { file, replace } => {
                let json = match file {
                    Some(file) => std::fs::read_to_string(&file)
                        .map_err(|error| Failure::refused(format!("{}: {error}", file.display())))?,
                    None => std::io::read_to_string(std::io::stdin())?,
                };
                for name in client.run(AddMcpServers { json, replace: Some(replace), this_run_only: None }).await? {
                    checked.push(check(client, name).await?);
                }
            }
            Self::Check { name } => {
                let status = check(client, name).await?;
                for tool in &status.tools {
                    let note = if tool.read_only { " (read-only)" } else { "" };
                    terminal::print(&format!("  {}{note}: {}", tool.name, tool.description));
                }
                checked.push(status);
            }
            Self::Remove { name } => client.run(RemoveMcpServer { name }).await?,
            Self::SignIn { name } => checked.push(sign_in(client, name).await?),
            Self::SignOut { name } => client.run(SignOutMcpServer { name }).await?,
        }
        let has_failed = checked.iter().any(|status| matches!(status.state, McpState::Failed { .. }));
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

async fn check(client: &Client, name: String) -> Result<McpStatus, Failure> {
    client.run(CheckMcpServer { name }).await.inspect(|status| terminal::print(&line(status)))
}

async fn sign_in(client: &Client, name: String) -> Result<McpStatus, Failure> {
    let address = client.run(SignInMcpServer { name: name.clone() }).await?;
    terminal::note("Open this address in your browser:");
    terminal::print(&address);
    loop {
        let status = client.run(ListMcpServers {}).await?.into_iter().find(|status| status.name == name);
        let status = status.ok_or_else(|| Failure::refused(format!("{name} was removed.")))?;
        if !matches!(status.state, McpState::SigningIn | McpState::Starting) {
            terminal::print(&line(&status));
            return Ok(status);
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

fn line(McpStatus { name, state, tools, .. }: &McpStatus) -> String {
    let state = match state {
        McpState::Off => "off".into(),
        McpState::Idle if tools.is_empty() => "starts on first use".into(),
        McpState::Idle | McpState::Running => format!("ready, tools: {}", tools.len()),
        McpState::Starting => "starting".into(),
        McpState::NeedsSignIn | McpState::SigningIn => format!("needs a sign-in; run: retinue mcp sign-in {name:?}"),
        McpState::Failed { message } => format!("failed. {message}"),
    };
    format!("{name}: {state}")
}
