//! The calendar's commands, which her tool shares.

use std::{collections::HashMap, path::PathBuf};

use retinue_agenda::{DAY_MS, MINUTE_MS, Series, Tz, align_timing, ics, local_zone, tidy_event};
use retinue_engine::{Engine, Extensions, blocking};
use retinue_ledger::personal::{CalendarChange, PlannedEvent, ReminderPlan};
use retinue_protocol::{
    Failure, Millis, Topic,
    calendar::{
        Agenda, CalendarEvent, CalendarImport, DeleteEvent, DismissReminder, ExportCalendar, ImportCalendar,
        ListReminders, ReadAgenda, SaveEvent, Timing,
    },
};
use retinue_tools::disk;

use super::{announce, calendar_tool::Calendar};

const LONGEST_SPAN_DAYS: i64 = 400;
/// The end of the year 9999.
const END_OF_TIME: Millis = 253_402_300_800_000;
/// Of one event in one answer: one that repeats every minute must not crowd out the others.
const MOST_OCCURRENCES: usize = 2_000;

pub(super) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(Calendar);
    extensions.command(|engine, ReadAgenda { from, to }| async move { agenda(&engine, from, to).await });
    extensions.command(|engine, SaveEvent { event }| async move { save(&engine, event).await });
    extensions.command(|engine, DeleteEvent { uid, start }| async move { delete(&engine, uid, start).await.map(drop) });
    extensions.command(|engine, ImportCalendar { path }| async move { import(&engine, path).await });
    extensions.command(export);
    extensions.command(|engine, ListReminders {}| async move { Ok(engine.ledger.reader().reminders().await?) });
    extensions.command(|engine, DismissReminder { uid }| async move {
        engine.ledger.person().dismiss_reminder(uid).await?;
        announce(&engine, Topic::Reminders);
        Ok(())
    });
}

fn cannot_save(reason: String) -> Failure {
    Failure::refused(format!("The event cannot be saved: {reason}."))
}

pub(super) fn plan_reminders(event: &CalendarEvent, series: &Series, after: Millis, zone: Tz) -> ReminderPlan {
    let remind_at = series.next_reminder(&event.reminders, after);
    ReminderPlan { remind_at, planned_at: after, planned_zone: zone.name().to_owned() }
}

/// Tidies an event, and plans its reminders later than `after`.
fn planned(event: CalendarEvent, after: Millis, zone: Tz) -> Result<PlannedEvent, String> {
    let event = tidy_event(event, zone)?;
    let series = Series::new(&event.timing, zone)?;
    let (first, last) = series.bounds();
    let latest = last.map_or(Millis::MAX, |last| last + i64::from(event.minutes) * MINUTE_MS + 2 * DAY_MS);
    Ok(PlannedEvent { earliest: first - 2 * DAY_MS, latest, plan: plan_reminders(&event, &series, after, zone), event })
}

async fn change(engine: &Engine, change: CalendarChange) -> Result<(), Failure> {
    engine.ledger.person().change_calendar(change).await?;
    announce(engine, Topic::Calendar);
    announce(engine, Topic::Reminders);
    Ok(())
}

pub(super) async fn agenda(engine: &Engine, from: Millis, to: Millis) -> Result<Agenda, Failure> {
    if !(-END_OF_TIME..END_OF_TIME).contains(&from) || !(from..=from + LONGEST_SPAN_DAYS * DAY_MS).contains(&to) {
        return Err(Failure::refused(format!("Ask for a span of at most {LONGEST_SPAN_DAYS} days, its start first.")));
    }
    let candidates = engine.ledger.reader().events(from, to).await?;
    blocking(move || {
        let zone = local_zone();
        let mut agenda = Agenda { occurrences: Vec::new(), events: Vec::new(), zone: zone.name().to_owned() };
        for event in candidates {
            let (series, before) =
                (Series::new(&event.timing, zone).map_err(Failure::internal)?, agenda.occurrences.len());
            agenda.occurrences.extend(series.occurrences(&event, from, to).take(MOST_OCCURRENCES));
            agenda.events.extend((agenda.occurrences.len() > before).then_some(event));
        }
        agenda.occurrences.sort_by_key(|occurrence| (occurrence.starts_at, -occurrence.ends_at));
        Ok(agenda)
    })
    .await
}

/// Saves an event that the person or the assistant has written.
pub(super) async fn save(engine: &Engine, mut event: CalendarEvent) -> Result<CalendarEvent, Failure> {
    let mut after = engine.now();
    let is_new = event.uid.is_empty();
    if is_new {
        if event.title.trim().is_empty() {
            return Err(cannot_save("it has no title".into()));
        }
        event.uid = format!("{:016x}@retinue", fastrand::u64(..));
        // "Remind me in a minute" may name a minute that has begun by the time it is saved.
        after -= MINUTE_MS;
    }
    let before = if is_new { None } else { Some(engine.ledger.reader().event(&event.uid).await?.timing) };
    if before.as_ref() != Some(&event.timing) {
        let mut timing = event.timing;
        let time_of_day = |timing: &Timing| Series::new(timing, local_zone()).map(|series| series.time_of_day());
        if let Some(before) = before.filter(|before| time_of_day(before) != time_of_day(&timing)) {
            if before.repeat == timing.repeat {
                timing.repeat = through_its_last_day(&before).or(timing.repeat);
            }
            // What was deleted at the old hour stays deleted at the new one.
            timing.except.iter_mut().for_each(|start| start.truncate(start.find('T').unwrap_or(start.len())));
        }
        event.timing = blocking(move || align_timing(&timing, local_zone())).await.map_err(cannot_save)?;
    }
    store(engine, event, after).await
}

/// Other calendars end a rule at its last start, which a move to a later hour would pass.
fn through_its_last_day(timing: &Timing) -> Option<String> {
    let (rule, _) = timing.repeat.as_deref().filter(|_| timing.also.is_empty())?.split_once(";UNTIL=")?;
    let series = Series::new(timing, local_zone()).ok()?;
    let last = retinue_agenda::wall(series.bounds().1?, series.zone());
    (last.time() == series.time_of_day()).then(|| format!("{rule};UNTIL={}", last.format("%Y%m%d")))
}

/// Saves an event as it is.
pub(super) async fn store(engine: &Engine, event: CalendarEvent, after: Millis) -> Result<CalendarEvent, Failure> {
    let planned = blocking(move || planned(event, after, local_zone())).await.map_err(cannot_save)?;
    let event = planned.event.clone();
    change(engine, CalendarChange { save: vec![planned], ..CalendarChange::default() }).await?;
    Ok(event)
}

/// Deletes an event or one occurrence, and returns what is left of it.
pub(super) async fn delete(
    engine: &Engine,
    uid: String,
    start: Option<String>,
) -> Result<Option<CalendarEvent>, Failure> {
    let mut event = engine.ledger.reader().event(&uid).await?;
    let Some(start) = start else {
        return change(engine, CalendarChange { delete: vec![uid], ..CalendarChange::default() }).await.map(|()| None);
    };
    event.timing.except.push(start);
    store(engine, event, engine.now()).await.map(Some)
}

pub(super) async fn import(engine: &Engine, path: PathBuf) -> Result<CalendarImport, Failure> {
    let (now, zone) = (engine.now(), local_zone());
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let refuse = move |reason: String| Failure::refused(format!("{name} cannot be imported: {reason}."));
    let read = move || ics::read(&disk::read(&path, ics::MAX_BYTES).map_err(|error| error.to_string())?, zone, now);
    let ics::Contents { mut events, cancelled, detached, skipped } = blocking(read).await.map_err(&refuse)?;

    let imported = events.len();
    // The file says which occurrences of its series have moved, so earlier moves go.
    let series = events.iter().map(|event| &event.uid).chain(&cancelled);
    let delete_prefixes = series.map(|uid| format!("{uid}{}", ics::MOVED)).collect();
    let mut moves: HashMap<String, Vec<String>> = HashMap::new();
    detached.into_iter().for_each(|(uid, start)| moves.entry(uid).or_default().push(start));
    cancelled.iter().for_each(|uid| drop(moves.remove(uid)));
    for (uid, starts) in moves {
        if let Ok(mut series) = engine.ledger.reader().event(&uid).await {
            series.timing.except.extend(starts);
            events.push(series);
        }
    }
    let plan = move || events.into_iter().map(|event| planned(event, now, zone)).collect::<Result<_, _>>();
    change(engine, CalendarChange { delete: cancelled, delete_prefixes, save: blocking(plan).await.map_err(refuse)? })
        .await?;
    Ok(CalendarImport { events: imported, skipped })
}

async fn export(engine: Engine, ExportCalendar { path }: ExportCalendar) -> Result<usize, Failure> {
    let (events, now) = (engine.ledger.reader().events(Millis::MIN, Millis::MAX).await?, engine.now());
    if events.is_empty() {
        return Err(Failure::refused("The calendar is empty, so there is nothing to export."));
    }
    blocking(move || {
        let text = ics::write(&events, now).map_err(Failure::internal)?;
        let written = retinue_tools::resolve(&std::path::absolute(&path)?, ".")
            .and_then(|path| disk::replace(&path, text.as_bytes(), None, None));
        written.map_err(|error| Failure::refused(format!("{} cannot be written: {error}.", path.display())))?;
        Ok(events.len())
    })
    .await
}
