//! One ticket's saved content, by hash.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use crate::disk;

#[derive(Clone)]
pub struct Store {
    pub dir: PathBuf,
}

impl Store {
    pub fn has(&self, hash: &str) -> bool {
        self.dir.join(hash).is_file()
    }

    /// The error is `InvalidData` if the content does not have that hash.
    pub fn save(&self, hash: &str, content: impl Read) -> io::Result<()> {
        if self.has(hash) {
            return Ok(());
        }
        disk::make_folders(&self.dir)?;
        let checked = Checked { content, hasher: blake3::Hasher::new(), hash };
        disk::replace(&self.dir.join(hash), checked, Some(0o600), None)
    }

    pub fn save_file(&self, hash: &str, path: &Path) -> io::Result<()> {
        self.save(hash, disk::open(path)?.0)
    }

    pub fn sync(&self) {
        self.dir.ancestors().take(3).for_each(disk::sync_folder);
    }

    pub fn open(&self, hash: &str) -> io::Result<File> {
        let mut file = File::open(self.dir.join(hash))?;
        io::copy(&mut Checked { content: &file, hasher: blake3::Hasher::new(), hash }, &mut io::sink())?;
        file.rewind()?;
        Ok(file)
    }
}

/// Fails at its end unless what it read has the given hash.
struct Checked<'a, R> {
    content: R,
    hasher: blake3::Hasher,
    hash: &'a str,
}

impl<R: Read> Read for Checked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.content.read(buffer)?;
        if length == 0 && self.hasher.finalize().to_hex().as_str() != self.hash {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "its content is not what was recorded"));
        }
        self.hasher.update(&buffer[..length]);
        Ok(length)
    }
}
