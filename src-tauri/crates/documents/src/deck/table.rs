//! Native tables on slides.

use anyhow::{Result, ensure};

use super::compose::Composer;
use super::description::Rows;
use super::frame::{Frame, Level, Rect};
use super::text::{Line, Marker};
use crate::drawing::{emu, fill};
use crate::markup::{self, Align, Span, Table};

/// PowerPoint's "No Style, No Grid". Cells carry their own look, which every program then shows alike.
const PLAIN_STYLE: &str = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}";
const SIZES: [f64; 7] = [18.0, 17.0, 16.0, 15.0, 14.0, 13.0, 12.0];

struct Setting {
    size: f64,
    widths: Vec<f64>,
    heights: Vec<f64>,
    breaks_words: bool,
}

fn insets(table: &Table, column: usize, size: f64) -> [f64; 4] {
    [0.7 * size + table.gutter(column, size), 0.3 * size, 0.7 * size, 0.3 * size]
}

impl Composer<'_> {
    pub fn table(&mut self, rows: &Rows, slot: Option<&str>, area: Rect) -> Result<()> {
        let rows = rows.all();
        let columns = rows.first().map_or(0, |header| header.len());
        ensure!(columns > 0 && rows.len() > 1, "a table needs a header row and at least one more.");
        for (number, row) in (1..).zip(&rows) {
            ensure!(
                row.len() == columns,
                "row {number} of the table has {} cells, and its header {columns}.",
                row.len()
            );
        }
        let mut table =
            Table::new(rows.iter().map(|row| row.iter().map(|cell| markup::inline(cell)).collect()).collect(), &[]);
        table.rows[0].iter_mut().flatten().for_each(|span| span.bold = true);

        let fits = |setting: &Setting| !setting.breaks_words && setting.heights.iter().sum::<f64>() <= area.h;
        let mut settings = SIZES.into_iter().map(|size| self.set(&table, self.sized(size), area.w));
        let Some(setting) = settings.find(fits) else {
            let smallest = self.set(&table, self.sized(SIZES[SIZES.len() - 1]), area.w);
            let fitting =
                (1..=rows.len()).take_while(|&end| smallest.heights[..end].iter().sum::<f64>() <= area.h).count();
            self.faults.push(match smallest.breaks_words {
                true => "`table` is too wide. Drop a column or shorten its longest words.".to_owned(),
                false => format!(
                    "`table` does not fit: there is room for {} of its {} rows. Split it across slides or shorten its cells.",
                    fitting.saturating_sub(1),
                    rows.len() - 1
                ),
            });
            return Ok(());
        };

        let needed: f64 = setting.heights.iter().sum();
        let air = ((area.h - needed) / rows.len() as f64).min(setting.size * 1.2).floor();
        let grid: String = setting.widths.iter().map(|&width| format!(r#"<a:gridCol w="{}"/>"#, emu(width))).collect();
        let mut body = String::new();
        for (row, height) in setting.heights.iter().enumerate() {
            let cells = (0..columns).map(|column| self.cell(&table, row, column, setting.size));
            body += &format!(r#"<a:tr h="{}">{}</a:tr>"#, emu(height + air), cells.collect::<Result<String>>()?);
        }
        let graphic = format!(
            r#"<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl><a:tblPr firstRow="1"><a:tableStyleId>{PLAIN_STYLE}</a:tableStyleId></a:tblPr><a:tblGrid>{grid}</a:tblGrid>{body}</a:tbl></a:graphicData></a:graphic>"#
        );
        self.shapes.graphic("Table", "", slot, Rect { h: needed + air * rows.len() as f64, ..area }, &graphic);
        Ok(())
    }

    fn set(&self, table: &Table, size: f64, width: f64) -> Setting {
        let level = Level::body(size, "tx1");
        let (font, padding) = (self.fitter.font(&level, 1.0), 2.0 * insets(table, 0, size)[0]);
        let widths = self.fitter.ruler.column_widths(table, font, padding, width);
        let cell_height = |(column, spans): (usize, &Vec<Span>)| {
            let frame = Frame {
                insets: insets(table, column, size),
                ..Frame::new(Rect { w: widths[column], ..Rect::default() }, [level.clone()])
            };
            self.fitter.height(&frame, &[Line { spans: spans.clone(), level: 0, marker: Marker::Inherited }], 1.0)
        };
        let heights =
            table.rows.iter().map(|row| row.iter().enumerate().map(cell_height).fold(0.0, f64::max)).collect();
        let breaks_words = self.fitter.ruler.breaks_words(table, font, padding, &widths);
        Setting { size, widths, heights, breaks_words }
    }

    fn cell(&mut self, table: &Table, row: usize, column: usize, size: f64) -> Result<String> {
        let scheme = self.scheme();
        let (paint, ink) = match row {
            0 if scheme.is_dark() => (scheme.surface(), scheme.highlight()),
            0 => (fill(scheme.heading()), "bg1"),
            _ if row.is_multiple_of(2) && !scheme.is_dark() => (scheme.surface(), "tx1"),
            _ => ("<a:noFill/>".to_owned(), "tx1"),
        };
        let size_attribute = format!(r#" sz="{}""#, size * 100.0);
        let runs = self.writer.runs(&table.rows[row][column], &size_attribute, &fill(ink))?;
        let [left, top, right, bottom] = insets(table, column, size).map(emu);
        let align = if table.aligns[column] == Align::Right { "r" } else { "l" };
        let rule = scheme.hairline();
        Ok(format!(
            r#"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:pPr algn="{align}"/>{runs}<a:endParaRPr{size_attribute}/></a:p></a:txBody><a:tcPr marL="{left}" marR="{right}" marT="{top}" marB="{bottom}" anchor="ctr"><a:lnL w="0"><a:noFill/></a:lnL><a:lnR w="0"><a:noFill/></a:lnR><a:lnB w="6350">{rule}</a:lnB>{paint}</a:tcPr></a:tc>"#
        ))
    }
}
