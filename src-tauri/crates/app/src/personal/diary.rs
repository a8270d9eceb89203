//! Her diary: notes to herself, which the person can read and clear.

use async_trait::async_trait;
use retinue_engine::{AssistantTool, Extensions, TurnCall};
use retinue_protocol::{
    Topic,
    memory::{ClearDiary, ReadDiary},
    message::ToolSpec,
};
use retinue_tools::{Effect, ToolError, parse};
use serde::Deserialize;
use serde_json::json;

use super::{announce, grounding, local_date, memory::after_erasing};

pub(super) const NOTED: &str = "Noted in your diary.";
const NOTES_READ: usize = 12;

pub(super) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(Diary);
    extensions.command(|engine, ReadDiary {}| async move { Ok(engine.ledger.reader().diary().await?) });
    extensions.command(|engine, ClearDiary { note }| async move {
        engine.ledger.person().clear_diary(note).await?;
        after_erasing(&engine);
        Ok(())
    });
}

struct Diary;

#[async_trait]
impl AssistantTool for Diary {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "diary",
            "Note in one sentence something to pick up another day: work finished or left open, news to ask about. \
             The person can read it. With no text, reads your latest notes.",
            json!({"type": "object", "properties": {"text": {"type": "string"}}}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            text: Option<String>,
        }
        let ledger = &call.engine.ledger;
        if let Some(text) = parse::<Arguments>(arguments)?.text.filter(|text| !text.trim().is_empty()) {
            ledger.assistant(call.conversation.id.clone()).write_diary(text, grounding::rests_on_the_person).await?;
            announce(&call.engine, Topic::Diary);
            return Ok(NOTED.into());
        }
        let notes = ledger.reader().diary().await?.into_iter().take(NOTES_READ);
        let lines: Vec<_> = notes.map(|note| format!("[{}] {}", local_date(note.at), note.text)).collect();
        Ok(if lines.is_empty() { "Your diary is empty.".into() } else { lines.join("\n") })
    }
}
