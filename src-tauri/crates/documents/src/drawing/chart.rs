//! Native Office charts, each with a workbook of its data so that "Edit data" works.

use anyhow::Result;
use retinue_charts::{Chart, ChartKind, Series};
use rust_xlsxwriter::Workbook;
use rust_xlsxwriter::utility::column_number_to_name;

use super::{NAMESPACES, Scheme, fill};
use crate::package::Package;
use crate::xml::escape;

const CHART_URI: &str = "http://schemas.openxmlformats.org/drawingml/2006/chart";
/// With more values than this, labels crowd each other and an axis serves better.
const MAX_LABELS: usize = 18;

/// Stores the chart for the part `owner`, and returns the graphic that shows it there.
pub fn embed(package: &mut Package, owner: &str, chart: &Chart, scheme: &Scheme, text_size: f64) -> Result<String> {
    chart.check()?;
    let folder = owner.split('/').next().unwrap_or_default();
    let part = package.unused_name(&format!("{folder}/charts/chart"), "xml");
    let data = package.unused_name(&format!("{folder}/embeddings/Microsoft_Excel_Sheet"), "xlsx");
    package.add(&data, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", workbook(chart)?);
    let data_id = package.relate(&part, "package", &data)?;
    package.add_xml(&part, "drawingml.chart", &Writer { chart, scheme, text_size }.space(&data_id));
    let id = package.relate(owner, "chart", &part)?;
    Ok(format!(
        r#"<a:graphic><a:graphicData uri="{CHART_URI}"><c:chart xmlns:c="{CHART_URI}" r:id="{id}"/></a:graphicData></a:graphic>"#
    ))
}

/// What a screen reader says for the chart.
pub fn description(chart: &Chart) -> String {
    let names = || chart.series.iter().map(|series| series.name.as_str()).collect::<Vec<_>>().join(", ");
    chart.title.clone().unwrap_or_else(names)
}

fn workbook(chart: &Chart) -> Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    match chart.kind {
        ChartKind::Scatter => sheet.write_column(1, 0, chart.x_values()?)?,
        _ => sheet.write_column(1, 0, &chart.categories)?,
    };
    for (column, series) in (1..).zip(&chart.series) {
        sheet.write_string(0, column, &series.name)?.write_column(1, column, series.values.iter().copied())?;
    }
    Ok(workbook.save_to_buffer()?)
}

struct Writer<'a> {
    chart: &'a Chart,
    scheme: &'a Scheme,
    text_size: f64,
}

impl Writer<'_> {
    fn space(&self, data_id: &str) -> String {
        let chart = self.chart;
        let legend = match () {
            () if self.is_round() => self.legend("r"),
            () if chart.series.len() > 1 => self.legend("b"),
            () => String::new(),
        };
        let title = self.heading();
        format!(
            r#"<c:chartSpace xmlns:c="{CHART_URI}" {NAMESPACES}><c:roundedCorners val="0"/><c:chart>{title}<c:autoTitleDeleted val="{untitled}"/><c:plotArea><c:layout/>{plot}{axes}<c:spPr><a:noFill/></c:spPr></c:plotArea>{legend}<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart><c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>{text}<c:externalData r:id="{data_id}"><c:autoUpdate val="0"/></c:externalData></c:chartSpace>"#,
            untitled = u8::from(title.is_empty()),
            plot = self.plot(),
            axes = if self.is_round() { String::new() } else { self.axes() },
            text = self.text("tx1", false),
        )
    }

    fn is_round(&self) -> bool {
        matches!(self.chart.kind, ChartKind::Pie | ChartKind::Doughnut)
    }

    fn has_bars(&self) -> bool {
        matches!(self.chart.kind, ChartKind::Column | ChartKind::Bar)
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.chart.series.iter().flat_map(|series| series.values.iter().flatten().copied())
    }

    fn is_labelled(&self) -> bool {
        let single_line = self.chart.kind == ChartKind::Line && self.chart.series.len() == 1;
        (self.has_bars() || single_line) && self.values().count() <= MAX_LABELS
    }

    fn plot(&self) -> String {
        let chart = self.chart;
        let series: String = chart.series.iter().enumerate().map(|(index, one)| self.series(index, one)).collect();
        let body = format!(r#"<c:varyColors val="{}"/>{series}"#, u8::from(self.is_round()));
        let axes = r#"<c:axId val="1"/><c:axId val="2"/>"#;
        let grouping = |apart| format!(r#"<c:grouping val="{}"/>"#, if chart.stacked { "stacked" } else { apart });
        match chart.kind {
            ChartKind::Column | ChartKind::Bar => format!(
                r#"<c:barChart><c:barDir val="{}"/>{}{body}<c:gapWidth val="55"/><c:overlap val="{}"/>{axes}</c:barChart>"#,
                if chart.kind == ChartKind::Bar { "bar" } else { "col" },
                grouping("clustered"),
                if chart.stacked { 100 } else { -6 },
            ),
            ChartKind::Line => {
                format!(r#"<c:lineChart><c:grouping val="standard"/>{body}<c:marker val="1"/>{axes}</c:lineChart>"#)
            }
            ChartKind::Area => format!("<c:areaChart>{}{body}{axes}</c:areaChart>", grouping("standard")),
            ChartKind::Scatter => {
                format!(r#"<c:scatterChart><c:scatterStyle val="lineMarker"/>{body}{axes}</c:scatterChart>"#)
            }
            ChartKind::Pie => format!(r#"<c:pieChart>{body}<c:firstSliceAng val="0"/></c:pieChart>"#),
            ChartKind::Doughnut => {
                format!(r#"<c:doughnutChart>{body}<c:firstSliceAng val="0"/><c:holeSize val="55"/></c:doughnutChart>"#)
            }
        }
    }

    fn series(&self, index: usize, series: &Series) -> String {
        let chart = self.chart;
        let (column, last_row) = (column_number_to_name(index as u16 + 1), chart.categories.len() + 1);
        let name = reference("str", &format!("${column}$1"), [Some(series.name.clone())].into_iter());
        let values = series.values.iter().map(|value| value.map(|value| value.to_string()));
        let values = reference("num", &format!("${column}$2:${column}${last_row}"), values);
        let categories = |kind| {
            reference(
                kind,
                &format!("$A$2:$A${last_row}"),
                chart.categories.iter().map(|label| Some(label.trim().to_owned())),
            )
        };
        let data = match chart.kind {
            ChartKind::Scatter => format!("<c:xVal>{}</c:xVal><c:yVal>{values}</c:yVal>", categories("num")),
            _ => format!("<c:cat>{}</c:cat><c:val>{values}</c:val>", categories("str")),
        };
        let paint = series_fill(index, "");
        let marker = |symbol| {
            format!(
                r#"<c:marker><c:symbol val="{symbol}"/><c:size val="7"/><c:spPr>{paint}<a:ln><a:noFill/></a:ln></c:spPr></c:marker>"#
            )
        };
        let look = match chart.kind {
            ChartKind::Column | ChartKind::Bar => format!(r#"<c:spPr>{paint}</c:spPr><c:invertIfNegative val="0"/>"#),
            ChartKind::Line => format!(
                r#"<c:spPr><a:ln w="31750" cap="rnd">{paint}<a:round/></a:ln></c:spPr>{}"#,
                marker(if chart.categories.len() <= MAX_LABELS { "circle" } else { "none" })
            ),
            ChartKind::Area if chart.stacked => format!("<c:spPr>{paint}</c:spPr>"),
            ChartKind::Area => format!("<c:spPr>{}</c:spPr>", series_fill(index, r#"<a:alpha val="60000"/>"#)),
            ChartKind::Scatter => format!("<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{}", marker("circle")),
            ChartKind::Pie | ChartKind::Doughnut => {
                let slice = |slice| {
                    let (paint, edge) = (series_fill(slice, ""), fill("bg1"));
                    format!(
                        r#"<c:dPt><c:idx val="{slice}"/><c:bubble3D val="0"/><c:spPr>{paint}<a:ln w="19050">{edge}</a:ln></c:spPr></c:dPt>"#
                    )
                };
                (0..chart.categories.len()).map(slice).collect()
            }
        };
        let straight =
            if matches!(chart.kind, ChartKind::Line | ChartKind::Scatter) { r#"<c:smooth val="0"/>"# } else { "" };
        let labels = self.labels(index);
        format!(
            r#"<c:ser><c:idx val="{index}"/><c:order val="{index}"/><c:tx>{name}</c:tx>{look}{labels}{data}{straight}</c:ser>"#
        )
    }

    fn labels(&self, series: usize) -> String {
        let ink_on = |index: usize| self.scheme.on(&format!("accent{}", index % 6 + 1));
        let content = match self.chart.kind {
            ChartKind::Doughnut => {
                let slice =
                    |slice| format!(r#"<c:dLbl><c:idx val="{slice}"/>{}</c:dLbl>"#, self.label(ink_on(slice), None));
                (0..self.chart.categories.len()).map(slice).collect::<String>() + &self.label(ink_on(0), None)
            }
            ChartKind::Pie => self.label("tx1", Some("outEnd")),
            _ if !self.is_labelled() => return String::new(),
            ChartKind::Line => self.label("tx1", Some("t")),
            _ if self.chart.stacked => self.label(ink_on(series), Some("ctr")),
            _ => self.label("tx1", Some("outEnd")),
        };
        format!("<c:dLbls>{content}</c:dLbls>")
    }

    fn label(&self, ink: &str, position: Option<&str>) -> String {
        // Slices that are already percentages show as given, since they need not add up to 100.
        let share = self.is_round() && self.chart.suffix.trim() != "%";
        format!(
            r#"<c:numFmt formatCode="{}" sourceLinked="0"/><c:spPr><a:noFill/></c:spPr>{}{}<c:showLegendKey val="0"/><c:showVal val="{}"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="{}"/><c:showBubbleSize val="0"/>"#,
            if share {
                "0%".into()
            } else {
                self.number_format(format!("#,##0.{}", "0".repeat(self.decimals())).trim_end_matches('.'))
            },
            self.text(ink, true),
            position.map(|position| format!(r#"<c:dLblPos val="{position}"/>"#)).unwrap_or_default(),
            u8::from(!share),
            u8::from(share),
        )
    }

    /// As many as the values were given with, up to four significant digits of the largest or what the smallest needs.
    fn decimals(&self) -> usize {
        let given = self.values().map(|value| value.to_string().split('.').nth(1).map_or(0, str::len)).max();
        // Money has cents or none, unless a suffix makes it thousands or millions.
        let is_money = !self.chart.prefix.is_empty() && self.chart.suffix.is_empty();
        let given = given.map(|given| if is_money && given == 1 { 2 } else { given });
        let allowed = (3.0 - self.largest().log10().floor()).clamp(0.0, 8.0) as usize;
        given.unwrap_or_default().min(allowed.max(retinue_charts::decimals_for_smallest(self.values())))
    }

    fn largest(&self) -> f64 {
        self.values().fold(0.0, |largest, value| value.abs().max(largest))
    }

    fn number_format(&self, digits: &str) -> String {
        let literal =
            |text: &str| if text.is_empty() { String::new() } else { format!("\"{}\"", text.replace('"', "")) };

        escape(&format!("{}{digits}{}", literal(&self.chart.prefix), literal(&self.chart.suffix)))
    }

    fn axes(&self) -> String {
        let chart = self.chart;
        let sideways = chart.kind == ChartKind::Bar;
        let (category_side, value_side) = if sideways { ("l", "b") } else { ("b", "l") };
        let text = self.text(self.scheme.muted(), false);
        let line = format!(r#"<c:spPr><a:ln w="9525">{}</a:ln></c:spPr>"#, self.scheme.hairline());
        let ticks = r#"<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>"#;
        let (tag, ending) = match chart.kind {
            ChartKind::Scatter => ("valAx", r#"<c:crossBetween val="midCat"/>"#),
            _ => (
                "catAx",
                r#"<c:auto val="0"/><c:lblAlgn val="ctr"/><c:lblOffset val="100"/><c:noMultiLvlLbl val="0"/>"#,
            ),
        };
        let categories = format!(
            r#"<c:{tag}><c:axId val="1"/><c:scaling><c:orientation val="{}"/></c:scaling><c:delete val="0"/><c:axPos val="{category_side}"/>{}<c:numFmt formatCode="General" sourceLinked="0"/>{ticks}{line}{}<c:crossAx val="2"/><c:crosses val="autoZero"/>{ending}</c:{tag}>"#,
            if sideways { "maxMin" } else { "minMax" },
            self.axis_title(chart.x_label.as_deref(), sideways),
            self.text(if sideways { "tx1" } else { self.scheme.muted() }, false),
        );
        // Left to itself, Office starts close values above zero, which exaggerates the differences between bars.
        let from_zero = (self.has_bars() || chart.kind == ChartKind::Area) && self.values().all(|value| value >= 0.0);
        let redundant = self.has_bars() && self.is_labelled() && !chart.stacked;

        let values = format!(
            r#"<c:valAx><c:axId val="2"/><c:scaling><c:orientation val="minMax"/>{}</c:scaling><c:delete val="0"/><c:axPos val="{value_side}"/>{}{}<c:numFmt formatCode="{}" sourceLinked="0"/>{}<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>{text}<c:crossAx val="1"/><c:crosses val="{}"/><c:crossBetween val="{}"/></c:valAx>"#,
            if from_zero { r#"<c:min val="0"/>"# } else { "" },
            if redundant { String::new() } else { format!("<c:majorGridlines>{line}</c:majorGridlines>") },
            self.axis_title(chart.y_label.as_deref(), !sideways),
            self.number_format(if self.largest() < 2000.0 { "General" } else { "#,##0" }),
            ticks.replace("low", if redundant { "none" } else { "nextTo" }),
            if sideways { "max" } else { "autoZero" },
            if matches!(chart.kind, ChartKind::Area | ChartKind::Scatter) { "midCat" } else { "between" },
        );
        categories + &values
    }

    fn heading(&self) -> String {
        let title = self.chart.title.iter().map(|title| self.paragraph(title, 1.15, self.scheme.heading(), true));
        let subtitle =
            self.chart.subtitle.iter().map(|subtitle| self.paragraph(subtitle, 1.0, self.scheme.muted(), false));
        title_xml("", &title.chain(subtitle).collect::<String>())
    }

    fn axis_title(&self, text: Option<&str>, upright: bool) -> String {
        let paragraph = text.map(|text| self.paragraph(text, 1.0, self.scheme.muted(), false));
        title_xml(if upright { r#" rot="-5400000" vert="horz""# } else { "" }, &paragraph.unwrap_or_default())
    }

    fn paragraph(&self, text: &str, scale: f64, ink: &str, bold: bool) -> String {
        format!("<a:p><a:r>{}<a:t>{}</a:t></a:r></a:p>", self.font("rPr", scale, ink, bold), escape(text))
    }

    fn legend(&self, position: &str) -> String {
        format!(
            r#"<c:legend><c:legendPos val="{position}"/><c:overlay val="0"/>{}</c:legend>"#,
            self.text("tx1", false)
        )
    }

    fn text(&self, ink: &str, bold: bool) -> String {
        format!(
            "<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr>{}</a:pPr></a:p></c:txPr>",
            self.font("defRPr", 1.0, ink, bold)
        )
    }

    fn font(&self, tag: &str, scale: f64, ink: &str, bold: bool) -> String {
        let size = (self.text_size * scale).round() * 100.0;
        format!(r#"<a:{tag} sz="{size}" b="{}">{}</a:{tag}>"#, u8::from(bold), fill(ink))
    }
}

fn title_xml(rotation: &str, paragraphs: &str) -> String {
    if paragraphs.is_empty() {
        return String::new();
    }
    format!(
        r#"<c:title><c:tx><c:rich><a:bodyPr{rotation}/><a:lstStyle/>{paragraphs}</c:rich></c:tx><c:overlay val="0"/></c:title>"#
    )
}

/// After the six accents come their shades.
fn series_fill(index: usize, effect: &str) -> String {
    let shade = if index < 6 { "" } else { r#"<a:lumMod val="60000"/>"# };
    format!(r#"<a:solidFill><a:schemeClr val="accent{}">{shade}{effect}</a:schemeClr></a:solidFill>"#, index % 6 + 1)
}

/// Cells of the chart's workbook, with a copy of their values. `kind` is `str` or `num`.
fn reference(kind: &str, cells: &str, values: impl ExactSizeIterator<Item = Option<String>>) -> String {
    let count = values.len();
    let point = |(index, value): (usize, Option<String>)| {
        Some(format!(r#"<c:pt idx="{index}"><c:v>{}</c:v></c:pt>"#, escape(&value?)))
    };
    let points: String = values.enumerate().filter_map(point).collect();
    let format = if kind == "num" { "<c:formatCode>General</c:formatCode>" } else { "" };
    format!(
        r#"<c:{kind}Ref><c:f>Sheet1!{cells}</c:f><c:{kind}Cache>{format}<c:ptCount val="{count}"/>{points}</c:{kind}Cache></c:{kind}Ref>"#
    )
}
