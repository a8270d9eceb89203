//! What decks, documents and workbooks share: Office's themes, charts and file properties.

pub mod chart;
mod scheme;

use anyhow::Result;
pub use scheme::{Scheme, color_of, theme_xml};

use crate::package::Package;
use crate::xml::{DECLARATION, escape};

pub const NAMESPACES: &str = r#"xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships""#;
pub const EMU_PER_POINT: f64 = 12_700.0;

pub fn emu(points: f64) -> i64 {
    (points * EMU_PER_POINT).round() as i64
}

/// A fill in one of the theme's colours, so that it follows a change of theme.
pub fn fill(slot: &str) -> String {
    format!(r#"<a:solidFill><a:schemeClr val="{slot}"/></a:solidFill>"#)
}

pub fn faint_fill(slot: &str, percent: u32) -> String {
    format!(r#"<a:solidFill><a:schemeClr val="{slot}"><a:alpha val="{percent}000"/></a:schemeClr></a:solidFill>"#)
}

/// Starts a new file whose main part is `main`.
pub fn new_package(main: &str, title: &str) -> Result<Package> {
    let mut package = Package::default();
    package.relate("", "officeDocument", main)?;
    set_title(&mut package, title)?;
    Ok(package)
}

/// For a package that has no properties yet.
pub fn set_title(package: &mut Package, title: &str) -> Result<()> {
    const PROPERTIES: &str = "docProps/core.xml";
    package.relate(
        "",
        "http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties",
        PROPERTIES,
    )?;
    let properties = format!(
        r#"{DECLARATION}<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{}</dc:title></cp:coreProperties>"#,
        escape(title)
    );
    package.add(PROPERTIES, "application/vnd.openxmlformats-package.core-properties+xml", properties);
    Ok(())
}
