use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use chrono::{DateTime, Local};
use futures::{FutureExt, future::BoxFuture};
use parking_lot::{Mutex, RwLock};
use retinue_ledger::{Clock, Ledger, Unfinished};
use retinue_models::{Gateway, Keys, Model};
use retinue_protocol::{Command, ConversationId, Event, Failure, Millis, TicketId, Topic, settings::Settings};
use retinue_team::Roster;
use retinue_tools::{Journal, blocking};
use serde_json::Value;
use tokio::{runtime::Handle, sync::Notify};
use tokio_util::sync::CancellationToken;

use crate::{
    Extensions, Isolation, Subscription, assistant, board::Board, commands, config, events::Events, prompts::Prompts,
    purse::Purse,
};

#[derive(Clone)]
pub struct Options {
    pub home: PathBuf,
    /// Where a conversation's own folder is made when the person has picked none.
    pub documents: PathBuf,
    pub isolation: Isolation,
    pub clock: Clock,
    pub scratch: Option<Scratch>,
}

/// Makes an engine a throwaway one, for a batch's items. It takes settings and roles from the home, keeps its
/// records elsewhere, and has no assistant.
#[derive(Clone)]
pub struct Scratch {
    pub dir: PathBuf,
    /// That of an engine which counts its calls towards the day itself.
    pub gateway: Option<Gateway>,
    pub parallel: Option<usize>,
}

impl Options {
    pub fn new(home: PathBuf, documents: PathBuf) -> Self {
        let clock = Arc::new(|| chrono::Utc::now().timestamp_millis());
        Self { home, documents, isolation: Isolation::default(), clock, scratch: None }
    }
}

/// A handle to the running engine.
#[derive(Clone)]
pub struct Engine(Arc<Core>);

impl std::ops::Deref for Engine {
    type Target = Core;

    fn deref(&self) -> &Core {
        &self.0
    }
}

pub struct Core {
    pub ledger: Ledger,
    pub journal: Journal,
    pub gateway: Gateway,
    pub roster: Roster,
    pub(crate) options: Options,
    data: PathBuf,
    pub(crate) extensions: Extensions,
    pub(crate) runtime: Handle,
    pub(crate) board: Mutex<Board>,
    /// Notified whenever work starts or ends.
    pub(crate) board_changed: Arc<Notify>,
    pub(crate) prompts: Mutex<Prompts>,
    pub(crate) purse: Purse,
    /// What the last process left, until it is resumed.
    pub(crate) unfinished: Mutex<Unfinished>,
    pub(crate) stopping: CancellationToken,
    services_started: std::sync::Once,
    settings: RwLock<Arc<Settings>>,
    settings_file: tokio::sync::Mutex<()>,
    events: Events,
}

impl Engine {
    /// Starts on the current runtime, whose thread is then the engine's. No work resumes until it is asked to.
    pub async fn start(mut options: Options, install: impl FnOnce(&mut Extensions)) -> Result<Self, Failure> {
        let mut settings = config::load(&options.home)?;
        let data = options.scratch.as_ref().map_or(&options.home, |scratch| &scratch.dir);
        let ledger = Ledger::open(data, options.clock.clone()).await?;
        let data = retinue_tools::resolve(&std::path::absolute(data)?, ".")?;
        match &options.scratch {
            None => options.home.clone_from(&data),
            Some(Scratch { gateway, parallel, .. }) => {
                ledger.give_up_durability().await?;
                settings.agents.max_parallel = parallel.unwrap_or(settings.agents.max_parallel);
                if gateway.is_some() {
                    (settings.budget.daily_tokens, settings.budget.daily_usd) = (u64::MAX, f64::MAX);
                }
            }
        }
        let journal = Journal::new(ledger.clone(), &data);
        let unfinished = ledger.recover().await?;
        journal.settle().await?;

        let gateway = options.scratch.as_ref().and_then(|scratch| scratch.gateway.clone()).unwrap_or_else(|| {
            let gateway = Gateway::new(Keys::new());
            gateway.configure(&settings.models);
            gateway
        });
        let mut extensions = Extensions::new(options.home.clone(), gateway.clone());
        commands::install(&mut extensions);
        assistant::install(&mut extensions);
        retinue_tools::file_tools().into_iter().for_each(|tool| extensions.tool(tool));
        install(&mut extensions);

        let engine = Self(Arc::new(Core {
            ledger,
            journal,
            gateway,
            roster: Roster::new(&options.home),
            options,
            data,
            extensions,
            runtime: Handle::current(),
            board: Mutex::default(),
            board_changed: Arc::default(),
            prompts: Mutex::default(),
            purse: Purse::default(),
            unfinished: Mutex::new(unfinished),
            stopping: CancellationToken::new(),
            services_started: std::sync::Once::new(),
            settings: RwLock::new(Arc::new(settings)),
            settings_file: tokio::sync::Mutex::default(),
            events: Events::default(),
        }));
        let core = Arc::downgrade(&engine.0);
        engine.ledger.observe(move |changes| {
            if let Some(core) = core.upgrade() {
                Self(core).react(changes);
            }
        });
        if engine.options.scratch.is_none() {
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            tokio::spawn(crate::rest::trim_after_work(engine.board_changed.clone()));
            let core = Arc::downgrade(&engine.0);
            engine
                .roster
                .watch(move || core.upgrade().iter().for_each(|core| core.emit(Event::Changed { topic: Topic::Team })));
        }
        Ok(engine)
    }

    pub(crate) fn start_services(&self) {
        self.services_started.call_once(|| {
            for service in &self.extensions.services {
                self.runtime.spawn(self.stopping.clone().run_until_cancelled_owned(service(self.clone())));
            }
        });
    }

    /// Starts a command at once, on the engine's thread, so commands begin in the order that they were given.
    pub fn call(&self, command: Value) -> BoxFuture<'static, Result<Value, Failure>> {
        let handler = match command.get("type").and_then(Value::as_str) {
            None => Err("A command is a JSON object with a `type`.".to_owned()),
            Some(kind) => self.extensions.handlers.get(kind).ok_or_else(|| format!("There is no `{kind}` command.")),
        };
        match handler {
            Err(problem) => std::future::ready(Err(Failure::refused(problem))).boxed(),
            Ok(handler) => {
                let running = self.runtime.spawn(handler(self.clone(), command));
                running.map(|ended| ended.unwrap_or_else(|error| Err(Failure::internal(error)))).boxed()
            }
        }
    }

    pub async fn run<C: Command>(&self, command: C) -> Result<C::Reply, Failure> {
        serde_json::from_value(self.call(command.to_wire()).await?).map_err(Failure::internal)
    }

    /// Drops all work where it stands, to resume at the next start, and releases the ledger.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.until(Board::is_empty_handed).await;
        self.ledger.close().await;
        self.events.close();
    }

    /// Sets one value in `config.toml`, or with null removes it.
    pub async fn set_setting(&self, path: Vec<String>, value: Value) -> Result<Arc<Settings>, Failure> {
        let _one_at_a_time = self.settings_file.lock().await;
        let home = self.home().to_owned();
        let settings = Arc::new(blocking(move || config::set(&home, &path, value)).await?);
        self.gateway.configure(&settings.models);
        *self.settings.write() = settings.clone();
        self.emit(Event::Changed { topic: Topic::Settings });
        self.advance(&mut self.board.lock(), Vec::new());
        Ok(settings)
    }
}

impl Core {
    pub fn subscribe(&self) -> Subscription {
        self.events.subscribe()
    }

    pub fn emit(&self, event: Event) {
        self.events.emit(event);
    }

    pub(crate) fn emit_failure(&self, conversation: &ConversationId, failure: Failure) {
        tracing::error!(%conversation, %failure);
        self.emit(Event::Error {
            code: failure.code,
            message: failure.message,
            conversation: Some(conversation.clone()),
        });
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    pub fn now(&self) -> Millis {
        self.ledger.now()
    }

    pub fn local_time(&self) -> DateTime<Local> {
        DateTime::from_timestamp_millis(self.now()).unwrap_or_default().into()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Where its records are kept.
    pub fn home(&self) -> &Path {
        &self.data
    }

    pub fn ticket_dir(&self, ticket: &TicketId) -> PathBuf {
        self.home().join("tickets").join(ticket.as_str())
    }

    pub fn conversation_dir(&self, conversation: &ConversationId) -> PathBuf {
        self.home().join("conversations").join(conversation.as_str())
    }

    /// The environment's model wins, then the person's choice for a role, then the role's own, then the default.
    pub fn model_for(&self, who: &str) -> Result<Model, Failure> {
        self.gateway.model_for(who, self.roster.snapshot().member(who).and_then(|role| role.model.as_ref()))
    }
}
