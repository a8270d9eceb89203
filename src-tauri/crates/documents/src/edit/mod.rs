//! The `edit` job: changes to an existing Office file. Whatever an edit does not name keeps its bytes.

mod deck;
mod replace;
mod sheets;
mod word;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::package::{Kind, Package};
use crate::picture::Pictures;

const MAX_EDITS: usize = 500;

#[derive(Deserialize)]
pub struct Request {
    path: PathBuf,
    output: PathBuf,
    edits: Vec<Value>,
    #[serde(default)]
    pictures: Pictures,
}

/// Writes nothing unless every edit applies.
pub fn edit(Request { path, output, edits, pictures }: Request) -> Result<String> {
    ensure!((1..=MAX_EDITS).contains(&edits.len()), "Give from 1 to {MAX_EDITS} edits.");
    let mut package = Package::open(&path)?;
    let (package, summary) = match package.main_part()? {
        (Kind::Deck, _) => deck::edit(package, edits, &pictures)?,
        (Kind::Document, main) => word::edit(package, &main, edits)?,
        (Kind::Workbook, main) => sheets::edit(package, &main, &path, edits)?,
    };
    package.save(&output)?;
    Ok(summary)
}

/// Reads and applies edits in order, and says which one failed.
fn each<T: DeserializeOwned>(edits: Vec<Value>, mut apply: impl FnMut(T) -> Result<()>) -> Result<()> {
    for (number, edit) in (1..).zip(edits) {
        let outcome = serde_json::from_value(edit).map_err(anyhow::Error::from).and_then(&mut apply);
        outcome.with_context(|| format!("Nothing was changed. Edit {number}"))?;
    }
    Ok(())
}
