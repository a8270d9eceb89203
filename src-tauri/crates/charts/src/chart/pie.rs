//! Pies and doughnuts, with a key that gives each part's value and share.

use std::f64::consts::TAU;

use super::canvas::{Anchor, Canvas, Ink};
use super::scale::Notation;
use super::{Chart, ChartKind};

pub(super) fn draw(canvas: &mut Canvas, chart: &Chart, notation: &Notation) {
    let (look, em, area) = (canvas.look, canvas.em, canvas.free);
    let values: Vec<f64> = chart.series[0].values.iter().map(|value| value.unwrap_or(0.0)).collect();
    let total: f64 = values.iter().sum();
    let label = notation.labeller(&values);
    let are_shares = chart.suffix.trim() == "%" && (total - 100.0).abs() < 1.0;

    let row = (area.height() / values.len() as f64).min(2.1 * em);
    let size = (row / em * 0.75).min(1.0);
    let amounts = canvas.widest(values.iter().map(|value| label(*value)), size) + 1.2 * em;
    let shares = if are_shares { 0.0 } else { canvas.measure("100.0%", size) + 0.5 * em };
    let names = canvas.widest(&chart.categories, size).min(0.6 * area.width() - amounts - shares - 1.4 * em);
    let key = 1.4 * em + names + amounts + shares;
    let radius = (area.height() * 0.46).min((area.width() - key - 3.0 * em) / 2.0).max(em);
    let left = area.left + (area.width() - 2.0 * radius - 3.0 * em - key) / 2.0;
    let (x, y) = (left + radius, (area.top + area.bottom) / 2.0);

    let rim = |turn: f64| (x + radius * (turn * TAU).sin(), y - radius * (turn * TAU).cos());
    let mut turns = vec![0.0];
    for (index, value) in values.iter().enumerate() {
        let (from, to) = (turns[index], turns[index] + value / total);
        // Two arcs, since one cannot draw a full circle.
        let arc = |(x, y): (f64, f64)| format!("A{radius:.2} {radius:.2} 0 0 1 {x:.2} {y:.2}");
        let path = format!(
            "M{x:.2} {y:.2}L{:.2} {:.2}{}{}",
            rim(from).0,
            rim(from).1,
            arc(rim((from + to) / 2.0)),
            arc(rim(to))
        );
        canvas.fill(&path, look.series(index), 1.0);
        turns.push(to);
    }
    for turn in turns.iter().filter(|_| values.iter().filter(|value| **value > 0.0).count() > 1) {
        canvas.stroke(&[(x, y), rim(*turn)], 0.14, &look.background);
    }
    if chart.kind == ChartKind::Doughnut {
        canvas.dot((x, y), 0.62 * radius, &look.background, 1.0);
        if !are_shares {
            let sum = label(total);
            let size = (0.85 * radius / canvas.measure(&sum, 1.1)).min(1.9);
            canvas.text(x, y - 0.35 * size * em, &sum, Ink::new(&look.text, size, Anchor::Middle).bold());
            let word = if notation.chinese { "合计" } else { "Total" };
            canvas.text(x, y + 0.65 * size * em, word, Ink::new(&look.muted, size / 2.0, Anchor::Middle));
        }
    }

    let left = x + radius + 3.0 * em;
    for (index, (name, value)) in chart.categories.iter().zip(&values).enumerate() {
        let y = y + (index as f64 - (values.len() - 1) as f64 / 2.0) * row;
        canvas.rect((left, y - 0.4 * em), (left + 0.8 * em, y + 0.4 * em), 0.2 * em, look.series(index));
        canvas.text(left + 1.4 * em, y, &canvas.shorten(name, size, names), Ink::new(&look.text, size, Anchor::Start));
        canvas.text(left + key - shares, y, &label(*value), Ink::new(&look.text, size, Anchor::End));
        if !are_shares {
            canvas.text(
                left + key,
                y,
                &format!("{:.1}%", 100.0 * value / total),
                Ink::new(&look.muted, size, Anchor::End),
            );
        }
    }
}
