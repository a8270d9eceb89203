//! Where features plug in. The engine knows none of them by name.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use retinue_agent::Halt;
use retinue_ledger::{ConversationRecord, Ending, Job, Ticket};
use retinue_models::Gateway;
use retinue_protocol::{
    Command, Failure,
    message::{Message, ToolSpec},
};
use retinue_tools::{Context, Effect, Tool, ToolError};
use serde_json::Value;

use crate::{Attempt, Engine};

/// Tools that every sub-agent gets and that are known only at run time.
#[async_trait]
pub trait ToolSource: Send + Sync {
    async fn tools(&self, cx: &Context) -> Vec<Arc<dyn Tool>>;
}

/// What one of the assistant's tools is called with.
pub struct TurnCall {
    pub engine: Engine,
    pub conversation: Arc<ConversationRecord>,
    /// The line of the person's latest message in this turn, if they sent one.
    pub source: Option<i64>,
    pub cx: Context,
}

/// A tool of the assistant's own. Sub-agents draw from another list, so no role file or model can reach these.
#[async_trait]
pub trait AssistantTool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    fn effect(&self) -> Effect;

    /// By default, only where the owner alone speaks.
    fn is_offered(&self, conversation: &ConversationRecord) -> bool {
        !conversation.limits.outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError>;
}

/// Adds to what the assistant is told with each message of the person's, after the cached prefix.
/// It is never asked in an outside conversation.
#[async_trait]
pub trait Briefing: Send + Sync {
    /// `context` is what she already has before her.
    async fn text(
        &self,
        engine: &Engine,
        conversation: &ConversationRecord,
        message: &str,
        context: &[Arc<Message>],
    ) -> Result<String, Failure>;
}

/// Steps around a sub-agent's attempt.
#[async_trait]
pub trait AttemptHook: Send + Sync {
    fn applies(&self, _: &ConversationRecord) -> bool {
        true
    }

    /// Tools for this attempt, whatever its role.
    fn tools(&self, _: &Attempt) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// May return a note for the brief.
    async fn before_attempt(
        &self,
        engine: &Engine,
        ticket: &Ticket,
        cx: &mut Context,
    ) -> Result<Option<String>, ToolError>;

    /// Runs before the ticket counts as done, and again if a crash came in between. May return a note for the report.
    async fn before_done(&self, engine: &Engine, ticket: &Ticket, cx: &Context) -> Result<Option<String>, ToolError>;
}

#[async_trait]
pub trait Auditor: Send + Sync {
    /// Sees each result that a researcher gets, and returns what the researcher is shown.
    async fn saw(&self, cx: &Context, tool: &str, arguments: &str, result: String) -> Result<String, ToolError>;

    /// What code finds in a report's citations, as Markdown.
    async fn check(&self, researcher_dir: &Path, report: &str) -> String;

    /// The reviewer's only tools besides `report`.
    fn tools(&self, researcher_dir: &Path) -> Vec<Arc<dyn Tool>>;

    /// Figures and links in the assistant's reply that no source contains.
    fn unverified(&self, reply: &str, sources: &[&str]) -> Vec<String>;
}

/// Carries out the tickets that have a [`Job`] of its kind. It is dropped on abort, and run again after a crash.
#[async_trait]
pub trait Runner: Send + Sync {
    async fn run(&self, attempt: &Attempt, job: &Job) -> Result<Ending, Halt>;
}

type Handler = Box<dyn Fn(Engine, Value) -> BoxFuture<'static, Result<Value, Failure>> + Send + Sync>;
type Service = Box<dyn Fn(Engine) -> BoxFuture<'static, ()> + Send + Sync>;

pub struct Extensions {
    pub home: PathBuf,
    pub gateway: Gateway,
    pub(crate) tools: HashMap<String, Arc<dyn Tool>>,
    pub(crate) tool_sources: Vec<Box<dyn ToolSource>>,
    pub(crate) assistant_tools: Vec<Arc<dyn AssistantTool>>,
    pub(crate) briefings: Vec<Box<dyn Briefing>>,
    pub(crate) hooks: Vec<Box<dyn AttemptHook>>,
    pub(crate) auditor: Option<Box<dyn Auditor>>,
    pub(crate) runners: HashMap<&'static str, Box<dyn Runner>>,
    pub(crate) handlers: HashMap<&'static str, Handler>,
    pub(crate) services: Vec<Service>,
}

impl Extensions {
    pub(crate) fn new(home: PathBuf, gateway: Gateway) -> Self {
        let (tools, tool_sources, assistant_tools, briefings, hooks, auditor, runners, handlers, services) =
            Default::default();
        Self {
            home,
            gateway,
            tools,
            tool_sources,
            assistant_tools,
            briefings,
            hooks,
            auditor,
            runners,
            handlers,
            services,
        }
    }

    /// A sub-agent tool, for the roles that name it.
    pub fn tool(&mut self, tool: Arc<dyn Tool>) {
        self.tools.insert(tool.spec().name, tool);
    }

    pub fn tool_source(&mut self, source: impl ToolSource + 'static) {
        self.tool_sources.push(Box::new(source));
    }

    pub fn assistant_tool(&mut self, tool: impl AssistantTool + 'static) {
        self.assistant_tools.push(Arc::new(tool));
    }

    /// Gives the assistant a plain tool. Her context has no ticket and can change nothing.
    pub fn lend_to_assistant(&mut self, tool: Arc<dyn Tool>) {
        self.assistant_tool(Lent(tool));
    }

    pub fn briefing(&mut self, briefing: impl Briefing + 'static) {
        self.briefings.push(Box::new(briefing));
    }

    pub fn hook(&mut self, hook: impl AttemptHook + 'static) {
        self.hooks.push(Box::new(hook));
    }

    pub fn auditor(&mut self, auditor: impl Auditor + 'static) {
        self.auditor = Some(Box::new(auditor));
    }

    pub fn runner(&mut self, kind: &'static str, runner: impl Runner + 'static) {
        self.runners.insert(kind, Box::new(runner));
    }

    /// A task that starts when the window or `serve` resumes work, and ends with the engine.
    pub fn service<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        service: impl Fn(Engine) -> F + Send + Sync + 'static,
    ) {
        self.services.push(Box::new(move |engine| service(engine).boxed()));
    }

    pub fn command<C: Command, F>(&mut self, handle: impl Fn(Engine, C) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<C::Reply, Failure>> + Send + 'static,
    {
        let handler = move |engine, command| match serde_json::from_value::<C>(command) {
            Ok(command) => {
                handle(engine, command).map(|reply| serde_json::to_value(reply?).map_err(Failure::internal)).boxed()
            }
            Err(error) => {
                std::future::ready(Err(Failure::refused(format!("Bad `{}` command: {error}.", C::TYPE)))).boxed()
            }
        };
        assert!(self.handlers.insert(C::TYPE, Box::new(handler)).is_none(), "{} has two handlers", C::TYPE);
    }
}

struct Lent(Arc<dyn Tool>);

#[async_trait]
impl AssistantTool for Lent {
    fn spec(&self) -> ToolSpec {
        self.0.spec()
    }

    fn effect(&self) -> Effect {
        self.0.effect()
    }

    fn is_offered(&self, _: &ConversationRecord) -> bool {
        true
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        self.0.run(&call.cx, arguments).await
    }
}
