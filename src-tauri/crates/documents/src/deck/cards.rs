//! Content that stands side by side: columns, steps and key figures.

use anyhow::Result;

use super::compose::{Composer, SMALLEST_TEXT};
use super::description::{Card, Stat};
use super::frame::{Frame, Level, Rect, scaled, scales};
use super::shapes::{ELLIPSE, text_body};
use super::text::{Line, Marker};
use crate::drawing::fill;

/// Where a block that is shorter than its room stands in it: a little above the middle.
const OPTICAL_CENTRE: f64 = 0.35;
/// Less spare height than this looks like a mistake rather than a margin.
const LEAST_MARGIN: f64 = 90.0;

/// The height for cards that need `needed`: most of their room, or all of it if little would be left.
fn settle(needed: f64, room: f64) -> f64 {
    let height = needed.max(room * 0.72);
    if room - height < LEAST_MARGIN { room } else { height }
}

fn card_lines(card: &Card) -> Vec<Line> {
    let heading = (!card.heading.is_empty()).then(|| Line::new(&card.heading, 0));
    let text = card.text.lines().filter(|line| !line.trim().is_empty()).map(|line| Line::new(line, 1));
    heading.into_iter().chain(text).chain(Line::list(&card.bullets, 2, Marker::Inherited)).collect()
}

impl Composer<'_> {
    fn card_levels(&self, size: f64, heading_ink: &'static str) -> [Level; 4] {
        let size = self.sized(size);
        let body = Level::body(size, "tx1").spaced(size * 0.6);
        let inner = Level::body(size - 2.0, "tx1").spaced(size * 0.25).bulleted('–', size * 2.0);
        [Level::heading(size + self.sized(4.0), heading_ink), body.clone(), body.bulleted('•', size), inner]
    }

    /// Shrinks the first level, down to `least` points, if that keeps each of its lines unwrapped. Returns whether it does.
    fn keep_on_one_line(&self, frame: &mut Frame, texts: &[Vec<Line>], least: f64) -> bool {
        let (level, room) = (&mut frame.levels[0], frame.rect.w - frame.insets[0] - frame.insets[2] - 2.0);
        let fits = |scale: &f64| {
            let width = |line: &Line| self.fitter.ruler.extent(&line.spans, self.fitter.font(level, *scale)).1;
            texts.iter().flatten().filter(|line| line.level == 0).all(|line| width(line) <= room)
        };
        scales(least / level.size).find(fits).map(|scale| level.size = scaled(level.size, scale)).is_some()
    }

    /// One scale for all, so that neighbours match, and the height of the tallest at that scale.
    fn fit_alike(&mut self, field: &str, frame: &Frame, texts: &[Vec<Line>], least: f64) -> (f64, f64) {
        let fit =
            |(index, lines): (usize, &Vec<Line>)| self.fit(&format!("{field} {}", index + 1), frame, lines, least);
        let scale = texts.iter().enumerate().map(fit).fold(1.0, f64::min);
        let tallest = texts.iter().map(|lines| self.fitter.height(frame, lines, scale)).fold(0.0, f64::max);
        (scale, tallest.ceil() + 2.0)
    }

    pub fn columns(&mut self, cards: &[Card], mut area: Rect) -> Result<()> {
        let (gap, texts) = (self.sized(20.0), cards.iter().map(card_lines).collect::<Vec<_>>());
        let (across, down) = if cards.len() > 4 { (3, 2.0) } else { (cards.len(), 1.0) };
        let size = if cards.len() <= 3 { 20.0 } else { 18.0 };
        let room = Rect { h: (area.h + gap) / down - gap, ..area.columns(across, gap)[0] };
        let inset = self.sized(if cards.len() <= 3 { 24.0 } else { 18.0 });
        let mut frame =
            Frame { insets: [inset; 4], ..Frame::new(room, self.card_levels(size, self.scheme().highlight())) };
        self.keep_on_one_line(&mut frame, &texts, self.sized(size - 1.0));
        let (scale, tallest) = self.fit_alike("column", &frame, &texts, SMALLEST_TEXT / size);
        let height = settle(tallest + gap, room.h);
        area.take_top((room.h - height) * down * OPTICAL_CENTRE, 0.0);
        let surface = self.scheme().surface();
        for row in texts.chunks(across) {
            for (lines, rect) in row.iter().zip(area.take_top(height, gap).columns(across, gap)) {
                frame.rect = rect;
                self.text_shape("Column", &frame, lines, scale, "t", Some(&surface))?;
            }
        }
        Ok(())
    }

    pub fn steps(&mut self, cards: &[Card], mut area: Rect) -> Result<()> {
        let (gap, disc, texts) = (self.sized(24.0), self.sized(52.0), cards.iter().map(card_lines).collect::<Vec<_>>());
        let size = if cards.len() <= 4 { 20.0 } else { 17.0 };
        let room = Rect { h: area.h - disc - gap, ..area.columns(cards.len(), gap)[0] };
        let mut frame = Frame::new(room, self.card_levels(size, self.scheme().heading()));
        self.keep_on_one_line(&mut frame, &texts, self.sized(size - 1.0));
        let (scale, tallest) = self.fit_alike("step", &frame, &texts, SMALLEST_TEXT / size);
        area.take_top((room.h - tallest).max(0.0) * OPTICAL_CENTRE, 0.0);
        let track = area.take_top(disc, gap);
        for ((number, lines), rect) in (1..).zip(&texts).zip(area.columns(cards.len(), gap)) {
            if number < cards.len() {
                let link = Rect::new(rect.x + disc + gap / 2.0, track.y + disc / 2.0 - 1.0, rect.w - disc, 2.0);
                self.shapes.bar(link, &self.scheme().hairline());
            }
            let digit = Level::heading(self.sized(20.0), self.scheme().on("accent1"));
            let badge = Frame::new(Rect { x: rect.x, w: disc, ..track }, [Level { leading: 1.0, ..digit }]);
            let paragraph = self.writer.paragraphs(&[Line::new(&number.to_string(), 0)], &badge, 1.0)?;
            let body = text_body(&badge, "ctr", "ctr", &paragraph);
            self.shapes.shape("Step Number", badge.rect, ELLIPSE, Some(&fill("accent1")), &body);
            frame.rect = rect;
            self.text_shape("Step", &frame, lines, scale, "t", None)?;
        }
        Ok(())
    }

    /// Takes its room from the top of `area`: a strip, unless the figures have the slide to themselves.
    pub fn stats(&mut self, stats: &[Stat], area: &mut Rect, alone: bool) -> Result<()> {
        let (scheme, gap) = (self.scheme(), self.sized(20.0));
        let [value, label, inset] =
            if alone { [60.0, 20.0, 24.0] } else { [34.0, 15.0, 14.0] }.map(|size| self.sized(size));
        let room = Rect { h: if alone { area.h } else { area.h * 0.45 }, ..area.columns(stats.len(), gap)[0] };
        let lines = |stat: &Stat| {
            let texts = [&stat.value, &stat.label, &stat.text].into_iter().enumerate();
            texts.filter(|(_, text)| !text.is_empty()).map(|(level, text)| Line::new(text, level)).collect::<Vec<_>>()
        };
        let texts: Vec<_> = stats.iter().map(lines).collect();

        let levels = [
            Level::heading(value, scheme.highlight()),
            Level { bold: alone, ..Level::body(label, "tx1").spaced(label * 0.3) },
            Level::body(label - self.sized(if alone { 4.0 } else { 2.0 }), scheme.muted()).spaced(label * 0.4),
        ];
        let mut frame = Frame { insets: [inset + 2.0, inset, inset + 2.0, inset], ..Frame::new(room, levels) };
        if !self.keep_on_one_line(&mut frame, &texts, self.sized(24.0)) {
            self.faults
                .push("a `value` in `stats` is too long. Keep only the figure, and move words to its label.".into());
        }
        let (scale, tallest) = self.fit_alike("stat", &frame, &texts, 0.85);
        let mut height = tallest.min(room.h);
        if alone {
            let padding = (settle(height, room.h) - height) / 2.0;
            frame.insets[1] += padding;
            height += 2.0 * padding;
            area.take_top((room.h - height) * OPTICAL_CENTRE, 0.0);
        }
        for (lines, rect) in texts.iter().zip(area.take_top(height, gap).columns(stats.len(), gap)) {
            frame.rect = rect;
            self.text_shape("Figure", &frame, lines, scale, "t", Some(&scheme.surface()))?;
        }
        Ok(())
    }
}
