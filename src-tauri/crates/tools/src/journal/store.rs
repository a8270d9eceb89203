//! One ticket's saved content, by hash.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::PathBuf,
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

    pub fn open(&self, hash: &str) -> io::Result<File> {
        let mut file = File::open(self.dir.join(hash))?;
        io::copy(&mut Checked { content: &file, hasher: blake3::Hasher::new(), hash }, &mut io::sink())?;
        file.rewind()?;
        Ok(file)
    }
}

/// What one change has added to a store. Unless the change comes to be recorded, it is removed again.
pub struct Saved {
    store: Store,
    added: Vec<PathBuf>,
    pub bytes: u64,
}

impl Saved {
    pub fn new(store: Store) -> Self {
        Self { store, added: Vec::new(), bytes: 0 }
    }

    /// The error is `InvalidData` if the content does not have that hash.
    pub fn add(&mut self, hash: &str, bytes: u64, content: impl Read) -> io::Result<()> {
        if !self.store.has(hash) {
            let path = self.store.dir.join(hash);
            disk::make_folders(&self.store.dir)?;
            disk::replace(&path, Checked { content, hasher: blake3::Hasher::new(), hash }, Some(0o600), None)?;
            self.added.push(path);
            self.bytes += bytes;
        }
        Ok(())
    }

    /// The store, the journal's folder and the home may all be new.
    pub fn sync(&self) {
        self.store.dir.ancestors().take(if self.added.is_empty() { 0 } else { 3 }).for_each(disk::sync_folder);
    }

    pub fn keep(mut self) {
        self.added.clear();
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        self.added.iter().for_each(|path| _ = disk::remove(path));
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
