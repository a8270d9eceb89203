//! One ticket's saved content, by hash.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek},
    path::PathBuf,
};

use parking_lot::Mutex;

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
    /// The size of each, by hash.
    added: Mutex<HashMap<String, u64>>,
}

impl Saved {
    pub fn new(store: Store) -> Self {
        Self { store, added: Mutex::default() }
    }

    /// The error is `InvalidData` if the content does not have that hash.
    pub fn add(&self, hash: &str, bytes: u64, content: impl Read) -> io::Result<()> {
        if self.store.has(hash) || self.added.lock().insert(hash.to_owned(), bytes).is_some() {
            return Ok(());
        }
        disk::make_folders(&self.store.dir)?;
        let content = Checked { content, hasher: blake3::Hasher::new(), hash };
        disk::replace(&self.store.dir.join(hash), content, Some(0o600), None)
    }

    pub fn bytes(&self) -> u64 {
        self.added.lock().values().sum()
    }

    /// The store, the journal's folder and the home may all be new.
    pub fn sync(&self) {
        let levels = if self.added.lock().is_empty() { 0 } else { 3 };
        self.store.dir.ancestors().take(levels).for_each(disk::sync_folder);
    }

    pub fn keep(mut self) {
        self.added.get_mut().clear();
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        self.added.get_mut().keys().for_each(|hash| _ = disk::remove(&self.store.dir.join(hash)));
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
