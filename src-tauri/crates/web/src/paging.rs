//! Long texts, a page at a time.

use retinue_tools::{ToolError, text::head};

/// In bytes. With its heading, a page still fits one tool result.
const PAGE: usize = 18_000;

/// One page, counted from 1, with a line that says how to go on if there are more.
pub(crate) fn page(text: &str, page: Option<usize>) -> Result<String, ToolError> {
    let mut pages = vec![head(text, PAGE)];
    let mut rest = &text[pages[0].len()..];
    while !rest.is_empty() {
        let (next, after) = rest.split_at(head(rest, PAGE).len());
        pages.push(next);
        rest = after;
    }
    let (page, count) = (page.unwrap_or(1).max(1), pages.len());
    match pages.get(page - 1) {
        None => Err(ToolError::Failed(format!("There is no page {page}: the last is page {count}."))),
        Some(text) if count == 1 => Ok((*text).to_owned()),
        Some(text) if page == count => Ok(format!("{text}\n[Page {page} of {count}.]")),
        Some(text) => Ok(format!("{text}\n[Page {page} of {count}. Ask for page {} to go on.]", page + 1)),
    }
}
