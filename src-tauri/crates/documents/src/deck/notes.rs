//! Speaker notes.

use anyhow::{Context, Result};
use retinue_charts::Theme;

use super::Deck;
use super::blank::color_map;
use super::frame::{Frame, Level, Rect};
use super::shapes::{Shapes, inherited_body, root};
use super::text::{Line, Writer, level_styles};
use crate::drawing::theme_xml;
use crate::read::deck::placeholder_type;
use crate::xml::Element;

const PICTURE_SLOT: &str = r#"type="sldImg" idx="2""#;
const TEXT_SLOT: &str = r#"type="body" idx="1""#;

impl Deck {
    pub fn set_notes(&mut self, slide: &str, text: &str) -> Result<()> {
        let part = match self.package.related(slide, "notesSlide")? {
            Some(part) => part,
            None => self.add_notes_page(slide)?,
        };
        let lines: Vec<_> = text.lines().map(|line| Line::new(line, 0)).collect();
        let paragraphs =
            Writer { package: &mut self.package, part: &part }.paragraphs(&lines, &Frame::default(), 1.0)?;
        self.package.edit(&part, |root, splices| {
            let body = root
                .all("sp")
                .find(|shape| placeholder_type(*shape) == Some("body"))
                .and_then(|shape| shape.child("txBody"));
            let body = body.context("This slide's notes page has no place for text.")?;
            body.children_named("p").for_each(|old| splices.replace(old.range(), ""));
            splices.append(body, &paragraphs);
            Ok(())
        })
    }

    fn add_notes_page(&mut self, slide: &str) -> Result<String> {
        let master = match self.package.related(&self.main, "notesMaster")? {
            Some(master) => master,
            None => self.add_notes_master()?,
        };
        let mut shapes = Shapes::default();
        shapes.placeholder("Slide", r#"type="sldImg""#, None, "");
        shapes.placeholder("Notes", TEXT_SLOT, None, &inherited_body("<a:p/>"));
        let part = self.package.unused_name("ppt/notesSlides/notesSlide", "xml");
        self.package.add_xml(&part, "presentationml.notesSlide", &root("notes", "", &shapes.finish("", None)));
        self.package.relate(&part, "notesMaster", &master)?;
        self.package.relate(&part, "slide", slide)?;
        self.package.relate(slide, "notesSlide", &part)?;
        Ok(part)
    }

    fn add_notes_master(&mut self) -> Result<String> {
        let mut shapes = Shapes::default();
        shapes.placeholder(
            "Slide",
            PICTURE_SLOT,
            Some(Rect::new(54.0, 60.0, 432.0, 432.0 * self.page.h / self.page.w)),
            "",
        );
        shapes.placeholder("Notes", TEXT_SLOT, Some(Rect::new(54.0, 396.0, 432.0, 270.0)), &inherited_body("<a:p/>"));
        let styles = level_styles(&[Level::body(12.0, "tx1")], "l");
        let content =
            format!("{}{}<p:notesStyle>{styles}</p:notesStyle>", shapes.finish("", Some("bg1")), color_map(false));
        let part = self.package.unused_name("ppt/notesMasters/notesMaster", "xml");
        self.package.add_xml(&part, "presentationml.notesMaster", &root("notesMaster", "", &content));
        // PowerPoint repairs a file whose masters share a theme part.
        let theme = self.package.unused_name("ppt/theme/theme", "xml");
        self.package.add_xml(&theme, "theme", &theme_xml(&Theme::default()));
        self.package.relate(&part, "theme", &theme)?;
        let id = self.package.relate(&self.main, "notesMaster", &part)?;
        self.package.edit(&self.main, |root, splices| {
            let masters = root.child("sldMasterIdLst").context("The deck is damaged: it has no master.")?;
            let list = format!(r#"<p:notesMasterIdLst><p:notesMasterId r:id="{id}"/></p:notesMasterIdLst>"#);
            splices.insert(masters.range().end, list);
            Ok(part)
        })
    }
}
