//! What a batch keeps in its ticket's directory, so that it goes with the conversation and not with the queue.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
};

use retinue_batch::Name;
use retinue_engine::{Engine, blocking};
use retinue_protocol::{TicketId, batch::BatchProgress};
use retinue_tools::disk;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::intake::Planned;

/// An item whose result has been applied.
#[derive(Serialize, Deserialize)]
pub(super) struct Applied {
    pub number: usize,
    pub report: String,
    pub files: Vec<(PathBuf, Name)>,
}

#[derive(Clone)]
pub(super) struct Record(pub PathBuf);

impl Record {
    pub fn of(engine: &Engine, ticket: &TicketId) -> Self {
        Self(engine.ticket_dir(ticket))
    }

    pub async fn read<T: DeserializeOwned + Send + 'static>(&self, name: &str) -> Option<T> {
        let path = self.0.join(name);
        blocking(move || serde_json::from_slice(&fs::read(path).ok()?).ok()).await
    }

    pub async fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        let (dir, path, json) = (self.0.clone(), self.0.join(name), serde_json::to_vec(value)?);
        blocking(move || {
            disk::make_folders(&dir)?;
            disk::replace(&path, &json[..], None, None).map(|()| disk::sync_folder(&dir))
        })
        .await
    }

    /// The queue of a batch that names none. It holds the person's files, so it is deleted with them.
    pub fn own_queue(&self) -> PathBuf {
        self.0.join("queue.sqlite")
    }

    /// The items as the person agreed to them. Files that the batch itself has added since are not among them.
    pub async fn items(&self) -> Option<Vec<Planned>> {
        self.read("items.json").await
    }

    pub async fn save_items(&self, items: &[Planned]) -> io::Result<()> {
        self.write("items.json", &items).await
    }

    pub async fn progress(&self) -> Option<BatchProgress> {
        self.read("progress.json").await
    }

    pub async fn save_progress(&self, progress: &BatchProgress) -> io::Result<()> {
        self.write("progress.json", progress).await
    }

    /// Blocking. A line that a crash cut short is passed over; its outcome is still in the queue.
    pub fn applied(&self) -> impl Iterator<Item = Applied> + use<> {
        let lines =
            fs::File::open(self.0.join("applied.jsonl")).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        lines.map_while(Result::ok).filter_map(|line| serde_json::from_slice(&line).ok())
    }

    pub async fn add_applied(&self, applied: &[Applied]) -> io::Result<()> {
        let (path, mut lines) = (self.0.join("applied.jsonl"), Vec::new());
        for item in applied {
            lines.push(b'\n');
            serde_json::to_writer(&mut lines, item)?;
        }
        blocking(move || {
            let mut file = fs::File::options().append(true).create(true).open(path)?;
            file.write_all(&lines).and_then(|()| file.sync_data())
        })
        .await
    }

    /// Blocking. Every item's report as one document, in the order that they finished.
    pub fn write_results(&self, items: &[Planned]) -> io::Result<PathBuf> {
        let path = self.0.join("results.md");
        let mut file = io::BufWriter::new(fs::File::create(&path)?);
        for Applied { number, report, .. } in self.applied() {
            writeln!(file, "## {}\n\n{report}\n", items.get(number).map_or("", |item| &item.label))?;
        }
        file.flush().map(|()| path)
    }
}
