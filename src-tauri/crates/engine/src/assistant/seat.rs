//! The assistant's seat in the agent loop, for one turn.

use std::{convert::Infallible, sync::Arc};

use async_trait::async_trait;
use parking_lot::Mutex;
use retinue_agent::{Act, Halt, Outcome, Seat, Transcript};
use retinue_ledger::{Appended, Assistant, AssistantStep, ConversationRecord, Notice, NoticeBody, Spoken, Turn};
use retinue_models::{Model, ModelInfo, Reply, Request};
use retinue_protocol::{
    Failure, FailureCode, Scope,
    message::{Entry, Finish, Message, ToolCall},
    tickets::{Pause, Status},
};
use retinue_tools::{Effect, ToolError};

use super::{delegate, inbox, prompt, tools::status_line};
use crate::{Account, AssistantTool, Engine, Meter, TurnCall, attempt::halt, host::EngineHost, meter::Receipt};

/// How far back her own context counts as a source for a figure.
const RECENT_MESSAGES: usize = 8;

pub(super) struct Sitting {
    pub engine: Engine,
    pub handle: Assistant,
    /// As it was when the turn started.
    pub conversation: Arc<ConversationRecord>,
    meter: Meter,
    streamed: Arc<Mutex<String>>,
    noted: Mutex<Noted>,
}

/// What goes into the next commit besides transcript entries.
#[derive(Default)]
struct Noted {
    step: AssistantStep,
    receipts: Vec<Receipt>,
    turn: Turn,
    /// The person's messages in this turn that she has not yet acted on. A second must not displace the first.
    unhandled: Vec<String>,
    /// Fetched from the queue, and not yet in the transcript.
    fetched: Option<Vec<Notice>>,
    storage_error: Option<retinue_ledger::Error>,
}

struct Seated<'a> {
    sitting: &'a Sitting,
    model: Model,
    tools: Vec<Arc<dyn AssistantTool>>,
}

impl Sitting {
    pub fn new(engine: Engine, handle: Assistant, conversation: Arc<ConversationRecord>, notices: Vec<Notice>) -> Self {
        let meter = Meter { engine: engine.clone(), account: Account::of_assistant(conversation.id.clone()) };
        let turn = conversation.turn.clone().unwrap_or_default();
        let noted = Mutex::new(Noted { turn, fetched: Some(notices), ..Noted::default() });
        Self { engine, handle, conversation, meter, streamed: Arc::default(), noted }
    }

    pub async fn work(&self, transcript: &mut Transcript) -> Result<Outcome<Infallible>, Halt> {
        let offered = self.engine.extensions.assistant_tools.iter().filter(|tool| tool.is_offered(&self.conversation));
        let (tools, model): (Vec<_>, _) = (offered.cloned().collect(), self.engine.model_for("assistant")?);
        transcript.offer_prefix(prompt::prefix(&self.engine, &self.conversation, model.info(), &tools));
        retinue_agent::run(&Seated { sitting: self, model, tools }, transcript).await
    }

    /// Notes that these go into the transcript with the next commit.
    pub fn take_in(&self, notices: &[Notice]) {
        let Noted { step, turn, unhandled, .. } = &mut *self.noted.lock();
        step.notices_read.extend(notices.iter().map(|notice| notice.id));
        if let Some(line) = inbox::messages(notices).last() {
            unhandled.extend(inbox::persons_words(notices));
            step.request = Some(unhandled.join("\n\n"));
            self.engine.mark_read(&self.conversation.id, line.line);
            (turn.source, turn.has_spoken) = (Some(line.line), false);
        }
        for notice in notices {
            let Some(ticket) = notice.body.ticket() else { continue };
            if !turn.tickets.contains(ticket) {
                turn.tickets.push(ticket.clone());
            }
            if notice.wakes && matches!(notice.body, NoticeBody::Ended(_)) {
                turn.untold.push(ticket.clone());
            }
        }
    }

    pub fn take_streamed(&self) -> String {
        std::mem::take(&mut self.streamed.lock())
    }

    pub fn speak(&self, text: &str, unverified: Vec<String>) {
        let Noted { step, turn, .. } = &mut *self.noted.lock();
        step.spoken.push(Spoken { text: text.trim().to_owned(), tickets: turn.tickets.clone(), unverified });
        turn.has_spoken = true;
        turn.untold.clear();
    }

    /// Checks her figures and links against the reports that she has heard in this turn, and what she was told.
    async fn unverified(&self, reply: &str, context: &[Arc<Message>]) -> Result<Vec<String>, Halt> {
        let heard = self.noted.lock().turn.tickets.clone();
        let Some(auditor) = self.engine.extensions.auditor.as_ref().filter(|_| !heard.is_empty()) else {
            return Ok(Vec::new());
        };
        let heard: Vec<_> = heard.iter().collect();
        let tickets = self.engine.ledger.reader().tickets_beside(&self.conversation.id, &heard).await.map_err(halt)?;
        let told = context.iter().rev().take(RECENT_MESSAGES).filter_map(|message| match &**message {
            Message::User { text, .. } => Some(text.clone()),
            Message::Tool(result) => Some(result.text.clone()),
            Message::Assistant(_) => None,
        });
        let sources: Vec<String> = tickets.into_iter().filter_map(|ticket| ticket.report).chain(told).collect();
        Ok(auditor.unverified(reply, &sources.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// A result, failure or question that she left untold, or could not tell, is told by code.
    async fn tell_untold(&self) {
        let (untold, mut told) = (self.noted.lock().turn.untold.clone(), Vec::new());
        for id in untold {
            let Ok(ticket) = self.engine.ledger.reader().ticket(&id).await else { continue };
            let ticket = ticket.as_told(self.conversation.limits.outside);
            // Her own failure says as much as a task's pause on the day's budget does.
            let has_news =
                !matches!(ticket.status, Status::Queued | Status::Working) && ticket.pause != Some(Pause::DailyBudget);
            let text = ticket.failure.map(|failure| failure.message).or(ticket.report).unwrap_or_default();
            let text = crate::attempt::shorten(&text, 1_000);
            if has_news && !text.is_empty() && !told.contains(&text) {
                told.push(text);
            }
        }
        if !told.is_empty() {
            self.speak(&told.join("\n\n"), Vec::new());
        }
    }

    /// What was wrong with how the turn ended, if anything.
    pub async fn shortfall(&self, finish: Finish) -> Option<Failure> {
        self.tell_untold().await;
        let Turn { has_spoken, source, .. } = self.noted.lock().turn.clone();
        match finish {
            Finish::Length => {
                Some(Failure::new(FailureCode::CutOff, "The reply was cut off at the model's length limit."))
            }
            Finish::Refused => Some(Failure::new(FailureCode::Provider, "The model refused to answer this.")),
            Finish::Complete => {
                let work_goes_on = self.engine.board.lock().has_advancing(Some(&self.conversation.id));
                (source.is_some() && !has_spoken && !work_goes_on)
                    .then(|| Failure::new(FailureCode::Provider, "The model gave an empty reply. Try again."))
            }
        }
    }

    pub async fn end(&self, mut transcript: Transcript, failure: Option<Failure>) -> retinue_ledger::Result<()> {
        if let Some(error) = self.noted.lock().storage_error.take() {
            // The turn stays open as last committed, and goes on from there.
            return Err(error);
        }
        transcript.close("The reply was stopped before this call ended. Any tasks that it started go on.");
        // With no model to read them, messages still move to the transcript, where trying again finds them.
        let unread = self.noted.lock().fetched.take().unwrap_or_default();
        if !unread.is_empty() && failure.is_some() {
            transcript.push(Entry::Input { message: inbox::message(&self.engine, &unread, Vec::new()).await });
            transcript.close("");
            self.take_in(&unread);
        } else if unread.iter().any(|notice| notice.wakes) {
            self.engine.wake_again(&self.conversation.id);
        }
        if failure.is_some() {
            self.tell_untold().await;
        }
        self.handle.record(AssistantStep { failure, turn: None, ..self.step(&mut transcript) }).await
    }

    fn step(&self, transcript: &mut Transcript) -> AssistantStep {
        let (position, entries) = transcript.take_unsaved();
        let mut noted = self.noted.lock();
        AssistantStep {
            appended: Appended { position, entries },
            calls: noted.receipts.drain(..).filter_map(Receipt::into_record).collect(),
            turn: Some(noted.turn.clone()),
            ..std::mem::take(&mut noted.step)
        }
    }

    async fn run_tool(&self, tool: &dyn AssistantTool, arguments: &str, key: String) -> Result<String, ToolError> {
        let engine = self.engine.clone();
        let conversation = self.handle.conversation().await.map_err(Failure::from)?;
        let grant = Arc::new(conversation.grant(Scope::Advise, Vec::new()).map_err(Failure::from)?);
        let host = Arc::new(EngineHost {
            meter: self.meter.clone(),
            granted_mode: conversation.mode,
            starting_mode: conversation.mode,
            outside: conversation.limits.outside,
            person_said: conversation.request.clone(),
            inherited_files: true,
        });
        let cx = engine.journal.context(retinue_tools::Seat {
            conversation: conversation.id.clone(),
            worker: None,
            dir: engine.conversation_dir(&conversation.id),
            grant,
            host,
            also_reads: self.handle.reported_files().await.map_err(Failure::from)?,
            new_files: None,
        });
        let source = self.noted.lock().turn.source;
        let call = TurnCall { engine, conversation, source, cx: cx.for_call(key) };
        let text = tool.run(&call, arguments).await?;
        self.noted.lock().step.saw_files |= call.cx.files.has_read_persons_files();
        Ok(crate::attempt::bounded(&call.cx, &tool.spec().name, text).await)
    }
}

#[async_trait]
impl Seat for Seated<'_> {
    type End = Infallible;

    fn model(&self) -> &ModelInfo {
        self.model.info()
    }

    fn most_turns(&self) -> u32 {
        self.sitting.engine.settings().agents.max_turns
    }

    fn request(&self, transcript: &Transcript) -> Request {
        self.sitting.meter.request(transcript.prefix().clone(), transcript.messages().to_vec())
    }

    async fn save(&self, transcript: &mut Transcript) -> Result<(), Halt> {
        if !transcript.has_unsaved() {
            return Ok(());
        }
        self.sitting.handle.record(self.sitting.step(transcript)).await.map_err(|error| {
            self.sitting.noted.lock().storage_error = Some(error.clone());
            halt(error)
        })
    }

    async fn mail(&self, transcript: &Transcript) -> Result<Option<Message>, Halt> {
        let Sitting { engine, handle, conversation, noted, .. } = self.sitting;
        let first = noted.lock().fetched.clone();
        let due = engine.board.lock().desks.get(&conversation.id).is_some_and(|desk| desk.due);
        let mut notices = match first {
            Some(notices) if !due => notices,
            None if !due => return Ok(None),
            _ => {
                engine.mark_looked(&conversation.id);
                handle.notices().await.map_err(halt)?
            }
        };
        let read = noted.lock().step.notices_read.clone();
        notices.retain(|notice| !read.contains(&notice.id));
        noted.lock().fetched = Some(notices.clone()).filter(|notices| !notices.is_empty());
        if notices.is_empty() {
            return Ok(None);
        }
        let mut briefings = Vec::new();
        if let Some(words) =
            inbox::persons_words(&notices).filter(|_| !conversation.limits.outside && !self.model.info().small)
        {
            for briefing in &engine.extensions.briefings {
                briefings.push(briefing.text(engine, conversation, &words, transcript.messages()).await?);
            }
        }
        let message = inbox::message(engine, &notices, briefings).await;
        noted.lock().fetched = None;
        self.sitting.take_in(&notices);
        Ok(Some(message))
    }

    async fn think(&self, request: Request, position: i64) -> Result<Reply, Halt> {
        let (sitting, context) = (self.sitting, request.messages.clone());
        if sitting.engine.board.lock().desks.get(&sitting.conversation.id).is_some_and(|desk| desk.outdated) {
            return Err(Halt::Stopped);
        }
        let (reply, receipt) = sitting.meter.think(&self.model, request, position, sitting.streamed.clone()).await?;
        let (text, outside) = (reply.said.text.trim(), sitting.conversation.limits.outside);
        if outside && !reply.said.calls.is_empty() {
            // Each reply there notifies everyone, so what she says on the way to an answer is not one.
        } else if let Some(reason) = text.strip_prefix(prompt::PASS_OVER).filter(|_| outside) {
            let Noted { step, turn, .. } = &mut *sitting.noted.lock();
            (step.passed_over, turn.has_spoken) = (Some(reason.trim().to_owned()), true);
        } else if !text.is_empty() {
            let unverified = sitting.unverified(&reply.said.text, &context).await?;
            sitting.speak(&reply.said.text, unverified);
        }
        sitting.take_streamed();
        sitting.noted.lock().receipts.push(receipt);
        Ok(reply)
    }

    async fn aside(&self, system: &str, user: &str) -> Result<String, Halt> {
        Ok(self.sitting.meter.aside(&self.model, system, user).await?.0)
    }

    async fn essentials(&self) -> Result<String, Halt> {
        let open = self.sitting.engine.ledger.reader().open_tickets().await.map_err(halt)?;
        let own = open
            .iter()
            .filter(|ticket| ticket.conversation == self.sitting.conversation.id && ticket.reviews.is_none());
        Ok(own.map(|ticket| format!("Open task: {}\n", status_line(ticket))).collect())
    }

    fn effect(&self, call: &ToolCall) -> Effect {
        let built_in = if call.name == delegate::NAME { Effect::Journaled } else { Effect::Reads };
        self.tool(call).map_or(built_in, |tool| tool.effect())
    }

    async fn act(&self, call: &ToolCall, key: String) -> Result<Act<Infallible>, Halt> {
        let result = match self.tool(call) {
            _ if call.name == delegate::NAME => delegate::run(self.sitting, &call.arguments, key).await,
            Some(tool) => self.sitting.run_tool(tool, &call.arguments, key).await,
            None => Err(ToolError::Failed(format!(
                "Refused: `{}` is not one of your tools. If this is work on files, use delegate.",
                call.name
            ))),
        };
        if result.is_ok() && [delegate::NAME, "message_task"].contains(&&*call.name) {
            self.sitting.noted.lock().unhandled.clear();
        }
        Ok(result.map_or_else(|error| Act::Error(error.to_string()), Act::Result))
    }
}

impl Seated<'_> {
    fn tool(&self, call: &ToolCall) -> Option<&dyn AssistantTool> {
        self.tools.iter().map(|tool| &**tool).find(|tool| tool.spec().name == call.name)
    }
}
