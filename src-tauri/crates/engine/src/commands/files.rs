use std::path::Path;

use retinue_protocol::{
    Event, Failure, TicketId, Topic,
    files::{FileChange, ListAllowances, ListChanges, ReadPreview, ReadThumbnail, RevokeAllowance, Undo},
    tickets::Abort,
};

use crate::{Engine, Extensions};

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(undo);
    extensions.command(|engine, ReadPreview { ticket, path }| async move {
        retinue_tools::preview(own_file(&engine, &ticket, &path).await?).await
    });
    extensions.command(|engine, ReadThumbnail { ticket, path }| async move {
        retinue_tools::thumbnail(own_file(&engine, &ticket, &path).await?).await
    });
    extensions.command(|engine, ListChanges { ticket }| async move { engine.journal.changes(&ticket).await });
    extensions.command(|engine, ListAllowances {}| async move { engine.journal.allowances().await });
    extensions.command(|engine, RevokeAllowance { allowance }| async move {
        engine.journal.revoke(allowance).await?;
        engine.emit(Event::Changed { topic: Topic::Allowances });
        Ok(())
    });
}

async fn undo(engine: Engine, Undo { ticket }: Undo) -> Result<(), Failure> {
    super::tickets::abort(engine.clone(), Abort { ticket: ticket.clone() }).await?;
    let conversation = engine.ledger.reader().ticket(&ticket).await?.conversation;
    let undone = engine.journal.undo(&ticket, |question| engine.ask(&conversation, Some(&ticket), question)).await?;
    if undone {
        engine.emit(Event::Changed { topic: Topic::Changes });
        engine
            .ledger
            .person()
            .note(conversation, format!("The person undid the changes of task {ticket}."), false)
            .await?;
    }
    Ok(())
}

/// A card shows its own ticket's files, and no others.
async fn own_file<'a>(engine: &Engine, ticket: &TicketId, path: &'a Path) -> Result<&'a Path, Failure> {
    let is_it = |change: &FileChange| change.to.as_ref().unwrap_or(&change.path) == path;
    let is_own = engine.ledger.reader().ticket(ticket).await?.files.iter().any(|file| file == path)
        || engine.journal.changes(ticket).await?.changes.iter().any(is_it);
    is_own.then_some(path).ok_or_else(|| Failure::refused("That file is not one of this task's."))
}
