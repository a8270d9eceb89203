//! A workbook as tables with row numbers and column letters, formulas shown beside their values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use calamine::{Data, Reader, SheetType, SheetVisible, Xls, Xlsx, open_workbook};
use rust_xlsxwriter::utility::column_number_to_name;

/// A longer sheet is for queries, not for reading.
const MAX_CELLS_PER_SHEET: usize = 50_000;

#[derive(Default)]
struct Grid {
    rows: BTreeMap<u32, BTreeMap<u32, String>>,
    columns: BTreeSet<u32>,
    cut_short: bool,
}

impl Grid {
    /// Returns whether there is room for more.
    fn put(&mut self, (row, column): (u32, u32), value: &Data, formula: Option<String>) -> bool {
        let text = match formula {
            Some(formula) if *value == Data::Empty => format!("={formula}"),
            Some(formula) => format!("{} (={formula})", display(value)),
            None => display(value),
        };
        self.cut_short = !self.rows.contains_key(&row) && self.rows.len() * self.columns.len() >= MAX_CELLS_PER_SHEET;
        if !text.is_empty() && !self.cut_short {
            self.rows.entry(row).or_default().insert(column, text);
            self.columns.insert(column);
        }
        !self.cut_short
    }

    fn render(self, name: &str) -> String {
        let Some(last_row) = self.rows.keys().last().map(|row| row + 1) else {
            return format!("## Sheet {name}\n(empty)\n\n");
        };
        let letters = self.columns.iter().map(|&column| column_number_to_name(column as u16));
        let mut rows = vec![std::iter::once(String::new()).chain(letters).collect()];
        for (row, mut cells) in self.rows {
            let cells = self.columns.iter().map(|column| cells.remove(column).unwrap_or_default());
            rows.push(std::iter::once((row + 1).to_string()).chain(cells).collect());
        }
        let note = if self.cut_short {
            format!("Shown only up to row {last_row}. The analyst's query_table reads every row.\n")
        } else {
            String::new()
        };
        format!("## Sheet {name}\n{note}{}\n", super::table(&rows))
    }
}

pub fn read(path: &Path) -> Result<String> {
    let mut workbook: Xlsx<_> = open_workbook(path).context("The workbook is damaged")?;
    let mut text = String::new();
    for sheet in workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let (mut cells, mut grid) = (workbook.worksheet_cells_reader(&sheet.name)?, Grid::default());
        while let Some(cell) = cells.next_cell_with_formula().context("The workbook is damaged")? {
            if !grid.put(cell.pos, &cell.value.into(), cell.formula) {
                break;
            }
        }
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" };
        text += &grid.render(&format!("\"{}\"{hidden}", sheet.name));
    }
    Ok(text)
}

/// The format of Excel 97 to 2003.
pub fn read_legacy(path: &Path) -> Result<String> {
    let render = |(name, range): (String, calamine::Range<Data>)| {
        let ((top, left), mut grid) = (range.start().unwrap_or_default(), Grid::default());
        range.used_cells().all(|(row, column, value)| grid.put((top + row as u32, left + column as u32), value, None));
        grid.render(&format!("\"{name}\""))
    };
    Ok(open_workbook::<Xls<_>, _>(path)?.worksheets().into_iter().map(render).collect())
}

fn display(value: &Data) -> String {
    match value {
        // Excel shows 15 significant digits, which hides the noise of binary fractions.
        Data::Float(number) => format!("{number:.14e}").parse::<f64>().unwrap_or(*number).to_string(),
        Data::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let seconds = (moment.as_f64() * 86_400.0).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds.abs() / 60 % 60, seconds.abs() % 60)
        }
        Data::DateTime(moment) => match moment.as_datetime() {
            Some(moment) => moment.format("%Y-%m-%d %H:%M:%S").to_string().trim_end_matches(" 00:00:00").to_owned(),
            None => moment.as_f64().to_string(),
        },
        other => other.to_string(),
    }
}
