//! What a card shows of a file.

use std::{io::Read, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use retinue_offload::Program;
use retinue_protocol::{Failure, files::Preview};

use crate::{
    blocking, disk,
    files::{document_page, extension, is_converted},
    text::{self, Text},
};

const MEDIA_BYTES: u64 = 16 << 20;
const TEXT_BYTES: usize = 40_000;
/// More than is shown, so that a character which the read cuts in two never is.
const READ_BYTES: u64 = 1 << 20;
const TABLE_ROWS: usize = 100;

/// `path` must be a real path: a link that has taken its place since it was reported is not followed.
pub async fn preview(path: &Path) -> Result<Preview, Failure> {
    let plain = looking_at(path, read).await?;
    if !is_converted(path) {
        return Ok(plain);
    }
    Ok(document_page(path, 1).await.map_or(plain, |page| Preview::Text { text: page.text, truncated: page.pages > 1 }))
}

/// A small copy of a picture, as a data URL. A child program makes it, since decoding would hold up the window.
pub async fn thumbnail(path: &Path) -> Result<String, Failure> {
    looking_at(path, disk::open).await?;
    retinue_offload::run(Program::Documents, "thumbnail", path).await.map_err(Failure::refused)
}

async fn looking_at<T: Send + 'static>(path: &Path, look: fn(&Path) -> std::io::Result<T>) -> Result<T, Failure> {
    let owned = path.to_owned();
    blocking(move || look(&owned)).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Failure::refused(format!("{} has been moved or deleted.", path.display())),
        _ => Failure::refused(format!("{} cannot be shown: {error}", path.display())),
    })
}

fn read(path: &Path) -> std::io::Result<Preview> {
    let (file, metadata) = match disk::open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::IsADirectory => return Ok(Preview::None { bytes: 0 }),
        opened => opened?,
    };
    let (kind, nothing) = (extension(path), Preview::None { bytes: metadata.len() });
    if let Some(media) = media_type(&kind) {
        let Ok(bytes) = disk::read(path, MEDIA_BYTES) else { return Ok(nothing) };
        let data_url = format!("data:{media};base64,{}", BASE64_STANDARD.encode(bytes));
        return Ok(if media.starts_with("image") { Preview::Image { data_url } } else { Preview::Audio { data_url } });
    }
    if is_converted(path) {
        return Ok(nothing);
    }
    let mut bytes = Vec::new();
    file.take(READ_BYTES).read_to_end(&mut bytes)?;
    if let Err(cut) = str::from_utf8(&bytes)
        && cut.error_len().is_none()
        && metadata.len() > READ_BYTES
    {
        bytes.truncate(cut.valid_up_to());
    }
    let Some(content) = Text::decode(&bytes).map(Text::into_plain) else { return Ok(nothing) };
    let shown = text::head(&content, TEXT_BYTES);
    let truncated = shown.len() < content.len();
    Ok(match kind.as_str() {
        "csv" | "tsv" => table(shown, truncated),
        "md" | "markdown" | "txt" => Preview::Text { text: shown.to_owned(), truncated },
        _ => {
            let longest_run = shown.split(|character| character != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            let language: String = kind.chars().filter(char::is_ascii_alphanumeric).collect();
            Preview::Text { text: format!("{fence}{language}\n{}\n{fence}", shown.trim_end()), truncated }
        }
    })
}

fn table(text: &str, cut: bool) -> Preview {
    let rows = |delimiter: u8| {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let records = reader.into_records().flatten().take(TABLE_ROWS + 1);
        records.map(|record| record.iter().map(str::to_owned).collect()).collect::<Vec<Vec<_>>>()
    };
    // The separator is the one that cuts the most neighbouring rows into the same number of cells.
    let evenness = |rows: &Vec<Vec<String>>| {
        let even = rows.windows(2).filter(|pair| pair[0].len() > 1 && pair[0].len() == pair[1].len()).count();
        (even, rows.first().map(Vec::len))
    };
    let mut rows = b"|\t;,".iter().copied().map(rows).max_by_key(evenness).unwrap_or_default();
    let truncated = cut || rows.len() > TABLE_ROWS;
    rows.truncate(TABLE_ROWS);
    Preview::Table { rows, truncated }
}

fn media_type(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "mp3" => "audio/mpeg",
        "wav" => "audio/wav",
        "ogg" | "opus" => "audio/ogg",
        "m4a" | "aac" => "audio/mp4",
        "flac" => "audio/flac",
        _ => return None,
    })
}
