//! `make_document`.

use async_trait::async_trait;
use pulldown_cmark::{Event, Options, Parser, Tag};
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, parse};
use serde::Deserialize;
use serde_json::json;

use super::{build, checked_pictures, checked_theme, place};
use crate::deliver::{destination, read_text, schema};
use crate::service::given;

pub struct MakeDocument;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    output: String,
    markdown: Option<String>,
    path: Option<String>,
    theme: Option<String>,
    subtitle: Option<String>,
    footer: Option<String>,
    contents: Option<bool>,
    paper: Option<String>,
}

fn picture_names(markdown: &str) -> Vec<String> {
    let name =
        |event| if let Event::Start(Tag::Image { dest_url, .. }) = event { Some(dest_url.into_string()) } else { None };
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES).filter_map(name).collect()
}

#[async_trait]
impl Tool for MakeDocument {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Make a docx or pdf from `markdown` or a .md `path`.";
        let properties = json!({
            "output": text, "markdown": text, "path": text, "theme": text, "subtitle": text, "footer": text,
            "contents": {"type": "boolean"}, "paper": {"type": "string", "enum": ["a4", "letter"]},
        });
        ToolSpec::new("make_document", description, schema(properties, &["output"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let document: Description = parse(arguments)?;
        let output = destination(cx, &document.output, &["docx", "pdf"])?;
        let (markdown, source) = match (given(&document.markdown), given(&document.path)) {
            (Some(markdown), None) => (markdown.to_owned(), None),
            (None, Some(path)) => {
                let source = cx.files.readable(path).await?;
                (read_text(&source).await?, Some(source))
            }
            _ => return Err(ToolError::failed("Give either `markdown` or `path`.")),
        };
        let (pictures, markdown) = blocking(move || Ok::<_, ToolError>((picture_names(&markdown), markdown))).await?;
        let request = json!({
            "theme": checked_theme(cx, given(&document.theme)).await?,
            "pictures": checked_pictures(cx, pictures, source.as_deref().and_then(|source| source.parent())).await?,
            "markdown": markdown,
            "paper": given(&document.paper).unwrap_or("a4").to_lowercase(),
            "subtitle": given(&document.subtitle).unwrap_or_default(),
            "footer": document.footer,
            "contents": document.contents,
        });
        place(cx, &output, build(cx, "document", request, &output).await?).await
    }
}
