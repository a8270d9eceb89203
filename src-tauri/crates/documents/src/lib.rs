//! The child program that reads and writes documents.
//!
//! Invariant: a job touches only the paths in its request, which the parent has already checked.

mod article;
mod deck;
mod design;
mod drawing;
mod edit;
mod markup;
mod measure;
pub mod package;
mod picture;
mod read;
mod report;
mod segments;
mod workbook;
pub mod xml;

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub fn main() -> ExitCode {
    retinue_offload::serve(handle)
}

/// Runs one job in this process.
pub fn handle(job: &str, request: Value) -> Result<Value> {
    match job {
        "article" => call(article::article, request),
        "read" => call(read::read, request),
        "thumbnail" => call(picture::thumbnail, request),
        "deck" => call(deck::make, request),
        "document" => call(report::make, request),
        "workbook" => call(workbook::make, request),
        "edit" => call(edit::edit, request),
        "theme" => call(design::make, request),
        "extract_theme" => call(design::extract, request),
        "extract_segments" => call(segments::extract, request),
        "rebuild_from_segments" => call(segments::rebuild, request),
        _ => bail!("There is no job called {job}."),
    }
}

fn call<Req: DeserializeOwned, Res: Serialize>(job: fn(Req) -> Result<Res>, request: Value) -> Result<Value> {
    Ok(serde_json::to_value(job(serde_path_to_error::deserialize(request)?)?)?)
}
