//! The text of a PDF. The file is mapped, and only the pages asked for are parsed.

use std::fmt::Write;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf, page::Page as PdfPage};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use kurbo::{Affine, BezPath, Point, Rect, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::{Page, check_page};

/// How many of the PDF's own pages make one page of reading.
const SHEETS_PER_PAGE: usize = 6;
/// Glyphs are drawn on a square of this side.
const EM: f64 = 1000.0;

pub fn read(file: &File, wanted: Option<usize>) -> Result<Page> {
    // SAFETY: if the file shrinks while it is mapped, only this child process is lost.
    let data = Arc::new(unsafe { memmap2::Mmap::map(file)? });
    // Reading ahead would pull in the pictures of pages that nobody asked for.
    #[cfg(unix)]
    data.advise(memmap2::Advice::Random)?;
    let pdf = Pdf::new(data).map_err(|error| match error {
        LoadPdfError::Decryption(_) => anyhow!("The PDF is locked with a password. Ask for a copy saved without one."),
        LoadPdfError::Invalid => anyhow!("The PDF is damaged and cannot be read."),
    })?;
    let sheets = pdf.pages();
    let count = sheets.len();
    if count == 0 {
        bail!("The PDF is damaged: it has no pages.");
    }
    let (page, per_page) = wanted.map_or((1, count), |page| (page, SHEETS_PER_PAGE));
    let pages = count.div_ceil(per_page);
    check_page(page, pages)?;
    let range: Range<usize> = (page - 1) * per_page..count.min(page * per_page);

    let cache = InterpreterCache::new();
    let (mut text, mut found_text) = (String::new(), false);
    for index in range {
        let sheet = extract(&sheets[index], &cache);
        found_text |= sheet.is_readable();
        write!(text, "[PDF page {} of {count}]\n{}\n\n", index + 1, sheet.describe())?;
    }
    if !found_text && !sheets.iter().any(|sheet| extract(sheet, &cache).is_readable()) {
        bail!(
            "The PDF has no text that can be read: it is a scan, or its letters are stored as pictures. \
             Ask for the original document, or for a copy that has been through text recognition (OCR)."
        );
    }
    Ok(Page { text: text.trim_end().to_owned(), page, pages })
}

fn extract<'a>(page: &'a PdfPage<'a>, cache: &InterpreterCache<'a>) -> Sheet {
    let (width, height) = page.render_dimensions();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let transform = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(transform, area, cache, page.xref(), InterpreterSettings::default());
    let mut sheet = Sheet::default();
    interpret_page(page, &mut context, &mut sheet);
    sheet
}

/// Collects glyphs in the order drawn, and infers spaces and line ends from where they stand.
#[derive(Default)]
struct Sheet {
    text: String,
    /// Where the last glyph began and ended.
    last: Option<(Point, Point)>,
    last_run: Option<Affine>,
    known_glyphs: usize,
    unknown_glyphs: usize,
    has_pictures: bool,
}

impl Sheet {
    fn is_readable(&self) -> bool {
        !self.text.trim().is_empty() && self.known_glyphs > self.unknown_glyphs
    }

    fn describe(&self) -> &str {
        match self {
            _ if self.is_readable() => self.text.trim(),
            Self { unknown_glyphs: 1.., .. } => {
                "(This page's fonts do not say which letters they draw, so it cannot be read.)"
            }
            Self { has_pictures: true, .. } => "(No text: this page is a scan or a picture.)",
            _ => "(No text.)",
        }
    }

    fn separate(&mut self, gap: Vec2, em: Vec2) {
        let (along, across) = (gap.dot(em) / em.hypot2(), (gap.cross(em) / em.hypot2()).abs());
        let separator = match () {
            () if across > 2.0 => "\n\n",
            () if across > 0.7 => "\n",
            () if along.abs() > 1.5 => "\t",
            // Justified Chinese is letter-spaced, and has no spaces between words.
            () if along > if self.text.ends_with(|last| last >= '\u{2e80}') { 0.6 } else { 0.15 } => " ",
            () => return,
        };
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push_str(separator);
    }

    fn add(&mut self, glyph: &Glyph, transform: Affine) {
        let start = transform * Point::ZERO;
        let advance = match glyph {
            Glyph::Outline(outline) => outline.advance_width().map(f64::from),
            Glyph::Type3(_) => None,
        };
        // Some programs embolden a letter by drawing it twice.
        let em = transform * Point::new(EM, 0.0) - start;
        if self.last.is_some_and(|(began, ended)| began != ended && began.distance(start) < em.hypot() * 0.04) {
            return;
        }
        if let Some((_, ended)) = self.last {
            self.separate(start - ended, em);
        }
        self.last = Some((start, transform * Point::new(advance.unwrap_or(EM * 0.7), 0.0)));
        match glyph.as_unicode() {
            // Ligatures, and the radicals that some fonts share with ordinary characters.
            Some(BfString::Char(form @ ('\u{fb00}'..='\u{fb06}' | '\u{2f00}'..='\u{2fd5}'))) => {
                self.text.extend(form.nfkc())
            }
            Some(BfString::Char(' ')) if self.text.ends_with(char::is_whitespace) => {}
            Some(BfString::Char(character)) if character != '\0' => self.text.push(character),
            Some(BfString::String(characters)) => self.text.push_str(&characters),
            _ => {
                self.unknown_glyphs += 1;
                return self.text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        self.known_glyphs += 1;
    }
}

impl<'a> Device<'a> for Sheet {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        // Outlined and imitation-bold text is filled, then stroked in the same place.
        let place = run.glyphs().first().map(|glyph| props.transform * glyph.transform());
        if std::mem::replace(&mut self.last_run, place) != place || !matches!(mode, DrawMode::Stroke(_)) {
            run.glyphs().iter().for_each(|glyph| self.add(glyph, props.transform * glyph.transform()));
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.has_pictures = true;
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_clip(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
