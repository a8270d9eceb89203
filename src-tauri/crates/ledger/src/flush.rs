//! Rows wait here and go to SQLite a table at a time, since each statement is a round trip to its thread.

use std::{collections::HashMap, sync::Arc};

use retinue_protocol::{ConversationId, Millis, PlanId, TicketId};
use sqlx::{QueryBuilder, Sqlite, SqliteConnection, query_builder::Separated};

use crate::{ConversationRecord, Day, Plan, Result, Ticket, error::to_json};

const ROWS_PER_STATEMENT: usize = 500;
/// Statements of up to this many rows are prepared once and kept.
const ROWS_WORTH_KEEPING: usize = 4;

pub(crate) struct EntryRow {
    pub conversation: ConversationId,
    pub transcript: String,
    pub position: i64,
    pub compacted: bool,
    pub body: String,
}

#[derive(Default)]
pub(crate) struct Unwritten {
    pub conversations: HashMap<ConversationId, Arc<ConversationRecord>>,
    pub plans: HashMap<PlanId, Arc<Plan>>,
    pub tickets: HashMap<TicketId, Arc<Ticket>>,
    pub grants: Vec<(TicketId, String)>,
    pub entries: Vec<EntryRow>,
    /// Conversation, whether it wakes her, time and body.
    pub notices: Vec<(ConversationId, bool, Millis, String)>,
    /// Conversation, body and exchange.
    pub calls: Vec<(ConversationId, String, String)>,
    pub days: HashMap<String, Day>,
}

impl Unwritten {
    pub fn is_empty(&self) -> bool {
        let records = self.conversations.len() + self.plans.len() + self.tickets.len() + self.days.len();
        records + self.grants.len() + self.entries.len() + self.notices.len() + self.calls.len() == 0
    }

    pub async fn write(self, sql: &mut SqliteConnection) -> Result<()> {
        insert(
            sql,
            "conversations (id, title, updated_at, in_turn, body)",
            "ON CONFLICT (id) DO UPDATE SET title = excluded.title, updated_at = excluded.updated_at,
             in_turn = excluded.in_turn, body = excluded.body",
            with_bodies(self.conversations)?,
            |mut row, (record, body)| {
                row.push_bind(record.id.as_str()).push_bind(&record.title).push_bind(record.updated_at);
                row.push_bind(record.turn.is_some()).push_bind(body);
            },
        )
        .await?;
        insert(
            sql,
            "plans (id, conversation, call_key, body)",
            "ON CONFLICT (id) DO UPDATE SET body = excluded.body",
            with_bodies(self.plans)?,
            |mut row, (plan, body)| {
                row.push_bind(plan.id.as_str()).push_bind(plan.conversation.as_str());
                row.push_bind(&plan.call_key).push_bind(body);
            },
        )
        .await?;
        insert(
            sql,
            "tickets (number, id, conversation, plan, status, report, body)",
            "ON CONFLICT (number) DO UPDATE SET status = excluded.status, report = excluded.report, body = excluded.body",
            with_bodies(self.tickets)?,
            |mut row, (ticket, body)| {
                row.push_bind(ticket.number).push_bind(ticket.id.as_str()).push_bind(ticket.conversation.as_str());
                row.push_bind(ticket.plan.as_str()).push_bind(ticket.status.as_str());
                row.push_bind(ticket.report.as_deref()).push_bind(body);
            },
        )
        .await?;
        insert(sql, "grants (ticket, body)", "", self.grants, |mut row, (ticket, body)| {
            row.push_bind(ticket.as_str()).push_bind(body);
        })
        .await?;
        let entries = "entries (conversation, transcript, position, compacted, body)";
        insert(sql, entries, "", self.entries, |mut row, entry| {
            row.push_bind(entry.conversation.as_str()).push_bind(entry.transcript).push_bind(entry.position);
            row.push_bind(entry.compacted).push_bind(entry.body);
        })
        .await?;
        insert(sql, "notices (conversation, wakes, at, body)", "", self.notices, |mut row, (to, wakes, at, body)| {
            row.push_bind(to.as_str()).push_bind(wakes).push_bind(at).push_bind(body);
        })
        .await?;
        insert(sql, "model_calls (conversation, body, exchange)", "", self.calls, |mut row, (of, body, exchange)| {
            row.push_bind(of.as_str()).push_bind(body).push_bind(exchange);
        })
        .await?;
        let replace = "ON CONFLICT (day) DO UPDATE SET body = excluded.body";
        insert(sql, "days (day, body)", replace, with_bodies(self.days)?, |mut row, (day, body)| {
            row.push_bind(day.day).push_bind(body);
        })
        .await
    }
}

fn with_bodies<K, T: serde::Serialize>(records: HashMap<K, T>) -> Result<Vec<(T, String)>> {
    records.into_values().map(|record| to_json(&record).map(|body| (record, body))).collect()
}

async fn insert<T>(
    sql: &mut SqliteConnection,
    table: &'static str,
    on_conflict: &'static str,
    rows: Vec<T>,
    bind: impl Fn(Separated<'_, Sqlite, &'static str>, T),
) -> Result<()> {
    let mut rows = rows.into_iter();
    while rows.len() > 0 {
        let keep = rows.len() <= ROWS_WORTH_KEEPING;
        let mut statement = QueryBuilder::new(format!("INSERT INTO {table} "));
        statement.push_values(rows.by_ref().take(ROWS_PER_STATEMENT), &bind).push(" ").push(on_conflict);
        statement.build().persistent(keep).execute(&mut *sql).await?;
    }
    Ok(())
}
