//! Sheets, turned into delimited text that keeps what each cell shows.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xlsx};
use chrono::SubsecRound;

use super::grid::{Grid, MAX_TEXT_BYTES};

/// Stands in a cell whose formula has no saved result.
pub const UNCALCULATED: &str = "#UNCALCULATED";
const MAX_WORKBOOK_BYTES: u64 = 200 << 20;

type Position = (u32, u32);

pub struct Workbook(Sheets<BufReader<File>>);

impl Workbook {
    /// `None` if the file is not a workbook, whatever its name says.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let (file, mut magic) = (File::open(path)?, Vec::new());
        (&file).take(4).read_to_end(&mut magic)?;
        if magic != b"PK\x03\x04" && magic != b"\xd0\xcf\x11\xe0" {
            return Ok(None);
        }
        ensure!(file.metadata()?.len() <= MAX_WORKBOOK_BYTES, "It is over the limit of 200 MB for a workbook");
        let sheets =
            calamine::open_workbook_auto(path).context("It is locked with a password, damaged, or not a workbook")?;
        Ok(Some(Self(sheets)))
    }

    /// Visible sheets first.
    pub fn sheet_names(&self) -> Vec<String> {
        let mut sheets: Vec<_> =
            self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).collect();
        sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
        sheets.iter().map(|sheet| sheet.name.clone()).collect()
    }

    pub fn grid(&mut self, sheet: &str) -> Result<Grid> {
        let merged = match &mut self.0 {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet)?,
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet)?,
            _ => Vec::new(),
        };
        let mut writer = SheetWriter::new(&merged);
        if let Sheets::Xlsx(workbook) = &mut self.0 {
            let padded = zero_padded_cells(workbook, sheet)?;
            let mut cells = workbook.worksheet_cells_reader(sheet)?;
            while let Some(cell) = cells.next_cell_with_formula()? {
                let value = match (Data::from(cell.value), padded.get(&cell.pos)) {
                    (Data::Empty, _) if cell.formula.is_some() => Data::String(UNCALCULATED.into()),
                    (Data::Float(number), Some(&width)) => Data::String(format!("{number:0width$.0}")),
                    (value, _) => value,
                };
                writer.put(cell.pos, &value)?;
            }
        } else {
            let range = self.0.worksheet_range(sheet)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                writer.put((top + row as u32, left + column as u32), value)?;
            }
        }
        Ok(Grid::of_sheet(writer.text))
    }
}

/// Postal codes and staff numbers are often numbers with a format such as `00000`.
fn zero_padded_cells(workbook: &mut Xlsx<BufReader<File>>, sheet: &str) -> Result<HashMap<Position, usize>> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let width = |code: &str| (code.len() > 1 && code.bytes().all(|byte| byte == b'0')).then_some(code.len());
    let widths: Vec<_> = cells.styles().iter().map(|style| width(&style.number_format.as_ref()?.format_code)).collect();
    let mut padded = HashMap::new();
    if widths.iter().any(Option::is_some) {
        while let Some((row, column, style)) = cells.next_style_id()? {
            padded.extend(widths.get(style).copied().flatten().map(|width| ((row, column), width)));
        }
    }
    Ok(padded)
}

struct SheetWriter {
    text: String,
    at: Position,
    /// The last row of each merged range that spans rows, by its first cell.
    merged: HashMap<Position, u32>,
    /// By column, the label of such a range and its last row.
    carried: HashMap<u32, (String, u32)>,
}

impl SheetWriter {
    fn new(merged: &[Dimensions]) -> Self {
        let tall = merged.iter().filter(|range| range.end.0 > range.start.0);
        let merged = tall.map(|range| (range.start, range.end.0)).collect();
        Self { text: String::new(), at: (0, 0), merged, carried: HashMap::new() }
    }

    fn put(&mut self, position: Position, value: &Data) -> Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        ensure!(position >= self.at, "Its cells are out of order. Saving it again in a spreadsheet program mends that");
        ensure!(position.0 < 1 << 21 && position.1 < 1 << 15, "It has a cell outside the sheet");
        ensure!(self.text.len() < MAX_TEXT_BYTES, "Its cells are over the limit of 1 GB");
        while self.at.0 < position.0 {
            let row = self.at.0;
            let last_carried =
                self.carried.iter().filter(|(_, (_, last))| *last >= row).map(|(column, _)| *column + 1).max();
            if !self.text.ends_with('\n') {
                self.pad_to(last_carried.unwrap_or(0));
            }
            self.text.push('\n');
            self.at = (row + 1, 0);
        }
        self.pad_to(position.1);
        let start = self.text.len();
        write_cell(&mut self.text, value)?;
        // A merged label belongs to each of its rows. A merged amount must still count once.
        if let (Some(last), Data::String(_) | Data::DateTime(_)) = (self.merged.get(&position), value) {
            self.carried.insert(position.1, (self.text[start..].to_owned(), *last));
        }
        self.text.push(',');
        self.at.1 += 1;
        Ok(())
    }

    fn pad_to(&mut self, column: u32) {
        while self.at.1 < column {
            if let Some((label, _)) = self.carried.get(&self.at.1).filter(|(_, last)| *last >= self.at.0) {
                self.text.push_str(label);
            }
            self.text.push(',');
            self.at.1 += 1;
        }
    }
}

fn write_cell(text: &mut String, value: &Data) -> std::fmt::Result {
    match value {
        Data::Float(number) => {
            let digits = number.to_string();
            // A fourth decimal shows that the point in 1.234 does not group thousands.
            let has_three_decimals = digits.len() > 4 && digits.as_bytes()[digits.len() - 4] == b'.';
            write!(text, "{digits}{}", if has_three_decimals { "0" } else { "" })
        }
        Data::DateTime(time) => match time.as_datetime().filter(|_| time.is_datetime() && time.as_f64() >= 1.0) {
            Some(moment) => write!(text, "{}", moment.round_subsecs(0)),
            None => {
                let seconds = (time.as_f64() * 86_400.0).round() as i64;
                write!(text, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
            }
        },
        Data::Bool(truth) => write!(text, "{}", if *truth { "TRUE" } else { "FALSE" }),
        other => write!(text, "\"{}\"", other.to_string().replace('"', "\"\"")),
    }
}
