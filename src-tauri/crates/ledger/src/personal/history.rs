//! Searching what has been said and reported.

use retinue_protocol::{Millis, history::HistoryHit, text::one_line};

use super::index::{GAP, MATCH_MARK, STOP, is_unspaced, spaced};
use crate::{Assistant, Error, Ledger, Person, Result};

const MOST_HITS: usize = 50;
const MOST_QUERY_CHARACTERS: usize = 200;
/// With fewer hits than this, the last word is taken as the start of one that is still being typed.
const FEW_HITS: usize = 10;
const MOST_EXCERPT_CHARACTERS: usize = 400;

/// Each word or quoted phrase, as an FTS5 string, in which no character has a meaning.
fn phrases(query: &str) -> Vec<String> {
    let pieces = query.split(['"', '“', '”']).enumerate();
    let is_separator = |letter: char| letter.is_whitespace() || ",;，、；。？！".contains(letter);
    let terms = pieces.flat_map(|(n, piece)| piece.split(move |letter| n % 2 == 0 && is_separator(letter)));
    terms.filter(|term| term.contains(char::is_alphanumeric)).map(|term| format!("\"{}\"", spaced(term))).collect()
}

fn excerpt(snippet: &str) -> Vec<String> {
    let plain = one_line(&snippet.replace([GAP, STOP, '`'], "").replace("**", "").replace("# ", " ").replace("# ", ""));
    let bounded: String = without_citation_marks(&plain).chars().take(MOST_EXCERPT_CHARACTERS).collect();
    bounded.split(MATCH_MARK).map(str::to_owned).collect()
}

/// Leaves the quotation of `[S1: "words"]`, either end of which a snippet may lack.
fn without_citation_marks(text: &str) -> String {
    let mut pieces = text.split("[S");
    let first = pieces.next().unwrap_or_default().to_owned();
    let unlabelled = pieces.fold(first, |text, piece| {
        match piece.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix(": \"") {
            Some(quotation) => format!("{text}\"{quotation}"),
            None => format!("{text}[S{piece}"),
        }
    });
    unlabelled.replace("\"]", "\"")
}

impl Ledger {
    /// With `before_line`, it is the assistant who searches: she finds neither that line on, nor what was forgotten,
    /// nor outside threads, where others' words would pass for the person's.
    async fn search(&self, query: &str, before_line: Option<i64>) -> Result<Vec<HistoryHit>> {
        if query.chars().count() > MOST_QUERY_CHARACTERS {
            return Err(Error::Refused(format!(
                "Search for a few words, in at most {MOST_QUERY_CHARACTERS} characters."
            )));
        }
        let expression = phrases(query).join(" ");
        if expression.is_empty() {
            return Ok(Vec::new());
        }
        self.index_history().await?;
        let hits = self.matches(&expression, before_line).await?;
        let typed = query.chars().rev().take_while(|letter| letter.is_alphanumeric() && !is_unspaced(*letter)).count();
        if hits.len() < FEW_HITS && typed >= 3 {
            return self.matches(&format!("{expression}*"), before_line).await;
        }
        Ok(hits)
    }

    async fn matches(&self, expression: &str, before_line: Option<i64>) -> Result<Vec<HistoryHit>> {
        type Row = (String, String, i64, Option<String>, String, Millis, String);
        let rows: Vec<Row> = sqlx::query_as(
            "WITH found AS MATERIALIZED (
                 SELECT rowid >> 10 AS line, rowid & 1023 AS place, snippet(search, 0, ?3, ?3, '…', 36) AS snippet
                 FROM search WHERE search MATCH ?1
                 AND (?2 IS NULL OR (rowid >> 10 < ?2 AND rowid NOT IN (SELECT line << 10 FROM forgotten_lines)))
                 ORDER BY rowid DESC LIMIT ?4)
             SELECT conversations.id, title, line, tickets.id,
                    iif(place = 0, kind, coalesce(tickets.body ->> 'role', 'task')), at, snippet
             FROM found CROSS JOIN lines ON lines.id = line
             CROSS JOIN conversations ON conversations.id = lines.conversation
             LEFT JOIN tickets ON place > 0 AND tickets.id = lines.body -> 'tickets' ->> (place - 1)
             WHERE ?2 IS NULL OR NOT (conversations.body ->> '$.limits.outside')
             ORDER BY line DESC, place",
        )
        .bind(expression)
        .bind(before_line)
        .bind(MATCH_MARK.to_string())
        .bind(MOST_HITS as i64)
        .fetch_all(&self.reader().pool)
        .await?;
        let hit = |(conversation, title, line, ticket, who, at, snippet): Row| HistoryHit {
            conversation: conversation.into(),
            title,
            line,
            ticket: ticket.map(Into::into),
            who,
            at,
            excerpt: excerpt(&snippet),
        };
        Ok(rows.into_iter().map(hit).collect())
    }
}

impl Person {
    pub async fn search(&self, query: &str) -> Result<Vec<HistoryHit>> {
        self.0.search(query, None).await
    }
}

impl Assistant {
    pub async fn search(&self, query: &str) -> Result<Vec<HistoryHit>> {
        let id = self.conversation.clone();
        let record = self.ledger.write(move |tx| Box::pin(async move { tx.owners_conversation(&id).await })).await?;
        let asked_in = record.turn.as_ref().and_then(|turn| turn.source);
        self.ledger.search(query, Some(asked_in.unwrap_or(i64::MAX))).await
    }
}
