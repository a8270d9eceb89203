//! Candlesticks, with lines over them and indicators in panes below.

use super::Series;
use super::axes::{LABEL, Slots};
use super::canvas::{Anchor, Area, Canvas, Ink};
use super::look::{Look, is_wide};
use super::scale::{Notation, Scale};
use crate::{Color, Theme};

#[derive(Clone, Copy, Debug)]
pub struct Candle {
    pub open: f64,
    pub high: f64,
    pub low: f64,
    pub close: f64,
}

/// A strip under the prices. Every list in it has one entry for each date, or none.
#[derive(Clone, Debug, Default)]
pub struct Pane {
    pub name: String,
    pub lines: Vec<Series>,
    /// Each bar's value, and whether it has the colour of a rise.
    pub bars: Vec<Option<(f64, bool)>>,
    /// For an indicator that runs from 0 to 100, the levels to mark.
    pub levels: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct PriceChart {
    pub title: String,
    pub subtitle: Option<String>,
    pub dates: Vec<String>,
    pub candles: Vec<Candle>,
    pub overlays: Vec<Series>,
    pub panes: Vec<Pane>,
    /// Red for a rise and green for a fall, as in China. By default, so when the title is Chinese.
    pub red_rises: Option<bool>,
}

const GREEN: Color = Color(0x1F_9D_78);
const RED: Color = Color(0xE0_48_4D);

impl PriceChart {
    pub fn svg(&self, theme: &Theme, width: f64, height: f64) -> String {
        let look = &Look::of(theme);
        let notation = Notation { chinese: self.title.contains(is_wide), ..Notation::default() };
        let (rise, fall) = if self.red_rises.unwrap_or(notation.chinese) { (RED, GREEN) } else { (GREEN, RED) };
        let mut canvas = Canvas::new(look, width, height);
        let em = canvas.em;
        canvas.heading(Some(&self.title), self.subtitle.as_deref());
        let legend: Vec<_> =
            self.overlays.iter().enumerate().map(|(index, line)| (line.name.as_str(), look.series(index))).collect();
        canvas.legend(&legend);

        let values = |lines: &[Series]| lines.iter().flat_map(|line| line.values.clone()).flatten().collect::<Vec<_>>();
        let prices = Scale::around(
            self.candles.iter().flat_map(|candle| [candle.low, candle.high]).chain(values(&self.overlays)),
            7.0,
        );
        let scale_of = |pane: &Pane| {
            let bounds = if pane.levels.is_empty() { [0.0, 0.0] } else { [0.0, 100.0] };
            let bars = pane.bars.iter().flatten().map(|bar| bar.0);
            Scale::around(bars.chain(values(&pane.lines)).chain(bounds), 3.0)
        };
        let ticks_of = |pane: &Pane| match pane.levels.as_slice() {
            [] => notation.ticks(&scale_of(pane)),
            levels => levels.iter().map(|level| (*level, level.to_string())).collect(),
        };
        let all_ticks = self.panes.iter().flat_map(ticks_of).chain(notation.ticks(&prices));
        canvas.free.left += canvas.widest(all_ticks.map(|tick| tick.1), LABEL) + 0.6 * em;
        canvas.category_axis(&self.dates, true);

        let whole = canvas.free;
        let slots = Slots::new(&whole, self.dates.len());
        let half = (0.36 * slots.width).min(0.6 * em);
        let strip = whole.height() / (self.panes.len() as f64 + 2.7);
        let draw_lines = |canvas: &mut Canvas, lines: &[Series], scale: &Scale| {
            for (index, line) in lines.iter().enumerate() {
                for run in slots.runs(&line.values, scale) {
                    canvas.stroke(&run, 0.095, look.series(index));
                }
            }
        };

        let mut area = Area { top: whole.top + 0.4 * em, bottom: whole.top + 2.7 * strip, ..whole };
        let prices = prices.onto(area.bottom, area.top);
        canvas.level_grid(&area, &prices, &notation.ticks(&prices));
        for (index, candle) in self.candles.iter().enumerate() {
            let (x, color) = (slots.middle(index), &if candle.close >= candle.open { rise } else { fall }.to_string());
            let wick = (0.04 * em).min(half);
            canvas.rect((x - wick, prices.at(candle.high)), (x + wick, prices.at(candle.low)), 0.0, color);
            let (top, bottom) = (prices.at(candle.open.max(candle.close)), prices.at(candle.open.min(candle.close)));
            canvas.rect((x - half, top), (x + half, bottom.max(top + 0.07 * em)), 0.0, color);
        }
        draw_lines(&mut canvas, &self.overlays, &prices);

        for pane in &self.panes {
            canvas.text(area.left, area.bottom + 1.15 * em, &pane.name, Ink::new(&look.text, 0.8, Anchor::Start));
            area = Area { top: area.bottom + 1.9 * em, bottom: area.bottom + strip, ..area };
            let scale = scale_of(pane).onto(area.bottom, area.top);
            canvas.level_grid(&area, &scale, &ticks_of(pane));
            for (index, bar) in pane.bars.iter().enumerate() {
                let Some((value, rises)) = *bar else { continue };
                let (x, color) = (slots.middle(index), look.faded(if rises { rise } else { fall }, 0.55));
                canvas.rect((x - half, scale.base()), (x + half, scale.at(value)), 0.0, &color);
            }
            draw_lines(&mut canvas, &pane.lines, &scale);
        }
        canvas.finish()
    }
}
