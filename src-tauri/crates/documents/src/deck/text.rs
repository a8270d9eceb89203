//! Paragraphs on slides, from the description to DrawingML.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use retinue_charts::is_wide;

use super::frame::{Frame, Level, scaled};
use crate::drawing::{emu, fill};
use crate::markup::{self, Span};
use crate::package::Package;
use crate::xml::escape;

static LIST_MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*•]\s+|(\d{1,2})[.)]\s+)").expect("the pattern is valid"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    /// Whatever its level has.
    Inherited,
    None,
    /// Numbered, in a list that starts at this number.
    Number(u32),
}

#[derive(Clone, Debug)]
pub struct Line {
    pub spans: Vec<Span>,
    pub level: usize,
    pub marker: Marker,
}

impl Line {
    pub fn new(text: &str, level: usize) -> Self {
        Self { spans: markup::inline(text), level, marker: Marker::Inherited }
    }

    /// One paragraph for each line of text. Indented lines go a level deeper, and `1.` numbers them.
    /// Lines with no list mark of their own get `unmarked`.
    pub fn list(text: &str, top_level: usize, unmarked: Marker) -> Vec<Self> {
        let (mut lines, mut indents, mut last_numbers) = (Vec::<Self>::new(), vec![0], [0; 5]);
        for written in text.lines().filter(|line| !line.trim().is_empty()) {
            let (content, indent) = (written.trim_start(), written.len() - written.trim_start().len());
            indents.retain(|&outer| outer < indent);
            indents.push(indent);
            let level = (top_level + indents.len() - 1).min(4);
            let mark = LIST_MARKER.captures(content);
            let sibling = lines.iter().rfind(|line| line.level <= level).filter(|line| line.level == level);
            let number = mark.as_ref().and_then(|mark| mark.get(1)?.as_str().parse::<u32>().ok());
            // Lines with one start count on from it, so a number that is out of turn starts anew.
            let marker = match (&mark, number, sibling.map(|line| line.marker)) {
                (None, ..) => unmarked,
                (_, None, _) => Marker::Inherited,
                (_, Some(number), Some(Marker::Number(start))) if number == last_numbers[level] + 1 => {
                    Marker::Number(start)
                }
                (_, Some(number), _) => Marker::Number(number.max(1)),
            };
            last_numbers[level] = number.unwrap_or(0);
            lines.push(Self { marker, ..Self::new(&content[mark.map_or(0, |mark| mark[0].len())..], level) });
        }
        lines
    }

    pub fn indent(&self, level: &Level) -> f64 {
        match self.marker {
            Marker::None => (level.indent - hang(level)).max(0.0),
            Marker::Number(_) => (level.indent - hang(level)).max(0.0) + level.size * 1.5,
            Marker::Inherited => level.indent,
        }
    }
}

/// How far a bullet stands out from its text.
fn hang(level: &Level) -> f64 {
    level.indent.min(level.size * 1.3)
}

/// The `lvl1pPr` and following elements that define these levels.
pub fn level_styles(levels: &[Level], align: &str) -> String {
    let style = |(index, level): (usize, &Level)| {
        let (bullet, hanging) = match level.bullet {
            Some(bullet) => {
                let xml = format!(
                    r#"<a:buClr><a:schemeClr val="accent1"/></a:buClr><a:buFont typeface="Arial"/><a:buChar char="{bullet}"/>"#
                );
                (xml, level.indent.min(level.size))
            }
            None => ("<a:buNone/>".to_owned(), 0.0),
        };
        format!(
            r#"<a:lvl{n}pPr marL="{}" indent="{}" algn="{align}"><a:lnSpc><a:spcPct val="{}"/></a:lnSpc><a:spcBef><a:spcPts val="{}"/></a:spcBef>{bullet}<a:defRPr sz="{}" b="{}">{}<a:latin typeface="{family}-lt"/><a:ea typeface="{family}-ea"/><a:cs typeface="{family}-cs"/></a:defRPr></a:lvl{n}pPr>"#,
            emu(level.indent),
            -emu(hanging),
            (level.leading * 1e5).round(),
            (level.space_before * 100.0).round(),
            (level.size * 100.0).round(),
            u8::from(level.bold),
            fill(level.ink),
            n = index + 1,
            family = &level.family[..3],
        )
    };
    levels.iter().enumerate().map(style).collect()
}

/// Writes paragraphs for one part, whose links it registers.
pub struct Writer<'a> {
    pub package: &'a mut Package,
    pub part: &'a str,
}

impl Writer<'_> {
    /// Says only what differs from the frame's levels, so that the text follows its layout.
    pub fn paragraphs(&mut self, lines: &[Line], frame: &Frame, scale: f64) -> Result<String> {
        let mut xml = String::new();
        for line in lines {
            let level = frame.level(line.level);
            let margin = emu(line.indent(level));
            let (indents, marker) = match line.marker {
                Marker::Inherited => Default::default(),
                Marker::None => (format!(r#" marL="{margin}" indent="0""#), "<a:buNone/>".to_owned()),
                Marker::Number(start) => (
                    format!(r#" marL="{margin}" indent="{}""#, -emu(level.size * 1.5)),
                    format!(r#"<a:buFont typeface="+mn-lt"/><a:buAutoNum type="arabicPeriod" startAt="{start}"/>"#),
                ),
            };
            let (mut spacing, mut size) = (String::new(), String::new());
            if scale != 1.0 {
                spacing = format!(
                    r#"<a:spcBef><a:spcPts val="{}"/></a:spcBef>"#,
                    (level.space_before * scale * 100.0).round()
                );
                size = format!(r#" sz="{}""#, scaled(level.size, scale) * 100.0);
            }
            let runs = self.runs(&line.spans, &size, "")?;
            xml += &format!(r#"<a:p><a:pPr lvl="{}"{indents}>{spacing}{marker}</a:pPr>{runs}</a:p>"#, line.level);
        }
        Ok(if xml.is_empty() { "<a:p/>".into() } else { xml })
    }

    /// `attributes` and `children` go into each run's properties.
    pub fn runs(&mut self, spans: &[Span], attributes: &str, children: &str) -> Result<String> {
        let language = if spans.iter().any(|span| span.text.contains(is_wide)) { "zh-CN" } else { "en-US" };
        let mut xml = String::new();
        for span in spans {
            let flags = [(span.bold, r#"b="1""#), (span.italic, r#"i="1""#), (span.strike, r#"strike="sngStrike""#)];
            let flags: Vec<_> = flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)).collect();
            let is_overridden =
                |given: &str| flags.iter().any(|flag| flag.split('=').next() == given.split('=').next());
            let kept = attributes.split_whitespace().filter(|given| !is_overridden(given));
            let attributes = kept.chain(flags.clone()).collect::<Vec<_>>().join(" ");
            let font =
                if span.code && !children.contains("typeface") { r#"<a:latin typeface="Consolas"/>"# } else { "" };
            let link =
                span.link.as_ref().map(|address| self.package.relate(self.part, "hyperlink", address)).transpose()?;
            let link = link.map(|id| format!(r#"<a:hlinkClick r:id="{id}"/>"#)).unwrap_or_default();
            let properties = format!(r#"<a:rPr lang="{language}" {attributes}>{children}{font}{link}</a:rPr>"#);
            let run = |text| format!("<a:r>{properties}<a:t>{}</a:t></a:r>", escape(text));
            xml += &span.text.split('\n').map(run).collect::<Vec<_>>().join(&format!("<a:br>{properties}</a:br>"));
        }
        Ok(xml)
    }
}
