//! Storing a message once, and sending it where its thread's state says: to nobody, a ticket or the assistant.

use std::sync::Arc;

use retinue_protocol::text::cut;
use retinue_protocol::{
    ConversationId, Millis, TicketId,
    channels::{Channel, Decision},
    chat::{Line, LineKind},
    tickets::Pause,
};

use super::{Post, Terms, Thread, word};
use crate::{
    ConversationRecord, NoticeBody, Pending, Result, Ticket,
    conversation::LineBody,
    error::to_json,
    lifecycle::{fetch_tickets, tickets_where},
    person::title_of,
    tx::Tx,
};

const NOTED_CHARACTERS: usize = 1_000;

/// What the gate makes of a message by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Dropped(Decision),
    /// An allowed person asks to stop, and is told so in these words.
    Stop(&'static str),
    Allowed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrival {
    /// `place#name`, where all threads of a place have the same readers.
    pub thread: String,
    /// Empty if this message does not tell.
    pub title: String,
    pub key: String,
    pub author: String,
    pub text: String,
    pub url: Option<String>,
    /// Where in the thread a reply belongs, in the channel's own terms.
    pub reply_to: String,
    pub sent_at: Millis,
    /// Whether it is the thread's first message.
    pub opens: bool,
    pub addressed: bool,
    /// Whether the thread is one long chat with her, so that its messages are not all about one job.
    pub direct: bool,
}

#[derive(Debug, Default)]
pub struct Received {
    pub new: usize,
    /// Where the last word was a stop, so that a reply in the making should end too.
    pub stopped: Vec<ConversationId>,
}

/// A message that has its row.
pub(super) struct Stored {
    pub id: i64,
    pub author: String,
    pub text: String,
    pub line: Option<i64>,
}

/// The ticket that a message in an owned thread is plainly for. If that is not plain, the assistant decides.
fn addressee(owners: &[Arc<Ticket>], direct: bool) -> Option<&Arc<Ticket>> {
    let asking: Vec<_> = owners.iter().filter(|ticket| ticket.pause == Some(Pause::Question)).collect();
    let open: Vec<_> = owners.iter().filter(|ticket| !ticket.status.has_ended()).collect();
    match (&asking[..], &open[..], owners) {
        _ if direct => None,
        ([only], ..) | ([], [only], _) => Some(only),
        ([], [], [only]) => Some(only),
        _ => None,
    }
}

impl Post {
    /// Stores the messages that are new, in this order.
    pub fn receive(&self, terms: Arc<Terms>, arrivals: Vec<(Arrival, Standing)>) -> Pending<Received> {
        let channel = self.channel;
        self.ledger.write(move |tx| {
            Box::pin(async move {
                let mut received = Received::default();
                for (arrival, standing) in arrivals {
                    tx.arrive(channel, &terms, arrival, standing, &mut received).await?;
                }
                Ok(received)
            })
        })
    }
}

impl Tx {
    async fn arrive(
        &mut self,
        channel: Channel,
        terms: &Terms,
        arrival: Arrival,
        standing: Standing,
        received: &mut Received,
    ) -> Result<()> {
        let thread = self.thread(channel, &arrival.thread, &arrival.title).await?;
        let Some(id) = self.store(&thread, &arrival).await? else { return Ok(()) };
        received.new += 1;
        let message = Stored { id, author: arrival.author, text: arrival.text, line: None };
        match standing {
            Standing::Dropped(decision) => self.settle_as(id, decision, &[]).await,
            Standing::Stop(reply) if arrival.addressed || thread.conversation.is_some() => {
                received.stopped.extend(thread.conversation.clone());
                self.stop_thread(&thread, &message, arrival.sent_at, reply).await
            }
            _ if !thread.subscribed => self.settle_as(id, Decision::Unsubscribed, &[]).await,
            // It was written before a stop that overtook it on the way here.
            _ if arrival.sent_at < thread.stopped_at => self.settle_as(id, Decision::Stopped, &[]).await,
            _ => {
                let watchers = self.show_watchers(&thread, &message).await?;
                let owners = self.subscribers(thread.id, true).await?;
                if let Some(ticket) = addressee(&owners, arrival.direct) {
                    self.route_message(ticket, &message).await
                } else if arrival.addressed || !owners.is_empty() || self.answers_her(&thread, &message).await? {
                    received.stopped.retain(|id| Some(id) != thread.conversation.as_ref());
                    let conversation = self.conversation_of(&thread, &message, terms).await?;
                    self.brief_on(&conversation, &thread, &message, terms).await?;
                    self.queue_for_triage(&conversation, &message).await
                } else if watchers.is_empty() {
                    Ok(())
                } else {
                    self.settle_as(id, Decision::Watched, &watchers).await
                }
            }
        }
    }

    /// `None` if it is stored already.
    async fn store(&mut self, thread: &Thread, arrival: &Arrival) -> Result<Option<i64>> {
        let insert = sqlx::query_scalar(
            "INSERT INTO thread_messages (thread, key, author, text, url, reply_to, sent_at, opens, addressed)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
             WHERE NOT EXISTS (SELECT 1 FROM thread_messages WHERE thread = ?1 AND key = ?2) RETURNING id",
        );
        let insert = insert.bind(thread.id).bind(&arrival.key).bind(&arrival.author).bind(&arrival.text);
        let insert = insert.bind(&arrival.url).bind(&arrival.reply_to).bind(arrival.sent_at);
        Ok(insert.bind(arrival.opens).bind(arrival.addressed).fetch_optional(self.sql().await?).await?)
    }

    async fn settle_as(&mut self, message: i64, decision: Decision, tickets: &[TicketId]) -> Result<()> {
        let update = sqlx::query("UPDATE thread_messages SET decision = ?, tickets = ? WHERE id = ?");
        update.bind(word(decision)).bind(to_json(&tickets)?).bind(message).execute(self.sql().await?).await?;
        Ok(())
    }

    /// Whether her last reply put a question to this author, who need not mention her to answer it.
    async fn answers_her(&mut self, thread: &Thread, message: &Stored) -> Result<bool> {
        let Some(conversation) = &thread.conversation else { return Ok(false) };
        let last: Option<(String, Option<String>)> = sqlx::query_as(
            "SELECT lines.text, author FROM lines LEFT JOIN outbox ON outbox.line = lines.id
             LEFT JOIN thread_messages ON thread_messages.id = answers
             WHERE conversation = ? ORDER BY lines.id DESC LIMIT 1",
        )
        .bind(conversation.as_str())
        .fetch_optional(self.sql().await?)
        .await?;
        Ok(last.is_some_and(|(text, asked)| asked.as_ref() == Some(&message.author) && text.contains(['?', '？'])))
    }

    pub(super) async fn conversation_of(
        &mut self,
        thread: &Thread,
        message: &Stored,
        terms: &Terms,
    ) -> Result<ConversationId> {
        if let Some(id) = &thread.conversation {
            return Ok(id.clone());
        }
        let record = terms.bind(ConversationRecord::new(ConversationId::random(), Vec::new(), terms.mode));
        let title = title_of(if thread.title.is_empty() { &message.text } else { &thread.title });
        let id = self.save_conversation(ConversationRecord { title, updated_at: self.now, ..record }).id.clone();
        sqlx::query(
            "UPDATE threads SET conversation = ?1 WHERE id = ?2;
             INSERT INTO outside_conversations (conversation, answering) VALUES (?1, ?3)",
        )
        .bind(id.as_str())
        .bind(thread.id)
        .bind(message.id)
        .execute(self.sql().await?)
        .await?;
        Ok(id)
    }

    /// Puts the message in the chat, unless it is there already.
    pub(super) async fn line_of(&mut self, conversation: &ConversationId, message: &Stored) -> Result<Line> {
        let (text, body) = (format!("{}: {}", message.author, message.text), LineBody::default());
        if let Some(line) = message.line {
            return Ok(body.into_line(line, conversation.clone(), LineKind::Person, text, self.now));
        }
        let line = self.add_line(conversation, LineKind::Person, text, body).await?;
        let update = sqlx::query("UPDATE thread_messages SET line = ? WHERE id = ?").bind(line.line).bind(message.id);
        update.execute(self.sql().await?).await?;
        Ok(line)
    }

    pub(super) async fn answer_next(
        &mut self,
        conversation: &ConversationId,
        message: i64,
        halted: bool,
    ) -> Result<()> {
        let update = sqlx::query("UPDATE outside_conversations SET answering = ?, halted = ? WHERE conversation = ?");
        update.bind(message).bind(halted).bind(conversation.as_str()).execute(self.sql().await?).await?;
        Ok(())
    }

    async fn route_message(&mut self, ticket: &Ticket, message: &Stored) -> Result<()> {
        let Stored { id, author, text, .. } = message;
        self.line_of(&ticket.conversation, message).await?;
        self.answer_next(&ticket.conversation, *id, false).await?;
        self.settle_as(*id, Decision::Routed, std::slice::from_ref(&ticket.id)).await?;
        self.follow_up(ticket.clone(), format!("{author} (message {id}): {text}")).await?;
        let note =
            format!("{author} wrote this, and task {} already has it: {}", ticket.id, cut(text, NOTED_CHARACTERS));
        self.notify(&ticket.conversation, NoticeBody::Note(note), false)
    }

    pub(super) async fn granted_tickets(&mut self, conversation: &ConversationId) -> Result<Vec<Ticket>> {
        let mut query = tickets_where("revoked_at IS NULL AND conversation = ");
        query.push_bind(conversation.as_str());
        fetch_tickets(self.sql().await?, query).await
    }

    /// Revokes every grant, and withdraws what she has yet to decide on. Returns the tickets.
    pub(super) async fn halt(&mut self, conversation: &ConversationId) -> Result<Vec<TicketId>> {
        let tickets: Vec<_> = self.granted_tickets(conversation).await?.into_iter().map(|ticket| ticket.id).collect();
        for ticket in &tickets {
            self.abort_ticket(ticket).await?;
        }
        sqlx::query(
            "DELETE FROM notices WHERE conversation = ?1 AND body -> 'message' IS NOT NULL;
             UPDATE outside_conversations SET halted = TRUE WHERE conversation = ?1;
             UPDATE notices SET wakes = FALSE WHERE conversation = ?1;
             UPDATE thread_messages SET stage = NULL, decision = iif(decision = 'pending', 'stopped', decision)
             WHERE stage IS NOT NULL AND thread IN (SELECT id FROM threads WHERE conversation = ?1)",
        )
        .bind(conversation.as_str())
        .execute(self.sql().await?)
        .await?;
        Ok(tickets)
    }

    async fn stop_thread(&mut self, thread: &Thread, message: &Stored, sent_at: Millis, reply: &str) -> Result<()> {
        let update = sqlx::query("UPDATE threads SET stopped_at = max(stopped_at, ?) WHERE id = ?");
        update.bind(sent_at).bind(thread.id).execute(self.sql().await?).await?;
        let Some(conversation) = &thread.conversation else {
            return self.settle_as(message.id, Decision::Stopped, &[]).await;
        };
        let tickets = self.halt(conversation).await?;
        self.settle_as(message.id, Decision::Stopped, &tickets).await?;
        self.line_of(conversation, message).await?;
        self.answer_next(conversation, message.id, true).await?;
        let note = format!("{} stopped all work in this thread. Nothing asked before that is wanted.", message.author);
        self.notify(conversation, NoticeBody::Note(note), false)?;
        let body = LineBody { tickets, ..LineBody::default() };
        self.add_line(conversation, LineKind::Assistant, reply.to_owned(), body).await.map(drop)
    }
}
