//! The record of changes that the assistant has proposed, with what reverting each one needs.

use retinue_protocol::proposals::{Proposal, ProposalState};
use serde::{Deserialize, Serialize};

use crate::{
    Assistant, Error, Pending, Person, Reader, Result,
    error::{from_json, to_json},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProposalRecord {
    /// Its number is assigned when it is stored.
    pub proposal: Proposal,
    /// Names the subject within its kind.
    pub target: String,
    /// `None` where the subject does not exist.
    pub before: Option<String>,
    pub after: Option<String>,
}

fn numbered((id, body): (i64, String)) -> Result<ProposalRecord> {
    let mut record: ProposalRecord = from_json(&body)?;
    record.proposal.proposal = id;
    Ok(record)
}

impl Assistant {
    pub fn propose(&self, record: ProposalRecord) -> Pending<i64> {
        let id = self.conversation.clone();
        self.ledger.write(move |tx| {
            Box::pin(async move {
                tx.owners_conversation(&id).await?;
                let insert = sqlx::query("INSERT INTO proposals (body) VALUES (?)").bind(to_json(&record)?);
                Ok(insert.execute(tx.sql().await?).await?.last_insert_rowid())
            })
        })
    }
}

impl Person {
    pub fn mark_proposal(&self, id: i64, state: ProposalState) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                sqlx::query("UPDATE proposals SET body = json_set(body, '$.proposal.state', json(?)) WHERE id = ?")
                    .bind(to_json(&state)?)
                    .bind(id)
                    .execute(tx.sql().await?)
                    .await?;
                Ok(())
            })
        })
    }
}

impl Reader {
    pub async fn proposal(&self, id: i64) -> Result<ProposalRecord> {
        let query = sqlx::query_as("SELECT id, body FROM proposals WHERE id = ?").bind(id);
        numbered(query.fetch_optional(&self.pool).await?.ok_or_else(|| Error::refused("There is no such proposal."))?)
    }

    /// The newest first.
    pub async fn proposals(&self) -> Result<Vec<Proposal>> {
        let rows =
            sqlx::query_as("SELECT id, body FROM proposals ORDER BY id DESC LIMIT 200").fetch_all(&self.pool).await?;
        rows.into_iter().map(|row| Ok(numbered(row)?.proposal)).collect()
    }
}
