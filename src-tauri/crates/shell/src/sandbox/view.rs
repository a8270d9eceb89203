//! What one command can see of the disk. Working it out blocks.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use retinue_tools::{Workspace, sensitive::is_secret};
use walkdir::{DirEntry, WalkDir};

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/System", "/Library/Apple",
    "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app", "/private/var/select",
    "/private/var/db/timezone",
];

/// What a toolchain keeps beside its `bin`. The folder above is not shown whole: `~/.cargo` holds a token too.
const BESIDE_BIN: &[&str] =
    &["lib", "lib64", "libexec", "include", "share", "pkg", "conf", "pyvenv.cfg", "Cellar", "opt"];
/// `~/.local/share` holds every app's data. Only these parts of it are toolchains.
const BESIDE_LOCAL_BIN: &[&str] = &["lib", "share/uv/python", "share/uv/tools", "share/pipx/venvs", "pipx/venvs"];

/// Version managers find their toolchains by a variable, or else in a HOME that commands do not get.
const MANAGERS: &[(&str, &str)] = &[
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("RBENV_ROOT", ".rbenv"),
    ("NODENV_ROOT", ".nodenv"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
];

/// A folder with more than this cannot be checked for secrets before each command, so it is left out.
const MAX_CHECKED: usize = 200_000;
const MAX_MASKED: usize = 500;

#[derive(Debug, Default)]
pub struct View {
    pub system: Vec<PathBuf>,
    /// Toolchains and the grant, with none inside another.
    pub reads: Vec<PathBuf>,
    /// Retinue's home, which is hidden but for what `reads` and `writes` name in it.
    pub home: Option<PathBuf>,
    /// Secrets and sockets inside what can be read.
    pub masked: Vec<PathBuf>,
    pub writes: Option<PathBuf>,
    pub start: PathBuf,
    pub network: bool,
    /// Granted folders that are too large to show.
    pub left_out: Vec<PathBuf>,
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

pub fn toolchain_homes() -> impl Iterator<Item = (&'static str, PathBuf)> {
    MANAGERS.iter().filter_map(|(name, default)| {
        let folder = env::var_os(name).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(default)))?;
        folder.is_dir().then_some((*name, folder))
    })
}

impl View {
    pub fn system() -> Self {
        let system = SYSTEM.iter().map(PathBuf::from).filter(|path| path.exists()).collect();
        Self { system, start: "/".into(), ..Self::default() }
    }

    pub fn of(files: &Workspace, path: &OsStr, own: Option<&Path>, start: &Path, network: bool) -> Self {
        let home = files.home();
        let mut view = Self { home: Some(home.into()), writes: own.map(Into::into), network, ..Self::system() };
        view.masked.extend(PRIVATE_SETTINGS.iter().filter(|path| path.exists()).cloned());

        // A link that has taken the place of a granted path is not what was granted.
        for granted in files.granted().into_iter().filter(|path| path.canonicalize().is_ok_and(|real| real == *path)) {
            match secrets(&granted, home, usize::MAX) {
                Some(found) => {
                    view.masked.extend(found);
                    view.reads.push(granted);
                }
                None => view.left_out.push(granted),
            }
        }
        for folder in env::split_paths(path).filter(|folder| !is_system(folder) && is_toolchain(folder, home)) {
            if let Some(found) = secrets(&folder, home, 1) {
                view.masked.extend(found);
                view.reads.extend(beside(&folder).filter(|path| is_toolchain(path, home)));
                view.reads.push(folder);
            }
        }
        view.reads.extend(toolchain_homes().map(|(_, folder)| folder).filter(|folder| is_toolchain(folder, home)));
        // With systemd, this is a link into /run.
        view.reads.extend(Path::new("/etc/resolv.conf").canonicalize().ok().filter(|_| network));

        view.reads.retain(|path| !is_system(path) || path.starts_with(home));
        for paths in [&mut view.reads, &mut view.masked] {
            paths.sort();
            paths.dedup_by(|inner, outer| {
                inner.starts_with(&outer) && inner.starts_with(home) == outer.starts_with(home)
            });
        }
        let is_shown = |path: &Path| view.reads.iter().chain(&view.writes).any(|shown| path.starts_with(shown));
        if start.is_dir() && (is_shown(start) || is_system(start)) {
            view.start = start.to_owned();
        }
        view
    }
}

/// Some people have their home, or the root, on their PATH.
fn is_toolchain(path: &Path, retinue_home: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| {
        !real.starts_with(retinue_home)
            && !retinue_home.starts_with(&real)
            && !is_secret(&real)
            && env::home_dir().is_none_or(|home| !home.starts_with(&real))
    })
}

fn beside(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names = match folder.parent() {
        _ if folder.ends_with(".local/bin") => BESIDE_LOCAL_BIN,
        Some(parent) if folder.ends_with("bin") && env::home_dir().is_none_or(|home| !home.starts_with(parent)) => {
            BESIDE_BIN
        }
        _ => &[],
    };
    names.iter().map(|name| folder.with_file_name(name))
}

/// `None` if there is too much to check or to mask.
fn secrets(root: &Path, home: &Path, depth: usize) -> Option<Vec<PathBuf>> {
    let (mut found, mut checked) = (Vec::new(), 0);
    let mut entries = WalkDir::new(root).max_depth(depth).into_iter();
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        let (path, kind) = (entry.path(), entry.file_type());
        // Being read-only does not stop a command from connecting to a socket. A link is masked where it ends.
        let masked = !kind.is_symlink() && (is_secret(path) || !kind.is_file() && !kind.is_dir());
        if kind.is_dir() && (masked || path == home || path.ends_with("node_modules") || path.ends_with(".git/objects"))
        {
            entries.skip_current_dir();
        }
        found.extend(masked.then(|| entry.into_path()));
        checked += 1;
        if checked > MAX_CHECKED || found.len() > MAX_MASKED {
            return None;
        }
    }
    Some(found)
}

/// What in /etc is not for everyone to read, and that this user can read anyway, as root can.
static PRIVATE_SETTINGS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let is_private = |entry: &DirEntry| {
        let mode = entry.path().symlink_metadata().ok().and_then(|metadata| retinue_tools::disk::mode(&metadata));
        let kind = entry.file_type();
        mode.is_some_and(|mode| mode & 0o004 == 0)
            && (kind.is_file() || kind.is_dir())
            && std::fs::File::open(entry.path()).is_ok()
    };
    WalkDir::new("/etc").into_iter().flatten().filter(is_private).map(DirEntry::into_path).collect()
});
