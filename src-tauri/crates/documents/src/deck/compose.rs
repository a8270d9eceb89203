//! Lays one described slide out on one of the deck's layouts.

use anyhow::Result;

use super::description::{Kind, Slide};
use super::frame::{Fitter, Frame, Level, Rect};
use super::layouts::{Layout, Master, Slot};
use super::shapes::{RECTANGLE, Shapes, centred_body, inherited_body, rounded, slide_number, text_body};
use super::text::{Line, Marker, Writer};
use crate::drawing::{Scheme, chart};
use crate::picture::Pictures;

/// The smallest that body text gets on a slide 540 points high.
pub const SMALLEST_TEXT: f64 = 14.0;
/// How much larger the text of a sparse slide is set.
const ROOMY: f64 = 1.1;

pub struct Composer<'a> {
    pub writer: Writer<'a>,
    pub master: &'a Master,
    pub fitter: &'a Fitter,
    pub pictures: &'a Pictures,
    pub page: Rect,
    pub corner_radius: f64,
    pub shapes: Shapes,
    /// What does not fit. The rest of the slide is still checked, so that one answer lists everything.
    pub faults: Vec<String>,
}

impl<'a> Composer<'a> {
    pub fn scheme(&self) -> &'a Scheme {
        &self.master.scheme
    }

    /// A length chosen for a slide 540 points high, on this deck's slides.
    pub fn sized(&self, points: f64) -> f64 {
        (points * self.page.h / 540.0).round()
    }

    pub fn compose(&mut self, slide: &Slide, number: usize) -> Result<&'a Layout> {
        let master = self.master;
        let layout = match slide.kind(number == 1)? {
            Kind::Content => self.content(slide)?,
            Kind::Quote => {
                let layout = master.named(&["Quote", "secHead"], 1).unwrap_or(master.content()?);
                let words = slide.quote.trim().trim_matches(['"', '“', '”']);
                let credit = [&*slide.by, &*slide.source].join("\n");
                self.pair(layout, ("quote", &format!("“{words}”")), ("by", &credit), None)?;
                layout
            }
            kind => {
                let wanted = if kind == Kind::Cover { ["title", "Title Slide"] } else { ["secHead", "Section Header"] };
                let layout = master.named(&wanted, 1).or(master.named(&wanted, 0)).unwrap_or(master.content()?);
                let mut panel = self.page;
                let right_edge =
                    slide.image.as_ref().map(|_| panel.take_left(self.page.w * 0.63, 0.0).w - self.sized(32.0));
                self.pair(
                    layout,
                    ("title", &slide.title),
                    ("subtitle", &[&*slide.subtitle, &*slide.text].join("\n")),
                    right_edge,
                )?;
                if let Some(image) = &slide.image {
                    self.picture(image, &slide.alt, None, panel, true)?;
                }
                layout
            }
        };
        if !matches!(&*layout.kind, "title" | "secHead") {
            self.footer(layout, number)?;
        }
        Ok(layout)
    }

    /// A large text above a small one, kept left of `right_edge`.
    fn pair(
        &mut self,
        layout: &Layout,
        large: (&str, &str),
        small: (&str, &str),
        right_edge: Option<f64>,
    ) -> Result<()> {
        let narrowed = |slot: &Slot| {
            let rect = slot.frame.rect;
            Rect { w: right_edge.map_or(rect.w, |edge| rect.w.min(edge - rect.x)), ..rect }
        };
        if let Some(slot) = layout.slot("title") {
            let lines = [Line::new(large.1, 0)];
            let frame = Frame { rect: narrowed(slot), ..slot.frame.clone() };
            let rect = if slot.is_flush_left { self.fitter.balanced(&frame, &lines) } else { frame.rect };
            self.fill(large.0, slot, rect, &lines, 0.65)?;
        }
        let lines: Vec<_> = small.1.lines().filter(|line| !line.is_empty()).map(|line| Line::new(line, 0)).collect();
        match layout.bodies().first() {
            _ if lines.is_empty() => {}
            Some(slot) => self.fill(small.0, slot, narrowed(slot), &lines, 0.75)?,
            None => self.faults.push(format!("this deck's layout has no place for `{}`.", small.0)),
        }
        Ok(())
    }

    fn content(&mut self, slide: &Slide) -> Result<&'a Layout> {
        let (master, scheme) = (self.master, self.scheme());
        let plain = master.content()?;
        let layout = match (slide.has_words(), slide.has_visual()) {
            (true, true) => master.named(&["txAndObj", "twoObj", "Two Content"], 2),
            (false, false) => master.named(&["titleOnly", "Title Only"], 0),
            _ => None,
        };
        let layout = layout.unwrap_or(plain);
        if let Some(slot) = layout.slot("title") {
            let least = (self.sized(22.0) / slot.frame.level(0).size).min(0.85);
            self.fill("title", slot, slot.frame.rect, &[Line::new(&slide.title, 0)], least)?;
        }

        let mut area = plain.bodies()[0].frame.rect;
        let gap = self.sized(18.0);
        if !slide.subtitle.is_empty() {
            let frame = Frame::new(area, [Level::body(self.sized(18.0), scheme.muted())]);
            self.strip("subtitle", &slide.subtitle, frame, 2.0, None, |height| area.take_top(height, gap))?;
        }
        let first_at_foot = self.shapes.count();
        if !slide.source.is_empty() {
            let frame = Frame::new(area, [Level::body(self.sized(11.0), scheme.muted())]);
            self.strip("source", &slide.source, frame, 2.0, None, |height| area.take_bottom(height, gap / 2.0))?;
        }
        if !slide.takeaway.is_empty() {
            let ground = if scheme.is_dark() { "accent1" } else { scheme.heading() };
            let level = Level { bold: true, ..Level::body(self.sized(17.0), scheme.on(ground)) };
            let frame =
                Frame { insets: [20.0, 12.0, 20.0, 12.0].map(|inset| self.sized(inset)), ..Frame::new(area, [level]) };
            self.strip("takeaway", &slide.takeaway, frame, 2.0, Some(ground), |height| area.take_bottom(height, gap))?;
        }
        let foot = first_at_foot..self.shapes.count();
        let has_cards = !slide.columns.is_empty() || !slide.steps.is_empty();
        if !slide.stats.is_empty() {
            self.stats(&slide.stats, &mut area, !(has_cards || slide.has_words() || slide.has_visual()))?;
        }

        let bodies = layout.bodies();
        if let Some(slot) = bodies.first().filter(|_| slide.has_words()) {
            let lines =
                [Line::list(&slide.text, 0, Marker::None), Line::list(&slide.bullets, 0, Marker::Inherited)].concat();
            let rect = if has_cards {
                let needed = self.fitter.height(&slot.frame, &lines, 1.0);
                area.take_top(needed.min(area.h * 0.35), gap)
            } else if slide.has_visual() {
                let width = if bodies.len() == 2 { slot.frame.rect.w } else { area.w * 0.38 };
                area.take_left(width, gap * 2.0)
            } else {
                area
            };
            let least = self.sized(if slide.has_visual() { SMALLEST_TEXT } else { 16.0 }) / slot.frame.level(0).size;
            let field = if slide.bullets.is_empty() { "text" } else { "bullets" };
            let mut frame = Frame { rect, ..slot.frame.clone() };
            let mut scale = self.fit(field, &frame, &lines, least.min(1.0));
            // A few short points would huddle at the top, so they get larger type and more air.
            if self.fitter.height(&frame, &lines, ROOMY) < rect.h * 0.7
                && scale == 1.0
                && frame.level(0).size <= self.sized(22.0)
            {
                frame.levels[0].space_before *= 1.4;
                scale = ROOMY;
            }
            let is_centred = slide.chart.is_some() || slide.image.is_some();
            self.place(field, slot, &frame, &lines, scale, is_centred)?;
        }
        let free =
            bodies.get(usize::from(slide.has_words())).filter(|slot| slot.kind == "obj").map(|slot| slot.reference());
        self.main_content(slide, free.as_deref(), area)?;
        self.shapes.read_last(foot);
        Ok(layout)
    }

    fn main_content(&mut self, slide: &Slide, slot: Option<&str>, area: Rect) -> Result<()> {
        if let Some(chart) = &slide.chart {
            if area.h < self.sized(170.0) {
                self.faults.push("too little room is left for the chart. Drop the subtitle, stats or takeaway.".into());
            }
            let size = self.sized(if chart.categories.len() * chart.series.len() > 14 { 12.0 } else { 14.0 });
            let graphic = chart::embed(self.writer.package, self.writer.part, chart, &self.master.scheme, size)?;
            self.shapes.graphic("Chart", &chart::description(chart), slot, area, &graphic);
        } else if let Some(rows) = &slide.table {
            self.table(rows, slot, area)?;
        } else if let Some(image) = &slide.image {
            self.picture(image, if slide.alt.is_empty() { &slide.title } else { &slide.alt }, slot, area, false)?;
        } else if !slide.columns.is_empty() {
            self.columns(&slide.columns, area)?;
        } else if !slide.steps.is_empty() {
            self.steps(&slide.steps, area)?;
        }
        Ok(())
    }

    /// Shows the whole picture, or crops it to cover `area`.
    fn picture(&mut self, name: &str, description: &str, slot: Option<&str>, area: Rect, covers: bool) -> Result<()> {
        let picture = self.pictures.load(name)?;
        let id = picture.embed(self.writer.package, self.writer.part)?;
        let (w, h) = picture.within(area.w, area.h);
        let (rect, crop) = match covers {
            true => (area, ((1.0 - h / area.h) / 2.0, (1.0 - w / area.w) / 2.0)),
            false => (Rect::new(area.x + (area.w - w) / 2.0, area.y + (area.h - h) / 2.0, w, h), (0.0, 0.0)),
        };
        self.shapes.picture(description, slot, rect, &id, crop);
        Ok(())
    }

    fn footer(&mut self, layout: &Layout, number: usize) -> Result<()> {
        if let Some(slot) = layout.slot("ftr").filter(|slot| !slot.text.trim().is_empty()) {
            self.fill("footer", slot, slot.frame.rect, &[Line::new(&slot.text, 0)], 0.8)?;
        }
        if let Some(slot) = layout.slot("sldNum") {
            let body = inherited_body(&slide_number(&number.to_string()));
            self.shapes.placeholder("Slide Number", &slot.reference(), None, &body);
        }
        Ok(())
    }

    /// Puts text in a placeholder, which keeps its layout's position unless `rect` differs.
    fn fill(&mut self, field: &str, slot: &Slot, rect: Rect, lines: &[Line], least: f64) -> Result<()> {
        let frame = Frame { rect, ..slot.frame.clone() };
        let scale = self.fit(field, &frame, lines, least);
        self.place(field, slot, &frame, lines, scale, false)
    }

    fn place(
        &mut self,
        field: &str,
        slot: &Slot,
        frame: &Frame,
        lines: &[Line],
        scale: f64,
        is_centred: bool,
    ) -> Result<()> {
        let paragraphs = self.writer.paragraphs(lines, frame, scale)?;
        let body = if is_centred { centred_body(&paragraphs) } else { inherited_body(&paragraphs) };
        let moved = Some(frame.rect).filter(|rect| *rect != slot.frame.rect);
        self.shapes.placeholder(&capitalized(field), &slot.reference(), moved, &body);
        Ok(())
    }

    /// A full-width text of a line or two, for which `take` finds room.
    fn strip(
        &mut self,
        field: &str,
        text: &str,
        mut frame: Frame,
        most_lines: f64,
        ground: Option<&str>,
        take: impl FnOnce(f64) -> Rect,
    ) -> Result<()> {
        let lines = [Line::new(text, 0)];
        frame.rect.h = frame.insets[1] + frame.insets[3] + frame.level(0).size * 1.5 * most_lines;
        let scale = self.fit(field, &frame, &lines, 0.9);
        frame.rect = take(self.fitter.height(&frame, &lines, scale).min(frame.rect.h).ceil() + 1.0);
        let paint = ground.map(crate::drawing::fill);
        self.text_shape(&capitalized(field), &frame, &lines, scale, "ctr", paint.as_deref())
    }

    pub fn text_shape(
        &mut self,
        name: &str,
        frame: &Frame,
        lines: &[Line],
        scale: f64,
        anchor: &str,
        paint: Option<&str>,
    ) -> Result<()> {
        let is_round = paint.is_some() && self.corner_radius > 0.0;
        let geometry = if is_round { rounded(frame.rect, self.corner_radius) } else { RECTANGLE.to_owned() };
        // Text starts inside the curve of a round corner, which the insets must not add to.
        let inward = if is_round { self.corner_radius * 0.3 } else { 0.0 };
        let frame = Frame { insets: frame.insets.map(|inset| (inset - inward).max(0.0)), ..frame.clone() };
        let body = text_body(&frame, anchor, "l", &self.writer.paragraphs(lines, &frame, scale)?);
        self.shapes.shape(name, frame.rect, &geometry, paint, &body);
        Ok(())
    }

    pub fn fit(&mut self, field: &str, frame: &Frame, lines: &[Line], least: f64) -> f64 {
        self.fitter.fit(frame, lines, least).unwrap_or_else(|advice| {
            self.faults.push(format!("`{field}` {advice}"));
            least
        })
    }
}

fn capitalized(field: &str) -> String {
    field[..1].to_uppercase() + &field[1..]
}
