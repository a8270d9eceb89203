//! The `workbook` job: sheets that are each one table, with formats, formulas and charts.

pub mod calculate;
mod chart;
mod column;
pub mod entry;
pub mod existing;
pub mod formula;
mod functions;
mod unknown;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use retinue_charts::Theme;
use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Formula, FormulaResult, Workbook, Worksheet};
use serde::Deserialize;
use serde_json::Value as Json;

use self::calculate::{Book, Cell, Stop, Value};
use self::chart::SheetChart;
use self::column::Column;
use self::entry::{Entry, KEPT_AS_TEXT};
use self::formula::Position;
use crate::drawing::theme_xml;
use crate::markup::Span;
use crate::measure::{Ruler, Type};
use crate::xml::DECLARATION;

const MAX_CELLS: usize = 1_000_000;
const MAX_FAULTS_SHOWN: usize = 8;
/// In pixels. Longer text wraps.
const MAX_COLUMN_WIDTH: f64 = 420.0;
const ROW_HEIGHT: u32 = 24;
const ROWS_MEASURED: usize = 500;

// Excel numbers its theme's colours in this order.
const BACKGROUND: Color = Color::Theme(0, 0);
const TEXT: Color = Color::Theme(1, 0);
const SURFACE: Color = Color::Theme(2, 0);
const PRIMARY: Color = Color::Theme(3, 0);

fn accent(index: usize) -> Color {
    Color::Theme(4 + (index % 6) as u8, if index < 6 { 0 } else { 4 })
}

#[derive(Deserialize)]
pub struct Request {
    output: PathBuf,
    theme: Option<String>,
    sheets: Vec<Sheet>,
}

/// The headers are row 1, and the rows begin at row 2.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sheet {
    name: String,
    #[serde(deserialize_with = "column::names_or_columns")]
    columns: Vec<Column>,
    #[serde(default)]
    rows: Vec<Vec<Json>>,
    #[serde(default)]
    charts: Vec<SheetChart>,
}

/// Values are in the book alone, since a sheet may have a million.
type Formulas = BTreeMap<Position, Entry>;

pub fn make(mut request: Request) -> Result<String> {
    let sheets = &mut request.sheets;
    ensure!(!sheets.is_empty(), "A workbook needs at least one sheet.");
    let cells: usize = sheets.iter().map(|sheet| sheet.rows.len() * sheet.columns.len()).sum();
    ensure!(cells <= MAX_CELLS, "The workbook has {cells} cells; the limit is {MAX_CELLS}.");
    let theme = Theme::load(request.theme.as_deref())?.on_paper();
    let (mut book, mut formulas, mut has_formula_as_text) = (Book::default(), Vec::new(), false);
    for sheet in sheets.iter_mut() {
        let (mut cells, mut own) = (Vec::new(), Formulas::new());
        sheet.take_entries(|at, entry| {
            has_formula_as_text |= entry.looks_like_formula();
            match entry {
                Entry::Value(value) => cells.push((at, Cell::Fixed(Ok(value)))),
                Entry::Formula(..) => cells.push((at, own.entry(at).or_insert(entry).cell())),
            }
        })?;
        book.sheets.push((sheet.name.clone(), cells.into_iter().collect()));
        formulas.push(own);
    }
    let all = || {
        formulas
            .iter()
            .enumerate()
            .flat_map(|(index, formulas)| formulas.iter().map(move |(&at, entry)| (index, at, entry)))
    };
    let fault = |(index, at, entry): (usize, Position, &Entry)| {
        Some(format!("{}: {}", sheets[index].address(at), entry.fault(&book, index, at)?))
    };
    let faults: Vec<_> = all().filter_map(fault).take(MAX_FAULTS_SHOWN).collect();
    ensure!(faults.is_empty(), faults.join("\n"));

    let mut workbook = Workbook::new();
    let theme_file = request.output.with_extension("theme.xml");
    std::fs::write(&theme_file, DECLARATION.to_owned() + &theme_xml(&theme))?;
    workbook.use_custom_theme(&theme_file)?;
    std::fs::remove_file(theme_file)?;
    // Twice as fast as the usual level, for a file that is a few percent larger.
    workbook.set_zip_compression_level(3);
    workbook.set_default_format(&base_format(&theme), ROW_HEIGHT, 64)?;
    let mut summary = String::new();
    for (index, (sheet, formulas)) in sheets.iter().zip(&formulas).enumerate() {
        let writer = Writer { sheet, formulas, book: &book, index, theme: &theme };
        workbook.push_worksheet(writer.write().with_context(|| format!("Sheet \"{}\"", sheet.name))?);
        summary += &writer.summary();
    }
    let unknown =
        all().map(|(index, at, _)| (index, at)).filter(|&(index, at)| book.value(index, at) == Err(Stop::Unknown));
    let unknown: Vec<_> = unknown.collect();
    // Saving needs the room.
    drop((book, formulas));
    workbook.save(&request.output)?;
    if !unknown.is_empty() {
        unknown::leave_without_values(&request.output, &unknown)?;
        summary += &format!(" Formulas left unchecked, for Excel to work out on opening: {}.", unknown.len());
    }
    if has_formula_as_text {
        summary += KEPT_AS_TEXT;
    }
    Ok(summary.trim().to_owned())
}

fn base_format(theme: &Theme) -> Format {
    Format::new().set_font_name(&theme.fonts.body).set_font_color(TEXT).set_align(FormatAlign::VerticalCenter)
}

impl Sheet {
    fn address(&self, (row, column): Position) -> String {
        format!("{}!{}", self.name, row_col_to_cell(row, column as u16))
    }

    fn last_row(&self) -> u32 {
        self.rows.len() as u32
    }

    fn has_totals(&self) -> bool {
        !self.rows.is_empty() && self.columns.iter().any(|column| column.total.is_some())
    }

    /// In the order of their positions. Each row is left empty.
    fn take_entries(&mut self, mut take: impl FnMut(Position, Entry)) -> Result<()> {
        let (name, width) = (&self.name, self.columns.len());
        ensure!((1..=1000).contains(&width), "Sheet \"{name}\" needs from 1 to 1000 columns.");
        let mut codes = Vec::new();
        for (index, column) in (0..).zip(&self.columns) {
            codes.push(column.chosen_code().with_context(|| self.address((1, index)))?);
            take((0, index), Entry::Value(Value::Text(column.header.clone())));
        }
        for row in 1..=self.last_row() {
            let cells = std::mem::take(&mut self.rows[row as usize - 1]);
            ensure!(
                cells.len() <= width,
                "Row {} of \"{name}\" has {} cells for {width} columns.",
                row + 1,
                cells.len()
            );
            for (index, (column, code)) in (0..).zip(self.columns.iter().zip(&codes)) {
                let entry = column.entry(cells.get(index as usize).unwrap_or(&Json::Null), code.as_deref(), row + 1);
                take((row, index), entry.with_context(|| self.address((row, index)))?);
            }
        }
        for (index, column) in (0..).zip(&self.columns).filter(|_| self.has_totals()) {
            let at = (self.last_row() + 1, index);
            take(at, column.total_entry(index as u16, self.last_row()).with_context(|| self.address(at))?);
        }
        Ok(())
    }
}

struct Writer<'a> {
    sheet: &'a Sheet,
    formulas: &'a Formulas,
    book: &'a Book,
    index: usize,
    theme: &'a Theme,
}

impl Writer<'_> {
    fn write(&self) -> Result<Worksheet> {
        let sheet = self.sheet;
        let mut worksheet = Worksheet::new();
        // An empty result makes every program work the formula out, where 0 would be shown as it is.
        worksheet
            .set_name(&sheet.name)?
            .set_formula_result_default("")
            .set_screen_gridlines(false)
            .set_tab_color(accent(self.index));
        let (ruler, mut table_width, mut wraps) = (Ruler::default(), 0.0, false);
        for (index, column) in (0..).zip(&sheet.columns) {
            let (width, column_wraps) = self.write_column(&mut worksheet, &ruler, index, column)?;
            (table_width, wraps) = (table_width + width, wraps || column_wraps);
        }
        // Where text wraps, rows are left to find their own heights.
        if !wraps {
            for row in 1..=sheet.last_row() + 1 {
                worksheet.set_row_height_pixels(row, ROW_HEIGHT + 2)?;
            }
        }
        let last_column = sheet.columns.len() as u16 - 1;
        worksheet
            .set_row_height_pixels(0, 32)?
            .set_freeze_panes(1, 0)?
            .set_repeat_rows(0, 0)?
            .set_print_fit_to_pages(1, 0);
        if sheet.rows.len() > 10 && !sheet.has_totals() {
            worksheet.autofilter(0, 0, sheet.last_row(), last_column)?;
        }
        // Charts go below a short table, and beside a long one.
        let below = sheet.rows.len() <= 14;
        for (number, chart) in (0..).zip(&sheet.charts) {
            let (row, column) = if below { (sheet.last_row() + 3, 0) } else { (1, last_column + 2) };
            worksheet.insert_chart(row + number * chart::ROWS, column, &chart.build(sheet, self.theme)?)?;
        }
        if table_width > 760.0 || !below && !sheet.charts.is_empty() {
            worksheet.set_landscape();
        }
        Ok(worksheet)
    }

    /// Returns the column's width in pixels, and whether its text wraps.
    fn write_column(
        &self,
        worksheet: &mut Worksheet,
        ruler: &Ruler,
        index: u32,
        column: &Column,
    ) -> Result<(f64, bool)> {
        let last_row = self.sheet.last_row();
        let rows = 0..=last_row + u32::from(self.sheet.has_totals());
        let values: Vec<_> = rows.clone().map(|row| self.book.value(self.index, (row, index)).ok()).collect();
        let code = column.format_code(values.iter().flatten());
        let is_numeric = values[1..].iter().filter(|value| matches!(value, Some(Value::Number(_)) | None)).count() * 2
            > values[1..].iter().filter(|value| **value != Some(Value::Empty)).count();

        let font = Type { family: &self.theme.fonts.body, size: 11.0 * 96.0 / 72.0, bold: true, capitals: false };
        let numbers = values
            .iter()
            .filter_map(|value| if let Some(Value::Number(number)) = value { Some(*number) } else { None });
        let extremes = [f64::min, f64::max].map(|pick| numbers.clone().reduce(pick).map(Value::Number));
        let widest = values
            .iter()
            .take(ROWS_MEASURED)
            .chain(extremes.iter().filter(|extreme| extreme.is_some()))
            .map(|value| ruler.extent(&[Span::plain(column::sample(value.as_ref(), &code))], font).1)
            .fold(48.0, f64::max);
        let width = (widest * 1.05 + 38.0).min(MAX_COLUMN_WIDTH);
        worksheet.set_column_width_pixels(index as u16, width as u32)?;

        let align = if is_numeric && !entry::is_date_format(&code) { FormatAlign::Right } else { FormatAlign::Left };
        let mut plain = base_format(self.theme).set_align(align).set_indent(1);
        let wraps = width == MAX_COLUMN_WIDTH
            || values.iter().any(|value| matches!(value, Some(Value::Text(text)) if text.contains('\n')));
        if wraps {
            plain = plain.set_text_wrap();
        }
        let header = plain.clone().set_bold().set_font_color(BACKGROUND).set_background_color(PRIMARY);
        let body = plain
            .set_num_format(&code)
            .set_border_bottom(FormatBorder::Thin)
            .set_border_bottom_color(self.theme.colors.line().0);
        let total = body
            .clone()
            .set_bold()
            .set_background_color(SURFACE)
            .set_border_top(FormatBorder::Thin)
            .set_border_top_color(PRIMARY);
        for (row, value) in rows.zip(values) {
            let format = if row == 0 {
                &header
            } else if row > last_row {
                &total
            } else {
                &body
            };
            write_cell(worksheet, (row, index), self.formulas.get(&(row, index)), value, format)?;
        }
        Ok((width, wraps))
    }

    /// Where the data is and what the totals came to, so that the agent reports figures that were computed.
    fn summary(&self) -> String {
        let (sheet, row) = (self.sheet, self.sheet.last_row() + 1);
        let total = |(index, column): (u32, &Column)| {
            let value = column.total.as_ref().and(self.book.value(self.index, (row, index)).ok())?;
            Some(format!(" {} {} = {}.", row_col_to_cell(row, index as u16), column.header, value.text().ok()?))
        };
        let totals: String = (0..).zip(&sheet.columns).filter_map(total).collect();
        format!(" \"{}\" has data in rows 2 to {row}.{totals}", sheet.name)
    }
}

fn write_cell(
    worksheet: &mut Worksheet,
    (row, column): Position,
    formula: Option<&Entry>,
    value: Option<Value>,
    format: &Format,
) -> Result<()> {
    let column = column as u16;
    match (formula, value.unwrap_or(Value::Empty)) {
        (Some(Entry::Formula(text, _)), value) => {
            let formula = Formula::new(text);
            let formula = match value {
                Value::Empty => formula,
                Value::Number(number) => formula.set_result_typed(FormulaResult::Number(number)),
                Value::Text(text) => formula.set_result_typed(FormulaResult::String(text)),
                Value::Bool(truth) => formula.set_result_typed(FormulaResult::Boolean(truth)),
            };
            worksheet.write_formula_with_format(row, column, formula, format)?
        }
        (_, Value::Empty) => worksheet.write_blank(row, column, format)?,
        (_, Value::Number(number)) => worksheet.write_number_with_format(row, column, number, format)?,
        (_, Value::Bool(truth)) => worksheet.write_boolean_with_format(row, column, truth, format)?,
        // The prefix keeps such text from turning into a formula or number when someone edits the cell.
        (_, Value::Text(text)) if text.starts_with(['=', '+', '-', '@', '0']) => {
            worksheet.write_string_with_format(row, column, text, &format.clone().set_quote_prefix())?
        }
        (_, Value::Text(text)) => worksheet.write_string_with_format(row, column, text, format)?,
    };
    Ok(())
}
