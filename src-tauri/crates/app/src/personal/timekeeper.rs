//! Fires reminders and schedules. Each is moved on in the commit that fires it, so none fires twice.

use std::time::Duration;

use retinue_agenda::{Moment, Series, Tz, local_zone, schedule};
use retinue_engine::{Engine, Extensions, Subscription};
use retinue_ledger::personal::ReminderPlan;
use retinue_protocol::{
    Event, Failure, Millis, TicketId, Topic,
    calendar::{CalendarEvent, CheckClock, Reminder},
    schedules::ScheduleState,
};

use super::{announce, calendar::plan_reminders};

/// Timers stand still while the computer sleeps and ignore changes of the clock, so none is trusted for longer.
const GLANCE: Duration = Duration::from_secs(15);

pub(super) fn install(extensions: &mut Extensions) {
    extensions.service(keep_time);
    extensions.command(|engine, CheckClock {}| async move { fire(&engine).await.map(drop) });
}

/// What will call for the next firing.
struct Awaited {
    at: Option<Millis>,
    runs: Vec<TicketId>,
}

async fn keep_time(engine: Engine) {
    let mut events = engine.subscribe();
    loop {
        let awaited = fire(&engine).await.unwrap_or_else(|failure| {
            tracing::error!(%failure, "reminders and schedules are held up");
            Awaited { at: Some(engine.now() + GLANCE.as_millis() as Millis), runs: Vec::new() }
        });
        tokio::select! {
            () = until(&engine, awaited.at) => {}
            open = change(&mut events, &awaited.runs) => if !open { return },
        }
    }
}

/// Returns at that time, or once the clock is set back or the zone changes. With nothing due, no timer runs.
async fn until(engine: &Engine, at: Option<Millis>) {
    let Some(at) = at else { return std::future::pending().await };
    let (zone, mut seen) = (local_zone(), engine.now());
    while (seen..at).contains(&engine.now()) && local_zone() == zone {
        seen = engine.now();
        tokio::time::sleep(GLANCE.min(Duration::from_millis((at - seen).max(0).unsigned_abs()))).await;
    }
}

/// Returns false if the engine has stopped.
async fn change(events: &mut Subscription, runs: &[TicketId]) -> bool {
    while let Some(event) = events.recv().await {
        match &*event {
            Event::Changed { topic: Topic::Calendar | Topic::Schedules } => return true,
            Event::Ticket(card) if runs.contains(&card.ticket) => return true,
            _ => {}
        }
    }
    false
}

/// However many reminders of an event were missed, the last one rings.
fn ring(event: &CalendarEvent, dealt_with: Millis, now: Millis, zone: Tz) -> (Option<Reminder>, ReminderPlan) {
    let Ok(series) = Series::new(&event.timing, zone) else {
        return (None, ReminderPlan { remind_at: None, planned_at: now, planned_zone: zone.name().to_owned() });
    };
    let reminder = series.latest_reminded(&event.reminders, dealt_with + 1, now).map(|starts_at| Reminder {
        uid: event.uid.clone(),
        title: event.title.clone(),
        place: event.place.clone(),
        starts_at,
        all_day: Moment::parse(&event.timing.start).is_ok_and(Moment::is_day),
    });
    (reminder, plan_reminders(event, &series, now.max(dealt_with), zone))
}

async fn fire(engine: &Engine) -> Result<Awaited, Failure> {
    let (person, zone) = (engine.ledger.person(), local_zone());
    let implausible = engine.now() + schedule::CLOCK_TOLERANCE_MS;
    let ring = move |event: &CalendarEvent, dealt_with, now| ring(event, dealt_with, now, zone);
    let (rung, at) = person.ring_reminders(zone.name().to_owned(), implausible, ring).await?;
    if !rung.is_empty() {
        rung.into_iter().for_each(|reminder| engine.emit(Event::Reminder(reminder)));
        announce(engine, Topic::Reminders);
    }

    let mut awaited = Awaited { at, runs: Vec::new() };
    for before in engine.ledger.reader().schedules().await? {
        if before.state != ScheduleState::Active && before.running.is_none() {
            continue;
        }
        let after = match person.step_schedule(before.schedule.clone(), schedule::advance).await {
            // It was deleted meanwhile.
            Err(retinue_ledger::Error::Refused(_)) => continue,
            stepped => stepped?,
        };
        if after != before {
            announce(engine, Topic::Schedules);
        }
        awaited.at = awaited.at.into_iter().chain(after.next_at).min();
        awaited.runs.extend(after.running);
    }
    Ok(awaited)
}
