//! The coordinator's check of a `delegate` call: it becomes a whole plan, or is refused whole.

use std::path::{Path, PathBuf};

use retinue_ledger::NewTicket;
use retinue_protocol::Scope;
use retinue_team::Cast;
use serde::Deserialize;

use crate::scheduler::touch;

const MOST_TASKS: usize = 256;
const MOST_TASK_CHARACTERS: usize = 50_000;

/// The first role goes before the second.
const STANDING_ORDERS: [(&str, &str); 4] = [
    ("designer", "document-engineer"),
    ("designer", "developer"),
    ("researcher", "writer"),
    ("writer", "voice-artist"),
];

#[derive(Deserialize)]
pub(crate) struct Delegation {
    tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    task: String,
    role: Option<String>,
    id: Option<Label>,
    after: Option<Vec<Label>>,
    background: Option<bool>,
    read_only: Option<bool>,
    scope: Option<String>,
    reads: Option<Vec<String>>,
    writes: Option<Vec<String>>,
}

/// Models write ids as numbers as often as strings.
#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Text(String),
    Number(i64),
}

impl Label {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// Blocking, since paths are resolved from `base`. The error is for the assistant.
pub(crate) fn plan(delegation: Delegation, cast: &Cast, base: &Path) -> Result<Vec<NewTicket>, String> {
    let tasks = delegation.tasks;
    if !(1..=MOST_TASKS).contains(&tasks.len()) {
        return Err(format!("A plan holds 1 to {MOST_TASKS} tasks, and this one has {}.", tasks.len()));
    }
    let ids: Vec<String> = tasks.iter().map(|task| task.id.as_ref().map(Label::text).unwrap_or_default()).collect();
    if let Some((_, id)) = ids.iter().enumerate().find(|(at, id)| !id.is_empty() && ids[..*at].contains(id)) {
        return Err(format!("Two tasks have the id \"{id}\"."));
    }
    let tickets = tasks.into_iter().enumerate().map(|(position, task)| {
        ticket(task, &ids, cast, base).map_err(|problem| format!("Task {}: {problem}", position + 1))
    });
    let mut tickets = tickets.collect::<Result<Vec<_>, _>>()?;
    if let Some(position) = (0..tickets.len()).find(|position| follows(&tickets, *position, *position)) {
        return Err(format!("`after` makes a cycle through \"{}\".", ids[position]));
    }
    add_design_step(&mut tickets, cast);
    add_implied_order(&mut tickets);
    Ok(tickets)
}

fn ticket(task: Task, ids: &[String], cast: &Cast, base: &Path) -> Result<NewTicket, String> {
    if task.task.trim().is_empty() || task.task.chars().count() > MOST_TASK_CHARACTERS {
        return Err(format!("`task` must say what to do, in at most {MOST_TASK_CHARACTERS} characters."));
    }
    let role = match task.role.as_deref().map(str::trim).filter(|role| !role.is_empty()) {
        None => None,
        Some(id) => Some(cast.role(&id.to_lowercase().replace(['_', ' '], "-")).ok_or_else(|| {
            let known: Vec<&str> = cast.roles().iter().map(|role| role.id.as_str()).collect();
            format!("there is no role \"{id}\". The roles are {}. Or leave `role` out.", known.join(", "))
        })?),
    };
    let asked = match task.scope.as_deref().map(|scope| scope.trim().to_lowercase().replace(['-', ' '], "_")).as_deref()
    {
        None | Some("") => None,
        Some("advise") => Some(Scope::Advise),
        Some("change") => Some(Scope::Change),
        Some("pull_request") => Some(Scope::PullRequest),
        Some(other) => return Err(format!("`scope` is advise, change or pull_request, not \"{other}\".")),
    };
    let read_only = task.read_only.or(role.map(|role| role.read_only)).unwrap_or(false);
    let scope = if read_only { Scope::Advise } else { asked.unwrap_or(Scope::Change) };
    let resolve = |paths: Option<Vec<String>>| -> Result<Vec<PathBuf>, String> {
        let resolved = |path: &String| retinue_tools::resolve(base, path).map_err(|error| format!("{path}: {error}"));
        paths.iter().flatten().map(resolved).collect()
    };
    let position_of = |label: &Label| {
        let id = label.text();
        let found = ids.iter().position(|other| !other.is_empty() && *other == id);
        found.ok_or_else(|| format!("`after` names \"{id}\", which is not the `id` of a task in this call."))
    };
    let mut after = task.after.iter().flatten().map(position_of).collect::<Result<Vec<_>, _>>()?;
    after.sort_unstable();
    after.dedup();
    Ok(NewTicket {
        background: task.background.or(role.map(|role| role.background)).unwrap_or(false),
        reads: resolve(task.reads)?,
        writes: if scope == Scope::Advise { Vec::new() } else { resolve(task.writes)? },
        after,
        ..NewTicket::new(role.map(|role| role.id.clone()), task.task, scope)
    })
}

/// Whether `later` comes after `earlier`, directly or through others.
fn follows(tickets: &[NewTicket], later: usize, earlier: usize) -> bool {
    let mut seen = vec![false; tickets.len()];
    let mut next = tickets[later].after.clone();
    while let Some(position) = next.pop() {
        if !std::mem::replace(&mut seen[position], true) {
            next.extend(&tickets[position].after);
        }
    }
    seen[earlier]
}

/// A new deck with no theme in sight gets a designer, whom the standing orders then put first.
fn add_design_step(tickets: &mut Vec<NewTicket>, cast: &Cast) {
    let mentions_theme = |text: &str| text.to_lowercase().contains("theme") || text.contains("主题");
    let is_deck = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pptx"));
    let has_designer = tickets.iter().any(|ticket| ticket.role.as_deref() == Some("designer"));
    let plain_deck = tickets.iter().find_map(|ticket| {
        let has_theme = mentions_theme(&ticket.task)
            || ticket.reads.iter().any(|path| is_deck(path) || mentions_theme(&path.to_string_lossy()));
        let deck = ticket.writes.iter().find(|path| is_deck(path) && !path.exists())?;
        (ticket.role.as_deref() == Some("document-engineer") && !has_theme).then_some((ticket, deck))
    });
    if let (Some((maker, deck)), false, Some(designer)) = (plain_deck, has_designer, cast.role("designer")) {
        let theme = deck.with_extension("theme.json");
        let task =
            format!("Design the theme for this deck, and save it as {}. The deck: {}", theme.display(), maker.task);
        let step = NewTicket::new(Some(designer.id.clone()), task, Scope::Change);
        tickets.push(NewTicket { background: maker.background, writes: vec![theme], ..step });
    }
}

/// Adds the links that `reads` and the standing orders imply, except where `after` says otherwise.
fn add_implied_order(tickets: &mut [NewTicket]) {
    let link = |tickets: &mut [NewTicket], later: usize, earlier: usize| {
        if !tickets[later].after.contains(&earlier) && !follows(tickets, earlier, later) {
            tickets[later].after.push(earlier);
        }
    };
    for later in 0..tickets.len() {
        for earlier in 0..later {
            if touch(&tickets[later].reads, &tickets[earlier].writes) {
                link(tickets, later, earlier);
            }
        }
    }
    for (first, second) in STANDING_ORDERS {
        let with_role = |role| (0..tickets.len()).filter(|at| tickets[*at].role.as_deref() == Some(role)).collect();
        let (firsts, seconds): (Vec<usize>, Vec<usize>) = (with_role(first), with_role(second));
        for later in seconds {
            // One that names its own researcher, say, need not wait for the others.
            if !firsts.iter().any(|earlier| tickets[later].after.contains(earlier)) {
                firsts.iter().for_each(|earlier| link(tickets, later, *earlier));
            }
        }
    }
}
