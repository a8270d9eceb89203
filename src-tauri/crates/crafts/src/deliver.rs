//! How a craft reads its material and hands over what it made.

use std::path::{Path, PathBuf};

use retinue_protocol::Mode;
use retinue_tools::text::Text;
use retinue_tools::{Context, ToolError, blocking, disk, extension};
use serde_json::{Value, json};

const MAX_TEXT_BYTES: u64 = 32 << 20;

pub fn schema(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

pub fn digest(of: impl std::fmt::Debug) -> String {
    blake3::hash(format!("{of:?}").as_bytes()).to_hex()[..32].to_owned()
}

/// `path` has been checked.
pub async fn read_text(path: &Path) -> Result<String, ToolError> {
    let path = path.to_owned();
    blocking(move || {
        let text = Text::decode(&disk::read(&path, MAX_TEXT_BYTES)?);
        text.map(|text| text.content)
            .ok_or_else(|| ToolError::Failed(format!("{} is not a text file.", path.display())))
    })
    .await
}

pub fn is_read_only(cx: &Context) -> bool {
    cx.grant.read_only() || cx.host.mode() == Mode::ReadOnly
}

/// Where a result goes. A task that may not change the folder keeps its results in its own directory.
pub fn destination(cx: &Context, output: &str, extensions: &[&str]) -> Result<String, ToolError> {
    let output = match extension(output).as_str() {
        "" => format!("{output}.{}", extensions[0]),
        own if extensions.contains(&own) => output.to_owned(),
        _ => return Err(ToolError::Failed(format!("`output` must end in .{}.", extensions.join(" or .")))),
    };
    Ok(if is_read_only(cx) { cx.dir.join(output).to_string_lossy().into_owned() } else { output })
}

pub fn saved(path: &Path) -> String {
    format!("Saved {}", path.display())
}

/// A file in the own directory for a child program to write. It is removed on drop.
pub struct Draft(pub PathBuf);

impl Draft {
    pub async fn new(cx: &Context, extension: &str) -> Result<Self, ToolError> {
        Ok(Self(cx.ensure_dir().await?.join(format!(".draft-{}.{extension}", digest(&cx.call_key)))))
    }

    pub async fn bytes(self) -> Result<Vec<u8>, ToolError> {
        Ok(tokio::fs::read(&self.0).await?)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}
