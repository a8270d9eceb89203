//! A researcher who may reach a site on loopback.

use retinue_models::Keys;
use retinue_protocol::{Mode, Scope, research::SearchService, settings::Settings};
use retinue_tools::{Context, ToolError};
use retinue_web::{
    Web,
    archive::{Archive, Contents},
};
use serde_json::{Value, json};

use crate::{
    site::Site,
    study::{Study, run},
};

pub struct Researcher {
    pub study: Study,
    pub keys: Keys,
    pub web: Web,
    pub cx: Context,
}

impl Researcher {
    /// Every search service is at `site`, under its own name.
    pub async fn of(site: &Site) -> Self {
        use SearchService::*;
        let mut settings = Settings::default();
        settings.web.allow_hosts = vec!["127.0.0.1".into()];
        let services = [
            (Wikipedia, "/wikipedia/{lang}"),
            (TavilyTrial, "/tavily"),
            (Tavily, "/tavily"),
            (Brave, "/brave"),
            (Bocha, "/bocha"),
            (Searxng, "/searxng/"),
        ];
        settings.web.search_urls = services.into_iter().map(|(service, path)| (service, site.at(path))).collect();
        let (study, keys) = (Study::new(Mode::Auto, settings).await, Keys::in_memory());
        Self { cx: study.agent(Scope::Advise).await, study, web: Web::new(keys.clone()), keys }
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<String, ToolError> {
        let tools = [self.web.tools(), retinue_tools::file_tools()].concat();
        let result = run(&tools, &self.cx, tool, arguments.clone()).await?;
        retinue_web::archive_result(&self.cx, tool, &arguments.to_string(), result).await
    }

    pub async fn fetch(&self, url: impl AsRef<str>) -> Result<String, ToolError> {
        self.call("fetch", json!({"url": url.as_ref()})).await
    }

    pub async fn search(&self, query: &str) -> Result<String, ToolError> {
        self.call("web_search", json!({"query": query})).await
    }

    pub fn archive(&self) -> Contents {
        Archive::of(&self.cx.dir).contents().unwrap()
    }
}
