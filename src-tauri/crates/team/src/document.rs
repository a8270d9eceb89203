//! Markdown with YAML front matter, the shape of both role and skill files.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use yaml_serde::{Mapping, Value};

pub(crate) const MAX_FILE_BYTES: u64 = 512 * 1024;

pub(crate) struct Document<'a> {
    /// The YAML between the fences, as written.
    pub header: &'a str,
    pub body: &'a str,
}

impl<'a> Document<'a> {
    pub fn split(text: &'a str) -> Result<Self, String> {
        let text = text.trim_start();
        let is_fence = |line: &str| line.trim_end() == "---";
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| is_fence(line)) else {
            return Ok(Self { header: "", body: text.trim_end() });
        };
        let mut end = opening.len();
        for line in lines {
            if is_fence(line) {
                return Ok(Self { header: &text[opening.len()..end], body: text[end + line.len()..].trim() });
            }
            end += line.len();
        }
        Err("the front matter has no closing `---` line".into())
    }

    /// The front matter's entries, with keys in `snake_case` however they were typed.
    pub fn fields(&self) -> Result<Vec<(String, Value)>, String> {
        // The leading newline stands for the opening fence, so that errors name the file's own lines.
        let parse = |yaml: &str| yaml_serde::from_str::<Option<Mapping>>(&format!("\n{yaml}"));
        let mapping = parse(self.header)
            .or_else(|error| parse(&quote_prose(self.header)).map_err(|_| error))
            .map_err(|error| format!("the front matter is not valid YAML: {error}"))?;
        let entries = mapping.unwrap_or_default().into_iter();
        entries
            .map(|(key, value)| match key.as_str() {
                Some(key) => Ok((key.trim().to_lowercase().replace(['-', ' '], "_"), value)),
                None => Err("a key in the front matter is not a word".into()),
            })
            .collect()
    }
}

/// People write `description: Use when: …`, which YAML refuses and the Agent Skills guide asks clients to accept.
fn quote_prose(header: &str) -> String {
    let quote = |line: &str| match line.split_once(": ") {
        Some((key, value)) if value.contains(": ") && value.trim_start().starts_with(char::is_alphanumeric) => {
            format!("{key}: '{}'\n", value.trim().replace('\'', "''"))
        }
        _ => format!("{line}\n"),
    };
    header.lines().map(quote).collect()
}

pub(crate) fn read_text(path: &Path) -> Result<String, String> {
    if !fs::metadata(path).map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a file".into());
    }
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} KB", MAX_FILE_BYTES / 1024));
    }
    decode(&bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        _ => Err("it is not UTF-8 text; save it again as UTF-8".into()),
    }
}

/// A folder's entries in name order, without hidden ones. A folder that cannot be listed has none.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = listed.filter(|path| !file_name(path).starts_with('.')).collect();
    paths.sort();
    paths
}

/// The entry of `folder` with this name, in any letter case.
pub(crate) fn entry(folder: &Path, name: &str) -> Option<PathBuf> {
    entries(folder).into_iter().find(|path| file_name(path).eq_ignore_ascii_case(name))
}

pub(crate) fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// The form that the Agent Skills format gives a skill's name, and that role ids share.
pub fn is_slug(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    name.len() <= 64 && name.split('-').all(is_word)
}

pub(crate) fn problem(path: &Path, reason: &str) -> String {
    format!("{}: {reason}", path.display())
}
