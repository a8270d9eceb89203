//! The system refuses links as it opens.

use std::{
    ffi::OsStr,
    fs::{self, File, Metadata, Permissions},
    io,
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::Path,
};

use cap_std::fs::Dir;
use rustix::{
    fd::OwnedFd,
    fs::{Mode, OFlags, RenameFlags},
    io::Errno,
};

pub fn open_exact(path: &Path) -> io::Result<File> {
    // Without NONBLOCK, opening a pipe would wait for a writer.
    Ok(open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY)?.into())
}

pub fn open_folder(path: &Path) -> io::Result<Dir> {
    Ok(open(path, OFlags::RDONLY | OFlags::DIRECTORY)?.into())
}

#[cfg(target_os = "macos")]
fn open(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    const NOFOLLOW_ANY: OFlags = OFlags::from_bits_retain(0x2000_0000);
    rustix::fs::open(path, flags | OFlags::CLOEXEC | NOFOLLOW_ANY, Mode::empty())
}

#[cfg(target_os = "linux")]
fn open_at_once(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    use rustix::fs::{CWD, ResolveFlags, openat2};
    openat2(CWD, path, flags | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

/// Whether one call shows that no part of the path is a link, as far as it exists.
#[cfg(target_os = "linux")]
pub fn is_without_links(path: &Path) -> bool {
    matches!(open_at_once(path, OFlags::PATH), Ok(_) | Err(Errno::NOENT))
}

#[cfg(not(target_os = "macos"))]
fn open(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    if let opened @ (Ok(_) | Err(Errno::NOENT)) = open_at_once(path, flags) {
        return opened;
    }
    // Part by part, since `openat2` is missing from older kernels and from some containers.
    let mut parts = path.iter().peekable();
    let mut opened: Option<OwnedFd> = None;
    while let Some(part) = parts.next() {
        let flags = if parts.peek().is_some() { OFlags::PATH | OFlags::DIRECTORY } else { flags };
        let folder = opened.as_ref().map_or(rustix::fs::CWD, rustix::fd::AsFd::as_fd);
        opened = Some(rustix::fs::openat(folder, part, flags | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?);
    }
    opened.ok_or(Errno::NOENT)
}

pub fn rename_new(source: &Dir, old: &OsStr, destination: &Dir, new: &OsStr) -> io::Result<()> {
    match rustix::fs::renameat_with(source, old, destination, new, RenameFlags::NOREPLACE) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => source.rename(old, destination, new),
        renamed => Ok(renamed?),
    }
}

pub fn link(folder: &Dir, target: &Path, name: &str) -> io::Result<()> {
    folder.symlink_contents(target, name)
}

pub fn mode(metadata: &Metadata) -> Option<u32> {
    Some(metadata.mode() & 0o7777)
}

/// Gives `file` the owner of what it replaces, and `mode`. Some file systems have neither.
pub fn inherit(file: &File, replaced: &Path, mode: Option<u32>) {
    if let Ok(old) = fs::symlink_metadata(replaced) {
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    if let Some(mode) = mode {
        let _ = file.set_permissions(Permissions::from_mode(mode));
    }
}
