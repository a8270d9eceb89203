//! The document engineer's and the designer's tools. Each checks paths, runs a job in the documents child, and
//! places the result.

mod deck;
mod document;
mod edit;
mod theme;
mod workbook;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use retinue_offload::Program;
use retinue_tools::{Context, Tool, ToolError, extension};
use serde_json::Value;

use crate::deliver::{Draft, saved};

pub fn tools() -> [Arc<dyn Tool>; 6] {
    [
        Arc::new(deck::MakeDeck),
        Arc::new(document::MakeDocument),
        Arc::new(workbook::MakeWorkbook),
        Arc::new(edit::EditOffice),
        Arc::new(theme::MakeTheme),
        Arc::new(theme::ExtractTheme),
    ]
}

/// A built-in theme's name as it is, or a theme file's checked path.
async fn checked_theme(cx: &Context, theme: Option<&str>) -> Result<Option<PathBuf>, ToolError> {
    Ok(match theme {
        Some(file) if Path::new(file).extension().is_some() => Some(cx.files.readable(file).await?),
        name => name.map(PathBuf::from),
    })
}

/// The checked path of each picture, by the name that the description uses. Names start from `folder` if given.
/// Addresses are left out, so the child refuses them.
async fn checked_pictures(
    cx: &Context,
    names: impl IntoIterator<Item = String>,
    folder: Option<&Path>,
) -> Result<HashMap<String, PathBuf>, ToolError> {
    let mut pictures = HashMap::new();
    for name in names.into_iter().filter(|name| !name.contains("://") && !name.starts_with("data:")) {
        let path = folder.unwrap_or(Path::new("")).join(name.replace("%20", " "));
        pictures.insert(name, cx.files.readable(&path.to_string_lossy()).await?);
    }
    Ok(pictures)
}

fn slide_picture(slide: &Value) -> Option<String> {
    slide["image"].as_str().map(str::to_owned)
}

/// Runs a job that writes one file, and returns that file with the job's summary.
async fn build(cx: &Context, job: &str, mut request: Value, output: &str) -> Result<(Draft, String), ToolError> {
    let draft = Draft::new(cx, &extension(output)).await?;
    request["output"] = draft.0.to_string_lossy().into();
    let summary = retinue_offload::run(Program::Documents, job, &request).await?;
    Ok((draft, summary))
}

async fn place(cx: &Context, output: &str, (draft, summary): (Draft, String)) -> Result<String, ToolError> {
    let path = cx.files.write(output, draft.bytes().await?).await?;
    Ok(format!("{}\n{summary}", saved(&path)).trim_end().to_owned())
}
