//! A ticket owns the threads that it answers, and may watch others. A watched thread never wakes it.

use std::sync::Arc;

use retinue_protocol::text::cut;
use retinue_protocol::{ConversationId, TicketId, channels::Channel};

use super::{Post, Thread, arrive::Stored, from_word};
use crate::{Assistant, Error, Mail, NoticeBody, Pending, Reader, Result, Sender, Ticket, Worker, tx::Tx};

const WATCHED_CHARACTERS: usize = 2_000;
/// A ticket that has ended may never read them, so no more than this many wait for it.
const MOST_UNREAD: usize = 20;
const EXCERPTS: i64 = 20;

/// The thread that a conversation was started in.
pub struct ThreadView {
    pub channel: Channel,
    pub key: String,
    pub title: String,
    pub subscribed: bool,
    /// Its first and latest messages that did not come as requests, oldest first.
    pub others: Vec<Excerpt>,
}

pub struct Excerpt {
    pub author: String,
    pub text: String,
}

impl Tx {
    /// The tickets that own or watch a thread, and whose grants stand.
    pub(super) async fn subscribers(&mut self, thread: i64, owns: bool) -> Result<Vec<Arc<Ticket>>> {
        let ids: Vec<String> = sqlx::query_scalar(
            "SELECT ticket FROM subscriptions JOIN grants USING (ticket)
             WHERE thread = ? AND owns = ? AND dropped IS NULL AND revoked_at IS NULL",
        )
        .bind(thread)
        .bind(owns)
        .fetch_all(self.sql().await?)
        .await?;
        let mut tickets = Vec::new();
        for id in ids {
            tickets.push(self.ticket(&id.into()).await?);
        }
        Ok(tickets)
    }

    pub(super) async fn show_watchers(&mut self, thread: &Thread, message: &Stored) -> Result<Vec<TicketId>> {
        let mut shown = Vec::new();
        for ticket in self.subscribers(thread.id, false).await? {
            if ticket.mail.len() < MOST_UNREAD {
                let words = cut(&message.text, WATCHED_CHARACTERS);
                let text = format!("In {}, which you watch, {} wrote: {words}", thread.key, message.author);
                let mail = Mail { from: Sender::Background, text };
                shown.push(self.mail_ticket(Arc::unwrap_or_clone(ticket), mail).await?.id.clone());
            }
        }
        Ok(shown)
    }

    /// The thread that `name` means in this conversation. It must have the same readers as the conversation's own.
    async fn neighbouring_thread(&mut self, conversation: &ConversationId, name: &str) -> Result<Thread> {
        let own = sqlx::query_as("SELECT channel, key FROM threads WHERE conversation = ?").bind(conversation.as_str());
        let own: Option<(String, String)> = own.fetch_optional(self.sql().await?).await?;
        let (channel, key) = own.ok_or_else(|| Error::refused("This conversation is not in a thread."))?;
        let place = key.split_once('#').map_or(&*key, |(place, _)| place);
        let (named_place, name) = name.trim().split_once('#').unwrap_or(("", name.trim()));
        let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
        if !is_name || !(named_place.is_empty() || named_place.eq_ignore_ascii_case(place)) {
            return Err(Error::Refused(format!("Name a thread of {place}, such as #12. Others are out of reach.")));
        }
        self.thread(from_word(channel)?, &format!("{place}#{name}"), "").await
    }
}

impl Assistant {
    /// Has a ticket told of what allowed people write in another thread. Returns that thread's key.
    pub fn watch(&self, ticket: TicketId, thread: String) -> Pending<String> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                if !tx.ticket_in(&id, &ticket).await?.granted {
                    return Err(Error::refused("That task was stopped."));
                }
                let thread = tx.neighbouring_thread(&id, &thread).await?;
                let insert = sqlx::query(
                    "INSERT INTO subscriptions (thread, ticket, owns) VALUES (?, ?, FALSE)
                     ON CONFLICT DO UPDATE SET dropped = NULL",
                );
                insert.bind(thread.id).bind(ticket.as_str()).execute(tx.sql().await?).await?;
                Ok(thread.key)
            })
        })
    }
}

impl Worker {
    /// Stops watching a thread. One that it owns cannot be dropped.
    pub fn drop_thread(&self, thread: String, reason: String) -> Pending<()> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.live(&worker).await?;
                let Thread { id, key, .. } = tx.neighbouring_thread(&worker.conversation, &thread).await?;
                let update =
                    sqlx::query("UPDATE subscriptions SET dropped = ? WHERE thread = ? AND ticket = ? AND NOT owns");
                let update = update.bind(&reason).bind(id).bind(worker.ticket.as_str());
                if update.execute(tx.sql().await?).await?.rows_affected() == 0 {
                    return Err(Error::Refused(format!("You can drop only a thread that you watch, and not {key}.")));
                }
                let note = format!("Task {} no longer watches {key}: {reason}", worker.ticket);
                tx.notify(&worker.conversation, NoticeBody::Note(note), false)
            })
        })
    }

    /// Gives a message that was routed to it back to the assistant: that one, or else the latest. It works once.
    pub fn hand_back(&self, message: Option<i64>, reason: String) -> Pending<()> {
        let worker = self.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.live(&worker).await?;
                let found: Option<(i64, String, String, Option<i64>, bool)> = sqlx::query_as(
                    "SELECT id, author, text, line, handed_back FROM thread_messages
                     WHERE thread IN (SELECT id FROM threads WHERE conversation = ?1) AND coalesce(id = ?3, TRUE)
                     AND (handed_back OR decision = 'routed' AND instr(tickets, ?2)) ORDER BY id DESC LIMIT 1",
                )
                .bind(worker.conversation.as_str())
                .bind(worker.ticket.as_str())
                .bind(message)
                .fetch_optional(tx.sql().await?)
                .await?;
                let (id, author, text, line, handed_back) =
                    found.ok_or_else(|| Error::refused("No such message was passed to you."))?;
                if handed_back {
                    return Err(Error::refused("That message has been handed back once. Deal with it, or report."));
                }
                let update = sqlx::query("UPDATE thread_messages SET handed_back = TRUE WHERE id = ?").bind(id);
                update.execute(tx.sql().await?).await?;
                let note = format!("Task {} hands the message below back to you: {reason}", worker.ticket);
                tx.notify(&worker.conversation, NoticeBody::Note(note), false)?;
                tx.queue_for_triage(&worker.conversation, &Stored { id, author, text, line }).await
            })
        })
    }
}

impl Post {
    /// Makes a thread that a ticket has opened its own, and part of its conversation.
    pub fn adopt(&self, ticket: TicketId, key: String, title: String) -> Pending<()> {
        let channel = self.channel;
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let (ticket, thread) = (tx.ticket(&ticket).await?, tx.thread(channel, &key, &title).await?);
                sqlx::query(
                    "UPDATE threads SET conversation = coalesce(conversation, ?1) WHERE id = ?2;
                     INSERT OR REPLACE INTO subscriptions (thread, ticket, owns)
                     SELECT id, ?3, TRUE FROM threads WHERE id = ?2 AND conversation = ?1",
                )
                .bind(ticket.conversation.as_str())
                .bind(thread.id)
                .bind(ticket.id.as_str())
                .execute(tx.sql().await?)
                .await?;
                Ok(())
            })
        })
    }
}

impl Reader {
    pub async fn thread_of(&self, conversation: &ConversationId) -> Result<Option<ThreadView>> {
        let query = sqlx::query_as(
            "SELECT id, channel, key, title, subscribed FROM threads WHERE conversation = ? ORDER BY id",
        );
        let found: Option<(i64, String, _, _, _)> =
            query.bind(conversation.as_str()).fetch_optional(&self.pool).await?;
        let Some((id, channel, key, title, subscribed)) = found else { return Ok(None) };
        let rows: Vec<(String, String)> = sqlx::query_as(
            "SELECT author, text FROM (
                 SELECT * FROM thread_messages WHERE thread = ? AND text != '' AND (opens OR line IS NULL)
                 ORDER BY opens DESC, id DESC LIMIT ?)
             ORDER BY sent_at, id",
        )
        .bind(id)
        .bind(EXCERPTS)
        .fetch_all(&self.pool)
        .await?;
        let others = rows.into_iter().map(|(author, text)| Excerpt { author, text }).collect();
        Ok(Some(ThreadView { channel: from_word(channel)?, key, title, subscribed, others }))
    }
}
