//! The Retinue command line.

mod ask;
mod batch;
mod builtin;
mod channels;
mod citations;
mod mcp;
mod providers;
mod rpc;
mod serve;
mod session;
mod terminal;
mod tickets;
mod tool;

use std::{path::PathBuf, process::ExitCode};

use clap::{Args, Parser, Subcommand};
use retinue_app::Client;
use retinue_protocol::{ConversationId, Failure, Mode, chat::NewConversation};

#[derive(Parser)]
#[command(name = "retinue", version, about = "One assistant and her eleven specialists, from the command line.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Send one message in a new conversation, and wait until all is done
    Ask(ask::Ask),
    /// Continue work that was interrupted
    Resume(ask::Resume),
    /// Speak the protocol: commands on stdin and events on stdout, one JSON object a line
    Rpc(Place),
    /// Run the engine by itself, for the window and other commands to attach to
    Serve,
    /// Do one task for many files or rows, with one approval
    Batch(batch::Batch),
    /// Work on the batches in a shared queue
    Worker(batch::Worker),
    /// List tasks
    Tickets(tickets::List),
    /// Retry or continue a task, or send it a follow-up
    Continue(tickets::Continue),
    /// Stop a task for good
    Stop(tickets::One),
    /// Stop a task and restore the files that it changed
    Undo(tickets::One),
    /// Run one specialist's tool, with no model
    Tool(tool::Tool),
    /// Check each citation in a task's report against what it read
    Citations(citations::Citations),
    /// Set up GitHub and Feishu, and see what came in
    #[command(subcommand)]
    Channels(channels::Channels),
    /// Add and manage MCP servers
    #[command(subcommand)]
    Mcp(mcp::Mcp),
    /// Install or remove the built-in model, which needs no account
    #[command(subcommand)]
    Builtin(builtin::Builtin),
    /// Set up model providers and their keys, and choose models
    #[command(subcommand)]
    Providers(providers::Providers),
}

/// Where a new conversation works.
#[derive(Args)]
struct Place {
    /// The folder to work in [default: a new one under Retinue in your documents]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// What needs your approval: read-only, ask, edits or auto [default: from the settings]
    #[arg(long, value_parser = mode)]
    mode: Option<Mode>,
}

fn mode(name: &str) -> Result<Mode, String> {
    serde_json::from_value(name.to_lowercase().into()).map_err(|_| "use read-only, ask, edits or auto".to_owned())
}

impl Place {
    async fn open(self, client: &Client) -> Result<ConversationId, Failure> {
        let folder = self.folder.map(std::path::absolute).transpose()?;
        Ok(client.run(NewConversation { folder, mode: self.mode }).await?.conversation)
    }
}

/// Runs `work` with the engine, and lets go of the engine however that ends.
async fn with_engine(work: impl AsyncFnOnce(&Client) -> Result<ExitCode, Failure>) -> Result<ExitCode, Failure> {
    let client = retinue_app::connect(retinue_app::options_from_environment()?)?;
    if client.is_attached() && std::env::var_os("RETINUE_MODEL").is_some() {
        terminal::note("Retinue is already running, so its own model is used, not RETINUE_MODEL.");
    }
    let result = work(&client).await;
    client.close().await;
    result
}

async fn run(command: Command) -> Result<ExitCode, Failure> {
    match command {
        Command::Ask(ask) => with_engine(async |client| ask.run(client).await).await,
        Command::Resume(resume) => with_engine(async |client| resume.run(client).await).await,
        Command::Rpc(place) => with_engine(async |client| rpc::run(client, place).await).await,
        Command::Serve => with_engine(serve::run).await,
        Command::Batch(batch) => with_engine(async |client| batch.run(client).await).await,
        Command::Worker(worker) => worker.run().await,
        Command::Tickets(list) => list.run().await,
        Command::Continue(ticket) => with_engine(async |client| ticket.run(client).await).await,
        Command::Stop(ticket) => with_engine(async |client| ticket.stop(client).await).await,
        Command::Undo(ticket) => with_engine(async |client| ticket.undo(client).await).await,
        Command::Providers(providers) => with_engine(async |client| providers.run(client).await).await,
        Command::Builtin(builtin) => with_engine(async |client| builtin.run(client).await).await,
        Command::Citations(citations) => with_engine(async |client| citations.run(client).await).await,
        Command::Channels(channels) => with_engine(async |client| channels.run(client).await).await,
        Command::Mcp(mcp) => with_engine(async |client| mcp.run(client).await).await,
        Command::Tool(tool) => with_engine(async |client| tool.run(client).await).await,
    }
}

fn main() -> ExitCode {
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(error) => {
            _ = error.print();
            // Not clap's 2, which here means that a task is waiting.
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Failure::from).and_then(|runtime| runtime.block_on(run(command))).unwrap_or_else(|failure| {
        terminal::note(&format!("retinue: {failure}"));
        ExitCode::FAILURE
    })
}
