//! Search, fetch, the archive of sources and the checks on citations.

pub mod address;
pub mod archive;
pub mod audit;
pub mod citation;
mod download;
mod fetch;
mod figures;
mod paging;
pub mod quotation;
mod reading;
mod search;

use std::{sync::Arc, time::Duration};

pub use figures::unverified;
pub use reading::archive_result;
use reqwest::{Client, redirect::Policy};
use retinue_models::Keys;
use retinue_protocol::text::{cut, one_line};
use retinue_protocol::{Failure, research::SearchService, settings::Settings};
use retinue_tools::Tool;
use tokio::{
    sync::{Mutex, watch},
    time::Instant,
};

const LONGEST_HOLD: Duration = Duration::from_secs(30);

/// One per engine. It makes its HTTP clients on first use.
#[derive(Clone)]
pub struct Web(Arc<Inner>);

/// A client, after the proxy that it was made for.
type ProxiedClient = (Option<String>, Client);

struct Inner {
    keys: Keys,
    checked: download::Checked,
    /// By [`Purpose`].
    clients: [Mutex<Option<ProxiedClient>>; 2],
    /// Until when searches wait for the person to choose a service.
    hold: watch::Sender<Option<Instant>>,
    /// Wikipedia asks its clients for one request at a time.
    wikipedia: Mutex<()>,
    documents: search::Converted,
}

/// Pages are reached under the address rules; a search service is wherever the person said it is.
#[derive(Clone, Copy)]
enum Purpose {
    Pages,
    Search,
}

impl Web {
    pub fn new(keys: Keys) -> Self {
        Self(Arc::new(Inner {
            keys,
            checked: Default::default(),
            clients: Default::default(),
            hold: Default::default(),
            wikipedia: Default::default(),
            documents: Default::default(),
        }))
    }

    /// `web_search` and `fetch`.
    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![Arc::new(search::Search(self.clone())), Arc::new(fetch::Fetch(self.clone()))]
    }

    /// Makes searches wait while no service is chosen, or lets them go.
    pub fn hold_search(&self, hold: bool) {
        self.0.hold.send_replace(hold.then(|| Instant::now() + LONGEST_HOLD));
    }

    /// How many results one search brings.
    pub async fn test_search(&self, settings: &Settings, service: SearchService) -> Result<u32, Failure> {
        Ok(search::ask(self, settings, service, "weather").await?.len() as u32)
    }

    async fn client(&self, purpose: Purpose, settings: &Settings) -> Result<Client, Failure> {
        let proxy = settings.models.proxy.clone();
        let mut kept = self.0.clients[purpose as usize].lock().await;
        if let Some((_, client)) = kept.as_ref().filter(|(made_for, _)| *made_for == proxy) {
            return Ok(client.clone());
        }
        let agent = concat!("Retinue/", env!("CARGO_PKG_VERSION"), " (desktop assistant; acts for one person)");
        let builder = retinue_models::http::builder(proxy.as_deref())?.user_agent(agent).redirect(Policy::none());
        let builder = match purpose {
            Purpose::Pages => builder.dns_resolver(self.0.checked.clone()),
            Purpose::Search => builder,
        };
        let client = tokio::task::spawn_blocking(|| builder.build()).await.map_err(Failure::internal)?;
        Ok(kept.insert((proxy, client.map_err(Failure::internal)?)).1.clone())
    }
}

/// `text` on one line, cut to `longest` characters.
fn shortened(text: &str, longest: usize) -> String {
    cut(&one_line(text), longest)
}
