//! Short prompts and few tools, for models that lose their way in long ones.

use retinue_protocol::message::{Prefix, ToolSpec};
use retinue_team::{Cast, Role};

pub(crate) fn assistant_prefix(cast: &Cast, tools: Vec<ToolSpec>) -> Prefix {
    let roles: Vec<String> = cast.roles().iter().map(|role| format!("{}: {}", role.id, role.delivers.en)).collect();
    let system = format!(
        "You are {}, a personal assistant. Answer small talk and simple questions yourself, briefly, in the person's \
         language. For anything to be made, found out or changed, call delegate with one task and its role.\n{}",
        cast.assistant().name.en,
        roles.join("\n")
    );
    Prefix { system, tools: tools.into_iter().filter(|tool| tool.name == "delegate").collect() }
}

pub(crate) fn worker_prefix(role: Option<&Role>, tools: Vec<ToolSpec>) -> Prefix {
    let who = role.map_or("a careful worker", |role| &role.title.en);
    let system = format!("You are {who}. Do the task with your tools, then call report with what you did.");
    Prefix { system, tools }
}
