//! Reading and changing `config.toml`. A change keeps the rest of the file as the person wrote it.

use std::{io::Write, path::Path};

use retinue_protocol::{Failure, settings::Settings};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

const FILE: &str = "config.toml";
const MOST_PARALLEL: usize = 256;
const MOST_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

fn read(home: &Path) -> Result<String, Failure> {
    match std::fs::read_to_string(home.join(FILE)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        result => result.map_err(|error| unusable(home, error)),
    }
}

fn unusable(home: &Path, problem: impl std::fmt::Display) -> Failure {
    Failure::refused(format!("{} cannot be used: {problem}", home.join(FILE).display()))
}

fn parse(text: &str) -> Result<Settings, String> {
    let settings: Settings = toml::from_str(text).map_err(|error| error.to_string())?;
    let (agents, budget) = (&settings.agents, &settings.budget);
    if !(1..=MOST_PARALLEL).contains(&agents.max_parallel) {
        return Err(format!("agents.max_parallel must be from 1 to {MOST_PARALLEL}."));
    }
    for (name, value, most) in [
        ("agents.foreground_seconds", agents.foreground_seconds, MOST_SECONDS),
        ("agents.stall_seconds", agents.stall_seconds, MOST_SECONDS),
        ("permissions.timeout_seconds", settings.permissions.timeout_seconds, MOST_SECONDS),
        ("budget.ticket_usd", budget.ticket_usd, 1e6),
        ("budget.daily_usd", budget.daily_usd, 1e6),
    ] {
        if !(0.0..=most).contains(&value) {
            return Err(format!("{name} must be from 0 to {most}."));
        }
    }
    Ok(settings)
}

pub(crate) fn load(home: &Path) -> Result<Settings, Failure> {
    parse(&read(home)?).map_err(|problem| unusable(home, problem))
}

/// Sets one value, or removes it if `value` is null. A change that would not load is not written.
pub(crate) fn set(home: &Path, path: &[String], value: Value) -> Result<Settings, Failure> {
    let mut document: DocumentMut = read(home)?.parse().map_err(|error| unusable(home, error))?;
    let (name, sections) = path.split_last().ok_or_else(|| Failure::refused("Name the setting to change."))?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for section in sections {
        let mut empty = Table::new();
        empty.set_implicit(true);
        let item = table.entry(section).or_insert(Item::Table(empty));
        table = item.as_table_like_mut().ok_or_else(|| Failure::refused(format!("{section} is not a section.")))?;
    }
    if value.is_null() {
        table.remove(name);
    } else {
        let written = toml::Value::try_from(without_nulls(value)).map_err(Failure::refused)?.to_string();
        let mut new: toml_edit::Value = written.parse().map_err(Failure::internal)?;
        let item = table.entry(name).or_insert(Item::None);
        if let Some(old) = item.as_value() {
            *new.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(new);
    }
    let text = document.to_string();
    let settings = parse(&text).map_err(Failure::refused)?;
    let mut file = tempfile::NamedTempFile::new_in(home)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(home.join(FILE)).map_err(|error| error.error)?;
    Ok(settings)
}

/// TOML has no null: a field that is null is simply left out.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name, without_nulls(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        plain => plain,
    }
}
