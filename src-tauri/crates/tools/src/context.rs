//! What a tool is given when it runs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use futures::future::BoxFuture;
use retinue_ledger::Worker;
use retinue_protocol::{
    ConversationId, Grant, Mode, TicketId,
    prompts::{Action, Caution, Outcome, Question},
    settings::Settings,
};

use crate::{Need, ToolError, Verdict, Workspace, blocking, disk, text, workspace::Cover};

/// The most that one result puts into an agent's context.
pub(crate) const RESULT_BYTES: usize = 20_000;

/// The engine's side of one attempt or turn.
#[async_trait]
pub trait Host: Send + Sync {
    async fn ask(&self, question: Question) -> Outcome;

    /// The grant's mode, tightened by the conversation's current one.
    fn mode(&self) -> Mode;

    fn settings(&self) -> Arc<Settings>;

    /// The person's own words behind this work.
    fn person_said(&self) -> String;

    /// Whether its brief, or a report in it, came from someone who had seen the person's files.
    fn inherited_files(&self) -> bool;

    /// A metered model call on a fresh context, which is not a turn. Several may run at once.
    async fn complete(&self, system: &str, user: &str) -> Result<String, ToolError>;

    /// Budgets and meters an image or speech call.
    async fn paid(
        &self,
        model: &str,
        request: &str,
        usd: f64,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError>;
}

/// Who is about to use tools, and within what limits.
pub struct Seat {
    pub conversation: ConversationId,
    /// `None` for the assistant, who cannot write.
    pub worker: Option<Worker>,
    pub dir: PathBuf,
    pub grant: Arc<Grant>,
    pub host: Arc<dyn Host>,
    /// The files reported by the tickets that it follows.
    pub also_reads: Vec<PathBuf>,
    /// The plan's one answer about new files under `grant.writes`.
    pub new_files: Option<bool>,
}

#[derive(Clone)]
pub struct Context {
    pub conversation: ConversationId,
    /// `None` for the assistant.
    pub ticket: Option<TicketId>,
    /// Its own directory, which is made on the first write.
    pub dir: PathBuf,
    pub grant: Arc<Grant>,
    pub host: Arc<dyn Host>,
    pub files: Workspace,
    /// Names this call, and is the same after a restart.
    pub call_key: String,
}

impl Context {
    /// The context for one call. `key` must differ from that of every other call of the ticket.
    pub fn for_call(&self, key: impl Into<String>) -> Self {
        let call_key = key.into();
        Self { files: self.files.for_call(&call_key), call_key, ..self.clone() }
    }

    pub async fn ensure_dir(&self) -> Result<&Path, ToolError> {
        let dir = self.dir.clone();
        blocking(move || disk::make_folders(&dir)).await?;
        Ok(&self.dir)
    }

    /// Asks, unless a lasting choice covers `(kind, subject)`. It is for actions outside the mode table.
    pub async fn permit(&self, question: Question, lasting: Option<(&str, &str)>) -> Result<(), ToolError> {
        let folder = self.grant.folders.first().unwrap_or(&self.dir);
        let covers = lasting.map(|(kind, subject)| Cover::new(folder, kind, subject));
        self.files.permit(question, covers.into_iter().collect()).await
    }

    /// Applies the mode table to an action, and asks if it says so. A lasting choice covers `(kind, subject)`.
    pub async fn authorize(
        &self,
        need: Need,
        action: Action,
        cautions: Vec<Caution>,
        lasting: (&str, &str),
    ) -> Result<(), ToolError> {
        let lasting = match self.files.verdict(need, &cautions)? {
            Verdict::Allowed => return Ok(()),
            verdict => (verdict == Verdict::Ask).then_some(lasting),
        };
        self.permit(Question { action, cautions, lasting: lasting.is_some() }, lasting).await?;
        // The mode may have been tightened while the prompt was open.
        self.files.verdict(need, &[]).map(drop)
    }

    /// Long output goes to a file in the own directory, and its start comes back with that file's path.
    pub async fn bounded(&self, text: String) -> String {
        if text.len() <= RESULT_BYTES {
            return text;
        }
        let (head, size) = (text::head(&text, RESULT_BYTES / 2).to_owned(), disk::size(text.len() as u64));
        match self.keep(text).await {
            Ok(path) => {
                format!("{head}\n[That was the start of {size}. read_file gives all of it: {}]", path.display())
            }
            Err(error) => format!("{head}\n[That was the start of {size}. The rest could not be saved: {error}]"),
        }
    }

    /// Saves a tool's output in the own directory, under a name that depends only on its content.
    pub async fn keep(&self, text: String) -> Result<PathBuf, ToolError> {
        let dir = self.dir.clone();
        blocking(move || {
            let path = dir.join(format!("output-{}.txt", &blake3::hash(text.as_bytes()).to_hex()[..8]));
            disk::make_folders(&dir)?;
            disk::replace(&path, text.as_bytes(), None, None)?;
            Ok(path)
        })
        .await
    }
}
