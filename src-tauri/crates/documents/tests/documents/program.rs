//! The child as a process.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use retinue_offload::{Program, locate};

#[cfg(unix)]
#[test]
fn a_job_that_hangs_ends_when_its_parent_is_gone() {
    let bench = crate::bench::Bench::new();
    // Opening a pipe that nobody writes to blocks for ever.
    assert!(Command::new("mkfifo").arg(bench.path("pipe.pdf")).status().unwrap().success());
    let mut command = Command::new(locate(Program::Documents).unwrap());
    let mut child = command.arg("read").env("RETINUE_OFFLOAD_TETHERED", "1").stdin(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{}", serde_json::json!({"path": bench.path("pipe.pdf")})).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "slow: needs LibreOffice and the Python readers"]
fn independent_readers_agree_with_what_was_written() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let mut python = Command::new(root.join(".venv/bin/python"));
    python.arg(root.join("tests/documents/independent.py")).arg(locate(Program::Documents).unwrap());
    assert!(python.status().unwrap().success());
}
