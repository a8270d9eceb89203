//! A real ledger, journal and folder, with a scripted model and a meter behind the host.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use regex::Regex;
use retinue_models::Keys;
use retinue_protocol::prompts::{Choice, Outcome, Question};
use retinue_protocol::settings::Settings;
use retinue_protocol::tickets::Pause;
use retinue_protocol::{Mode, Scope, TicketId};
use retinue_tools::{Context, Host, Seat, ToolError};
use serde_json::Value;

use crate::desk::Desk;

type Translator = Box<dyn FnMut(&str) -> Option<String> + Send>;

#[derive(Default)]
pub struct Backstage {
    pub settings: Mutex<Settings>,
    /// Each model call's request.
    pub requests: Mutex<Vec<String>>,
    /// Each paid call's model and price.
    pub purchases: Mutex<Vec<(String, f64)>>,
    /// How many more calls the budget allows.
    pub budget: Mutex<Option<usize>>,
    /// How many model calls are under way, and the most that ever were.
    pub at_once: Mutex<(usize, usize)>,
    translator: Mutex<Option<Translator>>,
}

impl Backstage {
    /// The model answers each segment with this, or leaves it out.
    pub fn translates(&self, translator: impl FnMut(&str) -> Option<String> + Send + 'static) {
        *self.translator.lock() = Some(Box::new(translator));
    }

    fn spend(&self) -> Result<(), ToolError> {
        if let Some(left) = self.budget.lock().as_mut() {
            *left =
                left.checked_sub(1).ok_or(ToolError::Pause(Pause::TicketBudget, "The budget is used up.".into()))?;
        }
        Ok(())
    }
}

#[async_trait]
impl Host for Backstage {
    async fn ask(&self, _: Question) -> Outcome {
        Outcome::Answered(Choice::Deny)
    }

    fn mode(&self) -> Mode {
        Mode::Edits
    }

    fn settings(&self) -> Arc<Settings> {
        Arc::new(self.settings.lock().clone())
    }

    fn person_said(&self) -> String {
        String::new()
    }

    fn inherited_files(&self) -> bool {
        false
    }

    async fn complete(&self, _: &str, request: &str) -> Result<String, ToolError> {
        self.spend()?;
        self.requests.lock().push(request.to_owned());
        {
            let (now, most) = &mut *self.at_once.lock();
            *now += 1;
            *most = *now.max(most);
        }
        tokio::task::yield_now().await;
        self.at_once.lock().0 -= 1;
        let mut translator = self.translator.lock();
        let answer =
            |found: regex::Captures| Some(format!("{}{}</seg>\n", &found[1], translator.as_mut()?(&found[2])?));
        Ok(Regex::new(r#"(?s)(<seg id="\d+">)(.*?)</seg>"#)
            .unwrap()
            .captures_iter(request)
            .filter_map(answer)
            .collect())
    }

    async fn paid(
        &self,
        model: &str,
        _: &str,
        usd: f64,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError> {
        self.spend()?;
        self.purchases.lock().push((model.to_owned(), usd));
        call.await
    }
}

pub struct Studio {
    pub desk: Desk,
    pub host: Arc<Backstage>,
    pub keys: Keys,
    pub cx: Context,
}

impl Studio {
    pub async fn new(scope: Scope) -> Self {
        let (desk, host) = (Desk::new(Mode::Edits).await, Arc::new(Backstage::default()));
        let cx = desk.journal.context(Seat { host: host.clone(), ..desk.seat(scope, &[]).await });
        Self { desk, host, keys: Keys::in_memory(), cx }
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Result<String, ToolError> {
        let tool = retinue_crafts::tools(&self.keys).into_iter().find(|tool| tool.spec().name == name).unwrap();
        tool.run(&self.cx.for_call(TicketId::random().as_str()), &arguments.to_string()).await
    }
}

/// The file that a result says it saved.
pub fn saved(result: &str) -> std::path::PathBuf {
    result.lines().next().and_then(|line| line.strip_prefix("Saved ")).unwrap_or_else(|| panic!("{result}")).into()
}

/// Stands in for translating: capitals, everywhere but in tags.
pub fn shout(segment: &str) -> Option<String> {
    let tags = Regex::new(r"</?[GX]\d+/?>").unwrap();
    Some(tags.replace_all(&segment.to_uppercase(), |tag: &regex::Captures| tag[0].to_lowercase()).into_owned())
}
