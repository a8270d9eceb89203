//! Doing items. Each is an ordinary ticket of a throwaway engine, in a folder that holds only its own inputs.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use parking_lot::Mutex;
use retinue_batch::{Crew, File, Item, MOST_ITEM_BYTES, Made, Name, Outcome, Queue, Round, Terms, Verdict};
use retinue_engine::{Engine, Extensions, Options, Scratch, ToolSource, blocking, tagged};
use retinue_ledger::{Budget, ConversationRecord, NewPlan, NewTicket, Ticket};
use retinue_protocol::{
    ConversationId, Failure, FailureCode, Mode, Scope,
    chat::{DeleteConversation, Settle},
    message::ToolSpec,
    prompts::LeaveUnattended,
    tickets::{AbortAll, Pause, Status},
};
use retinue_tools::{Context, Effect, Tool, ToolError, disk, parse};
use serde_json::json;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const MOST_NOTE_CHARACTERS: usize = 300;
const MOST_REPORT_CHARACTERS: usize = 20_000;

pub struct WorkerOptions {
    pub queue: String,
    /// No batch gets more than this, whatever the queue says.
    pub mode: Mode,
    pub parallel: Option<usize>,
}

/// `retinue worker`: works on every batch in a queue until `stop`, with this machine's own model and daily budget.
pub async fn work(
    options: Options,
    worker: WorkerOptions,
    ready: impl FnOnce(),
    stop: CancellationToken,
) -> Result<(), Failure> {
    let crew = ItemCrew::start(options, None, &std::env::temp_dir(), worker.mode, worker.parallel).await?;
    let keys = crew.engine.gateway.keys();
    let queue = super::connect(keys, &super::without_password(keys, &worker.queue).await?).await?;
    crew.engine.model_for("task")?;
    _ = crew.notes.queue.set(queue);
    ready();
    crew.serve(None, stop).await
}

pub(super) struct ItemCrew {
    engine: Engine,
    mode: Mode,
    notes: Arc<Notes>,
    tidying: TaskTracker,
    /// Removed last, when the engine has let go of it.
    root: tempfile::TempDir,
}

impl ItemCrew {
    /// For the engine that owns the batch: it shares that engine's models, and leaves the day's budget to it.
    pub async fn beside(owner: &Engine, queue: Queue, dir: &Path) -> Result<Self, Failure> {
        let crew = Self::start(owner.options().clone(), Some(owner), dir, Mode::Auto, None).await?;
        _ = crew.notes.queue.set(queue);
        Ok(crew)
    }

    async fn start(
        options: Options,
        owner: Option<&Engine>,
        dir: &Path,
        mode: Mode,
        parallel: Option<usize>,
    ) -> Result<Self, Failure> {
        let (root, notes) =
            (tempfile::Builder::new().prefix("retinue-items-").tempdir_in(dir)?, Arc::<Notes>::default());
        let gateway = owner.map(|owner| owner.gateway.clone());
        let scratch = Some(Scratch { dir: root.path().join("engine"), gateway, parallel });
        let install = |extensions: &mut Extensions| {
            if owner.is_none() {
                crate::builtin::install(extensions);
            }
            crate::CRAFTS.iter().for_each(|install| install(extensions));
            extensions.tool_source(NoteTool(notes.clone()));
        };
        let engine = Engine::start(Options { scratch, ..options }, install).await?;
        engine.run(LeaveUnattended { conversation: None }).await?;
        Ok(Self { engine, mode, notes, tidying: TaskTracker::new(), root })
    }

    pub async fn serve(self, only: Option<String>, stop: CancellationToken) -> Result<(), Failure> {
        let (queue, parallel) = (self.notes.queue().clone(), self.engine.settings().agents.max_parallel);
        let crew = Arc::new(self);
        let result = retinue_batch::serve(queue, crew.clone(), parallel, only, stop).await;
        crew.tidying.close();
        crew.tidying.wait().await;
        crew.engine.stop().await;
        result
    }

    async fn run(
        &self,
        id: &ConversationId,
        folder: &Path,
        round: &Round,
        item: &Item,
        stop: CancellationToken,
    ) -> Result<Ticket, Failure> {
        let (engine, terms) = (&self.engine, &round.terms);
        let mut task = item.task.clone();
        let notes = self.notes.queue().notes(&round.batch).await.unwrap_or_default();
        if !notes.is_empty() {
            task += &format!(
                "\n\nNotes from those working on the other items:\n{}",
                tagged("notice", &[], &notes.join("\n"))
            );
        }
        // Nobody is here to ask, and the folder is the item's own copy, so `ask` means that changes are allowed.
        let mode = match terms.mode.min(self.mode) {
            Mode::Ask => Mode::Edits,
            other => other,
        };
        let record = ConversationRecord::new(id.clone(), vec![folder.to_owned()], mode);
        let record = ConversationRecord { request: terms.request.clone(), saw_files: true, ..record };
        let ticket =
            NewTicket::new(terms.role.clone(), task, if terms.read_only { Scope::Advise } else { Scope::Change });
        let tickets = vec![NewTicket { budget: Some(Budget { tokens: item.tokens, usd: item.usd }), ..ticket }];
        let person = engine.ledger.person();
        let plan = NewPlan { call_key: String::new(), tickets };
        let (_, plan) = tokio::try_join!(person.start_conversation(record), person.open_plan(id.clone(), plan))?;
        let settled = || engine.run(Settle { conversation: Some(id.clone()) });
        if stop.run_until_cancelled(settled()).await.is_none() {
            engine.run(AbortAll { conversation: Some(id.clone()) }).await?;
            settled().await?;
            // The record of a call that was cut short is committed before this is.
            engine.ledger.assistant(id.clone()).conversation().await?;
        }
        Ok(engine.ledger.reader().ticket(&plan.tickets[0]).await?)
    }
}

#[async_trait]
impl Crew for ItemCrew {
    fn accepts(&self, terms: &Terms) -> bool {
        let knows_role = terms.role.as_ref().is_none_or(|role| self.engine.roster.snapshot().role(role).is_some());
        knows_role && (terms.read_only || self.mode > Mode::ReadOnly)
    }

    async fn work(&self, round: &Round, item: Item, stop: CancellationToken) -> Result<Outcome, Failure> {
        let (id, item) = (ConversationId::random(), Arc::new(item));
        let (root, name, given) = (self.root.path().to_owned(), id.to_string(), item.clone());
        let folder = blocking(move || lay_out(&retinue_tools::resolve(&root, &name)?, &given.inputs)).await?;
        self.notes.batches.lock().insert(id.clone(), round.batch.clone());
        let ticket = self.run(&id, &folder, round, &item, stop).await;
        self.notes.batches.lock().remove(&id);
        let (ticket, calls) = (ticket?, self.engine.ledger.reader().spending(&id).await?);
        let verdict = match verdict(&ticket)? {
            Some(verdict) => verdict,
            None => {
                let (folder, own_dir, item) = (folder.clone(), self.engine.ticket_dir(&ticket.id), item.clone());
                let made = blocking(move || gather(&folder, &own_dir, &ticket, &item.inputs)).await;
                made.map_or_else(
                    |error| Verdict::Failed { why: error.to_string(), worth_retrying: false },
                    Verdict::Done,
                )
            }
        };
        let engine = self.engine.clone();
        self.tidying.spawn(async move {
            _ = engine.run(DeleteConversation { conversation: id }).await;
            blocking(move || std::fs::remove_dir_all(folder)).await
        });
        Ok(Outcome { number: item.number, verdict, calls })
    }
}

/// `None` if the item is done. An error is this worker's, and would meet any other item too.
fn verdict(ticket: &Ticket) -> Result<Option<Verdict>, Failure> {
    let failed = |why: &str, worth_retrying| Ok(Some(Verdict::Failed { why: why.to_owned(), worth_retrying }));
    let report = ticket.report.as_deref().unwrap_or_default();
    match (ticket.status, ticket.pause, &ticket.failure) {
        (Status::Done, ..) => Ok(None),
        (Status::Aborted, ..) => Ok(Some(Verdict::Dropped)),
        (_, Some(Pause::DailyBudget), _) => {
            Err(Failure::new(FailureCode::Budget, "This worker has used up its daily budget."))
        }
        (_, Some(Pause::TicketBudget), _) => failed("It used up its share of the budget.", false),
        (_, Some(Pause::Unanswered), _) => failed("It needed a permission that a batch's worker does not have.", false),
        (_, Some(pause), _) => failed(report, pause == Pause::Stall),
        (.., Some(failure)) => match failure.code {
            FailureCode::NoModel | FailureCode::BadKey | FailureCode::OutOfCredit | FailureCode::DiskFull => {
                Err(failure.clone())
            }
            code => failed(&failure.message, code != FailureCode::ContextOverflow),
        },
        _ => failed(report, false),
    }
}

fn lay_out(folder: &Path, inputs: &[File]) -> io::Result<PathBuf> {
    std::fs::create_dir(folder)?;
    for File { name, content } in inputs {
        let path = folder.join(name.as_str());
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, content)?;
    }
    Ok(folder.to_owned())
}

fn gather(folder: &Path, own_dir: &Path, ticket: &Ticket, inputs: &[File]) -> io::Result<Made> {
    let mut left = MOST_ITEM_BYTES;
    let mut read = |path: &Path, base: &Path| {
        let name = Name::of(path, base).ok_or_else(|| io::Error::other("The name of one of its files is not text."))?;
        let content = disk::read(path, left)?;
        left -= content.len() as u64;
        io::Result::Ok(File { name, content })
    };
    let mut made = Made {
        report: ticket.report.iter().flat_map(|text| text.chars()).take(MOST_REPORT_CHARACTERS).collect(),
        ..Made::default()
    };
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            made.files.extend(Some(read(entry.path(), folder)?).filter(|file| !inputs.contains(file)));
        }
    }
    made.removed =
        inputs.iter().map(|file| file.name.clone()).filter(|name| !folder.join(name.as_str()).exists()).collect();
    for path in ticket.files.iter().filter(|path| path.starts_with(own_dir) && path.is_file()) {
        made.kept.push(read(path, own_dir)?);
    }
    Ok(made)
}

/// Messages between those who work on one batch.
#[derive(Default)]
struct Notes {
    queue: OnceLock<Queue>,
    batches: Mutex<HashMap<ConversationId, String>>,
}

impl Notes {
    fn queue(&self) -> &Queue {
        self.queue.get().expect("a crew has its queue before it works")
    }
}

#[derive(Clone)]
struct NoteTool(Arc<Notes>);

#[async_trait]
impl ToolSource for NoteTool {
    async fn tools(&self, _: &Context) -> Vec<Arc<dyn Tool>> {
        vec![Arc::new(self.clone())]
    }
}

#[async_trait]
impl Tool for NoteTool {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "batch_note",
            "Yours is one of many like items. Leave the others a short note, such as a term that you settled, and read theirs.",
            json!({"type": "object", "properties": {"text": {"type": "string"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(serde::Deserialize)]
        struct Arguments {
            text: Option<String>,
        }
        let (queue, batch) = (self.0.queue(), self.0.batches.lock().get(&cx.conversation).cloned().unwrap_or_default());
        if let Some(text) = parse::<Arguments>(arguments)?.text.filter(|text| !text.trim().is_empty()) {
            if text.chars().count() > MOST_NOTE_CHARACTERS {
                return Err(ToolError::Failed(format!("A note has at most {MOST_NOTE_CHARACTERS} characters.")));
            }
            let at = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
            queue.add_note(&batch, at, text.trim()).await.map_err(Failure::from)?;
        }
        Ok(format!("The notes so far:\n{}", queue.notes(&batch).await.map_err(Failure::from)?.join("\n")))
    }
}
