//! One read-only SQLite query over tables in files.

mod functions;
mod scan;
mod tokens;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode};
use serde::Deserialize;
use tokens::Statement;

use crate::read::{Book, Need, Outline, Source, Table};

#[derive(Deserialize)]
pub struct Query {
    #[serde(flatten)]
    pub source: Source,
    /// Further tables, by the names that the query gives them.
    #[serde(default)]
    pub tables: BTreeMap<String, Source>,
    pub sql: String,
    /// Whether even a column that is only passed on must have one meaning, as when a sheet will compute with it.
    #[serde(skip)]
    pub is_strict: bool,
}

#[derive(Default)]
pub struct Answer {
    pub columns: Vec<String>,
    /// The first rows.
    pub rows: Vec<Vec<Value>>,
    pub total_rows: usize,
    pub remarks: Vec<String>,
}

impl Query {
    /// Keeps at most `keep` rows, and counts the rest.
    pub fn run(&self, keep: usize) -> Result<Answer> {
        let statement = Statement::new(&self.sql);
        let (mut answer, mut catalogue) = (Answer::default(), Vec::new());
        let outlines = self.outlines(&statement, &mut answer.remarks, &mut catalogue)?;
        // SQLite builds indexes for joins on its own tables only.
        let is_one_scan = outlines.iter().map(|(name, _)| statement.mentions_table(name)).sum::<usize>() == 1
            && !statement.has_word("join");
        let passed_on = if self.is_strict { Need::Computed } else { Need::Shown };
        let unnamed = if statement.takes_all_columns() { passed_on } else { Need::None };

        let mut connection = Connection::open_in_memory()?;
        connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF")?;
        functions::register(&connection)?;
        let mut totals = Vec::new();
        for (name, outline) in outlines {
            let columns: Vec<_> = outline.column_names().map(quote).collect();
            catalogue.push(format!("{} has the columns {}.", quote(&name), columns.join(", ")));
            let need = |column: &str| if statement.mentions_column(column) { Need::Computed } else { unnamed };
            let table = outline.load(need, |label| statement.has_text(label))?;
            answer.remarks.extend(table.remarks.iter().cloned());
            totals.extend(table.totals.iter().take(5).map(|(_, label)| format!("'{label}'")));
            attach(&connection, &name, table, is_one_scan)?;
        }
        restrict(&mut connection)?;
        fetch(&connection, &statement, keep, &mut answer).map_err(|error| explain(&error, &catalogue))?;
        if answer.total_rows == 0 && !totals.is_empty() {
            answer.remarks.push(format!(
                "Rows of totals ({}) are left out unless the query quotes their label.",
                totals.join(", ")
            ));
        }
        Ok(answer)
    }

    /// The tables that the query mentions: `data`, the further ones, and the workbook's sheets by their names.
    fn outlines(
        &self,
        statement: &Statement,
        remarks: &mut Vec<String>,
        catalogue: &mut Vec<String>,
    ) -> Result<Vec<(String, Outline)>> {
        ensure!(
            !self.tables.keys().any(|name| name.eq_ignore_ascii_case("data")),
            "The name `data` is taken by `path`"
        );
        let (mut book, mut outlines) = (Book::open(&self.source)?, Vec::new());
        let sheets = book.sheet_names();
        let mut names: Vec<&str> = ["data"].into_iter().chain(self.tables.keys().map(String::as_str)).collect();
        let shares_a_name = |sheet: &String, names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(sheet));
        let free_sheets: Vec<_> = sheets.iter().filter(|sheet| !shares_a_name(sheet, &names)).collect();
        if statement.mentions_table("data") > 0 {
            let outline = book.main_table()?;
            if sheets.len() > 1 && self.source.sheet.is_none() {
                remarks.push(format!("data is {}. The sheets are: {}.", outline.title, sheets.join(", ")));
            }
            outlines.push(("data".to_owned(), outline));
        }
        for (name, source) in self.tables.iter().filter(|(name, _)| statement.mentions_table(name) > 0) {
            let (decimal, date_order) =
                (source.decimal.or(self.source.decimal), source.date_order.or(self.source.date_order));
            outlines.push((name.clone(), Book::open(&Source { decimal, date_order, ..source.clone() })?.main_table()?));
        }
        for sheet in free_sheets {
            // A column may share its name with a sheet that is empty.
            outlines.extend(
                (statement.mentions_table(sheet) > 0)
                    .then(|| book.table(Some(sheet)).ok())
                    .flatten()
                    .map(|outline| (sheet.clone(), outline)),
            );
            names.push(sheet);
        }
        catalogue.push(format!("The tables are {}.", names.into_iter().map(quote).collect::<Vec<_>>().join(", ")));
        Ok(outlines)
    }
}

fn attach(connection: &Connection, name: &str, table: Table, in_place: bool) -> rusqlite::Result<()> {
    if table.columns.iter().any(|column| column.has_text()) {
        functions::register_strict_sums(connection)?;
    }
    if in_place {
        return scan::register(connection, name, Arc::new(table));
    }
    let (columns, scan) = (scan::declaration(&table), format!("{name} as read"));
    scan::register(connection, &scan, Arc::new(table))?;
    connection.execute_batch(&format!(
        "CREATE TABLE {0}({columns}); INSERT INTO {0} SELECT * FROM {1}",
        quote(name),
        quote(&scan)
    ))
}

/// From here on the connection can only select: it opens no file and changes nothing.
fn restrict(connection: &mut Connection) -> rusqlite::Result<()> {
    // Otherwise a misspelt "column" would silently be taken for a string.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, 16 << 20)?;
    connection.authorizer(Some(|context: AuthContext| match context.action {
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        // Declaring a virtual table's columns passes through here.
        AuthAction::Update { table_name: "sqlite_master", .. } => Authorization::Ignore,
        _ => Authorization::Deny,
    }))
}

fn fetch(connection: &Connection, statement: &Statement, keep: usize, answer: &mut Answer) -> Result<()> {
    let mut prepared = connection.prepare(&statement.sql)?;
    if !prepared.readonly() || prepared.column_count() == 0 {
        bail!(ONLY_SELECT);
    }
    answer.columns = prepared.column_names().map(Statement::as_written).collect();
    let mut rows = prepared.raw_query();
    while let Some(row) = rows.next()? {
        if answer.total_rows < keep {
            let own = |index| match row.get_ref_unwrap(index) {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(number) => Value::Integer(number),
                ValueRef::Real(number) => Value::Real(number),
                ValueRef::Text(text) | ValueRef::Blob(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            };
            answer.rows.push((0..answer.columns.len()).map(own).collect());
        }
        answer.total_rows += 1;
    }
    Ok(())
}

const ONLY_SELECT: &str = "Only one SELECT statement can run here. The files are never changed";

fn explain(error: &anyhow::Error, catalogue: &[String]) -> anyhow::Error {
    let message = match error.downcast_ref() {
        Some(rusqlite::Error::MultipleStatement) => ONLY_SELECT.to_owned(),
        Some(error) if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => {
            ONLY_SELECT.to_owned()
        }
        Some(rusqlite::Error::SqlInputError { msg, .. }) => msg.clone(),
        _ => error.to_string(),
    };
    if message.starts_with("no such function") || message.contains("syntax error") {
        anyhow!(
            "{message}. The dialect is SQLite. Put names that hold spaces or symbols in double quotes. {}",
            catalogue.join(" ")
        )
    } else if message.starts_with("no such") {
        anyhow!("{message}. {} If those are from the wrong row, pass header_row.", catalogue.join(" "))
    } else {
        anyhow!(message)
    }
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
