use std::{
    path::PathBuf,
    process::{Output, Stdio},
};

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use crate::{Scratch, in_time};

/// The real `retinue` program, with a home of its own and nothing of the user's.
pub struct Cli {
    pub scratch: Scratch,
    program: PathBuf,
    url: Option<String>,
}

impl Cli {
    /// `url` is the model's, if there is one.
    pub fn new(program: &str, url: Option<String>) -> Self {
        Self { scratch: Scratch::default(), program: program.into(), url }
    }

    pub fn config(&self, text: &str) {
        std::fs::write(self.scratch.home().join("config.toml"), text).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.scratch.folder()).stdin(Stdio::null()).kill_on_drop(true);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.scratch.root()).env("RETINUE_HOME", self.scratch.home());
        if let Some(url) = &self.url {
            command.env("RETINUE_BASE_URL", url).env("RETINUE_MODEL", "scripted").env("RETINUE_API_KEY", "test-key");
        }
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Output {
        in_time("the program to exit", self.command(arguments).output()).await.unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output.
    pub async fn stdout(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments).await;
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn tickets(&self) -> Vec<Value> {
        serde_json::from_str(&self.stdout(&["tickets", "--json"]).await).unwrap()
    }

    /// Starts `serve`, and returns once others can attach.
    pub async fn serve(&self) -> Child {
        let mut child = self.command(&["serve"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        in_time("serve to start", lines.next_line()).await.unwrap().expect("serve has exited");
        child
    }

    pub fn rpc(&self, mode: &str) -> Rpc {
        let mut command = self.command(&["rpc", "--folder", ".", "--mode", mode]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Rpc { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, seen: Vec::new() }
    }
}

pub struct Rpc {
    pub child: Child,
    pub seen: Vec<Value>,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Rpc {
    pub async fn write(&mut self, line: impl ToString) {
        self.child.stdin.as_mut().unwrap().write_all((line.to_string() + "\n").as_bytes()).await.unwrap();
    }

    /// Reads on to the next event that matches.
    pub async fn next(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = in_time("an event", self.lines.next_line()).await.unwrap().expect("the program has exited");
            let event: Value = serde_json::from_str(&line).unwrap();
            self.seen.push(event.clone());
            if matches(&event) {
                return event;
            }
        }
    }

    pub async fn next_of(&mut self, kind: &str) -> Value {
        self.next(|event| event["type"] == kind).await
    }

    /// Ends the input, and returns every event and the exit code.
    pub async fn finish(mut self) -> (Vec<Value>, Option<i32>) {
        drop(self.child.stdin.take());
        while let Some(line) = in_time("the end of output", self.lines.next_line()).await.unwrap() {
            self.seen.push(serde_json::from_str(&line).unwrap());
        }
        (self.seen, in_time("the program to exit", self.child.wait()).await.unwrap().code())
    }
}
