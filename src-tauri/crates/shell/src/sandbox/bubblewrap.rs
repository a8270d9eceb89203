//! Linux: an empty root, with only the view mounted in it.

use std::{ffi::OsString, path::Path};

use super::View;

#[rustfmt::skip]
const ISOLATION: &[&str] = &[
    "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1", "--info-fd", "3",
    "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
    // Root may write kernel settings with no capability at all.
    "--ro-bind", "/proc/sys", "/proc/sys",
];

/// The words that come before the command.
pub fn words(program: &Path, view: &View) -> Vec<OsString> {
    // Our end of stderr becomes bubblewrap's descriptor 3, and its own errors join the output.
    let mut words = Vec::from(["/bin/sh", "-c", r#"exec "$@" 3>&2 2>&1"#, "sh"].map(OsString::from));
    words.push(program.into());
    words.extend(ISOLATION.iter().chain(view.network.then_some(&"--share-net")).map(OsString::from));
    let mut add = |option: &str, paths: &[&Path]| {
        words.push(option.into());
        words.extend(paths.iter().map(OsString::from));
    };

    for path in &view.system {
        match path.read_link() {
            Ok(target) => add("--symlink", &[&target, path]),
            Err(_) => add("--ro-bind", &[path, path]),
        }
    }
    let in_home = |path: &Path| view.home.as_ref().is_some_and(|home| path.starts_with(home));
    for path in view.reads.iter().filter(|path| !in_home(path)) {
        add("--ro-bind-try", &[path, path]);
    }
    if let Some(home) = &view.home {
        add("--tmpfs", &[home]);
    }
    for path in view.reads.iter().filter(|path| in_home(path)) {
        add("--ro-bind-try", &[path, path]);
    }
    for path in &view.masked {
        if path.is_dir() {
            add("--tmpfs", &[path]);
            add("--remount-ro", &[path]);
        } else {
            add("--dev-bind", &[Path::new("/dev/null"), path]);
        }
    }
    if let Some(own) = &view.writes {
        add("--bind", &[own, own]);
    }
    for path in view.home.iter().map(AsRef::as_ref).chain([Path::new("/")]) {
        add("--remount-ro", &[path]);
    }
    add("--chdir", &[&view.start]);
    words.push("--".into());
    words
}
