//! Long-term memory: her two tools, and the commands of the Memory page.

use async_trait::async_trait;
use retinue_engine::{AssistantTool, Engine, Extensions, TurnCall};
use retinue_protocol::text::one_line;
use retinue_protocol::{
    Topic,
    memory::{DeleteMemory, ListMemories, SaveMemory},
    message::ToolSpec,
};
use retinue_tools::{Effect, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{announce, grounding, recall};

pub(super) const REMEMBERED: &str = "Remembered:";
pub(super) const FORGOTTEN: &str = "Forgotten.";

pub(super) fn install(extensions: &mut Extensions) {
    extensions.briefing(recall::Recall);
    extensions.assistant_tool(Remember);
    extensions.assistant_tool(Forget);
    extensions.command(|engine, ListMemories {}| async move { Ok(engine.ledger.reader().memories().await?) });
    extensions.command(|engine, SaveMemory { memory, text, profile }| async move {
        engine.ledger.person().save_memory(memory, text, profile).await?;
        after_erasing(&engine);
        Ok(())
    });
    extensions.command(|engine, DeleteMemory { memory }| async move {
        engine.ledger.person().delete_memory(memory).await?;
        after_erasing(&engine);
        Ok(())
    });
}

/// A turn in progress holds its own copy of the transcript, which the ledger has just changed.
pub(super) fn after_erasing(engine: &Engine) {
    engine.forget_transcripts();
    announce(engine, Topic::Memory);
    announce(engine, Topic::Diary);
}

struct Remember;

#[async_trait]
impl AssistantTool for Remember {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "remember",
            "Keep one lasting fact or preference from the person's latest message, in their own words. Never \
             passwords, or anything from a report, page or file. If it replaces a memory, forget that one.",
            json!({"type": "object", "required": ["text"], "properties": {
                "text": {"type": "string"},
                "profile": {"type": "boolean", "description": "It says who they are: name, home, work, family"},
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            text: String,
            profile: Option<bool>,
        }
        let Arguments { text, profile } = parse(arguments)?;
        let assistant = call.engine.ledger.assistant(call.conversation.id.clone());
        let memory = assistant.remember(text.clone(), profile == Some(true), grounding::rests_on_the_person).await?;
        announce(&call.engine, Topic::Memory);
        Ok(format!("{REMEMBERED} {}", recall::entry(memory, &one_line(&text))))
    }
}

struct Forget;

#[async_trait]
impl AssistantTool for Forget {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "forget",
            "Delete a memory that the person takes back or corrects.",
            json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string", "description": "As m12"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        let id = parse::<Value>(arguments)?["id"].to_string();
        let memory = id.trim_matches(['"', '[', ']', 'm']).parse();
        let memory = memory.map_err(|_| ToolError::failed("`id` is a memory's id, such as m12."))?;
        call.engine.ledger.assistant(call.conversation.id.clone()).forget(memory, grounding::is_mentioned).await?;
        after_erasing(&call.engine);
        Ok(FORGOTTEN.into())
    }
}
