//! The thread operations. They are offered in outside conversations only.

use async_trait::async_trait;
use retinue_engine::{AssistantTool, TurnCall};
use retinue_ledger::{ConversationRecord, Worker};
use retinue_protocol::{TicketId, message::ToolSpec};
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::json;

const MOST_REASON_CHARACTERS: usize = 500;

fn checked(reason: &str) -> Result<String, ToolError> {
    let reason: String = reason.trim().chars().take(MOST_REASON_CHARACTERS).collect();
    Some(reason).filter(|reason| !reason.is_empty()).ok_or_else(|| ToolError::failed("`reason` is empty. Say why."))
}

pub(super) struct WatchThread;

#[async_trait]
impl AssistantTool for WatchThread {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "watch_thread",
            "Have a task see what is written from now on in another thread of this repository or group. \
             That is context only, and never wakes it.",
            json!({"type": "object", "required": ["task", "thread"], "properties": {
                "task": {"type": "string", "description": "Its id, t-…"},
                "thread": {"type": "string", "description": "Such as #12"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    fn is_offered(&self, conversation: &ConversationRecord) -> bool {
        conversation.limits.outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            task: TicketId,
            thread: String,
        }
        let Arguments { task, thread } = parse(arguments)?;
        let thread = call.engine.ledger.assistant(call.conversation.id.clone()).watch(task, thread).await?;
        Ok(format!("It now watches {thread}."))
    }
}

pub(super) struct DropThread(pub Worker);

#[async_trait]
impl Tool for DropThread {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "drop_thread",
            "Stop watching another thread that has nothing to do with your task.",
            json!({"type": "object", "required": ["thread", "reason"], "properties": {
                "thread": {"type": "string"},
                "reason": {"type": "string"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, _: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            thread: String,
            reason: String,
        }
        let Arguments { thread, reason } = parse(arguments)?;
        self.0.drop_thread(thread, checked(&reason)?).await?;
        Ok("Dropped.".into())
    }
}

pub(super) struct HandBack(pub Worker);

#[async_trait]
impl Tool for HandBack {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "hand_back",
            "Give a follow-up that is not about your task back to the assistant. It works once for each message.",
            json!({"type": "object", "required": ["reason"], "properties": {
                "reason": {"type": "string"},
                "message": {"type": "integer", "description": "Its number. Default: the latest"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, _: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            message: Option<i64>,
            reason: String,
        }
        let Arguments { message, reason } = parse(arguments)?;
        self.0.hand_back(message, checked(&reason)?).await?;
        Ok("Handed back. Go on with your own task, or report.".into())
    }
}
