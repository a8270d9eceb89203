//! Filling the search index. SQLite splits words at spaces, so Chinese is given to it a character at a time.

use crate::{Ledger, Result, error::to_json, tx::Tx};

/// Ends a word for the index, and is dropped from excerpts.
pub(super) const GAP: char = '\u{200b}';
/// A word of its own that stands for punctuation, so that 天气 is not found in "今天，气温".
pub(super) const STOP: char = '\u{e000}';
pub(super) const MATCH_MARK: char = '\u{1}';
/// Few enough that a message arriving meanwhile hardly waits.
const BATCH: i64 = 200;

/// Whether its script puts no spaces between words: Chinese, Japanese, and Korean with its glued particles.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

pub(super) fn spaced(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let (mut after_character, mut after_punctuation) = (false, false);
    for letter in text.chars().filter(|letter| ![GAP, STOP, MATCH_MARK, '\0'].contains(letter)) {
        if is_unspaced(letter) {
            if after_character && after_punctuation {
                words.push(STOP);
            }
            if !words.ends_with(GAP) {
                words.push(GAP);
            }
            words.extend([letter, GAP]);
            (after_character, after_punctuation) = (true, false);
        } else {
            words.push(letter);
            after_character &= !letter.is_alphanumeric();
            after_punctuation |= letter != '*';
        }
    }
    words
}

impl Tx {
    /// Returns whether there may be more. Messages go first, since the highest row id says how far they have got.
    async fn index_some(&mut self) -> Result<bool> {
        let mut rows: Vec<(i64, String)> = sqlx::query_as(
            "SELECT id << 10, text FROM lines WHERE kind IN ('person', 'assistant')
             AND id > coalesce((SELECT rowid >> 10 FROM search ORDER BY rowid DESC LIMIT 1), 0) ORDER BY id LIMIT ?",
        )
        .bind(BATCH)
        .fetch_all(self.sql().await?)
        .await?;
        if rows.is_empty() {
            let changed: Vec<i64> = sqlx::query_scalar(
                "DELETE FROM unindexed_reports WHERE rowid IN (SELECT rowid FROM unindexed_reports LIMIT ?)
                 RETURNING number",
            )
            .bind(BATCH / 4)
            .fetch_all(self.sql().await?)
            .await?;
            if changed.is_empty() {
                return Ok(false);
            }
            // An audit is on no plan's line, and its findings are part of the report that it audits.
            rows = sqlx::query_as(
                "SELECT (lines.id << 10) + key + 1, coalesce(report, '') FROM tickets
                 CROSS JOIN lines ON lines.id = (
                     SELECT id FROM lines AS own WHERE own.conversation = tickets.conversation AND own.kind = 'plan'
                     AND instr(own.body, tickets.id) ORDER BY own.id DESC LIMIT 1)
                 CROSS JOIN json_each(lines.body, '$.tickets') ON value = tickets.id
                 WHERE number IN (SELECT value FROM json_each(?)) ORDER BY 1",
            )
            .bind(to_json(&changed)?)
            .fetch_all(self.sql().await?)
            .await?;
        }
        rows.iter_mut().for_each(|(_, text)| *text = spaced(text));
        sqlx::query("INSERT OR REPLACE INTO search (rowid, words) SELECT value ->> 0, value ->> 1 FROM json_each(?)")
            .bind(to_json(&rows)?)
            .execute(self.sql().await?)
            .await?;
        Ok(true)
    }
}

impl Ledger {
    /// Indexes what has been said and reported since the last time.
    pub async fn index_history(&self) -> Result<()> {
        while self.write(|tx| Box::pin(tx.index_some())).await? {}
        Ok(())
    }
}
