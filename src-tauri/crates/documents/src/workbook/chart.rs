//! Charts that draw a sheet's columns, and follow them when the cells change.

use anyhow::{Context, Result, ensure};
use retinue_charts::{ChartKind, Theme};
use rust_xlsxwriter::utility::column_number_to_name;
use rust_xlsxwriter::{
    Chart, ChartAxisLabelPosition, ChartAxisTickType, ChartDataLabel, ChartFont, ChartFormat, ChartLegendPosition,
    ChartLine, ChartMarker, ChartMarkerType, ChartPoint, ChartSolidFill, ChartType,
};
use serde::Deserialize;

use super::{PRIMARY, Sheet, TEXT, accent};

/// How many rows a chart and the gap below it take.
pub const ROWS: u32 = 17;

/// Columns are named by header or by letter.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SheetChart {
    #[serde(default, alias = "type")]
    kind: ChartKind,
    title: Option<String>,
    categories: String,
    series: Vec<String>,
    #[serde(default)]
    stacked: bool,
}

fn find_column(sheet: &Sheet, name: &str) -> Result<u16> {
    let by_header = sheet.columns.iter().position(|column| column.header.eq_ignore_ascii_case(name));
    let by_letter = || (0..sheet.columns.len()).find(|&index| column_number_to_name(index as u16) == name);
    Ok(by_header
        .or_else(by_letter)
        .with_context(|| format!("a chart names \"{name}\", which is not one of its columns"))? as u16)
}

fn filled(index: usize) -> ChartFormat {
    ChartFormat::new().set_solid_fill(ChartSolidFill::new().set_color(accent(index))).set_no_border().clone()
}

impl SheetChart {
    pub(super) fn build(&self, sheet: &Sheet, theme: &Theme) -> Result<Chart> {
        ensure!(!sheet.rows.is_empty() && !self.series.is_empty(), "a chart needs rows and at least one of `series`");
        let is_round = matches!(self.kind, ChartKind::Pie | ChartKind::Doughnut);
        ensure!(!is_round || self.series.len() == 1, "a pie shows one series");
        let mut chart = Chart::new(match (self.kind, self.stacked) {
            (ChartKind::Column, false) => ChartType::Column,
            (ChartKind::Column, true) => ChartType::ColumnStacked,
            (ChartKind::Bar, false) => ChartType::Bar,
            (ChartKind::Bar, true) => ChartType::BarStacked,
            (ChartKind::Area, false) => ChartType::Area,
            (ChartKind::Area, true) => ChartType::AreaStacked,
            (ChartKind::Line, _) => ChartType::Line,
            (ChartKind::Pie, _) => ChartType::Pie,
            (ChartKind::Doughnut, _) => ChartType::Doughnut,
            (ChartKind::Scatter, _) => ChartType::Scatter,
        });
        let cells = |column| (sheet.name.as_str(), 1, column, sheet.last_row(), column);
        let categories = cells(find_column(sheet, &self.categories)?);
        for (index, name) in self.series.iter().enumerate() {
            let column = find_column(sheet, name)?;
            let series = chart.add_series().set_name((sheet.name.as_str(), 0, column));
            series.set_categories(categories).set_values(cells(column));
            match self.kind {
                ChartKind::Line => series.set_format(ChartLine::new().set_color(accent(index)).set_width(2.25)),
                ChartKind::Scatter => series.set_marker(
                    ChartMarker::new().set_type(ChartMarkerType::Circle).set_size(7).set_format(&mut filled(index)),
                ),
                ChartKind::Pie | ChartKind::Doughnut => {
                    let slices: Vec<_> =
                        (0..sheet.rows.len()).map(|slice| ChartPoint::new().set_format(&mut filled(slice))).collect();
                    let mut label = ChartDataLabel::new();
                    label.show_percentage().set_font(ChartFont::new().set_color(super::BACKGROUND).set_bold());
                    if self.kind == ChartKind::Pie {
                        label.set_position(rust_xlsxwriter::ChartDataLabelPosition::InsideEnd);
                    }
                    series.set_points(&slices).set_data_label(&label)
                }
                _ => series.set_format(&mut filled(index)).set_gap(55),
            };
        }

        let title = self.title.clone().unwrap_or_else(|| self.series.join(", "));
        // A title that begins with = would be taken for a reference.
        chart
            .title()
            .set_name(title.trim_start_matches('='))
            .set_font(ChartFont::new().set_size(13).set_bold().set_color(PRIMARY));
        match (is_round, self.series.len()) {
            (true, _) => chart.legend().set_position(ChartLegendPosition::Right),
            (_, 1) => chart.legend().set_hidden(),
            _ => chart.legend().set_position(ChartLegendPosition::Bottom),
        }
        .set_font(ChartFont::new().set_color(TEXT));
        let (labels, line) = (
            ChartFont::new().set_color(theme.colors.muted.0).clone(),
            ChartLine::new().set_color(theme.colors.line().0).clone(),
        );
        let x_axis =
            chart.x_axis().set_font(&labels).set_format(&mut line.clone()).set_major_tick_type(ChartAxisTickType::None);
        x_axis.set_label_position(ChartAxisLabelPosition::Low);
        if self.kind == ChartKind::Bar {
            x_axis.set_reverse();
        }
        let y_axis = chart
            .y_axis()
            .set_font(&labels)
            .set_major_gridlines_line(&line)
            .set_major_tick_type(ChartAxisTickType::None);
        y_axis.set_format(ChartFormat::new().set_no_line());
        chart.chart_area().set_format(ChartFormat::new().set_border(&line));
        chart.set_width(640).set_height((ROWS - 2) * super::ROW_HEIGHT);
        Ok(chart)
    }
}
