//! Edits of a deck. Slide numbers are those of the deck as it was read, whatever earlier edits add or remove.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use roxmltree::Node;
use serde::Deserialize;
use serde_json::Value;

use super::replace::{self, Paragraph};
use crate::deck::Deck;
use crate::deck::description::Text;
use crate::deck::frame::Frame;
use crate::deck::layouts::Layout;
use crate::deck::text::{Line, Marker, Writer};
use crate::markup::{Span, plain_text};
use crate::package::Package;
use crate::picture::Pictures;
use crate::read::deck::identity;
use crate::xml::{self, Element};

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Edit {
    Replace {
        find: String,
        with: String,
        slide: Option<usize>,
        #[serde(default)]
        all: bool,
    },
    SetText {
        slide: usize,
        shape: i64,
        text: Text,
    },
    SetNotes {
        slide: usize,
        text: Text,
    },
    /// `after` is 0 for the start, and left out for the end.
    AddSlide {
        after: Option<usize>,
        content: Value,
    },
    ReplaceSlide {
        slide: usize,
        content: Value,
    },
    DeleteSlide {
        slide: usize,
    },
    MoveSlide {
        slide: usize,
        after: usize,
    },
}

struct Editor<'a> {
    deck: Deck,
    pictures: &'a Pictures,
    /// The slides by their numbers when the deck was read.
    numbered: Vec<String>,
    /// The slide that was last put after each number, so that several keep their order.
    tails: HashMap<usize, String>,
    /// Slides to remove at the end. Until then they still mark their places.
    deleted: Vec<String>,
    replaced: usize,
}

pub fn edit(package: Package, edits: Vec<Value>, pictures: &Pictures) -> Result<(Package, String)> {
    let deck = Deck::open(package)?;
    let numbered = deck.slides.clone();
    let mut editor = Editor { deck, pictures, numbered, tails: HashMap::new(), deleted: Vec::new(), replaced: 0 };
    let before = editor.numbered.iter().map(|part| editor.deck.package.text(part)).collect::<Result<Vec<_>>>()?;
    super::each(edits, |edit| editor.apply(edit))?;

    let Editor { mut deck, numbered, deleted, replaced, .. } = editor;
    let mut faults = Vec::new();
    for ((number, part), before) in (1..).zip(&numbered).zip(before) {
        let after = deck.package.text(part)?;
        if after != before && !deleted.contains(part) {
            faults.extend(
                new_overflows(&mut deck, part, &before, &after)?
                    .into_iter()
                    .map(|fault| format!("Slide {number}: {fault}")),
            );
        }
    }
    ensure!(faults.is_empty(), "Nothing was changed.\n{}", faults.join("\n"));
    deck.remove(&deleted)?;
    let summary =
        format!("{}It has {} slides, and everything else is as it was.", replace::summary(replaced), deck.slides.len());
    Ok((deck.package, summary))
}

impl Editor<'_> {
    fn slide(&self, number: usize) -> Result<String> {
        let part = number.checked_sub(1).and_then(|index| self.numbered.get(index));
        let part =
            part.with_context(|| format!("There is no slide {number}: the deck has {}.", self.numbered.len()))?;
        ensure!(!self.deleted.contains(part), "An earlier edit deleted or replaced slide {number}.");
        Ok(part.clone())
    }

    fn anchor(&self, after: usize) -> Result<Option<String>> {
        ensure!(after <= self.numbered.len(), "There is no slide {after}: the deck has {}.", self.numbered.len());
        Ok(self.tails.get(&after).or(after.checked_sub(1).map(|index| &self.numbered[index])).cloned())
    }

    fn add(&mut self, content: Value, after: usize) -> Result<String> {
        let position = self.deck.position_after(self.anchor(after)?.as_deref());
        let part = self.deck.insert(content, position, self.pictures)?;
        self.tails.insert(after, part.clone());
        Ok(part)
    }

    fn apply(&mut self, edit: Edit) -> Result<()> {
        match edit {
            Edit::Replace { find, with, slide, all } => {
                let mut parts = slide
                    .map_or_else(|| Ok(self.numbered.clone()), |number| self.slide(number).map(|part| vec![part]))?;
                // "Everywhere" includes the notes, and the footer that new slides will take from their layout.
                if all {
                    for part in parts.clone() {
                        parts.extend(self.deck.package.related(&part, "notesSlide")?);
                    }
                    parts.extend(
                        self.deck
                            .master
                            .layouts
                            .iter()
                            .filter(|layout| {
                                slide.is_none() && layout.slot("ftr").is_some_and(|footer| footer.text.contains(&find))
                            })
                            .map(|layout| layout.part.clone()),
                    );
                }
                self.replaced += replace::replace(&mut self.deck.package, &parts, &find, &with, all)?;
            }
            Edit::SetText { slide, shape, text } => {
                let part = self.slide(slide)?;
                set_text(&mut self.deck.package, &part, shape, &text)?;
            }
            Edit::SetNotes { slide, text } => self.deck.set_notes(&self.slide(slide)?, &text)?,
            Edit::AddSlide { after, content } => drop(self.add(content, after.unwrap_or(self.numbered.len()))?),
            Edit::ReplaceSlide { slide, mut content } => {
                let old = self.slide(slide)?;
                if content.is_object() && content["notes"].is_null() {
                    content["notes"] = crate::read::deck::notes(&mut self.deck.package, &old)?.into();
                }
                // Standing just before the old slide, a new first slide is still taken for the cover.
                let position = self.deck.position_after(Some(&old)) - 1;
                self.deck.insert(content, position, self.pictures)?;
                self.deleted.push(old);
            }
            Edit::DeleteSlide { slide } => self.deleted.push(self.slide(slide)?),
            Edit::MoveSlide { slide, after } => {
                let part = self.slide(slide)?;
                self.deck.relocate(&part, self.anchor(after)?.as_deref())?;
                self.tails.insert(after, part);
            }
        }
        Ok(())
    }
}

fn depth(paragraph: Node) -> usize {
    paragraph.child("pPr").and_then(|properties| properties.number("lvl")).unwrap_or_default().clamp(0, 8) as usize
}

/// The properties of the run that has most of a paragraph's text.
fn usual_run<'a, 'input>(paragraph: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    let length = |run: &Node| run.child("t").and_then(|text| text.text()).map_or(0, str::len);
    paragraph
        .children_named("r")
        .max_by_key(length)
        .map_or_else(|| paragraph.child("endParaRPr"), |run| run.child("rPr"))
}

/// Each line is set like the old paragraph at its depth. A line that has not changed keeps its paragraph whole.
fn set_text(package: &mut Package, part: &str, id: i64, text: &str) -> Result<()> {
    let source = package.text(part)?;
    let tree = xml::parse(&source)?;
    let shape =
        tree.root().all("sp").find(|shape| identity(*shape).and_then(|identity| identity.number("id")) == Some(id));
    let Some(body) = shape.and_then(|shape| shape.child("txBody")) else {
        bail!("Shape {id} is not a text shape on that slide. For a table use replace, and for a chart replace_slide.")
    };
    let old: Vec<_> = body.children_named("p").collect();
    let (mut writer, mut xml, mut seen) = (Writer { package, part }, String::new(), [0; 9]);
    for written in text.lines().filter(|line| !line.trim().is_empty()) {
        let level = ((written.len() - written.trim_start().len()) / 2).min(8);
        let content = written.trim_start();
        let line = Line::new(content.strip_prefix("- ").or(content.strip_prefix("• ")).unwrap_or(content), level);
        let peers: Vec<_> = old
            .iter()
            .copied()
            .filter(|&paragraph| depth(paragraph) == level && paragraph.child("r").is_some())
            .collect();
        let model = peers.get(seen[level]).or(peers.last()).copied();
        seen[level] += 1;
        let is_plain = line.spans.len() == 1 && line.spans[0] == Span::plain(plain_text(&line.spans));
        if let Some(same) =
            peers.iter().find(|&&peer| is_plain && Paragraph::new(peer).text().trim() == line.spans[0].text)
        {
            xml += same.source();
            continue;
        }
        let run = model.or(old.first().copied().filter(|_| level == 0)).and_then(usual_run);
        let kept = run
            .iter()
            .flat_map(|run| run.attributes())
            .filter(|attribute| !["lang", "dirty", "err"].contains(&attribute.name()));
        let attributes: String =
            kept.map(|attribute| format!(r#" {}="{}""#, attribute.name(), xml::escape(attribute.value()))).collect();
        let children: String = run
            .iter()
            .flat_map(|run| run.children())
            .filter(|child| child.is_element() && !child.is("hlinkClick") && !child.is("extLst"))
            .map(Element::source)
            .collect();
        let properties = model
            .and_then(|model| model.child("pPr"))
            .map_or_else(|| format!(r#"<a:pPr lvl="{level}"/>"#), |own| own.source().to_owned());
        xml += &format!("<a:p>{properties}{}</a:p>", writer.runs(&line.spans, &attributes, &children)?);
    }
    let mut splices = xml::Splices::default();
    old.iter().for_each(|paragraph| splices.replace(paragraph.range(), ""));
    splices.append(body, if xml.is_empty() { "<a:p/>" } else { &xml });
    package.set(part, splices.apply(&source));
    Ok(())
}

/// A shape's text with one level for each paragraph, set as the slide shows it.
fn as_shown(deck: &Deck, layout: &Layout, shape: Node) -> Option<(Frame, Vec<Line>, f64)> {
    let body = shape.child("txBody")?;
    let (mut frame, options) = (layout.frame_of(shape), body.child("bodyPr")?);
    let (mut levels, mut lines) = (Vec::new(), Vec::new());
    for paragraph in body.children_named("p") {
        let mut level = frame.level(depth(paragraph)).clone();
        usual_run(paragraph).into_iter().for_each(|run| level.overlay_run(run));
        paragraph.child("pPr").into_iter().for_each(|properties| level.overlay_paragraph(properties));
        lines.push(Line {
            spans: vec![Span::plain(Paragraph::new(paragraph).text())],
            level: levels.len(),
            marker: Marker::Inherited,
        });
        levels.push(level);
    }
    frame.levels = levels;
    // These boxes grow with their text, as far as the slide's edge.
    if options.attr("wrap") == Some("none") {
        frame.rect.w = frame.rect.w.max(deck.page.w - frame.rect.x);
    }
    if options.child("spAutoFit").is_some() {
        frame.rect.h = frame.rect.h.max(deck.page.h - frame.rect.y);
    }
    let shrunk = options.child("normAutofit").and_then(|fit| fit.number("fontScale"));
    (frame.rect.w > 0.0 && !lines.is_empty()).then(|| (frame, lines, shrunk.map_or(1.0, |scale| scale as f64 / 1e5)))
}

/// Text that an edit has made too long. What already overflowed is the person's own affair, unless it grew.
fn new_overflows(deck: &mut Deck, part: &str, before: &str, after: &str) -> Result<Vec<String>> {
    let Some(layout) = deck.package.related(part, "slideLayout")? else { return Ok(Vec::new()) };
    let layout = Layout::read(&mut deck.package, &layout)?;
    let (before, after) = (xml::parse(before)?, xml::parse(after)?);
    let fault = |(old, new): (Node, Node)| {
        let (mut frame, lines, scale) = as_shown(deck, &layout, new).filter(|_| old.source() != new.source())?;
        let (old_frame, old_lines, _) = as_shown(deck, &layout, old)?;
        frame.rect.h = frame.rect.h.max(deck.fitter.height(&old_frame, &old_lines, scale));
        let fits = deck.fitter.height(&frame, &lines, scale) <= frame.rect.h + 0.5;
        (!fits).then(|| {
            Some(format!("shape {} {}", identity(new)?.attr("id")?, deck.fitter.advice(&frame, &lines, scale)))
        })?
    };
    Ok(before.root().all("sp").zip(after.root().all("sp")).filter_map(fault).collect())
}
