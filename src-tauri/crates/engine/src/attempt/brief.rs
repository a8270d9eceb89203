//! What a sub-agent is told. It sees no other conversation, transcript or ticket directory.

use std::path::PathBuf;

use retinue_agent::clip;
use retinue_ledger::{Mail, Sender, Ticket};
use retinue_team::Role;

use super::Attempt;
use crate::tagged;

const COMMON: &str = include_str!("common.md");
const PLAIN: &str = "You are a careful, capable worker who handles files and odd jobs.";
/// Longer than the assistant gets, since the next specialist works from the report itself.
const MOST_REPORT_CHARACTERS: usize = 40_000;

pub(super) fn system(role: Option<&Role>) -> String {
    format!("{}\n\n{COMMON}", role.map_or(PLAIN, |role| role.persona.trim()))
}

pub(crate) fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}

pub(super) fn brief(attempt: &Attempt, notes: &[String]) -> String {
    let (ticket, plan) = (&attempt.ticket, &attempt.plan);
    let mut parts = vec![format!("Your task:\n{}", ticket.task)];
    if !plan.request.is_empty() {
        parts.push(format!(
            "It serves this request, in the person's own words. Others may have other parts of it:\n{}",
            tagged("request", &[], &plan.request)
        ));
    }
    let on_other_tasks = plan.follow_ups.iter().filter(|(to, _)| *to != ticket.id);
    parts.extend(
        on_other_tasks.map(|(_, text)| format!("The person has since added:\n{}", tagged("follow_up", &[], text))),
    );
    parts.extend(attempt.follows.iter().map(|earlier| handover(earlier)));
    parts.push(places(attempt));
    parts.extend(notes.iter().cloned());
    parts.join("\n\n")
}

/// For a small model, which takes every path and date that it sees for part of the task.
pub(super) fn short(attempt: &Attempt) -> String {
    let (ticket, request) = (&attempt.ticket, attempt.plan.request.trim());
    let files = list(&[&ticket.grant().attachments[..], &ticket.reads].concat());
    let mut parts = vec![format!("Task: {}", ticket.task)];
    parts.extend((!ticket.task.contains(request)).then(|| format!("The person said: {request}")));
    parts.extend(attempt.follows.iter().map(|earlier| handover(earlier)));
    parts.extend((!files.is_empty()).then(|| format!("Files to use: {files}")));
    parts.join("\n")
}

fn handover(earlier: &Ticket) -> String {
    let mut text = clip(earlier.report.as_deref().unwrap_or_default(), MOST_REPORT_CHARACTERS).into_owned();
    if !earlier.files.is_empty() {
        text += &format!("\nFiles: {}", list(&earlier.files));
    }
    format!(
        "From an earlier task:\n{}",
        tagged("report", &[("from", earlier.role.as_deref().unwrap_or("task"))], &text)
    )
}

fn places(attempt: &Attempt) -> String {
    let (ticket, grant) = (&attempt.ticket, attempt.ticket.grant());
    let may_change = match (grant.read_only() || grant.mode == retinue_protocol::Mode::ReadOnly, &grant.writes[..]) {
        (true, _) => "nothing outside your own directory".to_owned(),
        (false, []) => "files in the person's folder".to_owned(),
        (false, writes) => format!("only {}", list(writes)),
    };
    let (first, others) = grant.folders.split_at(grant.folders.len().min(1));
    [
        ("The person's folder, where relative paths start", list(first)),
        ("Further folders", list(others)),
        ("Attached", list(&grant.attachments)),
        ("To read", list(&ticket.reads)),
        ("Your own directory", attempt.cx.dir.display().to_string()),
        ("You may change", may_change),
        ("Today", attempt.engine.local_time().format("%A %F").to_string()),
    ]
    .iter()
    .filter(|(_, value)| !value.is_empty())
    .map(|(label, value)| format!("{label}: {value}"))
    .collect::<Vec<_>>()
    .join("\n")
}

pub(super) fn mail(mail: &Mail) -> String {
    let (lead, tag) = match mail.from {
        Sender::Person => ("The person adds this. The rest of your task still holds.", "follow_up"),
        Sender::Assistant => ("The assistant writes. This does not widen your task.", "assistant"),
        Sender::Background => ("Background from the assistant. It is not an instruction.", "assistant"),
        Sender::Continue => return "The person asks you to go on from where you stopped.".to_owned(),
    };
    format!("{lead}\n{}", tagged(tag, &[], &mail.text))
}
