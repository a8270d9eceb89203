//! All that typst can see: the template, files held in memory, and the fonts that the text needs.

use std::collections::{BTreeSet, HashMap};

use retinue_charts::fonts;
use typst::diag::{FileError, FileResult};
use typst::foundations::{Bytes, Datetime, Duration};
use typst::syntax::{FileId, RootedPath, Source, VirtualPath, VirtualRoot};
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt};

pub struct World {
    library: LazyHash<Library>,
    book: LazyHash<FontBook>,
    fonts: Vec<Font>,
    template: Source,
    files: HashMap<String, Bytes>,
}

impl World {
    pub fn new(fonts: Vec<Font>, files: HashMap<String, Bytes>) -> Self {
        let path = RootedPath::new(VirtualRoot::Project, VirtualPath::new("template.typ").expect("the path is valid"));
        Self {
            library: LazyHash::new(Library::default()),
            book: LazyHash::new(FontBook::from_fonts(&fonts)),
            template: Source::new(path.intern(), include_str!("template.typ").to_owned()),
            fonts,
            files,
        }
    }
}

impl typst::World for World {
    fn library(&self) -> &LazyHash<Library> {
        &self.library
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.book
    }

    fn main(&self) -> FileId {
        self.template.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        if id == self.main() { Ok(self.template.clone()) } else { Err(FileError::AccessDenied) }
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        self.files.get(id.vpath().get_without_slash()).cloned().ok_or(FileError::AccessDenied)
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}

/// Loads the `main` families, then `spare` ones and any others only for letters that are still missing.
/// Returns the fonts, and the letters that no font here can draw.
pub fn fonts_for(mut letters: BTreeSet<char>, main: &[String], spare: &[String]) -> (Vec<Font>, BTreeSet<char>) {
    let database = fonts();
    letters.retain(|&letter| !is_invisible(letter));
    let mut loaded = Vec::new();
    let mut load = |families: &[String], letters: &mut BTreeSet<char>| {
        let faces = database.faces().filter(|face| face.families.iter().any(|(name, _)| families.contains(name)));
        let usual =
            |face: &&fontdb::FaceInfo| (300..=700).contains(&face.weight.0) && face.stretch == fontdb::Stretch::Normal;
        for font in faces.filter(usual).filter_map(open) {
            letters.retain(|&letter| !font.info().coverage.contains(letter.into()));
            loaded.push(font);
        }
    };
    load(main, &mut letters);
    if letters.iter().any(|&letter| retinue_charts::is_wide(letter)) {
        load(spare, &mut letters);
    }
    for face in database.faces() {
        let helps = |data: &[u8], index| {
            let face = rustybuzz::ttf_parser::Face::parse(data, index);
            face.is_ok_and(|face| letters.iter().any(|&letter| face.glyph_index(letter).is_some()))
        };
        if !letters.is_empty() && database.with_face_data(face.id, helps) == Some(true) {
            load(&face.families.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>(), &mut letters);
        }
    }
    (loaded, letters)
}

fn open(face: &fontdb::FaceInfo) -> Option<Font> {
    Font::new(Bytes::new(fonts::mapped(face)?), face.index)
}

/// Spaces, joiners, direction marks and variation selectors need no glyph.
fn is_invisible(letter: char) -> bool {
    let is_mark = matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}');
    is_mark || letter.is_whitespace() || letter.is_control()
}
