//! Puts the engine's overview in the page as it is served, which saves two round trips before the first frame.

use std::{borrow::Cow, time::Duration};

use serde_json::json;
use tauri::{
    AppHandle, Manager, async_runtime,
    http::{Request, Response},
};

use crate::bridge::Bridge;

/// The engine is ready long before the web view, unless it is upgrading the ledger. The page then asks for itself.
const PATIENCE: Duration = Duration::from_millis(100);

pub(crate) fn give(app: &AppHandle, request: &Request<Vec<u8>>, page: &mut Response<Cow<'static, [u8]>>) {
    if !matches!(request.uri().path(), "" | "/") {
        return;
    }
    let app = app.clone();
    // On a task of its own, so that giving up does not cut the engine's start short.
    let reading =
        async_runtime::spawn(
            async move { app.state::<Bridge>().client().await?.call(json!({"type": "overview"})).await },
        );
    let in_time = async { tokio::time::timeout(PATIENCE, reading).await };
    if let Ok(Ok(Ok(overview))) = tokio::task::block_in_place(|| async_runtime::block_on(in_time)) {
        // With no `<` in it, no title or task can end the element.
        let data = overview.to_string().replace('<', "\\u003c");
        let element = format!(r#"<script id="overview" type="application/json">{data}</script>"#);
        page.body_mut().to_mut().extend(element.bytes());
    }
}
