//! The illustrator's tools.

use std::path::Path;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Url;
use retinue_models::Keys;
use retinue_offload::Program;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::deliver::{Draft, destination, read_text, saved, schema};
use crate::service::{Purchase, Service, client, given, price};

const MAX_PROMPT_CHARACTERS: usize = 32_000;

pub struct GenerateImage(pub Keys);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Commission {
    prompt: String,
    output: String,
    size: Option<String>,
}

#[async_trait]
impl Tool for GenerateImage {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Have the image service paint one picture, which costs money. `size`: 1024x1024 (default), 1536x1024 or 1024x1536. \
                           For another take of the same prompt, give another `output`.";
        ToolSpec::new(
            "generate_image",
            description,
            schema(json!({"prompt": text, "output": text, "size": text}), &["prompt", "output"]),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let Commission { prompt, output, size } = parse(arguments)?;
        let settings = &cx.host.settings().media.images;
        let (Some(address), Some(model)) = (given(&settings.base_url), given(&settings.model)) else {
            return Err(ToolError::failed(
                "No image service is set up. Draw the picture as SVG with render_svg, and say so in your report.",
            ));
        };
        if prompt.trim().is_empty() || prompt.chars().count() > MAX_PROMPT_CHARACTERS {
            return Err(ToolError::Failed(format!("A prompt has 1 to {MAX_PROMPT_CHARACTERS} characters.")));
        }
        let output = destination(cx, &output, &["png", "jpg", "jpeg", "webp"])?;
        let service =
            Service::at(cx, "The image service", address, "images/generations", (&self.0, "media:images")).await?;
        let body = json!({"model": model, "prompt": prompt, "n": 1, "size": given(&size).unwrap_or("1024x1024")});
        let identity = format!("{body} {:?}", Path::new(&output).file_stem());
        let usd = price(settings.usd_per_image, "media.images.usd_per_image")?;
        let purchase = Purchase { model, request: &prompt, usd, identity };
        let caller = service.clone();
        // The reply is what was paid for, so a download that fails can be tried again for free.
        let call = async move {
            let reply = caller.send(caller.post(&body)).await?;
            let has_picture = serde_json::from_slice::<Value>(&reply).is_ok_and(|reply| reply["data"][0].is_object());
            if has_picture { Ok(reply) } else { Err(no_picture()) }
        };
        let reply = purchase.make(cx, Box::pin(call)).await?;
        let bytes = picture(cx, &service, &reply).await?;
        let kind = match bytes.as_slice() {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, ..] => "jpg",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => return Err(no_picture()),
        };
        let path = cx.files.write(&Path::new(&output).with_extension(kind).to_string_lossy(), bytes).await?;
        Ok(saved(&path))
    }
}

fn no_picture() -> ToolError {
    ToolError::failed("The image service answered without a picture.")
}

async fn picture(cx: &Context, service: &Service, reply: &[u8]) -> Result<Vec<u8>, ToolError> {
    let reply: Value = serde_json::from_slice(reply).unwrap_or_default();
    if let Some(encoded) = reply["data"][0]["b64_json"].as_str().filter(|encoded| !encoded.is_empty()) {
        return BASE64_STANDARD.decode(encoded.rsplit(',').next().unwrap_or(encoded)).map_err(|_| no_picture());
    }
    let link = reply["data"][0]["url"].as_str().and_then(|link| Url::parse(link).ok());
    // Another server must prove its name, and never gets the key.
    let link = link
        .filter(|link| link.origin() == service.url.origin() || (link.scheme() == "https" && link.domain().is_some()))
        .ok_or_else(no_picture)?;
    service.send(client(cx, &link).await?.get(link)).await
}

pub struct RenderSvg;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Drawing {
    svg: Option<String>,
    path: Option<String>,
    output: String,
    scale: Option<f32>,
}

#[async_trait]
impl Tool for RenderSvg {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description =
            "Render SVG markup (`svg`) or an SVG file (`path`) to a PNG, at `scale` (default 2) times its size.";
        ToolSpec::new(
            "render_svg",
            description,
            schema(json!({"svg": text, "path": text, "output": text, "scale": {"type": "number"}}), &["output"]),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let drawing: Drawing = parse(arguments)?;
        let output = destination(cx, &drawing.output, &["png"])?;
        let svg = match (given(&drawing.svg), given(&drawing.path)) {
            (Some(svg), None) => svg.to_owned(),
            (None, Some(path)) => read_text(&cx.files.readable(path).await?).await?,
            _ => return Err(ToolError::failed("Give either `svg` or `path`.")),
        };
        let draft = Draft::new(cx, "png").await?;
        let job = json!({"svg": svg, "scale": drawing.scale.unwrap_or(2.0), "output": draft.0});
        let size: String = retinue_offload::run(Program::Tables, "svg", &job).await?;
        Ok(format!("{}\n{size}", saved(&cx.files.write(&output, draft.bytes().await?).await?)))
    }
}
