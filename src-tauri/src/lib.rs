//! The Retinue window: a thin bridge between the web view and the engine, and what only a desktop can do.

mod bridge;
pub mod events;
mod head_start;
#[cfg(debug_assertions)]
mod live_ui;
pub mod opening;
mod tray;
pub mod window;

use tauri::{AppHandle, Context, Manager, RunEvent};

use crate::bridge::Bridge;

pub fn run() -> tauri::Result<()> {
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::bring_forward(app)))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(Bridge::default())
        .invoke_handler(tauri::generate_handler![
            bridge::call,
            bridge::subscribe,
            opening::open_file,
            opening::open_link,
            opening::show_in_folder,
            tray::label_tray,
            window::notify,
            window::set_frame_theme,
        ])
        .on_window_event(window::on_event)
        .setup(|app| {
            // The engine starts while the web view does.
            let handle = app.handle().clone();
            tauri::async_runtime::spawn(async move { _ = handle.state::<Bridge>().client().await });
            Ok(window::create(app.handle())?)
        })
        .build(context())?
        .run(on_event);
    Ok(())
}

fn context() -> Context {
    #[cfg_attr(not(debug_assertions), expect(unused_mut))]
    let mut context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("RETINUE_UI") {
        context.set_assets(Box::new(live_ui::Folder(folder.into())));
    }
    context
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        RunEvent::Exit => tauri::async_runtime::block_on(app.state::<Bridge>().close()),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::bring_forward(app),
        _ => {}
    }
}
