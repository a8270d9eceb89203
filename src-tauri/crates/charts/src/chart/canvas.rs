//! Shapes and text, written as SVG.

use std::fmt::Write;

use super::look::{Look, is_wide};

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn width(&self) -> f64 {
        (self.right - self.left).max(0.0)
    }

    pub fn height(&self) -> f64 {
        (self.bottom - self.top).max(0.0)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

/// How text is set. Sizes are in ems of the chart's body text.
#[derive(Clone, Copy)]
pub(super) struct Ink<'a> {
    pub color: &'a str,
    pub size: f64,
    pub anchor: Anchor,
    pub bold: bool,
    pub degrees: f64,
}

impl<'a> Ink<'a> {
    pub fn new(color: &'a str, size: f64, anchor: Anchor) -> Self {
        Self { color, size, anchor, bold: false, degrees: 0.0 }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }
}

pub(super) struct Canvas<'a> {
    pub look: &'a Look,
    /// The size of body text, which sets every margin too.
    pub em: f64,
    /// What the title, legend and axes have left free.
    pub free: Area,
    svg: String,
}

impl<'a> Canvas<'a> {
    pub fn new(look: &'a Look, width: f64, height: f64) -> Self {
        // The floor keeps labels legible in print, where a chart is small.
        let em = (width / 60.0).min(height / 24.0).max((width.min(height) / 34.0).clamp(9.0, 15.0));
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>",
            look.background
        );
        let margin = 1.6 * em;
        Self { look, em, free: Area { left: margin, top: margin, right: width - margin, bottom: height - margin }, svg }
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>"
    }

    /// An upper estimate, since the viewer's fonts may differ from ours.
    pub fn measure(&self, text: &str, size: f64) -> f64 {
        let ems = |letter: char| match letter {
            _ if is_wide(letter) => 1.0,
            'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' | '|' | ' ' => 0.31,
            'f' | 't' | 'r' | '-' | '(' | ')' | '/' => 0.4,
            'm' | 'w' | 'M' | 'W' | '%' | '…' | '@' | '−' => 0.92,
            'A'..='Z' | '&' => 0.7,
            _ => 0.62,
        };
        text.chars().map(ems).sum::<f64>() * size * self.em
    }

    pub fn widest<T: AsRef<str>>(&self, texts: impl IntoIterator<Item = T>, size: f64) -> f64 {
        texts.into_iter().map(|text| self.measure(text.as_ref(), size)).fold(0.0, f64::max)
    }

    /// Breaks at spaces and between Chinese characters. A word that is too long stays whole.
    pub fn wrap(&self, text: &str, size: f64, width: f64) -> Vec<String> {
        let mut lines = vec![String::new()];
        for word in text.split_inclusive(|letter: char| letter.is_whitespace() || is_wide(letter)) {
            let last = lines.len() - 1;
            let fits = self.measure(&lines[last], size) + self.measure(word.trim_end(), size) <= width;
            if fits || lines[last].is_empty() || word.starts_with(['，', '。', '、', '：', '）']) {
                lines[last].push_str(word);
            } else {
                lines.push(word.to_owned());
            }
        }
        lines.iter().map(|line| line.trim().to_owned()).collect()
    }

    pub fn shorten(&self, text: &str, size: f64, width: f64) -> String {
        if self.measure(text, size) <= width {
            return text.to_owned();
        }
        let mut room = width - self.measure("…", size);
        let fits = |letter: &char| {
            room -= self.measure(letter.encode_utf8(&mut [0; 4]), size);
            room >= 0.0
        };
        format!("{}…", text.chars().take_while(fits).collect::<String>().trim_end())
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, x: f64, y: f64, text: &str, ink: Ink) {
        let size = ink.size * self.em;
        let anchor = ["start", "middle", "end"][ink.anchor as usize];
        let (family, weight) = (escape(self.look.family(text)), if ink.bold { 700 } else { 400 });
        let turn = if ink.degrees == 0.0 {
            String::new()
        } else {
            format!(" transform=\"rotate({} {x:.1} {y:.1})\"", ink.degrees)
        };
        let _ = write!(
            self.svg,
            "<text x=\"{x:.1}\" y=\"{:.1}\" font-family=\"{family}\" font-size=\"{size:.1}\" font-weight=\"{weight}\" \
             text-anchor=\"{anchor}\" fill=\"{}\"{turn}>{}</text>",
            y + 0.35 * size,
            ink.color,
            escape(text)
        );
    }

    pub fn rect(&mut self, corner: (f64, f64), opposite: (f64, f64), radius: f64, color: &str) {
        let (x, y) = (corner.0.min(opposite.0), corner.1.min(opposite.1));
        let (width, height) = ((corner.0 - opposite.0).abs(), (corner.1 - opposite.1).abs());
        let _ = write!(
            self.svg,
            "<rect x=\"{x:.2}\" y=\"{y:.2}\" width=\"{width:.2}\" height=\"{height:.2}\" rx=\"{:.2}\" fill=\"{color}\"/>",
            radius.min(width / 2.0).min(height / 2.0)
        );
    }

    pub fn dot(&mut self, (x, y): (f64, f64), radius: f64, color: &str, opacity: f64) {
        let _ = write!(
            self.svg,
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" fill=\"{color}\" fill-opacity=\"{opacity}\"/>"
        );
    }

    /// `thickness` is in ems.
    pub fn stroke(&mut self, points: &[(f64, f64)], thickness: f64, color: &str) {
        let _ = write!(
            self.svg,
            "<path d=\"{}\" fill=\"none\" stroke=\"{color}\" stroke-width=\"{:.2}\" stroke-linejoin=\"round\" stroke-linecap=\"round\"/>",
            outline(points),
            thickness * self.em
        );
    }

    pub fn fill(&mut self, path: &str, color: &str, opacity: f64) {
        let _ = write!(self.svg, "<path d=\"{path}Z\" fill=\"{color}\" fill-opacity=\"{opacity}\"/>");
    }

    pub fn heading(&mut self, title: Option<&str>, subtitle: Option<&str>) {
        let look = self.look;
        let title_ink = Ink::new(&look.text, 1.4, Anchor::Start).bold();
        let top = self.free.top;
        for (text, ink) in [(title, title_ink), (subtitle, Ink::new(&look.muted, 0.95, Anchor::Start))] {
            let Some(text) = text.filter(|text| !text.trim().is_empty()) else { continue };
            // Bold letters are wider than `measure` allows for.
            let size = if ink.bold { ink.size * 1.1 } else { ink.size };
            let lines = self.wrap(text, size, self.free.width());
            let rest = (lines.len() > 1).then(|| text.trim().strip_prefix(&lines[0]).unwrap_or(&lines[1]).trim());
            for line in [Some(lines[0].as_str()), rest].into_iter().flatten() {
                let line = self.shorten(line, size, self.free.width() + self.em);
                self.text(self.free.left, self.free.top + 0.55 * ink.size * self.em, &line, ink);
                self.free.top += 1.4 * ink.size * self.em;
            }
        }
        if self.free.top > top {
            self.free.top += 0.6 * self.em;
        }
    }

    /// Names and their colours, in rows from the top left.
    pub fn legend(&mut self, entries: &[(&str, &str)]) {
        let (look, em) = (self.look, self.em);
        let mut x = self.free.left;
        for (name, color) in entries {
            let name = self.shorten(name, 0.9, self.free.width() / 2.0);
            let width = 1.15 * em + self.measure(&name, 0.9);
            if x + width > self.free.right {
                x = self.free.left;
                self.free.top += 1.45 * em;
            }
            let y = self.free.top + 0.5 * em;
            self.rect((x, y - 0.37 * em), (x + 0.74 * em, y + 0.37 * em), 0.2 * em, color);
            self.text(x + 1.15 * em, y, &name, Ink::new(&look.text, 0.9, Anchor::Start));
            x += width + 1.3 * em;
        }
        if !entries.is_empty() {
            self.free.top += 1.8 * em;
        }
    }
}

pub(super) fn outline(points: &[(f64, f64)]) -> String {
    let mut path = String::new();
    for (index, (x, y)) in points.iter().enumerate() {
        let _ = write!(path, "{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' });
    }
    path
}

fn escape(text: &str) -> String {
    let printable = text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
