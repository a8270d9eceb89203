//! A deck with no slides yet: the master and layouts that a theme makes.

use anyhow::Result;
use retinue_charts::{Corners, Cover, Heading, Theme};

use super::frame::{Frame, Level, Rect};
use super::shapes::{Shapes, inherited_body, root, slide_number, text_body};
use super::text::level_styles;
use crate::drawing::{self, NAMESPACES, emu, faint_fill, fill, theme_xml};
use crate::package::Package;
use crate::xml::escape;

const MAIN: &str = "ppt/presentation.xml";
const MASTER: &str = "ppt/slideMasters/slideMaster1.xml";
const THEME: &str = "ppt/theme/theme1.xml";
/// Masters and layouts are numbered from here.
const FIRST_MASTER_ID: usize = 1 << 31;

const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 540.0;
const MARGIN: f64 = 56.0;
const BODY: Rect = Rect::new(MARGIN, 124.0, WIDTH - 2.0 * MARGIN, 372.0);
const TILE: f64 = HEIGHT / 4.0;

struct Layout {
    name: &'static str,
    /// Its `type`, by which any program knows what it is for.
    kind: &'static str,
    shapes: Shapes,
    /// A layout with a background of its own hides the master's decoration.
    background: Option<&'static str>,
}

pub fn package(theme: &Theme, title: &str, footer: &str) -> Result<Package> {
    let mut package = drawing::new_package(MAIN, title)?;
    let designer = Designer { theme, footer, dark: theme.colors.background.is_dark() };
    let mut layout_ids = String::new();
    for (number, layout) in (1..).zip(designer.layouts()) {
        let part = format!("ppt/slideLayouts/slideLayout{number}.xml");
        let attributes =
            format!(r#" showMasterSp="{}" type="{}" preserve="1""#, u8::from(layout.background.is_none()), layout.kind);
        let content =
            layout.shapes.finish(layout.name, layout.background) + "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>";
        package.add_xml(&part, "presentationml.slideLayout", &root("sldLayout", &attributes, &content));
        package.relate(&part, "slideMaster", MASTER)?;
        let id = package.relate(MASTER, "slideLayout", &part)?;
        layout_ids += &format!(r#"<p:sldLayoutId id="{}" r:id="{id}"/>"#, FIRST_MASTER_ID + number);
    }
    package.add_xml(MASTER, "presentationml.slideMaster", &designer.master(&layout_ids));
    package.add_xml(THEME, "theme", &theme_xml(theme));
    package.relate(MASTER, "theme", THEME)?;
    let master_id = package.relate(MAIN, "slideMaster", MASTER)?;
    package.relate(MAIN, "theme", THEME)?;
    let table_styles = format!(r#"<a:tblStyleLst {NAMESPACES} def="{{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}}"/>"#);
    let expected = [
        ("presProps", root("presentationPr", "", "")),
        ("viewProps", root("viewPr", "", "")),
        ("tableStyles", table_styles),
    ];
    for (kind, xml) in expected {
        let part = format!("ppt/{kind}.xml");
        package.add_xml(&part, &format!("presentationml.{kind}"), &xml);
        package.relate(MAIN, kind, &part)?;
    }
    let presentation = format!(
        r#"<p:sldMasterIdLst><p:sldMasterId id="{FIRST_MASTER_ID}" r:id="{master_id}"/></p:sldMasterIdLst><p:sldSz cx="{}" cy="{}"/><p:notesSz cx="6858000" cy="9144000"/><p:defaultTextStyle>{}</p:defaultTextStyle>"#,
        emu(WIDTH),
        emu(HEIGHT),
        level_styles(&[Level::body(18.0, "tx1")], "l"),
    );
    package.add_xml(MAIN, "presentationml.presentation.main", &root("presentation", "", &presentation));
    Ok(package)
}

pub fn color_map(dark: bool) -> String {
    let (ground, ink) = if dark { ("dk", "lt") } else { ("lt", "dk") };
    let accents: String = (1..=6).map(|n| format!(r#" accent{n}="accent{n}""#)).collect();
    format!(
        r#"<p:clrMap bg1="{ground}1" tx1="{ink}1" bg2="{ground}2" tx2="{ink}2"{accents} hlink="hlink" folHlink="folHlink"/>"#
    )
}

fn prompt(text: &str) -> String {
    format!(r#"<a:p><a:r><a:rPr lang="en-US"/><a:t>{}</a:t></a:r></a:p>"#, escape(text))
}

fn bullets(size: f64) -> Vec<Level> {
    let inner =
        |depth: u8| Level::body(size - 3.0, "tx1").spaced(size * 0.25).bulleted('–', size * f64::from(depth + 1));
    [Level::body(size, "tx1").spaced(size * 0.8).bulleted('•', size)].into_iter().chain((1..5).map(inner)).collect()
}

struct Designer<'a> {
    theme: &'a Theme,
    footer: &'a str,
    dark: bool,
}

impl Designer<'_> {
    /// The ground and ink of covers and bands.
    fn banner(&self) -> (&'static str, &'static str) {
        if self.dark { ("bg2", "tx2") } else { ("tx2", "bg1") }
    }

    fn master(&self, layout_ids: &str) -> String {
        let mut shapes = Shapes::default();
        let (title_top, anchor, ink) = match self.theme.layout.heading {
            Heading::Plain => {
                shapes.bar(Rect::new(0.0, 48.0, 10.0, 40.0), &fill("accent1"));
                (30.0, "ctr", "tx2")
            }
            Heading::Rule => {
                shapes.bar(Rect::new(MARGIN, 103.0, BODY.w, 1.0), &faint_fill("tx2", 70));
                (20.0, "b", "tx2")
            }
            Heading::Band => {
                shapes.bar(Rect::new(0.0, 0.0, WIDTH, 98.0), &fill(self.banner().0));
                (12.0, "ctr", self.banner().1)
            }
        };
        let mut place = |name, slot, rect, anchor, align, levels: &[Level], paragraphs: String| {
            shapes.placeholder(
                name,
                slot,
                Some(rect),
                &text_body(&Frame::new(rect, levels), anchor, align, &paragraphs),
            );
        };
        let small = [Level::body(10.0, "folHlink")];
        let foot = |x, w| Rect::new(x, 506.0, w, 18.0);
        place("Title", r#"type="title""#, Rect { y: title_top, h: 76.0, ..BODY }, anchor, "l", &[], prompt("Title"));
        place("Text", r#"type="body" idx="1""#, BODY, "t", "l", &[], prompt("Text"));
        place(
            "Footer",
            r#"type="ftr" sz="quarter" idx="3""#,
            foot(MARGIN, 700.0),
            "ctr",
            "l",
            &small,
            prompt(self.footer),
        );
        place(
            "Slide Number",
            r#"type="sldNum" sz="quarter" idx="4""#,
            foot(844.0, 60.0),
            "ctr",
            "r",
            &small,
            slide_number("‹#›"),
        );
        let content = format!(
            "{}{}<p:sldLayoutIdLst>{layout_ids}</p:sldLayoutIdLst><p:txStyles><p:titleStyle>{}</p:titleStyle><p:bodyStyle>{}</p:bodyStyle><p:otherStyle>{}</p:otherStyle></p:txStyles>",
            shapes.finish("", Some("bg1")),
            color_map(self.dark),
            level_styles(&[Level::heading(28.0, ink)], "l"),
            level_styles(&bullets(22.0), "l"),
            level_styles(&[Level::body(18.0, "tx1")], "l"),
        );
        root("sldMaster", "", &content)
    }

    fn layouts(&self) -> [Layout; 7] {
        let mut visual = BODY;
        let beside = visual.take_left(292.0, 36.0);
        [
            self.cover(),
            self.content("Title and Content", "obj", &[(BODY, None)]),
            self.section(),
            self.content(
                "Two Content",
                "twoObj",
                &BODY.columns(2, 36.0).into_iter().map(|half| (half, Some(20.0))).collect::<Vec<_>>(),
            ),
            self.content("Text and Visual", "txAndObj", &[(beside, Some(20.0)), (visual, Some(20.0))]),
            self.quote(),
            self.content("Title Only", "titleOnly", &[]),
        ]
    }

    /// A layout under the master's title, with boxes that may have a text size of their own.
    fn content(&self, name: &'static str, kind: &'static str, boxes: &[(Rect, Option<f64>)]) -> Layout {
        let mut shapes = Shapes::default();
        shapes.placeholder("Title", r#"type="title""#, None, &inherited_body(&prompt("Title")));
        for (index, &(rect, size)) in (1..).zip(boxes) {
            let body = text_body(&Frame::new(rect, size.map(bullets).unwrap_or_default()), "t", "l", &prompt("Text"));
            shapes.placeholder("Content", &format!(r#"idx="{index}""#), Some(rect), &body);
        }
        self.add_footer(&mut shapes);
        Layout { name, kind, shapes, background: None }
    }

    fn add_footer(&self, shapes: &mut Shapes) {
        shapes.placeholder(
            "Footer",
            r#"type="ftr" sz="quarter" idx="11""#,
            None,
            &inherited_body(&prompt(self.footer)),
        );
        shapes.placeholder(
            "Slide Number",
            r#"type="sldNum" sz="quarter" idx="12""#,
            None,
            &inherited_body(&slide_number("‹#›")),
        );
    }

    fn cover(&self) -> Layout {
        let mut shapes = Shapes::default();
        let (banner, on_banner) = self.banner();
        let (background, inks, width) = match self.theme.layout.cover {
            Cover::Solid => (banner, (on_banner, if self.dark { "folHlink" } else { "bg2" }), 570.0),
            Cover::Split => {
                shapes.bar(Rect::new(WIDTH - 2.0 * TILE, 0.0, 2.0 * TILE, HEIGHT), &fill(banner));
                ("bg1", ("tx2", "folHlink"), 570.0)
            }
            Cover::Plain => {
                shapes.bar(Rect::new(0.0, 0.0, WIDTH, 14.0), &fill("accent1"));
                shapes.bar(Rect::new(MARGIN, 321.0, BODY.w, 1.0), &faint_fill("tx2", 70));
                ("bg1", ("tx2", "folHlink"), BODY.w)
            }
        };
        if self.theme.layout.cover != Cover::Plain {
            let (first, second, ghost) = (fill("accent1"), fill("accent2"), faint_fill(on_banner, 10));
            let tiles = [
                (1, 0, 3, &ghost),
                (0, 1, 2, &ghost),
                (1, 1, 3, &first),
                (0, 2, 1, &first),
                (1, 2, 0, &second),
                (0, 3, 2, &ghost),
                (1, 3, 1, &ghost),
            ];
            self.add_tiles(&mut shapes, &tiles);
        }
        let title = Frame::new(Rect::new(MARGIN, 96.0, width, 208.0), [Level::heading(46.0, inks.0)]);
        let subtitle = Frame::new(Rect::new(MARGIN, 334.0, width, 130.0), [Level::body(20.0, inks.1).spaced(6.0)]);
        add_pair(&mut shapes, [(r#"type="ctrTitle""#, title), (r#"type="subTitle" idx="1""#, subtitle)]);
        Layout { name: "Title Slide", kind: "title", shapes, background: Some(background) }
    }

    fn section(&self) -> Layout {
        let mut shapes = Shapes::default();
        if self.theme.layout.cover == Cover::Plain {
            shapes.bar(Rect::new(0.0, 0.0, 14.0, HEIGHT), &fill("accent1"));
        } else {
            let (solid, ghost) = (fill("accent1"), faint_fill("accent1", 16));
            self.add_tiles(&mut shapes, &[(1, 2, 2, &ghost), (0, 3, 2, &ghost), (1, 3, 2, &solid)]);
        }
        let title = Frame::new(Rect::new(MARGIN, 140.0, 740.0, 140.0), [Level::heading(38.0, "tx2")]);
        let subtitle = Frame::new(Rect::new(MARGIN, 294.0, 620.0, 104.0), [Level::body(20.0, "folHlink").spaced(6.0)]);
        add_pair(&mut shapes, [(r#"type="title""#, title), (r#"type="body" idx="1""#, subtitle)]);
        Layout { name: "Section Header", kind: "secHead", shapes, background: Some("bg2") }
    }

    fn quote(&self) -> Layout {
        let mut shapes = Shapes::default();
        shapes.bar(Rect::new(130.0, 334.0, 72.0, 4.0), &fill("accent1"));
        let words = Level { bold: false, leading: 1.05, ..Level::heading(36.0, "tx2") };
        let words = Frame::new(Rect::new(130.0, 70.0, 700.0, 240.0), [words]);
        let speaker = Frame::new(Rect::new(130.0, 358.0, 700.0, 90.0), [Level::body(20.0, "folHlink")]);
        add_pair(&mut shapes, [(r#"type="title""#, words), (r#"type="body" idx="1""#, speaker)]);
        self.add_footer(&mut shapes);
        Layout { name: "Quote", kind: "cust", shapes, background: Some("bg2") }
    }

    /// Quarter circles or triangles on a grid at the right edge: column, row, the corner that is square, and fill.
    fn add_tiles(&self, shapes: &mut Shapes, tiles: &[(u8, u8, usize, &String)]) {
        let corners = [(0, 0), (100, 0), (100, 100), (0, 100)];
        let point = |corner: usize| format!(r#"<a:pt x="{}" y="{}"/>"#, corners[corner % 4].0, corners[corner % 4].1);
        for &(column, row, corner, paint) in tiles {
            let edge = match self.theme.layout.corners {
                Corners::Round => {
                    format!(r#"<a:arcTo wR="100" hR="100" stAng="{}" swAng="5400000"/>"#, corner * 5_400_000)
                }
                Corners::Square => format!("<a:lnTo>{}</a:lnTo>", point(corner + 3)),
            };
            let geometry = format!(
                r#"<a:custGeom><a:avLst/><a:gdLst/><a:ahLst/><a:cxnLst/><a:rect l="0" t="0" r="r" b="b"/><a:pathLst><a:path w="100" h="100"><a:moveTo>{}</a:moveTo><a:lnTo>{}</a:lnTo>{edge}<a:close/></a:path></a:pathLst></a:custGeom>"#,
                point(corner),
                point(corner + 1),
            );
            let rect = Rect::new(WIDTH - TILE * f64::from(2 - column), TILE * f64::from(row), TILE, TILE);
            shapes.shape("Tile", rect, &geometry, Some(paint), "");
        }
    }
}

/// A title, and the smaller text below it.
fn add_pair(shapes: &mut Shapes, pair: [(&str, Frame); 2]) {
    for ((slot, frame), (name, anchor)) in pair.into_iter().zip([("Title", "b"), ("Subtitle", "t")]) {
        shapes.placeholder(name, slot, Some(frame.rect), &text_body(&frame, anchor, "l", &prompt(name)));
    }
}
