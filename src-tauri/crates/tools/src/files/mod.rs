//! The file tools, which every agent has. Their descriptions are short, since each request carries them.

mod arrange;
mod bulk;
mod list;
mod read;
mod search;
mod select;
mod write;

use std::sync::Arc;

pub(crate) use read::{DOCUMENTS, document_page};
pub use read::{extension, is_converted};

use crate::Tool;

pub fn file_tools() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::ReadFile),
        Arc::new(list::ListFiles),
        Arc::new(search::SearchFiles),
        Arc::new(write::WriteFile),
        Arc::new(write::EditFile),
        Arc::new(arrange::MoveFiles),
        Arc::new(arrange::DeleteFiles),
    ]
}

fn spec(
    name: &str,
    description: &str,
    properties: serde_json::Value,
    required: &[&str],
) -> retinue_protocol::message::ToolSpec {
    let parameters = serde_json::json!({ "type": "object", "properties": properties, "required": required });
    retinue_protocol::message::ToolSpec::new(name, description, parameters)
}

/// The line that ends one page of several.
fn page_note(page: usize, pages: usize) -> String {
    match (page, pages) {
        (_, ..=1) => String::new(),
        _ if page == pages => format!("\n[Page {page} of {pages}, the last.]"),
        _ => format!("\n[Page {page} of {pages}. Ask for page {} to go on.]", page + 1),
    }
}

fn no_such_page(page: usize, pages: usize) -> crate::ToolError {
    crate::ToolError::Failed(format!("There is no page {page}: the last is page {pages}."))
}
