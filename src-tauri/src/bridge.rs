//! Commands in, events out.

use retinue_app::Client;
use retinue_protocol::{Event, Failure};
use serde_json::Value;
use tauri::{
    AppHandle, Manager, State,
    async_runtime::{self, JoinHandle},
    ipc::Channel,
};
use tokio::sync::Mutex;

#[derive(Default)]
pub(crate) struct Bridge {
    client: Mutex<Option<Client>>,
    forwarding: Mutex<Option<JoinHandle<()>>>,
}

impl Bridge {
    /// A start that fails is shown in the window, and the next call tries again.
    pub(crate) async fn client(&self) -> Result<Client, Failure> {
        let mut client = self.client.lock().await;
        if let Some(client) = &*client {
            return Ok(client.clone());
        }
        let connect = || retinue_app::connect(retinue_app::options_from_environment()?);
        Ok(client.insert(async_runtime::spawn_blocking(connect).await.map_err(Failure::internal)??).clone())
    }

    pub(crate) async fn close(&self) {
        if let Some(forwarding) = self.forwarding.lock().await.take() {
            forwarding.abort();
        }
        if let Some(client) = &*self.client.lock().await {
            client.close().await;
        }
    }
}

#[tauri::command]
pub(crate) async fn call(bridge: State<'_, Bridge>, command: Value) -> Result<Value, Failure> {
    bridge.client().await?.call(command).await
}

/// There is one listener: a new one takes the place of the last. It is sent `None` if the engine was another
/// process's and has gone, after which the next call starts one here.
#[tauri::command]
pub(crate) async fn subscribe(app: AppHandle, channel: Channel<Option<Vec<Event>>>) -> Result<(), Failure> {
    let bridge = app.state::<Bridge>();
    let subscription = bridge.client().await?.subscribe();
    let handle = app.clone();
    let forwarding = async_runtime::spawn(async move {
        crate::events::forward(subscription, |batch| _ = channel.send(Some(batch))).await;
        handle.state::<Bridge>().client.lock().await.take();
        _ = channel.send(None);
    });
    if let Some(earlier) = bridge.forwarding.lock().await.replace(forwarding) {
        earlier.abort();
    }
    Ok(())
}
