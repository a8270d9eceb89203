//! An Office file as a set of named parts. Saving writes the parts that changed and copies the rest byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::xml::{self, DECLARATION, Element, Splices, escape};

const MAX_PARTS: usize = 20_000;
const MAX_UNPACKED_MIB: u128 = 2048;
const MAX_PART_MIB: u64 = 100;
const CONTENT_TYPES: &str = "[Content_Types].xml";
const RELATIONSHIP_TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/// How the older Office formats begin, and every file that has a password.
pub const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Document,
    Deck,
    Workbook,
}

#[derive(Clone, Debug)]
pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `slide` or `hyperlink`.
    pub kind: String,
    /// A part's name, or an outside address.
    pub target: String,
    pub external: bool,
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

    /// The relationships of a part, or of the package itself for `""`.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        self.flush_relationships(part)?;
        let name = relationships_name(part);
        if !self.has(&name) {
            return Ok(Vec::new());
        }
        let source = self.text(&name)?;
        let read = |node: roxmltree::Node| {
            let (target, external) = (node.attr("Target")?, node.attr("TargetMode") == Some("External"));
            Some(Relationship {
                id: node.attr("Id")?.to_owned(),
                kind: node.attr("Type")?.rsplit('/').next()?.to_owned(),
                target: if external { target.to_owned() } else { resolve(part, target) },
                external,
            })
        };
        Ok(xml::parse(&source)?.root_element().children().filter_map(read).collect())
    }

    /// The targets of a part's relationships, by id.
    pub fn targets(&mut self, part: &str) -> Result<BTreeMap<String, String>> {
        Ok(self.relationships(part)?.into_iter().map(|link| (link.id, link.target)).collect())
    }

    /// The first part that `part` relates to in this way.
    pub fn related(&mut self, part: &str, kind: &str) -> Result<Option<String>> {
        let mut links = self.relationships(part)?.into_iter();
        Ok(links.find(|link| link.kind == kind && self.has(&link.target)).map(|link| link.target))
    }

    /// The text of [`Self::related`].
    pub fn related_text(&mut self, part: &str, kind: &str) -> Result<Option<String>> {
        self.related(part, kind)?.map(|name| self.text(&name)).transpose()
    }

    /// Relates `part` to another part, or to an address if `kind` is `hyperlink`, and returns the new id.
    pub fn relate(&mut self, part: &str, kind: &str, target: &str) -> Result<String> {
        if !self.new_relationships.contains_key(part) {
            let taken = self.relationships(part)?;
            let highest = taken.iter().filter_map(|link| link.id.strip_prefix("rId")?.parse().ok()).max();
            self.new_relationships.insert(part.to_owned(), (highest.unwrap_or_default(), String::new()));
        }
        let (number, added) = self.new_relationships.get_mut(part).expect("inserted above");
        *number += 1;
        let kind_uri = if kind.contains('/') { kind.to_owned() } else { format!("{RELATIONSHIP_TYPES}/{kind}") };
        let (target, mode) = match kind {
            "hyperlink" => (target.to_owned(), r#" TargetMode="External""#),
            _ => (relative(part, target), ""),
        };
        write!(added, r#"<Relationship Id="rId{number}" Type="{kind_uri}" Target="{}"{mode}/>"#, escape(&target))?;
        Ok(format!("rId{number}"))
    }

    /// Drops the relationships of `part` that `unwanted` picks, and every part that nothing else leads to.
    pub fn unrelate(&mut self, part: &str, unwanted: impl Fn(&Relationship) -> bool) -> Result<()> {
        let ids: Vec<_> = self.relationships(part)?.into_iter().filter(unwanted).map(|link| link.id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let before = self.reachable()?;
        self.edit(&relationships_name(part), |root, splices| {
            for node in root.children().filter(|node| ids.iter().any(|id| node.attr("Id") == Some(id))) {
                splices.replace(node.range(), "");
            }
            Ok(())
        })?;
        for orphan in before.difference(&self.reachable()?) {
            self.remove(orphan);
        }
        Ok(())
    }

    fn reachable(&mut self) -> Result<BTreeSet<String>> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![String::new()]);
        while let Some(part) = pending.pop() {
            let inner = self.relationships(&part)?.into_iter().filter(|link| !link.external);
            pending.extend(inner.map(|link| link.target).filter(|target| found.insert(target.clone())));
        }
        Ok(found)
    }

    fn flush_relationships(&mut self, part: &str) -> Result<()> {
        let Some((_, added)) = self.new_relationships.remove(part) else { return Ok(()) };
        let name = relationships_name(part);
        if !self.has(&name) {
            let namespace = "http://schemas.openxmlformats.org/package/2006/relationships";
            self.set(&name, format!(r#"{DECLARATION}<Relationships xmlns="{namespace}">{added}</Relationships>"#));
            return Ok(());
        }
        self.edit(&name, |root, splices| {
            splices.append(root, &added);
            Ok(())
        })
    }

    fn flush_content_types(&mut self) -> Result<()> {
        if !self.has(CONTENT_TYPES) {
            self.set(CONTENT_TYPES, format!(
                r#"{DECLARATION}<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/></Types>"#
            ));
        }
        let declare =
            |(name, kind): (&String, &String)| format!(r#"<Override PartName="/{name}" ContentType="{kind}"/>"#);
        let added: String = self.new_content_types.iter().map(declare).collect();
        let outdated: BTreeSet<_> = self.removed.iter().chain(self.new_content_types.keys()).cloned().collect();
        self.edit(CONTENT_TYPES, |root, splices| {
            for node in root.children_named("Override") {
                if node.attr("PartName").is_some_and(|name| outdated.contains(name.trim_start_matches('/'))) {
                    splices.replace(node.range(), "");
                }
            }
            if !added.is_empty() {
                splices.append(root, &added);
            }
            Ok(())
        })
    }

    /// Writes the package to `path`, which must not be the file that it was opened from.
    pub fn save(mut self, path: &Path) -> Result<()> {
        for part in self.new_relationships.keys().cloned().collect::<Vec<_>>() {
            self.flush_relationships(&part)?;
        }
        self.flush_content_types()?;
        let mut names = self.names();
        if self.original.is_none() {
            // Programs that tell file types apart expect this part first.
            names.sort_by_key(|name| name != CONTENT_TYPES);
        }
        let file = File::create(path).with_context(|| format!("Cannot write {}", path.display()))?;
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for name in names {
            if let Some(content) = self.changed.get(&name) {
                let is_xml = name.ends_with(".xml") || name.ends_with(".rels");
                let method = if is_xml { CompressionMethod::Deflated } else { CompressionMethod::Stored };
                zip.start_file(&name, SimpleFileOptions::default().compression_method(method))?;
                zip.write_all(content)?;
            } else if let Some(original) = &mut self.original {
                zip.raw_copy_file(original.get_raw_by_raw_name(name.as_bytes())?)?;
            }
        }
        Ok(zip.finish()?.flush()?)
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

fn relationships_name(part: &str) -> String {
    match part.rsplit_once('/') {
        Some((folder, file)) => format!("{folder}/_rels/{file}.rels"),
        None => format!("_rels/{part}.rels"),
    }
}

fn resolve(part: &str, target: &str) -> String {
    let mut steps: Vec<_> = if target.starts_with('/') { Vec::new() } else { part.split('/').collect() };
    steps.pop();
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn relative(part: &str, target: &str) -> String {
    let folders: Vec<_> = part.split('/').collect();
    let folders = &folders[..folders.len() - 1];
    let shared = folders.iter().zip(target.split('/')).take_while(|(folder, step)| *folder == step).count();
    "../".repeat(folders.len() - shared) + &target.split('/').skip(shared).collect::<Vec<_>>().join("/")
}
