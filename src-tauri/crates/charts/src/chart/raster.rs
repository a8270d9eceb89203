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
    let tree = usvg::Tree::from_str(&without_ligatures_near_emoji(svg), &options)
        .map_err(|error| ChartError(format!("The SVG is not valid: {error}")))?;
    let (width, height) = ((tree.size().width() * scale).round(), (tree.size().height() * scale).round());
    let fits = width <= MAX_SIDE && height <= MAX_SIDE;
    let mut pixels = fits.then(|| tiny_skia::Pixmap::new(width as u32, height as u32)).flatten().ok_or_else(|| {
        ChartError(format!("The picture would be {width} × {height} pixels. Each side must be from 1 to {MAX_SIDE}."))
    })?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| ChartError(error.to_string()))
}

/// usvg mixes fonts in a line only if each gives it as many glyphs. Beside an emoji, "fi" would turn the rest to boxes.
fn without_ligatures_near_emoji(svg: &str) -> String {
    let is_emoji = |letter| matches!(letter, '\u{2600}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}');
    let part = |piece: &str| match piece.split_once('>') {
        Some((tag, text)) if tag.starts_with('t') && text.contains(is_emoji) => {
            let apart = |text: String, pair: &str| text.replace(pair, &format!("{}\u{200c}{}", &pair[..1], &pair[1..]));
            format!("{tag}>{}", ["ff", "fi", "fl", "ft", "ti", "tt", "Th"].into_iter().fold(text.to_owned(), apart))
        }
        _ => piece.to_owned(),
    };
    svg.split('<').map(part).collect::<Vec<_>>().join("<")
}
