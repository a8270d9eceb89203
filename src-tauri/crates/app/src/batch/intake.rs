//! From a request to a list of items and an estimate.

use std::{collections::HashMap, path::PathBuf};

use retinue_batch::{MOST_ITEM_BYTES, Name, Tally};
use retinue_engine::{Attempt, blocking};
use retinue_offload::Program;
use retinue_protocol::{
    batch::{BatchEstimate, BatchRequest},
    metering::Usage,
};
use retinue_tools::{Context, ToolError, disk};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const MOST_ITEMS: usize = 100_000;
/// A budget is this many times the estimate, which is rough.
const HEADROOM: u64 = 3;

/// A row's values, by column.
type Row = Vec<(String, String)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Planned {
    /// What the person knows it by.
    pub label: String,
    pub row: Row,
    /// The folder that its file is in, which its outputs go to, and the file's name there.
    pub file: Option<(PathBuf, Name)>,
    pub priority: usize,
    pub after: Vec<usize>,
    pub bytes: u64,
}

impl Planned {
    /// Three calls that each carry the prompt, two of them the input, and an output as long as the input.
    pub fn usage(&self) -> Usage {
        let content = self.bytes.min(400_000) / 3;
        Usage { input: 3 * 1_500 + 2 * content, output: 300 + content, ..Usage::default() }
    }

    /// The template with its blanks filled, in one pass so that a value is never taken for a blank.
    pub fn task(&self, template: &str) -> String {
        let file = self.file.as_ref().map(|(_, name)| ("file", name.as_str()));
        let values: Vec<(&str, &str)> =
            file.into_iter().chain(self.row.iter().map(|(column, value)| (&**column, &**value))).collect();
        let mut pieces = template.split('{');
        let (mut task, mut used) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
        for piece in pieces {
            let blank = piece.split_once('}').and_then(|(name, rest)| {
                Some((values.iter().find(|(column, _)| column.eq_ignore_ascii_case(name.trim()))?, rest))
            });
            match blank {
                Some(((column, value), rest)) => {
                    used.push(*column);
                    task.extend([*value, rest]);
                }
                None => task.extend(["{", piece]),
            }
        }
        let unused = values.iter().filter(|(column, value)| !used.contains(column) && !value.is_empty());
        unused.fold(task, |task, (column, value)| format!("{task}\n{column}: {value}"))
    }
}

pub(super) fn tally(items: &[Planned]) -> Result<Tally, ToolError> {
    let links = items.iter().map(|item| (item.priority, &item.after[..]));
    Tally::new(links)
        .map_err(|number| failed(format!("`after` makes a cycle, which holds up {}.", items[number].label)))
}

fn failed(why: impl Into<String>) -> ToolError {
    ToolError::Failed(why.into())
}

pub(super) async fn items(cx: &Context, request: &BatchRequest) -> Result<Vec<Planned>, ToolError> {
    let mut items = Vec::new();
    for (path, bytes) in cx.files.select_files(request.files.clone()).await? {
        let (folder, name) = locate(cx, path, bytes)?;
        let (label, file) = (name.as_str().to_owned(), Some((folder, name)));
        items.push(Planned { label, row: Row::new(), file, priority: 0, after: Vec::new(), bytes });
    }
    let rows = match request.table.as_deref().filter(|path| !path.is_empty()) {
        Some(table) => table_rows(cx, table).await?,
        None => request.rows.iter().map(given_row).collect(),
    };
    if !(1..=MOST_ITEMS).contains(&(items.len() + rows.len())) {
        return Err(failed(format!(
            "A batch holds 1 to {MOST_ITEMS} items, and this has {}.",
            items.len() + rows.len()
        )));
    }
    let mut ids = HashMap::new();
    for (number, row) in rows.iter().enumerate() {
        ids.entry(value(row, "id").to_owned()).and_modify(|only| *only = None).or_insert(Some(number));
    }
    for (number, row) in rows.into_iter().enumerate() {
        let item = row_item(cx, number, row, &ids).await;
        items.push(item.map_err(|error| failed(format!("Row {}: {error}", number + 1)))?);
    }
    tally(&items)?;
    Ok(items)
}

fn locate(cx: &Context, path: PathBuf, bytes: u64) -> Result<(PathBuf, Name), ToolError> {
    if bytes > MOST_ITEM_BYTES {
        return Err(failed(format!(
            "{} is larger than an item may be, {}.",
            path.display(),
            disk::size(MOST_ITEM_BYTES)
        )));
    }
    let folder =
        cx.grant.folders.iter().map(PathBuf::as_path).find(|folder| path.starts_with(folder)).or(path.parent());
    let located = folder.and_then(|folder| Some((folder.to_owned(), Name::of(&path, folder)?)));
    located.ok_or_else(|| failed(format!("The name of {} is not text.", path.display())))
}

fn value<'a>(row: &'a Row, wanted: &str) -> &'a str {
    row.iter().find(|(column, _)| column.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value.trim())
}

async fn row_item(
    cx: &Context,
    number: usize,
    mut row: Row,
    ids: &HashMap<String, Option<usize>>,
) -> Result<Planned, ToolError> {
    let mut after = Vec::new();
    for id in value(&row, "after").split([',', ';']).map(str::trim).filter(|id| !id.is_empty()) {
        after.push(
            ids.get(id)
                .copied()
                .flatten()
                .ok_or_else(|| failed(format!("`after` names {id}, which is not the id of one row.")))?,
        );
    }
    after.sort_unstable();
    after.dedup();
    // A column of that name may be the person's own, with words in it.
    let priority = value(&row, "priority").parse::<u16>().unwrap_or(0).into();
    let mut bytes = row.iter().map(|(_, value)| value.len() as u64).sum();
    let file = match value(&row, "file") {
        "" => None,
        named => {
            let [(path, size)] = &cx.files.select_files(vec![named.to_owned()]).await?[..] else {
                return Err(failed(format!("{named} names several files.")));
            };
            bytes += size;
            Some(locate(cx, path.clone(), *size)?)
        }
    };
    let first = [value(&row, "file"), value(&row, "id"), row.first().map_or("", |(_, value)| value)]
        .into_iter()
        .find(|it| !it.is_empty());
    let label = format!("{}: {}", number + 1, first.unwrap_or_default().chars().take(60).collect::<String>());
    row.retain(|(column, _)| !["file", "after"].contains(&&*column.to_lowercase()));
    Ok(Planned { label, row, file, priority, after, bytes })
}

fn given_row(row: &Map<String, Value>) -> Row {
    fn text(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }
    row.iter().map(|(column, value)| (column.clone(), text(value))).collect()
}

/// The table is read as the analyst reads it, so it may be saved in any of the ways that people save one.
async fn table_rows(cx: &Context, table: &str) -> Result<Vec<Row>, ToolError> {
    let (path, output) = (cx.files.readable(table).await?, cx.dir.join("rows.csv"));
    cx.ensure_dir().await?;
    let query = json!({"path": path, "sql": format!("SELECT * FROM data LIMIT {}", MOST_ITEMS + 1), "output": output});
    let _: String = retinue_offload::run(Program::Tables, "query", &query).await?;
    blocking(move || -> csv::Result<Vec<Row>> {
        let mut reader = csv::Reader::from_path(output)?;
        let columns: Vec<String> = reader.headers()?.iter().map(str::to_owned).collect();
        reader
            .records()
            .map(|record| Ok(columns.iter().cloned().zip(record?.iter().map(str::to_owned)).collect()))
            .collect()
    })
    .await
    .map_err(|error| failed(format!("{table} cannot be read: {error}")))
}

pub(super) fn estimate(attempt: &Attempt, items: &[Planned]) -> Result<BatchEstimate, ToolError> {
    let (ticket, settings) = (&attempt.ticket, attempt.engine.settings());
    let model = attempt.engine.model_for(ticket.role.as_deref().unwrap_or("task"))?;
    let tokens: u64 = items.iter().map(Planned::usage).map(|usage| usage.input + usage.output).sum();
    let usd = model.info().price.as_ref().map(|price| items.iter().map(|item| price.of(&item.usage())).sum::<f64>());
    Ok(BatchEstimate {
        task: ticket.task.clone(),
        count: items.len(),
        examples: items.iter().take(5).map(|item| item.label.clone()).collect(),
        changes_in: if ticket.grant().read_only() { Vec::new() } else { ticket.grant().folders.clone() },
        tokens,
        usd,
        budget_tokens: settings.budget.ticket_tokens.max(tokens * HEADROOM),
        budget_usd: settings.budget.ticket_usd.max(usd.unwrap_or(0.0) * HEADROOM as f64),
    })
}
