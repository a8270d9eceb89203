//! MCP tools as agents meet them: offered directly while they are few, and through two tools of Retinue's beyond that.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_STANDARD};
use retinue_protocol::{
    message::ToolSpec,
    prompts::{Action, Caution},
};
use retinue_tools::{Context, Effect, Need, Tool, ToolError, blocking, parse};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ResourceContents};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Mcp,
    catalogue::{Catalogue, Listed, is_read_only},
    connection::Problem,
    server::Server,
};

/// Tools whose definitions together take more than this are looked up on demand.
const DIRECT_BYTES: usize = 3000;
/// Below the five minutes after which a ticket counts as stalled.
const CALL_LIMIT: Duration = Duration::from_secs(240);

pub(crate) fn is_granted(cx: &Context, server: &str) -> bool {
    cx.grant.servers.as_ref().is_none_or(|servers| servers.iter().any(|granted| granted == server))
}

pub(crate) fn offer(mcp: &Mcp, catalogue: Catalogue) -> Vec<Arc<dyn Tool>> {
    if catalogue.prompt_bytes() <= DIRECT_BYTES {
        return catalogue.0.into_iter().map(|listed| Arc::new(Direct(mcp.clone(), listed)) as Arc<dyn Tool>).collect();
    }
    let catalogue = Arc::new(catalogue);
    vec![Arc::new(Find(catalogue.clone())), Arc::new(Use(mcp.clone(), catalogue))]
}

struct Direct(Mcp, Arc<Listed>);

#[async_trait]
impl Tool for Direct {
    fn spec(&self) -> ToolSpec {
        self.1.spec.clone()
    }

    fn effect(&self) -> Effect {
        if is_read_only(&self.1.tool) { Effect::Reads } else { Effect::Outside }
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        call(&self.0, cx, &self.1, parse(arguments)?).await
    }
}

struct Find(Arc<Catalogue>);

#[async_trait]
impl Tool for Find {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "mcp_find",
            format!(
                "Look up the person's own tools by name or keywords, to learn their arguments for mcp_call.\n{}",
                self.0.overview()
            ),
            json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            query: String,
        }
        Ok(cx.bounded(self.0.find(&parse::<Arguments>(arguments)?.query)).await)
    }
}

struct Use(Mcp, Arc<Catalogue>);

#[async_trait]
impl Tool for Use {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(
            "mcp_call",
            "Call a tool that mcp_find showed.",
            json!({"type": "object", "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}}, "required": ["name"]}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        #[derive(Deserialize)]
        struct Arguments {
            name: String,
            #[serde(default)]
            arguments: Value,
        }
        let Arguments { name, arguments } = parse(arguments)?;
        let unknown = || ToolError::Failed(format!("There is no tool named {name}. Look it up with mcp_find."));
        let listed = self.1.get(&name).ok_or_else(unknown)?;
        let arguments = match arguments {
            Value::Null => JsonObject::new(),
            Value::Object(arguments) => arguments,
            Value::String(text) => parse(&text)?,
            other => parse(&other.to_string())?,
        };
        call(&self.0, cx, listed, arguments).await
    }
}

async fn call(mcp: &Mcp, cx: &Context, listed: &Listed, arguments: JsonObject) -> Result<String, ToolError> {
    let (name, tool) = (&listed.server, listed.tool.name.as_ref());
    if !is_granted(cx, name) {
        return Err(ToolError::Failed(format!("This task may not use {name}.")));
    }
    // The list that was offered may be from an earlier run, so only the running server's word counts.
    let server = mcp.server(&cx.host.settings(), name)?;
    server.connect().await.map_err(|problem| failed(&server, problem))?;
    let current = server.tools().await;
    let current = current.iter().find(|current| current.name == tool);
    let current = current.ok_or_else(|| ToolError::Failed(format!("{name} no longer has a tool named {tool}.")))?;
    if !is_read_only(current) {
        let shown = serde_json::to_string_pretty(&arguments).unwrap_or_default();
        let action = Action::Tool { server: name.clone(), tool: tool.to_owned(), arguments: shown };
        cx.authorize(Need::Tool, action, vec![Caution::CannotUndo], ("tool", &format!("{name}: {tool}"))).await?;
    }

    // While the prompt was open, the server may have crashed or been removed.
    let server = mcp.server(&cx.host.settings(), name)?;
    let connection = server.connect().await.map_err(|problem| failed(&server, problem))?;
    let limit = server
        .settings
        .timeout_seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .unwrap_or(CALL_LIMIT);
    let late = |_| {
        ToolError::Failed(format!(
            "{name} did not answer within {limit:?}, and the call was cancelled. It may have taken effect."
        ))
    };
    let result = tokio::time::timeout(limit, connection.call(tool, arguments)).await.map_err(late)?;
    let result = result.map_err(|problem| failed(&server, problem))?;
    // A tool may return mail, notes or files, after which made-up addresses must ask.
    let files = cx.files.clone();
    blocking(move || files.mark_seen()).await;
    let is_error = result.is_error == Some(true);
    let text = cx.bounded(connection.secrets.hide(text_of(cx, result).await?)).await;
    if is_error { Err(ToolError::Failed(text)) } else { Ok(text) }
}

fn failed(server: &Server, problem: Problem) -> ToolError {
    ToolError::Failed(match problem {
        Problem::Other(message) => format!("{}: {message}", server.name),
        sign_in @ Problem::SignIn(_) => {
            server.report(sign_in);
            format!("{} needs the person to sign in, which they can do in Settings, under Tools.", server.name)
        }
    })
}

/// Pictures, sound and other binary content go to files in the agent's directory.
async fn text_of(cx: &Context, result: CallToolResult) -> Result<String, ToolError> {
    let mut parts = Vec::new();
    for block in result.content {
        parts.push(match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::Image(image) => save(cx, &image.data, &image.mime_type).await?,
            ContentBlock::Audio(audio) => save(cx, &audio.data, &audio.mime_type).await?,
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => format!("{uri}:\n{text}"),
                ResourceContents::BlobResourceContents { blob, mime_type, .. } => {
                    save(cx, &blob, &mime_type.unwrap_or_default()).await?
                }
                other => json!(other).to_string(),
            },
            other => json!(other).to_string(),
        });
    }
    if parts.is_empty() {
        parts
            .push(result.structured_content.map_or("The tool returned nothing.".into(), |content| content.to_string()));
    }
    Ok(parts.join("\n"))
}

async fn save(cx: &Context, base64: &str, media_type: &str) -> Result<String, ToolError> {
    let Ok(bytes) = BASE64_STANDARD.decode(base64.trim()) else {
        return Ok(format!("[{media_type} content that could not be decoded]"));
    };
    let extension = match media_type.split_once('/').map(|(_, subtype)| subtype) {
        Some("mpeg") => "mp3",
        Some("svg+xml") => "svg",
        Some("plain") => "txt",
        Some(known @ ("png" | "jpeg" | "gif" | "webp" | "wav" | "ogg" | "pdf" | "json" | "csv" | "zip" | "gzip")) => {
            known
        }
        _ => "bin",
    };
    let path = cx.dir.join(format!("result-{}.{extension}", &blake3::hash(&bytes).to_hex()[..10]));
    let path = cx.files.write(&path.to_string_lossy(), bytes).await?;
    Ok(format!("[{media_type} saved as {}]", path.display()))
}
