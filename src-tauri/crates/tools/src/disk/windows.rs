//! Links are looked for just before opening.

use std::{
    ffi::OsStr,
    fs::{File, Metadata},
    io,
    path::Path,
};

use cap_std::fs::Dir;

fn unlinked(path: &Path) -> io::Result<&Path> {
    if path.ancestors().any(Path::is_symlink) { Err(io::Error::other("its path now holds a link")) } else { Ok(path) }
}

pub fn open_exact(path: &Path) -> io::Result<File> {
    if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(unlinked(path)?) }
}

pub fn open_folder(path: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(unlinked(path)?, cap_std::ambient_authority())
}

pub fn rename_new(source: &Dir, old: &OsStr, destination: &Dir, new: &OsStr) -> io::Result<()> {
    source.rename(old, destination, new)
}

pub fn link(folder: &Dir, target: &Path, name: &str) -> io::Result<()> {
    folder.symlink_file(target, name)
}

pub fn mode(_: &Metadata) -> Option<u32> {
    None
}

pub fn inherit(_: &File, _: &Path, _: Option<u32>) {}
