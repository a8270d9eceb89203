//! Decks: the `deck` job, and the operations on slides that editing shares with it.

mod blank;
mod cards;
mod compose;
pub mod description;
pub mod frame;
pub mod layouts;
mod notes;
mod shapes;
mod table;
pub mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use retinue_charts::{Corners, Theme};
use roxmltree::Node;
use serde::Deserialize;
use serde_json::Value;

use self::compose::Composer;
use self::description::Slide;
use self::frame::{Fitter, Rect};
use self::layouts::Master;
use crate::drawing::{self, EMU_PER_POINT};
use crate::package::{Kind, Package};
use crate::picture::Pictures;
use crate::read::deck::slide_parts;
use crate::xml::{self, Element, Splices};

const MAX_SLIDES: usize = 300;
const DECK_CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml";
const CORNER_RADIUS: f64 = 10.0;

#[derive(Deserialize)]
pub struct Request {
    output: PathBuf,
    theme: Option<String>,
    /// A deck whose master and layouts are used instead of a theme.
    template: Option<PathBuf>,
    #[serde(default)]
    footer: String,
    slides: Vec<Value>,
    #[serde(default)]
    pictures: Pictures,
}

/// Writes nothing unless every slide is sound.
pub fn make(request: Request) -> Result<String> {
    let count = request.slides.len();
    ensure!((1..=MAX_SLIDES).contains(&count), "A deck has from 1 to {MAX_SLIDES} slides, not {count}.");
    let title = request.slides[0]["title"].as_str().unwrap_or_default();
    let mut deck = match &request.template {
        Some(template) => {
            ensure!(request.footer.is_empty(), "A template brings its own footer. Leave `footer` out.");
            let mut deck = Deck::open(Package::open(template)?)?;
            deck.remove(&deck.slides.clone())?;
            // Its title, author and thumbnail belong to the old slides.
            deck.package.unrelate("", |link| {
                link.kind.ends_with("-properties") && link.kind != "custom-properties" || link.kind == "thumbnail"
            })?;
            drawing::set_title(&mut deck.package, title)?;
            // A .potx or .pptm becomes a plain deck.
            deck.package.unrelate(&deck.main, |link| link.kind == "vbaProject")?;
            let presentation = deck.package.bytes(&deck.main)?;
            deck.package.add(&deck.main, DECK_CONTENT_TYPE, presentation);
            deck
        }
        None => {
            let theme = Theme::load(request.theme.as_deref())?;

            let corner_radius = if theme.layout.corners == Corners::Round { CORNER_RADIUS } else { 0.0 };
            Deck { corner_radius, ..Deck::open(blank::package(&theme, title, &request.footer)?)? }
        }
    };
    let mut faults = Vec::new();
    for (index, slide) in request.slides.into_iter().enumerate() {
        if let Err(error) = deck.insert(slide, index, &request.pictures) {
            faults.extend(format!("{error:#}").lines().map(|fault| format!("Slide {}: {fault}", index + 1)));
        }
    }
    ensure!(faults.is_empty(), faults.join("\n"));
    deck.package.save(&request.output)?;
    Ok(format!("{count} slides, and all text fits."))
}

pub struct Deck {
    pub package: Package,
    /// The parts of the slides, in the order shown.
    pub slides: Vec<String>,
    pub master: Master,
    pub fitter: Fitter,
    pub page: Rect,
    main: String,
    corner_radius: f64,
}

impl Deck {
    pub fn open(mut package: Package) -> Result<Self> {
        let (Kind::Deck, main) = package.main_part()? else { bail!("The file is not a PowerPoint deck.") };
        let slides = slide_parts(&mut package, &main)?;
        // A deck may hold masters that it no longer uses.
        let layout = slides.last().map(|slide| package.related(slide, "slideLayout")).transpose()?.flatten();
        let master = package.related(layout.as_ref().unwrap_or(&main), "slideMaster")?;
        let master = Master::read(&mut package, &master.context("The deck is damaged: it has no master.")?)?;
        let source = package.text(&main)?;
        let tree = xml::parse(&source)?;
        let side = |name| Some(tree.root_element().child("sldSz")?.number(name)? as f64 / EMU_PER_POINT);
        let page = Rect::new(0.0, 0.0, side("cx").unwrap_or(720.0), side("cy").unwrap_or(540.0));
        let is_round = slides.iter().any(|slide| package.text(slide).is_ok_and(|xml| xml.contains("\"roundRect\"")));
        let fitter = Fitter { ruler: Default::default(), fonts: master.scheme.fonts.clone() };
        Ok(Self {
            package,
            slides,
            master,
            fitter,
            page,
            main,
            corner_radius: if is_round { CORNER_RADIUS } else { 0.0 },
        })
    }

    /// Adds a described slide at `position`, from 0. An error has one line for each fault.
    pub fn insert(&mut self, description: Value, position: usize, pictures: &Pictures) -> Result<String> {
        let slide: Slide = serde_path_to_error::deserialize(description)?;
        let part = self.package.unused_name("ppt/slides/slide", "xml");
        let mut composer = Composer {
            writer: text::Writer { package: &mut self.package, part: &part },
            master: &self.master,
            fitter: &self.fitter,
            pictures,
            page: self.page,
            corner_radius: self.corner_radius,
            shapes: Default::default(),
            faults: Vec::new(),
        };
        let layout = composer.compose(&slide, position + 1)?.part.clone();
        ensure!(composer.faults.is_empty(), composer.faults.join("\n"));
        let content = composer.shapes.finish("", None) + "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>";
        self.package.add_xml(&part, "presentationml.slide", &shapes::root("sld", "", &content));
        self.package.relate(&part, "slideLayout", &layout)?;
        if !slide.notes.is_empty() {
            self.set_notes(&part, &slide.notes)?;
        }
        let link = self.package.relate(&self.main, "slide", &part)?;
        self.list(&part, &link, None, position.min(self.slides.len()))?;
        Ok(part)
    }

    /// Moves a slide to stand after `after`, or first.
    pub fn relocate(&mut self, slide: &str, after: Option<&str>) -> Result<()> {
        if after == Some(slide) {
            return Ok(());
        }
        let (link, id) = self.unlist(slide)?;
        self.list(slide, &link, id, self.position_after(after))
    }

    pub fn position_after(&self, slide: Option<&str>) -> usize {
        self.slides.iter().position(|part| Some(part.as_str()) == slide).map_or(0, |index| index + 1)
    }

    /// Removes slides with their notes, charts and pictures, and the links that led to them.
    pub fn remove(&mut self, slides: &[String]) -> Result<()> {
        for slide in slides {
            self.unlist(slide)?;
        }
        for part in self.slides.iter().chain([&self.main]) {
            let targets = self.package.targets(part)?;
            let is_dead = |node: &Node| {
                node.relationship("id").and_then(|id| targets.get(id)).is_some_and(|to| slides.contains(to))
            };
            self.package.edit(part, |root, splices| {
                root.descendants().filter(is_dead).for_each(|link| splices.replace(link.range(), ""));
                Ok(())
            })?;
            self.package.unrelate(part, |link| slides.contains(&link.target))?;
        }
        Ok(())
    }

    fn link_to(&mut self, slide: &str) -> Result<String> {
        let link = self.package.relationships(&self.main)?.into_iter().find(|link| link.target == slide);
        Ok(link.context("That slide was already deleted.")?.id)
    }

    /// Takes a slide out of the order and out of its section. Returns its relationship and its id.
    fn unlist(&mut self, slide: &str) -> Result<(String, Option<i64>)> {
        let link = self.link_to(slide)?;
        self.slides.retain(|part| part != slide);
        let id = self.package.edit(&self.main, |root, splices| {
            let id = root
                .all("sldId")
                .find(|entry| entry.relationship("id") == Some(&link))
                .and_then(|entry| entry.number("id"));
            root.all("sldId")
                .filter(|entry| entry.number("id") == id)
                .for_each(|entry| splices.replace(entry.range(), ""));
            Ok(id)
        })?;
        Ok((link, id))
    }

    /// Enters a slide in the order, and in the section of the slide before it.
    fn list(&mut self, slide: &str, link: &str, id: Option<i64>, position: usize) -> Result<()> {
        self.slides.insert(position, slide.to_owned());
        self.package.edit(&self.main, |root, splices| {
            let id =
                id.unwrap_or_else(|| root.all("sldId").filter_map(|entry| entry.number("id")).fold(255, i64::max) + 1);
            let entry = format!(r#"<p:sldId id="{id}" r:id="{link}"/>"#);
            let Some(order) = root.child("sldIdLst") else {
                let size =
                    root.child("sldSz").or(root.child("notesSz")).context("The deck is damaged: it has no size.")?;
                splices.insert(size.range().start, format!("<p:sldIdLst>{entry}</p:sldIdLst>"));
                return Ok(());
            };
            let previous = position.checked_sub(1).and_then(|index| order.children_named("sldId").nth(index));
            insert_entry(splices, order, previous, &entry);
            if let Some(first_section) = root.all("section").find_map(|section| section.child("sldIdLst")) {
                let mut members = root.all("section").flat_map(|section| section.all("sldId"));
                let previous =
                    previous.and_then(|previous| members.find(|member| member.attr("id") == previous.attr("id")));
                let tag = xml::qualified_name(first_section).trim_end_matches("Lst");
                insert_entry(splices, first_section, previous, &format!(r#"<{tag} id="{id}"/>"#));
            }
            Ok(())
        })
    }
}

/// Inserts after `previous`, or else at the start of `list`.
fn insert_entry(splices: &mut Splices, list: Node, previous: Option<Node>, entry: &str) {
    match (previous, list.first_element_child()) {
        (Some(previous), _) => splices.insert(previous.range().end, entry),
        (None, Some(first)) => splices.insert(first.range().start, entry),
        (None, None) => splices.append(list, entry),
    }
}
