//! SVG to PNG.

use resvg::{tiny_skia, usvg};

use super::ChartError;
use super::look::is_wide;
use crate::fonts;

const MAX_SIDE: f32 = 8192.0;

/// Draws an SVG at `scale` pixels a unit. It reads no file or address that the SVG names.
pub fn png(svg: &str, scale: f32) -> Result<Vec<u8>, ChartError> {
    let mut options = usvg::Options { fontdb: fonts(), ..Default::default() };
    options.font_family = fonts::installed("sans-serif").unwrap_or_default();
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    let any_font = usvg::FontResolver::default_fallback_selector();
    options.font_resolver.select_fallback = Box::new(move |letter, tried, database| {
        let chinese = || {
            let (base, family) = (database.face(*tried.first()?)?, fonts::installed_cjk("")?);
            let families = [fontdb::Family::Name(&family)];
            database.query(&fontdb::Query { families: &families, weight: base.weight, ..Default::default() })
        };
        let preferred = is_wide(letter).then(chinese).flatten().filter(|font| !tried.contains(font));
        preferred.or_else(|| any_font(letter, tried, database))
    });
    let tree =
        usvg::Tree::from_str(svg, &options).map_err(|error| ChartError(format!("The SVG is not valid: {error}")))?;
    let (width, height) = ((tree.size().width() * scale).round(), (tree.size().height() * scale).round());
    let fits = width <= MAX_SIDE && height <= MAX_SIDE;
    let mut pixels = fits.then(|| tiny_skia::Pixmap::new(width as u32, height as u32)).flatten().ok_or_else(|| {
        ChartError(format!("The picture would be {width} × {height} pixels. Each side must be from 1 to {MAX_SIDE}."))
    })?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| ChartError(error.to_string()))
}
