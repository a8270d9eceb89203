//! The `models` folder. Each model has a folder in it, and is installed once that holds a record.

use std::path::PathBuf;
use std::{fs, io};

use retinue_protocol::{Failure, FailureCode};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    /// Within the model's folder, or absolute for a file of the person's own.
    pub file: PathBuf,
    pub memory_bytes: u64,
    pub context_tokens: u32,
    pub small: bool,
}

pub struct Store {
    pub root: PathBuf,
}

impl Store {
    /// Ids come from settings and commands, so none may lead out of the folder.
    pub fn folder(&self, id: &str) -> Result<PathBuf, Failure> {
        let plain = id.starts_with(|first: char| first.is_ascii_alphanumeric())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.'));
        if plain {
            Ok(self.root.join(id))
        } else {
            Err(Failure::refused(format!("“{id}” is not a built-in model.")))
        }
    }

    /// The record of a model that is ready to run, with its file's full path.
    pub fn installed(&self, id: &str) -> Result<Record, Failure> {
        let folder = self.folder(id)?;
        let missing = |what: String| Failure::new(FailureCode::NoModel, format!("{what} Choose a model in Settings."));
        let record = fs::read(folder.join("model.json")).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut record: Record = record.ok_or_else(|| missing(format!("The model “{id}” is not installed.")))?;
        record.file = folder.join(record.file);
        if !record.file.is_file() {
            return Err(missing(format!("The model's file, {}, has been moved or deleted.", record.file.display())));
        }
        Ok(record)
    }

    pub fn ids(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut ids: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        ids.sort();
        ids
    }

    pub fn record(&self, id: &str, record: &Record) -> Result<(), Failure> {
        let folder = self.folder(id)?;
        fs::create_dir_all(&folder)?;
        let part = fs::File::create(folder.join("model.part"))?;
        serde_json::to_writer_pretty(&part, record).map_err(Failure::internal)?;
        part.sync_data()?;
        drop(part);
        Ok(fs::rename(folder.join("model.part"), folder.join("model.json"))?)
    }

    /// Where the warm start of this very version of the model's file belongs. Any other is removed.
    pub fn warm_start(&self, id: &str, record: &Record) -> Result<PathBuf, Failure> {
        let changed = fs::metadata(&record.file)?.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        let folder = self.folder(id)?;
        let wanted = folder.join(format!("{}.warm", changed.as_millis()));
        for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
            if path != wanted && path.extension().is_some_and(|extension| extension == "warm") {
                fs::remove_file(path)?;
            }
        }
        Ok(wanted)
    }

    /// What an unfinished download of this model already takes.
    pub fn downloaded_bytes(&self, id: &str) -> u64 {
        let entries = fs::read_dir(self.root.join(id).join(DOWNLOADS)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// A file of the person's own is elsewhere, and stays.
    pub fn remove(&self, id: &str) -> Result<(), Failure> {
        match fs::remove_dir_all(self.folder(id)?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(Failure::refused(format!("The model “{id}” is not installed.")))
            }
            outcome => Ok(outcome?),
        }
    }
}

/// The folder, within a model's own, of the files that are being fetched.
pub const DOWNLOADS: &str = "download";
