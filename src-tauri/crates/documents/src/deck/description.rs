//! A slide, as a model describes it. What it holds decides how it is laid out.

use anyhow::{Result, bail, ensure};
use retinue_charts::Chart;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Text that may also be written as a number, or as a list with one item for each line.
#[derive(Default, Clone)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        fn lines(value: Value, indent: Option<usize>) -> Result<String, &'static str> {
            let margin = "  ".repeat(indent.unwrap_or_default());
            Ok(match value {
                Value::Null => String::new(),
                Value::String(text) => margin + &text,
                Value::Array(items) => {
                    let nested = |item: Value| {
                        let depth = indent.map_or(0, |depth| depth + 1);
                        lines(item, Some(depth))
                    };
                    items.into_iter().map(nested).collect::<Result<Vec<_>, _>>()?.join("\n")
                }
                Value::Object(_) => return Err("expected text or a list of texts, not an object"),
                other => margin + &other.to_string(),
            })
        }
        lines(Value::deserialize(deserializer)?, None).map(Self).map_err(serde::de::Error::custom)
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Card {
    #[serde(alias = "title")]
    pub heading: Text,
    pub text: Text,
    pub bullets: Text,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stat {
    pub value: Text,
    pub label: Text,
    #[serde(default)]
    pub text: Text,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a table is a list of rows, the header first, each a list of cells")]
pub enum Rows {
    Plain(Vec<Vec<Text>>),
    Headed {
        #[serde(alias = "headers", alias = "columns")]
        header: Vec<Text>,
        rows: Vec<Vec<Text>>,
    },
}

impl Rows {
    pub fn all(&self) -> Vec<&Vec<Text>> {
        match self {
            Self::Plain(rows) => rows.iter().collect(),
            Self::Headed { header, rows } => std::iter::once(header).chain(rows).collect(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slide {
    /// Only `cover` and `section` need saying.
    pub layout: String,
    pub title: Text,
    pub subtitle: Text,
    pub text: Text,
    pub bullets: Text,
    pub chart: Option<Chart>,
    pub table: Option<Rows>,
    pub image: Option<String>,
    /// What the image shows, for screen readers.
    pub alt: Text,
    pub columns: Vec<Card>,
    pub steps: Vec<Card>,
    pub stats: Vec<Stat>,
    pub quote: Text,
    pub by: Text,
    pub takeaway: Text,
    pub source: Text,
    pub notes: Text,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Cover,
    Section,
    Quote,
    Content,
}

impl Slide {
    pub fn has_words(&self) -> bool {
        !self.text.is_empty() || !self.bullets.is_empty()
    }

    pub fn has_visual(&self) -> bool {
        self.chart.is_some() || self.table.is_some() || self.image.is_some()
    }

    /// Refuses a slide on which something that was asked for would not appear.
    pub fn kind(&self, is_first: bool) -> Result<Kind> {
        let mains = [
            ("chart", self.chart.is_some()),
            ("table", self.table.is_some()),
            ("image", self.image.is_some()),
            ("columns", !self.columns.is_empty()),
            ("steps", !self.steps.is_empty()),
        ];
        let others = [
            ("text", !self.text.is_empty()),
            ("bullets", !self.bullets.is_empty()),
            ("stats", !self.stats.is_empty()),
            ("takeaway", !self.takeaway.is_empty()),
            ("source", !self.source.is_empty()),
            ("quote", !self.quote.is_empty()),
        ];
        let given =
            |fields: &[(&'static str, bool)]| fields.iter().filter(|field| field.1).map(|field| field.0).collect();
        let (mains, others): (Vec<_>, Vec<_>) = (given(&mains), given(&others));
        let is_bare = mains.is_empty() && others.is_empty();
        let (kind, allowed): (_, &[&str]) = match self.layout.to_lowercase().as_str() {
            "cover" | "title" | "closing" | "end" => (Kind::Cover, &["image", "text"]),
            "section" => (Kind::Section, &["text"]),
            _ if !self.quote.is_empty() => (Kind::Quote, &["quote", "source"]),
            _ if is_bare && is_first => (Kind::Cover, &[]),
            _ if is_bare => (Kind::Section, &[]),
            _ => (Kind::Content, &[]),
        };
        ensure!(kind == Kind::Quote || !self.title.trim().is_empty(), "it needs a title.");
        ensure!(kind == Kind::Quote || self.by.is_empty(), "`by` goes with `quote`. Put an author in the subtitle.");
        ensure!(
            kind != Kind::Quote || self.title.is_empty() && self.subtitle.is_empty(),
            "a quote stands alone, with `by`. Drop the title and subtitle."
        );
        if let Some(extra) = mains.iter().chain(&others).find(|field| kind != Kind::Content && !allowed.contains(field))
        {
            bail!("a cover, section or quote has no room for `{extra}`. Put that on a slide of its own.");
        }
        ensure!(mains.len() <= 1, "it has {}. Give each a slide of its own.", mains.join(" and "));
        for (name, count, most) in
            [("columns", self.columns.len(), 6), ("steps", self.steps.len(), 6), ("stats", self.stats.len(), 4)]
        {
            ensure!(count <= most, "it has {count} {name}, and at most {most} fit. Split the slide.");
        }
        Ok(kind)
    }
}
