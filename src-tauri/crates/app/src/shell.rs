//! The shell, and developers' private copies.

use std::sync::Arc;

use async_trait::async_trait;
use retinue_engine::{AttemptHook, DEVELOPER, Engine, Extensions};
use retinue_ledger::Ticket;
use retinue_shell::{Sandbox, Shell, merge_copy, open_copy};
use retinue_tools::{Context, ToolError};

pub fn install(extensions: &mut Extensions) {
    extensions.tool(Arc::new(Shell::default()));
    if Sandbox::is_installed() {
        extensions.lend_to_assistant(Arc::new(Shell { for_assistant: true, ..Shell::default() }));
    }
    extensions.hook(PrivateCopies);
}

struct PrivateCopies;

#[async_trait]
impl AttemptHook for PrivateCopies {
    async fn before_attempt(&self, _: &Engine, ticket: &Ticket, cx: &mut Context) -> Result<Option<String>, ToolError> {
        if ticket.role.as_deref() != Some(DEVELOPER) {
            return Ok(None);
        }
        open_copy(cx).await?;
        let fate = match cx.grant.read_only() {
            true => "Nothing in it reaches the person",
            false => "When you report done, all its changes are merged back, except ignored files",
        };
        Ok(cx.files.private_copy().map(|copy| {
            format!(
                "You work on a private copy of the person's folder, at {}. Relative paths and commands start there. \
                 It leaves out ignored files (so install dependencies afresh), secrets and very large files. \
                 The person's own edits come into it whenever you resume. {fate}.",
                copy.display()
            )
        }))
    }

    async fn before_done(&self, _: &Engine, _: &Ticket, cx: &Context) -> Result<Option<String>, ToolError> {
        merge_copy(cx).await.map(|()| None)
    }
}
