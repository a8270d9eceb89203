//! Her prefix. What is the same in every conversation comes first, so that providers can cache it.

use std::sync::Arc;

use retinue_ledger::ConversationRecord;
use retinue_models::ModelInfo;
use retinue_protocol::{Mode, message::Prefix};

use crate::{AssistantTool, Engine, attempt::list, small};

const RULES: &str = include_str!("rules.md");
const OUTSIDE: &str = include_str!("outside.md");
/// Starts a reply that is not to be posted, as `outside.md` tells her.
pub(super) const PASS_OVER: &str = "[ignore]";

pub(super) fn prefix(
    engine: &Engine,
    conversation: &ConversationRecord,
    model: &ModelInfo,
    tools: &[Arc<dyn AssistantTool>],
) -> Prefix {
    let cast = engine.roster.snapshot();
    if model.small {
        return small::assistant_prefix(&cast);
    }
    let tools = [super::delegate::spec(&cast)].into_iter().chain(tools.iter().map(|tool| tool.spec())).collect();
    let mut system = format!("{}\n\n{RULES}\n", cast.assistant().persona.trim());
    for role in cast.roles() {
        let access = if role.read_only { " (read-only)" } else { "" };
        system += &format!("- {}, {} / {}{access}: {}\n", role.id, role.name.en, role.name.zh, role.delivers.en);
    }
    system += &format!(
        "\n# This conversation\n\nFolders (relative paths start at the first): {}\n",
        list(&conversation.folders)
    );
    if conversation.mode == Mode::ReadOnly {
        system += "It is read-only: nobody can change the person's files until they choose another mode.\n";
    }
    if conversation.limits.outside {
        system += OUTSIDE;
    }
    Prefix { system, tools }
}
