//! A named pipe lets only its creator write, and refuses other machines. Its name is kept in the user's own home.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

pub fn address(home: &Path) -> PathBuf {
    home.join("engine.pipe")
}

pub struct Listener {
    name: String,
    next: NamedPipeServer,
}

impl Listener {
    pub fn bind(home: &Path) -> io::Result<Self> {
        let name = format!(r"\\.\pipe\retinue-{:032x}", fastrand::u128(..));
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        fs::write(address(home), &name)?;
        Ok(Self { name, next })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        self.next.connect().await?;
        Ok(std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }
}

pub async fn connect(home: &Path) -> io::Result<NamedPipeClient> {
    ClientOptions::new().open(fs::read_to_string(address(home))?)
}
