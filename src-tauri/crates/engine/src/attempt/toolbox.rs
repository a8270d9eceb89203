//! The tool filter: a sub-agent has the tools on its allow-list, and a call to any other is refused.

use std::sync::Arc;

use async_trait::async_trait;
use retinue_agent::Halt;
use retinue_protocol::{
    Failure,
    message::{ToolCall, ToolSpec},
    tickets::{Pause, Step},
};
use retinue_team::{Role, Skill};
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Attempt;
use crate::blocking;

const EVERYONES: [&str; 5] = ["read_file", "list_files", "search_files", "write_file", "edit_file"];
const WRITERS: [&str; 2] = ["move_files", "delete_files"];
const SUBJECT_CHARACTERS: usize = 120;

pub(super) struct Toolbox(Vec<(ToolSpec, Arc<dyn Tool>)>);

impl Toolbox {
    pub fn of(tools: impl IntoIterator<Item = Arc<dyn Tool>>) -> Self {
        let mut toolbox = Self(Vec::new());
        for tool in tools {
            let spec = tool.spec();
            if spec.name != super::report::NAME && toolbox.get(&spec.name).is_none() {
                toolbox.0.push((spec, tool));
            }
        }
        toolbox
    }

    pub async fn for_role(attempt: &Attempt, role: Option<&Role>) -> Self {
        let (extensions, grant) = (&attempt.engine.extensions, attempt.ticket.grant());
        let mut names: Vec<&str> = EVERYONES.into();
        if !grant.read_only() {
            names.extend(WRITERS);
            names.extend(role.is_none().then_some("shell"));
        }
        names.extend(role.iter().flat_map(|role| &role.tools).map(String::as_str));
        let mut tools: Vec<_> = names.into_iter().filter_map(|name| extensions.tools.get(name).cloned()).collect();

        let own_skills = role.map(|role| &role.skills[..]).unwrap_or_default();
        let (cast, role, folders) =
            (attempt.engine.roster.snapshot(), attempt.ticket.role.clone(), grant.folders.clone());
        let mut skills = blocking(move || cast.skills_for(role.as_deref(), &folders)).await;
        // The owner's own skills say how the owner works, which is not for others to read.
        skills.retain(|skill| !attempt.conversation.limits.outside || own_skills.contains(&skill.name));
        if !skills.is_empty() {
            tools.push(Arc::new(UseSkill(skills.into())));
        }
        tools.extend(attempt.engine.hooks_in(&attempt.conversation).iter().flat_map(|hook| hook.tools(attempt)));
        for source in &extensions.tool_sources {
            tools.extend(source.tools(&attempt.cx).await);
        }
        Self::of(tools)
    }

    pub fn get(&self, name: &str) -> Option<&Arc<dyn Tool>> {
        self.0.iter().find(|(spec, _)| spec.name == name).map(|(_, tool)| tool)
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.0.iter().map(|(spec, _)| spec.clone()).chain([super::report::spec()]).collect()
    }

    pub fn refusal(&self, name: &str) -> String {
        let names: Vec<String> = self.specs().into_iter().map(|spec| spec.name).collect();
        format!("Refused: `{name}` is not one of your tools. You have {}.", names.join(", "))
    }
}

/// Long output goes to a file. `read_file` pages by itself, and is how that file is read.
pub(crate) async fn bounded(cx: &Context, tool: &str, text: String) -> String {
    if tool == "read_file" { text } else { cx.bounded(text).await }
}

pub(super) fn nobody_answered() -> Halt {
    Halt::Pause(Pause::Unanswered, "It asked for permission, and nobody answered.".into())
}

/// For an error that no agent is there to read.
pub fn halt(error: ToolError) -> Halt {
    match error {
        ToolError::Cancelled => Halt::Stopped,
        ToolError::Unanswered => nobody_answered(),
        ToolError::Pause(pause, why) => Halt::Pause(pause, why),
        ToolError::Denied => Halt::Failed(Failure::refused("You declined, so nothing was changed.")),
        ToolError::Failed(why) => Halt::Failed(Failure::refused(why)),
    }
}

/// A call in a few words, for the card.
pub(crate) fn step_of(call: &ToolCall) -> Step {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let subject = ["path", "query", "url", "command", "name", "pattern", "symbol", "status"];
    let subject = subject.iter().find_map(|key| arguments.get(key)?.as_str()).unwrap_or_default();
    Step { tool: call.name.clone(), subject: subject.chars().take(SUBJECT_CHARACTERS).collect(), failed: false }
}

struct UseSkill(Arc<[Skill]>);

#[async_trait]
impl Tool for UseSkill {
    fn spec(&self) -> ToolSpec {
        const MOST_DESCRIBED: usize = 8;
        let describe = |(position, skill): (usize, &Skill)| match position {
            0..MOST_DESCRIBED => {
                format!("\n- {}: {}", skill.name, skill.description.chars().take(240).collect::<String>())
            }
            _ => format!("\n- {}", skill.name),
        };
        let skills: String = self.0.iter().enumerate().map(describe).collect();
        ToolSpec::new(
            "use_skill",
            format!(
                "Read a skill's instructions before work that it covers, or with `file` a file that it names.{skills}"
            ),
            json!({"type": "object", "properties": {"name": {"type": "string"}, "file": {"type": "string"}}, "required": ["name"]}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, _: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            name: String,
            file: Option<String>,
        }
        let (Arguments { name, file }, skills) = (parse(arguments)?, self.0.clone());
        let read = move || {
            let skill =
                skills.iter().find(|skill| skill.name == name).ok_or(format!("There is no skill \"{name}\"."))?;
            skill.read(file.as_deref().filter(|file| !file.is_empty())).map_err(|error| error.to_string())
        };
        blocking(read).await.map_err(ToolError::Failed)
    }
}
