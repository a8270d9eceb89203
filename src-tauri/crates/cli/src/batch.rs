use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use retinue_app::{Client, WorkerOptions};
use retinue_protocol::{
    Failure, Mode,
    batch::{BatchRequest, StartBatch},
    tickets::ReadCard,
};
use tokio_util::sync::CancellationToken;

use crate::{Place, serve::stop_signal, session::Session, terminal};

#[derive(Args)]
pub struct Batch {
    /// What to do with one item; {file} stands for its file, and {column} for a value of its row
    #[arg(long, value_name = "TEXT")]
    task: String,
    /// The specialist, such as translator
    #[arg(long, value_name = "ID")]
    role: Option<String>,
    /// The folder that outputs go to [default: the current one]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// read-only, ask, edits or auto; only auto lets items run commands
    #[arg(long, value_parser = crate::mode)]
    mode: Option<Mode>,
    /// A postgres:// or sqlite:// queue that other workers share
    #[arg(long, value_name = "URL")]
    queue: Option<String>,
    /// Accept the estimate without being asked
    #[arg(long)]
    yes: bool,
    /// A CSV or Excel file: an item for each row
    #[arg(long, value_name = "FILE", conflicts_with = "files")]
    table: Option<PathBuf>,
    /// Print events as JSON lines
    #[arg(long)]
    json: bool,
    /// An item for each file
    #[arg(value_name = "FILE", required_unless_present = "table")]
    files: Vec<PathBuf>,
}

impl Batch {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        // A name is looked for where the command was given, and then in the folder.
        let named = |path: &PathBuf| {
            let here = std::path::absolute(path).ok().filter(|path| path.exists());
            here.as_ref().unwrap_or(path).to_string_lossy().into_owned()
        };
        let (files, table) = (self.files.iter().map(named).collect(), self.table.as_ref().map(named));
        let read_only = (self.mode == Some(Mode::ReadOnly)).then_some(true);
        let batch = BatchRequest { task: self.task, role: self.role, files, table, rows: Vec::new(), read_only };
        let conversation =
            Place { folder: self.folder.or_else(|| Some(".".into())), mode: self.mode }.open(client).await?;
        let session = Session::start(client, Some(conversation.clone()), self.json).await?;
        let mut ticket = None;
        let start = async {
            ticket = Some(
                client.run(StartBatch { conversation, batch, queue: self.queue, accepted: Some(self.yes) }).await?,
            );
            Ok(())
        };
        let code = session.follow(start).await?;
        if let Some(ticket) = ticket.filter(|_| !self.json) {
            let card = client.run(ReadCard { ticket }).await?.card;
            card.report.iter().for_each(|report| terminal::print(report));
            card.files.iter().for_each(|file| terminal::print(&format!("Reports: {}", file.display())));
        }
        Ok(code)
    }
}

#[derive(Args)]
pub struct Worker {
    /// The postgres:// or sqlite:// queue
    #[arg(long, value_name = "URL")]
    queue: String,
    /// The most that any batch may do here: read-only, edits or auto
    #[arg(long, value_parser = crate::mode, default_value = "edits")]
    mode: Mode,
    /// Items at once [default: agents.max_parallel]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=256))]
    parallel: Option<u16>,
}

impl Worker {
    pub async fn run(self) -> Result<ExitCode, Failure> {
        let (stop, asked_to_stop) = (CancellationToken::new(), stop_signal()?);
        let stopper = stop.clone().drop_guard();
        tokio::spawn(async move { (asked_to_stop.await, stopper).0 });
        let worker = WorkerOptions { queue: self.queue, mode: self.mode, parallel: self.parallel.map(usize::from) };
        let ready = || terminal::print("Waiting for items. Ctrl-C stops.");
        retinue_app::work_on_batches(retinue_app::options_from_environment()?, worker, ready, stop).await?;
        Ok(ExitCode::SUCCESS)
    }
}
