//! A deck's layouts, read from the file, so that new slides suit anyone's template as they do ours.

use anyhow::{Context, Result};
use roxmltree::Node;

use super::frame::Frame;
use crate::drawing::Scheme;
use crate::package::Package;
use crate::read::deck::placeholder_type;
use crate::xml::{self, Element, escape};

/// A placeholder of a layout.
#[derive(Clone)]
pub struct Slot {
    pub kind: String,
    pub index: i64,
    pub frame: Frame,
    /// What the layout shows in it, which for a footer is the footer.
    pub text: String,
    pub is_flush_left: bool,
}

#[derive(Clone)]
pub struct Layout {
    pub part: String,
    pub name: String,
    pub kind: String,
    pub slots: Vec<Slot>,
}

impl Slot {
    /// The attributes by which a slide's shape claims this slot.
    pub fn reference(&self) -> String {
        match self.kind.as_str() {
            "obj" => format!(r#"idx="{}""#, self.index),
            kind if self.index == 0 => format!(r#"type="{}""#, escape(kind)),
            kind => format!(r#"type="{}" idx="{}""#, escape(kind), self.index),
        }
    }
}

/// The placeholder of the master that a layout's placeholder inherits from.
fn family(kind: &str) -> &str {
    match kind {
        "title" | "ctrTitle" => "title",
        "ftr" | "sldNum" | "dt" => kind,
        _ => "body",
    }
}

fn index(shape: Node) -> i64 {
    shape.all("ph").next().and_then(|placeholder| placeholder.number("idx")).unwrap_or_default()
}

impl Layout {
    pub fn read(package: &mut Package, part: &str) -> Result<Self> {
        let master =
            package.related_text(part, "slideMaster")?.context("The deck is damaged: a layout has no master.")?;
        let source = package.text(part)?;
        let (master, tree) = (xml::parse(&master)?, xml::parse(&source)?);
        let (master, root) = (master.root_element(), tree.root_element());
        let slot = |shape| {
            let kind = placeholder_type(shape)?;
            let styles = match family(kind) {
                "title" => "titleStyle",
                "body" => "bodyStyle",
                _ => "otherStyle",
            };
            let mut frame = Frame::default();
            master.at(&["txStyles", styles]).into_iter().for_each(|styles| frame.overlay_styles(styles));
            let parent = master.all("sp").find(|parent| placeholder_type(*parent) == Some(family(kind)));
            parent.into_iter().chain([shape]).for_each(|shape| frame.overlay_shape(shape));
            let is_flush_left = shape.all("lvl1pPr").any(|level| level.attr("algn") == Some("l"));
            let text = shape.all("t").filter_map(|text| text.text()).collect();
            Some(Slot { kind: kind.to_owned(), index: index(shape), frame, text, is_flush_left })
        };
        Ok(Self {
            part: part.to_owned(),
            name: root.child("cSld").and_then(|content| content.attr("name")).unwrap_or_default().to_owned(),
            kind: root.attr("type").unwrap_or("cust").to_owned(),
            slots: root.all("sp").filter_map(slot).collect(),
        })
    }

    pub fn slot(&self, wanted: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| family(&slot.kind) == wanted)
    }

    /// The placeholders for text and content, from left to right.
    pub fn bodies(&self) -> Vec<&Slot> {
        let mut bodies: Vec<_> =
            self.slots.iter().filter(|slot| matches!(&*slot.kind, "obj" | "body" | "subTitle")).collect();
        bodies.sort_by(|one, two| one.frame.rect.x.total_cmp(&two.frame.rect.x));
        bodies
    }

    /// How a shape on a slide with this layout is set, inheritance included.
    pub fn frame_of(&self, shape: Node) -> Frame {
        let inherited = placeholder_type(shape).and_then(|kind| {
            let same = |slot: &&Slot| slot.index == index(shape) && family(&slot.kind) == family(kind);
            self.slots.iter().find(same).or_else(|| self.slot(family(kind)))
        });
        let mut frame = inherited.map(|slot| slot.frame.clone()).unwrap_or_default();
        frame.overlay_shape(shape);
        frame
    }
}

pub struct Master {
    pub layouts: Vec<Layout>,
    pub scheme: Scheme,
}

impl Master {
    pub fn read(package: &mut Package, part: &str) -> Result<Self> {
        let theme = package.related_text(part, "theme")?.context("The deck is damaged: it has no theme.")?;
        let source = package.text(part)?;
        let tree = xml::parse(&source)?;
        let targets = package.targets(part)?;
        let parts = tree.root().all("sldLayoutId").filter_map(|layout| targets.get(layout.relationship("id")?));
        Ok(Self {
            layouts: parts.map(|layout| Layout::read(package, layout)).collect::<Result<_>>()?,
            scheme: Scheme::parse(&theme, tree.root_element().child("clrMap"))?,
        })
    }

    /// The first layout of one of these types or names that has a title and this many bodies.
    pub fn named(&self, wanted: &[&str], bodies: usize) -> Option<&Layout> {
        let is_called = |layout: &Layout, name: &str| layout.kind == name || layout.name.eq_ignore_ascii_case(name);
        wanted.iter().find_map(|name| self.with_bodies(bodies).find(|layout| is_called(layout, name)))
    }

    /// The layout for a title above one body. Failing a name, it is the one whose body is largest.
    pub fn content(&self) -> Result<&Layout> {
        let area =
            |layout: &&Layout| layout.bodies().first().map(|body| (body.frame.rect.w * body.frame.rect.h) as i64);
        let found = self.named(&["obj", "tx", "Title and Content"], 1).or_else(|| self.with_bodies(1).max_by_key(area));
        found.context("This deck has no layout with a title and a body, so slides cannot be added to it.")
    }

    fn with_bodies(&self, count: usize) -> impl Iterator<Item = &Layout> {
        self.layouts.iter().filter(move |layout| layout.slot("title").is_some() && layout.bodies().len() == count)
    }
}
