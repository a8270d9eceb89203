//! What is known of a model: the dated table, then the person's corrections.

use std::sync::LazyLock;

use retinue_protocol::providers::ModelFacts;

use crate::{ModelInfo, Price, Tier, presets::Dialect};

const UNKNOWN_CONTEXT: u64 = 128_000;
/// What Ollama is told to allocate, and what other local servers are taken to have until they say otherwise.
const LOCAL_CONTEXT: u64 = 32_768;
/// Nearly every model accepts this cap.
const UNKNOWN_OUTPUT: u64 = 8_192;
const MIN_OUTPUT: u64 = 4_096;
const MAX_OUTPUT: u64 = 32_000;
/// The most that one reply may cost, so that eight sub-agents and the assistant can all reserve within the daily budget.
const REPLY_USD: f64 = 0.6;

struct Row {
    service: &'static str,
    name: String,
    context: u64,
    output: u64,
    price: Price,
    notes: Vec<&'static str>,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut service = "";
    let mut rows = Vec::new();
    for line in include_str!("catalog.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[') {
            Some(section) => service = section.trim_end_matches(']'),
            None => rows.push(Row::parse(service, line).expect("catalog.txt is well formed")),
        }
    }
    rows
});

impl Row {
    fn parse(service: &'static str, line: &'static str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let [name, context, most, input, output, cache_read, cache_write, notes @ ..] = &words[..] else { return None };
        let input = input.parse().ok()?;
        let tier = |note: &&str| {
            let (above, rates) = note.split_once(':')?;
            let (input, output) = rates.split_once('/')?;
            Some(Tier { above: above.parse().ok()?, input: input.parse().ok()?, output: output.parse().ok()? })
        };
        let price = Price {
            input,
            output: output.parse().ok()?,
            cache_read: cache_read.parse().unwrap_or(input),
            cache_write: cache_write.parse().unwrap_or(input),
            tiers: notes.iter().filter_map(tier).collect(),
        };
        let (context, output) = (context.parse().ok()?, most.parse().ok()?);
        Some(Self { service, name: plain(name), context, output, price, notes: notes.to_vec() })
    }

    fn find(model: &str) -> Option<&'static Self> {
        let name = plain(model);
        let is_date = |rest: &str| rest.len() >= 9 && rest.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        ROWS.iter().find(|row| name.strip_prefix(&row.name).is_some_and(|rest| rest.is_empty() || is_date(rest)))
    }
}

/// Routers write `anthropic/claude-opus-5.5` for `claude-opus-5-5`.
fn plain(model: &str) -> String {
    model.rsplit('/').next().unwrap_or(model).to_lowercase().replace('.', "-")
}

pub(crate) fn binds_thinking(model: &str) -> bool {
    Row::find(model).is_some_and(|row| row.notes.contains(&"binds"))
}

pub(crate) fn describe(dialect: Dialect, model: &str, facts: &ModelFacts) -> ModelInfo {
    // Ollama relays its `cloud` models to a paid service.
    let local = dialect.is_local() && !model.ends_with("cloud");
    let row = Row::find(model).filter(|_| !local);
    // A router passes the maker's price on, but one maker sells another's model at a price of its own.
    let sold_at_list = |row: &&Row| {
        matches!(dialect, Dialect::Plain | Dialect::OpenRouter)
            || row.service.eq_ignore_ascii_case(&format!("{dialect:?}"))
    };
    let listed = if local { Some(Price::FREE) } else { row.filter(sold_at_list).map(|row| row.price.clone()) };
    let price = corrected(listed, facts);

    let usual_context = row.map_or(if local { LOCAL_CONTEXT } else { UNKNOWN_CONTEXT }, |row| row.context);
    let context_tokens = facts.context_tokens.unwrap_or(usual_context);
    let affordable = price.as_ref().map_or(MAX_OUTPUT, |price| (REPLY_USD * 1e6 / price.output) as u64);
    let cap = row.map_or(UNKNOWN_OUTPUT, |row| row.output).min(affordable.clamp(MIN_OUTPUT, MAX_OUTPUT));
    ModelInfo {
        name: model.to_owned(),
        context_tokens,
        max_output_tokens: facts.max_output_tokens.unwrap_or(cap.min(context_tokens / 4)),
        // An unknown model is sent pictures until it refuses one.
        sees_images: facts.sees_images.unwrap_or(row.is_none_or(|row| row.notes.contains(&"sees"))),
        small: facts.small.unwrap_or(context_tokens <= 8_192),
        price,
    }
}

fn corrected(listed: Option<Price>, facts: &ModelFacts) -> Option<Price> {
    let mut price = listed;
    if facts.input_usd.or(facts.output_usd).is_some() {
        let input = facts.input_usd.or(price.as_ref().map(|price| price.input))?;
        let output = facts.output_usd.or(price.map(|price| price.output))?;
        price = Some(Price { input, output, cache_read: input, cache_write: input, tiers: Vec::new() });
    }
    price.map(|price| Price {
        cache_read: facts.cache_read_usd.unwrap_or(price.cache_read),
        cache_write: facts.cache_write_usd.unwrap_or(price.cache_write),
        ..price
    })
}

/// A negative price or an empty window would defeat the budgets.
pub(crate) fn check(facts: &ModelFacts) -> Result<(), &'static str> {
    let prices = [facts.input_usd, facts.output_usd, facts.cache_read_usd, facts.cache_write_usd];
    if prices.into_iter().flatten().any(|usd| !usd.is_finite() || usd < 0.0) {
        Err("a price must be zero or more")
    } else if facts.context_tokens.is_some_and(|tokens| tokens < 1_024) {
        Err("context_tokens must be at least 1024")
    } else if facts.max_output_tokens.is_some_and(|tokens| tokens < 16) {
        Err("max_output_tokens must be at least 16")
    } else {
        Ok(())
    }
}
