//! A box of text on a slide: where it is, how its levels are set, and whether given lines fit.

use retinue_charts::Fonts;
use retinue_charts::is_wide;
use roxmltree::Node;

use super::text::Line;
use crate::drawing::{EMU_PER_POINT, emu};
use crate::markup::plain_text;
use crate::measure::{Ruler, Type, is_chinese};
use crate::xml::Element;

/// The height of a line, in ems. Chinese fonts are taller, and this allows for the tallest in common use.
const LATIN_LINE: f64 = 1.22;
const CHINESE_LINE: f64 = 1.45;

/// In points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl Rect {
    pub const fn new(x: f64, y: f64, w: f64, h: f64) -> Self {
        Self { x, y, w, h }
    }

    pub fn bottom(self) -> f64 {
        self.y + self.h
    }

    /// Takes a strip and a gap off the top, and returns the strip.
    pub fn take_top(&mut self, h: f64, gap: f64) -> Self {
        let strip = Self { h, ..*self };
        (self.y, self.h) = (self.y + h + gap, self.h - h - gap);
        strip
    }

    pub fn take_bottom(&mut self, h: f64, gap: f64) -> Self {
        self.h -= h + gap;
        Self { y: self.bottom() + gap, h, ..*self }
    }

    pub fn take_left(&mut self, w: f64, gap: f64) -> Self {
        let strip = Self { w, ..*self };
        (self.x, self.w) = (self.x + w + gap, self.w - w - gap);
        strip
    }

    pub fn columns(self, count: usize, gap: f64) -> Vec<Self> {
        let w = (self.w + gap) / count as f64 - gap;
        (0..count).map(|index| Self { x: self.x + (w + gap) * index as f64, w, ..self }).collect()
    }

    /// The content of an `xfrm` element.
    pub fn xml(self) -> String {
        let [x, y, w, h] = [self.x, self.y, self.w.max(0.0), self.h.max(0.0)].map(emu);
        format!(r#"<a:off x="{x}" y="{y}"/><a:ext cx="{w}" cy="{h}"/>"#)
    }

    pub fn of(shape: Node) -> Option<Self> {
        let transform = shape.at(&["spPr", "xfrm"]).or_else(|| shape.child("xfrm"))?;
        let (offset, extent) = (transform.child("off")?, transform.child("ext")?);
        Some(Self::new(points(offset, "x")?, points(offset, "y")?, points(extent, "cx")?, points(extent, "cy")?))
    }
}

fn points(node: Node, attribute: &str) -> Option<f64> {
    Some(node.number(attribute)? as f64 / EMU_PER_POINT)
}

/// How the paragraphs at one depth are set.
#[derive(Clone, Debug)]
pub struct Level {
    pub size: f64,
    pub bold: bool,
    pub capitals: bool,
    /// A family, or `+mj-lt` and `+mn-lt` for the theme's heading and body fonts.
    pub family: String,
    pub indent: f64,
    pub space_before: f64,
    /// A multiple of the font's own line height.
    pub leading: f64,
    /// A theme slot. Like `bullet`, it is only ever written.
    pub ink: &'static str,
    pub bullet: Option<char>,
}

impl Level {
    pub fn body(size: f64, ink: &'static str) -> Self {
        Self {
            size,
            bold: false,
            capitals: false,
            family: "+mn-lt".into(),
            indent: 0.0,
            space_before: 0.0,
            leading: 1.0,
            ink,
            bullet: None,
        }
    }

    pub fn heading(size: f64, ink: &'static str) -> Self {
        Self { bold: true, family: "+mj-lt".into(), leading: 0.92, ..Self::body(size, ink) }
    }

    pub fn spaced(self, space_before: f64) -> Self {
        Self { space_before, ..self }
    }

    pub fn bulleted(self, bullet: char, indent: f64) -> Self {
        Self { bullet: Some(bullet), indent, ..self }
    }

    /// Takes over what a `pPr` or `lvl1pPr` element sets.
    pub fn overlay_paragraph(&mut self, properties: Node) {
        let spacing =
            |name, unit| properties.at(&[name, unit]).and_then(|node| node.number("val")).map(|value| value as f64);
        properties.child("defRPr").into_iter().for_each(|run| self.overlay_run(run));
        self.indent = points(properties, "marL").unwrap_or(self.indent);
        let share_before = spacing("spcBef", "spcPct").map(|share| share / 1e5 * self.size * LATIN_LINE);
        self.space_before =
            spacing("spcBef", "spcPts").map(|value| value / 100.0).or(share_before).unwrap_or(self.space_before);
        let exact_leading = spacing("lnSpc", "spcPts").map(|value| value / 100.0 / self.size / LATIN_LINE);
        self.leading = spacing("lnSpc", "spcPct").map(|share| share / 1e5).or(exact_leading).unwrap_or(self.leading);
    }

    pub fn overlay_run(&mut self, properties: Node) {
        self.size = properties.number("sz").map_or(self.size, |size| size.max(100) as f64 / 100.0);
        self.bold = properties.attr("b").map_or(self.bold, |bold| matches!(bold, "1" | "true"));
        self.capitals = properties.attr("cap").map_or(self.capitals, |capitals| capitals == "all");
        if let Some(family) = properties.child("latin").and_then(|font| font.attr("typeface")) {
            self.family = family.to_owned();
        }
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub rect: Rect,
    /// Left, top, right and bottom.
    pub insets: [f64; 4],
    pub levels: Vec<Level>,
}

impl Default for Frame {
    /// What PowerPoint assumes where a file says nothing.
    fn default() -> Self {
        Self { rect: Rect::default(), insets: [7.2, 3.6, 7.2, 3.6], levels: vec![Level::body(18.0, "tx1"); 5] }
    }
}

impl Frame {
    pub fn new(rect: Rect, levels: impl Into<Vec<Level>>) -> Self {
        Self { rect, insets: [0.0; 4], levels: levels.into() }
    }

    pub fn level(&self, depth: usize) -> &Level {
        &self.levels[depth.min(self.levels.len() - 1)]
    }

    /// Takes over what a shape sets. Applied to master, layout and slide in turn, it gives what the slide shows.
    pub fn overlay_shape(&mut self, shape: Node) {
        self.rect = Rect::of(shape).unwrap_or(self.rect);
        if let Some(body) = shape.at(&["txBody", "bodyPr"]) {
            for (inset, name) in self.insets.iter_mut().zip(["lIns", "tIns", "rIns", "bIns"]) {
                *inset = points(body, name).unwrap_or(*inset);
            }
        }
        shape.at(&["txBody", "lstStyle"]).into_iter().for_each(|styles| self.overlay_styles(styles));
    }

    pub fn overlay_styles(&mut self, styles: Node) {
        for (index, level) in self.levels.iter_mut().enumerate() {
            styles.child(&format!("lvl{}pPr", index + 1)).into_iter().for_each(|node| level.overlay_paragraph(node));
        }
    }
}

pub struct Fitter {
    pub ruler: Ruler,
    pub fonts: Fonts,
}

impl Fitter {
    pub fn font<'a>(&'a self, level: &'a Level, scale: f64) -> Type<'a> {
        let family = match level.family.as_str() {
            theme if theme.starts_with("+mj") => &self.fonts.heading,
            theme if theme.starts_with('+') => &self.fonts.body,
            family => family,
        };
        Type { family, size: scaled(level.size, scale), bold: level.bold, capitals: level.capitals }
    }

    /// The height that the frame needs for these lines, with its type scaled.
    pub fn height(&self, frame: &Frame, lines: &[Line], scale: f64) -> f64 {
        let [left, top, right, bottom] = frame.insets;
        let height = |(index, line): (usize, &Line)| {
            let level = frame.level(line.level);
            let font = self.font(level, scale);
            let count = self.ruler.lines(&line.spans, font, frame.rect.w - left - right - line.indent(level));
            let ems = if line.spans.iter().any(|span| span.text.contains(is_wide)) { CHINESE_LINE } else { LATIN_LINE };
            count as f64 * font.size * ems * level.leading + if index > 0 { level.space_before * scale } else { 0.0 }
        };
        top + bottom + lines.iter().enumerate().map(height).sum::<f64>()
    }

    /// The largest scale down to `least` at which the lines fit, or else what to cut.
    pub fn fit(&self, frame: &Frame, lines: &[Line], least: f64) -> Result<f64, String> {
        let fitting = scales(least).find(|&scale| self.height(frame, lines, scale) <= frame.rect.h + 0.5);
        fitting.ok_or_else(|| self.advice(frame, lines, least))
    }

    /// The frame, narrowed so that a heading of several lines does not end in a stray word.
    pub fn balanced(&self, frame: &Frame, lines: &[Line]) -> Rect {
        let height = |w| self.height(&Frame { rect: Rect { w, ..frame.rect }, ..frame.clone() }, lines, 1.0);
        let (full, needed) = (frame.rect.w, height(frame.rect.w));
        if needed == height(f64::MAX) || needed > frame.rect.h * 0.75 {
            return frame.rect;
        }
        let widths = (0..25).map(|step| full * (1.0 - f64::from(step) * 0.02));
        let narrowest = widths.take_while(|&w| height(w) == needed).last().unwrap_or(full);
        Rect { w: (narrowest * 1.06).min(full), ..frame.rect }
    }

    /// What to cut from lines that overflow at the scale `least`.
    pub fn advice(&self, frame: &Frame, lines: &[Line], least: f64) -> String {
        let room = frame.rect.h + 0.5;
        let text = lines.iter().map(|line| plain_text(&line.spans)).collect::<Vec<_>>().join(" ");
        let (count, unit) = match is_chinese(&text) {
            true => (text.chars().filter(|letter| !letter.is_whitespace()).count(), "characters"),
            false => (text.split_whitespace().count(), "words"),
        };
        let padding = frame.insets[1] + frame.insets[3];
        let share = ((room - padding) / (self.height(frame, lines, least) - padding)).max(0.0);
        let keep = (count as f64 * share * 0.9) as usize;
        let paragraphs =
            match (1..lines.len()).take_while(|&end| self.height(frame, &lines[..end], least) <= room).last() {
                Some(end) => format!(" Only the first {end} of its {} paragraphs fit.", lines.len()),
                None => String::new(),
            };
        format!("does not fit. Cut it from {count} {unit} to about {keep}.{paragraphs}")
    }
}

/// From full size down to `least`.
pub fn scales(least: f64) -> impl Iterator<Item = f64> {
    (0..).map(|step| 1.0 - f64::from(step) * 0.05).take_while(move |&scale| scale > least + 0.001).chain([least])
}

/// Type sizes stay whole points.
pub fn scaled(size: f64, scale: f64) -> f64 {
    if scale == 1.0 { size } else { (size * scale).round().max(1.0) }
}
