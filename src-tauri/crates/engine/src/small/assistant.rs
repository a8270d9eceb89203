//! On a small model her one decision is who takes the message: she herself, or a specialist, who gets it word for word.

use std::sync::Arc;

use retinue_agent::clip;
use retinue_protocol::{
    builtin::examples,
    message::{Message, Prefix, Said, ToolCall, ToolResult, ToolSpec},
};
use retinue_team::Cast;
use serde_json::{Value, json};

const EXAMPLES: &str = include_str!("assistant.txt");
const DELEGATE: &str = "delegate";
const FILE_EXTENSIONS: [&str; 12] =
    ["txt", "md", "csv", "tsv", "docx", "xlsx", "pptx", "pdf", "html", "png", "jpg", "py"];
const MOST_HINTS: usize = 2;
const MOST_RESULT_CHARACTERS: usize = 1_200;
const MOST_BACKGROUND_CHARACTERS: usize = 1_000;

/// In the words that requests use. Any other role is described by what it delivers.
const TRADES: [(&str, &str); 11] = [
    ("researcher", "searches the web"),
    ("analyst", "answers from data files"),
    ("quant", "stock prices and backtests"),
    ("translator", "translates"),
    ("writer", "letters, posts, poems, lists"),
    ("novelist", "stories and chapters"),
    ("designer", "colours, fonts, style"),
    ("illustrator", "pictures"),
    ("voice-artist", "speech and audio"),
    ("developer", "code and bugs"),
    ("document-engineer", "slides, Word, Excel and PDF files"),
];

/// Each role is a tool with no arguments.
pub(crate) fn prefix(cast: &Cast) -> Prefix {
    let mut instructions = format!(
        "You are {}, a warm personal assistant. Answer chat and general questions yourself, in a sentence or two. \
         When the person wants something made, found out or changed, call the right specialist:",
        cast.assistant().name.en
    );
    let mut tools = Vec::new();
    for role in cast.roles() {
        let trade = TRADES.iter().find(|(id, _)| *id == role.id).map_or(&*role.delivers.en, |(_, trade)| trade);
        instructions += &format!("\n{}: {trade}", role.id);
        tools.push(ToolSpec::new(&role.id, trade, json!({"type": "object", "properties": {}})));
    }
    // The examples get the hints that real messages would, wrong ones included.
    let hinted = |line: &str| match line.strip_prefix("User: ") {
        Some(words) => with_hints(line, cast.suggest(words)),
        None => line.to_owned(),
    };
    let script: Vec<String> = EXAMPLES.lines().map(hinted).collect();
    Prefix { system: examples::append(&instructions, &script.join("\n")), tools }
}

fn with_hints<'a>(words: &str, roles: impl IntoIterator<Item = &'a str>) -> String {
    let roles: Vec<&str> = roles.into_iter().take(MOST_HINTS).collect();
    if roles.is_empty() { words.to_owned() } else { format!("{words}\n(Keywords: {})", roles.join(", ")) }
}

/// A message of her inbox that holds the person's words.
struct Letter<'a> {
    notices: &'a str,
    context: &'a str,
    words: &'a str,
}

impl<'a> Letter<'a> {
    fn read(message: &'a Message) -> Option<Self> {
        let Message::User { text, .. } = message else { return None };
        let (notices, rest) = text.split_once("<context>\n")?;
        let (context, words) = rest.split_once("\n</context>")?;
        Some(Self { notices, context, words: words.trim() })
    }

    fn latest(messages: &'a [Arc<Message>]) -> Option<Self> {
        messages.iter().rev().find_map(|message| Self::read(message))
    }

    fn fact(&self, label: &str) -> Option<&'a str> {
        self.context.lines().find(|line| line.starts_with(label))?.split_once(": ").map(|(_, fact)| fact)
    }

    fn simplified(&self) -> String {
        let mut text = plain_results(self.notices).map(|results| format!("Result: {results}\n")).unwrap_or_default();
        text += self.words;
        text.extend(self.fact("Attached").map(|files| format!("\n(Attached: {files})")));
        with_hints(&text, self.fact("Keywords").into_iter().flat_map(|roles| roles.split(", ")))
    }

    /// She has no file tools, so all that she could do about a file herself is pretend.
    fn is_about_a_file(&self) -> bool {
        let words = self.words.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '_' | '-'));
        let mut names = words.filter_map(|word| word.trim_end_matches('.').rsplit_once('.'));
        self.fact("Attached").is_some()
            || names.any(|(stem, ending)| {
                let extension = ending.split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or_default();
                !stem.is_empty() && FILE_EXTENSIONS.contains(&&*extension.to_lowercase())
            })
    }

    /// The date and her memories, as one more exchange: anything else after the examples makes a small model forget
    /// them. The minute is left out, since it would have the model read the conversation anew at every turn.
    fn background(&self) -> [Message; 2] {
        let day: Vec<&str> = self.fact("Now").unwrap_or_default().split(' ').take(2).collect();
        let is_fact = |line: &&str| ["Now: ", "Attached: ", "Keywords "].iter().any(|label| line.starts_with(label));
        let briefings: Vec<&str> = self.context.lines().skip_while(is_fact).collect();
        let briefings = briefings.join("\n");
        let text = format!("It is {}. {}", day.join(" "), clip(&briefings, MOST_BACKGROUND_CHARACTERS));
        [Message::user("What day is it?"), Message::Assistant(Said { text: text.trim().into(), ..Said::default() })]
    }
}

pub(super) fn simplify(prefix: &Prefix, messages: &[Arc<Message>]) -> Option<(Prefix, Vec<Message>)> {
    let unanswered = messages.rsplit(|message| matches!(**message, Message::Assistant(_))).next()?;
    let (system, tools) = match Letter::latest(unanswered) {
        Some(letter) if letter.is_about_a_file() => (prefix.system.clone() + examples::MUST_CALL, prefix.tools.clone()),
        Some(_) => (prefix.system.clone(), prefix.tools.clone()),
        // A small model retells results wrongly. When she says nothing, the engine passes them on word for word.
        None if unanswered.iter().all(|message| is_about_tasks(message)) => return None,
        // Only new words of the person's can start work.
        None => (prefix.system.clone(), Vec::new()),
    };
    let background = Letter::latest(messages).into_iter().flat_map(|letter| letter.background());
    let messages = background.chain(messages.iter().map(|message| simplify_message(message)));
    Some((Prefix { system, tools }, messages.collect()))
}

fn is_about_tasks(message: &Message) -> bool {
    match message {
        Message::Tool(result) => !result.is_error,
        Message::User { text, .. } => !text.contains("<notice>") && !text.starts_with("<earlier>"),
        Message::Assistant(_) => false,
    }
}

fn simplify_message(original: &Message) -> Message {
    let mut message = original.clone();
    match &mut message {
        Message::User { text, .. } => {
            let results = || plain_results(text).map(|results| format!("Result: {results}"));
            if let Some(simpler) = Letter::read(original).map(|letter| letter.simplified()).or_else(results) {
                *text = simpler;
            }
        }
        Message::Tool(ToolResult { text, is_error: true, .. }) => *text = format!("Not done. {text}"),
        Message::Tool(ToolResult { text, .. }) => *text = plain_results(text).unwrap_or_else(|| "Started.".into()),
        Message::Assistant(said) if said.text.is_empty() && said.calls.is_empty() => said.text = "Noted.".into(),
        Message::Assistant(said) => {
            for call in said.calls.iter_mut().filter(|call| call.name == DELEGATE) {
                let plan: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                if let Some(role) = plan["tasks"][0]["role"].as_str() {
                    (call.name, call.arguments) = (role.to_owned(), "{}".to_owned());
                }
            }
        }
    }
    message
}

/// How each task ended, without the ids and paths that a small model would only garble.
fn plain_results(notices: &str) -> Option<String> {
    let plain = |result: &str| {
        let (attributes, rest) = result.split_once(">\n")?;
        let body = rest.split_once("\n</result>")?.0;
        let report = body.rsplit_once("\nFiles: ").map_or(body, |(report, _)| report);
        let outcome = if attributes.contains(r#"status="done""#) { "Done" } else { "Not done" };
        Some(format!("{outcome}. {}", clip(report, MOST_RESULT_CHARACTERS)))
    };
    let results: Vec<String> = notices.split("<result ").skip(1).filter_map(plain).collect();
    (!results.is_empty()).then(|| results.join("\n"))
}

pub(super) fn restore(prefix: &Prefix, messages: &[Arc<Message>], call: &mut ToolCall) {
    if let Some(letter) = Letter::latest(messages).filter(|_| prefix.tools.iter().any(|role| role.name == call.name)) {
        call.arguments = json!({"tasks": [{"task": letter.words, "role": call.name}]}).to_string();
        call.name = DELEGATE.to_owned();
    }
}
