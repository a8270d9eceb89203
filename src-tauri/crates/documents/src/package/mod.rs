//! An Office file as a set of named parts.

mod relationships;
mod save;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::ZipArchive;

pub use self::relationships::Relationship;
use self::relationships::relationships_name;
use crate::xml::{self, DECLARATION, Splices};

const MAX_PARTS: usize = 20_000;
const MAX_UNPACKED_MIB: u128 = 2048;
const MAX_PART_MIB: u64 = 100;
/// How the older Office formats begin, and every file that has a password.
pub const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Document,
    Deck,
    Workbook,
}

#[derive(Default)]
pub struct Package {
    original: Option<ZipArchive<BufReader<File>>>,
    original_names: Vec<String>,
    changed: BTreeMap<String, Vec<u8>>,
    removed: BTreeSet<String>,
    new_content_types: BTreeMap<String, String>,
    /// For each source part, how many relationships were added, and their XML.
    new_relationships: BTreeMap<String, (usize, String)>,
}

impl Package {
    /// Refuses locked, damaged and oversized files, without unpacking anything.
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).with_context(|| format!("Cannot open {}", path.display()))?;
        let mut signature = [0; 4];
        if file.read_exact(&mut signature).is_ok() && signature == COMPOUND_FILE_SIGNATURE {
            bail!(compound_file_refusal(path));
        }
        let archive = ZipArchive::new(BufReader::new(file)).context("The file is damaged or is not an Office file")?;
        ensure!(archive.len() <= MAX_PARTS, "The file has {} parts; the limit is {MAX_PARTS}.", archive.len());
        let unpacked_mib = archive.decompressed_size().unwrap_or_default() >> 20;
        ensure!(
            unpacked_mib <= MAX_UNPACKED_MIB,
            "The file unpacks to {unpacked_mib} MiB; the limit is {MAX_UNPACKED_MIB} MiB."
        );
        let original_names = archive.file_names().map(|name| Ok(name?.into_owned())).collect::<Result<_>>()?;
        Ok(Self { original: Some(archive), original_names, ..Self::default() })
    }

    /// What the file is, whatever it is called, and the name of its main part.
    pub fn main_part(&mut self) -> Result<(Kind, String)> {
        let main = self.related("", "officeDocument")?.unwrap_or_default();
        let kind = match main.split('/').next() {
            Some("word") => Kind::Document,
            Some("ppt") => Kind::Deck,
            Some("xl") => Kind::Workbook,
            _ => bail!("The file is not a Word, PowerPoint or Excel file. Save it as docx, pptx, xlsx or PDF."),
        };
        Ok((kind, main))
    }

    pub fn names(&self) -> Vec<String> {
        let added = self.changed.keys().filter(|name| !self.had(name));
        self.original_names.iter().filter(|name| !self.removed.contains(*name)).chain(added).cloned().collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.changed.contains_key(name) || self.had(name) && !self.removed.contains(name)
    }

    fn had(&self, name: &str) -> bool {
        self.original.as_ref().is_some_and(|archive| archive.index_for_name(name).is_some())
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        if let Some(bytes) = self.changed.get(name) {
            return Ok(bytes.clone());
        }
        let damaged = || format!("The file is damaged: its part {name} cannot be read");
        let part = self.original.as_mut().with_context(damaged)?.by_name(name).with_context(damaged)?;
        let size = part.size();
        ensure!(
            size >> 20 < MAX_PART_MIB,
            "The part {name} unpacks to {} MiB; the limit is {MAX_PART_MIB} MiB.",
            size >> 20
        );
        let mut bytes = Vec::with_capacity(size as usize);
        // The stated size may be a lie.
        part.take(size + 1).read_to_end(&mut bytes).with_context(damaged)?;
        ensure!(bytes.len() as u64 == size, damaged());
        Ok(bytes)
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.bytes(name)?).0.into_owned())
    }

    /// Replaces a part's content.
    pub fn set(&mut self, name: &str, content: impl Into<Vec<u8>>) {
        self.removed.remove(name);
        self.changed.insert(name.to_owned(), content.into());
    }

    /// Changes ranges of an XML part. It is left alone if `change` splices nothing.
    pub fn edit<T>(
        &mut self,
        name: &str,
        change: impl FnOnce(roxmltree::Node, &mut Splices) -> Result<T>,
    ) -> Result<T> {
        let source = self.text(name)?;
        let mut splices = Splices::default();
        let outcome = change(xml::parse(&source)?.root_element(), &mut splices)?;
        if !splices.is_empty() {
            self.set(name, splices.apply(&source));
        }
        Ok(outcome)
    }

    /// Adds a new part and declares its content type.
    pub fn add(&mut self, name: &str, content_type: &str, content: impl Into<Vec<u8>>) {
        self.new_content_types.insert(name.to_owned(), content_type.to_owned());
        self.set(name, content);
    }

    /// Adds an XML part. `kind` is the middle of its content type, such as `presentationml.slide`.
    pub fn add_xml(&mut self, name: &str, kind: &str, body: &str) {
        let content_type = format!("application/vnd.openxmlformats-officedocument.{kind}+xml");
        self.add(name, &content_type, format!("{DECLARATION}{body}"));
    }

    /// The first name of the form `{stem}{number}.{extension}` that was never used.
    pub fn unused_name(&self, stem: &str, extension: &str) -> String {
        let mut names = (1..).map(|number| format!("{stem}{number}.{extension}"));
        names.find(|name| !self.has(name) && !self.removed.contains(name)).expect("the numbers do not run out")
    }

    pub fn remove(&mut self, name: &str) {
        for part in [name.to_owned(), relationships_name(name)] {
            self.changed.remove(&part);
            self.removed.insert(part);
        }
        self.new_content_types.remove(name);
        self.new_relationships.remove(name);
    }
}

pub fn compound_file_refusal(path: &Path) -> &'static str {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if extension.len() == 4 {
        "The file is locked with a password, or is an older Office file that was renamed. Ask for a copy saved without a password."
    } else {
        "The file is in an older Office format. Ask for a copy saved as docx, pptx, xlsx or PDF."
    }
}
