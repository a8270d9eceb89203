use std::sync::mpsc;

use futures::{FutureExt, future::BoxFuture};
use retinue_engine::{Engine, Options, Subscription};
use retinue_protocol::{Command, Failure, FailureCode};
use serde_json::Value;

use crate::attach::Remote;

/// How the window and the CLI reach the engine, in this process or another. Its futures run on any runtime.
#[derive(Clone)]
pub struct Client(Link);

#[derive(Clone)]
enum Link {
    Own(Engine),
    Attached(Remote),
}

/// Starts the engine on a thread of its own, or attaches to a window or `serve` that has one. Blocks until then.
pub fn connect(options: Options) -> Result<Client, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (started, link) = mpsc::channel();
    std::thread::Builder::new().name("engine".into()).spawn(move || {
        runtime.block_on(async {
            let link = open(options).await;
            let running = link.is_ok();
            if started.send(link).is_ok() && running {
                std::future::pending::<()>().await;
            }
        });
    })?;
    link.recv().map_err(|_| Failure::internal("The engine crashed as it started."))?.map(Client)
}

async fn open(options: Options) -> Result<Link, Failure> {
    let home = options.home.clone();
    match Engine::start(options, crate::install).await {
        Ok(engine) => {
            crate::logging::start(engine.home());
            Ok(Link::Own(engine))
        }
        Err(held) if held.code == FailureCode::AlreadyRunning => {
            Remote::attach(&home).await.map(Link::Attached).or(Err(held))
        }
        Err(failure) => Err(failure),
    }
}

impl Client {
    /// Whether the engine is another process's, and so goes on when this one leaves.
    pub fn is_attached(&self) -> bool {
        matches!(self.0, Link::Attached(_))
    }

    /// Commands start in the order of these calls, whenever their futures are awaited.
    pub fn call(&self, command: Value) -> BoxFuture<'static, Result<Value, Failure>> {
        match &self.0 {
            Link::Own(engine) => engine.call(command),
            Link::Attached(remote) => remote.call(command),
        }
    }

    pub fn run<C: Command>(&self, command: C) -> BoxFuture<'static, Result<C::Reply, Failure>> {
        self.call(command.to_wire()).map(|reply| serde_json::from_value(reply?).map_err(Failure::internal)).boxed()
    }

    /// An event that a command causes is here before the command returns.
    pub fn subscribe(&self) -> Subscription {
        match &self.0 {
            Link::Own(engine) => engine.subscribe(),
            Link::Attached(remote) => remote.subscribe(),
        }
    }

    /// Leaves. Work in an engine of its own resumes at the next start.
    pub async fn close(&self) {
        if let Link::Own(engine) = &self.0 {
            engine.stop().await;
        }
    }
}
