//! This computer's fonts, and stand-ins for the families that it lacks.

use std::sync::{Arc, LazyLock};

use fontdb::Database;

/// Each group shares its letter widths, so text measured in one fits in the others.
const SAME_WIDTHS: &[&[&str]] = &[
    &["Arial", "Helvetica", "Liberation Sans", "Arimo"],
    &["Calibri", "Carlito"],
    &["Cambria", "Caladea"],
    &["Georgia", "Gelasio"],
    &["Times New Roman", "Times", "Liberation Serif", "Tinos"],
    &["Courier New", "Liberation Mono", "Cousine"],
];
const SANS: &[&str] = &["Arial", "Helvetica", "Liberation Sans", "Noto Sans", "DejaVu Sans"];
const SERIF: &[&str] = &["Georgia", "Cambria", "Caladea", "Noto Serif", "Liberation Serif", "DejaVu Serif"];
const MONO: &[&str] = &["Consolas", "Menlo", "DejaVu Sans Mono", "Liberation Mono", "Courier New"];
const CJK_SANS: &[&str] = &[
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
];
const CJK_SERIF: &[&str] = &["Songti SC", "Noto Serif CJK SC", "Noto Serif SC", "Source Han Serif SC", "SimSun"];
const SERIF_HINTS: &[&str] =
    &["serif", "times", "georgia", "cambria", "garamond", "palatino", "antiqua", "simsun", "song", "kai", "宋", "楷"];

static DATABASE: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    let [sans, serif, mono] = [SANS, SERIF, MONO].map(|group| first_in(&database, group).unwrap_or_default());
    database.set_sans_serif_family(sans);
    database.set_serif_family(serif);
    database.set_monospace_family(mono);
    Arc::new(database)
});

/// The system's fonts, listed on first use.
pub fn fonts() -> Arc<Database> {
    DATABASE.clone()
}

/// The family itself if it is installed, else one with the same widths, else one of its kind.
pub fn installed(family: &str) -> Option<String> {
    let kind = match family {
        "monospace" => MONO,
        _ if is_serif(family) => SERIF,
        _ => SANS,
    };
    first_in(&DATABASE, &[&[family][..], twins(family), kind, SANS].concat())
}

/// As [`installed`], for a family that must draw Chinese.
pub fn installed_cjk(family: &str) -> Option<String> {
    first_in(&DATABASE, &[&[family][..], if is_serif(family) { CJK_SERIF } else { CJK_SANS }, CJK_SANS].concat())
}

/// Whether the family, or one with the same widths, is installed.
pub fn can_measure(family: &str) -> bool {
    first_in(&DATABASE, &[&[family][..], twins(family)].concat()).is_some()
}

fn twins(family: &str) -> &'static [&'static str] {
    let group = SAME_WIDTHS.iter().find(|group| group.iter().any(|name| name.eq_ignore_ascii_case(family)));
    group.copied().unwrap_or_default()
}

fn is_serif(family: &str) -> bool {
    let family = family.to_lowercase();
    !family.contains("sans") && SERIF_HINTS.iter().any(|hint| family.contains(hint))
}

fn first_in(database: &Database, wanted: &[&str]) -> Option<String> {
    wanted.iter().find_map(|wanted| {
        let mut names = database.faces().flat_map(|face| &face.families).map(|(name, _)| name);
        names.find(|name| name.eq_ignore_ascii_case(wanted)).cloned()
    })
}

/// The file that holds a face.
pub fn mapped(face: &fontdb::FaceInfo) -> Option<memmap2::Mmap> {
    let (fontdb::Source::File(path) | fontdb::Source::SharedFile(path, _)) = &face.source else { return None };
    // SAFETY: if a font file is truncated while it is mapped, only this child process is lost.
    unsafe { memmap2::Mmap::map(&std::fs::File::open(path).ok()?) }.ok()
}
