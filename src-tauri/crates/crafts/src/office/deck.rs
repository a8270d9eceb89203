//! `make_deck`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{build, checked_pictures, checked_theme, place, slide_picture};
use crate::deliver::{destination, digest, schema};
use crate::service::given;

pub struct MakeDeck;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    #[serde(alias = "path")]
    output: String,
    theme: Option<String>,
    template: Option<String>,
    footer: Option<String>,
    #[serde(default)]
    slides: Vec<Value>,
    /// By slide number: what replaces that slide of the last call, so that a long deck is not sent twice.
    #[serde(default, skip_serializing)]
    mend: BTreeMap<usize, Value>,
}

impl Description {
    fn mended(mut self, with: Self) -> Result<Self, ToolError> {
        let count = self.slides.len();
        for (number, replacement) in with.mend.into_iter().rev() {
            if !(1..=count).contains(&number) {
                return Err(ToolError::Failed(format!("There is no slide {number} to mend: the deck has {count}.")));
            }
            let slides = if let Value::Array(several) = replacement { several } else { vec![replacement] };
            self.slides.splice(number - 1..number, slides);
        }
        let (theme, template) = match (with.theme, with.template) {
            (None, None) => (self.theme, self.template),
            chosen => chosen,
        };
        Ok(Self { theme, template, footer: with.footer.or(self.footer), ..self })
    }
}

/// The description behind the last call for one output, and the one before it, which a rerun of that call needs.
#[derive(Default, Serialize, Deserialize)]
struct History {
    call: String,
    before: Option<Value>,
    after: Option<Value>,
}

/// Applies `mend`, and keeps the result for the next call.
async fn recall(cx: &Context, asked: Description) -> Result<Description, ToolError> {
    let file = cx.ensure_dir().await?.join(format!(".deck-{}.json", digest(&asked.output)));
    let stored = tokio::fs::read(&file).await.unwrap_or_default();
    let history: History = serde_json::from_slice(&stored).unwrap_or_default();
    let before = if history.call == cx.call_key { history.before } else { history.after };
    let description = match (asked.slides.is_empty(), before.clone().map(serde_json::from_value::<Description>)) {
        (true, Some(Ok(earlier))) => earlier.mended(asked)?,
        (false, _) if asked.mend.is_empty() => asked,
        _ => return Err(ToolError::failed("Give `slides`, or `mend` alone after an earlier call with this `output`.")),
    };
    let history = History { call: cx.call_key.clone(), before, after: Some(json!(description)) };
    tokio::fs::write(file, json!(history).to_string()).await?;
    Ok(description)
}

#[async_trait]
impl Tool for MakeDeck {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Make a pptx; see the skill `slides`. A slide has a title, and bullets, chart, table, \
            image, columns, steps or stats.";
        let slides = json!({"type": "array", "items": {"type": "object"}});
        let properties = json!({"output": text, "slides": slides, "theme": text, "template": text, "footer": text, "mend": {"type": "object"}});
        ToolSpec::new("make_deck", description, schema(properties, &["output"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let deck = recall(cx, parse(arguments)?).await?;
        let output = destination(cx, &deck.output, &["pptx"])?;
        let template = match (given(&deck.template), given(&deck.theme)) {
            (Some(_), Some(_)) => return Err(ToolError::failed("Give `theme` or `template`, not both.")),
            (Some(template), None) => Some(cx.files.readable(template).await?),
            (None, _) => None,
        };
        let pictures: Vec<_> = deck.slides.iter().filter_map(slide_picture).collect();
        let request = json!({
            "theme": checked_theme(cx, given(&deck.theme)).await?,
            "pictures": checked_pictures(cx, pictures, None).await?,
            "template": template,
            "footer": deck.footer.unwrap_or_default(),
            "slides": deck.slides,
        });
        match build(cx, "deck", request, &output).await {
            Err(ToolError::Failed(faults)) if faults.starts_with("Slide ") => Err(ToolError::Failed(format!(
                "Not saved yet.\n{faults}\nCall again with only `output` and `mend`, such as {{\"4\": slide}}, or \
                 {{\"4\": [slide, slide]}} to split one."
            ))),
            built => place(cx, &output, built?).await,
        }
    }
}
