//! What a tool is, and how it fails.

use std::io;

use async_trait::async_trait;
use retinue_protocol::{Failure, message::ToolSpec, tickets::Pause};
use serde::de::DeserializeOwned;

use crate::Context;

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    fn effect(&self) -> Effect;

    /// Stopping a ticket drops this future, so whatever it starts must end on drop.
    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError>;
}

/// Says whether a call that a crash interrupted may run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Running it again under the same `call_key` gives the same result, and changes nothing twice.
    Journaled,
    /// It acts where the journal cannot see, so it never runs again.
    Outside,
}

/// Its `Display` is what the agent reads.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolError {
    #[error("{0}")]
    Failed(String),
    #[error("The person refused this, so it was not done. Do not try it another way; go on without it, or report.")]
    Denied,
    #[error("Nobody answered the request for permission, so this was not done. That is not a refusal.")]
    Unanswered,
    #[error("The task was stopped before this was done.")]
    Cancelled,
    /// The attempt must wait for the person.
    #[error("{1}")]
    Pause(Pause, String),
}

impl ToolError {
    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }
}

impl From<io::Error> for ToolError {
    fn from(error: io::Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<retinue_offload::Error> for ToolError {
    fn from(error: retinue_offload::Error) -> Self {
        Self::failed(error)
    }
}

impl From<retinue_ledger::Error> for ToolError {
    fn from(error: retinue_ledger::Error) -> Self {
        if error == retinue_ledger::Error::Revoked { Self::Cancelled } else { Self::failed(error) }
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure.message)
    }
}

/// Reads a call's arguments, with errors that name the field at fault.
pub fn parse<T: DeserializeOwned>(arguments: &str) -> Result<T, ToolError> {
    // Models send nothing at all for a tool with no required argument.
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(arguments)).map_err(|error| {
        let (field, cause) = (error.path().to_string(), error.into_inner());
        ToolError::Failed(match (cause.is_data(), field.as_str()) {
            (false, _) => format!("The arguments are not valid JSON: {cause}."),
            (true, ".") => format!("The arguments are wrong: {cause}."),
            (true, _) => format!("The argument `{field}` is wrong: {cause}."),
        })
    })
}

/// Runs blocking work off the caller's thread. A panic in it goes on in the caller.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(tokio::task::spawn_blocking(work)).await
}

pub(crate) async fn joined<T>(task: tokio::task::JoinHandle<T>) -> T {
    match task.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // Only a runtime that is shutting down cancels these tasks, and it is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
