use std::sync::mpsc;

use futures::{FutureExt, future::BoxFuture};
use retinue_engine::{Engine, Options, Subscription};
use retinue_protocol::{Command, Failure};
use serde_json::Value;

/// How the window and the CLI reach the engine. Its futures run on any runtime.
#[derive(Clone)]
pub struct Client {
    engine: Engine,
}

/// Starts the engine on a thread of its own, and blocks until it is ready.
pub fn connect(options: Options) -> Result<Client, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (started, engine) = mpsc::channel();
    std::thread::Builder::new().name("engine".into()).spawn(move || {
        runtime.block_on(async {
            let engine =
                Engine::start(options, crate::install).await.inspect(|engine| crate::logging::start(engine.home()));
            let running = engine.is_ok();
            if started.send(engine).is_ok() && running {
                std::future::pending::<()>().await;
            }
        });
    })?;
    Ok(Client { engine: engine.recv().map_err(|_| Failure::internal("The engine crashed as it started."))?? })
}

impl Client {
    /// Commands start in the order of these calls, whenever their futures are awaited.
    pub fn call(&self, command: Value) -> BoxFuture<'static, Result<Value, Failure>> {
        self.engine.call(command)
    }

    pub fn run<C: Command>(&self, command: C) -> BoxFuture<'static, Result<C::Reply, Failure>> {
        self.call(command.to_wire()).map(|reply| serde_json::from_value(reply?).map_err(Failure::internal)).boxed()
    }

    /// An event that a command causes is here before the command returns.
    pub fn subscribe(&self) -> Subscription {
        self.engine.subscribe()
    }

    /// Leaves. Work that is running resumes at the next start.
    pub async fn close(&self) {
        self.engine.stop().await;
    }
}
