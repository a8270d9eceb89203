//! A Word file's styles and lists. All formatting lives here, so that a person can restyle the document.

use retinue_charts::{Color, Cover, Heading};

use super::{CONTENTS_DEPTH, Report, Setting};

pub const BULLETS: usize = 1;

pub fn twips(points: f64) -> i64 {
    (points * 20.0).round() as i64
}

pub fn root(tag: &str, content: &str) -> String {
    format!(
        r#"<w:{tag} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" {}>{content}</w:{tag}>"#,
        crate::drawing::NAMESPACES
    )
}

fn spacing(Setting { line, before, after, .. }: Setting) -> String {
    let [before, after, line] = [before, after, line].map(twips);
    format!(r#"<w:spacing w:before="{before}" w:after="{after}" w:line="{line}" w:lineRule="atLeast"/>"#)
}

fn size(points: f64) -> String {
    format!(r#"<w:sz w:val="{0}"/><w:szCs w:val="{0}"/>"#, (points * 2.0).round())
}

/// `kind` is `major` for headings or `minor` for text.
fn theme_fonts(kind: &str) -> String {
    format!(
        r#"<w:rFonts w:asciiTheme="{kind}HAnsi" w:eastAsiaTheme="{kind}EastAsia" w:hAnsiTheme="{kind}HAnsi" w:cstheme="{kind}Bidi"/>"#
    )
}

fn ink(color: Color, slot: &str) -> String {
    format!(r#"<w:color w:val="{}" w:themeColor="{slot}"/>"#, color.hex())
}

fn shading(color: Color) -> String {
    format!(r#"<w:shd w:val="clear" w:color="auto" w:fill="{}"/>"#, color.hex())
}

fn border(side: &str, width: f64, gap: u8, color: Color) -> String {
    format!(r#"<w:{side} w:val="single" w:sz="{}" w:space="{gap}" w:color="{}"/>"#, width * 8.0, color.hex())
}

fn borders(sides: &str) -> String {
    format!("<w:pBdr>{sides}</w:pBdr>")
}

/// A filled box with padding, and the indents that keep it within the margins.
fn panel(color: Color, padding: u8) -> (String, String) {
    let sides = ["top", "left", "bottom", "right"].map(|side| border(side, 0.5, padding, color)).concat();
    (borders(&sides) + &shading(color), format!(r#"<w:ind w:left="{0}" w:right="{0}"/>"#, twips(padding.into())))
}

fn left_indent(points: f64) -> String {
    format!(r#"<w:ind w:left="{}"/>"#, twips(points))
}

/// Word knows its built-in styles by these names, in every language.
fn paragraph_style(name: &str, paragraph: &str, run: &str) -> String {
    let id: String = name
        .split(' ')
        .map(|word| if word == "toc" { "TOC".into() } else { word[..1].to_uppercase() + &word[1..] })
        .collect();
    let next = if name.starts_with("heading") || name.ends_with("itle") { r#"<w:next w:val="Normal"/>"# } else { "" };
    format!(
        r#"<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/><w:basedOn w:val="Normal"/>{next}<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr></w:style>"#
    )
}

fn character_style(id: &str, name: &str, run: &str) -> String {
    format!(r#"<w:style w:type="character" w:styleId="{id}"><w:name w:val="{name}"/><w:rPr>{run}</w:rPr></w:style>"#)
}

const LEFT: &str = r#"<w:jc w:val="left"/>"#;
const CENTRED: &str = r#"<w:jc w:val="center"/>"#;
const MONOSPACE: &str = r#"<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/>"#;

pub fn styles(report: &Report) -> String {
    let (metrics, colors) = (&report.metrics, &report.theme.colors);
    let muted = ink(colors.muted, "followedHyperlink");
    let small = muted.clone() + &size(metrics.caption.size);
    let right_tab = |leader| {
        format!(
            r#"<w:tabs><w:tab w:val="right" w:leader="{leader}" w:pos="{}"/></w:tabs>"#,
            twips(metrics.text_width())
        )
    };
    let (code_panel, code_indent) = panel(colors.surface, 6);
    let mut xml = format!(
        r#"<w:docDefaults><w:rPrDefault><w:rPr>{}{}<w:lang w:val="en-US" w:eastAsia="zh-CN"/></w:rPr></w:rPrDefault><w:pPrDefault/></w:docDefaults><w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/>{}{}</w:pPr><w:rPr>{}</w:rPr></w:style>"#,
        theme_fonts("minor"),
        size(metrics.body.size),
        spacing(metrics.body),
        if report.chinese { r#"<w:jc w:val="both"/>"# } else { "" },
        ink(colors.text, "text1"),
    );
    let paragraphs = [
        (
            "List Bullet",
            format!(r#"<w:numPr><w:numId w:val="{BULLETS}"/></w:numPr>{}"#, spacing(metrics.item)),
            String::new(),
        ),
        ("List Number", spacing(metrics.item), String::new()),
        ("List Continue", spacing(metrics.item) + &left_indent(metrics.indent), String::new()),
        ("Quote", borders(&border("left", 2.25, 12, colors.accent())) + &left_indent(14.0), muted),
        (
            "Code",
            code_panel + &spacing(metrics.code) + &code_indent + LEFT,
            MONOSPACE.to_owned() + &size(metrics.code.size),
        ),
        ("Table Text", spacing(metrics.cell) + LEFT, size(metrics.cell.size)),
        (
            "Table Heading",
            format!("<w:keepNext/>{}{LEFT}", spacing(metrics.cell)),
            format!("<w:b/>{}{}", ink(Color::WHITE, "background1"), size(metrics.cell.size)),
        ),
        ("Spacer", r#"<w:spacing w:after="0" w:line="240" w:lineRule="exact"/>"#.to_owned(), size(2.0)),
        (
            "Rule",
            borders(&border("bottom", 0.5, 1, colors.line()))
                + r#"<w:spacing w:after="280" w:line="120" w:lineRule="exact"/>"#,
            size(2.0),
        ),
        ("Figure", spacing(metrics.figure) + CENTRED, String::new()),
        ("caption", spacing(metrics.caption) + CENTRED, small.clone()),
        ("footer", right_tab("none") + &spacing(metrics.cell), small),
        ("footnote text", spacing(Setting { after: 2.0, ..metrics.caption }), size(metrics.caption.size)),
    ];
    xml.extend(paragraphs.map(|(name, paragraph, run)| paragraph_style(name, &paragraph, &run)));
    for level in 1..=CONTENTS_DEPTH {
        let setting = Setting { before: if level == 1 { 7.0 } else { 3.0 }, after: 0.0, ..metrics.body };
        let paragraph = right_tab("dot") + &spacing(setting) + &left_indent(14.0 * (level - 1) as f64) + LEFT;
        xml += &paragraph_style(&format!("toc {level}"), &paragraph, if level == 1 { "<w:b/>" } else { "" });
    }
    xml += &character_style("Hyperlink", "Hyperlink", &(ink(colors.link(), "hyperlink") + r#"<w:u w:val="single"/>"#));
    xml += &character_style("FootnoteReference", "footnote reference", r#"<w:vertAlign w:val="superscript"/>"#);
    xml += &character_style("CodeText", "Code Text", &(MONOSPACE.to_owned() + &size(metrics.body.size - 1.5)));
    root("styles", &(xml + &title_styles(report) + &heading_styles(report) + &table_style(report)))
}

fn heading_run(setting: Setting, ink: &str) -> String {
    format!("{}<w:b/>{ink}{}", theme_fonts("major"), size(setting.size))
}

fn title_styles(report: &Report) -> String {
    let (metrics, colors) = (&report.metrics, &report.theme.colors);
    let (mut title_ink, mut subtitle_ink) = (ink(colors.primary, "text2"), ink(colors.muted, "followedHyperlink"));
    let (frame, indent) = match report.theme.layout.cover {
        Cover::Solid => {
            (title_ink, subtitle_ink) = (ink(Color::WHITE, "background1"), ink(colors.surface, "background2"));
            panel(colors.primary, 20)
        }
        Cover::Split => (borders(&border("left", 6.0, 14, colors.accent())), left_indent(20.0)),
        Cover::Plain => (borders(&border("top", 3.0, 14, colors.accent())), String::new()),
    };
    let paragraph = |setting, is_last| {
        let setting = if is_last { Setting { after: 22.0, ..setting } } else { setting };
        format!("<w:keepNext/>{frame}{}{indent}{LEFT}", spacing(setting))
    };
    paragraph_style(
        "Title",
        &paragraph(metrics.title, report.subtitle.is_empty()),
        &heading_run(metrics.title, &title_ink),
    ) + &paragraph_style("Subtitle", &paragraph(metrics.subtitle, true), &(subtitle_ink + &size(metrics.subtitle.size)))
}

fn heading_styles(report: &Report) -> String {
    let (headings, colors) = (report.metrics.headings, &report.theme.colors);
    let primary = ink(colors.primary, "text2");
    let style = |level: usize| {
        let setting = headings[level.min(4) - 1];
        let (frame, indent) = match report.theme.layout.heading {
            Heading::Rule if level == 1 => (borders(&border("bottom", 0.75, 2, colors.primary)), String::new()),
            Heading::Band if level == 1 => {
                (borders(&border("left", 3.0, 6, colors.accent())) + &shading(colors.surface), left_indent(9.0))
            }
            _ => Default::default(),
        };
        let paragraph = format!(
            r#"<w:keepNext/><w:keepLines/>{frame}{}{indent}{LEFT}<w:outlineLvl w:val="{}"/>"#,
            spacing(setting),
            level - 1
        );
        let ink = if level == 2 { ink(colors.link(), "hyperlink") } else { primary.clone() };
        paragraph_style(&format!("heading {level}"), &paragraph, &heading_run(setting, &ink))
    };
    (1..=6).map(style).collect::<String>()
        + &paragraph_style("TOC Heading", &spacing(headings[0]), &heading_run(headings[0], &primary))
}

fn table_style(report: &Report) -> String {
    let (colors, (across, down)) = (&report.theme.colors, report.metrics.padding);
    let margin = |(side, points)| format!(r#"<w:{side} w:w="{}" w:type="dxa"/>"#, twips(points));
    let rows =
        |which, color| format!(r#"<w:tblStylePr w:type="{which}"><w:tcPr>{}</w:tcPr></w:tblStylePr>"#, shading(color));
    format!(
        r#"<w:style w:type="table" w:styleId="ReportTable"><w:name w:val="Report Table"/><w:tblPr><w:tblStyleRowBandSize w:val="1"/><w:tblBorders>{}</w:tblBorders><w:tblCellMar>{}</w:tblCellMar></w:tblPr>{}{}</w:style>"#,
        ["bottom", "insideH"].map(|side| border(side, 0.5, 0, colors.line())).concat(),
        [("top", down), ("left", across), ("bottom", down), ("right", across)].map(margin).concat(),
        rows("firstRow", colors.primary),
        rows("band2Horz", colors.surface),
    )
}

/// The bulleted list, then one numbered list for each of `numbered`: its depth and its first number.
pub fn numbering(report: &Report, numbered: &[(usize, u64)]) -> String {
    let (indent, colors) = (report.metrics.indent, &report.theme.colors);
    let definition = |id: usize| {
        let level = |depth: usize| {
            let (format, text, hanging, ink) = match id {
                0 => ("bullet", ["•", "–"][depth % 2].to_owned(), indent - 5.0, ink(colors.accent(), "accent1")),
                _ => ("decimal", format!("%{}.", depth + 1), indent, ink(colors.link(), "hyperlink")),
            };
            format!(
                r#"<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{format}"/><w:lvlText w:val="{text}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="{}" w:hanging="{}"/></w:pPr><w:rPr>{ink}</w:rPr></w:lvl>"#,
                twips(indent * (depth + 1) as f64),
                twips(hanging),
            )
        };
        format!(
            r#"<w:abstractNum w:abstractNumId="{id}"><w:multiLevelType w:val="multilevel"/>{}</w:abstractNum>"#,
            (0..9).map(level).collect::<String>()
        )
    };
    let mut xml =
        format!(r#"{}{}<w:num w:numId="{BULLETS}"><w:abstractNumId w:val="0"/></w:num>"#, definition(0), definition(1));
    xml.extend((BULLETS + 1..).zip(numbered).map(|(id, (depth, start))| {
        format!(r#"<w:num w:numId="{id}"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="{depth}"><w:startOverride w:val="{start}"/></w:lvlOverride></w:num>"#)
    }));
    root("numbering", &xml)
}
