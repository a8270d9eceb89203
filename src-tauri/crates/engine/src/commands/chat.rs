use std::path::PathBuf;

use retinue_ledger::{ConversationRecord, Turn};
use retinue_protocol::{
    ConversationId, Failure,
    chat::{
        Conversation, DeleteConversation, LineKind, ListConversations, NewConversation, Overview, Page, ReadOverview,
        ReadPage, Resume, RetryReply, SendMessage, Settle, StopReply, UpdateConversation,
    },
    prompts::{Answer, LeaveUnattended},
};

use super::{
    check_message,
    folders::{existing, existing_folder},
};
use crate::{Engine, Extensions, blocking};

const PAGE_LINES: usize = 50;
const MOST_ATTACHMENTS: usize = 200;

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(overview);
    extensions.command(new_conversation);
    extensions.command(page);
    extensions.command(send);
    extensions.command(update);
    extensions.command(delete);
    extensions.command(|engine, ListConversations { before }| conversations(engine, before));
    extensions.command(|engine, RetryReply { conversation }| retry_reply(engine, conversation));
    extensions.command(|engine, StopReply { conversation }| async move {
        engine.board.lock().desks.get(&conversation).inspect(|desk| desk.cancel.cancel());
        Ok(())
    });
    extensions.command(|engine, Answer { prompt, choice }| async move { engine.answer_prompt(&prompt, choice) });
    extensions.command(|engine, LeaveUnattended { conversation }| async move {
        engine.leave_unattended(conversation);
        Ok(())
    });
    extensions.command(|engine, Resume { one_off }| async move {
        engine.resume();
        if one_off != Some(true) {
            engine.start_services();
        }
        Ok(())
    });
    extensions.command(|engine, Settle { conversation }| async move {
        engine.until(|board| board.is_idle(conversation.as_ref())).await;
        Ok(())
    });
}

async fn conversations(engine: Engine, before: Option<i64>) -> Result<Vec<Conversation>, Failure> {
    Ok(engine.ledger.reader().conversations(before).await?.iter().map(ConversationRecord::view).collect())
}

async fn overview(engine: Engine, _: ReadOverview) -> Result<Overview, Failure> {
    let (conversations, today) = (conversations(engine.clone(), None).await?, engine.today().await?.spend);
    let open = engine.ledger.reader().open_tickets().await?;
    let prompts = engine.prompts.lock().list();
    let board = engine.board.lock();
    Ok(Overview {
        conversations,
        open_cards: open.iter().map(|ticket| board.card(ticket)).collect(),
        prompts,
        turns: board.desks.iter().filter(|(_, desk)| desk.speaking).map(|(id, _)| id.clone()).collect(),
        today,
        settings: (*engine.settings()).clone(),
        team: engine.roster.snapshot().team(),
        has_model: engine.model_for("assistant").is_ok(),
    })
}

async fn new_conversation(
    engine: Engine,
    NewConversation { folder, mode }: NewConversation,
) -> Result<Conversation, Failure> {
    let mut record = engine.blank_conversation(folder).await?;
    record.mode = mode.unwrap_or(record.mode);
    Ok(engine.ledger.person().start_conversation(record).await?.view())
}

async fn page(engine: Engine, ReadPage { conversation, before }: ReadPage) -> Result<Page, Failure> {
    engine.attend(&conversation);
    let reader = engine.ledger.reader();
    let mut lines = reader.lines(&conversation, before, PAGE_LINES as i64 + 1).await?;
    let has_earlier = lines.len() > PAGE_LINES;
    lines.drain(..usize::from(has_earlier));
    let mentioned: Vec<_> = lines.iter().flat_map(|line| &line.tickets).collect();
    let tickets = reader.tickets_beside(&conversation, &mentioned).await?;
    let board = engine.board.lock();
    Ok(Page { cards: tickets.iter().map(|ticket| board.card(ticket)).collect(), lines, has_earlier })
}

async fn send(engine: Engine, SendMessage { conversation, text, attachments }: SendMessage) -> Result<(), Failure> {
    let picked = attachments.unwrap_or_default();
    if picked.len() > MOST_ATTACHMENTS {
        return Err(Failure::refused(format!(
            "Attach at most {MOST_ATTACHMENTS} files, or choose their folder instead."
        )));
    }
    if picked.is_empty() || !text.trim().is_empty() {
        check_message(&text)?;
    }
    let mut attachments = Vec::new();
    for path in picked {
        attachments.push(existing(&engine, path).await?.0);
    }
    engine.ledger.person().send(conversation, text, attachments).await?;
    Ok(())
}

/// The new turn stands in for the one that failed, so it has that turn's message behind it.
pub(super) async fn retry_reply(engine: Engine, id: ConversationId) -> Result<(), Failure> {
    let lines = engine.ledger.reader().lines(&id, None, PAGE_LINES as i64).await?;
    let mut since_reply = lines.iter().rev().take_while(|line| line.kind != LineKind::Assistant);
    let source = since_reply.find(|line| line.kind == LineKind::Person).map(|line| line.line);
    let person = engine.ledger.person();
    let reopened = person.update_conversation(id.clone(), move |record| {
        record.turn.get_or_insert(Turn { source, ..Turn::default() });
    });
    let noted = person.note(id, "Your last reply did not get through. Go on from there.".into(), true);
    reopened.await?;
    Ok(noted.await?)
}

async fn update(engine: Engine, command: UpdateConversation) -> Result<Conversation, Failure> {
    let UpdateConversation { conversation, title, folders: picked, mode } = command;
    let title = title.map(|title| title.trim().chars().take(200).collect::<String>()).filter(|title| !title.is_empty());
    let mut folders = Vec::new();
    if let Some(picked) = picked {
        // Its own folder may not have been made yet, so those that it already has are not checked again.
        let current = engine.ledger.reader().conversation(&conversation).await?.folders;
        for folder in picked {
            folders.push(if current.contains(&folder) { folder } else { existing_folder(&engine, folder).await? });
        }
        if folders.is_empty() {
            folders.push(engine.own_folder(&conversation).await?);
        }
    }
    let change = move |record: &mut ConversationRecord| {
        record.mode = mode.unwrap_or(record.mode);
        record.title = title.unwrap_or(std::mem::take(&mut record.title));
        if !folders.is_empty() {
            record.folders = folders;
        }
    };
    Ok(engine.ledger.person().update_conversation(conversation, change).await?.view())
}

async fn delete(engine: Engine, DeleteConversation { conversation }: DeleteConversation) -> Result<(), Failure> {
    let person = engine.ledger.person();
    // Twice over if need be: a turn that was in flight may have opened more work.
    loop {
        engine.board.lock().desks.get(&conversation).inspect(|desk| desk.cancel.cancel());
        person.abort_all(Some(conversation.clone())).await?;
        let idle = engine.until(|board| board.is_idle(Some(&conversation)));
        if tokio::time::timeout(std::time::Duration::from_millis(200), idle).await.is_ok() {
            break;
        }
    }
    let tickets: Vec<_> = engine.ledger.reader().tickets_of(&conversation).await?.into_iter().map(|it| it.id).collect();
    person.delete_conversation(conversation.clone()).await?;
    engine.journal.forget(&tickets).await?;
    let folders: Vec<_> =
        tickets.iter().map(|id| engine.ticket_dir(id)).chain([engine.conversation_dir(&conversation)]).collect();
    let remove = |folder: &PathBuf| {
        // Beside each folder, out of its agent's reach, lies the seal of its archive of sources.
        _ = std::fs::remove_file(folder.with_added_extension("seal"));
        if folder.exists() { std::fs::remove_dir_all(folder) } else { Ok(()) }
    };
    Ok(blocking(move || folders.iter().try_for_each(remove)).await?)
}
