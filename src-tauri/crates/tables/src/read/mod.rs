//! Reads a table from a file as people really save it.
//!
//! Invariant: which rows are data does not depend on which columns are asked for.

mod column;
mod date;
mod grid;
mod header;
mod number;
mod totals;
mod workbook;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use column::{Cells, Habits};
pub use column::{Column, Kind, excerpt};
use grid::{Grid, NO_SEPARATOR};
use header::Header;
pub use number::round_off;
use parking_lot::Mutex;
use serde::Deserialize;
use totals::Suspect;
use workbook::Workbook;

/// A file, and what its reader was told about it.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Source {
    pub path: PathBuf,
    pub sheet: Option<String>,
    /// The header's row number, or 0 for none.
    pub header_row: Option<usize>,
    pub decimal: Option<number::Mark>,
    pub date_order: Option<date::Order>,
}

/// An open file, whose sheets are read only when asked for.
pub struct Book {
    source: Source,
    workbook: Option<Workbook>,
}

/// A table whose header is known and whose rows are still unread.
pub struct Outline {
    /// The file's name, and the sheet's.
    pub title: String,
    pub sheet: Option<String>,
    grid: Grid,
    header: Header,
    habits: Habits,
}

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Doubts about how it was read, which go with any answer.
    pub remarks: Vec<String>,
    /// The numbers and labels of the rows of totals that were left out.
    pub totals: Vec<(usize, String)>,
}

/// How much a caller depends on a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    None,
    /// It is only shown, so if it is ambiguous it can stay as written.
    Shown,
    Computed,
}

impl Book {
    pub fn open(source: &Source) -> Result<Self> {
        let workbook = Workbook::open(&source.path).with_context(|| source.file_name())?;
        Ok(Self { source: source.clone(), workbook })
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.workbook.as_ref().map_or_else(Vec::new, Workbook::sheet_names)
    }

    /// The source's own sheet or, with none named, the first that holds a table and not just a cover.
    pub fn main_table(&mut self) -> Result<Outline> {
        let names = self.sheet_names();
        if let Some(wanted) = self.source.sheet.clone().filter(|_| self.workbook.is_some()) {
            let Some(name) = names.iter().find(|name| name.trim().eq_ignore_ascii_case(wanted.trim())) else {
                bail!("{} has no sheet \"{wanted}\". Its sheets are: {}", self.source.file_name(), names.join(", "));
            };
            return self.table(Some(name));
        }
        let first = self.table(names.first().map(String::as_str));
        let is_table =
            |outline: &Result<Outline>| outline.as_ref().is_ok_and(|outline| outline.header.columns.len() > 1);
        if is_table(&first) {
            first
        } else {
            names.iter().skip(1).map(|name| self.table(Some(name))).find(is_table).unwrap_or(first)
        }
    }

    pub fn table(&mut self, sheet: Option<&str>) -> Result<Outline> {
        let source = &self.source;
        let title =
            sheet.map_or_else(|| source.file_name(), |sheet| format!("{}, sheet \"{sheet}\"", source.file_name()));
        let mut read = || {
            let mut grid = match (&mut self.workbook, sheet) {
                (Some(workbook), sheet) => workbook.grid(sheet.context("It has no sheet of cells")?)?,
                (None, _) => Grid::of_text_file(&source.path)?,
            };
            let mut header = Header::find(&grid, source.header_row)?;
            if sheet.is_none() && header.is_split_list(&grid) {
                grid.separator = NO_SEPARATOR;
                header = Header::find(&grid, source.header_row)?;
            }
            anyhow::Ok((grid, header))
        };
        let (grid, header) = read().with_context(|| title.clone())?;
        let habits = Habits {
            told_decimal: source.decimal,
            shown_decimal: header.decimal,
            separator: grid.separator,
            date_order: source.date_order,
        };
        Ok(Outline { title, sheet: sheet.map(str::to_owned), grid, header, habits })
    }
}

impl Source {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// What one walk over the rows found.
#[derive(Default)]
struct Walk {
    cells: Vec<Cells>,
    rows: usize,
    suspects: Vec<Suspect>,
    /// The numbers of repeated headers and of comments.
    skipped: Vec<usize>,
    /// The numbers of the remarks that the table ends with, so far.
    footer: Vec<usize>,
}

impl Outline {
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.header.columns.iter().map(|(name, _)| name.as_str())
    }

    pub fn header_row(&self) -> Option<usize> {
        (!self.header.cells.is_empty()).then_some(self.header.ends_at)
    }

    /// Reads the needed columns. Rows of totals are left out, but for those whose label is `wanted`.
    pub fn load(self, need: impl Fn(&str) -> Need, wanted: impl Fn(&str) -> bool) -> Result<Table> {
        let title = self.title.clone();
        self.read(&need, &wanted).context(title)
    }

    fn read(self, need: &dyn Fn(&str) -> Need, wanted: &dyn Fn(&str) -> bool) -> Result<Table> {
        let needed: Vec<_> = self.header.columns.iter().filter(|(name, _)| need(name) != Need::None).collect();
        let walk = self.walk(&needed.iter().map(|column| column.1).collect::<Vec<_>>())?;
        let mut table =
            Table { columns: Vec::new(), rows: walk.rows - walk.footer.len(), remarks: Vec::new(), totals: Vec::new() };
        if self.header.cells.is_empty() {
            table.remarks.push(format!(
                "{} seems to have no header, so its columns are numbered. If it has one, pass header_row.",
                self.title
            ));
        }
        let mut dropped = self.totals(&walk, wanted, &mut table)?;
        dropped.extend(table.rows..walk.rows);
        table.rows = walk.rows - dropped.len();
        drop(self.grid);

        let habits = self.habits;
        let jobs = needed.into_iter().zip(walk.cells).map(|((name, _), cells)| (name, need(name), cells));
        let infer = |(name, need, cells): (&String, Need, Cells)| {
            let cells = if dropped.is_empty() { cells } else { cells.without(&dropped) };
            match Column::infer(name, &cells, habits) {
                Err(doubt) if need == Need::Shown => {
                    let mut column = Column::of_text(name, &cells);
                    column.remark = Some(format!("{doubt}. Until then it is shown as written."));
                    Ok(column)
                }
                column => column,
            }
        };
        table.columns = on_all_cores(jobs.collect(), infer).into_iter().collect::<Result<_>>()?;
        table.remarks.extend(table.columns.iter().filter_map(|column| column.remark.clone()));
        Ok(table)
    }

    fn walk(&self, places: &[usize]) -> Result<Walk> {
        let (header, mut rows) = (&self.header, self.grid.rows());
        let mut walk = Walk { cells: places.iter().map(|_| Cells::default()).collect(), ..Walk::default() };
        let (first_place, is_wide) = (header.columns.first().map_or(0, |column| column.1), header.columns.len() > 1);
        let (mut previous, mut unlabelled) = (header.ends_at, None);
        while rows.advance()? {
            let (number, cells) = (rows.number, rows.cells.as_slice());
            let mut filled = cells.iter().filter(|cell| !cell.is_empty());
            let Some(first) = filled.next().filter(|_| number > header.ends_at) else { continue };
            let is_lone = filled.next().is_none();
            let repeats_header = is_wide
                && cells.len() == header.cells.len()
                && cells.iter().zip(&header.cells).all(|(cell, name)| cell == name);
            if repeats_header || (cells.len() == 1 && (first.starts_with("```") || (is_wide && first.starts_with('#'))))
            {
                walk.skipped.push(number);
                continue;
            }
            // A lone name may be a row with no values yet. A sentence that stands apart is a remark.
            let is_sentence =
                || cells.len() == 1 || first.matches(' ').count() > 1 || first.contains([':', '：', '。']);
            let is_set_apart = (number > previous + 1 && is_sentence()) || !walk.footer.is_empty();
            if is_lone && is_wide && (is_set_apart || totals::is_remark(first)) && number::parse(first).is_none() {
                walk.footer.push(number);
            } else {
                let has_extra =
                    !header.cells.is_empty() && cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty());
                if has_extra && self.sheet.is_none() {
                    let (count, names) = (cells.len(), header.cells.len());
                    bail!(
                        "Row {number} has {count} cells under {names} column names, so its values would land in the wrong columns. A cell that holds the separator needs quotes"
                    );
                }
                walk.footer.clear();
                let suspect = |label: &str| Suspect { number, index: walk.rows, label: label.to_owned() };
                unlabelled =
                    (is_wide && cells.get(first_place).is_some_and(|cell| cell.is_empty())).then(|| suspect(""));
                if let Some(label) = totals::label(cells).filter(|_| is_wide) {
                    walk.suspects.push(suspect(label));
                    unlabelled = None;
                }
            }
            for (column, place) in walk.cells.iter_mut().zip(places) {
                column.push(cells.get(*place).map_or("", |cell| cell));
            }
            (walk.rows, previous) = (walk.rows + 1, number);
        }
        walk.suspects.extend(unlabelled);
        Ok(walk)
    }

    /// The places of the rows of totals, which it also records in `table`.
    fn totals(&self, walk: &Walk, wanted: &dyn Fn(&str) -> bool, table: &mut Table) -> Result<Vec<usize>> {
        let mut dropped = Vec::new();
        if walk.suspects.is_empty() {
            return Ok(dropped);
        }
        let is_data = |number| number > self.header.ends_at && walk.skipped.binary_search(&number).is_err();
        let confirmed = totals::confirm(&self.grid, &walk.suspects, is_data)?;
        let mut doubt = None;
        for (suspect, is_total) in walk
            .suspects
            .iter()
            .zip(confirmed)
            .filter(|(suspect, _)| suspect.label.is_empty() || !wanted(&suspect.label))
        {
            let Suspect { number, index, label } = suspect;
            let is_closing = totals::is_plain(label)
                && index + 1 == table.rows
                && walk.suspects.iter().filter(|other| other.label == *label).count() == 1;
            if is_total || is_closing {
                dropped.push(*index);
                table.totals.push((*number, label.clone()));
            }
            if !is_total && totals::is_plain(label) {
                let fate = if is_closing { "left out" } else { "kept as data" };
                doubt = Some(format!(
                    "Row {number} is labelled '{label}' but is not the sum of the rows above it. It was {fate}."
                ));
            }
        }
        let closing_statistic = walk.suspects.last().filter(|last| {
            last.index + 1 == table.rows && totals::is_statistic(&last.label) && !dropped.contains(&last.index)
        });
        table.remarks.extend(
            closing_statistic.map(|last| format!("The last row is labelled '{}', and was kept as data.", last.label)),
        );
        table.remarks.extend(doubt);
        Ok(dropped)
    }
}

/// The results, in the order of the jobs.
fn on_all_cores<Job: Send, Done: Send>(jobs: Vec<Job>, work: impl Fn(Job) -> Done + Sync) -> Vec<Done> {
    let helpers = std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len()).saturating_sub(1);
    let (queue, done) = (Mutex::new(jobs.into_iter().enumerate()), Mutex::new(BTreeMap::new()));
    let drain = || {
        let next = || queue.lock().next();
        while let Some((index, job)) = next() {
            let result = work(job);
            done.lock().insert(index, result);
        }
    };
    std::thread::scope(|scope| {
        (0..helpers).for_each(|_| drop(scope.spawn(drain)));
        drain();
    });
    done.into_inner().into_values().collect()
}
