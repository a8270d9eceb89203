//! Search, fetch and the audit's checks, plugged in.

use std::{path::Path, sync::Arc};

use async_trait::async_trait;
use retinue_engine::{Auditor, Engine, Extensions};
use retinue_protocol::{
    Failure,
    research::{CitedReport, HoldSearch, ReadCitedReport, TestSearch},
};
use retinue_tools::{Context, Tool, ToolError};
use retinue_web::{Web, archive::Archive, audit};

pub fn install(extensions: &mut Extensions) {
    let web = Web::new(extensions.gateway.keys().clone());
    for tool in web.tools() {
        extensions.tool(tool.clone());
        extensions.lend_to_assistant(tool);
    }
    extensions.auditor(Checks);
    extensions.command(cited_report);
    let held = web.clone();
    extensions.command(move |_, HoldSearch { hold }| {
        held.hold_search(hold);
        async { Ok(()) }
    });
    extensions.command(move |engine: Engine, TestSearch { service }| {
        let web = web.clone();
        async move { web.test_search(&engine.settings(), service).await }
    });
}

/// A reviewer's citations lead to the archive that it audited.
async fn cited_report(engine: Engine, ReadCitedReport { ticket }: ReadCitedReport) -> Result<CitedReport, Failure> {
    let ticket = engine.ledger.reader().ticket(&ticket).await?;
    let dir = engine.ticket_dir(ticket.reviews.as_ref().unwrap_or(&ticket.id));
    let report = ticket.report.unwrap_or_default();
    Ok(Archive::with(&dir, move |archive| Ok(audit::cited_report(&archive.contents()?, &report))).await?)
}

struct Checks;

#[async_trait]
impl Auditor for Checks {
    async fn saw(&self, cx: &Context, tool: &str, arguments: &str, result: String) -> Result<String, ToolError> {
        retinue_web::archive_result(cx, tool, arguments, result).await
    }

    async fn check(&self, researcher_dir: &Path, report: &str) -> String {
        let report = report.to_owned();
        let findings = Archive::with(researcher_dir, move |archive| Ok(audit::findings(&archive.contents()?, &report)));
        findings.await.unwrap_or_else(|error| {
            format!("**Warning: the archive could not be read, so no citation was checked.** {error}")
        })
    }

    fn tools(&self, researcher_dir: &Path) -> Vec<Arc<dyn Tool>> {
        audit::reviewer_tools(researcher_dir)
    }

    fn unverified(&self, reply: &str, sources: &[&str]) -> Vec<String> {
        retinue_web::unverified(reply, sources)
    }
}
