//! A real ledger, journal and folder, with a scripted person at the prompts.
#![allow(dead_code, reason = "several test binaries share this file")]

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
};

use async_trait::async_trait;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use retinue_ledger::{ConversationRecord, Ledger, NewPlan, NewTicket, Worker};
use retinue_protocol::{
    ConversationId, Mode, Scope, TicketId,
    prompts::{Choice, Outcome, Question},
    settings::Settings,
};
use retinue_tools::{Context, Host, Journal, Seat, ToolError, file_tools};
use serde_json::Value;

/// Answers "once", unless the test has lined up other outcomes.
#[derive(Default)]
pub struct Person {
    pub mode: Mutex<Mode>,
    asked: Mutex<Vec<Question>>,
    outcomes: Mutex<VecDeque<Outcome>>,
    meanwhile: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Person {
    pub fn will(&self, outcome: Outcome) {
        self.outcomes.lock().push_back(outcome);
    }

    pub fn will_choose(&self, choice: Choice) {
        self.will(Outcome::Answered(choice));
    }

    pub fn forget_outcomes(&self) {
        self.outcomes.lock().clear();
    }

    /// Runs `action` while the next prompt is open.
    pub fn meanwhile(&self, action: impl FnOnce() + Send + 'static) {
        *self.meanwhile.lock() = Some(Box::new(action));
    }

    /// The questions since this was last called.
    pub fn asked(&self) -> Vec<Question> {
        std::mem::take(&mut self.asked.lock())
    }
}

#[async_trait]
impl Host for Person {
    async fn ask(&self, question: Question) -> Outcome {
        self.asked.lock().push(question);
        if let Some(action) = self.meanwhile.lock().take() {
            action();
        }
        self.outcomes.lock().pop_front().unwrap_or(Outcome::Answered(Choice::Once))
    }

    fn mode(&self) -> Mode {
        *self.mode.lock()
    }

    fn settings(&self) -> Arc<Settings> {
        Arc::default()
    }

    fn person_said(&self) -> String {
        String::new()
    }

    fn inherited_files(&self) -> bool {
        false
    }

    async fn complete(&self, _: &str, _: &str) -> Result<String, ToolError> {
        Err(ToolError::failed("This desk has no model."))
    }

    async fn paid(
        &self,
        _: &str,
        _: &str,
        _: f64,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError> {
        call.await
    }
}

pub struct Desk {
    _temporary: tempfile::TempDir,
    /// Holds `folder` and `home`, and is granted to nobody.
    pub root: PathBuf,
    pub folder: PathBuf,
    pub home: PathBuf,
    pub ledger: Ledger,
    pub journal: Journal,
    pub person: Arc<Person>,
    pub conversation: ConversationId,
    now: Arc<AtomicI64>,
}

impl Desk {
    pub async fn new(mode: Mode) -> Self {
        let desk = Self::laid_out(mode, "folder", "home").await;
        fs::create_dir(&desk.folder).unwrap();
        desk
    }

    /// The folder is not made.
    pub async fn laid_out(mode: Mode, folder: &str, home: &str) -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = retinue_tools::resolve(temporary.path(), ".").unwrap();
        let (folder, home, now) = (root.join(folder), root.join(home), Arc::new(AtomicI64::new(1 << 40)));
        let clock = now.clone();
        let ledger = Ledger::open(&home, Arc::new(move || clock.load(Ordering::Relaxed))).await.unwrap();
        let conversation = ConversationId::random();
        let record = ConversationRecord::new(conversation.clone(), vec![folder.clone()], mode);
        ledger.person().start_conversation(record).await.unwrap();
        let person = Arc::new(Person { mode: Mutex::new(mode), ..Person::default() });
        let journal = Journal::new(ledger.clone(), &home);
        Self { _temporary: temporary, root, folder, home, ledger, journal, person, conversation, now }
    }

    pub fn pass_days(&self, days: i64) {
        self.now.fetch_add(days * 24 * 60 * 60 * 1000, Ordering::Relaxed);
    }

    /// The seat of a new ticket that is working.
    pub async fn seat(&self, scope: Scope, writes: &[&str]) -> Seat {
        let mut ticket = NewTicket::new(None, "A task", scope);
        ticket.writes = writes.iter().map(|path| self.folder.join(path)).collect();
        let plan = NewPlan { call_key: TicketId::random().to_string(), tickets: vec![ticket] };
        let plan = self.ledger.person().open_plan(self.conversation.clone(), plan).await.unwrap();
        let taken = self.ledger.take(plan.tickets[0].clone()).await.unwrap();
        self.seat_of(Some(taken.worker), taken.ticket.grant().clone())
    }

    pub fn seat_of(&self, worker: Option<Worker>, grant: Arc<retinue_protocol::Grant>) -> Seat {
        let dir = match &worker {
            Some(worker) => self.home.join("tickets").join(worker.ticket().as_str()),
            None => self.home.join("conversations").join(self.conversation.as_str()),
        };
        let (conversation, host) = (self.conversation.clone(), self.person.clone());
        Seat { conversation, worker, dir, grant, host, also_reads: Vec::new(), new_files: None }
    }

    pub async fn writer(&self) -> Context {
        self.journal.context(self.seat(Scope::Change, &[]).await)
    }

    pub async fn reader(&self) -> Context {
        self.journal.context(self.seat(Scope::Advise, &[]).await)
    }

    pub async fn assistant(&self) -> Context {
        self.journal.context(self.seat_of(None, self.seat(Scope::Advise, &[]).await.grant))
    }

    /// The person saves a file in the folder.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.folder.join(path).symlink_metadata().is_ok()
    }

    pub async fn undo(&self, cx: &Context) -> Result<bool, retinue_protocol::Failure> {
        cx.files.close().await;
        self.journal.undo(cx.ticket.as_ref().unwrap(), |question| self.person.ask(question)).await
    }
}

/// Calls a file tool under a new key.
pub async fn call(cx: &Context, name: &str, arguments: Value) -> Result<String, ToolError> {
    call_as(cx, TicketId::random().as_str(), name, arguments).await
}

pub async fn call_as(cx: &Context, key: &str, name: &str, arguments: Value) -> Result<String, ToolError> {
    let tool = file_tools().into_iter().find(|tool| tool.spec().name == name).unwrap();
    tool.run(&cx.for_call(key), &arguments.to_string()).await
}

#[track_caller]
pub fn assert_fails(result: Result<String, ToolError>, words: &str) {
    match result {
        Err(ToolError::Failed(message)) if message.contains(words) => {}
        other => panic!("expected a failure with {words:?}, got {other:?}"),
    }
}

/// Every file, link and folder under `root`, with its permissions and content.
pub fn tree(root: &Path) -> BTreeMap<PathBuf, (Option<u32>, String)> {
    let entry = |entry: walkdir::DirEntry| {
        let content = match entry.file_type() {
            kind if kind.is_dir() => "folder".to_owned(),
            kind if kind.is_symlink() => format!("link to {:?}", fs::read_link(entry.path()).unwrap()),
            _ => format!("file: {}", fs::read(entry.path()).unwrap().escape_ascii()),
        };
        let mode = retinue_tools::disk::mode(&entry.path().symlink_metadata().unwrap());
        (entry.path().strip_prefix(root).unwrap().to_owned(), (mode, content))
    };
    walkdir::WalkDir::new(root).min_depth(1).into_iter().map(Result::unwrap).map(entry).collect()
}
