//! Making a reply fit to leave this computer: no local paths, no secrets, and no part too long.

use std::{path::Path, sync::LazyLock};

use regex::{Captures, Regex};

const REMOVED: &str = "[secret removed]";
/// The longest fence that is repeated across a split.
const FENCE_BYTES: usize = 40;

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
        r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abprs]-|hf_|AIza)[A-Za-z0-9_-]{20,}",
        r"(?-u:\b)A[KS]IA[A-Z0-9]{16}",
        r"(?-u:\b)eyJ[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]{10,}\.[A-Za-z0-9_-]+",
    ];
    Regex::new(&shapes.join("|")).expect("the shapes are valid")
});

/// Paths in `folders` become relative, and those under `private` shrink to their last name.
pub fn scrub(text: &str, folders: &[&Path], private: &[&Path], secret: &str) -> String {
    let text = if secret.is_empty() { text.to_owned() } else { text.replace(secret, REMOVED) };
    let text = SECRET.replace_all(&text, REMOVED);
    let mut roots: Vec<&Path> = [folders, private].concat();
    roots.retain(|root| root.parent().is_some());
    roots.sort_by_key(|root| std::cmp::Reverse(root.as_os_str().len()));
    let roots: Vec<String> = roots.iter().map(|root| regex::escape(&root.to_string_lossy())).collect();
    // A root counts only as a whole name, and not in the middle of a web address or a relative path.
    let path = format!(
        r#"(^|[^A-Za-z0-9_./~-]|file://)({})(?:[/\\]([^\s`'"<>()\[\]*,;，。；）]*)|([^A-Za-z0-9_-]|$))"#,
        roots.join("|")
    );
    let Some(path) = Regex::new(&path).ok().filter(|_| !roots.is_empty()) else { return text.into_owned() };
    let shorten = |found: &Captures| {
        let part = |index| found.get(index).map_or("", |part| part.as_str());
        let shown = match folders.contains(&Path::new(part(2))) {
            true => part(3),
            false => part(3).rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or_default(),
        };
        format!("{}{}{}", part(1).trim_end_matches("file://"), if shown.is_empty() { "…" } else { shown }, part(4))
    };
    path.replace_all(&text, shorten).into_owned()
}

/// Cuts at paragraphs, lines or words where it can. A code block that is cut is closed and opened again.
pub fn split(text: &str, most_bytes: usize) -> Vec<String> {
    let room = most_bytes - 2 * (FENCE_BYTES + 1);
    let (mut parts, mut rest, mut fence) = (Vec::new(), text, None::<&str>);
    while !rest.is_empty() {
        let head = &rest[..rest.floor_char_boundary(room)];
        let break_after = |mark: &&str| head.rfind(mark).filter(|at| *at > room / 2).map(|at| at + mark.len());
        let end = ["\n\n", "\n", "。", " "].iter().find_map(break_after).filter(|_| head.len() < rest.len());
        let piece;
        (piece, rest) = rest.split_at(end.unwrap_or(head.len()));
        let reopened = fence.map(|fence| format!("{fence}\n")).unwrap_or_default();
        for line in piece.lines().map(str::trim).filter(|line| line.starts_with("```") && line.len() <= FENCE_BYTES) {
            fence = match fence {
                None => Some(line),
                Some(open) => Some(open).filter(|open| line.len() < ticks(open).len() || ticks(line) != line),
            };
        }
        let closed = fence.filter(|_| !rest.is_empty()).map(|fence| format!("\n{}", ticks(fence))).unwrap_or_default();
        if !piece.trim().is_empty() {
            parts.push(format!("{reopened}{}{closed}", piece.trim_end()));
        }
    }
    parts
}

fn ticks(fence: &str) -> &str {
    &fence[..fence.len() - fence.trim_start_matches('`').len()]
}
