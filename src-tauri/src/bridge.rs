//! Commands in, events out.

use retinue_app::Client;
use retinue_protocol::{Event, Failure};
use serde_json::Value;
use tauri::{
    State,
    async_runtime::{self, JoinHandle},
    ipc::Channel,
};
use tokio::sync::{Mutex, OnceCell};

#[derive(Default)]
pub(crate) struct Bridge {
    client: OnceCell<Client>,
    forwarding: Mutex<Option<JoinHandle<()>>>,
}

impl Bridge {
    /// A start that fails is shown in the window, and the next call tries again.
    pub(crate) async fn client(&self) -> Result<&Client, Failure> {
        let connect = || retinue_app::connect(retinue_app::options_from_environment()?);
        let start = || async { async_runtime::spawn_blocking(connect).await.map_err(Failure::internal)? };
        self.client.get_or_try_init(start).await
    }

    pub(crate) fn close(&self) {
        if let Some(client) = self.client.get() {
            async_runtime::block_on(client.close());
        }
    }
}

#[tauri::command]
pub(crate) async fn call(bridge: State<'_, Bridge>, command: Value) -> Result<Value, Failure> {
    bridge.client().await?.call(command).await
}

/// There is one listener: a page that loads again takes the place of the last.
#[tauri::command]
pub(crate) async fn subscribe(bridge: State<'_, Bridge>, channel: Channel<Vec<Event>>) -> Result<(), Failure> {
    let subscription = bridge.client().await?.subscribe();
    let forwarding =
        async_runtime::spawn(crate::events::forward(subscription, move |batch| channel.send(batch).is_ok()));
    if let Some(earlier) = bridge.forwarding.lock().await.replace(forwarding) {
        earlier.abort();
    }
    Ok(())
}
