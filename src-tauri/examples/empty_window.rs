//! A Tauri window with one word in it: the floor that tests/bench/window.mjs measures Retinue against.

use tauri::{WebviewUrl, WebviewWindowBuilder, http::Response};

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", |_, _| {
            Response::builder().header("content-type", "text/html").body(&b"<main>Hello</main>"[..]).unwrap()
        })
        .setup(|app| {
            let page = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "main", page).inner_size(1180.0, 780.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
