//! Messages between those who work on one batch.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use async_trait::async_trait;
use parking_lot::Mutex;
use retinue_batch::Queue;
use retinue_engine::ToolSource;
use retinue_protocol::{ConversationId, Failure, message::ToolSpec};
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde_json::json;

const MOST_NOTE_CHARACTERS: usize = 300;

#[derive(Default)]
pub(super) struct Notes {
    pub queue: OnceLock<Queue>,
    pub batches: Mutex<HashMap<ConversationId, String>>,
}

impl Notes {
    pub fn queue(&self) -> &Queue {
        self.queue.get().expect("a crew has its queue before it works")
    }
}

#[derive(Clone)]
pub(super) struct NoteTool(pub Arc<Notes>);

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
