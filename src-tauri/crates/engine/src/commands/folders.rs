//! The files and folders that the person picks for a conversation.

use std::path::PathBuf;

use retinue_ledger::ConversationRecord;
use retinue_protocol::{ConversationId, Failure};

use crate::{Engine, blocking};

/// The canonical form of something that the person picked, which must exist and not be Retinue's own.
pub(super) async fn existing(engine: &Engine, path: PathBuf) -> Result<(PathBuf, bool), Failure> {
    let home = engine.home().to_owned();
    blocking(move || {
        let unusable = |error| Failure::refused(format!("{} cannot be used: {error}.", path.display()));
        let real = retinue_tools::resolve(&std::path::absolute(&path).map_err(unusable)?, ".").map_err(unusable)?;
        let is_folder = real.metadata().map_err(unusable)?.is_dir();
        if real.starts_with(home) || real.to_str().is_none() {
            return Err(Failure::refused(format!(
                "{} is Retinue's own, or has a name that is not text.",
                path.display()
            )));
        }
        Ok((real, is_folder))
    })
    .await
}

pub(crate) async fn existing_folder(engine: &Engine, path: PathBuf) -> Result<PathBuf, Failure> {
    match existing(engine, path).await? {
        (folder, true) => Ok(folder),
        (file, false) => Err(Failure::refused(format!("{} is a file, not a folder.", file.display()))),
    }
}

impl Engine {
    /// A conversation that is not stored yet. With no folder it gets one of its own, made when first needed.
    pub async fn blank_conversation(&self, folder: Option<PathBuf>) -> Result<ConversationRecord, Failure> {
        let id = ConversationId::random();
        let folder = match folder {
            Some(folder) => existing_folder(self, folder).await?,
            None => self.own_folder(&id).await?,
        };
        Ok(ConversationRecord::new(id, vec![folder], self.settings().permissions.mode))
    }

    pub(super) async fn own_folder(&self, id: &ConversationId) -> Result<PathBuf, Failure> {
        let name = format!("Retinue/{} {}", self.local_time().format("%F"), id.as_str().get(2..7).unwrap_or_default());
        let documents = self.options.documents.clone();
        Ok(blocking(move || retinue_tools::resolve(&documents, &name)).await?)
    }
}
