//! A sub-agent's seat in the agent loop.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use retinue_agent::{Act, Halt, Outcome, Seat, Transcript, UNKNOWN_OUTCOME};
use retinue_ledger::{Ending, Report, Sender};
use retinue_models::{Model, ModelInfo, Reply, Request};
use retinue_protocol::{
    Failure, FailureCode,
    message::{Entry, Finish, Message, Prefix, ToolCall},
    tickets::Pause,
};
use retinue_tools::{Effect, ToolError};

use super::{
    Attempt, audit, brief,
    report::{self, Reported},
    toolbox::{self, Toolbox, step_of},
};
use crate::{DEVELOPER, small};

/// Takes the place of a kept call's id while Ask again runs it, so that a crash does not run it a second time.
const STARTED_AGAIN: &str = "started again";

struct SubAgent<'a> {
    attempt: &'a Attempt,
    model: Model,
    tools: Toolbox,
    brief: String,
    streamed: Arc<Mutex<String>>,
    /// The error of a change in the latest reply, which the model has not seen yet.
    unseen_error: Mutex<Option<String>>,
}

/// Runs the sub-agent until it has nothing more to do, and says truthfully how that was.
pub(super) async fn work(attempt: &Attempt, transcript: &mut Transcript, notes: &[String]) -> Result<Ending, Halt> {
    let (cast, ticket) = (attempt.engine.roster.snapshot(), &attempt.ticket);
    let model = attempt.engine.model_for(&attempt.meter.account.who)?;
    let (role, tools, brief) = match audit::assignment(attempt) {
        Some((tools, brief)) => (Some(cast.reviewer()), tools, brief),
        None => {
            let role = ticket.role.as_deref().and_then(|id| cast.role(id));
            let brief = if model.info().small { brief::short(attempt) } else { brief::brief(attempt, notes) };
            (role, Toolbox::for_role(attempt, role.map(|role| &**role)).await, brief)
        }
    };
    let role = role.map(|role| &**role);
    if ticket.has_waking_mail() && transcript.is_concluding(|call| call.name == report::NAME) {
        transcript.close("Not accepted: the message below came first.");
    }
    if !ticket.mail.iter().any(|mail| mail.from == Sender::Continue) && ticket.has_waking_mail() {
        // The person woke it with words and not with Ask again, so those now say what is wanted.
        attempt.noted.lock().unanswered.clear();
    }
    transcript.offer_prefix(match model.info().small {
        true => small::worker_prefix(role, tools.specs()),
        false => Prefix { system: brief::system(role), tools: tools.specs() },
    });
    if transcript.messages().is_empty() {
        transcript.push(Entry::Input { message: Message::user(&brief) });
    }

    let agent = SubAgent { attempt, model, tools, brief, streamed: Arc::default(), unseen_error: Mutex::default() };
    let ending = loop {
        let ending = match retinue_agent::run(&agent, transcript).await? {
            Outcome::Ended(ending) => break ending,
            Outcome::Spoke { text, finish } => ending_of(text, finish, transcript, &attempt.noted.lock().so_far),
        };
        if agent.hands_over() {
            agent.save(transcript).await?;
        }
        match agent.hand_over(ending, format!("{}.end", transcript.position())).await {
            Ok(ending) => break ending,
            Err(ToolError::Failed(why)) => transcript.push(Entry::Input { message: Message::user(why) }),
            Err(error) => {
                if let ToolError::Pause(_, why) = &error {
                    transcript.push(Entry::Input { message: Message::user(why) });
                }
                return Err(toolbox::halt(error));
            }
        }
    };
    if !attempt.noted.lock().unanswered.is_empty()
        && let Ending::Done(report) | Ending::Failed(_, report) | Ending::Waiting(_, report) = ending
    {
        return Ok(Ending::Waiting(Pause::Unanswered, report));
    }
    Ok(ending)
}

/// What a reply with no call means.
fn ending_of(text: String, finish: Finish, transcript: &Transcript, so_far: &str) -> Ending {
    let failure = |code, message| Some(Failure::new(code, message));
    let report = Report { text, files: Vec::new() };
    match finish {
        Finish::Length => {
            Ending::Failed(failure(FailureCode::CutOff, "The model's reply was cut off at its length limit."), report)
        }
        Finish::Refused => Ending::Failed(failure(FailureCode::Provider, "The model refused this task."), report),
        Finish::Complete if transcript.previous_call().is_some_and(report::is_progress) => {
            Ending::Waiting(Pause::Progress, Report { text: so_far.to_owned(), ..report })
        }
        Finish::Complete if report.text.trim().is_empty() => {
            Ending::Failed(failure(FailureCode::Provider, "The model gave an empty reply."), report)
        }
        Finish::Complete => Ending::Done(report),
    }
}

impl SubAgent<'_> {
    /// Whether a merge or an audit follows its report. Those may take long, and a crash must not cost the reply.
    fn hands_over(&self) -> bool {
        let ticket = &self.attempt.ticket;
        matches!(ticket.role.as_deref(), Some(DEVELOPER | audit::RESEARCHER))
    }

    /// Runs what must succeed before the work counts as done. `Failed` is something that the agent can mend.
    async fn hand_over(&self, ending: Ending, key: String) -> Result<Ending, ToolError> {
        let Attempt { engine, ticket, cx, noted, .. } = self.attempt;
        let held_up = !noted.lock().unanswered.is_empty();
        let mut report = match ending {
            Ending::Done(report) if !held_up => report,
            other => return Ok(other),
        };
        if let Some(error) = self.unseen_error.lock().take() {
            report.text =
                format!("It reported done before it knew that a change had failed. {error}\n\n{}", report.text);
            return Ok(Ending::Failed(None, report));
        }
        noted.lock().so_far.clone_from(&report.text);
        for (position, hook) in engine.hooks_in(&self.attempt.conversation).into_iter().enumerate() {
            let note = hook.before_done(engine, ticket, &cx.for_call(format!("{key}.{position}"))).await;
            noted.lock().resume_at_report = matches!(note, Err(ToolError::Unanswered));
            report.text.extend(note?.map(|note| format!("\n\n{note}")));
        }
        if self.hands_over() {
            // What was in a private copy is now in the person's folder.
            for file in &mut report.files {
                *file = cx.files.existing(&file.to_string_lossy()).await?;
            }
        }
        Ok(Ending::Done(report))
    }

    async fn run_tool(&self, call: &ToolCall, key: String) -> Result<String, ToolError> {
        let Attempt { engine, ticket, cx, noted, .. } = self.attempt;
        let tool = self.tools.get(&call.name).ok_or_else(|| ToolError::Failed(self.tools.refusal(&call.name)))?;
        engine.show_step(&ticket.id, Some(step_of(call)));
        let cx = cx.for_call(key);
        let mut result = tool.run(&cx, &call.arguments).await;
        {
            let unanswered = &mut noted.lock().unanswered;
            unanswered.retain(|kept| (&kept.name, &kept.arguments) != (&call.name, &call.arguments));
            unanswered.extend(matches!(result, Err(ToolError::Unanswered)).then(|| call.clone()));
        }
        if let Some(auditor) = audit::auditor_of(self.attempt) {
            result = auditor.saw(&cx, &call.name, &call.arguments, result?).await;
        }
        result
    }

    /// Ask again: the kept calls run once more as they were, with no model call in between.
    async fn ask_again(&self, position: i64) -> Result<Vec<String>, Halt> {
        let kept = self.attempt.noted.lock().unanswered.clone();
        let mut outcomes = Vec::new();
        for (index, call) in kept.iter().enumerate() {
            let outcome = if call.id == STARTED_AGAIN {
                self.attempt.noted.lock().unanswered.retain(|kept| kept != call);
                UNKNOWN_OUTCOME.to_owned()
            } else {
                if self.effect(call) == Effect::Outside {
                    self.attempt
                        .noted
                        .lock()
                        .unanswered
                        .iter_mut()
                        .filter(|kept| *kept == call)
                        .for_each(|kept| kept.id = STARTED_AGAIN.into());
                    self.attempt.save(&mut Transcript::default()).await?;
                }
                match self.run_tool(call, format!("{position}.again.{index}")).await {
                    Err(error @ (ToolError::Failed(_) | ToolError::Denied)) => error.to_string(),
                    result => toolbox::bounded(&self.attempt.cx, &call.name, result.map_err(toolbox::halt)?).await,
                }
            };
            outcomes
                .push(format!("The person was asked again about your `{}` call. Its result:\n{outcome}", call.name));
        }
        Ok(outcomes)
    }
}

#[async_trait]
impl Seat for SubAgent<'_> {
    type End = Ending;

    fn model(&self) -> &ModelInfo {
        self.model.info()
    }

    fn most_turns(&self) -> u32 {
        let agents = &self.attempt.engine.settings().agents;
        if self.attempt.ticket.role.as_deref() == Some(DEVELOPER) {
            agents.max_developer_turns
        } else {
            agents.max_turns
        }
    }

    fn request(&self, transcript: &Transcript) -> Request {
        self.attempt.meter.request(transcript.prefix().clone(), transcript.messages().to_vec())
    }

    async fn save(&self, transcript: &mut Transcript) -> Result<(), Halt> {
        if transcript.has_unsaved() { self.attempt.save(transcript).await } else { Ok(()) }
    }

    async fn mail(&self, transcript: &Transcript) -> Result<Option<Message>, Halt> {
        let Attempt { engine, ticket, noted, .. } = self.attempt;
        let ticket = engine.on_board(&ticket.id).ok_or(Halt::Stopped)?;
        let unread = &ticket.mail[noted.lock().mail_read.min(ticket.mail.len())..];
        if unread.is_empty() {
            return Ok(None);
        }
        let mut texts: Vec<String> = unread.iter().map(brief::mail).collect();
        if unread.iter().any(|mail| mail.from == Sender::Continue) {
            texts.extend(self.ask_again(transcript.position()).await?);
        }
        noted.lock().mail_read = ticket.mail.len();
        Ok(Some(Message::user(texts.join("\n\n"))))
    }

    async fn think(&self, request: Request, position: i64) -> Result<Reply, Halt> {
        let (reply, receipt) = self.attempt.meter.think(&self.model, request, position, self.streamed.clone()).await?;
        self.unseen_error.lock().take();
        let mut noted = self.attempt.noted.lock();
        noted.receipts.push(receipt);
        if !reply.said.text.trim().is_empty() {
            noted.so_far.clone_from(&reply.said.text);
        }
        Ok(reply)
    }

    async fn aside(&self, system: &str, user: &str) -> Result<String, Halt> {
        Ok(self.attempt.meter.aside(&self.model, system, user).await?.0)
    }

    async fn essentials(&self) -> Result<String, Halt> {
        let ticket = self.attempt.engine.on_board(&self.attempt.ticket.id).ok_or(Halt::Stopped)?;
        let added = ticket.follow_ups.iter().map(|text| format!("\n\nThe person has since added: {text}"));
        Ok(added.fold(self.brief.clone(), |brief, follow_up| brief + &follow_up))
    }

    fn effect(&self, call: &ToolCall) -> Effect {
        let of_report = if self.hands_over() { Effect::Journaled } else { Effect::Reads };
        self.tools.get(&call.name).map_or(of_report, |tool| tool.effect())
    }

    fn goes_last(&self, call: &ToolCall) -> bool {
        call.name == report::NAME && !report::is_progress(call)
    }

    async fn act(&self, call: &ToolCall, key: String) -> Result<Act<Ending>, Halt> {
        let result = match call.name == report::NAME {
            false => self.run_tool(call, key).await,
            true => match report::read(&self.attempt.cx, &call.arguments).await {
                Ok(Reported::Ending(ending)) => match self.hand_over(ending, key).await {
                    Ok(ending) => return Ok(Act::End(ending)),
                    Err(mendable @ ToolError::Failed(_)) => Err(mendable),
                    Err(error) => return Err(toolbox::halt(error)),
                },
                Ok(Reported::Progress(text)) => {
                    let mut noted = self.attempt.noted.lock();
                    (noted.progress, noted.so_far) = (Some(text.clone()), text);
                    Ok("Noted. Go on, and end with another report.".to_owned())
                }
                Err(error) => Err(error),
            },
        };
        match result {
            Ok(text) => Ok(Act::Result(toolbox::bounded(&self.attempt.cx, &call.name, text).await)),
            Err(error @ (ToolError::Cancelled | ToolError::Pause(..))) => Err(toolbox::halt(error)),
            Err(error) => {
                if self.tools.get(&call.name).is_some_and(|tool| tool.effect() == Effect::Journaled) {
                    *self.unseen_error.lock() = Some(error.to_string());
                }
                Ok(Act::Error(error.to_string()))
            }
        }
    }
}
