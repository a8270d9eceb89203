//! Everything that an agent has read, kept under `sources` in its directory.
//!
//! Invariant: an agent can write anywhere in its directory, so a file there counts only if its hash is in the seal,
//! which lies beside the directory, out of the agent's reach. The seal holds nothing but hashes, numbers and times.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use retinue_protocol::{Millis, research::SourceKind};
use serde::{Deserialize, Serialize};

/// The number under which searches are recorded, which no citation can name.
const SEARCHES: u32 = 0;

/// One thing that was read: a page, one page of a file, a tool's result or a search's excerpt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub kind: SourceKind,
    /// Records with one origin share one source number.
    pub origin: String,
    pub title: String,
    /// The address that was asked for, if it led here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub text: String,
    pub url: String,
}

impl Record {
    pub fn new(kind: SourceKind, origin: impl Into<String>, title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { kind, origin: origin.into(), title: title.into(), asked: None, links: Vec::new(), text: text.into() }
    }

    /// The record that a search was made, with the places that answered one to a line.
    pub(crate) fn search(query: &str, places: &[&str]) -> Self {
        Self::new(SourceKind::Excerpt, "", query, places.join("\n"))
    }
}

pub struct Entry {
    pub number: u32,
    pub read_at: Millis,
    pub record: Record,
}

#[derive(Default)]
pub struct Contents {
    /// By source number; within one source, what was read in full comes before excerpts.
    pub entries: Vec<Entry>,
    pub searches: Vec<Record>,
    /// Sources whose files were changed or removed after they were archived.
    pub altered: Vec<u32>,
}

impl Contents {
    pub fn source(&self, number: u32) -> &[Entry] {
        let start = self.entries.partition_point(|entry| entry.number < number);
        &self.entries[start..self.entries.partition_point(|entry| entry.number <= number)]
    }

    pub fn sources(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.number == b.number)
    }
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    number: u32,
    origin: String,
    content: String,
    at: Millis,
}

/// Its methods block.
#[derive(Clone)]
pub struct Archive {
    folder: PathBuf,
    seal: PathBuf,
}

impl Archive {
    pub fn of(agent_dir: &Path) -> Self {
        Self { folder: agent_dir.join("sources"), seal: agent_dir.with_added_extension("seal") }
    }

    /// Returns each record's source number. Adding a record again changes nothing.
    pub fn add(&self, records: &[Record]) -> io::Result<Vec<u32>> {
        fs::create_dir_all(&self.folder)?;
        let mut seal = File::options().read(true).append(true).create(true).open(&self.seal)?;
        seal.lock()?;
        let mut sealed = read_seal(&mut seal)?;
        let known = sealed.len();
        let mut numbers = Vec::new();
        for record in records {
            let bytes = format!("{}\n\n{}", serde_json::to_string(record)?, record.text);
            let (origin, content) = (hash(same_origin(&record.origin).as_bytes()), hash(bytes.as_bytes()));
            let number = match sealed.iter().find(|earlier| earlier.origin == origin) {
                Some(earlier) => earlier.number,
                None if record.origin.is_empty() => SEARCHES,
                None => 1 + sealed.iter().map(|earlier| earlier.number).max().unwrap_or(SEARCHES),
            };
            let at = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis);
            let entry = Sealed { number, origin, content, at };
            // A new file takes the place of whatever is there, so a link in its place is never followed.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(bytes.as_bytes())?;
            file.as_file().sync_data()?;
            file.persist(self.path(&entry))?;
            if sealed.iter().all(|earlier| earlier.content != entry.content) {
                sealed.push(entry);
            }
            numbers.push(number);
        }
        // Each line starts with the break, so that one which a crash cut short spoils no other.
        let lines: Result<String, _> =
            sealed[known..].iter().map(|entry| serde_json::to_string(entry).map(|line| format!("\n{line}"))).collect();
        seal.write_all(lines?.as_bytes())?;
        seal.sync_data()?;
        Ok(numbers)
    }

    pub fn contents(&self) -> io::Result<Contents> {
        let mut contents = Contents::default();
        let mut seal = match File::open(&self.seal) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(contents),
            seal => seal?,
        };
        seal.lock_shared()?;
        for sealed in read_seal(&mut seal)? {
            match (self.load(&sealed), sealed.number) {
                (Some(record), SEARCHES) => contents.searches.push(record),
                (Some(record), number) => contents.entries.push(Entry { number, read_at: sealed.at, record }),
                (None, SEARCHES) => {}
                (None, number) => contents.altered.push(number),
            }
        }
        contents.entries.sort_by_key(|entry| (entry.number, entry.record.kind));
        contents.altered.sort_unstable();
        contents.altered.dedup();
        Ok(contents)
    }

    /// Runs `work` on the archive, off the caller's thread.
    pub async fn with<T: Send + 'static>(
        agent_dir: &Path,
        work: impl FnOnce(&Self) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let archive = Self::of(agent_dir);
        retinue_tools::blocking(move || work(&archive)).await
    }

    fn load(&self, sealed: &Sealed) -> Option<Record> {
        let file = fs::read_to_string(self.path(sealed)).ok().filter(|file| hash(file.as_bytes()) == sealed.content)?;
        let (header, text) = file.split_once("\n\n")?;
        Some(Record { text: text.to_owned(), ..serde_json::from_str(header).ok()? })
    }

    fn path(&self, sealed: &Sealed) -> PathBuf {
        let name = if sealed.number == SEARCHES { "search".into() } else { format!("S{}", sealed.number) };
        self.folder.join(format!("{name}-{}.txt", &sealed.content[..8]))
    }
}

/// An address without what varies between its spellings; any other origin as it is.
pub(crate) fn same_origin(origin: &str) -> String {
    let url = url::Url::parse(origin).ok().filter(|url| url.scheme().starts_with("http"));
    url.map_or_else(|| origin.to_owned(), |url| crate::address::identity(&url))
}

fn read_seal(seal: &mut File) -> io::Result<Vec<Sealed>> {
    let mut text = String::new();
    seal.read_to_string(&mut text)?;
    Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
