//! The built-in model as the engine sees it: catalogue, download and supervision.
//!
//! Invariant: llama.cpp is only ever in the child, `retinue-local`, so neither its memory nor its crashes reach the app.

mod backend;
mod catalogue;
mod chat;
mod child;
mod download;
mod grammar;
mod install;
mod store;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use catalogue::{CATALOGUE, Offer};
pub use install::Source;
use parking_lot::Mutex;
use retinue_protocol::Failure;
use retinue_protocol::builtin::BuiltinModel;
use tokio::sync::Notify;

use crate::catalogue::{Room, STARTERS, bilingual};
use crate::child::Child;
use crate::store::Store;

/// The provider's name in settings.
pub const PROVIDER: &str = "builtin";
const IDLE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Builtin(Arc<Shared>);

struct Shared {
    store: Store,
    catalogue: Vec<Offer>,
    idle: Duration,
    children: Mutex<HashMap<String, Arc<Child>>>,
    installing: tokio::sync::Mutex<()>,
    cancelled: Notify,
    /// The last model that the hub would not hand out.
    refused: Mutex<Option<&'static str>>,
}

impl Builtin {
    /// Touches neither disk nor network.
    pub fn new(home: &Path) -> Self {
        Self::with(home, CATALOGUE.to_vec(), IDLE)
    }

    /// `idle` is how long a model stays in memory after its last call.
    pub fn with(home: &Path, catalogue: Vec<Offer>, idle: Duration) -> Self {
        Self(Arc::new(Shared {
            store: Store { root: home.join("models") },
            catalogue,
            idle,
            children: Mutex::default(),
            installing: Default::default(),
            cancelled: Notify::new(),
            refused: Mutex::default(),
        }))
    }

    /// The catalogue, best first, and then the person's own files. The recommended model is the best that fits or,
    /// after a refused download, the next that does.
    pub async fn models(&self) -> Result<Vec<BuiltinModel>, Failure> {
        self.on_disk(|this| Ok(this.offered().into_iter().chain(this.own_files()).collect())).await
    }

    fn offered(&self) -> Vec<BuiltinModel> {
        let store = &self.0.store;
        let room = Room::measure(&store.root);
        let describe = |offer: &Offer| {
            let installed = store.installed(offer.id).is_ok();
            let disk = if installed { 0 } else { offer.disk_bytes().saturating_sub(store.downloaded_bytes(offer.id)) };
            BuiltinModel {
                id: offer.id.into(),
                name: offer.name.into(),
                about: bilingual(offer.about),
                download_bytes: offer.download_bytes,
                memory_bytes: offer.memory_bytes,
                recommended: false,
                installed,
                unfit: room.objection(offer.memory_bytes, disk),
                starters: offer.starters.iter().copied().map(bilingual).collect(),
            }
        };
        let mut models: Vec<_> = self.0.catalogue.iter().map(describe).collect();
        let refused = *self.0.refused.lock();
        let passed_over = models.iter().position(|model| Some(&*model.id) == refused && !model.installed);
        let mut candidates = models.iter_mut().skip(passed_over.map_or(0, |index| index + 1));
        if let Some(best) = candidates.find(|model| model.unfit.is_none()) {
            best.recommended = true;
        }
        models
    }

    fn own_files(&self) -> impl Iterator<Item = BuiltinModel> {
        self.0.store.ids().into_iter().filter(|id| self.offer(id).is_none()).filter_map(|id| {
            let record = self.0.store.installed(&id).ok()?;
            Some(BuiltinModel {
                id,
                name: record.name,
                about: bilingual(["A file of your own.", "你自己的模型文件。"]),
                download_bytes: 0,
                memory_bytes: record.memory_bytes,
                recommended: false,
                installed: true,
                unfit: None,
                starters: STARTERS.iter().copied().map(bilingual).collect(),
            })
        })
    }

    /// Deletes a downloaded or half-downloaded model, or forgets a file of the person's own.
    pub async fn remove(&self, id: &str) -> Result<(), Failure> {
        let busy = || Failure::refused("A model is being used or installed. Stop that first, then try again.");
        let _no_install = self.0.installing.try_lock().map_err(|_| busy())?;
        if !self.0.children.lock().get(id).is_none_or(|child| child.dismiss_if_idle()) {
            return Err(busy());
        }
        let id = id.to_owned();
        self.on_disk(move |this| this.0.store.remove(&id)).await
    }

    /// Whether this model is in memory.
    pub fn is_running(&self, id: &str) -> bool {
        self.0.children.lock().get(id).is_some_and(|child| child.is_running())
    }

    fn offer(&self, id: &str) -> Option<&Offer> {
        self.0.catalogue.iter().find(|offer| offer.id == id)
    }

    async fn describe(&self, id: &str) -> Result<BuiltinModel, Failure> {
        let model = self.models().await?.into_iter().find(|model| model.id == id);
        model.ok_or_else(|| Failure::refused(format!("The model “{id}” is not installed.")))
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let this = self.clone();
        tokio::task::spawn_blocking(move || work(&this)).await.map_err(Failure::internal)?
    }
}
