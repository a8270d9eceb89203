//! A chart, as a model describes it.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

const MAX_SERIES: usize = 12;
const MAX_BARS: usize = 60;
const MAX_SLICES: usize = 12;
const MAX_POINTS: usize = 20_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    /// Upright bars.
    #[default]
    Column,
    /// Bars that run left to right, for rankings and long names.
    #[serde(alias = "horizontal_bar")]
    Bar,
    Line,
    Area,
    Pie,
    #[serde(alias = "donut")]
    Doughnut,
    /// The categories are the x values, and must be numbers.
    Scatter,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    #[serde(default)]
    pub name: String,
    /// One for each category. `null` leaves a gap.
    #[serde(alias = "data")]
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chart {
    #[serde(alias = "type")]
    pub kind: ChartKind,
    pub title: Option<String>,
    pub subtitle: Option<String>,
    #[serde(alias = "labels", deserialize_with = "labels")]
    pub categories: Vec<String>,
    pub series: Vec<Series>,
    /// For columns, bars and areas.
    pub stacked: bool,
    /// What the categories are.
    pub x_label: Option<String>,
    /// What the values are.
    pub y_label: Option<String>,
    /// Goes before each value, such as `$`.
    pub prefix: String,
    /// Goes after each value, such as `%`. Values are never rescaled: 12.5 shows as 12.5%.
    #[serde(alias = "unit")]
    pub suffix: String,
}

/// Why a chart cannot be drawn, in words that its author can act on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ChartError(pub(super) String);

/// Models write years and other numeric categories without quotes.
fn labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let label = |value| match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    };
    Ok(Vec::<Value>::deserialize(deserializer)?.into_iter().map(label).collect())
}

impl Chart {
    /// Refuses a description that would draw a misleading or unreadable chart.
    pub fn check(&self) -> Result<(), ChartError> {
        let refuse = |why: String| Err(ChartError(why));
        let count = self.categories.len();
        let mut values = self.series.iter().flat_map(|series| series.values.iter().flatten());
        if count == 0 || values.clone().next().is_none() {
            return refuse("A chart needs `categories` and at least one of `series` with `values`.".into());
        }
        if self.series.len() > MAX_SERIES {
            return refuse(format!("A chart can tell at most {MAX_SERIES} series apart. Group the smaller ones."));
        }
        if let Some(series) = self.series.iter().find(|series| series.values.len() != count) {
            let (name, length) = (&series.name, series.values.len());
            return refuse(format!(
                "Series \"{name}\" has {length} values for {count} categories. Use null for a gap."
            ));
        }
        if values.clone().any(|value| !value.is_finite() || value.abs() > 1e100) {
            return refuse("A value is too large to draw.".into());
        }
        let (limit, advice) = match self.kind {
            ChartKind::Column | ChartKind::Bar => (MAX_BARS, "Keep the largest, or use a line."),
            ChartKind::Pie | ChartKind::Doughnut => (MAX_SLICES, "Group the smallest, or use bars."),
            ChartKind::Line | ChartKind::Area | ChartKind::Scatter => (MAX_POINTS, "Aggregate or sample first."),
        };
        if count > limit {
            return refuse(format!("This kind of chart is readable up to {limit} categories, not {count}. {advice}"));
        }
        match self.kind {
            ChartKind::Pie | ChartKind::Doughnut if self.series.len() > 1 => {
                refuse("A pie shows one series. Use stacked bars to compare several.".into())
            }
            ChartKind::Pie | ChartKind::Doughnut
                if values.clone().any(|value| *value < 0.0) || values.all(|value| *value == 0.0) =>
            {
                refuse("A pie needs values that are positive parts of a whole. Use bars.".into())
            }
            ChartKind::Scatter => self.x_values().map(drop),
            _ => Ok(()),
        }
    }

    /// The categories as numbers, for a scatter chart.
    pub fn x_values(&self) -> Result<Vec<f64>, ChartError> {
        let number = |label: &String| {
            let parsed = label.trim().parse().ok().filter(|x: &f64| x.abs() <= 1e100);
            parsed.ok_or_else(|| ChartError(format!("A scatter chart needs numbers as categories, not \"{label}\".")))
        };
        self.categories.iter().map(number).collect()
    }
}
