//! What needs no model. The `builtin` crate's tests run this program on one.

use std::io::Write;
use std::process::{Command, Stdio};

use retinue_offload::{Program, locate};

#[test]
fn the_executable_runs_llama_cpp_alone_in_another_folder() {
    let (folder, original) = (tempfile::tempdir().unwrap(), locate(Program::Local).unwrap());
    let moved = folder.path().join(original.file_name().unwrap());
    std::fs::copy(original, &moved).unwrap();
    std::fs::write(folder.path().join("page.gguf"), "<html></html>").unwrap();

    let mut command = Command::new(moved);
    command.arg("inspect").env_clear().current_dir(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(br#""page.gguf""#).unwrap();
    let answer = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(answer.contains("page.gguf cannot be loaded") && answer.contains("expected 'GGUF'"), "{answer}");
}
