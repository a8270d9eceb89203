//! A scratch folder in which jobs run.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub struct Bench(tempfile::TempDir);

pub fn sample(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/documents/samples");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

pub fn sample_json(name: &str) -> Value {
    serde_json::from_str(&sample(name)).unwrap()
}

pub fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(crate::seed::seed())
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    for part in wanted {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        image::RgbImage::new(30, 20).save(bench.path("picture.png")).unwrap();
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn run(&self, job: &str, request: Value) -> Result<Value, String> {
        retinue_documents::handle(job, request).map_err(|error| format!("{error:#}"))
    }

    /// Runs a job that writes `output`, and returns its summary.
    pub fn make(&self, job: &str, output: &str, mut request: Value) -> Result<String, String> {
        request["output"] = json!(self.path(output));
        request["pictures"] = json!({"harbour.svg": self.path("picture.png")});
        self.run(job, request).map(|summary| summary.as_str().unwrap().to_owned())
    }

    pub fn edit(&self, name: &str, output: &str, edits: Value) -> Result<String, String> {
        self.make("edit", output, json!({"path": self.path(name), "edits": edits}))
    }

    pub fn page(&self, name: &str, page: Option<usize>) -> Result<Value, String> {
        self.run("read", json!({"path": self.path(name), "page": page}))
    }

    pub fn read(&self, name: &str) -> String {
        self.page(name, None).unwrap()["text"].as_str().unwrap().to_owned()
    }

    pub fn parts(&self, name: &str) -> BTreeMap<String, Vec<u8>> {
        let mut archive = zip::ZipArchive::new(std::fs::File::open(self.path(name)).unwrap()).unwrap();
        let count = archive.len();
        let read = |index| {
            let (mut part, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
            part.read_to_end(&mut bytes).unwrap();
            (part.name().unwrap().into_owned(), bytes)
        };
        (0..count).map(read).collect()
    }

    pub fn part(&self, name: &str, part: &str) -> String {
        String::from_utf8(self.parts(name).remove(part).unwrap()).unwrap()
    }

    pub fn zip(&self, name: &str, parts: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(self.path(name)).unwrap());
        for (part, bytes) in parts {
            zip.start_file(part, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap();
    }

    /// Changes one part by hand, as another program would.
    pub fn rewrite(&self, name: &str, part: &str, change: impl FnOnce(String) -> String) {
        let mut parts = self.parts(name);
        parts.insert(part.into(), change(self.part(name, part)).into());
        self.zip(name, parts);
    }

    /// The parts that differ between two files, or that only one has.
    pub fn differences(&self, one: &str, two: &str) -> Vec<String> {
        let (one, two) = (self.parts(one), self.parts(two));
        let names: std::collections::BTreeSet<_> = one.keys().chain(two.keys()).collect();
        names.into_iter().filter(|name| one.get(*name) != two.get(*name)).cloned().collect()
    }

    /// Every part is well-formed, and every relationship and declaration leads somewhere.
    pub fn assert_sound(&self, name: &str) {
        let mut package = retinue_documents::package::Package::open(&self.path(name)).unwrap();
        for part in package.names() {
            if part.ends_with(".xml") || part.ends_with(".rels") {
                roxmltree::Document::parse(&package.text(&part).unwrap())
                    .unwrap_or_else(|error| panic!("{part}: {error}"));
            }
            for link in package.relationships(&part).unwrap() {
                assert!(link.external || package.has(&link.target), "{part} leads to {}", link.target);
            }
        }
        for declared in package.text("[Content_Types].xml").unwrap().split("PartName=\"/").skip(1) {
            assert!(package.has(declared.split('"').next().unwrap()), "{declared}");
        }
    }
}
