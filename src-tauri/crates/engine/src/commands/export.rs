//! A conversation as one Markdown file.

use std::fmt::Write;

use chrono::{DateTime, Local};
use retinue_protocol::{
    Failure,
    chat::{ExportConversation, LineKind},
};

use crate::{Engine, attempt::list, blocking};

pub(super) async fn export(
    engine: Engine,
    ExportConversation { conversation, path }: ExportConversation,
) -> Result<(), Failure> {
    let (reader, cast) = (engine.ledger.reader(), engine.roster.snapshot());
    let tickets = reader.tickets_of(&conversation).await?;
    let mut markdown = format!("# {}\n", reader.conversation(&conversation).await?.title);
    for line in reader.lines(&conversation, None, i64::MAX).await? {
        let time = DateTime::from_timestamp_millis(line.at).unwrap_or_default().with_timezone(&Local).format("%F %R");
        let speaker = match line.kind {
            LineKind::Person => "You",
            LineKind::Assistant => &cast.assistant().name.en,
            LineKind::Failure => "Retinue",
            LineKind::Plan => {
                for ticket in line.tickets.iter().filter_map(|id| tickets.iter().find(|ticket| ticket.id == *id)) {
                    let role = ticket.role.as_deref().and_then(|id| cast.role(id));
                    let title = role.map_or("Task", |role| &role.title.en);
                    _ = write!(markdown, "\n### {title}: {}\n\n{}\n", ticket.status.as_str(), ticket.task);
                    let report = ticket.report.iter().chain(ticket.failure.as_ref().map(|failure| &failure.message));
                    markdown.push('\n');
                    markdown.extend(report.flat_map(|text| text.lines()).map(|text| format!("> {text}\n")));
                    markdown.extend((!ticket.files.is_empty()).then(|| format!("\nFiles: {}\n", list(&ticket.files))));
                }
                continue;
            }
        };
        _ = write!(markdown, "\n## {speaker}, {time}\n\n{}\n", line.text);
        markdown.extend((!line.attachments.is_empty()).then(|| format!("\nAttached: {}\n", list(&line.attachments))));
    }
    let written = blocking(move || std::fs::write(&path, markdown).map_err(|error| (path, error))).await;
    written.map_err(|(path, error)| Failure::refused(format!("{} could not be written: {error}.", path.display())))
}
