//! The tray icon, which lets work go on while the window is closed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tauri::{
    AppHandle,
    menu::MenuBuilder,
    tray::{TrayIcon, TrayIconBuilder},
};

const TRAY: &str = "tray";

/// Whether a hidden window could be brought back.
pub(crate) fn is_shown(app: &AppHandle) -> bool {
    app.tray_by_id(TRAY).is_some() && desktop_has_tray()
}

/// The window gives the words, in the person's language. Its first call makes the icon, off the path of start-up.
#[tauri::command]
pub(crate) fn label_tray(app: AppHandle, open: String, quit: String) {
    let label = || {
        let menu = MenuBuilder::new(&app).text("open", open).separator().text("quit", quit).build()?;
        app.tray_by_id(TRAY).map_or_else(|| create(&app), Ok)?.set_menu(Some(menu))
    };
    // On Linux the indicator library is loaded here, with a panic if it is not installed.
    if desktop_has_tray() && !matches!(catch_unwind(AssertUnwindSafe(label)), Ok(Ok(()))) {
        tracing::warn!("There is no tray icon, so closing the window will quit.");
    }
}

fn create(app: &AppHandle) -> tauri::Result<TrayIcon> {
    TrayIconBuilder::with_id(TRAY)
        .icon(tauri::include_image!("../icons/32x32.png"))
        .tooltip("Retinue")
        .menu(&MenuBuilder::new(app).build()?)
        .on_menu_event(|app, event| match event.id.as_ref() {
            "quit" => app.exit(0),
            _ => crate::window::bring_forward(app),
        })
        .build(app)
}

/// Plain GNOME has none, and making an icon there succeeds all the same.
#[cfg(target_os = "linux")]
fn desktop_has_tray() -> bool {
    let ask = || -> zbus::Result<bool> {
        let bus = zbus::blocking::Connection::session()?;
        Ok(zbus::blocking::fdo::DBusProxy::new(&bus)?.name_has_owner("org.kde.StatusNotifierWatcher".try_into()?)?)
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn desktop_has_tray() -> bool {
    true
}
