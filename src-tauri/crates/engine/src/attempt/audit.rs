//! The research audit: code, not a prompt, has each of a researcher's reports reviewed on a card of its own.

use retinue_agent::{Halt, clip};
use retinue_ledger::Report;
use retinue_protocol::tickets::Status;
use retinue_team::REVIEWER;

use super::{Attempt, halt, toolbox::Toolbox};
use crate::{Auditor, tagged};

pub(super) const RESEARCHER: &str = "researcher";
const HEADING: &str = "\n\n---\n\n## Audit\n\n";

const INSTRUCTIONS: &str = "Compare it, claim by claim, with the archived sources. Look above all for a plausible \
    link between two sources that neither makes. Search for nothing new. Then report done, in the report's language, \
    with these parts in this order: Confidence (high, medium or low, and why), Problems, Omissions, Confirmed.";

pub(super) fn auditor_of(attempt: &Attempt) -> Option<&dyn Auditor> {
    attempt.engine.extensions.auditor.as_deref().filter(|_| attempt.ticket.role.as_deref() == Some(RESEARCHER))
}

/// If this attempt is an audit: its tools and its brief.
pub(super) fn assignment(attempt: &Attempt) -> Option<(Toolbox, String)> {
    let (researcher, job) = attempt.ticket.reviews.as_ref().zip(attempt.ticket.job.as_ref())?;
    let auditor = attempt.engine.extensions.auditor.as_ref();
    let tools = auditor.map(|auditor| auditor.tools(&attempt.engine.ticket_dir(researcher)));
    Some((Toolbox::of(tools.unwrap_or_default()), job.data.as_str()?.to_owned()))
}

/// Has a researcher's report audited, and waits. However the audit ends, the report arrives.
pub(super) async fn append_to(report: &mut Report, attempt: &Attempt) -> Result<(), Halt> {
    let Some(auditor) = auditor_of(attempt) else { return Ok(()) };
    let (engine, ticket) = (&attempt.engine, &attempt.ticket);
    // The heading is how readers find the audit, so the researcher cannot write one of its own.
    report.text = report.text.replace(HEADING, "\n\n");
    let findings = auditor.check(&attempt.cx.dir, &report.text).await;
    let brief = format!(
        "Audit this research report. {INSTRUCTIONS}\n\nThe researcher's task:\n{}\n\n{}\n\nWhat code found in its citations:\n{findings}",
        tagged("request", &[], &ticket.task),
        tagged("report", &[], &report.text),
    );
    let task = "Check the report against its sources".to_owned();
    let review = attempt.worker.open_review(REVIEWER.into(), task, brief.into()).await.map_err(halt)?;
    engine.show_step(&ticket.id, None);
    engine.until(|board| !board.is_advancing(&review.id)).await;

    let review = engine.ledger.reader().ticket(&review.id).await.map_err(halt)?;
    let verdict = match review.status {
        Status::Done => review.report.unwrap_or_default().replace(HEADING, "\n\n"),
        Status::Aborted => "**Warning: the review was stopped, so the claims above have not been checked.**".to_owned(),
        _ => format!(
            "**Warning: the review failed, so the claims above have not been checked.** {}",
            review.failure.map(|failure| failure.message).or(review.report).unwrap_or_default()
        ),
    };
    // The list of sources goes last, so that shortening keeps the problems and the verdict.
    let (problems, sources) = findings.split_at(findings.find("\n\n### ").unwrap_or(findings.len()));
    report.text += &format!("{HEADING}{}\n\n{verdict}{sources}", problems.trim());
    Ok(())
}

/// A report cut to about `most` characters. An audit keeps its start, where problems and confidence stand.
pub(crate) fn shorten(report: &str, most: usize) -> String {
    match report.rsplit_once(HEADING).filter(|_| report.chars().count() > most) {
        None => clip(report, most).into(),
        Some((body, audit)) => {
            let audit: String = audit.chars().take(most.saturating_sub(body.chars().count()).max(most / 2)).collect();
            format!("{}{HEADING}{audit}", clip(body, most - audit.chars().count()))
        }
    }
}
