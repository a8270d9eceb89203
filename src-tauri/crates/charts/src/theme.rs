//! The palette, type and layout choices that drive every document and chart.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Color, fonts};

/// WCAG AA for body text, and for graphics.
const TEXT_CONTRAST: f64 = 4.5;
const GRAPHIC_CONTRAST: f64 = 3.0;
/// Below this distance, two series in one chart are hard to tell apart.
const ACCENT_DISTANCE: f64 = 0.07;
const MAX_FILE_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Theme {
    pub name: String,
    pub description: String,
    pub colors: Colors,
    pub fonts: Fonts,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Colors {
    pub background: Color,
    /// Cards, table stripes and code blocks.
    pub surface: Color,
    pub text: Color,
    /// Captions, axis labels and footers.
    pub muted: Color,
    /// Headings, covers and table headers.
    pub primary: Color,
    /// Chart series, in order. The first is also the highlight. A loaded theme has six.
    pub accents: Vec<Color>,
}

/// Family names as Office files carry them. [`Fonts::css`] adds stand-ins for drawing on this computer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fonts {
    pub heading: String,
    pub body: String,
    pub cjk_heading: String,
    pub cjk_body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub cover: Cover,
    pub heading: Heading,
    pub corners: Corners,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cover {
    Solid,
    Split,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Heading {
    Plain,
    Rule,
    Band,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Corners {
    Round,
    Square,
}

/// Why a theme cannot be used, in words that its author can act on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ThemeError(String);

impl Default for Theme {
    fn default() -> Self {
        Self::built_ins().swap_remove(0)
    }
}

impl Theme {
    /// The default comes first.
    pub fn built_ins() -> Vec<Self> {
        serde_json::from_str(include_str!("themes.json")).expect("the built-in themes parse")
    }

    pub fn built_in(name: &str) -> Result<Self, ThemeError> {
        let themes = Self::built_ins();
        themes.iter().find(|theme| theme.name.eq_ignore_ascii_case(name.trim())).cloned().ok_or_else(|| {
            let names = themes.iter().map(|theme| theme.name.as_str()).collect::<Vec<_>>().join(", ");
            ThemeError(format!("There is no theme \"{name}\". Name one of {names}, or give a .theme.json file's path."))
        })
    }

    /// A built-in theme by name, a theme file by path (it has an extension), or the default.
    pub fn load(name_or_path: Option<&str>) -> Result<Self, ThemeError> {
        let Some(choice) = name_or_path.filter(|choice| !choice.is_empty()) else { return Ok(Self::default()) };
        if Path::new(choice).extension().is_none() {
            return Self::built_in(choice);
        }
        let unreadable = |cause: &dyn std::fmt::Display| ThemeError(format!("{choice} is not a theme file: {cause}"));
        let mut text = String::new();
        let read = std::fs::File::open(choice).and_then(|file| file.take(MAX_FILE_BYTES).read_to_string(&mut text));
        read.map_err(|error| unreadable(&error))?;
        Self::from_choices(serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|e| unreadable(&e))?)
    }

    /// Builds and checks a theme from any of its fields. The rest come from the built-in named by `base`, and
    /// colours that were left out adapt to those that were chosen.
    pub fn from_choices(mut choices: Value) -> Result<Self, ThemeError> {
        let base = choices.as_object_mut().and_then(|fields| fields.remove("base"));
        let base = base.as_ref().and_then(Value::as_str).map_or_else(|| Ok(Self::default()), Self::built_in)?;
        let mut merged = serde_json::to_value(&base).expect("a theme is plain data");
        overlay(&mut merged, &choices);
        let mut theme: Self = serde_json::from_value(merged).map_err(|error| ThemeError(format!("Theme: {error}")))?;
        theme.colors.adapt(&base.colors, |name| !choices["colors"][name].is_null());
        let faults = theme.faults();
        if faults.is_empty() { Ok(theme) } else { Err(ThemeError(faults.join("\n"))) }
    }

    /// Everything that would be hard to read, each with a colour that would do.
    pub fn faults(&self) -> Vec<String> {
        let colors = &self.colors;
        let mut faults = Vec::new();
        if colors.surface.is_dark() != colors.background.is_dark() || colors.surface.contrast(colors.background) > 2.0 {
            let better = colors.background.mix(colors.primary, 0.06);
            return vec![format!("surface {} must be a near shade of the background. Try {better}.", colors.surface)];
        }
        let texts = [("text", colors.text), ("muted", colors.muted), ("primary", colors.primary)];
        let texts = texts.map(|(name, color)| (name.to_owned(), color, colors.harder_ground(color), TEXT_CONTRAST));
        let accents = colors.accents.iter().enumerate();
        let accents =
            accents.map(|(i, &color)| (format!("accent {}", i + 1), color, colors.background, GRAPHIC_CONTRAST));
        for (name, color, ground, needed) in texts.into_iter().chain(accents) {
            let ratio = (color.contrast(ground) * 10.0).floor() / 10.0;
            if ratio < needed {
                let better =
                    if needed == TEXT_CONTRAST { colors.readable(color) } else { color.readable_on(ground, needed) };
                faults.push(format!(
                    "{name} {color} has contrast {ratio}:1 on {ground} and needs {needed}:1. Try {better}."
                ));
            }
        }
        for (index, one) in colors.accents.iter().enumerate() {
            if let Some(two) = colors.accents[..index].iter().find(|two| one.distance(**two) < ACCENT_DISTANCE) {
                faults.push(format!("The accents {two} and {one} look alike in a chart. Change the hue of one."));
            }
        }
        let Fonts { heading, body, cjk_heading, cjk_body } = &self.fonts;
        for family in [heading, body, cjk_heading, cjk_body].into_iter().filter(|family| !Fonts::is_family(family)) {
            faults.push(format!("\"{family}\" is not the name of one font family, such as Arial."));
        }
        faults
    }

    /// The theme as it is used on white pages and sheets.
    pub fn on_paper(&self) -> Self {
        let mut paper = self.clone();
        let colors = &mut paper.colors;
        if colors.background.is_dark() {
            (colors.primary, colors.text) = (colors.background, colors.background);
            colors.surface = Color::WHITE.mix(colors.background, 0.05);
            colors.muted = Color::WHITE.mix(colors.background, 0.65);
        }
        colors.background = Color::WHITE;
        colors.mend();
        paper
    }
}

impl Colors {
    pub fn accent(&self) -> Color {
        self.accents[0]
    }

    /// The colour of the series at `index`. After the accents come their shades.
    pub fn series(&self, index: usize) -> Color {
        let accent = self.accents[index % self.accents.len()];
        if index < self.accents.len() { accent } else { accent.mix(self.text, 0.45) }
    }

    /// Grid lines and hairlines.
    pub fn line(&self) -> Color {
        self.background.mix(self.muted, 0.25)
    }

    /// The highlight, dark or light enough for small text such as links.
    pub fn link(&self) -> Color {
        self.readable(self.accent())
    }

    /// Moves each colour just far enough to pass the contrast checks, and drops accents that look alike.
    pub fn mend(&mut self) {
        [self.text, self.muted, self.primary] = [self.text, self.muted, self.primary].map(|color| self.readable(color));
        let wanted = std::mem::take(&mut self.accents);
        self.fill_accents(&wanted);
    }

    fn readable(&self, color: Color) -> Color {
        color.readable_on(self.background, TEXT_CONTRAST).readable_on(self.surface, TEXT_CONTRAST)
    }

    fn harder_ground(&self, color: Color) -> Color {
        if color.contrast(self.surface) < color.contrast(self.background) { self.surface } else { self.background }
    }

    fn adapt(&mut self, base: &Self, chosen: impl Fn(&str) -> bool) {
        let flipped = self.background.is_dark() != base.background.is_dark();
        if !chosen("surface") && (chosen("background") || chosen("primary")) {
            let tint = self.primary.mix(self.accents.first().copied().unwrap_or(self.primary), 0.35);
            self.surface = self.background.mix(tint.readable_on(self.background, 7.0), 0.06);
        }
        // Between light and dark, the base's background makes a better ink than its own inks do.
        let inks = if flipped {
            [0.0, 0.3, 0.0].map(|share| base.background.mix(self.background, share))
        } else {
            [base.text, base.muted, base.primary]
        };
        let inks = inks.map(|ink| self.readable(ink));
        let slots = [("text", &mut self.text), ("muted", &mut self.muted), ("primary", &mut self.primary)];
        for ((name, slot), ink) in slots.into_iter().zip(inks) {
            if !chosen(name) {
                *slot = ink;
            }
        }
        let is_own = chosen("accents") && !self.accents.is_empty();
        self.accents.truncate(if is_own { 6 } else { 0 });
        self.fill_accents(if is_own { &[] } else { &base.accents });
    }

    /// Brings the accents up to six: from `preferred`, then with the built-in colours that differ most from them.
    fn fill_accents(&mut self, preferred: &[Color]) {
        let visible = |color: Color| color.readable_on(self.background, GRAPHIC_CONTRAST);
        let gap = |color: Color, taken: &[Color]| taken.iter().map(|other| other.distance(color)).fold(1.0, f64::min);
        for color in preferred.iter().copied().map(visible) {
            if self.accents.len() < 6 && gap(color, &self.accents) >= ACCENT_DISTANCE {
                self.accents.push(color);
            }
        }
        let spare =
            Theme::built_ins().into_iter().flat_map(|theme| theme.colors.accents).filter(|color| color.chroma() > 0.08);
        let spare: Vec<_> = spare.map(visible).collect();
        for _ in self.accents.len()..6 {
            let farthest =
                spare.iter().max_by(|one, two| gap(**one, &self.accents).total_cmp(&gap(**two, &self.accents)));
            self.accents.extend(farthest);
        }
    }
}

impl Fonts {
    /// The installed families that draw body text (or headings) here, best first.
    pub fn installed(&self, heading: bool) -> Vec<String> {
        let (latin, cjk) = if heading { (&self.heading, &self.cjk_heading) } else { (&self.body, &self.cjk_body) };
        [fonts::installed(latin), fonts::installed_cjk(cjk)].into_iter().flatten().collect()
    }

    /// A value for SVG's `font-family`, safe inside double quotes.
    pub fn css(&self, heading: bool) -> String {
        self.installed(heading).iter().map(|family| format!("'{family}', ")).chain(["sans-serif".into()]).collect()
    }

    pub fn is_family(name: &str) -> bool {
        !name.trim().is_empty() && name.len() < 80 && name.chars().all(|c| c.is_alphanumeric() || " -_.+()".contains(c))
    }
}

fn overlay(base: &mut Value, choices: &Value) {
    match (base, choices) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(choices)) => {
            for (key, choice) in choices {
                overlay(base.entry(key).or_insert(Value::Null), choice);
            }
        }
        (base, choice) => *base = choice.clone(),
    }
}
