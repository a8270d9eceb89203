//! Bringing a model in: from the catalogue, or from a file of the person's own.

use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Url;
use retinue_offload::Program;
use retinue_protocol::builtin::wire::{Import, Inspection};
use retinue_protocol::builtin::{BuiltinModel, InstallStage};
use retinue_protocol::{Event, Failure, FailureCode};
use sha2::{Digest, Sha256};
use tokio::fs;

use crate::Builtin;
use crate::catalogue::{Offer, Room};
use crate::download::{self, Download, Error};
use crate::store::{DOWNLOADS, Record};

const HUB: &str = "https://huggingface.co";
const MODEL_FILE: &str = "model.gguf";
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// A model with fewer parameters than this gets short prompts with examples.
const SMALL_PARAMETERS: u64 = 3_000_000_000;
const MAX_CONTEXT_TOKENS: u32 = 16384;
const MIN_CONTEXT_TOKENS: u32 = 2048;
/// llama.cpp's working memory, beside the weights and the cache.
const WORKING_BYTES: u64 = 400_000_000;

/// Where a download comes from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// By default `HF_ENDPOINT`, or else Hugging Face itself.
    pub mirror: Option<String>,
    pub proxy: Option<String>,
}

impl Source {
    fn hub(&self) -> Result<Url, Failure> {
        let given = [self.mirror.clone(), std::env::var("HF_ENDPOINT").ok()].into_iter().flatten();
        let address = given.map(|address| address.trim().to_owned()).find(|address| !address.is_empty());
        let address = address.as_deref().unwrap_or(HUB);
        let scheme = if address.contains("://") { "" } else { "https://" };
        let url = Url::parse(&format!("{scheme}{}/", address.trim_end_matches('/'))).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Failure::refused(format!("“{address}” is not a web address.")))
    }
}

impl Builtin {
    /// Downloads a model of the catalogue. Dropping the future keeps what has arrived, for the next try.
    pub async fn install(
        &self,
        id: &str,
        source: &Source,
        on_progress: impl Fn(Event) + Send + Sync,
    ) -> Result<BuiltinModel, Failure> {
        let offer = self.offer(id).ok_or_else(|| {
            let ids: Vec<_> = self.0.catalogue.iter().map(|offer| offer.id).collect();
            Failure::refused(format!("There is no built-in model “{id}”. There are: {}.", ids.join(", ")))
        })?;
        let busy = |_| Failure::refused("A model is being installed already. Wait for it, or cancel it.");
        let _only_one = self.0.installing.try_lock().map_err(busy)?;
        let model = self.describe(id).await?;
        if model.installed {
            return Ok(model);
        }
        if let Some(objection) = model.unfit {
            let instead = self.alternative().await;
            return Err(Failure::refused(format!("{} does not fit. {objection}{instead}", offer.name)));
        }

        let last_told = Mutex::new(None);
        let progress = |stage, done_bytes, total_bytes| {
            let mut last = last_told.lock();
            let is_news = |&(told, at): &(_, Instant)| told != stage || at.elapsed() >= PROGRESS_INTERVAL;
            if last.as_ref().is_none_or(is_news) {
                *last = Some((stage, Instant::now()));
                on_progress(Event::Install { model: id.into(), stage, done_bytes, total_bytes });
            }
        };
        let hub = source.hub()?;
        let host = hub.host_str().unwrap_or_default();
        let outcome = tokio::select! {
            outcome = self.fetch(offer, &hub, source.proxy.as_deref(), &progress) => outcome,
            () = self.0.cancelled.notified() => return Err(Failure::refused("The download was cancelled.")),
        };
        match outcome {
            Ok(()) => self.describe(id).await,
            Err(Error::Failed(failure)) => Err(failure),
            Err(Error::Interrupted(cause)) => Err(Failure::new(
                FailureCode::Offline,
                format!(
                    "The download from {host} failed ({cause}). Try again, or use a mirror. It goes on where it stopped."
                ),
            )),
            Err(Error::Refused(status)) => {
                *self.0.refused.lock() = Some(offer.id);
                let instead = self.alternative().await;
                let message =
                    format!("{host} does not hand out {} ({status}). A mirror may have it.{instead}", offer.name);
                Err(Failure::new(FailureCode::Provider, message))
            }
        }
    }

    pub fn cancel_install(&self) {
        self.0.cancelled.notify_waiters();
    }

    async fn alternative(&self) -> String {
        let next = self.models().await.unwrap_or_default().into_iter().find(|model| model.recommended);
        next.map(|model| format!(" The next best model is {}.", model.name)).unwrap_or_default()
    }

    async fn fetch(
        &self,
        offer: &Offer,
        hub: &Url,
        proxy: Option<&str>,
        progress: &(dyn Fn(InstallStage, u64, u64) + Send + Sync),
    ) -> Result<(), Error> {
        let folder = self.0.store.folder(offer.id)?;
        let downloads = folder.join(DOWNLOADS);
        fs::create_dir_all(&downloads).await?;
        let client = download::client(proxy)?;
        let companions: &[&str] = if offer.needs_import() { &["config.json", "tokenizer.json"] } else { &[] };
        for &name in companions.iter().chain([&offer.weights]) {
            let is_weights = name == offer.weights;
            let download = Download {
                client: &client,
                url: hub.join(&format!("{}/resolve/main/{name}", offer.repository)).map_err(Failure::internal)?,
                destination: &downloads.join(name),
                known_sha256: is_weights.then_some(offer.sha256),
                // The other files are too small to count.
                progress: if is_weights { progress } else { &|_, _, _| () },
            };
            download.run().await?;
        }

        let mut ready = downloads.join(offer.weights);
        if offer.needs_import() {
            progress(InstallStage::Importing, offer.download_bytes, offer.download_bytes);
            ready = downloads.join(MODEL_FILE);
            let import = Import { folder: downloads.clone(), output: ready.clone() };
            if let Err(error) = retinue_offload::run::<_, ()>(Program::Local, "import", &import).await {
                // A mirror with no checksums may have sent a page in their place. They are quick to fetch again.
                for name in companions.iter().chain([&MODEL_FILE]) {
                    let _ = fs::remove_file(downloads.join(name)).await;
                }
                return Err(Failure::internal(format!("{} could not be imported. {error}", offer.name)).into());
            }
        }
        fs::rename(ready, folder.join(MODEL_FILE)).await?;
        let &Offer { id, name, memory_bytes, context_tokens, small, .. } = offer;
        let record = Record { name: name.into(), file: MODEL_FILE.into(), memory_bytes, context_tokens, small };
        self.on_disk(move |this| this.0.store.record(id, &record)).await?;
        Ok(fs::remove_dir_all(downloads).await?)
    }

    /// Takes a GGUF file where it lies, after checking that it loads and fits.
    pub async fn add_file(&self, path: &Path) -> Result<BuiltinModel, Failure> {
        let unreadable = |error| Failure::refused(format!("{} cannot be read: {error}", path.display()));
        let file = fs::canonicalize(path).await.map_err(unreadable)?;
        let file_bytes = fs::metadata(&file).await.map_err(unreadable)?.len();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let room = self.on_disk(|this| Ok(Room::measure(&this.0.store.root))).await?;
        let fit = |bytes| match room.objection(bytes, 0) {
            Some(objection) => Err(Failure::refused(format!("{name} does not fit. {objection}"))),
            None => Ok(()),
        };
        fit(file_bytes)?;
        let found: Inspection =
            retinue_offload::run(Program::Local, "inspect", &file).await.map_err(Failure::refused)?;

        let context_tokens = found.trained_context_tokens.min(MAX_CONTEXT_TOKENS);
        if context_tokens < MIN_CONTEXT_TOKENS {
            let message = format!("{name} holds only {context_tokens} tokens, and Retinue needs {MIN_CONTEXT_TOKENS}.");
            return Err(Failure::refused(message));
        }
        let memory_bytes = file_bytes + found.cache_bytes_per_token * u64::from(context_tokens) + WORKING_BYTES;
        fit(memory_bytes)?;
        let hash = Sha256::digest(file.as_os_str().as_encoded_bytes());
        let id = format!("file-{:08x}", u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]));
        let small = found.parameters < SMALL_PARAMETERS || context_tokens < MAX_CONTEXT_TOKENS;
        let (key, record) = (id.clone(), Record { name, file, memory_bytes, context_tokens, small });
        self.on_disk(move |this| this.0.store.record(&key, &record)).await?;
        self.describe(&id).await
    }
}
