#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

fn main() -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    avoid_blank_window_on_nvidia();
    retinue_desktop::run()
}

/// WebKitGTK's DMA-BUF renderer draws nothing with NVIDIA's own driver. A value that the person has set stands.
#[cfg(target_os = "linux")]
fn avoid_blank_window_on_nvidia() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if std::path::Path::new("/sys/module/nvidia").exists() && std::env::var_os(SWITCH).is_none() {
        // SAFETY: the process has no other thread yet.
        unsafe { std::env::set_var(SWITCH, "1") };
    }
}
