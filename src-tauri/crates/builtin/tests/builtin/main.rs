//! The built-in model from download to reply, with the real child program and a tiny model of random weights.

mod calls;
mod child;
mod hub;
mod installs;
mod tiny;

use std::path::PathBuf;
use std::time::Duration;

use retinue_builtin::{Builtin, Offer};
use retinue_protocol::Failure;
use retinue_protocol::builtin::BuiltinModel;
use retinue_testkit::PATIENCE;
use sha2::{Digest, Sha256};

use crate::hub::Hub;

const TINY: &str = "tiny";

struct Bench {
    home: tempfile::TempDir,
    hub: Hub,
    offer: Offer,
    builtin: Builtin,
}

impl Bench {
    /// From 256 on, the model is wide enough for the 4-bit format.
    async fn of_width(width: usize) -> Self {
        let (home, files) = (tempfile::tempdir().unwrap(), tiny::files(width));
        let offer = Offer {
            id: TINY,
            name: "Tiny",
            about: ["", ""],
            repository: "maker/tiny",
            weights: "model.safetensors",
            download_bytes: files["model.safetensors"].len() as u64,
            sha256: hub::hex(&Sha256::digest(&files["model.safetensors"])).leak(),
            memory_bytes: 1,
            context_tokens: tiny::CONTEXT_TOKENS,
            small: false,
            starters: &[],
        };
        let builtin = Builtin::with(home.path(), vec![offer.clone()], PATIENCE);
        Self { home, hub: Hub::start(files).await, offer, builtin }
    }

    async fn new() -> Self {
        Self::of_width(64).await
    }

    async fn installed() -> Self {
        let bench = Self::new().await;
        bench.install(TINY).await.unwrap();
        bench
    }

    fn restart(&mut self, catalogue: Vec<Offer>, idle: Duration) {
        self.builtin = Builtin::with(self.home.path(), catalogue, idle);
    }

    async fn install(&self, id: &str) -> Result<BuiltinModel, Failure> {
        in_time(self.builtin.install(id, &self.hub.source, |_| ())).await
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.path().join("models").join(TINY).join(name)
    }
}

async fn in_time<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it took too long")
}

async fn until(condition: impl Fn() -> bool) {
    in_time(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    })
    .await
}
