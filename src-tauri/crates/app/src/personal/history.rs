//! Search over past conversations and reports, for her and for the window.

use std::time::Duration;

use async_trait::async_trait;
use retinue_engine::{AssistantTool, Engine, Extensions, TurnCall, tagged};
use retinue_protocol::{
    Event, TicketId,
    history::{HistoryHit, SearchHistory},
    message::ToolSpec,
};
use retinue_tools::{Effect, ToolError, parse, text::head};
use serde::Deserialize;
use serde_json::json;

use super::local_date;

const HITS_FOR_HER: usize = 12;
const REPORT_BYTES: usize = 4_000;
/// Indexing waits for this much quiet. A search indexes whatever is left first, so it misses nothing.
const QUIET: Duration = Duration::from_secs(5);

pub(super) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(Search);
    extensions
        .command(|engine, SearchHistory { query }| async move { Ok(engine.ledger.person().search(&query).await?) });
    extensions.service(index_when_quiet);
}

async fn index_when_quiet(engine: Engine) {
    let mut events = engine.subscribe();
    loop {
        while let Ok(Some(_)) = tokio::time::timeout(QUIET, events.recv()).await {}
        if let Err(error) = engine.ledger.index_history().await {
            tracing::warn!(%error, "the search index is behind");
        }
        loop {
            match events.recv().await.as_deref() {
                None => return,
                Some(Event::Reply(_) | Event::Line(_)) => break,
                Some(_) => {}
            }
        }
    }
}

struct Search;

fn describe(hit: &HistoryHit) -> String {
    let report = hit.ticket.as_ref().map(|ticket| format!(", report {ticket}")).unwrap_or_default();
    format!("{} ({}{report}): {}", local_date(hit.at), hit.who, hit.excerpt.concat())
}

#[async_trait]
impl AssistantTool for Search {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "search_history",
            "Search past conversations and reports, newest first. query: one to three keywords, all of which must \
             occur, or a report's id (t-…) to read it.",
            json!({"type": "object", "required": ["query"], "properties": {"query": {"type": "string"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            query: String,
        }
        let (Arguments { query }, ledger) = (parse(arguments)?, &call.engine.ledger);
        if let Ok(ticket) = ledger.reader().ticket(&TicketId::from(query.trim())).await {
            return Ok(tagged("earlier", &[], head(&ticket.report.unwrap_or_default(), REPORT_BYTES)));
        }
        let hits = ledger.assistant(call.conversation.id.clone()).search(&query).await?;
        if hits.is_empty() {
            return Ok("Nothing found. Try fewer or other words, with spaces between Chinese words.".into());
        }
        Ok(tagged("earlier", &[], &hits.iter().take(HITS_FOR_HER).map(describe).collect::<Vec<_>>().join("\n")))
    }
}
