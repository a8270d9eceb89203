use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, GenericImageView};
use serde_json::json;

#[test]
fn the_window_gets_a_small_copy_of_any_picture() {
    let folder = tempfile::tempdir().unwrap();
    let thumbnail = |name: &str| retinue_documents::handle("thumbnail", json!(folder.path().join(name)));
    for (name, picture, size) in [
        ("wide.jpg", DynamicImage::new_rgb8(1280, 640), (320, 160)),
        ("clear.png", DynamicImage::new_rgba16(480, 960), (120, 240)),
        ("tiny.gif", DynamicImage::new_rgba8(16, 8), (16, 8)),
    ] {
        picture.save(folder.path().join(name)).unwrap();
        let data_url = thumbnail(name).unwrap();
        let (_, encoded) = data_url.as_str().unwrap().split_once(";base64,").unwrap();
        let small = image::load_from_memory(&BASE64_STANDARD.decode(encoded).unwrap()).unwrap();
        assert_eq!((small.dimensions(), small.has_alpha()), (size, picture.has_alpha()), "{name}");
    }
    std::fs::write(folder.path().join("damaged.png"), "not a picture").unwrap();
    assert!(thumbnail("damaged.png").is_err());
}
