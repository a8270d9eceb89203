//! Lengths of texts, counted as their readers count them.

use std::path::Path;
use std::sync::LazyLock;

use async_trait::async_trait;
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;
use retinue_numerals::is_unspaced;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, extension, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::deliver::{read_text, schema};
use crate::service::given;
use crate::translate::{markdown, tags::pattern};

const SPOKEN_WORDS_A_MINUTE: f64 = 150.0;
const SPOKEN_CHARACTERS_A_MINUTE: f64 = 240.0;

/// What the document reader adds for an agent's sake, and reviewers' comments.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^## Slide [0-9]+(?: \(hidden\))?$|^\[shape [0-9]+: [^\]\n]*\](?: Picture: .*)?|\[picture: [^\]\n]*\]",
        r"|^\[(?:PDF page [0-9]+ of [0-9]+|notes|text box|footnotes|endnotes|comments|header|footer)\]",
        r"|^\[\^c[0-9]+\]: .*|\[\^c[0-9]+\]",
    ))
});

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub words: usize,
    pub unspaced: usize,
    /// Full-width punctuation, which Word and Chinese publishers count too.
    marks: usize,
    /// All but spaces.
    characters: usize,
}

impl Count {
    pub fn of(text: &str) -> Self {
        let has_unspaced = text.contains(is_unspaced);
        let is_mark = |letter: char| match letter {
            '\u{3001}'..='\u{303f}' | '\u{30fb}' | '\u{ff01}'..='\u{ff65}' => !letter.is_alphanumeric(),
            '“' | '”' | '…' | '—' => has_unspaced,
            _ => false,
        };
        let pieces = text
            .split(|letter: char| letter.is_whitespace() || is_unspaced(letter) || is_mark(letter) || letter == '—');
        Self {
            words: pieces.filter(|piece| piece.contains(char::is_alphanumeric)).count(),
            unspaced: text.matches(is_unspaced).count(),
            marks: text.matches(is_mark).count(),
            characters: text.chars().filter(|letter| !letter.is_whitespace()).count(),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            words: self.words + other.words,
            unspaced: self.unspaced + other.unspaced,
            marks: self.marks + other.marks,
            characters: self.characters + other.characters,
        }
    }

    /// The one figure that a length limit refers to.
    pub fn length(&self) -> String {
        if self.unspaced == 0 {
            format!("{} words", self.words)
        } else {
            format!("{} 字", self.unspaced + self.marks + self.words)
        }
    }

    fn describe(&self) -> String {
        let Self { words, unspaced, marks, characters } = *self;
        let seconds = (60.0 * (words as f64 / SPOKEN_WORDS_A_MINUTE + unspaced as f64 / SPOKEN_CHARACTERS_A_MINUTE))
            .round() as u64;
        let parts = if unspaced == 0 {
            String::new()
        } else {
            format!(" ({unspaced} Chinese characters, {marks} punctuation marks, {words} other words)")
        };
        format!("{}{parts}; {characters} characters without spaces; about {} aloud.", self.length(), clock(seconds))
    }
}

pub fn clock(seconds: u64) -> String {
    format!("{} min {} s", seconds / 60, seconds % 60)
}

/// What a reader sees of Markdown, with an empty line after each block.
pub fn visible_text(source: &str) -> String {
    let (mut text, mut is_hidden) = (String::new(), false);
    for (event, range) in markdown::parser(source).into_offset_iter() {
        match event {
            Event::Start(Tag::MetadataBlock(_) | Tag::Image { .. }) => is_hidden = true,
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::Image) => is_hidden = false,
            Event::Text(words) | Event::Code(words) if !is_hidden => text += &words,
            Event::InlineMath(words) | Event::DisplayMath(words) => text += &format!("${words}$"),
            Event::SoftBreak | Event::HardBreak | Event::Start(Tag::List(_)) => text.push('\n'),
            Event::Start(Tag::HtmlBlock) => {
                text += &format!("{}\n\n", markdown::MARKUP.replace_all(&source[range], " "))
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push('\n'),
            Event::End(TagEnd::TableCell) => text.push(' '),
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::TableHead
                | TagEnd::TableRow
                | TagEnd::CodeBlock,
            ) => text += "\n\n",
            _ => {}
        }
    }
    text
}

/// The words of a checked file, without its markup.
pub async fn text_of(path: &Path) -> Result<String, ToolError> {
    let source = match extension(path).as_str() {
        "docx" | "pptx" | "pdf" | "html" | "htm" => {
            let page: Value = retinue_offload::run(Program::Documents, "read", &json!({"path": path})).await?;
            LABEL.replace_all(page["text"].as_str().unwrap_or_default(), "").into_owned()
        }
        "md" | "markdown" => read_text(path).await?,
        _ => return read_text(path).await,
    };
    Ok(blocking(move || visible_text(&source)).await)
}

/// Words that are given directly, or in a file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    pub path: Option<String>,
    pub text: Option<String>,
}

impl Material {
    pub async fn read(&self, cx: &Context) -> Result<String, ToolError> {
        match (given(&self.path), given(&self.text)) {
            (Some(path), None) => text_of(&cx.files.readable(path).await?).await,
            (None, Some(text)) => Ok(visible_text(text)),
            _ => Err(ToolError::failed("Give either `path` or `text`.")),
        }
    }
}

pub struct CountWords;

#[async_trait]
impl Tool for CountWords {
    fn spec(&self) -> ToolSpec {
        let properties = json!({"path": {"type": "string"}, "text": {"type": "string"}});
        ToolSpec::new(
            "count_words",
            "Count the words (for Chinese, 字) of a file or a text, and time it aloud.",
            schema(properties, &[]),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let text = parse::<Material>(arguments)?.read(cx).await?;
        Ok(blocking(move || Count::of(&text).describe()).await)
    }
}
