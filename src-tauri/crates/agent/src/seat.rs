use async_trait::async_trait;
use retinue_models::{ModelInfo, Reply, Request};
use retinue_protocol::{
    Failure,
    message::{Message, ToolCall},
    tickets::Pause,
};
use retinue_tools::Effect;

use crate::Transcript;

/// Why the loop cannot go on.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// Its grant was revoked.
    Stopped,
    Pause(Pause, String),
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// What came of a tool call.
pub enum Act<E> {
    Result(String),
    Error(String),
    /// The call ends the agent's work.
    End(E),
}

/// All that differs between one kind of agent and another.
#[async_trait]
pub trait Seat: Sync {
    type End: Send;

    fn model(&self) -> &ModelInfo;

    fn most_turns(&self) -> u32;

    /// A request with this seat's priority and cache key.
    fn request(&self, transcript: &Transcript) -> Request;

    /// Commits the transcript's unsaved entries, with whatever else the seat has noted since.
    async fn save(&self, transcript: &mut Transcript) -> Result<(), Halt>;

    /// What has been sent to this agent since its last step.
    async fn mail(&self, transcript: &Transcript) -> Result<Option<Message>, Halt>;

    /// Makes the model call whose reply will stand at `position`.
    async fn think(&self, request: Request, position: i64) -> Result<Reply, Halt>;

    /// Makes a model call outside the transcript.
    async fn aside(&self, system: &str, user: &str) -> Result<String, Halt>;

    /// What must survive a compaction word for word.
    async fn essentials(&self) -> Result<String, Halt>;

    fn effect(&self, call: &ToolCall) -> Effect;

    /// Whether a call may end the work, and so runs after the others of the same reply.
    fn goes_last(&self, _call: &ToolCall) -> bool {
        false
    }

    /// Runs a call. `key` names it, the same before and after a restart.
    async fn act(&self, call: &ToolCall, key: String) -> Result<Act<Self::End>, Halt>;
}
