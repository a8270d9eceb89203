//! The `shell` tool: a sub-agent's, and the assistant's short read-only one.

use std::{path::Path, time::Duration};

use async_trait::async_trait;
use retinue_protocol::{
    message::ToolSpec,
    prompts::{Action, Caution},
};
use retinue_tools::{Context, Effect, Need, Tool, ToolError, Verdict, blocking, disk, parse, text, verdict};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Sandbox, login_path,
    process::{self, End, Finished, Launch, MAX_OUTPUT_BYTES},
    sandbox::{View, environment},
};

const LIMIT: Duration = Duration::from_secs(20 * 60);
const ASSISTANT_LIMIT: Duration = Duration::from_secs(20);
/// Systems refuse a longer argument.
const MAX_COMMAND_BYTES: usize = 100_000;
/// Errors and totals come last, so long output shows more of its end than of its start.
const HEAD_BYTES: usize = 3_000;
const TAIL_BYTES: usize = 9_000;

const OFFLINE_SIGNS: &[&str] =
    &["EAI_AGAIN", "ENOTFOUND", "not resolve host", "name resolution", "is unreachable", "Connection refused"];

#[derive(Clone, Debug, Default)]
pub struct Shell {
    /// `None` is whichever works on this system.
    pub sandbox: Option<Sandbox>,
    /// `None` is 20 minutes, or 20 seconds for the assistant.
    pub limit: Option<Duration>,
    /// Describes the tool as the assistant gets it. What a call may do depends only on who makes it.
    pub for_assistant: bool,
}

#[derive(Deserialize)]
struct Arguments {
    command: String,
    network: Option<bool>,
}

#[async_trait]
impl Tool for Shell {
    fn spec(&self) -> ToolSpec {
        let mut properties = json!({ "command": { "type": "string" } });
        let description = if self.for_assistant {
            "Run a quick read-only bash command in the folder: 20 s at most, no network, no waiting."
        } else {
            properties["network"] = json!({ "type": "boolean", "description": "Needed to install. Asks the person." });
            if cfg!(windows) {
                "Run a PowerShell command. It starts in your private copy, or else your own directory."
            } else {
                "Run a bash command in a sandbox. It starts in your private copy, or else your own directory, and can \
                 write only there. Whatever it leaves running ends with it."
            }
        };
        ToolSpec::new(
            "shell",
            description,
            json!({ "type": "object", "properties": properties, "required": ["command"] }),
        )
    }

    fn effect(&self) -> Effect {
        if self.for_assistant { Effect::Reads } else { Effect::Outside }
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let Arguments { command, network } = parse(arguments)?;
        let network = network.unwrap_or(false);
        if command.trim().is_empty() || command.len() > MAX_COMMAND_BYTES || command.contains('\0') {
            return Err(ToolError::failed(
                "`command` must be text of 1 to 100,000 bytes. Put a long script in a file.",
            ));
        }
        let sandbox = match &self.sandbox {
            Some(sandbox) => sandbox.clone(),
            None => Sandbox::detect().await.clone(),
        };
        let limit = if cx.ticket.is_some() {
            let cautions =
                if sandbox == Sandbox::None { vec![Caution::NoSandbox, Caution::CannotUndo] } else { vec![] };
            let action = Action::Command { command: command.clone(), network };
            cx.authorize(Need::Command { network }, action, cautions, ("command", &command)).await?;
            LIMIT
        } else {
            check_assistants(cx, &sandbox, &command, network)?;
            ASSISTANT_LIMIT
        };
        let (context, path, limit) = (cx.clone(), login_path().await, self.limit.unwrap_or(limit));
        let (launch, view) = blocking(move || prepare(&context, &sandbox, path, &command, network)).await?;
        let finished = process::run(launch, limit, cx.files.hold()).await;
        let finished = finished.map_err(|error| ToolError::Failed(format!("The command could not be run: {error}")))?;
        result(cx, &view, limit, finished).await
    }
}

/// Her commands can change nothing and reach nobody, so they never ask.
fn check_assistants(cx: &Context, sandbox: &Sandbox, command: &str, network: bool) -> Result<(), ToolError> {
    let why = if *sandbox == Sandbox::None {
        "this system has no sandbox, so you have no shell. Use the file tools, or delegate"
    } else if verdict(cx.host.mode(), cx.grant.scope, Need::Command { network }, &[]) == Verdict::Refused {
        "this conversation is read-only, so no command may run. Use the file tools"
    } else if network {
        "your shell has no network. Delegate it"
    } else if sleeps(command) {
        "you never sleep or poll. Results come to you, so end your turn"
    } else {
        return Ok(());
    };
    Err(ToolError::Failed(format!("Refused: {why}.")))
}

/// Whether `sleep` stands where a command does. Other ways to wait meet the time limit.
fn sleeps(command: &str) -> bool {
    const LEADS: &[&str] =
        &["do", "then", "else", "if", "while", "until", "!", "env", "exec", "command", "time", "nohup"];
    command.split([';', '&', '|', '(', ')', '{', '`', '\n']).any(|part| {
        let program = part.split_whitespace().find(|word| !LEADS.contains(word) && !word.contains('='));
        program.is_some_and(|program| Path::new(program.trim_matches(['"', '\'', '\\'])).ends_with("sleep"))
    })
}

fn prepare(
    cx: &Context,
    sandbox: &Sandbox,
    path: &std::ffi::OsStr,
    command: &str,
    network: bool,
) -> Result<(Launch, View), ToolError> {
    let own = cx.ticket.is_some().then_some(cx.dir.as_path());
    let start = own.map_or(cx.files.base(), |own| cx.files.private_copy().filter(|copy| copy.is_dir()).unwrap_or(own));
    let home = own.map_or_else(|| "/tmp".into(), |own| own.join(".home"));
    if own.is_some() {
        disk::make_folders(&cx.dir)?;
        // An earlier command may have put anything in its place, which then only spoils its own HOME.
        let _ = disk::make_folders(&home.join("tmp"));
    }
    let temporary = if let Sandbox::Bubblewrap(_) = sandbox { "/tmp".into() } else { home.join("tmp") };
    let view = match sandbox {
        Sandbox::None => View { start: start.to_owned(), network: true, ..View::default() },
        _ => View::of(&cx.files, path, own, start, network),
    };
    cx.files.mark_seen();
    Ok((sandbox.launch(&view, command, environment(path, &home, &temporary, view.network)), view))
}

async fn result(
    cx: &Context,
    view: &View,
    limit: Duration,
    Finished { end, output }: Finished,
) -> Result<String, ToolError> {
    let output = String::from_utf8_lossy(&output).into_owned();
    let mut notes = Vec::new();
    let has_failed = end != End::Exited(Some(0));
    if has_failed && !view.network && OFFLINE_SIGNS.iter().any(|sign| output.contains(sign)) && cx.ticket.is_some() {
        notes.push("The sandbox has no network, not even to this computer, unless the call sets `network`.".to_owned());
    }
    if output.contains("Read-only file system") {
        notes.push(match &view.writes {
            Some(own) => {
                format!("Commands can write only in {}. The file tools change the person's files.", own.display())
            }
            None => "Your shell is read-only. Delegate changes.".to_owned(),
        });
    }
    notes.extend(view.left_out.iter().map(|folder| {
        format!(
            "Commands cannot see {}, which is too large to check for secrets. The file tools can.",
            folder.display()
        )
    }));
    notes.extend(match end {
        End::Exited(Some(0)) => output.trim().is_empty().then(|| "It succeeded, with no output.".to_owned()),
        End::Exited(Some(code)) => Some(format!("Exit code {code}.")),
        End::Exited(None) => Some("A signal ended it.".to_owned()),
        End::TimedOut => Some(format!("It was stopped after {} s, its time limit.", limit.as_secs_f32())),
        End::Flooded => Some(format!("It was stopped after {} of output.", disk::size(MAX_OUTPUT_BYTES))),
    });
    let mut lines = vec![shorten(cx, output).await];
    lines.extend(notes.into_iter().map(|note| format!("[{note}]")));
    let text = lines.join("\n").trim_start_matches('\n').to_owned();
    if has_failed { Err(ToolError::Failed(text)) } else { Ok(text) }
}

async fn shorten(cx: &Context, output: String) -> String {
    if output.len() <= HEAD_BYTES + TAIL_BYTES {
        return output.trim_end().to_owned();
    }
    let tail = &output[output.ceil_char_boundary(output.len() - TAIL_BYTES)..];
    let tail = tail.split_once('\n').filter(|(cut, _)| cut.len() < TAIL_BYTES / 2).map_or(tail, |(_, lines)| lines);
    let (head, tail) = (text::head(&output, HEAD_BYTES).trim_end().to_owned(), tail.trim_end().to_owned());
    let rest = match cx.keep(output).await {
        Ok(path) => format!("Its first and last MB are in {}", path.display()),
        Err(error) => format!("It could not be saved: {error}"),
    };
    format!("{head}\n[The middle of the output is left out. {rest}]\n{tail}")
}
