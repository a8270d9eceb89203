use std::{
    fs, io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use tokio::net::{UnixListener, UnixStream};

pub fn address(home: &Path) -> PathBuf {
    home.join("run/engine.sock")
}

pub struct Listener {
    socket: UnixListener,
    owner: u32,
}

impl Listener {
    /// The caller holds the ledger's lock, so a socket that is already there is a dead process's.
    pub fn bind(home: &Path) -> io::Result<Self> {
        let (folder, address) = (home.join("run"), address(home));
        fs::create_dir_all(&folder)?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
        _ = fs::remove_file(&address);
        let socket = UnixListener::bind(&address)?;
        fs::set_permissions(&address, fs::Permissions::from_mode(0o600))?;
        Ok(Self { socket, owner: fs::metadata(address)?.uid() })
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        loop {
            let (stream, _) = self.socket.accept().await?;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == self.owner) {
                return Ok(stream);
            }
        }
    }
}

pub async fn connect(home: &Path) -> io::Result<UnixStream> {
    UnixStream::connect(address(home)).await
}
