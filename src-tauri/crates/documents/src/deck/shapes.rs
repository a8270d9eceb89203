//! The XML of slide parts and of the shapes on them.

use super::frame::{Frame, Rect};
use super::text::level_styles;
use crate::drawing::{NAMESPACES, emu};
use crate::xml::escape;

pub const RECTANGLE: &str = r#"<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>"#;
pub const ELLIPSE: &str = r#"<a:prstGeom prst="ellipse"><a:avLst/></a:prstGeom>"#;

/// The root element of any part of a deck.
pub fn root(tag: &str, attributes: &str, content: &str) -> String {
    let namespace = "http://schemas.openxmlformats.org/presentationml/2006/main";
    format!(r#"<p:{tag} {NAMESPACES} xmlns:p="{namespace}"{attributes}>{content}</p:{tag}>"#)
}

pub fn rounded(rect: Rect, radius: f64) -> String {
    let share = (radius / rect.w.min(rect.h).max(1.0) * 1e5).min(5e4).round();
    format!(r#"<a:prstGeom prst="roundRect"><a:avLst><a:gd name="adj" fmla="val {share}"/></a:avLst></a:prstGeom>"#)
}

/// The body of a shape that defines its own text styles.
pub fn text_body(frame: &Frame, anchor: &str, align: &str, paragraphs: &str) -> String {
    let [left, top, right, bottom] = frame.insets.map(emu);
    format!(
        r#"<p:txBody><a:bodyPr wrap="square" lIns="{left}" tIns="{top}" rIns="{right}" bIns="{bottom}" anchor="{anchor}"><a:normAutofit/></a:bodyPr><a:lstStyle>{}</a:lstStyle>{paragraphs}</p:txBody>"#,
        level_styles(&frame.levels, align)
    )
}

pub fn inherited_body(paragraphs: &str) -> String {
    format!("<p:txBody><a:bodyPr/><a:lstStyle/>{paragraphs}</p:txBody>")
}

pub fn centred_body(paragraphs: &str) -> String {
    format!(r#"<p:txBody><a:bodyPr anchor="ctr"/><a:lstStyle/>{paragraphs}</p:txBody>"#)
}

pub fn slide_number(number: &str) -> String {
    format!(
        r#"<a:p><a:fld id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum"><a:rPr lang="en-US"/><a:t>{number}</a:t></a:fld></a:p>"#
    )
}

fn outline(rect: Rect, geometry: &str) -> String {
    format!("<a:xfrm>{}</a:xfrm>{geometry}", rect.xml())
}

#[derive(Default)]
pub struct Shapes(Vec<String>);

impl Shapes {
    fn identity(&self, name: &str, description: &str) -> String {
        let description =
            if description.is_empty() { String::new() } else { format!(r#" descr="{}""#, escape(description)) };
        format!(r#"<p:cNvPr id="{}" name="{name}"{description}/>"#, self.0.len() + 2)
    }

    /// `slot` holds the attributes of its `ph` element. With no `rect`, it stands where its layout puts it.
    pub fn placeholder(&mut self, name: &str, slot: &str, rect: Option<Rect>, body: &str) {
        self.0.push(format!(
            r#"<p:sp><p:nvSpPr>{}<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph {slot}/></p:nvPr></p:nvSpPr><p:spPr>{}</p:spPr>{body}</p:sp>"#,
            self.identity(name, ""),
            rect.map(|rect| outline(rect, RECTANGLE)).unwrap_or_default(),
        ));
    }

    /// With no `fill`, it is a text box.
    pub fn shape(&mut self, name: &str, rect: Rect, geometry: &str, fill: Option<&str>, body: &str) {
        self.0.push(format!(
            r#"<p:sp><p:nvSpPr>{}<p:cNvSpPr{}/><p:nvPr/></p:nvSpPr><p:spPr>{}{}<a:ln><a:noFill/></a:ln></p:spPr>{body}</p:sp>"#,
            self.identity(name, ""),
            if fill.is_none() { r#" txBox="1""# } else { "" },
            outline(rect, geometry),
            fill.unwrap_or("<a:noFill/>"),
        ));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Screen readers follow the order of the shapes. This moves some to the end, last first.
    pub fn read_last(&mut self, shapes: std::ops::Range<usize>) {
        let moved: Vec<_> = self.0.drain(shapes).rev().collect();
        self.0.extend(moved);
    }

    pub fn bar(&mut self, rect: Rect, fill: &str) {
        self.shape("Bar", rect, RECTANGLE, Some(fill), "");
    }

    /// A table or a chart.
    pub fn graphic(&mut self, name: &str, description: &str, slot: Option<&str>, rect: Rect, graphic: &str) {
        self.0.push(format!(
            r#"<p:graphicFrame><p:nvGraphicFramePr>{}<p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>{}</p:nvGraphicFramePr><p:xfrm>{}</p:xfrm>{graphic}</p:graphicFrame>"#,
            self.identity(name, description),
            filling(slot),
            rect.xml(),
        ));
    }

    /// `crop` is the share cut from each side, across and down.
    pub fn picture(&mut self, description: &str, slot: Option<&str>, rect: Rect, id: &str, crop: (f64, f64)) {
        let (across, down) = ((crop.0 * 1e5).round(), (crop.1 * 1e5).round());
        self.0.push(format!(
            r#"<p:pic><p:nvPicPr>{}<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>{}</p:nvPicPr><p:blipFill><a:blip r:embed="{id}"/><a:srcRect l="{across}" t="{down}" r="{across}" b="{down}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill><p:spPr>{}</p:spPr></p:pic>"#,
            self.identity("Picture", description),
            filling(slot),
            outline(rect, RECTANGLE),
        ));
    }

    /// The `cSld` element, with a background in a theme slot if one is given.
    pub fn finish(self, name: &str, background: Option<&str>) -> String {
        let name = if name.is_empty() { String::new() } else { format!(r#" name="{name}""#) };
        let background = background
            .map(|slot| format!("<p:bg><p:bgPr>{}<a:effectLst/></p:bgPr></p:bg>", crate::drawing::fill(slot)));
        format!(
            r#"<p:cSld{name}>{}<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{}</p:spTree></p:cSld>"#,
            background.unwrap_or_default(),
            self.0.concat(),
        )
    }
}

fn filling(slot: Option<&str>) -> String {
    slot.map_or_else(|| "<p:nvPr/>".to_owned(), |slot| format!("<p:nvPr><p:ph {slot}/></p:nvPr>"))
}
