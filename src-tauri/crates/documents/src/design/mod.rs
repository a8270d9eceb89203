//! The designer's jobs: `theme` checks choices, and `extract_theme` takes them from an Office file.

mod extract;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use extract::extract;
use retinue_charts::{Chart, Color, Corners, Cover, Series, Theme, fonts, png};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::xml::escape;

#[derive(Deserialize)]
pub struct Request {
    choices: Value,
    /// Where to draw a sample.
    preview: PathBuf,
}

#[derive(Serialize)]
pub struct Designed {
    /// The content of the theme file.
    file: String,
    summary: String,
}

pub fn make(request: Request) -> Result<Designed> {
    finish(&Theme::from_choices(request.choices)?, &request.preview, Vec::new())
}

fn finish(theme: &Theme, preview: &Path, mut remarks: Vec<String>) -> Result<Designed> {
    std::fs::write(preview, png(&sample(theme)?, 1.5)?)?;
    let colors = &theme.colors;
    let ratio = |color: Color| format!("{color} ({:.1}:1)", color.contrast(colors.background));
    let accents: Vec<_> = colors.accents.iter().map(|&color| ratio(color)).collect();
    remarks.push(format!(
        "Contrast on {} passes: text {}, muted {}, primary {}, accents {}. Fonts: {} for headings, {} for text.",
        colors.background,
        ratio(colors.text),
        ratio(colors.muted),
        ratio(colors.primary),
        accents.join(", "),
        theme.fonts.heading,
        theme.fonts.body,
    ));
    for family in std::collections::BTreeSet::from([&theme.fonts.heading, &theme.fonts.body]) {
        if !fonts::can_measure(family) {
            remarks.push(format!(
                "{family} is not on this computer, so text is measured, and PDFs are set, in a stand-in."
            ));
        }
    }
    Ok(Designed { file: serde_json::to_string_pretty(theme)? + "\n", summary: remarks.join("\n") })
}

/// A cover, the palette and a chart, side by side.
fn sample(theme: &Theme) -> Result<String> {
    let colors = &theme.colors;
    let (ground, ink) = match theme.layout.cover {
        Cover::Solid if !colors.background.is_dark() => (colors.primary, colors.background),
        _ => (colors.surface, colors.primary),
    };
    let series = |(index, name): (u8, &str)| {
        let values = [4.0, 6.0, 9.0].map(|value| Some(value * f64::from(4 - index)));
        Series { name: name.into(), values: values.into() }
    };
    let chart = Chart {
        title: Some("Sample chart".into()),
        categories: ["A", "B", "C"].map(String::from).into(),
        series: (0..).zip(["First", "Second", "Third"]).map(series).collect(),
        ..Chart::default()
    };
    let radius = if theme.layout.corners == Corners::Round { 10 } else { 0 };
    let swatch = |(index, color): (usize, &Color)| {
        let x = 40 + index * 62;
        format!(
            r#"<rect x="{x}" y="244" width="54" height="54" rx="{radius}" fill="{color}"/><text x="{x}" y="318" font-size="11" fill="{ink}">{color}</text>"#
        )
    };
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="960" height="360" font-family="{body}"><rect width="960" height="360" fill="{background}"/><rect width="444" height="360" fill="{ground}"/><text x="40" y="108" font-size="36" font-weight="bold" font-family="{heading}" fill="{ink}">{name}</text><text x="40" y="148" font-size="17" fill="{ink}">{families}</text>{swatches}<svg x="464" y="16" width="476" height="328">{chart}</svg></svg>"#,
        body = theme.fonts.css(false),
        heading = theme.fonts.css(true),
        background = colors.background,
        name = escape(&theme.name.chars().take(18).collect::<String>()),
        families = escape(&format!("{} · {}", theme.fonts.heading, theme.fonts.body)),
        swatches = colors.accents.iter().enumerate().map(swatch).collect::<String>(),
        chart = chart.svg(theme, 476.0, 328.0)?,
    ))
}
