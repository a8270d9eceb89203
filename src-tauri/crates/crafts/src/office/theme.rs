//! `make_theme` and `extract_theme`.

use std::path::Path;

use async_trait::async_trait;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::deliver::{Draft, destination, saved, schema};
use crate::service::given;

const SUFFIX: &str = ".theme.json";

pub struct MakeTheme;
pub struct ExtractTheme;

#[derive(Deserialize)]
struct Choices {
    output: Option<String>,
    #[serde(flatten)]
    theme: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    path: String,
    output: Option<String>,
}

#[derive(Deserialize)]
struct Designed {
    file: String,
    summary: String,
}

/// With no `output`, a theme is a working file and stays in the own directory, as its sample always does.
async fn design(
    cx: &Context,
    job: &str,
    mut request: Value,
    name: &str,
    output: Option<&str>,
) -> Result<Designed, ToolError> {
    let stem: String =
        name.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
    let own = |suffix| cx.dir.join(format!("{stem}{suffix}")).to_string_lossy().into_owned();
    let output = match output {
        Some(output) => destination(
            cx,
            &(output.trim_end_matches(".json").trim_end_matches(".theme").to_owned() + SUFFIX),
            &["json"],
        )?,
        None => own(SUFFIX),
    };
    let preview = Draft::new(cx, "png").await?;
    request["preview"] = preview.0.to_string_lossy().into();
    let Designed { file, summary } = retinue_offload::run(Program::Documents, job, &request).await?;
    let path = cx.files.write(&output, file.clone().into_bytes()).await?;
    let sample = cx.files.write(&own("-sample.png"), preview.bytes().await?).await?;
    Ok(Designed { file, summary: format!("{}\nSample: {}\n{summary}", saved(&path), sample.display()) })
}

#[async_trait]
impl Tool for MakeTheme {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let one_of = |options: &[&str]| json!({"type": "string", "enum": options});
        let description = "Check a theme's contrast and save it, with a sample picture. What you leave out comes from `base`. \
            Colours are #RRGGBB; the first accent is the highlight. The skill `themes` describes the bases. \
            Give `output` only if the person wants the theme file itself.";
        let accents = json!({"type": "array", "items": text});
        let colors = json!({"background": text, "surface": text, "text": text, "muted": text, "primary": text, "accents": accents});
        let layout = json!({
            "cover": one_of(&["solid", "split", "plain"]),
            "heading": one_of(&["plain", "rule", "band"]),
            "corners": one_of(&["round", "square"]),
        });
        let properties = json!({
            "name": text,
            "base": one_of(&["harbor", "paper", "midnight", "forest", "coral", "ink"]),
            "description": text,
            "colors": schema(colors, &[]),
            "fonts": schema(json!({"heading": text, "body": text, "cjk_heading": text, "cjk_body": text}), &[]),
            "layout": schema(layout, &[]),
            "output": text,
        });
        ToolSpec::new("make_theme", description, schema(properties, &["name"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let Choices { output, mut theme } = parse(arguments)?;
        // The base's own description would no longer be true.
        theme.entry("description").or_insert_with(|| "".into());
        let name = theme.get("name").and_then(Value::as_str).filter(|name| !name.is_empty()).unwrap_or("theme");
        Ok(design(cx, "theme", json!({"choices": theme}), name, given(&output)).await?.summary)
    }
}

#[async_trait]
impl Tool for ExtractTheme {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Save the colours and fonts of a pptx, docx or xlsx as a checked theme.";
        ToolSpec::new("extract_theme", description, schema(json!({"path": text, "output": text}), &["path"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let source: Source = parse(arguments)?;
        let name = Path::new(&source.path).file_stem().unwrap_or_default().to_string_lossy();
        let request = json!({"path": cx.files.readable(&source.path).await?});
        let Designed { file, summary } = design(cx, "extract_theme", request, &name, given(&source.output)).await?;
        Ok(format!("{summary}\n{file}"))
    }
}
