//! Handing links and files to the system. Models write both, so a click must never run a program.

use std::path::{Path, PathBuf};

use retinue_protocol::Failure;
use tauri::{Url, async_runtime::spawn_blocking};

const DOCUMENTS: &[&str] = &[
    "aac", "csv", "diff", "docx", "epub", "flac", "gif", "ics", "jpeg", "jpg", "json", "log", "m4a", "markdown", "md",
    "mp3", "mp4", "odp", "ods", "odt", "ogg", "opus", "pdf", "png", "pptx", "srt", "tsv", "txt", "vtt", "wav", "webp",
    "xlsx",
];

pub fn web_link(link: &str) -> Option<Url> {
    Url::parse(link).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
}

/// Whether opening it only shows it. On macOS a folder with an extension may be an application.
pub fn is_inert(path: &Path, is_folder: bool) -> bool {
    match path.extension() {
        None => is_folder,
        Some(_) if is_folder => !cfg!(target_os = "macos"),
        Some(extension) => DOCUMENTS.iter().any(|known| extension.eq_ignore_ascii_case(known)),
    }
}

#[tauri::command]
pub(crate) async fn open_link(url: String) -> Result<(), Failure> {
    let url = web_link(&url).ok_or_else(|| Failure::refused("Only web and mail links can be opened."))?;
    off_thread(move || tauri_plugin_opener::open_url(url, None::<&str>).map_err(no_program)).await
}

#[tauri::command]
pub(crate) async fn open_file(path: PathBuf) -> Result<(), Failure> {
    off_thread(move || {
        let real = existing(&path)?;
        if is_inert(&real, real.is_dir()) { open(&real) } else { reveal(&real) }
    })
    .await
}

#[tauri::command]
pub(crate) async fn show_in_folder(path: PathBuf) -> Result<(), Failure> {
    off_thread(move || reveal(&existing(&path)?)).await
}

/// With links followed, since it is the target that would be opened.
fn existing(path: &Path) -> Result<PathBuf, Failure> {
    dunce::canonicalize(path).map_err(|_| {
        Failure::refused(format!("{} is not there. It has been moved or deleted, or is not made yet.", path.display()))
    })
}

fn open(path: &Path) -> Result<(), Failure> {
    tauri_plugin_opener::open_path(path, None::<&str>).map_err(no_program)
}

fn reveal(path: &Path) -> Result<(), Failure> {
    tauri_plugin_opener::reveal_item_in_dir(path).or_else(|error| match path.parent() {
        Some(folder) if is_inert(folder, true) => open(folder),
        _ => Err(no_program(error)),
    })
}

fn no_program(error: tauri_plugin_opener::Error) -> Failure {
    Failure::refused(format!("No program on this computer could open it ({error}). Install one, then try again."))
}

async fn off_thread(work: impl FnOnce() -> Result<(), Failure> + Send + 'static) -> Result<(), Failure> {
    spawn_blocking(work).await.map_err(Failure::internal)?
}
