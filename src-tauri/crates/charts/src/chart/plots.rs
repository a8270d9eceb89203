//! The charts that have axes.

use super::axes::{LABEL, Slots};
use super::canvas::{Anchor, Canvas, Ink, outline};
use super::scale::{Notation, Scale};
use super::{Chart, ChartKind};

/// One value, drawn from `start` to `end`; they differ from zero and the value only in a stack.
struct Mark {
    series: usize,
    category: usize,
    value: f64,
    start: f64,
    end: f64,
}

fn marks(chart: &Chart, stacked: bool) -> Vec<Mark> {
    // Gains stack up and losses stack down.
    let mut heights = vec![[0.0; 2]; chart.categories.len()];
    let mut marks = Vec::new();
    for (series, values) in chart.series.iter().map(|series| &series.values).enumerate() {
        for (category, value) in values.iter().enumerate() {
            let Some(value) = *value else { continue };
            let height = &mut heights[category][usize::from(value < 0.0)];
            let start = if stacked { *height } else { 0.0 };
            *height += value;
            marks.push(Mark { series, category, value, start, end: start + value });
        }
    }
    marks
}

/// Where a series' bar lies within its category's slot: its offset from the middle, and its thickness.
fn lane(chart: &Chart, series: usize, slot: f64, em: f64) -> (f64, f64) {
    let (lanes, series) = if chart.stacked { (1.0, 0.0) } else { (chart.series.len() as f64, series as f64) };
    let pitch = (slot * if lanes > 1.0 { 0.76 } else { 0.64 } / lanes).min(5.5 * em);
    ((series - (lanes - 1.0) / 2.0) * pitch, if lanes > 1.0 { pitch * 0.9 } else { pitch })
}

/// What is written at the ends of bars: each value, or each stack's total when all its parts are gains.
fn end_labels(chart: &Chart, marks: &[Mark], notation: &Notation) -> Vec<(usize, usize, f64, String)> {
    let tops = |mark: &&Mark| {
        !chart.stacked
            || !marks
                .iter()
                .any(|other| other.category == mark.category && (other.series > mark.series || other.value < 0.0))
    };
    let ends: Vec<_> = marks.iter().filter(tops).collect();
    let values: Vec<_> = ends.iter().map(|mark| mark.end).collect();
    let label = notation.labeller(&values);
    ends.iter().map(|mark| (mark.series, mark.category, mark.end, label(mark.end))).collect()
}

/// Draws both axes of a chart whose values go up, and leaves the plot as the free area.
fn upright_frame(canvas: &mut Canvas, chart: &Chart, notation: &Notation, values: Vec<f64>) -> Scale {
    canvas.axis_titles(chart.y_label.as_deref(), chart.x_label.as_deref());
    canvas.free.top += 0.8 * canvas.em;
    let scale = Scale::around(values, (canvas.free.height() / canvas.em / 3.2).floor());
    let ticks = notation.ticks(&scale);
    canvas.free.left += canvas.widest(ticks.iter().map(|tick| &tick.1), LABEL) + 0.6 * canvas.em;
    if chart.kind == ChartKind::Scatter {
        canvas.free.bottom -= 1.4 * canvas.em;
        canvas.free.right -= canvas.em;
    } else {
        let numbered = chart.categories.iter().all(|label| label.starts_with(|letter: char| letter.is_ascii_digit()));
        canvas.category_axis(
            &chart.categories,
            chart.kind != ChartKind::Column || (numbered && chart.categories.len() > 16),
        );
    }
    let area = canvas.free;
    let scale = scale.onto(area.bottom, area.top);
    canvas.level_grid(&area, &scale, &ticks);
    scale
}

pub(super) fn columns(canvas: &mut Canvas, chart: &Chart, notation: &Notation) {
    let (look, em) = (canvas.look, canvas.em);
    let marks = marks(chart, chart.stacked);
    // A label under the lowest bar must clear the category names.
    let extents = marks.iter().map(|mark| if mark.end < 0.0 { mark.end * 1.3 } else { mark.end });
    let scale = upright_frame(canvas, chart, notation, extents.chain([0.0]).collect());
    let slots = Slots::new(&canvas.free, chart.categories.len());
    for mark in &marks {
        let (offset, width) = lane(chart, mark.series, slots.width, em);
        let left = slots.middle(mark.category) + offset - width / 2.0;
        let radius = if chart.stacked { 0.0 } else { 0.14 * em };
        canvas.rect((left, scale.at(mark.start)), (left + width, scale.at(mark.end)), radius, look.series(mark.series));
    }
    let labels = end_labels(chart, &marks, notation);
    let room = if chart.stacked || chart.series.len() == 1 {
        slots.width * 0.95
    } else {
        lane(chart, 0, slots.width, em).1 * 1.12
    };
    let size = LABEL.min(room / canvas.widest(labels.iter().map(|label| &label.3), 1.0));
    for (series, category, end, label) in labels.iter().filter(|_| size >= 0.68) {
        let x = slots.middle(*category) + lane(chart, *series, slots.width, em).0;
        let y = scale.at(*end) + if *end < 0.0 { 0.75 * em } else { -0.75 * em };
        canvas.text(x, y, label, Ink::new(&look.text, size, Anchor::Middle));
    }
}

pub(super) fn bars(canvas: &mut Canvas, chart: &Chart, notation: &Notation) {
    let (look, em) = (canvas.look, canvas.em);
    let marks = marks(chart, chart.stacked);
    let labels = end_labels(chart, &marks, notation);
    canvas.axis_titles(chart.x_label.as_deref(), chart.y_label.as_deref());
    canvas.free.bottom -= 1.4 * em;
    let (names_left, slot) = (canvas.free.left, canvas.free.height() / chart.categories.len() as f64);
    let name_size = 0.9f64.min(slot / em * 0.85);
    let names = canvas.widest(&chart.categories, name_size).min(0.36 * canvas.free.width());
    let overhang = canvas.widest(labels.iter().map(|label| &label.3), LABEL) + 0.4 * em;
    canvas.free.left += names + 0.7 * em + if labels.iter().any(|label| label.2 < 0.0) { overhang } else { 0.0 };
    canvas.free.right -= overhang;

    let area = canvas.free;
    let steps = (area.width() / (overhang + 2.5 * em)).floor().min(7.0);
    let scale = Scale::around(marks.iter().map(|mark| mark.end).chain([0.0]), steps).onto(area.left, area.right);
    canvas.upright_grid(&area, &scale, &notation.ticks(&scale));
    let middle = |category: usize| area.top + (category as f64 + 0.5) * slot;
    for (category, name) in chart.categories.iter().enumerate() {
        let name = canvas.shorten(name, name_size, names);
        canvas.text(names_left + names, middle(category), &name, Ink::new(&look.text, name_size, Anchor::End));
    }
    for mark in &marks {
        let (offset, thickness) = lane(chart, mark.series, slot, em / 2.0);
        let top = middle(mark.category) + offset - thickness / 2.0;
        let radius = if chart.stacked { 0.0 } else { 0.14 * em };
        canvas.rect(
            (scale.at(mark.start), top),
            (scale.at(mark.end), top + thickness),
            radius,
            look.series(mark.series),
        );
    }
    let size = LABEL.min(lane(chart, 0, slot, em / 2.0).1 / em * 1.15);
    for (series, category, end, label) in labels.iter().filter(|_| size >= 0.55) {
        let (gap, anchor) = if *end < 0.0 { (-0.4 * em, Anchor::End) } else { (0.4 * em, Anchor::Start) };
        let y = middle(*category) + lane(chart, *series, slot, em / 2.0).0;
        canvas.text(scale.at(*end) + gap, y, label, Ink::new(&look.text, size, anchor));
    }
}

pub(super) fn lines(canvas: &mut Canvas, chart: &Chart, notation: &Notation) {
    let (look, em, count) = (canvas.look, canvas.em, chart.categories.len());
    let filled = chart.kind == ChartKind::Area;
    let stacked = filled && chart.stacked;
    let marks = marks(chart, stacked);
    let values: Vec<f64> = marks.iter().map(|mark| mark.end).collect();
    let label = notation.labeller(&values);
    let lasts: Vec<_> = marks.iter().filter(|mark| mark.category + 1 == count && !stacked).collect();
    let last_labels = canvas.widest(lasts.iter().map(|mark| label(mark.value)), LABEL * 1.1) + 0.6 * em;
    canvas.free.right -= (last_labels - canvas.free.width() / count as f64 / 2.4).max(0.0);

    // An area's size is its message, so it starts at zero. A line does too, unless that would flatten it.
    let (low, high) =
        values.iter().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(*value), high.max(*value)));
    let zero = (filled || (low > 0.0 && low < high / 4.0)).then_some(0.0);
    let scale = upright_frame(canvas, chart, notation, values.iter().copied().chain(zero).collect());
    let slots = Slots::new(&canvas.free, count);
    for series in 0..chart.series.len() {
        let color = look.series(series);
        let (mut ends, mut starts) = (vec![None; count], vec![None; count]);
        for mark in marks.iter().filter(|mark| mark.series == series) {
            (ends[mark.category], starts[mark.category]) = (Some(mark.end), Some(mark.start));
        }
        for (run, floor) in slots.runs(&ends, &scale).iter().zip(slots.runs(&starts, &scale)) {
            if filled {
                let around: Vec<_> = run.iter().chain(floor.iter().rev()).copied().collect();
                canvas.fill(&outline(&around), color, if stacked { 0.7 } else { 0.16 });
            }
            canvas.stroke(run, if count > 120 || stacked { 0.11 } else { 0.16 }, color);
            for point in run.iter().filter(|_| (count <= 24 && !filled) || run.len() == 1) {
                canvas.dot(*point, 0.24 * em, color, 1.0);
            }
        }
    }
    let mut taken: Vec<f64> = Vec::new();
    for mark in lasts {
        let y = scale.at(mark.end);
        if taken.iter().all(|other| (other - y).abs() > 0.95 * em) {
            let ink = Ink::new(&look.text, LABEL, Anchor::Start).bold();
            canvas.text(slots.middle(mark.category) + 0.55 * em, y, &label(mark.value), ink);
            taken.push(y);
        }
    }
}

pub(super) fn scatter(canvas: &mut Canvas, chart: &Chart, notation: &Notation, xs: &[f64]) {
    let (look, em) = (canvas.look, canvas.em);
    let marks = marks(chart, false);
    let up = upright_frame(canvas, chart, notation, marks.iter().map(|mark| mark.value).collect());
    let area = canvas.free;
    let across = Scale::around(xs.iter().copied(), (area.width() / em / 6.0).floor()).onto(area.left, area.right);
    let mut ticks = Notation { chinese: notation.chinese, ..Notation::default() }.ticks(&across);
    if xs.iter().all(|x| x.fract() == 0.0 && (1800.0..2200.0).contains(x)) {
        ticks.iter_mut().for_each(|(_, year)| year.retain(|letter| letter != ','));
    }
    canvas.upright_grid(&area, &across, &ticks);
    let (radius, opacity) = if marks.len() > 400 { (0.17, 0.45) } else { (0.32, 0.75) };
    for mark in &marks {
        canvas.dot((across.at(xs[mark.category]), up.at(mark.value)), radius * em, look.series(mark.series), opacity);
    }
}
