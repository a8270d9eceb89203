//! What the assistant is given to decide on, and her decision, which is read from what she then does.

use retinue_protocol::text::cut;
use retinue_protocol::{ConversationId, TicketId, channels::Decision, chat::Line};

use super::{Terms, Thread, arrive::Stored, word};
use crate::{AssistantStep, ConversationRecord, Error, NoticeBody, Result, error::to_json, tx::Tx};

const MESSAGE_CHARACTERS: usize = 4_000;
const NEIGHBOURS: i64 = 4;
const NEIGHBOUR_CHARACTERS: usize = 600;
const RELATED_TICKETS: usize = 5;
const SUMMARY_CHARACTERS: usize = 120;

impl Tx {
    /// Tells her where she is, once for each batch, and what was written just before that she has not seen.
    pub(super) async fn brief_on(
        &mut self,
        conversation: &ConversationId,
        thread: &Thread,
        message: &Stored,
        terms: &Terms,
    ) -> Result<()> {
        let mut parts = Vec::new();
        let queued = sqlx::query("SELECT 1 FROM thread_messages WHERE thread = ? AND stage = 'queued'").bind(thread.id);
        if queued.fetch_optional(self.sql().await?).await?.is_none() {
            parts.push(format!("{}\nThread: {} {}", terms.introduction, thread.key, thread.title));
            let tickets = self.granted_tickets(conversation).await?;
            let related = tickets.iter().rev().filter(|ticket| ticket.reviews.is_none()).take(RELATED_TICKETS);
            parts.extend(related.map(|ticket| {
                format!("Task {} ({}): {}", ticket.id, ticket.status.as_str(), cut(&ticket.task, SUMMARY_CHARACTERS))
            }));
        }
        let neighbours: Vec<(String, String)> = sqlx::query_as(
            "SELECT author, text FROM (
                 SELECT * FROM thread_messages WHERE thread = ?1 AND id < ?2 AND text != '' AND id > (
                     SELECT coalesce(max(id), 0) FROM thread_messages WHERE thread = ?1 AND id < ?2 AND line IS NOT NULL)
                 ORDER BY opens DESC, id DESC LIMIT ?3)
             ORDER BY id",
        )
        .bind(thread.id)
        .bind(message.id)
        .bind(NEIGHBOURS)
        .fetch_all(self.sql().await?)
        .await?;
        let earlier = |(author, text): (String, String)| {
            format!("Earlier, and not a request to you, {author} wrote: {}", cut(&text, NEIGHBOUR_CHARACTERS))
        };
        parts.extend(neighbours.into_iter().map(earlier));
        if parts.is_empty() { Ok(()) } else { self.notify(conversation, NoticeBody::Note(parts.join("\n")), false) }
    }

    pub(super) async fn queue_for_triage(&mut self, conversation: &ConversationId, message: &Stored) -> Result<()> {
        let line = self.line_of(conversation, message).await?;
        sqlx::query(
            "UPDATE thread_messages SET decision = 'pending', stage = 'queued', reason = NULL, tickets = '[]' WHERE id = ?1;
             DELETE FROM notices WHERE conversation = ?2 AND body ->> '$.message.line' = ?3",
        )
        .bind(message.id)
        .bind(conversation.as_str())
        .bind(line.line)
        .execute(self.sql().await?)
        .await?;
        let trimmed = Line { text: cut(&line.text, MESSAGE_CHARACTERS), ..line };
        self.notify(conversation, NoticeBody::Message(trimmed), true)
    }

    async fn is_halted(&mut self, conversation: &ConversationId) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM outside_conversations WHERE conversation = ? AND halted");
        Ok(query.bind(conversation.as_str()).fetch_optional(self.sql().await?).await?.is_some())
    }

    pub(crate) async fn refuse_if_halted(&mut self, record: &ConversationRecord) -> Result<()> {
        if record.limits.outside && self.is_halted(&record.id).await? {
            return Err(Error::refused("Work in this thread has just been stopped."));
        }
        Ok(())
    }

    /// Marks the messages behind these notices as read, and returns their full text.
    async fn read_messages(&mut self, conversation: &ConversationId, notices: &[i64]) -> Result<Option<String>> {
        let read: Vec<(i64, String)> = sqlx::query_as(
            "SELECT thread_messages.id, author || ': ' || text FROM notices
             JOIN thread_messages ON line = body ->> '$.message.line'
             WHERE notices.id IN (SELECT value FROM json_each(?)) ORDER BY notices.id",
        )
        .bind(to_json(&notices)?)
        .fetch_all(self.sql().await?)
        .await?;
        let (ids, texts): (Vec<i64>, Vec<String>) = read.into_iter().unzip();
        let Some(last) = ids.last() else { return Ok(None) };
        sqlx::query(
            "UPDATE thread_messages SET stage = NULL WHERE stage = 'read' AND decision != 'pending'
             AND thread IN (SELECT id FROM threads WHERE conversation = ?1);
             UPDATE thread_messages SET stage = 'read', decision = 'pending' WHERE id IN (SELECT value FROM json_each(?2))",
        )
        .bind(conversation.as_str())
        .bind(to_json(&ids)?)
        .execute(self.sql().await?)
        .await?;
        self.answer_next(conversation, *last, false).await?;
        Ok(Some(texts.join("\n\n")))
    }

    /// Run on each step of hers in an outside conversation, before the step is stored.
    pub(crate) async fn triage(&mut self, conversation: &ConversationId, step: &mut AssistantStep) -> Result<()> {
        if step.request.is_some() {
            // She read them trimmed. Briefs quote them whole.
            step.request = self.read_messages(conversation, &step.notices_read).await?;
        }
        if !step.spoken.is_empty() && self.is_halted(conversation).await? {
            step.spoken.clear();
        }
        let (decision, reason) = match (&step.failure, &step.passed_over) {
            _ if !step.spoken.is_empty() => (Decision::Answered, None),
            (Some(failure), _) => (Decision::Failed, Some(&failure.message)),
            (_, Some(reason)) => (Decision::Ignored, Some(reason)),
            _ if step.turn.is_none() => (Decision::Ignored, None),
            _ => return Ok(()),
        };
        // A message that failed stays open, for the turn that the owner may retry from the chat.
        sqlx::query(
            "UPDATE thread_messages SET decision = ?2, reason = ?3 WHERE stage = 'read'
             AND decision IN ('pending', 'failed') AND thread IN (SELECT id FROM threads WHERE conversation = ?1);
             UPDATE thread_messages SET stage = NULL WHERE ?4 AND stage = 'read'
             AND decision != 'failed' AND thread IN (SELECT id FROM threads WHERE conversation = ?1)",
        )
        .bind(conversation.as_str())
        .bind(word(decision))
        .bind(reason.filter(|reason| !reason.is_empty()))
        .bind(step.turn.is_none())
        .execute(self.sql().await?)
        .await?;
        Ok(())
    }

    /// Records that she acted on the messages that she has just read.
    pub(crate) async fn decide(
        &mut self,
        record: &ConversationRecord,
        decision: Decision,
        tickets: &[TicketId],
    ) -> Result<()> {
        if record.limits.outside {
            sqlx::query(
                "UPDATE thread_messages SET decision = ?2, reason = NULL, tickets = (
                     SELECT json_group_array(value) FROM (
                         SELECT value FROM json_each(tickets) UNION SELECT value FROM json_each(?3)))
                 WHERE stage = 'read' AND thread IN (SELECT id FROM threads WHERE conversation = ?1)",
            )
            .bind(record.id.as_str())
            .bind(word(decision))
            .bind(to_json(&tickets)?)
            .execute(self.sql().await?)
            .await?;
        }
        Ok(())
    }

    /// For a turn that will not be resumed.
    pub(crate) async fn fail_triage(&mut self, conversation: &ConversationId, reason: &str) -> Result<()> {
        sqlx::query(
            "UPDATE thread_messages SET decision = 'failed', reason = ?2 WHERE stage IS NOT NULL
             AND decision = 'pending' AND thread IN (SELECT id FROM threads WHERE conversation = ?1)",
        )
        .bind(conversation.as_str())
        .bind(reason)
        .execute(self.sql().await?)
        .await?;
        Ok(())
    }
}
