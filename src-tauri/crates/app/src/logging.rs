use std::path::Path;

use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

const DAYS_KEPT: usize = 7;

/// Only Retinue's own crates are heard, at any level: libraries log addresses and headers, which hold keys.
pub(crate) fn start(home: &Path) {
    let level = std::env::var("RETINUE_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::INFO);
    let folder = home.join("logs");
    let files = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(DAYS_KEPT);
    if let Ok(Ok(file)) = std::fs::create_dir_all(&folder).map(|()| files.build(folder)) {
        let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(file);
        _ = tracing_subscriber::registry().with(Targets::new().with_target("retinue", level)).with(lines).try_init();
    }
}
