//! Grid lines and the labels along a plot's edges.

use super::canvas::{Anchor, Area, Canvas, Ink};
use super::scale::Scale;

pub(super) const LABEL: f64 = 0.85;

/// Equal places along the bottom of a plot, one for each category.
#[derive(Clone, Copy)]
pub(super) struct Slots {
    left: f64,
    pub width: f64,
}

impl Slots {
    pub fn new(area: &Area, count: usize) -> Self {
        Self { left: area.left, width: area.width() / count.max(1) as f64 }
    }

    pub fn middle(&self, index: usize) -> f64 {
        self.left + (index as f64 + 0.5) * self.width
    }

    /// The unbroken stretches of a series, as points.
    pub fn runs(&self, values: &[Option<f64>], scale: &Scale) -> Vec<Vec<(f64, f64)>> {
        let points: Vec<_> = values
            .iter()
            .enumerate()
            .map(|(index, value)| value.map(|value| (self.middle(index), scale.at(value))))
            .collect();
        points
            .split(Option::is_none)
            .filter(|run| !run.is_empty())
            .map(|run| run.iter().flatten().copied().collect())
            .collect()
    }
}

impl Canvas<'_> {
    /// Level grid lines across `area`, labelled to its left.
    pub(super) fn level_grid(&mut self, area: &Area, scale: &Scale, ticks: &[(f64, String)]) {
        let look = self.look;
        for (tick, label) in ticks {
            let y = scale.at(*tick);
            self.stroke(&[(area.left, y), (area.right, y)], 0.06, if *tick == 0.0 { &look.axis } else { &look.grid });
            self.text(area.left - 0.6 * self.em, y, label, Ink::new(&look.muted, LABEL, Anchor::End));
        }
    }

    /// Upright grid lines across `area`, labelled below it.
    pub(super) fn upright_grid(&mut self, area: &Area, scale: &Scale, ticks: &[(f64, String)]) {
        let look = self.look;
        for (tick, label) in ticks {
            let x = scale.at(*tick);
            self.stroke(&[(x, area.top), (x, area.bottom)], 0.06, if *tick == 0.0 { &look.axis } else { &look.grid });
            self.text(x, area.bottom + self.em, label, Ink::new(&look.muted, LABEL, Anchor::Middle));
        }
    }

    /// Axis titles lie level, above and below the plot, where they are easiest to read in either script.
    pub(super) fn axis_titles(&mut self, above: Option<&str>, below: Option<&str>) {
        let (look, em, free) = (self.look, self.em, self.free);
        if let Some(title) = above {
            let title = self.shorten(title, LABEL, free.width());
            self.text(free.left, free.top + 0.4 * em, &title, Ink::new(&look.muted, LABEL, Anchor::Start));
            self.free.top += 1.4 * em;
        }
        if let Some(title) = below {
            let title = self.shorten(title, LABEL, free.width());
            self.text(
                (free.left + free.right) / 2.0,
                free.bottom - 0.3 * em,
                &title,
                Ink::new(&look.muted, LABEL, Anchor::Middle),
            );
            self.free.bottom -= 1.5 * em;
        }
    }

    /// Labels the bottom of the free area and takes the room for it. A sequence may skip labels; names never do.
    pub(super) fn category_axis(&mut self, labels: &[String], is_sequence: bool) {
        let (look, em) = (self.look, self.em);
        let slots = Slots::new(&self.free, labels.len());
        let ink = Ink::new(&look.muted, LABEL, Anchor::Middle);
        let room = slots.width - 0.35 * em;
        let wrapped: Vec<_> = labels.iter().map(|label| self.wrap(label, LABEL, room)).collect();
        let rows = wrapped.iter().map(Vec::len).max().unwrap_or(1);
        if rows <= (if is_sequence { 1 } else { 3 }) && self.widest(wrapped.iter().flatten(), LABEL) <= room {
            self.free.bottom -= (0.3 + 1.1 * rows as f64) * em;
            for (index, lines) in wrapped.iter().enumerate() {
                for (row, line) in lines.iter().enumerate() {
                    self.text(slots.middle(index), self.free.bottom + (1.0 + 1.1 * row as f64) * em, line, ink);
                }
            }
        } else if is_sequence {
            let widest = self.widest(labels, LABEL).min(10.0 * em);
            self.free.bottom -= 1.4 * em;
            let stride = ((widest + 1.4 * em) / slots.width.max(1e-6)).ceil() as usize;
            for (index, label) in labels.iter().enumerate().step_by(stride) {
                if slots.middle(index) + widest / 2.0 <= self.free.right + 1.4 * em {
                    self.text(slots.middle(index), self.free.bottom + em, &self.shorten(label, LABEL, widest), ink);
                }
            }
        } else {
            let size = LABEL.min(slots.width / em * 0.68);
            let widest = self.widest(labels, size).min(0.45 * self.free.height());
            self.free.bottom -= 0.72 * widest + 0.8 * em;
            for (index, label) in labels.iter().enumerate() {
                let label = self.shorten(label, size, widest.min(slots.middle(index) * 1.35));
                let slanted = Ink { degrees: -45.0, anchor: Anchor::End, size, ..ink };
                self.text(slots.middle(index), self.free.bottom + 0.7 * em, &label, slanted);
            }
        }
    }
}
