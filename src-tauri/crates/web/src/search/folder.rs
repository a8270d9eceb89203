//! Keyword search in the person's folders and attachments, documents included.

use std::{
    cmp::Reverse,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use retinue_offload::Program;
use retinue_protocol::research::SourceKind;
use retinue_tools::{Context, Workspace, blocking, disk, sensitive::is_secret, text::Text};
use serde::Deserialize;
use serde_json::json;
use walkdir::WalkDir;

use super::Terms;
use crate::{archive::Record, reading::file_record, shortened};

const RESULTS: usize = 5;
const MOST_FILES: usize = 20_000;
const LARGEST_FILE: u64 = 64 << 20;
const LARGEST_TEXT: u64 = 4 << 20;
/// For text files, and again for documents. What is left over is matched by name.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const KEPT_BYTES: usize = 16 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
struct File {
    path: PathBuf,
    modified: Option<SystemTime>,
    bytes: u64,
}

/// The text of documents that earlier searches converted, or `None` for one that takes too long.
#[derive(Default)]
pub(crate) struct Converted(Mutex<HashMap<File, Option<Arc<str>>>>);

pub(super) struct Found {
    pub records: Vec<Record>,
    /// What could not be searched.
    pub note: Option<String>,
}

/// `None` if there are no files to search.
pub(super) async fn search(cx: &Context, converted: &Converted, query: &str) -> Option<Found> {
    let (workspace, terms) = (cx.files.clone(), Arc::new(Terms::of(query)));
    let words = terms.clone();
    let (mut hits, documents, mut unread, total) = blocking(move || {
        let (mut files, deadline) = (files(&workspace), Instant::now() + TIME_LIMIT);
        files.sort_by_cached_key(|file| Reverse((words.count(&name(&file.path)), file.modified)));
        let (total, mut unread) = (files.len(), 0);
        let (documents, others): (Vec<File>, Vec<File>) =
            files.into_iter().partition(|file| retinue_tools::is_converted(&file.path));
        let hits = others.iter().filter_map(|file| {
            let is_late = Instant::now() > deadline;
            unread += usize::from(is_late);
            let bytes = disk::read(&file.path, if is_late { 0 } else { LARGEST_TEXT }).unwrap_or_default();
            hit(&words, &file.path, &Text::decode(&bytes).map(Text::into_plain).unwrap_or_default())
        });
        (hits.collect::<Vec<_>>(), documents, unread, total)
    })
    .await;

    let deadline = tokio::time::Instant::now() + TIME_LIMIT;
    let mut texts = Vec::new();
    for file in documents {
        let text = converted.text(&file, deadline).await;
        unread += usize::from(text.is_none());
        texts.push((file.path, text.unwrap_or_default()));
    }
    let workspace = cx.files.clone();
    let records: Vec<Record> = blocking(move || {
        hits.extend(texts.iter().filter_map(|(path, text)| hit(&terms, path, text)));
        hits.sort_by_key(|(score, _)| Reverse(*score));
        if !hits.is_empty() {
            workspace.mark_seen();
        }
        hits.into_iter().take(RESULTS).map(|(_, record)| record).collect()
    })
    .await;
    let note = match unread {
        _ if total == MOST_FILES => Some(format!("Only the first {MOST_FILES} files of the folder were searched.")),
        0 => None,
        _ => Some(format!("For lack of time, {unread} of the folder's {total} files were matched by name only.")),
    };
    (total > 0).then_some(Found { records, note })
}

/// Links are not followed; hidden, generated and secret files are passed over, and so is Retinue's own home.
fn files(workspace: &Workspace) -> Vec<File> {
    let walk = |root: PathBuf| {
        WalkDir::new(root).into_iter().filter_entry(|entry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_clutter = is_hidden || disk::is_generated(entry.path(), entry.file_type().is_dir());
            (entry.depth() == 0 || !is_clutter) && !is_secret(entry.path()) && entry.path() != workspace.home()
        })
    };
    let entries = workspace.granted().into_iter().flat_map(walk).flatten().filter(|entry| entry.file_type().is_file());
    let file = |entry: walkdir::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some(File { path: entry.into_path(), modified: metadata.modified().ok(), bytes: metadata.len() })
    };
    entries.filter_map(file).take(MOST_FILES).collect()
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file counts if its name and its two best passages together hold most of the terms.
fn hit(terms: &Terms, path: &Path, text: &str) -> Option<(usize, Record)> {
    let name = name(path);
    if !terms.suffices(terms.count(&name) + terms.count(text)) {
        return None;
    }
    let mut passages = terms.passages(text);
    passages.sort_by_key(|(count, _)| Reverse(*count));
    let best: Vec<String> = passages.into_iter().take(2).map(|(_, span)| shortened(&text[span], 600)).collect();
    let excerpt = best.join("\n…\n");
    let count = terms.count(&format!("{name} {excerpt}"));
    terms.suffices(count).then(|| (count + terms.count(&name), file_record(SourceKind::Excerpt, path, &excerpt)))
}

impl Converted {
    /// `None` if there was no time. A document that cannot be read has no text.
    async fn text(&self, file: &File, deadline: tokio::time::Instant) -> Option<Arc<str>> {
        #[derive(Deserialize)]
        struct Read {
            text: Arc<str>,
        }
        if let Some(text) = self.0.lock().get(file) {
            return text.clone();
        }
        if file.bytes > LARGEST_FILE || tokio::time::Instant::now() >= deadline {
            return None;
        }
        let request = json!({"path": file.path.to_string_lossy()});
        let had_time = deadline > tokio::time::Instant::now() + TIME_LIMIT * 19 / 20;
        let read = tokio::time::timeout_at(deadline, retinue_offload::run(Program::Documents, "read", &request)).await;
        let text = read.ok().map(|read| read.map(|Read { text }| text).unwrap_or_default());
        if text.is_some() || had_time {
            let mut kept = self.0.lock();
            if kept.values().chain([&text]).flatten().map(|text| text.len()).sum::<usize>() > KEPT_BYTES {
                kept.clear();
            }
            kept.insert(file.clone(), text.clone());
        }
        text
    }
}
