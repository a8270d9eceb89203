//! A snapshot on disk: a checksum, the count of tokens, the tokens and llama.cpp's state. llama.cpp's own files have
//! no checksum, and it aborts on one that is cut short.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::context::Snapshot;
use crate::model::Token;

pub fn save(file: &Path, snapshot: &Snapshot) -> io::Result<()> {
    let count = snapshot.tokens.len() as Token;
    let head: Vec<u8> = [count].iter().chain(&snapshot.tokens).flat_map(|number| number.to_le_bytes()).collect();
    let checksum = blake3::Hasher::new().update(&head).update(&snapshot.state).finalize();
    let mut output = File::create(file)?;
    let written = [checksum.as_bytes(), &head[..], &snapshot.state].iter().try_for_each(|part| output.write_all(part));
    written.inspect_err(|_| _ = fs::remove_file(file))
}

/// `None` if the file is missing or damaged.
pub fn load(file: &Path) -> Option<Snapshot> {
    let mut bytes = fs::read(file).ok()?;
    let (_, body) = bytes.split_first_chunk().filter(|(checksum, body)| blake3::hash(body).as_bytes() == *checksum)?;
    let mut numbers = body.as_chunks().0.iter().map(|&number| Token::from_le_bytes(number));
    let count = numbers.next()? as usize;
    let tokens = numbers.take(count).collect();
    bytes.drain(..blake3::OUT_LEN + size_of::<Token>() * (1 + count));
    Some(Snapshot { tokens, state: bytes })
}
