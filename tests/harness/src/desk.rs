use std::{sync::Arc, time::Instant};

use parking_lot::Mutex;
use retinue_engine::{Engine, Extensions, Isolation, Options, Subscription};
use retinue_protocol::{
    ConversationId, Event, Millis, Mode,
    chat::{NewConversation, Resume, SendMessage, Settle},
    prompts::{Answer, Choice, Prompt},
    tickets::{Card, Status},
};
use retinue_testkit::{Script, ScriptedModel, Seen};

use crate::{Scratch, in_time};

/// A minute past noon UTC on 12 March 2027, so that in no zone does the day's budget start afresh during a test.
const FIRST_MOMENT: Millis = 1_804_852_860_000;

type Install = Arc<dyn Fn(&mut Extensions) + Send + Sync>;

#[derive(Clone)]
pub struct Setup {
    pub isolation: Isolation,
    pub mode: Mode,
    /// Added to `config.toml`, after the scripted model's own sections.
    pub config: String,
    pub install: Install,
    /// The time, if the test controls it. Otherwise it runs on from the same moment in every test.
    pub now: Option<Arc<Mutex<Millis>>>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            isolation: Isolation::Thread,
            mode: Mode::Ask,
            config: String::new(),
            install: Arc::new(|_| {}),
            now: None,
        }
    }
}

impl Setup {
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    pub fn config(self, config: &str) -> Self {
        Self { config: config.to_owned(), ..self }
    }

    pub fn install(self, install: impl Fn(&mut Extensions) + Send + Sync + 'static) -> Self {
        Self { install: Arc::new(install), ..self }
    }

    pub async fn start(self, script: impl Fn(&Seen) -> Script + Send + Sync + 'static) -> Desk {
        let (scratch, model) = (Scratch::default(), ScriptedModel::start(script).await);
        let config = format!(
            "[models.default]\nprovider = \"scripted\"\nmodel = \"scripted\"\n[models.providers.scripted]\nbase_url = \"{}\"\n{}",
            model.url(),
            self.patient_config()
        );
        std::fs::write(scratch.home().join("config.toml"), config).unwrap();
        let began = Instant::now();
        let engine = self.engine(&scratch, began).await;
        let new = NewConversation { folder: Some(scratch.folder()), mode: Some(self.mode) };
        let conversation = engine.run(new).await.unwrap().conversation;
        let events = engine.subscribe();
        Desk { engine, model, scratch, conversation, setup: self, began, events, seen: Vec::new(), answered: 0 }
    }

    /// Unless the test says otherwise, a slow machine never moves a foreground task to the background.
    fn patient_config(&self) -> String {
        const PATIENT: &str = "[agents]\nforeground_seconds = 600\n";
        if self.config.contains("foreground_seconds") {
            self.config.clone()
        } else if self.config.contains("[agents]") {
            self.config.replace("[agents]", PATIENT)
        } else {
            format!("{PATIENT}{}", self.config)
        }
    }

    async fn engine(&self, scratch: &Scratch, began: Instant) -> Engine {
        let mut options =
            Options { isolation: self.isolation, ..Options::new(scratch.home(), scratch.root().join("documents")) };
        options.clock = match self.now.clone() {
            Some(now) => Arc::new(move || *now.lock()),
            None => Arc::new(move || FIRST_MOMENT + began.elapsed().as_millis() as Millis),
        };
        Engine::start(options, |extensions| (self.install)(extensions)).await.unwrap()
    }
}

/// An engine with one conversation, a scripted model, and every event so far.
pub struct Desk {
    pub engine: Engine,
    pub model: ScriptedModel,
    pub scratch: Scratch,
    pub conversation: ConversationId,
    setup: Setup,
    began: Instant,
    events: Subscription,
    seen: Vec<Arc<Event>>,
    answered: usize,
}

impl Desk {
    pub async fn send(&self, text: &str) {
        let message = SendMessage { conversation: self.conversation.clone(), text: text.to_owned(), attachments: None };
        self.engine.run(message).await.unwrap();
    }

    pub async fn settle(&mut self) {
        in_time("the engine to be idle", self.engine.run(Settle { conversation: None })).await.unwrap();
    }

    /// Sends a message and waits for all that follows from it.
    pub async fn ask(&mut self, text: &str) {
        self.send(text).await;
        self.settle().await;
    }

    /// Stops the engine with its work unfinished, and starts another on the same home that resumes it.
    pub async fn restart(&mut self) {
        self.engine.stop().await;
        self.events();
        self.engine = self.setup.engine(&self.scratch, self.began).await;
        self.events = self.engine.subscribe();
        self.engine.run(Resume { one_off: None }).await.unwrap();
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.seen.extend(std::iter::from_fn(|| self.events.try_recv().ok()));
        self.seen.iter().map(|event| Event::clone(event)).collect()
    }

    /// The first event that `pick` takes, whether it has come already or not.
    pub async fn wait_for<T>(&mut self, what: &str, mut pick: impl FnMut(&Event) -> Option<T>) -> T {
        for position in 0.. {
            if position == self.seen.len() {
                self.seen.push(in_time(what, self.events.recv()).await.expect("the engine has stopped"));
            }
            if let Some(found) = pick(&self.seen[position]) {
                return found;
            }
        }
        unreachable!("events are counted without end")
    }

    /// The card of the ticket with this task, when it first has this status.
    pub async fn reaches(&mut self, task: &str, status: Status) -> Card {
        self.wait_for(&format!("{task} to be {}", status.as_str()), |event| match event {
            Event::Ticket(card) if card.task == task && card.status == status => Some(card.clone()),
            _ => None,
        })
        .await
    }

    /// Each call gives the next prompt.
    pub async fn next_prompt(&mut self) -> Prompt {
        self.answered += 1;
        let mut left = self.answered;
        self.wait_for("a prompt", |event| {
            let Event::Prompt(prompt) = event else { return None };
            left -= 1;
            (left == 0).then(|| prompt.clone())
        })
        .await
    }

    pub async fn answer_next(&mut self, choice: Choice) -> Prompt {
        let prompt = self.next_prompt().await;
        self.engine.run(Answer { prompt: prompt.prompt.clone(), choice }).await.unwrap();
        prompt
    }

    pub fn replies(&mut self) -> Vec<String> {
        self.events()
            .into_iter()
            .filter_map(|event| if let Event::Reply(line) = event { Some(line.text) } else { None })
            .collect()
    }

    /// Each change of status so far, as task and status.
    pub fn history(&mut self) -> Vec<(String, Status)> {
        let change = |event| if let Event::Ticket(card) = event { Some((card.task, card.status)) } else { None };
        self.events().into_iter().filter_map(change).collect()
    }

    pub fn statuses(&mut self, task: &str) -> Vec<Status> {
        self.history().into_iter().filter(|(its, _)| its == task).map(|(_, status)| status).collect()
    }

    /// The ticket with this task, as the ledger has it.
    pub async fn card(&self, task: &str) -> Card {
        let tickets = self.engine.ledger.reader().all_tickets().await.unwrap();
        tickets
            .iter()
            .rfind(|ticket| ticket.task == task)
            .unwrap_or_else(|| panic!("no ticket has the task {task}"))
            .card()
    }

    pub fn assistant_requests(&self) -> Vec<Seen> {
        self.model.requests().into_iter().filter(Seen::is_assistant).collect()
    }

    pub fn requests_for(&self, task: &str) -> Vec<Seen> {
        self.model.requests().into_iter().filter(|seen| !seen.is_assistant() && crate::task_of(seen) == task).collect()
    }
}
