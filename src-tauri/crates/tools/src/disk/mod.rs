//! File operations on paths that have been resolved and checked. All of them block.
//!
//! None follows a link in any part of its path, so a link that appears after the check leads nowhere.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::{
    ffi::OsStr,
    fs::{File, Metadata},
    io::{self, Read},
    path::Path,
    time::SystemTime,
};

use cap_std::fs::{Dir, OpenOptions};
#[cfg(target_os = "linux")]
pub(crate) use os::is_without_links;

/// Folders that tools fill, and that nobody means when they say "my files".
const GENERATED: &[&str] = &[".git", "node_modules", "__pycache__", ".DS_Store"];
/// A folder that holds one of these is a build cache or a Python environment.
const GENERATED_MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg"];

/// How the name of a folder begins if nothing in it is needed after a crash. Writes there do not wait for the disk.
pub const THROWAWAY: &str = "retinue-throwaway-";

fn sync(file: &File, path: &Path) -> io::Result<()> {
    let is_throwaway = path.iter().any(|part| part.as_encoded_bytes().starts_with(THROWAWAY.as_bytes()));
    if is_throwaway { Ok(()) } else { file.sync_all() }
}

pub fn is_generated(path: &Path, is_folder: bool) -> bool {
    GENERATED.iter().any(|name| path.ends_with(name))
        || is_folder && GENERATED_MARKS.iter().any(|mark| path.join(mark).is_file())
}

/// Opens a regular file to read.
pub fn open(path: &Path) -> io::Result<(File, Metadata)> {
    let file = os::open_exact(path)?;
    match file.metadata()? {
        metadata if metadata.is_file() => Ok((file, metadata)),
        metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::other("it is a device, pipe or socket, not a file")),
    }
}

/// The whole of a regular file, if it has at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, metadata) = open(path)?;
    if metadata.len() > limit {
        let message = format!("it has {}, and the limit is {}", size(metadata.len()), size(limit));
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A number of bytes as people write it.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KB", bytes.div_ceil(1 << 10)),
        0x10_0000..0x4000_0000 => format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.1} GB", bytes as f64 / f64::from(1 << 30)),
    }
}

/// Puts `content` at `path` in one step, durably once its folder is synced. A failure leaves what was there.
pub fn replace(path: &Path, mut content: impl Read, mode: Option<u32>, modified: Option<SystemTime>) -> io::Result<()> {
    through_temporary(path, |folder, temporary| {
        let mut file = folder.open_with(temporary, OpenOptions::new().write(true).create_new(true))?.into_std();
        os::inherit(&file, path, mode);
        io::copy(&mut content, &mut file)?;
        if let Some(time) = modified {
            file.set_modified(time)?;
        }
        sync(&file, path)
    })
}

/// Runs `work` on every item, on several threads if there are many: a disk answers many waits for it at once.
pub fn overlapped<T: Sync, E: Send>(items: &[T], work: impl Fn(&T) -> Result<(), E> + Sync) -> Result<(), E> {
    const THREADS: usize = 16;
    const FEW: usize = 8;
    let each = |some: &[T]| some.iter().try_for_each(&work);
    if items.len() <= FEW {
        return each(items);
    }
    std::thread::scope(|scope| {
        let share = items.len().div_ceil(THREADS).max(FEW / 2);
        let threads: Vec<_> = items.chunks(share).map(|some| scope.spawn(|| each(some))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Makes `path` a link, in one step.
pub fn link(path: &Path, target: &Path) -> io::Result<()> {
    through_temporary(path, |folder, temporary| os::link(folder, target, temporary))
}

fn through_temporary(path: &Path, make: impl FnOnce(&Dir, &str) -> io::Result<()>) -> io::Result<()> {
    let (folder, name) = split(path)?;
    let temporary = temporary_name(name);
    let _ = folder.remove_file(&temporary);
    make(&folder, &temporary).and_then(|()| folder.rename(&temporary, &folder, name)).inspect_err(|_| {
        let _ = folder.remove_file(&temporary);
    })
}

/// It depends on the file's name alone, so that one left by a crash can be found.
fn temporary_name(name: &OsStr) -> String {
    format!(".retinue-{}.tmp", &blake3::hash(name.as_encoded_bytes()).to_hex()[..12])
}

pub(crate) fn remove_temporary(path: &Path) {
    let _ = split(path).and_then(|(folder, name)| folder.remove_file(temporary_name(name)));
}

/// Makes a folder, and any that are missing above it.
pub fn make_folders(path: &Path) -> io::Result<()> {
    match os::open_folder(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            make_folders(path.parent().ok_or(error)?)?;
            let (folder, name) = split(path)?;
            match folder.create_dir(name) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
                made => made,
            }
        }
        opened => opened.map(drop),
    }
}

pub(crate) fn set_folder_mode(path: &Path, mode: u32) {
    if let Ok(folder) = os::open_exact(path) {
        os::inherit(&folder, path, Some(mode));
    }
}

/// Removes a file or a link.
pub fn remove(path: &Path) -> io::Result<()> {
    split(path).and_then(|(folder, name)| folder.remove_file(name))
}

pub fn remove_empty_folder(path: &Path) -> io::Result<()> {
    split(path).and_then(|(folder, name)| folder.remove_dir(name))
}

/// Moves a file or a link, never onto another.
pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let ((source, old_name), (destination, new_name)) = (split(from)?, split(to)?);
    if destination.symlink_metadata(new_name).is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    match os::rename_new(&source, old_name, &destination, new_name) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            if let Ok(target) = source.read_link_contents(old_name) {
                link(to, &target)?;
            } else {
                let (file, metadata) = open(from)?;
                replace(to, file, mode(&metadata), metadata.modified().ok())?;
            }
            sync_folder(to.parent().unwrap_or(to));
            source.remove_file(old_name)
        }
        renamed => renamed,
    }
}

/// Makes a folder's entries durable, where the file system can.
pub fn sync_folder(path: &Path) {
    let _ = os::open_exact(path).and_then(|folder| sync(&folder, path));
}

/// The permission bits, on systems that have them.
pub fn mode(metadata: &Metadata) -> Option<u32> {
    os::mode(metadata)
}

fn split(path: &Path) -> io::Result<(Dir, &OsStr)> {
    let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    Ok((os::open_folder(parent)?, name))
}
