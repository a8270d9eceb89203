//! The search services: one request and one reply shape each.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode};
use retinue_numerals::is_unspaced;
use retinue_protocol::{
    Failure, FailureCode,
    research::{SearchService, SourceKind, WebSettings},
};
use serde_json::{Value, json};
use url::Url;

use super::WIKIPEDIA;
use crate::{address, archive::Record, download, shortened};

const RESULTS: usize = 8;
const LONGEST_EXCERPT: usize = 500;
const LARGEST_REPLY: usize = 4 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);

pub(super) fn name(service: SearchService) -> &'static str {
    match service {
        SearchService::Wikipedia => WIKIPEDIA,
        SearchService::TavilyTrial | SearchService::Tavily => "Tavily",
        SearchService::Brave => "Brave",
        SearchService::Bocha => "Bocha",
        SearchService::Searxng => "SearXNG",
    }
}

/// The name of its key in the keyring, if it needs one.
pub(super) fn key_name(service: SearchService) -> Option<String> {
    let needs_key = matches!(service, SearchService::Tavily | SearchService::Brave | SearchService::Bocha);
    needs_key.then(|| format!("search:{}", name(service).to_lowercase()))
}

fn base_url(service: SearchService, settings: &WebSettings, query: &str) -> Result<Url, Failure> {
    let usual = match service {
        SearchService::Wikipedia => "https://{lang}.wikipedia.org",
        SearchService::TavilyTrial | SearchService::Tavily => "https://api.tavily.com",
        SearchService::Brave => "https://api.search.brave.com",
        SearchService::Bocha => "https://api.bochaai.com",
        SearchService::Searxng => "",
    };
    let base = settings.search_urls.get(&service).map_or(usual, |base| base.trim()).replace("{lang}", language(query));
    let base = Url::parse(&base).ok().filter(|url| url.scheme().starts_with("http"));
    base.ok_or_else(|| {
        Failure::refused(format!(
            "{} needs an address that starts with http:// or https://. Enter it in Settings, under Web search.",
            name(service)
        ))
    })
}

/// Which Wikipedia to ask, as far as the script tells.
fn language(query: &str) -> &'static str {
    let has = |range: std::ops::RangeInclusive<char>| query.contains(|c| range.contains(&c));
    if has('\u{3040}'..='\u{30ff}') {
        "ja"
    } else if has('\u{ac00}'..='\u{d7af}') {
        "ko"
    } else if query.contains(is_unspaced) {
        "zh"
    } else {
        "en"
    }
}

fn below<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    // People paste the address of their instance's search page, too.
    url.set_path(base.path().trim_end_matches('/').trim_end_matches("/search"));
    url.set_query(None);
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    url
}

fn request(client: &Client, service: SearchService, base: &Url, key: &str, query: &str) -> RequestBuilder {
    let at = |path: &'static str| below(base, path.split('/'));
    let count = RESULTS.to_string();
    let tavily = || client.post(at("search")).json(&json!({"query": query, "max_results": RESULTS}));
    match service {
        SearchService::Wikipedia => {
            client.get(at("w/rest.php/v1/search/page")).query(&[("q", query), ("limit", &count)])
        }
        SearchService::TavilyTrial => tavily().header("X-Tavily-Access-Mode", "keyless"),
        SearchService::Tavily => tavily().bearer_auth(key),
        SearchService::Brave => client
            .get(at("res/v1/web/search"))
            .query(&[("q", query), ("count", &count)])
            .header("X-Subscription-Token", key)
            .header("Accept", "application/json"),
        SearchService::Bocha => client
            .post(at("v1/web-search"))
            .bearer_auth(key)
            .json(&json!({"query": query, "summary": true, "count": RESULTS})),
        SearchService::Searxng => client.get(at("search")).query(&[("q", query), ("format", "json")]),
    }
}

pub(super) async fn search(
    client: &Client,
    service: SearchService,
    settings: &WebSettings,
    key: &str,
    query: &str,
) -> Result<Vec<Record>, Failure> {
    let (base, name) = (base_url(service, settings, query)?, name(service));
    let unreachable = |why: String| Failure::new(FailureCode::Offline, format!("{name} could not be reached: {why}."));
    let sent = request(client, service, &base, key, query).timeout(TIME_LIMIT).send().await;
    let response = sent.map_err(|error| unreachable(retinue_models::http::cause(&error)))?;
    if !response.status().is_success() {
        return Err(refusal(service, response.status()));
    }
    let reply = download::body(response, LARGEST_REPLY).await.map_err(unreachable)?;
    let malformed =
        || Failure::new(FailureCode::Provider, format!("{name} answered with something other than search results."));
    let reply: Value = serde_json::from_slice(&reply).map_err(|_| malformed())?;
    let (list, title, excerpt) = match service {
        SearchService::Wikipedia => ("/pages", "title", ["excerpt", "description"]),
        SearchService::Brave => ("/web/results", "title", ["description"; 2]),
        SearchService::Bocha => ("/data/webPages/value", "name", ["summary", "snippet"]),
        _ => ("/results", "title", ["content"; 2]),
    };
    let results = match reply.pointer(list).and_then(Value::as_array) {
        Some(results) => results.as_slice(),
        // These two leave the list out when it is empty.
        None if service == SearchService::Brave || service == SearchService::Bocha && reply["data"].is_object() => &[],
        None => return Err(malformed()),
    };
    let has_markup = matches!(service, SearchService::Wikipedia | SearchService::Brave);
    let records = results.iter().filter_map(|result| {
        let url = match service {
            SearchService::Wikipedia => below(&base, std::iter::once("wiki").chain(result["key"].as_str()?.split('/'))),
            _ => address::parse(result["url"].as_str()?).ok()?,
        };
        let text = |field: &str| {
            result[field].as_str().map(|text| if has_markup { without_markup(text) } else { text.to_owned() })
        };
        let excerpt = excerpt.into_iter().filter_map(text).find(|text| !text.is_empty()).unwrap_or_default();
        let title = shortened(&text(title).unwrap_or_default(), 200);
        Some(Record::new(SourceKind::Excerpt, url, title, shortened(&excerpt, LONGEST_EXCERPT)))
    });
    Ok(records.take(RESULTS).collect())
}

/// The reply's body is left out, since a service may repeat the key in it.
fn refusal(service: SearchService, status: StatusCode) -> Failure {
    let (code, advice) = match (service, status.as_u16()) {
        (SearchService::Searxng, 403) => {
            (FailureCode::Provider, "Its settings.yml must list json under search.formats.")
        }
        (SearchService::TavilyTrial, 400..500) => (
            FailureCode::Busy,
            "The free trial's shared limit may be used up. Try later, or add a key in Settings, under Web search.",
        ),
        (SearchService::Bocha, 403) | (_, 402 | 432 | 433) => (
            FailureCode::OutOfCredit,
            "The plan or balance is used up. Top it up, or choose another service in Settings, under Web search.",
        ),
        (_, 401 | 403 | 422) if key_name(service).is_some() => {
            (FailureCode::BadKey, "It did not accept the key. Enter it again in Settings, under Web search.")
        }
        (_, 429 | 500..) => (FailureCode::Busy, "Try again in a moment."),
        _ => (FailureCode::Provider, "Check its address in Settings, under Web search."),
    };
    Failure::new(code, format!("{} answered {}. {advice}", name(service), status.as_u16()))
}

/// These services mark the matching words with tags, and escape the rest.
fn without_markup(html: &str) -> String {
    let mut pieces = html.split('<');
    let first = pieces.next().into_iter();
    let text: String = first.chain(pieces.map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text))).collect();
    html_escape::decode_html_entities(&text).into_owned()
}
