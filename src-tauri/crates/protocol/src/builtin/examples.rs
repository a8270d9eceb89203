//! Worked examples inside a system prompt. Any model can read them there; the built-in one gets them as earlier
//! turns, which small models imitate far better.

use crate::message::{Message, Said, ToolCall, ToolResult};

const OPEN: &str = "\n\n<examples>\n";
const CLOSE: &str = "\n</examples>";
/// After the examples, this rules out a reply in words.
pub const MUST_CALL: &str = "\n\nAnswer with a call.";

/// `script` has steps that start with `User: `, `Reply: `, `Call: ` (a name, then any arguments) or `Result: `.
pub fn append(instructions: &str, script: &str) -> String {
    format!("{instructions}{OPEN}{}{CLOSE}", script.trim())
}

/// The instructions, the examples, and whether [`MUST_CALL`] follows them.
pub fn split(system: &str) -> Option<(&str, Vec<Message>, bool)> {
    let (instructions, rest) = system.split_once(OPEN)?;
    let (script, after) = rest.split_once(CLOSE)?;
    let mut steps: Vec<(&str, String)> = Vec::new();
    for line in script.lines().filter(|line| !line.is_empty()) {
        match line.split_once(": ") {
            Some((kind @ ("User" | "Reply" | "Call" | "Result"), text)) => steps.push((kind, text.into())),
            _ => steps.last_mut()?.1 += &format!("\n{line}"),
        }
    }
    Some((instructions, steps.into_iter().map(message).collect(), after == MUST_CALL))
}

fn message((kind, text): (&str, String)) -> Message {
    match kind {
        "User" => Message::user(text),
        "Reply" => Message::Assistant(Said { text, ..Said::default() }),
        "Call" => {
            let (name, arguments) = text.split_once(' ').unwrap_or((&text, "{}"));
            let call = ToolCall { id: String::new(), name: name.into(), arguments: arguments.into() };
            Message::Assistant(Said { calls: vec![call], ..Said::default() })
        }
        _ => Message::Tool(ToolResult { call: String::new(), text, is_error: false }),
    }
}
