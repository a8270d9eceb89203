//! The colours and fonts that a file really uses. Many decks keep Office's stock theme and colour each shape by hand.

use std::path::PathBuf;

use anyhow::{Context, Result};
use retinue_charts::{Color, Fonts, Theme};
use roxmltree::Node;
use serde::Deserialize;

use super::{Designed, finish};
use crate::deck::Deck;
use crate::drawing::{Scheme, color_of};
use crate::package::{Kind, Package};
use crate::read::deck::placeholder_type;
use crate::xml::{self, Element};

/// Below this chroma a colour counts as a grey.
const VIVID: f64 = 0.04;

#[derive(Deserialize)]
pub struct Request {
    path: PathBuf,
    preview: PathBuf,
}

/// Weights by item. Of equals, the first seen wins.
struct Tally<T>(Vec<(T, usize)>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq + Clone> Tally<T> {
    fn add(&mut self, item: T, weight: usize) {
        match self.0.iter_mut().find(|(known, _)| *known == item) {
            Some((_, total)) => *total += weight,
            None => self.0.push((item, weight)),
        }
    }

    fn ranked(&self) -> Vec<T> {
        let mut items = self.0.clone();
        items.sort_by_key(|(_, weight)| std::cmp::Reverse(*weight));
        items.into_iter().map(|(item, _)| item).collect()
    }

    fn top(&self) -> Option<T> {
        self.ranked().into_iter().next()
    }
}

/// `None` stands for text that takes its colour or font from the theme.
#[derive(Default)]
struct Lettering {
    colors: Tally<Option<Color>>,
    latin: Tally<Option<String>>,
    cjk: Tally<Option<String>>,
}

#[derive(Default)]
struct Usage {
    backgrounds: Tally<Color>,
    /// Those that are spelled out, where the theme's are named.
    own_colors: Tally<Color>,
    theme_accent_uses: usize,
    titles: Lettering,
    text: Lettering,
}

pub fn extract(Request { path, preview }: Request) -> Result<Designed> {
    let mut package = Package::open(&path)?;
    let (scheme, usage) = match package.main_part()? {
        (Kind::Deck, _) => {
            let mut deck = Deck::open(package)?;
            let usage = survey(&mut deck)?;
            (deck.master.scheme, usage)
        }
        (_, main) => {
            let source =
                package.related_text(&main, "theme")?.context("The file has no theme to take colours from.")?;
            (Scheme::parse(&source, None)?, Usage::default())
        }
    };

    let mut theme =
        Theme { name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), ..Theme::default() };
    theme.description = format!("Taken from {}.", path.file_name().unwrap_or_default().display());
    let font =
        |used: &Tally<Option<String>>, inherited: &String| used.top().flatten().unwrap_or_else(|| inherited.clone());
    theme.fonts = Fonts {
        heading: font(&usage.titles.latin, &scheme.fonts.heading),
        body: font(&usage.text.latin, &scheme.fonts.body),
        cjk_heading: font(&usage.titles.cjk, &scheme.fonts.cjk_heading),
        cjk_body: font(&usage.text.cjk, &scheme.fonts.cjk_body),
    };
    let colors = &mut theme.colors;
    colors.background = usage.backgrounds.top().unwrap_or(scheme.color("bg1"));
    let is_own_ground = colors.background != scheme.color("bg1");
    let ink = if colors.background.is_dark() == scheme.is_dark() { "tx1" } else { "bg1" };
    colors.text = usage.text.colors.top().flatten().unwrap_or(scheme.color(ink));
    colors.primary =
        usage.titles.colors.top().flatten().unwrap_or(scheme.color(if is_own_ground { ink } else { scheme.heading() }));
    colors.muted = if scheme.muted() == "tx1" || is_own_ground {
        colors.text.mix(colors.background, 0.35)
    } else {
        scheme.color(scheme.muted())
    };
    colors.surface = if scheme.has_surface() && !is_own_ground {
        scheme.color("bg2")
    } else {
        colors.background.mix(colors.primary, 0.06)
    };

    let is_accent = |color: &Color| color.chroma() > VIVID && color.contrast(colors.background) > 1.5;
    let own = usage.own_colors.ranked().into_iter().filter(is_accent);
    let own_uses: usize = usage.own_colors.0.iter().filter(|(color, _)| is_accent(color)).map(|(_, uses)| uses).sum();
    let named = (1..=6).map(|number| scheme.color(&format!("accent{number}")));
    colors.accents = own.filter(|_| own_uses > usage.theme_accent_uses).chain(named).collect();

    let found = colors.clone();
    colors.mend();
    let pairs = [(found.text, colors.text), (found.primary, colors.primary), (found.accents[0], colors.accents[0])];
    let adjusted =
        pairs.into_iter().filter(|(was, is)| was != is).map(|(was, is)| format!("{was} became {is}, to be readable."));
    finish(&theme, &preview, adjusted.collect())
}

fn survey(deck: &mut Deck) -> Result<Usage> {
    let (scheme, mut usage) = (&deck.master.scheme, Usage::default());
    let paint = |parent: Node| {
        let fill = parent.child("solidFill").unwrap_or(parent);
        color_of(fill).or_else(|| Some(scheme.color(fill.val(&["schemeClr"])?)))
    };
    let mut surveyed = Vec::new();
    for slide in &deck.slides {
        let layout =
            deck.package.related(slide, "slideLayout")?.context("The deck is damaged: a slide has no layout.")?;
        let master =
            deck.package.related(&layout, "slideMaster")?.context("The deck is damaged: a layout has no master.")?;
        let (mut background, mut is_cover) = (None, false);
        for part in [slide.clone(), layout, master] {
            let source = deck.package.text(&part)?;
            let tree = xml::parse(&source)?;
            let root = tree.root_element();
            is_cover |= matches!(root.attr("type"), Some("title" | "secHead"));
            background = background.or_else(|| paint(root.at(&["cSld", "bg"])?.first_element_child()?));
            if surveyed.contains(&part) {
                continue;
            }
            root.all("solidFill").filter_map(color_of).for_each(|color| usage.own_colors.add(color, 1));
            let named = root.all("solidFill").filter_map(|fill| fill.val(&["schemeClr"]));
            usage.theme_accent_uses += named.filter(|slot| slot.starts_with("accent")).count();
            for run in root.all("r").filter(|_| part == *slide) {
                let is_title =
                    run.ancestors().any(|shape| matches!(placeholder_type(shape), Some("title" | "ctrTitle")));
                let lettering = if is_title { &mut usage.titles } else { &mut usage.text };
                let (properties, length) =
                    (run.child("rPr"), run.child("t").and_then(|text| text.text()).map_or(0, str::len));
                let family = |name| {
                    Some(
                        properties?
                            .child(name)?
                            .attr("typeface")
                            .filter(|family| Fonts::is_family(family) && !family.starts_with('+'))?
                            .to_owned(),
                    )
                };
                lettering.colors.add(properties.and_then(paint), length);
                lettering.latin.add(family("latin"), length);
                lettering.cjk.add(family("ea"), length);
            }
            surveyed.push(part);
        }
        usage.backgrounds.add(background.unwrap_or(scheme.color("bg1")), usize::from(!is_cover));
    }
    Ok(usage)
}
