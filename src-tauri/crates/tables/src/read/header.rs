//! Finds where a table starts, under whatever titles and export details stand above it.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::date;
use super::grid::Grid;
use super::number::{self, Mark, Reading};

const SAMPLE_ROWS: usize = 120;
const MAX_COLUMNS: usize = 2000;

pub struct Header {
    /// A name for each column, and where its cells stand in a row.
    pub columns: Vec<(String, usize)>,
    /// The header's cells as written. Empty if the table has no header.
    pub cells: Vec<String>,
    /// The number of the last row before the data.
    pub ends_at: usize,
    /// The decimal mark, if the first rows show one and only one.
    pub decimal: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Blank,
    Text,
    Number,
    Date,
}

struct Row {
    number: usize,
    cells: Vec<String>,
    kinds: Vec<Kind>,
}

fn kind(cell: &str) -> Kind {
    match cell {
        _ if number::is_missing(cell) => Kind::Blank,
        _ if number::parse(cell).is_some() => Kind::Number,
        _ if date::parse(cell).is_some() => Kind::Date,
        _ => Kind::Text,
    }
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn kind(&self, column: usize) -> Kind {
        self.kinds.get(column).copied().unwrap_or(Kind::Blank)
    }

    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    fn is_all_text(&self) -> bool {
        self.kinds.iter().all(|kind| matches!(kind, Kind::Text | Kind::Blank))
    }

    fn has_repeats(&self) -> bool {
        self.filled().collect::<HashSet<_>>().len() < self.filled().count()
    }

    fn is_remark(&self) -> bool {
        self.filled().next().is_some_and(|first| {
            first.ends_with([':', '：'])
                || first.starts_with("# ")
                || first.starts_with("```")
                || first.to_lowercase().starts_with("sep=")
        })
    }

    /// Years, or the numbers of questions or days, as the names of columns.
    fn counts_along(&self) -> bool {
        let numbers: Vec<i64> = self.filled().filter_map(|cell| cell.parse().ok()).collect();
        let are_years = numbers.iter().all(|number| (1900..2100).contains(number));
        let are_all = numbers.len() == self.kinds.iter().filter(|kind| **kind == Kind::Number).count()
            && !self.kinds.contains(&Kind::Date);
        are_all
            && !numbers.is_empty()
            && (are_years
                || (numbers.len() > 2
                    && self.kinds.contains(&Kind::Text)
                    && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1)))
    }
}

/// The columns that the data mostly fills, and with what.
struct Body(Vec<(usize, Kind)>);

impl Body {
    fn of(rows: &[Row]) -> Self {
        let is_wide = rows.iter().any(|row| row.filled().count() > 1);
        let rows: Vec<&Row> = rows.iter().filter(|row| !is_wide || row.filled().count() > 1).collect();
        let later = &rows[rows.len() / 2..];
        let usual = |column: usize| {
            let count = |kind: &Kind| later.iter().filter(|row| row.kind(column) == *kind).count();
            let kind = [Kind::Text, Kind::Number, Kind::Date].into_iter().max_by_key(count)?;
            (count(&Kind::Blank) * 2 <= later.len()).then_some((column, kind))
        };
        Self((0..later.iter().map(|row| row.cells.len()).max().unwrap_or(0)).filter_map(usual).collect())
    }

    fn fits(&self, row: &Row) -> bool {
        let telling = self.0.iter().any(|(column, kind)| *kind != Kind::Text && row.kind(*column) == *kind);
        telling
            && self.is_spanned_by(row, 2)
            && self
                .0
                .iter()
                .all(|(column, kind)| *kind == Kind::Text || [*kind, Kind::Blank].contains(&row.kind(*column)))
    }

    /// Whether at most one in `share` of the columns is blank. The first need not have a name.
    fn is_spanned_by(&self, row: &Row, share: usize) -> bool {
        let blanks = self.0.iter().skip(1).filter(|(column, _)| row.cell(*column).is_empty()).count();
        blanks * share < self.0.len().max(1) && !row.is_remark()
    }
}

/// The index of the header among the rows, if there is one.
fn locate(rows: &[Row], body: &Body) -> Option<usize> {
    let names_all = |index: &usize| body.is_spanned_by(&rows[*index], 4);
    let Some(data) = rows.iter().position(|row| body.fits(row)) else {
        return (0..rows.len()).find(names_all).or(Some(0));
    };
    let starts_block = |index: &usize| *index == 0 || rows[index - 1].number + 1 < rows[*index].number;
    let last_text = (0..data).rev().find(|index| names_all(index) && rows[*index].is_all_text());
    let block = last_text.and_then(|last| (0..=last).rev().find(starts_block)).unwrap_or(0);
    let mut candidates = (block..data).filter(names_all);
    let is_plain = |index: &usize| rows[*index].is_all_text() && !rows[*index].has_repeats();
    let partly_named =
        || data.checked_sub(1).filter(|above| rows[*above].filled().count() > 1 && !rows[*above].is_remark());
    // One cell of text among numbers is a dirty row. Text over several columns of them is a header.
    let typed = || body.0.iter().filter(|(_, kind)| *kind != Kind::Text);
    let names_typed = |row: &Row| {
        typed().count() > 1 && typed().all(|(column, _)| row.kind(*column) == Kind::Text) && !are_units(row, body)
    };
    let nearest = candidates.clone().rfind(|index| is_plain(index) && names_typed(&rows[*index]));
    let found = nearest.or_else(|| candidates.clone().find(is_plain)).or_else(|| candidates.next_back());
    found.or_else(|| rows[data].counts_along().then_some(data)).or_else(partly_named)
}

impl Header {
    /// `told` is the header's row number, or 0 for none.
    pub fn find(grid: &Grid, told: Option<usize>) -> Result<Self> {
        let (mut walker, mut rows) = (grid.rows(), Vec::new());
        while rows.len() < SAMPLE_ROWS && walker.advance()? {
            if walker.number + 1 >= told.unwrap_or(0) && walker.cells.iter().any(|cell| !cell.is_empty()) {
                let cells: Vec<String> = walker.cells.iter().map(|cell| cell.to_string()).collect();
                ensure!(
                    cells.iter().skip(MAX_COLUMNS).all(String::is_empty),
                    "It is over the limit of {MAX_COLUMNS} columns"
                );
                rows.push(Row { number: walker.number, kinds: cells.iter().map(|cell| kind(cell)).collect(), cells });
            }
        }
        ensure!(!rows.is_empty(), "It is empty");
        let body = Body::of(&rows);
        let index = told.map_or_else(|| locate(&rows, &body), |told| rows.iter().position(|row| row.number == told));
        ensure!(index.is_some() || told.unwrap_or(0) == 0, "The row given as header_row is empty");

        let mut data = index.map_or_else(
            || rows.iter().position(|row| told.is_none() && body.fits(row)).unwrap_or(0),
            |index| index + 1,
        );
        if index.is_some() && rows.get(data).is_some_and(|row| are_units(row, &body)) {
            data += 1;
        }
        let cells = index.map_or_else(Vec::new, |index| rows[index].cells.clone());
        let groups = index.and_then(|index| groups_above(&rows[..=index], &body));
        let width = rows[data..].iter().map(|row| row.cells.len()).chain([cells.len()]).max().unwrap_or(0);
        let mut columns: Vec<(String, usize)> = Vec::new();
        for column in 0..width {
            let own = cells.get(column).map_or("", String::as_str);
            if !own.is_empty() || rows[data..].iter().any(|row| !row.cell(column).is_empty()) {
                let group = groups.as_ref().and_then(|groups| groups.get(column)).filter(|group| **group != own);
                let name = unique_name(&format!("{} {own}", group.unwrap_or(&"")), &columns);
                columns.push((name, column));
            }
        }
        let ends_at = if index.is_some() { rows[data - 1].number } else { rows[data].number - 1 };
        Ok(Self { columns, cells, ends_at, decimal: shown_mark(&rows[data..]) })
    }

    /// Whether the row above a table with no header is a lone name: then its commas are decimal marks.
    pub fn is_split_list(&self, grid: &Grid) -> bool {
        let mut rows = grid.rows();
        while rows.number < self.ends_at && rows.advance().unwrap_or(false) {}
        let is_named = rows.cells.len() == 1 && !rows.cells[0].is_empty();
        let are_halves = rows.advance().unwrap_or(false) && number::parse(&rows.cells.join(",")).is_some();
        grid.separator == b',' && self.cells.is_empty() && is_named && are_halves
    }
}

/// A row such as `, kg, (EUR)` or a rule of dashes, under the header.
fn are_units(row: &Row, body: &Body) -> bool {
    let is_unit =
        |cell: &str| number::is_unit(cell) || (cell.starts_with(['(', '[', '（']) && cell.ends_with([')', ']', '）']));
    let over_numbers = body.0.iter().any(|(column, kind)| *kind == Kind::Number && is_unit(row.cell(*column)));
    (over_numbers && row.is_all_text())
        || (body.0.len() > 1 && row.filled().all(|cell| cell.chars().all(|letter| "-–—".contains(letter))))
}

/// The upper row of a header that is ambiguous without it, with each group's name spread over its columns.
fn groups_above<'a>(rows: &'a [Row], body: &Body) -> Option<Vec<&'a str>> {
    let [.., upper, header] = rows else { return None };
    let is_ambiguous = header.has_repeats() || body.0.iter().any(|(column, _)| header.cell(*column).is_empty());
    let spread = |group: &mut &'a str, column: usize| {
        if !upper.cell(column).is_empty() {
            *group = upper.cell(column);
        }
        Some(*group)
    };
    let is_upper = upper.number + 1 == header.number && upper.filled().count() > 1 && !upper.is_remark();
    (is_ambiguous && is_upper).then(|| (0..header.cells.len().max(upper.cells.len())).scan("", spread).collect())
}

fn unique_name(written: &str, taken: &[(String, usize)]) -> String {
    let name: String = written.replace('\0', "").split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
    let name = if name.is_empty() { format!("column{}", taken.len() + 1) } else { name };
    let mut spellings = (1..).map(|count| if count == 1 { name.clone() } else { format!("{name}_{count}") });
    spellings.find(|name| taken.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name))).unwrap_or_default()
}

fn shown_mark(rows: &[Row]) -> Option<Mark> {
    let mut marks = rows.iter().flat_map(Row::filled).filter_map(|cell| match number::parse(cell)?.0 {
        Reading::Shows(_, mark) => Some(mark),
        _ => None,
    });
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}
