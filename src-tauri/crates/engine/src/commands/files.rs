use retinue_protocol::{
    Event, Failure, Topic,
    files::{ListAllowances, ListChanges, Preview, ReadPreview, RevokeAllowance, Undo},
    tickets::Abort,
};

use crate::{Engine, Extensions};

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(undo);
    extensions.command(preview);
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
async fn preview(engine: Engine, ReadPreview { ticket, path }: ReadPreview) -> Result<Preview, Failure> {
    let reported = engine.ledger.reader().ticket(&ticket).await?.files.contains(&path);
    let changed = async || -> Result<bool, Failure> {
        Ok(engine
            .journal
            .changes(&ticket)
            .await?
            .changes
            .iter()
            .any(|change| *change.to.as_ref().unwrap_or(&change.path) == path))
    };
    if !reported && !changed().await? {
        return Err(Failure::refused("That file is not one of this task's."));
    }
    retinue_tools::preview(&path).await
}
