//! Gives freed memory back to the system when work pauses. The C library of Linux would keep its peak.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Notify, time::timeout};

const QUIET: Duration = Duration::from_secs(2);

pub(crate) async fn trim_after_work(board_changed: Arc<Notify>) {
    loop {
        while timeout(QUIET, board_changed.notified()).await.is_ok() {}
        // SAFETY: it touches only memory that is free.
        unsafe { libc::malloc_trim(0) };
        board_changed.notified().await;
    }
}
