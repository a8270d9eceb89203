//! The translator's tool: a file, translated in segments and put back together.
//!
//! Invariant: nothing is saved while a segment is missing, has lost its formatting or has lost a figure.

mod figures;
pub mod markdown;
mod passes;
pub mod tags;
mod template;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use async_trait::async_trait;
use passes::{Fault, Memory, Order};
use retinue_models::tokens;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, extension, parse, resolve};
use serde::Deserialize;
use serde_json::json;
use template::Template;

use crate::deliver::{Draft, destination, is_read_only, read_text, saved, schema};
use crate::service::given;

const MAX_SEGMENT_TOKENS: u64 = 5000;
const MAX_GLOSSARY_TERMS: usize = 2000;
const LISTED: usize = 12;
/// A file name's code for a language, then the ways to name that language. The first is what the model is told.
const LANGUAGES: &[(&str, &[&str])] = &[
    ("en", &["English", "英文", "英语"]),
    ("zh", &["Simplified Chinese", "Chinese", "zh-CN", "zh-Hans", "中文", "简体中文", "汉语"]),
    ("zh-Hant", &["Traditional Chinese", "zh-TW", "繁体中文", "繁體中文"]),
    ("ja", &["Japanese", "日文", "日语"]),
    ("ko", &["Korean", "韩文", "韩语"]),
    ("fr", &["French", "法文", "法语"]),
    ("de", &["German", "德文", "德语"]),
    ("es", &["Spanish", "西班牙语"]),
    ("pt", &["Portuguese", "葡萄牙语"]),
    ("it", &["Italian", "意大利语"]),
    ("ru", &["Russian", "俄文", "俄语"]),
    ("ar", &["Arabic", "阿拉伯语"]),
];

pub struct TranslateFile;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: String,
    to: String,
    output: Option<String>,
    style: Option<String>,
    glossary: Option<BTreeMap<String, String>>,
    /// The translator's own wording, by segment number.
    corrections: Option<BTreeMap<usize, String>>,
}

/// The code for a file's name, and the language's name.
fn language(to: &str) -> (String, String) {
    let names_it =
        |(code, names): &&(&str, &[&str])| names.iter().chain([code]).any(|name| name.eq_ignore_ascii_case(to));
    let unknown = || {
        (
            to.to_lowercase()
                .split(|letter: char| !letter.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join("-"),
            to.to_owned(),
        )
    };
    LANGUAGES.iter().find(names_it).map_or_else(unknown, |(code, names)| ((*code).to_owned(), names[0].to_owned()))
}

/// Each different segment once, and for a text file the template to fill.
async fn cut(path: &Path) -> Result<(Vec<String>, Option<Template>), ToolError> {
    let cutter = match extension(path).as_str() {
        "docx" | "pptx" => {
            return Ok((
                retinue_offload::run(Program::Documents, "extract_segments", &json!({"path": path})).await?,
                None,
            ));
        }
        "md" | "markdown" => markdown::cut,
        "srt" | "vtt" => template::cut_cues,
        "ass" | "ssa" => template::cut_dialogue,
        "txt" | "" => template::cut_plain,
        _ => {
            let advice = "This translates md, txt, docx, pptx, srt, vtt and ass files. For another kind, read it, save its text as Markdown in your own directory and translate that.";
            return Err(ToolError::failed(advice));
        }
    };
    let source = read_text(path).await?;
    Ok(blocking(move || {
        let (template, mut seen) = (Template::new(source, cutter), HashSet::new());
        (template.texts().filter(|text| seen.insert(*text)).cloned().collect(), Some(template))
    })
    .await)
}

#[async_trait]
impl Tool for TranslateFile {
    fn spec(&self) -> ToolSpec {
        let (text, map) = (json!({"type": "string"}), json!({"type": "object"}));
        let description = "Translate a whole md, txt, docx, pptx or subtitle file into a sibling file, keeping its formatting and checking its figures. \
                           `glossary`: {term: translation}. `style`: audience and tone. Calling it again redoes only what changed.";
        let properties =
            json!({"path": text, "to": text, "glossary": map, "style": text, "output": text, "corrections": map});
        ToolSpec::new("translate_file", description, schema(properties, &["path", "to"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let arguments: Arguments = parse(arguments)?;
        let (path, (code, language)) = (cx.files.readable(&arguments.path).await?, language(arguments.to.trim()));
        let glossary = arguments.glossary.unwrap_or_default();
        if code.is_empty() || glossary.len() > MAX_GLOSSARY_TERMS {
            return Err(ToolError::Failed(format!(
                "Name a language in `to`, and at most {MAX_GLOSSARY_TERMS} terms in `glossary`."
            )));
        }
        let (segments, template) = cut(&path).await?;
        let output = output(cx, &path, given(&arguments.output), &code).await?;
        if segments.is_empty() {
            return Err(ToolError::failed("The file has no text to translate."));
        }
        if let Some(long) = segments.iter().find(|segment| tokens::of_text(segment) > MAX_SEGMENT_TOKENS) {
            let start: String = long.chars().take(40).collect();
            return Err(ToolError::Failed(format!(
                "The paragraph that starts \"{start}\" is too long to translate in one piece. Split it in a copy."
            )));
        }
        let knows_number_words = ["en", "zh", "ja"].contains(&code.split('-').next().unwrap_or_default())
            || code.contains("english")
            || code.contains("chinese");
        let order = Order {
            language,
            style: arguments.style.unwrap_or_default(),
            glossary,
            knows_number_words,
            things_may_move: template.is_some(),
        };

        let mut memory = Memory::open(cx, &order).await?;
        memory.keep(corrected(&order, &segments, arguments.corrections.unwrap_or_default())?).await?;
        let faults = passes::translate(cx, &order, &segments, &mut memory).await?;
        if !faults.is_empty() {
            return Err(ToolError::Failed(cx.bounded(unfinished(&segments, &faults)).await));
        }
        let translations: HashMap<String, String> =
            segments.iter().filter_map(|source| Some((source.clone(), memory.get(source)?.clone()))).collect();
        let summary = summary(&order, &segments, &translations);
        let bytes = match template {
            Some(template) => blocking(move || template.fill(&translations).into_bytes()).await,
            None => {
                let draft = Draft::new(cx, &extension(&path)).await?;
                let job = json!({"path": path, "output": draft.0, "translations": translations});
                retinue_offload::run::<_, ()>(Program::Documents, "rebuild_from_segments", &job).await?;
                draft.bytes().await?
            }
        };
        Ok(cx.bounded(format!("{}\n{summary}", saved(&cx.files.write(&output, bytes).await?))).await)
    }
}

/// Beside the source or, if that lies outside the conversation's folders, in the first of them.
async fn output(cx: &Context, source: &Path, asked: Option<&str>, code: &str) -> Result<String, ToolError> {
    let kind = Some(extension(source)).filter(|kind| !kind.is_empty()).unwrap_or_else(|| "txt".into());
    let sibling = source.with_extension(format!("{code}.{kind}"));
    let is_in_reach = !is_read_only(cx) && cx.grant.folders.iter().any(|folder| source.starts_with(folder));
    let usual = if is_in_reach { sibling.as_os_str() } else { sibling.file_name().unwrap_or_default() };
    let output = destination(cx, asked.unwrap_or(&usual.to_string_lossy()), &[&kind])?;
    let (base, asked) = (cx.files.base().to_owned(), output.clone());
    if blocking(move || resolve(&base, &asked)).await? == source {
        return Err(ToolError::failed("A translation never replaces its source. Give another `output`."));
    }
    Ok(output)
}

fn corrected<'a>(
    order: &Order,
    segments: &'a [String],
    corrections: BTreeMap<usize, String>,
) -> Result<Vec<(&'a str, String)>, ToolError> {
    let check = |(number, text): (usize, String)| {
        let source = segments
            .get(number.wrapping_sub(1))
            .ok_or_else(|| ToolError::Failed(format!("There is no segment {number}.")))?;
        match order.broken_structure(source, &text) {
            Some(why) => Err(ToolError::Failed(format!(
                "The correction of segment {number} was refused: {why}. Its source is: {source}"
            ))),
            None => Ok((source.as_str(), text)),
        }
    };
    corrections.into_iter().map(check).collect()
}

fn unfinished(segments: &[String], faults: &BTreeMap<usize, Fault>) -> String {
    let start = format!(
        "Nothing was saved yet: {} of {} segments failed their checks. The rest are kept. Translate these yourself, and call again \
         with the same arguments plus `corrections`: {{\"number\": \"translation\"}}.",
        faults.len(),
        segments.len()
    );
    let listed = faults.iter().take(LISTED);
    listed.fold(start, |text, (index, Fault { draft, why })| {
        format!("{text}\n\n{}: {why}.\nSource: {}\nDraft: {draft}", index + 1, segments[*index])
    })
}

fn summary(order: &Order, segments: &[String], translations: &HashMap<String, String>) -> String {
    let doubt = |(index, source): (usize, &String)| {
        let translation = &translations[source];
        let why = order.changed_figures(source, translation).or_else(|| order.doubt(source, translation))?;
        Some(format!("\n\n{}: {why}.\nSource: {source}\nTranslation: {translation}", index + 1))
    };
    let doubts: Vec<String> = segments.iter().enumerate().filter_map(doubt).collect();
    let start = format!("All {} segments are there, with their formatting", segments.len());
    match doubts.len() {
        0 => format!("{start} and figures."),
        count => format!(
            "{start}. Check {count} of them, and mend any with `corrections`:{}",
            doubts[..count.min(LISTED)].concat()
        ),
    }
}
