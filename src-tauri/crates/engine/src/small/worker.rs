//! On a small model a specialist reads, writes, uses its role's own tools and reports, and cannot claim too much.

use std::sync::Arc;

use retinue_protocol::{
    builtin::examples,
    message::{Message, Prefix, ToolCall, ToolSpec},
};
use retinue_team::Role;
use serde_json::{Map, Value, json};

const READ: &str = "read_file";
const WRITE: &str = "write_file";
const REPORT: &str = "report";
/// A small model does harm with the first, and wastes its steps on the others.
const WITHHELD: [&str; 3] = ["shell", "count_words", "story_status"];

pub(crate) fn prefix(role: Option<&Role>, offered: Vec<ToolSpec>) -> Prefix {
    // The reviewer has no file tools, and needs all the few that it has.
    let is_reviewer = !offered.iter().any(|tool| tool.name == WRITE);
    let writes = !is_reviewer && role.is_none_or(|role| !role.read_only);
    let is_own = |name: &str| role.is_some_and(|role| role.tools.iter().any(|own| own == name));
    let keep = |tool: &ToolSpec| match &*tool.name {
        READ | REPORT => true,
        WRITE => writes,
        name => is_reviewer || (is_own(name) && !WITHHELD.contains(&name)),
    };
    let tools: Vec<ToolSpec> = offered.into_iter().filter(keep).map(essentials).collect();

    let mut instructions = "You are a careful worker. Do each task with your tools, then report.".to_owned();
    for tool in tools.iter().filter(|tool| ![READ, WRITE, REPORT].contains(&&*tool.name)) {
        let arguments = tool.parameters["properties"].as_object().into_iter().flat_map(Map::keys);
        let arguments: Vec<&str> = arguments.map(String::as_str).collect();
        instructions += &format!("\n{}({}): {}", tool.name, arguments.join(", "), tool.description);
    }
    let script = if writes { include_str!("writer.txt") } else { include_str!("reader.txt") };
    Prefix { system: examples::append(&instructions, script), tools }
}

/// Only the arguments that the tool cannot do without, if it names any.
fn essentials(mut tool: ToolSpec) -> ToolSpec {
    let required = tool.parameters["required"].as_array().cloned().unwrap_or_default();
    if let Some(properties) = tool.parameters.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| required.is_empty() || required.iter().any(|required| required == name));
    }
    tool
}

/// The calls so far, each with whether it succeeded.
fn steps(messages: &[Arc<Message>]) -> impl Iterator<Item = (&ToolCall, bool)> {
    messages.windows(2).filter_map(|pair| match (&*pair[0], &*pair[1]) {
        (Message::Assistant(said), Message::Tool(result)) => Some((said.calls.first()?, !result.is_error)),
        _ => None,
    })
}

pub(super) fn simplify(prefix: &Prefix, messages: &[Arc<Message>]) -> (Prefix, Vec<Message>) {
    let asked_at = messages.iter().rposition(|message| matches!(**message, Message::User { .. })).unwrap_or(0);
    let last = steps(&messages[asked_at..]).last();
    let must_make = prefix.tools.iter().any(|tool| tool.name == WRITE);
    let (statuses, only_report): (&[&str], bool) = match last {
        Some((_, false)) => (&["failed"], false),
        Some((call, true)) if call.name == WRITE => (&["done"], true),
        Some((call, true)) if must_make && call.name == READ => (&[], false),
        Some((_, true)) => (&["done", "failed"], false),
        // Nothing can be done before anything was tried.
        None => (&[], false),
    };
    let mut tools = prefix.tools.clone();
    tools.retain_mut(|tool| {
        if tool.name != REPORT {
            return !only_report;
        }
        tool.parameters["properties"]["status"]["enum"] = json!(statuses);
        tool.parameters["properties"]["text"]["minLength"] = json!(2);
        !statuses.is_empty()
    });
    // Left the choice, a small model talks about its task instead of doing it.
    let system = prefix.system.clone() + examples::MUST_CALL;
    (Prefix { system, tools }, messages.iter().map(|message| Message::clone(message)).collect())
}

/// The report names the files that were really written.
pub(super) fn restore(messages: &[Arc<Message>], call: &mut ToolCall) {
    let Some(mut report) = arguments(call).filter(|_| call.name == REPORT) else { return };
    let written = steps(messages).filter(|(call, succeeded)| *succeeded && call.name == WRITE);
    let mut files: Vec<Value> = written.filter_map(|(call, _)| arguments(call)?.remove("path")).collect();
    files.dedup();
    if !files.is_empty() {
        report.insert("files".into(), files.into());
        call.arguments = Value::from(report).to_string();
    }
}

fn arguments(call: &ToolCall) -> Option<Map<String, Value>> {
    serde_json::from_str(&call.arguments).ok()
}
