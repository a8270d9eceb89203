//! Price histories from Twelve Data.

use async_trait::async_trait;
use reqwest::StatusCode;
use retinue_models::Keys;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::deliver::{saved, schema};
use crate::service::{Service, given};

const ADDRESS: &str = "https://api.twelvedata.com";
/// The most that the service gives in one reply.
const MAX_BARS: usize = 5000;

pub struct GetPrices(pub Keys);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    symbol: String,
    interval: Option<String>,
    from: Option<String>,
}

#[async_trait]
impl Tool for GetPrices {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Download prices to a CSV file. Symbols: AAPL, 600519:SSE, EUR/USD, BTC/USD. `interval`: 1day (default), 1week, 1h.";
        ToolSpec::new(
            "get_prices",
            description,
            schema(json!({"symbol": text, "interval": text, "from": text}), &["symbol"]),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let arguments: Arguments = parse(arguments)?;
        let (symbol, interval) = (arguments.symbol.trim(), given(&arguments.interval).unwrap_or("1day"));
        let is_short_code = |text: &str| {
            (1..=32).contains(&text.len())
                && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "./:-^&_ ".contains(letter))
        };
        if ![Some(symbol), Some(interval), given(&arguments.from)].into_iter().flatten().all(is_short_code) {
            return Err(ToolError::failed(
                "Give one ticker symbol such as AAPL, not a company's name, and `from` as 2024-01-31.",
            ));
        }
        let settings = cx.host.settings();
        let address = given(&settings.media.prices.base_url).unwrap_or(ADDRESS);
        let service = Service::at(cx, "Twelve Data", address, "time_series", (&self.0, "prices:twelvedata")).await?;
        let key = service.key.as_deref().ok_or_else(|| {
            ToolError::failed("No price service is set up. The person can add a free Twelve Data key in Settings, or give you a price file.")
        })?;
        let request = service.client.get(service.url.clone()).query(&[
            ("symbol", symbol),
            ("interval", interval),
            ("apikey", key),
        ]);
        let request = request
            .query(&[("outputsize", MAX_BARS)])
            .query(given(&arguments.from).map(|from| ("start_date", from)).as_slice());
        let body = service.send(request).await?;
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        if reply["status"] == "error" {
            let code = reply["code"].as_u64().and_then(|code| StatusCode::from_u16(code as u16).ok());
            return Err(service.refusal(code.unwrap_or(StatusCode::BAD_REQUEST), &body));
        }
        let mut rows: Vec<String> =
            reply["values"].as_array().into_iter().flatten().map(row).collect::<Option<_>>().unwrap_or_default();
        rows.sort_unstable();
        rows.dedup();
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            return Err(ToolError::Failed(format!("Twelve Data gave no readable prices for {symbol}.")));
        };

        let name = format!("{symbol}-{interval}").replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let header = "date,open,high,low,close,volume";
        let path = cx
            .files
            .write(&format!("{}/{name}.csv", cx.dir.display()), format!("{header}\n{}\n", rows.join("\n")).into_bytes())
            .await?;
        let about: Vec<_> =
            ["exchange", "currency", "type"].iter().filter_map(|field| reply["meta"][field].as_str()).collect();
        let cut =
            if rows.len() == MAX_BARS { " That is the service's limit, so earlier ones are missing." } else { "" };
        Ok(format!(
            "{}\n{} bars of {symbol} ({}).{cut} The first and the last:\n{header}\n{first}\n{last}\n",
            saved(&path),
            rows.len(),
            about.join(", ")
        ))
    }
}

/// Currencies have no volume.
fn row(bar: &Value) -> Option<String> {
    let date = bar["datetime"].as_str().filter(|date| {
        date.starts_with(char::is_numeric) && date.chars().all(|letter| "0123456789-: ".contains(letter))
    })?;
    let number = |field: &str| {
        bar[field]
            .as_str()
            .and_then(|text| text.parse().ok())
            .or(bar[field].as_f64())
            .map(|number: f64| number.to_string())
    };
    let prices = ["open", "high", "low", "close"].map(number).into_iter().collect::<Option<Vec<_>>>()?;
    Some(format!("{date},{},{}", prices.join(","), number("volume").unwrap_or_default()))
}
