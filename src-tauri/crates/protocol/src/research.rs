//! Web search, and the citations in a report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Millis, TicketId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SearchService {
    Wikipedia,
    /// Tavily with no key, under a limit that all its trial users share.
    TavilyTrial,
    Tavily,
    Brave,
    Bocha,
    Searxng,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// Private hosts that `fetch` may reach, on any port.
    pub allow_hosts: Vec<String>,
    /// `None` until the person has chosen, which searches as `wikipedia` does.
    pub search: Option<SearchService>,
    /// Where a service is, if not at its usual address. SearXNG has no usual one.
    pub search_urls: BTreeMap<SearchService, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Page,
    File,
    /// What one of the person's tools returned.
    Tool,
    /// The few lines that a search showed.
    Excerpt,
}

/// What code found when it looked a citation up in the archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CitationVerdict {
    Verified,
    /// The source is archived, and the quotation is not in it.
    NotInSource,
    /// No such source is archived.
    NeverRead,
    /// The source is archived, and the citation quotes nothing.
    NoQuotation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CitedSource {
    pub number: u32,
    pub kind: SourceKind,
    pub title: String,
    /// Its address, path or tool call.
    pub origin: String,
    pub read_at: Millis,
}

/// A stretch of an archived source, with the text around it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Passage {
    pub before: String,
    pub text: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Citation {
    /// The source as the report names it: `S3`, or an address.
    pub name: String,
    pub quotation: Option<String>,
    pub verdict: CitationVerdict,
    pub source: Option<CitedSource>,
    /// Where the quotation is or, if it is not there, what comes closest.
    pub passage: Option<Passage>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CitedReport {
    /// The report, with citation `i` replaced by U+E000, `i` in decimal and U+E001.
    pub text: String,
    pub citations: Vec<Citation>,
}

commands! {
    /// A ticket's report, with each citation looked up in its archive.
    "cited_report" ReadCitedReport { ticket: TicketId } -> CitedReport;
    /// Searches wait while the person chooses a service: until `hold` is false, or for 30 s from the last hold.
    "hold_search" HoldSearch { hold: bool } -> ();
    /// Makes one search, and fails as a real one would. Returns the number of results.
    "test_search" TestSearch { service: SearchService } -> u32;
}
