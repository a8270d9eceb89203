//! Attached pictures, in a size and format that every provider takes.

use std::{
    collections::VecDeque,
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{
    DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, codecs::jpeg::JpegEncoder, metadata::Orientation,
};
use parking_lot::Mutex;

/// Providers scale anything larger down themselves, or refuse it.
const MAX_SIDE: u32 = 1_568;
const MAX_BYTES: usize = 1 << 20;
const CACHED: usize = 32;

pub(crate) struct Picture {
    pub media_type: &'static str,
    /// A `data:` URL.
    pub url: String,
}

impl Picture {
    pub fn base64(&self) -> &str {
        self.url.split_once(',').map_or("", |(_, data)| data)
    }
}

/// Each request repeats every picture of its conversation, so the latest are kept ready.
#[derive(Default)]
pub(crate) struct Pictures(Mutex<VecDeque<(PathBuf, Arc<Picture>)>>);

impl Pictures {
    /// `in_request` is how many its request has. With room for fewer, each would push out the next.
    pub async fn load(&self, path: &Path, in_request: usize) -> Option<Arc<Picture>> {
        if let Some((_, picture)) = self.0.lock().iter().find(|(cached, _)| cached == path) {
            return Some(picture.clone());
        }
        let owned = path.to_owned();
        let picture = Arc::new(tokio::task::spawn_blocking(move || prepare(&owned)).await.ok()?.ok()?);
        let mut cache = self.0.lock();
        cache.push_front((path.to_owned(), picture.clone()));
        cache.truncate(CACHED.max(in_request));
        Some(picture)
    }
}

fn prepare(path: &Path) -> ImageResult<Picture> {
    let bytes = std::fs::read(path)?;
    let format = image::guess_format(&bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    let too_wide = width.max(height) > MAX_SIDE;
    let accepted = matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
    image::Limits::default().reserve(decoder.total_bytes())?;
    // Even one that goes as it is: a provider's refusal of a damaged picture reads like that of a model with no sight.
    let mut image = DynamicImage::from_decoder(decoder)?;
    if accepted && !too_wide && bytes.len() <= MAX_BYTES && orientation == Orientation::NoTransforms {
        return Ok(encoded(format, &bytes));
    }
    if too_wide {
        image = image.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    image.apply_orientation(orientation);
    // JPEG has no transparency, and dark lines on a clear ground would vanish into black.
    let mut page = image::RgbaImage::from_pixel(image.width(), image.height(), image::Rgba([255; 4]));
    image::imageops::overlay(&mut page, &image, 0, 0);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 88).encode_image(&page)?;
    Ok(encoded(ImageFormat::Jpeg, &jpeg))
}

fn encoded(format: ImageFormat, bytes: &[u8]) -> Picture {
    let media_type = format.to_mime_type();
    let mut url = format!("data:{media_type};base64,");
    BASE64_STANDARD.encode_string(bytes, &mut url);
    Picture { media_type, url }
}
