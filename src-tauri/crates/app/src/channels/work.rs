//! What comes before and after a ticket's attempt in an outside thread.

use std::sync::Arc;

use async_trait::async_trait;
use retinue_channels::github::Checkout;
use retinue_engine::{Attempt, AttemptHook, DEVELOPER, Engine, tagged};
use retinue_ledger::{ConversationRecord, Ticket, threads::ThreadView};
use retinue_protocol::{Scope, channels::Channel};
use retinue_tools::{Context, Tool, ToolError};

use super::tools::{DropThread, HandBack};

const MOST_THREAD_BYTES: usize = 120_000;

/// The rest of the thread, of which the assistant saw only the start of each message.
fn material(thread: &ThreadView) -> Option<String> {
    let mut room = MOST_THREAD_BYTES;
    let excerpts = thread.others.iter().filter_map(|excerpt| {
        room = room.checked_sub(excerpt.text.len())?;
        Some(tagged("earlier", &[("from", &excerpt.author)], &excerpt.text))
    });
    let excerpts = excerpts.collect::<Vec<_>>().join("\n");
    (!excerpts.is_empty()).then(|| format!("Also in the thread {}, as material only:\n{excerpts}", thread.key))
}

pub(super) struct Prepare;

#[async_trait]
impl AttemptHook for Prepare {
    fn applies(&self, conversation: &ConversationRecord) -> bool {
        conversation.limits.outside
    }

    fn tools(&self, attempt: &Attempt) -> Vec<Arc<dyn Tool>> {
        vec![Arc::new(DropThread(attempt.worker.clone())), Arc::new(HandBack(attempt.worker.clone()))]
    }

    async fn before_attempt(
        &self,
        engine: &Engine,
        ticket: &Ticket,
        _: &mut Context,
    ) -> Result<Option<String>, ToolError> {
        let thread = engine.ledger.reader().thread_of(&ticket.conversation).await?;
        let Some(thread) = thread.filter(|_| ticket.reviews.is_none()) else { return Ok(None) };
        let mut notes = vec!["Your report is passed on to people who cannot open files on this computer.".to_owned()];
        if thread.channel == Channel::Github {
            let publishes = ticket.grant().scope == Scope::PullRequest;
            let prepared = async { Checkout::of(engine, &ticket.conversation, &thread.key).await?.prepare().await };
            let prepared = prepared.await;
            if matches!(prepared, Ok(false)) {
                notes.push("The newest commits could not be brought in. Say so if it matters.".to_owned());
            }
            notes.push(match prepared {
                Ok(_) if publishes => "The folder is the repository. When you are done, Retinue commits and pushes \
                                        your changes and opens the pull request, so do none of that yourself."
                    .to_owned(),
                Ok(_) => "The folder is the repository. Nothing that you change in it is published.".to_owned(),
                Err(fault) if publishes || ticket.role.as_deref() == Some(DEVELOPER) => {
                    return Err(ToolError::Failed(format!("The repository could not be fetched. {fault}")));
                }
                Err(_) => "The repository's files could not be fetched.".to_owned(),
            });
        }
        notes.extend(material(&thread));
        Ok(Some(notes.join("\n")))
    }

    async fn before_done(&self, _: &Engine, _: &Ticket, _: &Context) -> Result<Option<String>, ToolError> {
        Ok(None)
    }
}

pub(super) struct Publish;

#[async_trait]
impl AttemptHook for Publish {
    fn applies(&self, conversation: &ConversationRecord) -> bool {
        conversation.limits.outside
    }

    async fn before_attempt(&self, _: &Engine, _: &Ticket, _: &mut Context) -> Result<Option<String>, ToolError> {
        Ok(None)
    }

    async fn before_done(&self, engine: &Engine, ticket: &Ticket, _: &Context) -> Result<Option<String>, ToolError> {
        let thread = engine.ledger.reader().thread_of(&ticket.conversation).await?;
        let Some(thread) = thread.filter(|_| ticket.grant().scope == Scope::PullRequest) else { return Ok(None) };
        if !thread.subscribed {
            return Ok(Some("Nothing was published, since the owner has left this thread.".into()));
        }
        let published = async { Checkout::of(engine, &ticket.conversation, &thread.key).await?.publish(ticket).await };
        match published.await {
            Ok(Some(url)) => Ok(Some(format!("Pull request: {url}"))),
            Ok(None) => Ok(Some("No file changed, so there is no pull request.".into())),
            Err(fault) => Err(ToolError::Failed(format!(
                "Your changes are kept, but could not be published. {fault} You cannot mend that: report failed."
            ))),
        }
    }
}
