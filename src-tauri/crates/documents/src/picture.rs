//! Pictures, made ready for any document: upright, of a sensible size, and PNG or JPEG.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use serde::Deserialize;

use crate::package::Package;

const MAX_FILE_MIB: u64 = 64;
/// A picture in a format that must be converted anyway is reduced to this.
const MAX_SIDE: u32 = 2600;
const THUMBNAIL: (u32, u32) = (320, 240);

/// The files that the parent has checked, by the name that the description uses. No other file is opened.
#[derive(Default, Deserialize)]
pub struct Pictures(HashMap<String, PathBuf>);

#[derive(Clone)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub extension: &'static str,
    /// In pixels at ordinary screen density.
    pub width: f64,
    pub height: f64,
}

impl Pictures {
    pub fn load(&self, name: &str) -> Result<Picture> {
        let path = self.0.get(name).with_context(|| format!("The picture {name} must be a file on this computer."))?;
        load(path).with_context(|| format!("Cannot use {name} as a picture (PNG, JPEG, GIF, WebP or SVG)"))
    }
}

fn load(path: &Path) -> Result<Picture> {
    ensure!(path.metadata()?.len() >> 20 < MAX_FILE_MIB, "it is larger than {MAX_FILE_MIB} MiB");
    let bytes = std::fs::read(path)?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        let picture = decode(retinue_charts::png(&String::from_utf8_lossy(&bytes), 2.0)?)?;
        return Ok(Picture { width: picture.width / 2.0, height: picture.height / 2.0, ..picture });
    }
    decode(bytes)
}

/// What a card shows of a picture, as a data URL.
pub fn thumbnail(path: PathBuf) -> Result<String> {
    let pixels = image::load_from_memory(&load(&path)?.bytes)?;
    let (width, height) = THUMBNAIL;
    let small = pixels.thumbnail(width.min(pixels.width()), height.min(pixels.height()));
    let (small, format): (DynamicImage, _) = if small.has_alpha() {
        (small.into_rgba8().into(), ImageFormat::Png)
    } else {
        (small.into_rgb8().into(), ImageFormat::Jpeg)
    };
    let mut bytes = Cursor::new(Vec::new());
    small.write_to(&mut bytes, format)?;
    Ok(format!("data:{};base64,{}", format.to_mime_type(), BASE64_STANDARD.encode(bytes.into_inner())))
}

fn decode(bytes: Vec<u8>) -> Result<Picture> {
    let reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
    let source_format = reader.format();
    let (format, extension) =
        if source_format == Some(ImageFormat::Jpeg) { (ImageFormat::Jpeg, "jpeg") } else { (ImageFormat::Png, "png") };
    let mut decoder = reader.into_decoder()?;
    let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
    if source_format == Some(format) && orientation == Orientation::NoTransforms {
        drop(decoder);
        return Ok(Picture { bytes, extension, width: width.into(), height: height.into() });
    }
    let mut pixels = DynamicImage::from_decoder(decoder)?;
    if width.max(height) > MAX_SIDE {
        pixels = pixels.thumbnail(MAX_SIDE, MAX_SIDE);
    }
    pixels.apply_orientation(orientation);
    let mut converted = Cursor::new(Vec::new());
    pixels.write_to(&mut converted, format)?;
    Ok(Picture {
        bytes: converted.into_inner(),
        extension,
        width: pixels.width().into(),
        height: pixels.height().into(),
    })
}

impl Picture {
    /// The largest size of the same shape within a box.
    pub fn within(&self, width: f64, height: f64) -> (f64, f64) {
        let scale = (width / self.width).min(height / self.height);
        (self.width * scale, self.height * scale)
    }

    /// Stores the picture for the part `owner`, and returns the id that it is known by there.
    pub fn embed(&self, package: &mut Package, owner: &str) -> Result<String> {
        let folder = owner.split('/').next().unwrap_or_default();
        let name = package.unused_name(&format!("{folder}/media/image"), self.extension);
        package.add(&name, &format!("image/{}", self.extension), self.bytes.clone());
        package.relate(owner, "image", &name)
    }
}
