//! Prompts that are open. Each ends once: answered, unanswered or cancelled.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
    time::Duration,
};

use retinue_protocol::{
    ConversationId, Event, Failure, PlanId, PromptId, TicketId,
    prompts::{Choice, Outcome, Prompt, Question},
};
use tokio::sync::oneshot;

use crate::Engine;

#[derive(Default)]
pub(crate) struct Prompts {
    open: HashMap<PromptId, (Prompt, oneshot::Sender<Outcome>)>,
    /// Where nobody is there to answer. `None` stands for every conversation.
    unattended: HashSet<Option<ConversationId>>,
    asking_for_plans: HashMap<PlanId, Weak<tokio::sync::Mutex<()>>>,
}

impl Prompts {
    /// Writers of one plan that start together take turns here, so that only the first has to ask.
    pub fn turn_to_ask(&mut self, plan: &PlanId) -> Arc<tokio::sync::Mutex<()>> {
        self.asking_for_plans.retain(|_, turn| turn.strong_count() > 0);
        let turn = self.asking_for_plans.get(plan).and_then(Weak::upgrade).unwrap_or_default();
        self.asking_for_plans.insert(plan.clone(), Arc::downgrade(&turn));
        turn
    }

    pub fn list(&self) -> Vec<Prompt> {
        let mut prompts: Vec<Prompt> = self.open.values().map(|(prompt, _)| prompt.clone()).collect();
        prompts.sort_by_key(|prompt| prompt.asked_at);
        prompts
    }
}

/// Closes the prompt if whoever asked is dropped, as on abort.
struct Asking<'a>(&'a Engine, PromptId);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.close_prompt(&self.1, Outcome::Cancelled);
    }
}

impl Engine {
    /// Puts a question to the person. With no answer in time, the outcome is `Unanswered`.
    pub async fn ask(&self, conversation: &ConversationId, ticket: Option<&TicketId>, question: Question) -> Outcome {
        let timeout = Duration::from_secs_f64(self.settings().permissions.timeout_seconds);
        let (asking, asked_at) = (Asking(self, PromptId::random()), self.now());
        let prompt = Prompt {
            prompt: asking.1.clone(),
            conversation: conversation.clone(),
            ticket: ticket.cloned(),
            question,
            asked_at,
            expires_at: asked_at + timeout.as_millis() as i64,
        };
        let (sender, mut outcome) = oneshot::channel();
        let attended = {
            let mut prompts = self.prompts.lock();
            prompts.open.insert(asking.1.clone(), (prompt.clone(), sender));
            self.emit(Event::Prompt(prompt));
            !prompts.unattended.contains(&None) && !prompts.unattended.contains(&Some(conversation.clone()))
        };
        if attended && let Ok(outcome) = tokio::time::timeout(timeout, &mut outcome).await {
            return outcome.unwrap_or(Outcome::Cancelled);
        }
        // An answer may have come at the last moment. Whichever closed the prompt first stands.
        self.close_prompt(&asking.1, Outcome::Unanswered);
        outcome.await.unwrap_or(Outcome::Cancelled)
    }

    pub(crate) fn answer_prompt(&self, prompt: &PromptId, choice: Choice) -> Result<(), Failure> {
        let was_open = self.close_prompt(prompt, Outcome::Answered(choice));
        was_open.then_some(()).ok_or_else(|| Failure::refused("That question is no longer open, so nothing was done."))
    }

    pub(crate) fn leave_unattended(&self, conversation: Option<ConversationId>) {
        let open = {
            let mut prompts = self.prompts.lock();
            prompts.unattended.insert(conversation.clone());
            prompts.list()
        };
        for prompt in open.iter().filter(|prompt| conversation.as_ref().is_none_or(|id| *id == prompt.conversation)) {
            self.close_prompt(&prompt.prompt, Outcome::Unanswered);
        }
    }

    /// A client that left has come back to this conversation, or another has opened it.
    pub(crate) fn attend(&self, conversation: &ConversationId) {
        self.prompts.lock().unattended.remove(&Some(conversation.clone()));
    }

    fn close_prompt(&self, id: &PromptId, mut outcome: Outcome) -> bool {
        let mut prompts = self.prompts.lock();
        let Some((prompt, sender)) = prompts.open.remove(id) else { return false };
        if !prompt.question.lasting && matches!(outcome, Outcome::Answered(Choice::Ticket | Choice::Always)) {
            outcome = Outcome::Answered(Choice::Once);
        }
        self.emit(Event::PromptClosed { prompt: prompt.prompt, conversation: prompt.conversation, outcome });
        _ = sender.send(outcome);
        true
    }
}
