//! Her queue, as one structured message.

use std::path::{Path, PathBuf};

use retinue_ledger::{Notice, NoticeBody};
use retinue_protocol::{
    chat::Line,
    message::Message,
    tickets::{Card, Pause, Status},
};

use crate::{
    Engine,
    attempt::{list, shorten},
    blocking, tagged,
};

/// Reports enter her context whole up to this length.
const REPORT_CHARACTERS: usize = 4_000;
const MOST_PICTURE_BYTES: u64 = 20 << 20;

/// What the person wrote among these notices, if anything.
pub(super) fn persons_words(notices: &[Notice]) -> Option<String> {
    let texts: Vec<&str> = messages(notices).map(|line| line.text.as_str()).collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

pub(super) fn messages(notices: &[Notice]) -> impl Iterator<Item = &Line> {
    notices.iter().filter_map(|notice| match &notice.body {
        NoticeBody::Message(line) => Some(line),
        _ => None,
    })
}

/// The notices about tickets and from Retinue, with results in the order that their tasks were given.
pub(super) fn render(notices: &[Notice]) -> Vec<String> {
    let (mut results, mut others) = (Vec::new(), Vec::new());
    for (position, notice) in notices.iter().enumerate() {
        match &notice.body {
            NoticeBody::Message(_) => {}
            NoticeBody::Ended(card) => results.push(card),
            NoticeBody::Progress { ticket, text } => {
                if !notices[position + 1..].iter().any(|later| later.body.ticket() == Some(ticket)) {
                    others.push(tagged(
                        "progress",
                        &[("task", ticket.as_str())],
                        &shorten(text, REPORT_CHARACTERS / 8),
                    ));
                }
            }
            NoticeBody::FollowedUp { ticket, text } => {
                let text = format!("The person wrote to this task from its card: {}", shorten(text, REPORT_CHARACTERS));
                others.push(tagged("notice", &[("task", ticket.as_str())], &text));
            }
            NoticeBody::Note(text) => others.push(tagged("notice", &[], text)),
        }
    }
    results.sort_by_key(|card| card.number);
    others.extend(results.into_iter().map(|card| result(card)));
    others
}

pub(super) fn result(card: &Card) -> String {
    let why = match (card.status, card.pause) {
        (Status::Aborted, _) => "The person stopped it, or a task that it followed.",
        (_, Some(Pause::Question)) => {
            "It asks the question below. Answer with message_task if you know; otherwise ask the person."
        }
        (_, Some(Pause::Unanswered)) => {
            "It is not finished: nobody answered its request for permission. Its card has Ask again."
        }
        (_, Some(Pause::Progress)) => "It is not finished: it stopped after a progress report.",
        (_, Some(_)) => "It is paused, not finished. The person can continue it from its card.",
        _ => card.failure.as_ref().map_or("", |failure| &failure.message),
    };
    let report = shorten(card.report.as_deref().unwrap_or_default(), REPORT_CHARACTERS);
    let files = if card.files.is_empty() { String::new() } else { format!("Files: {}", list(&card.files)) };
    let cost = format!("${:.2}", card.spend.usd);
    let mut attributes = vec![("task", card.ticket.as_str())];
    attributes.extend(card.role.as_deref().map(|role| ("role", role)));
    attributes.push(("status", card.status.as_str()));
    attributes.extend((card.spend.unpriced == 0 && card.spend.usd >= 0.005).then_some(("cost", cost.as_str())));
    let parts: Vec<&str> = [why, &report, &files].into_iter().filter(|part| !part.is_empty()).collect();
    tagged("result", &attributes, &parts.join("\n"))
}

/// Notices first, then the person's words, which stand bare. The hints come here and not in the cached prefix.
pub(super) async fn message(engine: &Engine, notices: &[Notice], briefings: Vec<String>) -> Message {
    let mut parts = render(notices);
    let mut images = Vec::new();
    if let Some(words) = persons_words(notices) {
        let attached: Vec<PathBuf> = messages(notices).flat_map(|line| line.attachments.clone()).collect();
        let cast = engine.roster.snapshot();
        let context = [
            ("Now", engine.local_time().format("%A %F %R %:z").to_string()),
            ("Attached", list(&attached)),
            ("Keywords suggest, if this needs a specialist", cast.suggest(&words).join(", ")),
        ];
        let facts = context.iter().filter(|(_, it)| !it.is_empty()).map(|(label, it)| format!("{label}: {it}"));
        let context: Vec<String> = facts.chain(briefings.into_iter().filter(|text| !text.is_empty())).collect();
        parts.extend([tagged("context", &[], &context.join("\n")), words]);
        for line in messages(notices).filter(|line| !line.attachments.is_empty()).cloned() {
            let folder = engine.conversation_dir(&line.conversation);
            images.extend(blocking(move || keep_pictures(&line, &folder)).await);
        }
    }
    Message::User { text: parts.join("\n\n"), images }
}

/// Copies attached pictures, since every later request must repeat the same bytes.
fn keep_pictures(line: &Line, folder: &Path) -> Vec<PathBuf> {
    let keep = |(position, path): (usize, &PathBuf)| {
        let extension = path.extension()?.to_str()?.to_lowercase();
        let is_picture = ["png", "jpg", "jpeg", "gif", "webp"].contains(&extension.as_str());
        let copy = folder.join(format!("picture-{}-{position}.{extension}", line.line));
        (is_picture && path.metadata().ok()?.len() <= MOST_PICTURE_BYTES).then_some(())?;
        let copied = std::fs::create_dir_all(folder).and_then(|()| std::fs::copy(path, &copy));
        copied.inspect_err(|error| tracing::warn!(%error, "an attached picture could not be kept")).ok().map(|_| copy)
    };
    line.attachments.iter().enumerate().filter_map(keep).collect()
}
