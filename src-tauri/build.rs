use std::{path::Path, process::Command};

fn main() {
    // `make` has built the UI by now. `cargo install` has not.
    if !Path::new("../ui/dist/index.html").exists() {
        for arguments in [&["ci"][..], &["run", "build"]] {
            let npm =
                Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).current_dir("..").status();
            assert!(
                npm.is_ok_and(|status| status.success()),
                "building the window needs Node.js 26 or later, with npm"
            );
        }
    }
    tauri_build::build();
}
