//! The analyst's and the quant's tools. They check paths here, and compute in `retinue-tables`.

use async_trait::async_trait;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, extension, parse};
use serde_json::{Map, Value, json};

use crate::deliver::{Draft, destination, digest, saved, schema};

/// How to read a file. Only `sheet` is offered up front: an error names any other when it is needed.
const READING: [&str; 5] = ["path", "sheet", "header_row", "decimal", "date_order"];
const PICTURES: &[&str] = &["png", "svg"];

#[derive(Clone, Copy, PartialEq)]
pub enum TableTool {
    Query,
    Profile,
    Chart,
    Indicators,
    Backtest,
    Candles,
}

impl TableTool {
    pub const ALL: [Self; 6] =
        [Self::Query, Self::Profile, Self::Chart, Self::Indicators, Self::Backtest, Self::Candles];

    fn job(self) -> &'static str {
        ["query", "profile", "chart", "indicators", "backtest", "candles"][self as usize]
    }

    /// The kinds of file that it makes. A picture is always made; a table only when `output` is given.
    fn makes(self) -> &'static [&'static str] {
        match self {
            Self::Chart | Self::Backtest | Self::Candles => PICTURES,
            Self::Query | Self::Profile | Self::Indicators => &["csv"],
        }
    }
}

#[async_trait]
impl Tool for TableTool {
    fn spec(&self) -> ToolSpec {
        let (text, number, flag) = (json!({"type": "string"}), json!({"type": "number"}), json!({"type": "boolean"}));
        let texts = json!({"type": "array", "items": text});
        let (name, description, properties, required): (_, _, _, &[&str]) = match self {
            Self::Query => (
                "query_table",
                "Run one SQLite SELECT on a CSV or Excel file; the table is `data`. Returns CSV. Dates read as YYYY-MM-DD; / divides exactly. \
                 To join, name more files in `tables` ({name: path}); sheets go by their names. `output` saves all rows as a CSV file.",
                json!({"path": text, "sql": text, "sheet": text, "tables": {"type": "object"}, "output": text}),
                &["path", "sql"],
            ),
            Self::Profile => (
                "profile_table",
                "A table's columns with their types, gaps, ranges and commonest values.",
                json!({"path": text, "sheet": text}),
                &["path"],
            ),
            Self::Chart => (
                "draw_chart",
                "Draw a PNG chart from `path` and `sql` (first column: categories; the rest: series), or from `categories` and `series`. \
                 `prefix` and `suffix` are units, such as $ and %.",
                json!({
                    "kind": {"enum": ["column", "bar", "line", "area", "pie", "doughnut", "scatter"], "type": "string"},
                    "title": text, "subtitle": text, "path": text, "sql": text, "categories": texts,
                    "series": {"type": "array", "items": schema(json!({"name": text, "values": {"type": "array", "items": number}}), &["values"])},
                    "stacked": flag, "prefix": text, "suffix": text, "theme": text, "output": text,
                }),
                &[],
            ),
            Self::Indicators => (
                "indicators",
                "Compute on a price file: sma(n), ema(n), rsi(n), macd, bollinger, atr(n), stochastic, obv. Shows the `last` bars; `output` saves all as CSV.",
                json!({"path": text, "indicators": texts, "last": {"type": "integer"}, "from": text, "to": text, "output": text}),
                &["path", "indicators"],
            ),
            Self::Backtest => (
                "backtest",
                "Test a long-only rule such as \"sma(20) > sma(50) and rsi(14) < 70\" against buy and hold, with costs, and chart it. \
                 With no `exit` it sells when `enter` is false.",
                json!({"path": text, "enter": text, "exit": text, "fee_bps": number, "slippage_bps": number, "from": text, "to": text, "title": text}),
                &["path", "enter"],
            ),
            Self::Candles => (
                "draw_prices",
                "Draw a candlestick PNG of a price file, with volume and indicators.",
                json!({"path": text, "indicators": texts, "title": text, "from": text, "to": text, "output": text}),
                &["path"],
            ),
        };
        ToolSpec::new(name, description, schema(properties, required))
    }

    fn effect(&self) -> Effect {
        if *self == Self::Profile { Effect::Reads } else { Effect::Journaled }
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let mut request: Map<String, Value> = parse(arguments)?;
        // Models fill the arguments that they do not need with blanks.
        request.retain(|_, value| !value.is_null() && *value != "");
        self.refuse_unknown(&request)?;
        let output = match request.remove("output") {
            Some(output) => Some(destination(cx, text("output", &output)?, self.makes())?),
            None => (self.makes() == PICTURES)
                .then(|| format!("{}/{}-{}.png", cx.dir.display(), self.job(), &digest(&request)[..6])),
        };
        check_paths(cx, &mut request).await?;
        if *self == Self::Chart {
            request = chart_job(request)?;
        }
        let Some(output) = output else {
            return Ok(cx.bounded(retinue_offload::run(Program::Tables, self.job(), &request).await?).await);
        };
        let draft = Draft::new(cx, &extension(&output)).await?;
        request.insert("output".into(), draft.0.to_string_lossy().into());
        let result: String = retinue_offload::run(Program::Tables, self.job(), &request).await?;
        let path = cx.files.write(&output, draft.bytes().await?).await?;
        Ok(cx.bounded(format!("{}\n{result}", saved(&path))).await)
    }
}

/// The columns, rows and remarks that a sheet takes from a file: all of it, or the result of a query.
pub(crate) async fn sheet_from(cx: &Context, from: Value) -> Result<(Value, Value, String), ToolError> {
    let mut request = match from {
        Value::Object(query) => query,
        path => Map::from_iter([("path".to_owned(), path)]),
    };
    request.entry("sql").or_insert("SELECT * FROM data".into());
    TableTool::Query.refuse_unknown(&request)?;
    check_paths(cx, &mut request).await?;
    let answer: String = retinue_offload::run(Program::Tables, "rows", &request).await?;
    blocking(move || serde_json::from_str(&answer)).await.map_err(ToolError::failed)
}

impl TableTool {
    /// A misspelt argument would silently keep its default.
    fn refuse_unknown(self, request: &Map<String, Value>) -> Result<(), ToolError> {
        let further: &[&str] = match self {
            Self::Chart => &["type", "labels", "unit", "x_label", "y_label", "tables"],
            Self::Backtest => &["theme", "output"],
            Self::Candles => &["theme", "red_rises"],
            _ => &[],
        };
        let parameters = self.spec().parameters;
        let offered = parameters["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        let known: std::collections::BTreeSet<&str> = offered.chain(READING).chain(further.iter().copied()).collect();
        let mut required = parameters["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        match (
            request.keys().find(|name| !known.contains(name.as_str())),
            required.find(|name| !request.contains_key(*name)),
        ) {
            (Some(name), _) => Err(ToolError::Failed(format!(
                "There is no argument `{name}`. There are: {}.",
                Vec::from_iter(known).join(", ")
            ))),
            (_, Some(name)) => Err(ToolError::Failed(format!("The argument `{name}` is missing."))),
            _ => Ok(()),
        }
    }
}

fn text<'a>(name: &str, value: &'a Value) -> Result<&'a str, ToolError> {
    value.as_str().ok_or_else(|| ToolError::Failed(format!("The argument `{name}` must be a file's path.")))
}

/// Replaces every path in a request with its checked form. The child reads no other.
async fn check_paths(cx: &Context, request: &mut Map<String, Value>) -> Result<(), ToolError> {
    let mut paths = Vec::new();
    for (name, value) in request {
        match (name.as_str(), value) {
            ("path", path) => paths.push(("path", path)),
            // Without an extension it is a built-in theme's name.
            ("theme", theme) if theme.as_str().is_none_or(|name| std::path::Path::new(name).extension().is_some()) => {
                paths.push(("theme", theme))
            }
            ("tables", Value::Object(tables)) => {
                for table in tables.values_mut() {
                    if !table.is_object() {
                        *table = json!({"path": table.take()});
                    }
                    paths.push(("tables", &mut table["path"]));
                }
            }
            ("tables", _) => {
                return Err(ToolError::failed("`tables` maps names to paths, as in {\"staff\": \"staff.csv\"}."));
            }
            _ => {}
        }
    }
    for (name, path) in paths {
        *path = cx.files.readable(text(name, path)?).await?.to_string_lossy().into();
    }
    Ok(())
}

/// Sorts flat arguments into the chart and the query that fills it.
fn chart_job(mut chart: Map<String, Value>) -> Result<Map<String, Value>, ToolError> {
    let mut take = |names: &[&str]| names.iter().filter_map(|name| chart.remove_entry(*name)).collect::<Map<_, _>>();
    let (mut job, query) = (take(&["theme"]), take(&[&READING[..], &["sql", "tables"]].concat()));
    match (query.contains_key("path"), query.contains_key("sql")) {
        (true, true) => drop(job.insert("query".into(), query.into())),
        (false, false) => {}
        _ => return Err(ToolError::failed("`path` and `sql` go together.")),
    }
    job.insert("chart".into(), chart.into());
    Ok(job)
}
