//! What the assistant is reminded of with each message: a few kilobytes, however much there is.

use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;
use retinue_engine::{Briefing, Engine, blocking};
use retinue_ledger::{ConversationRecord, personal::Keepsakes};
use retinue_protocol::{Failure, memory::Memory, message::Message};

use super::{grounding::terms, local_date};

/// The profile, then the newest. The choice ignores the message, so a conversation is given it once.
const STANDING_BYTES: usize = 1_500;
/// The others that share words with the message. The longest possible entry fits.
const RELATED_BYTES: usize = 1_250;
const DIARY_BYTES: usize = 500;
const MESSAGE_BYTES: usize = 4_000;

pub(super) struct Recall;

pub(super) fn entry(memory: i64, text: &str) -> String {
    format!("[m{memory}] {text}")
}

/// Takes what fits into `room` out of `memories`, in their order.
fn take(memories: &mut Vec<Memory>, mut room: usize) -> Vec<String> {
    let mut taken = Vec::new();
    memories.retain(|memory| {
        let line = entry(memory.memory, &memory.text);
        let Some(left) = room.checked_sub(line.len() + 1) else { return true };
        room = left;
        taken.push(line);
        false
    });
    taken
}

/// Those that share words with the message, the best first. A word counts for more the fewer entries have it.
fn related(memories: Vec<Memory>, message: &str) -> Vec<Memory> {
    let asked = terms(retinue_tools::text::head(message, MESSAGE_BYTES));
    let shared: Vec<_> = memories.iter().map(|memory| &terms(&memory.text) & &asked).collect();
    let mut holders: HashMap<&str, f64> = HashMap::new();
    shared.iter().flatten().for_each(|term| *holders.entry(term).or_default() += 1.0);
    let scores = shared.iter().map(|terms| terms.iter().map(|term| 1.0 / holders[term.as_str()]).sum::<f64>());
    let mut scored: Vec<_> = scores.zip(memories).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored.into_iter().map(|(_, memory)| memory).collect()
}

fn briefing(Keepsakes { mut memories, notes }: Keepsakes, message: &str, context: &[Arc<Message>]) -> String {
    let is_new = |line: &String| {
        !context.iter().any(|message| match &**message {
            Message::User { text, .. } => text.contains(line),
            Message::Tool(result) => result.text.contains(line),
            Message::Assistant(_) => false,
        })
    };
    let total = memories.len();
    memories.sort_by_key(|memory| !memory.profile);
    let mut recalled = take(&mut memories, STANDING_BYTES);
    recalled.extend(take(&mut related(memories, message), RELATED_BYTES));
    let heading = match total - recalled.len() {
        0 => "What you remember of the person:".to_owned(),
        more => format!("What you remember of the person ({more} more entries come up when they are relevant):"),
    };

    let mut room = DIARY_BYTES;
    let mut diary = Vec::new();
    for (at, text) in notes {
        let text = text.filter(|text| text.len() <= room).inspect(|text| room -= text.len());
        diary.push(format!("[{}] {}", local_date(at), text.as_deref().unwrap_or("(read it with `diary`)")));
    }
    diary.dedup();

    let section = |heading: String, mut lines: Vec<String>| {
        lines.retain(is_new);
        (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
    };
    let sections = [section(heading, recalled), section("Your diary, the newest first:".into(), diary)];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

#[async_trait]
impl Briefing for Recall {
    async fn text(
        &self,
        engine: &Engine,
        conversation: &ConversationRecord,
        message: &str,
        context: &[Arc<Message>],
    ) -> Result<String, Failure> {
        let keepsakes = engine.ledger.assistant(conversation.id.clone()).keepsakes().await?;
        if keepsakes.memories.is_empty() && keepsakes.notes.is_empty() {
            return Ok(String::new());
        }
        let (message, context) = (message.to_owned(), context.to_vec());
        Ok(blocking(move || briefing(keepsakes, &message, &context)).await)
    }
}
