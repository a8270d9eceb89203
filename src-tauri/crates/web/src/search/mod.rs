//! `web_search`: the chosen service, with Wikipedia to fall back on, and the person's own folder.

mod folder;
mod services;
mod terms;

use async_trait::async_trait;
pub(crate) use folder::Converted;
use retinue_protocol::{Failure, FailureCode, message::ToolSpec, research::SearchService, settings::Settings};
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::json;
pub(crate) use terms::Terms;

use crate::{
    Purpose, Web,
    archive::{Archive, Record},
};

pub(crate) const WIKIPEDIA: &str = "Wikipedia";
pub(crate) const FOLDER: &str = "your folder";
/// The least that any of the services takes.
const LONGEST_QUERY: usize = 400;

pub(crate) struct Search(pub Web);

#[async_trait]
impl Tool for Search {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "web_search",
            "Search the web and the person's folder by keywords.",
            json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            query: String,
        }
        let query = parse::<Arguments>(arguments)?.query.trim().to_owned();
        if query.is_empty() || query.chars().count() > LONGEST_QUERY {
            return Err(ToolError::Failed(format!(
                "The query must be a few keywords, in 1 to {LONGEST_QUERY} characters."
            )));
        }
        let (web, files) = tokio::join!(self.on_the_web(cx, &query), folder::search(cx, &self.0.0.documents, &query));
        let Answer { service, mut records, mut notes } = web;
        if service.is_none() && files.as_ref().is_none_or(|found| found.records.is_empty()) {
            return Err(ToolError::Failed(format!(
                "{} Addresses that you know can still be read with fetch.",
                notes.join(" ")
            )));
        }
        let places: Vec<&str> = service.map(services::name).into_iter().chain(files.as_ref().map(|_| FOLDER)).collect();
        if service == Some(SearchService::Wikipedia) {
            notes.push("The rest of the web was not searched; say so when you report.".into());
        }
        if let Some(found) = files {
            records.extend(found.records);
            notes.extend(found.note);
        }
        let heading =
            format!("Searched {}. {}", places.join(" and ").replace(FOLDER, "the person's folder"), notes.join(" "));
        records.push(Record::search(&query, &places));
        let (numbers, mut records) =
            Archive::with(&cx.dir, move |archive| Ok((archive.add(&records)?, records))).await?;
        records.pop();
        Ok(listing(heading.trim_end(), &numbers, &records, cx.ticket.is_some()))
    }
}

fn listing(heading: &str, numbers: &[u32], records: &[Record], cites: bool) -> String {
    let Some(first) = numbers.first().filter(|_| !records.is_empty()) else {
        return format!("{heading}\n\nNothing was found. Try fewer or other words.");
    };
    let result = |(number, record): (&u32, &Record)| {
        let label = if cites { format!("S{number} ") } else { String::new() };
        format!("{label}{}\n{}\n{}", record.title, record.origin, record.text).trim_end().to_owned()
    };
    let advice = format!(
        "These are excerpts: open a page with fetch, or a file with read_file, before you rely on it. \
         In your report, follow each claim with its source's exact words, like this: [S{first}: \"quote\"]."
    );
    let parts = std::iter::once(heading.to_owned()).chain(numbers.iter().zip(records).map(result));
    parts.chain(cites.then_some(advice)).collect::<Vec<_>>().join("\n\n")
}

#[derive(Default)]
struct Answer {
    /// The one that answered.
    service: Option<SearchService>,
    records: Vec<Record>,
    /// Why others did not.
    notes: Vec<String>,
}

impl Search {
    async fn on_the_web(&self, cx: &Context, query: &str) -> Answer {
        let mut hold = self.0.0.hold.subscribe();
        while cx.host.settings().web.search.is_none() {
            let Some(until) = *hold.borrow_and_update() else { break };
            if tokio::time::timeout_at(until, hold.changed()).await.is_err() {
                break;
            }
        }
        let settings = cx.host.settings();
        let chosen = settings.web.search.filter(|service| *service != SearchService::Wikipedia);
        let mut answer = Answer::default();
        for service in chosen.into_iter().chain([SearchService::Wikipedia]) {
            match ask(&self.0, &settings, service, query).await {
                Ok(records) => return Answer { service: Some(service), records, ..answer },
                Err(failure) => answer.notes.push(failure.message),
            }
        }
        answer
    }
}

pub(crate) async fn ask(
    web: &Web,
    settings: &Settings,
    service: SearchService,
    query: &str,
) -> Result<Vec<Record>, Failure> {
    let missing = || {
        Failure::new(
            FailureCode::BadKey,
            format!("{} has no key. Enter one in Settings, under Web search.", services::name(service)),
        )
    };
    let key = match services::key_name(service) {
        Some(name) => web.0.keys.get(&name).await?.ok_or_else(missing)?,
        None => String::new(),
    };
    let client = web.client(Purpose::Search, settings).await?;
    let _turn = if service == SearchService::Wikipedia { Some(web.0.wikipedia.lock().await) } else { None };
    services::search(&client, service, &settings.web, &key, query).await
}
