//! A theme as Office stores it, written from ours and read from anyone's.

use std::collections::HashMap;

use anyhow::Result;
use retinue_charts::{Color, Fonts, Theme};
use roxmltree::Node;

use super::{NAMESPACES, faint_fill, fill};
use crate::xml::{self, Element, escape};

/// Office has no slot for muted text, so it travels as the colour of followed links.
const MUTED: &str = "folHlink";

pub fn theme_xml(theme: &Theme) -> String {
    let (colors, fonts) = (&theme.colors, &theme.fonts);
    let (inks, grounds) = ([colors.text, colors.primary], [colors.background, colors.surface]);
    let (dark, light) = if colors.background.is_dark() { (grounds, inks) } else { (inks, grounds) };
    let slot = |name: &str, color: Color| format!(r#"<a:{name}><a:srgbClr val="{}"/></a:{name}>"#, color.hex());
    let mut slots = [slot("dk1", dark[0]), slot("lt1", light[0]), slot("dk2", dark[1]), slot("lt2", light[1])].concat();
    slots.extend((0..6).map(|index| slot(&format!("accent{}", index + 1), colors.series(index))));
    slots += &(slot("hlink", colors.link()) + &slot(MUTED, colors.muted));
    let faces = |latin: &str, cjk: &str| {
        let (latin, cjk) = (escape(latin), escape(cjk));
        format!(
            r#"<a:latin typeface="{latin}"/><a:ea typeface="{cjk}"/><a:cs typeface=""/><a:font script="Hans" typeface="{cjk}"/>"#
        )
    };
    format!(
        r#"<a:theme {NAMESPACES} name="{name}"><a:themeElements><a:clrScheme name="{name}">{slots}</a:clrScheme><a:fontScheme name="{name}"><a:majorFont>{major}</a:majorFont><a:minorFont>{minor}</a:minorFont></a:fontScheme><a:fmtScheme name="{name}"><a:fillStyleLst>{fills}</a:fillStyleLst><a:lnStyleLst>{lines}</a:lnStyleLst><a:effectStyleLst>{effects}</a:effectStyleLst><a:bgFillStyleLst>{fills}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"#,
        name = escape(&theme.name),
        major = faces(&fonts.heading, &fonts.cjk_heading),
        minor = faces(&fonts.body, &fonts.cjk_body),
        fills = fill("phClr").repeat(3),
        lines = format!(r#"<a:ln w="12700">{}</a:ln>"#, fill("phClr")).repeat(3),
        effects = "<a:effectStyle><a:effectLst/></a:effectStyle>".repeat(3),
    )
}

/// A file's theme colours and fonts. It picks slots that are readable, since other people's themes fill them freely.
#[derive(Clone)]
pub struct Scheme {
    colors: HashMap<String, Color>,
    pub fonts: Fonts,
}

impl Scheme {
    /// `mapping` is a slide master's `clrMap`, which says whether text is the dark colour or the light one.
    pub fn parse(source: &str, mapping: Option<Node>) -> Result<Self> {
        let tree = xml::parse(source)?;
        let slots = tree.root().all("clrScheme").take(1).flat_map(|scheme| scheme.children());
        let mut colors: HashMap<_, _> =
            slots.filter_map(|slot| Some((slot.tag_name().name().to_owned(), color_of(slot)?))).collect();
        for (role, usual) in [("tx1", "dk1"), ("bg1", "lt1"), ("tx2", "dk2"), ("bg2", "lt2")] {
            let color = colors.get(mapping.and_then(|map| map.attr(role)).unwrap_or(usual)).copied();
            colors.insert(
                role.to_owned(),
                color.unwrap_or(if usual.starts_with("dk") { Color::BLACK } else { Color::WHITE }),
            );
        }
        let mut fonts = Theme::default().fonts;
        let targets = [
            ("majorFont", &mut fonts.heading, &mut fonts.cjk_heading),
            ("minorFont", &mut fonts.body, &mut fonts.cjk_body),
        ];
        for (name, latin, cjk) in targets {
            for face in tree.root().all(name).take(1).flat_map(|font| font.children().rev()) {
                match (face.attr("typeface").filter(|family| Fonts::is_family(family)), face.attr("script")) {
                    (Some(family), _) if face.is("latin") => *latin = family.to_owned(),
                    (Some(family), script) if face.is("ea") || script == Some("Hans") => *cjk = family.to_owned(),
                    _ => {}
                }
            }
        }
        Ok(Self { colors, fonts })
    }

    pub fn color(&self, slot: &str) -> Color {
        self.colors.get(slot).copied().unwrap_or(self.colors["tx1"])
    }

    pub fn is_dark(&self) -> bool {
        self.color("bg1").is_dark()
    }

    pub fn heading(&self) -> &'static str {
        self.readable("tx2", 4.5).unwrap_or("tx1")
    }

    /// For large or bold text.
    pub fn highlight(&self) -> &'static str {
        self.readable("accent1", 3.0).unwrap_or(self.heading())
    }

    pub fn muted(&self) -> &'static str {
        self.readable(MUTED, 4.5).filter(|slot| self.color(slot).chroma() < 0.05).unwrap_or("tx1")
    }

    pub fn has_surface(&self) -> bool {
        (1.03..1.35).contains(&self.color("bg2").contrast(self.color("bg1")))
    }

    /// The fill of cards.
    pub fn surface(&self) -> String {
        if self.has_surface() { fill("bg2") } else { faint_fill("tx1", 6) }
    }

    /// The fill of grid lines and table rules. It is opaque, since not every program draws faint borders.
    pub fn hairline(&self) -> String {
        let shade = if self.is_dark() {
            r#"<a:lumMod val="80000"/><a:lumOff val="20000"/>"#
        } else {
            r#"<a:lumMod val="86000"/>"#
        };
        format!(r#"<a:solidFill><a:schemeClr val="bg1">{shade}</a:schemeClr></a:solidFill>"#)
    }

    /// The colour for text that stands on `slot`.
    pub fn on(&self, slot: &str) -> &'static str {
        let contrast = |ink| self.color(slot).contrast(self.color(ink));
        if contrast("bg1") >= contrast("tx1").min(3.5) { "bg1" } else { "tx1" }
    }

    fn readable(&self, slot: &'static str, ratio: f64) -> Option<&'static str> {
        (self.color(slot).contrast(self.color("bg1")) >= ratio).then_some(slot)
    }
}

/// The colour that an element's child spells out, as opposed to naming a theme slot.
pub fn color_of(parent: Node) -> Option<Color> {
    parent.val(&["srgbClr"]).or_else(|| parent.child("sysClr")?.attr("lastClr"))?.parse().ok()
}
