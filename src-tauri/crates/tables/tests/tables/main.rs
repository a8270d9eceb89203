//! Tests of the tables crate.

mod backtests;
mod indicators;
mod reading;
mod sql;
mod workbooks;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// A file that lasts as long as this value.
struct Sample(tempfile::TempDir, PathBuf);

impl Sample {
    fn new(content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("sample");
        std::fs::write(&path, content).unwrap();
        Self(folder, path)
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, job: &str, request: Value) -> Result<String, String> {
        run(job, &self.1, request)
    }

    #[track_caller]
    fn answer(&self, sql: &str) -> String {
        self.run("query", json!({"sql": sql})).unwrap()
    }

    #[track_caller]
    fn assert_refuses(&self, sql: &str, words: &str) {
        let refusal = self.run("query", json!({"sql": sql})).unwrap_err();
        assert!(refusal.contains(words), "{sql}: {refusal}");
    }
}

fn run(job: &str, path: &Path, mut request: Value) -> Result<String, String> {
    request["path"] = json!(path);
    retinue_tables::run(job, request).map_err(|error| format!("{error:#}"))
}

fn seeded() -> fastrand::Rng {
    fastrand::Rng::with_seed(retinue_testkit::seed())
}

/// The rows of a result, without its header and notes.
fn rows(result: &str) -> Vec<Vec<String>> {
    let mut reader = csv::Reader::from_reader(result.split("\n\nNote:").next().unwrap().as_bytes());
    reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}
