//! SVG to PNG.

use std::sync::Arc;

use resvg::tiny_skia;
use resvg::usvg::{self, Font, FontData, FontKey, FontResolver, FontdbResolver};

use super::ChartError;
use super::look::is_wide;
use crate::fonts;

const MAX_SIDE: f32 = 8192.0;

/// Draws an SVG at `scale` pixels a unit. It reads no file or address that the SVG names.
pub fn png(svg: &str, scale: f32) -> Result<Vec<u8>, ChartError> {
    let font_family = fonts::installed("sans-serif").unwrap_or_default();
    let (options, font) = (usvg::Options { font_family, ..Default::default() }, &Fonts(FontdbResolver::new(fonts)));
    let mut resolvers = usvg::Resolvers { font, ..Default::default() };
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let tree = usvg::Tree::from_str(&without_ligatures_near_emoji(svg), &options, &resolvers)
        .map_err(|error| ChartError(format!("The SVG is not valid: {error}")))?;
    let (width, height) = ((tree.size().width() * scale).round(), (tree.size().height() * scale).round());
    let fits = width <= MAX_SIDE && height <= MAX_SIDE;
    let mut pixels = fits.then(|| tiny_skia::Pixmap::new(width as u32, height as u32)).flatten().ok_or_else(|| {
        ChartError(format!("The picture would be {width} × {height} pixels. Each side must be from 1 to {MAX_SIDE}."))
    })?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| ChartError(error.to_string()))
}

/// The usual choice of fonts, whose keys are places in the database, with a proper one for Chinese.
struct Fonts(FontdbResolver);

impl FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        self.0.select_font(font)
    }

    fn select_fallback(&self, letter: char, font: &Font, tried: &[FontKey]) -> Option<FontKey> {
        let chinese = || {
            let (database, family) = (fonts(), fonts::installed_cjk("")?);
            let (families, weight) = ([fontdb::Family::Name(&family)], fontdb::Weight(font.weight()));
            let id = database.query(&fontdb::Query { families: &families, weight, ..Default::default() })?;
            database.faces().position(|face| face.id == id).map(|place| FontKey(place as u64))
        };
        let preferred = is_wide(letter).then(chinese).flatten().filter(|key| !tried.contains(key));
        preferred.or_else(|| self.0.select_fallback(letter, font, tried))
    }

    /// usvg would copy the file, and a Chinese font has 20 MB.
    fn load(&self, FontKey(place): FontKey) -> Option<FontData> {
        let database = fonts();
        let face = database.faces().nth(place as usize)?;
        Some(FontData { data: Arc::new(fonts::mapped(face)?), index: face.index })
    }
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
