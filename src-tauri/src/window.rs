use tauri::{
    AppHandle, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent, window::Color,
};
use tauri_plugin_notification::NotificationExt;

use crate::head_start;

const MAIN: &str = "main";
const DARK_PAPER: Color = Color(0x15, 0x19, 0x17, 0xff);

pub(crate) fn create(app: &AppHandle) -> tauri::Result<()> {
    let handle = app.clone();
    let window = WebviewWindowBuilder::new(app, MAIN, WebviewUrl::default())
        .title("Retinue")
        .inner_size(1180.0, 780.0)
        .min_inner_size(480.0, 480.0)
        .prevent_overflow()
        .center()
        .on_navigation(is_own_page)
        .on_web_resource_request(move |request, response| head_start::give(&handle, &request, response))
        .build()?;
    // Otherwise a dark desktop gets a white flash before the page paints.
    if window.theme()? == Theme::Dark {
        window.set_background_color(Some(DARK_PAPER))?;
    }
    Ok(())
}

/// The web view never leaves the page that it was built with.
pub fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == own
}

pub(crate) fn bring_forward(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(MAIN) {
        _ = window.unminimize();
        _ = window.show();
        _ = window.set_focus();
    }
}

/// Closing hides the window where a tray can bring it back. Elsewhere it quits, and work resumes at the next start.
pub(crate) fn on_event(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && crate::tray::is_shown(window.app_handle())
        && window.hide().is_ok()
    {
        api.prevent_close();
    }
}

#[tauri::command]
pub(crate) fn set_frame_theme(window: WebviewWindow, theme: Option<Theme>) {
    _ = window.set_theme(theme);
}

#[tauri::command]
pub(crate) fn notify(window: WebviewWindow, title: String, body: String) {
    if window.is_visible().unwrap_or(false) && window.is_focused().unwrap_or(false) {
        return;
    }
    // Linux desktops read the body as markup, and a model may have written it.
    let body = if cfg!(target_os = "linux") { body.replace('&', "&amp;").replace('<', "&lt;") } else { body };
    if let Err(error) = window.notification().builder().title(title).body(body).show() {
        tracing::warn!(%error, "A notification could not be shown.");
    }
}
