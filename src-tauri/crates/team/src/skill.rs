//! Skills in the Agent Skills format: a folder with a `SKILL.md` and whatever files that refers to.

use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, DirEntry};
use retinue_protocol::Failure;
use retinue_protocol::text::one_line;

use crate::document::{self, Document};

const MANIFEST: &str = "SKILL.md";
const MAX_DESCRIPTION_CHARS: usize = 1_024;
const MAX_SKILLS_PER_FOLDER: usize = 500;
const MAX_LISTED_FILES: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    pub name: String,
    pub description: String,
    body: String,
    place: Place,
}

#[derive(Clone, Debug, PartialEq)]
enum Place {
    Embedded(&'static Dir<'static>),
    /// A canonical path.
    Disk(PathBuf),
}

/// Holds a new `SKILL.md` to the letter of the format. Loading is more forgiving.
pub fn check_skill(folder_name: &str, text: &str) -> Result<(), String> {
    let (name, description, body) = parse(text)?;
    if !document::is_slug(folder_name) {
        return Err("a skill's name is up to 64 lower-case letters, digits and single hyphens".into());
    }
    if name.as_deref() != Some(folder_name) {
        return Err(format!("the front matter should say `name: {folder_name}`"));
    }
    if description.chars().count() > MAX_DESCRIPTION_CHARS {
        return Err(format!("the description is longer than {MAX_DESCRIPTION_CHARS} characters"));
    }
    if body.is_empty() {
        return Err("there are no instructions below the front matter".into());
    }
    Ok(())
}

fn parse(text: &str) -> Result<(Option<String>, String, &str), String> {
    let document = Document::split(text)?;
    let fields = document.fields()?;
    let field = |name: &str| {
        let text = fields.iter().find(|(key, _)| key == name)?.1.as_str()?;
        Some(one_line(text)).filter(|text| !text.is_empty())
    };
    Ok((field("name"), field("description").ok_or("the front matter has no `description`")?, document.body))
}

impl Skill {
    fn new(folder: &Path, text: &str, place: Place) -> Result<Self, String> {
        let (name, description, body) = parse(text)?;
        let name = name.unwrap_or_else(|| document::file_name(folder).into_owned());
        Ok(Self {
            name: name.to_lowercase().replace(' ', "-").chars().take(64).collect(),
            description: description.chars().take(MAX_DESCRIPTION_CHARS).collect(),
            body: body.to_owned(),
            place,
        })
    }

    pub(crate) fn embedded(folder: &'static Dir<'static>) -> Result<Self, String> {
        let manifest = folder.get_file(folder.path().join(MANIFEST)).ok_or("it has no SKILL.md")?;
        Self::new(folder.path(), &document::decode(manifest.contents())?, Place::Embedded(folder))
    }

    fn on_disk(folder: &Path, manifest: &Path) -> Result<Self, String> {
        let real = folder.canonicalize().map_err(|error| error.to_string())?;
        let text = read_inside(&real, Path::new(&*document::file_name(manifest)))?;
        Self::new(folder, &text, Place::Disk(real))
    }

    /// The skills directly under `parent`. One that no longer loads keeps its version from `last_good`.
    pub(crate) fn scan(parent: &Path, last_good: &[Self], problems: &mut Vec<String>) -> Vec<Self> {
        let load = |folder: PathBuf| {
            let manifest = document::entry(&folder, MANIFEST)?;
            let loaded = Self::on_disk(&folder, &manifest);
            loaded.map_err(|reason| problems.push(document::problem(&manifest, &reason))).ok().or_else(|| {
                let place = Place::Disk(folder.canonicalize().ok()?);
                last_good.iter().find(|skill| skill.place == place).cloned()
            })
        };
        document::entries(parent).into_iter().filter_map(load).take(MAX_SKILLS_PER_FOLDER).collect()
    }

    /// Where its files are, unless they are inside the binary.
    pub fn folder(&self) -> Option<&Path> {
        match &self.place {
            Place::Embedded(_) => None,
            Place::Disk(folder) => Some(folder),
        }
    }

    /// The instructions and a list of the skill's other files, or one of those files. Blocking.
    pub fn read(&self, file: Option<&str>) -> Result<String, Failure> {
        let Some(file) = file.map(str::trim).filter(|file| !file.is_empty() && !file.eq_ignore_ascii_case(MANIFEST))
        else {
            return Ok(match self.files().join(", ") {
                files if files.is_empty() => self.body.clone(),
                files => format!("{}\n\nOther files of this skill: {files}", self.body),
            });
        };
        let relative: PathBuf = Path::new(file).components().filter(|part| *part != Component::CurDir).collect();
        let text = match &self.place {
            _ if !is_plain(&relative) => Err(OUTSIDE.into()),
            Place::Disk(folder) => read_inside(folder, &relative),
            Place::Embedded(folder) => match folder.get_file(folder.path().join(relative)) {
                Some(found) => document::decode(found.contents()),
                None => Err("there is no such file".into()),
            },
        };
        text.map_err(|reason| Failure::refused(format!("Cannot read {file} of the skill {}: {reason}.", self.name)))
    }

    fn files(&self) -> Vec<String> {
        let (root, paths): (&Path, Vec<PathBuf>) = match &self.place {
            Place::Embedded(folder) => (folder.path(), folder.entries().iter().flat_map(embedded_files).collect()),
            Place::Disk(folder) => {
                let walk = walkdir::WalkDir::new(folder).min_depth(1).max_depth(4).sort_by_file_name().into_iter();
                let visible = walk.filter_entry(|entry| !document::file_name(entry.path()).starts_with('.')).flatten();
                let files = visible.filter(|entry| entry.file_type().is_file()).take(MAX_LISTED_FILES);
                (folder, files.map(walkdir::DirEntry::into_path).collect())
            }
        };
        let relative = paths.iter().filter_map(|path| path.strip_prefix(root).ok()?.to_str());
        relative.filter(|path| !path.eq_ignore_ascii_case(MANIFEST)).map(|path| path.replace('\\', "/")).collect()
    }
}

fn embedded_files(entry: &DirEntry<'_>) -> Vec<PathBuf> {
    match entry {
        DirEntry::File(file) => vec![file.path().to_owned()],
        DirEntry::Dir(folder) => folder.entries().iter().flat_map(embedded_files).collect(),
    }
}

const OUTSIDE: &str = "it is hidden, or outside the skill's folder";

/// Hidden files are left out because a skill's `.env` holds its secrets.
fn is_plain(relative: &Path) -> bool {
    relative
        .components()
        .all(|part| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.')))
}

fn read_inside(folder: &Path, relative: &Path) -> Result<String, String> {
    let real = folder.join(relative).canonicalize().map_err(|_| "there is no such file")?;
    if !real.strip_prefix(folder).is_ok_and(is_plain) {
        return Err(OUTSIDE.into());
    }
    document::read_text(&real)
}
