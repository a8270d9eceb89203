//! Lets SQLite read a loaded table where it lies.
//!
//! It also takes over GROUP BY and ORDER BY on plain columns: a counting sort of row numbers is several times
//! faster than SQLite's sorter, which copies every row.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;

use rusqlite::types::ToSqlOutput;
use rusqlite::vtab::{Context, Filters, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Result, ffi};

use super::quote;
use crate::read::{Column, Kind, Table};

const READ_AHEAD: usize = 128;

pub fn register(connection: &Connection, name: &str, table: Arc<Table>) -> Result<()> {
    const MODULE: Module<Scan> = Module::eponymous_only_module();
    connection.create_module(name, &MODULE, Some(table))
}

/// The columns as CREATE TABLE lists them. Their types make `year = '2024'` and `code = 7` compare as meant.
pub fn declaration(table: &Table) -> String {
    let declare = |column: &Column| match column.kind {
        Kind::Number => format!("{} NUMERIC", quote(&column.name)),
        Kind::Truth => format!("{} TEXT COLLATE truth", quote(&column.name)),
        Kind::Date | Kind::Text => format!("{} TEXT", quote(&column.name)),
    };
    if table.columns.is_empty() {
        "unread".into()
    } else {
        table.columns.iter().map(declare).collect::<Vec<_>>().join(", ")
    }
}

#[repr(C)]
struct Scan {
    base: ffi::sqlite3_vtab,
    table: Arc<Table>,
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    table: &'a Table,
    order: Vec<u32>,
    is_sorted: bool,
    at: usize,
}

// SAFETY: `Scan` is `repr(C)` and starts with its `sqlite3_vtab`.
unsafe impl<'a> VTab<'a> for Scan {
    type Aux = Arc<Table>;
    type Cursor = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        table: Option<&Arc<Table>>,
        _: &[u8],
        _: &[u8],
        _: &[u8],
        _: &[&[u8]],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let table = table.expect("a scan is registered with its table").clone();
        let schema = CString::new(format!("CREATE TABLE x({})", declaration(&table)))?;
        Ok((Cow::Owned(schema), Self { base: ffi::sqlite3_vtab::default(), table }))
    }

    /// The plan is the sort keys: column numbers from 1, negative when descending.
    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let keys: Vec<c_int> =
            info.order_bys().map(|key| (key.column() + 1) * if key.is_order_by_desc() { -1 } else { 1 }).collect();
        if !keys.is_empty()
            && keys.iter().all(|key| (1..=self.table.columns.len()).contains(&(key.unsigned_abs() as usize)))
        {
            info.set_idx_str(&keys.iter().map(c_int::to_string).collect::<Vec<_>>().join(" "));
            info.set_order_by_consumed(true);
        }
        info.set_estimated_rows(self.table.rows as i64);
        info.set_estimated_cost(self.table.rows as f64);
        Ok(true)
    }

    fn open(&'a mut self) -> Result<Cursor<'a>> {
        Ok(Cursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            table: &self.table,
            order: Vec::new(),
            is_sorted: false,
            at: 0,
        })
    }
}

// SAFETY: `Cursor` is `repr(C)` and starts with its `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _: c_int, plan: Option<&str>, _: &Filters<'_>) -> Result<()> {
        (self.order, self.is_sorted, self.at) = ((0..self.table.rows as u32).collect(), plan.is_some(), 0);
        for key in plan.unwrap_or_default().split(' ').rev().filter_map(|key| key.parse::<c_int>().ok()) {
            let (mut ranks, count) = self.table.columns[key.unsigned_abs() as usize - 1].ranks();
            if key < 0 {
                ranks.iter_mut().for_each(|rank| *rank = count as u32 - 1 - *rank);
            }
            self.order = stably_sorted(&self.order, &ranks, count);
        }
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.at += 1;
        if self.is_sorted && self.at.is_multiple_of(READ_AHEAD) {
            let rows = &self.order[self.at..self.order.len().min(self.at + READ_AHEAD)];
            self.table.columns.iter().for_each(|column| column.warm(rows));
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        self.at >= self.order.len()
    }

    fn column(&self, context: &mut Context, index: c_int) -> Result<()> {
        let Some(column) = self.table.columns.get(index as usize) else { return Ok(()) };
        context.set_result(ToSqlOutput::Borrowed(column.get(self.order[self.at] as usize)))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(i64::from(self.order[self.at]) + 1)
    }
}

fn stably_sorted(rows: &[u32], ranks: &[u32], count: usize) -> Vec<u32> {
    let mut starts = vec![0u32; count + 1];
    ranks.iter().for_each(|rank| starts[*rank as usize + 1] += 1);
    (1..=count).for_each(|rank| starts[rank] += starts[rank - 1]);
    let mut sorted = vec![0; rows.len()];
    for row in rows {
        let start = &mut starts[ranks[*row as usize] as usize];
        sorted[*start as usize] = *row;
        *start += 1;
    }
    sorted
}
