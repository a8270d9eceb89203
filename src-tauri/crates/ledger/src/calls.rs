//! Metering: each model call is added to its ticket, its conversation and its day.

use retinue_protocol::metering::{ModelCall, Spend};
use serde::{Deserialize, Serialize};

use crate::{
    Change, Error, Ledger, Pending, Result,
    error::{from_json, to_json},
    tx::Tx,
};

#[derive(Clone, Debug)]
pub struct CallRecord {
    /// Its `id` is assigned when it is stored.
    pub call: ModelCall,
    pub spend: Spend,
    /// The person's local date, as `2027-01-31`.
    pub day: String,
    pub exchange: Exchange,
}

/// A call as it is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Metered {
    #[serde(flatten)]
    pub call: ModelCall,
    pub spend: Spend,
}

/// Where a call's request and reply can be found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exchange {
    /// The request is the transcript before this position, and the reply is at it. Copying each
    /// request would make storage grow with the square of a transcript's length.
    Transcript {
        position: i64,
    },
    Apart {
        request: String,
        reply: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Day {
    pub day: String,
    pub spend: Spend,
    /// Daily budgets that the person has added.
    pub extensions: u32,
}

impl Ledger {
    /// Records a call that no transcript entry goes with: one that failed, was stopped or was made by a tool.
    pub fn meter(&self, record: CallRecord) -> Pending<()> {
        self.write(move |tx| Box::pin(tx.meter(record)))
    }

    pub fn day(&self, day: String) -> Pending<Day> {
        self.write(move |tx| Box::pin(async move { tx.day(&day).await }))
    }
}

impl Tx {
    pub(crate) async fn day(&mut self, day: &str) -> Result<Day> {
        if let Some(cached) = self.day.as_ref().filter(|cached| cached.day == day) {
            return Ok(cached.clone());
        }
        let query = sqlx::query_scalar("SELECT body FROM days WHERE day = ?").bind(day);
        let body: Option<String> = query.fetch_optional(self.sql().await?).await?;
        let found = body.map_or_else(|| Ok(Day { day: day.to_owned(), ..Day::default() }), |body| from_json(&body))?;
        Ok(self.day.insert(found).clone())
    }

    pub(crate) fn save_day(&mut self, day: Day) {
        self.unwritten.days.insert(day.day.clone(), day.clone());
        self.day = Some(day);
    }

    /// Money that is spent counts even if its ticket was stopped or its conversation deleted meanwhile.
    pub(crate) async fn meter(&mut self, record: CallRecord) -> Result<()> {
        let mut day = self.day(&record.day).await?;
        day.spend += record.spend;
        let today = day.spend;
        self.save_day(day);

        let mut conversation = match self.edit_conversation(&record.call.conversation).await {
            Err(Error::Refused(_)) => return Ok(()),
            found => found?,
        };
        conversation.spend += record.spend;
        self.changes.push(Change::Spend { conversation: conversation.id.clone(), total: conversation.spend, today });
        let body = to_json(&Metered { call: record.call.clone(), spend: record.spend })?;
        self.unwritten.calls.push((conversation.id.clone(), body, to_json(&record.exchange)?));
        self.save_conversation(conversation);
        if let Some(id) = &record.call.ticket {
            let mut ticket = self.edit_ticket(id).await?;
            ticket.spend += record.spend;
            self.save_ticket(ticket);
        }
        Ok(())
    }
}
