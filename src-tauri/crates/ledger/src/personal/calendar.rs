//! Calendar events, and where each one's reminders stand. The rules of time are the caller's.

use retinue_protocol::{
    Millis,
    calendar::{CalendarEvent, Reminder},
};

use crate::{
    Error, Pending, Person, Reader, Result,
    error::{from_json, to_json},
};

const RUNG_AT_ONCE: i64 = 20;

#[derive(Clone, Debug, serde::Serialize)]
pub struct ReminderPlan {
    pub remind_at: Option<Millis>,
    /// Reminders up to this time have been dealt with.
    pub planned_at: Millis,
    pub planned_zone: String,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct PlannedEvent {
    pub event: CalendarEvent,
    /// No occurrence lies outside these bounds, in any zone.
    pub earliest: Millis,
    pub latest: Millis,
    pub plan: ReminderPlan,
}

/// Deletions come first. It lands whole.
#[derive(Debug, Default)]
pub struct CalendarChange {
    pub delete: Vec<String>,
    /// Deletes every event whose UID starts with one of these.
    pub delete_prefixes: Vec<String>,
    pub save: Vec<PlannedEvent>,
}

impl Person {
    pub fn change_calendar(&self, change: CalendarChange) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                sqlx::query(
                    "DELETE FROM events WHERE uid IN (
                         SELECT value FROM json_each(?) UNION ALL
                         SELECT uid FROM json_each(?) CROSS JOIN events ON uid > value AND uid < value || '~')",
                )
                .bind(to_json(&change.delete)?)
                .bind(to_json(&change.delete_prefixes)?)
                .execute(tx.sql().await?)
                .await?;
                // An event saved as it was keeps its plan, so that a reminder just due is not lost.
                sqlx::query(
                    "INSERT INTO events (uid, earliest, latest, remind_at, planned_at, planned_zone, body)
                     SELECT value ->> '$.event.uid', value ->> 'earliest', value ->> 'latest',
                            value ->> '$.plan.remind_at', value ->> '$.plan.planned_at',
                            value ->> '$.plan.planned_zone', value -> 'event'
                     FROM json_each(?) WHERE TRUE
                     ON CONFLICT (uid) DO UPDATE SET earliest = excluded.earliest, latest = excluded.latest,
                         remind_at = excluded.remind_at, planned_at = excluded.planned_at,
                         planned_zone = excluded.planned_zone, rung = NULL, body = excluded.body
                     WHERE body != excluded.body",
                )
                .bind(to_json(&change.save)?)
                .execute(tx.sql().await?)
                .await?;
                Ok(())
            })
        })
    }

    /// Asks `ring` about each event that is due, was planned in another zone, or was planned after `implausible`.
    /// It gets the time up to which reminders were dealt with. Returns what rang, and when to come back.
    pub fn ring_reminders(
        &self,
        zone: String,
        implausible: Millis,
        ring: impl Fn(&CalendarEvent, Millis, Millis) -> (Option<Reminder>, ReminderPlan) + Send + Sync + 'static,
    ) -> Pending<(Vec<Reminder>, Option<Millis>)> {
        self.0.write(move |tx| {
            Box::pin(async move {
                let now = tx.now;
                let due: Vec<(String, Millis)> = sqlx::query_as(
                    "SELECT body, planned_at FROM events WHERE remind_at IS NOT NULL
                     AND (remind_at <= ? OR planned_zone != ? OR planned_at > ?) ORDER BY remind_at LIMIT ?",
                )
                .bind(now)
                .bind(zone)
                .bind(implausible)
                .bind(RUNG_AT_ONCE)
                .fetch_all(tx.sql().await?)
                .await?;
                let mut rung = Vec::new();
                for (body, planned_at) in &due {
                    let event: CalendarEvent = from_json(body)?;
                    let (reminder, plan) = ring(&event, if *planned_at > implausible { now } else { *planned_at }, now);
                    sqlx::query(
                        "UPDATE events SET remind_at = ?, planned_at = ?, planned_zone = ?, rung = coalesce(?, rung)
                         WHERE uid = ?",
                    )
                    .bind(plan.remind_at)
                    .bind(plan.planned_at)
                    .bind(plan.planned_zone)
                    .bind(reminder.as_ref().map(to_json).transpose()?)
                    .bind(event.uid)
                    .execute(tx.sql().await?)
                    .await?;
                    rung.extend(reminder);
                }
                let next = sqlx::query_scalar("SELECT min(remind_at) FROM events WHERE remind_at IS NOT NULL");
                let next: Option<Millis> = next.fetch_one(tx.sql().await?).await?;
                Ok((rung, if due.len() as i64 == RUNG_AT_ONCE { Some(now) } else { next }))
            })
        })
    }

    pub fn dismiss_reminder(&self, uid: String) -> Pending<()> {
        self.0.write(move |tx| {
            Box::pin(async move {
                sqlx::query("UPDATE events SET rung = NULL WHERE uid = ?").bind(uid).execute(tx.sql().await?).await?;
                Ok(())
            })
        })
    }
}

impl Reader {
    /// The events that may have an occurrence in this span.
    pub async fn events(&self, from: Millis, to: Millis) -> Result<Vec<CalendarEvent>> {
        let query = sqlx::query_scalar("SELECT body FROM events WHERE latest >= ? AND earliest <= ? ORDER BY uid");
        let bodies: Vec<String> = query.bind(from).bind(to).fetch_all(&self.pool).await?;
        bodies.iter().map(|body| from_json(body)).collect()
    }

    pub async fn event(&self, uid: &str) -> Result<CalendarEvent> {
        let query = sqlx::query_scalar("SELECT body FROM events WHERE uid = ?").bind(uid);
        let body: Option<String> = query.fetch_optional(&self.pool).await?;
        from_json(&body.ok_or_else(|| Error::refused("That event is not in the calendar."))?)
    }

    /// Those that have rung and are not dismissed, the earliest first.
    pub async fn reminders(&self) -> Result<Vec<Reminder>> {
        let query = sqlx::query_scalar("SELECT rung FROM events WHERE rung IS NOT NULL ORDER BY rung ->> 'starts_at'");
        let bodies: Vec<String> = query.fetch_all(&self.pool).await?;
        bodies.iter().map(|body| from_json(body)).collect()
    }
}
