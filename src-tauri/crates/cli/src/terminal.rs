//! Reading and writing the terminal.

use std::io::{BufRead, Read, Write};

use retinue_protocol::prompts::{Action, Caution, Choice, Question};
use tokio::sync::mpsc;

const MOST_LINE_BYTES: u64 = 16 << 20;
const MOST_LISTED: usize = 40;

/// Text from models and files stays text: it cannot move the cursor or rewrite what a prompt shows.
fn harmless(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control() || matches!(letter, '\n' | '\t')).collect()
}

/// A reader that has gone away is no reason to abandon work, so write errors are ignored here.
pub fn print_raw(line: &str) {
    _ = writeln!(std::io::stdout().lock(), "{line}");
}

pub fn print(text: &str) {
    print_raw(&harmless(text));
}

/// Progress and errors, on stderr.
pub fn note(text: &str) {
    _ = std::io::stderr().lock().write_all((harmless(text) + "\n").as_bytes());
}

/// Standard input, a line at a time. A line that is too long comes as `None`.
pub fn input_lines() -> mpsc::Receiver<Option<Vec<u8>>> {
    let (sender, lines) = mpsc::channel(64);
    std::thread::spawn(move || -> std::io::Result<()> {
        let mut input = std::io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let length = input.by_ref().take(MOST_LINE_BYTES).read_until(b'\n', &mut line)?;
            let too_long = length as u64 == MOST_LINE_BYTES && input.skip_until(b'\n')? > 0;
            if length == 0 || sender.blocking_send((!too_long).then_some(line)).is_err() {
                return Ok(());
            }
        }
    });
    lines
}

pub fn describe(who: &str, question: &Question) -> String {
    let list = |mut lines: Vec<String>| {
        let more = lines.len().saturating_sub(MOST_LISTED);
        lines.truncate(MOST_LISTED);
        lines.extend((more > 0).then(|| format!("… and {more} more")));
        lines.join("\n")
    };
    let action = match &question.action {
        Action::Change { changes } => {
            let lines = changes.iter().map(|change| {
                let to = change.to.as_ref().map(|to| format!(" → {}", to.display())).unwrap_or_default();
                let diff = change.diff.as_ref().map(|diff| format!("\n{diff}")).unwrap_or_default();
                format!("  {:?} {}{to}{diff}", change.kind, change.path.display())
            });
            format!("change your files:\n{}", list(lines.collect()))
        }
        Action::NewFiles { paths } => {
            format!(
                "create new files at:\n{}",
                list(paths.iter().map(|path| format!("  {}", path.display())).collect())
            )
        }
        Action::ReadSecret { path } => format!("read {}", path.display()),
        Action::Command { command, network: true } => format!("run, with the network:\n  {command}"),
        Action::Command { command, .. } => format!("run:\n  {command}"),
        Action::Tool { server, tool, arguments } => format!("use {tool} from {server}:\n  {arguments}"),
        Action::Fetch { url } => format!("open {url}"),
        Action::Folder { path } => format!("work in {}", path.display()),
        Action::Schedule { terms, .. } => {
            format!("run this task on a schedule:\n{}", serde_json::to_string_pretty(terms).unwrap_or_default())
        }
        Action::Batch { estimate } => {
            let cost = estimate.usd.map_or("at an unknown price".to_owned(), |usd| format!("or ${usd:.2}"));
            let changes: String =
                estimate.changes_in.iter().map(|it| format!("\nIt may change files in {}.", it.display())).collect();
            format!(
                "do this for {} items, using about {} tokens {cost}:\n  {}{changes}",
                estimate.count, estimate.tokens, estimate.task
            )
        }
        Action::Proposal { of, name, diff } => format!("make this change: {of:?} {name}\n{diff}"),
    };
    let cautions = question.cautions.iter().map(|caution| match caution {
        Caution::CannotUndo => "\nThis cannot be undone.",
        Caution::NoSandbox => "\nIt would run with no sandbox.",
        Caution::Secret => "\nThis file usually holds secrets.",
        Caution::DiscardsEdits => "\nThese files were edited after the task, and undoing it discards those edits.",
        Caution::RunsByItself => "\nThis file runs by itself.",
    });
    format!("{who} asks to {action}{}", cautions.collect::<String>())
}

pub fn choices(question: &Question) -> &'static str {
    if question.lasting {
        "Allow? [y] once, [t] for this task, [a] always in this folder, [n] no"
    } else {
        "Allow? [y/n]"
    }
}

pub fn choice(answer: &[u8]) -> Option<Choice> {
    match answer.trim_ascii().to_ascii_lowercase().as_slice() {
        b"y" | b"yes" | b"once" => Some(Choice::Once),
        b"t" | b"task" => Some(Choice::Ticket),
        b"a" | b"always" => Some(Choice::Always),
        b"n" | b"no" | b"deny" => Some(Choice::Deny),
        _ => None,
    }
}
