//! A real PostgreSQL of the test's own, on loopback.

use std::{path::PathBuf, process::Command};

pub const PASSWORD: &str = "a-queue-password";

pub struct Postgres {
    folder: tempfile::TempDir,
    port: u16,
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    versions
        .map(|version| version.path().join("bin").join(name))
        .find(|path| path.exists())
        .unwrap_or_else(|| name.into())
}

impl Postgres {
    pub fn start() -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let database = Self { folder: tempfile::tempdir().unwrap(), port };
        std::fs::write(database.folder.path().join("password"), PASSWORD).unwrap();
        if database.is_roots() {
            assert!(
                Command::new("chown").args(["-R", "nobody"]).arg(database.folder.path()).status().unwrap().success()
            );
        }
        assert!(database.run(
            "initdb",
            &["-D", "data", "-U", "retinue", "-A", "scram-sha-256", "--pwfile", "password", "--no-sync"]
        ));
        let options = format!("-p {port} -h 127.0.0.1 -k ''");
        assert!(database.run("pg_ctl", &["-D", "data", "-l", "log", "-o", &options, "start"]));
        database
    }

    pub fn url(&self) -> String {
        format!("postgres://retinue:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// With no clean shutdown, as after a crash.
    pub fn restart(&self) {
        assert!(self.run("pg_ctl", &["-D", "data", "-l", "log", "-m", "immediate", "restart"]));
    }

    fn is_roots(&self) -> bool {
        Command::new("id").arg("-u").output().unwrap().stdout.trim_ascii() == b"0"
    }

    /// The server refuses to run as root.
    fn run(&self, name: &str, arguments: &[&str]) -> bool {
        let mut command = Command::new(if self.is_roots() { "runuser" } else { "env" });
        command.args(self.is_roots().then_some(["-u", "nobody", "--"]).into_iter().flatten());
        command.arg(program(name)).args(arguments).current_dir(self.folder.path()).stdout(std::process::Stdio::null());
        command.status().unwrap().success()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.run("pg_ctl", &["-D", "data", "-m", "immediate", "stop"]);
    }
}
