//! Her one tool for the calendar. What she changes or deletes goes on the record, from which it can be reverted.

use async_trait::async_trait;
use retinue_agenda::{DAY_MS, Moment, Series, instant, local_zone, minutes_between, wall};
use retinue_engine::{AssistantTool, TurnCall};
use retinue_protocol::{
    calendar::{CalendarEvent, Occurrence},
    message::ToolSpec,
};
use retinue_tools::{Effect, ToolError, parse, text::head};
use serde::Deserialize;
use serde_json::json;

use super::{calendar, local_date, local_time, proposals, require_persons_message};

const MOST_LISTED: usize = 60;
const NOTES_BYTES: usize = 200;
const NINE_IN_THE_MORNING: i32 = -9 * 60;

pub(super) struct Calendar;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Add,
    Change,
    Delete,
    Import,
}

#[derive(Deserialize)]
struct Arguments {
    action: Action,
    id: Option<String>,
    title: Option<String>,
    start: Option<String>,
    end: Option<String>,
    zone: Option<String>,
    repeat: Option<String>,
    place: Option<String>,
    notes: Option<String>,
    remind: Option<Vec<i32>>,
    path: Option<String>,
}

fn moment(text: &Option<String>) -> Result<Option<Moment>, ToolError> {
    text.as_deref().filter(|text| !text.is_empty()).map(Moment::parse).transpose().map_err(ToolError::Failed)
}

fn needed(value: Option<String>, name: &str) -> Result<String, ToolError> {
    value.ok_or_else(|| ToolError::Failed(format!("This action needs `{name}`.")))
}

fn describe(event: &CalendarEvent, Occurrence { start, starts_at, ends_at, .. }: &Occurrence) -> String {
    let when = match Moment::parse(start).is_ok_and(Moment::is_day) {
        true => format!("all day, {} to {}", local_date(*starts_at), local_date(ends_at - 1)),
        false if starts_at == ends_at => local_time(*starts_at),
        false => format!("{} to {}", local_time(*starts_at), local_time(*ends_at)),
    };
    let rule =
        event.timing.repeat.as_ref().map(|rule| format!("{rule} from {}", event.timing.start)).unwrap_or_default();
    let parts = [&when, &event.title, &event.place, &head(&event.notes, NOTES_BYTES).replace('\n', " "), &rule];
    let parts: Vec<&str> = parts.into_iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
    format!("{} (id {})", parts.join(" | "), event.uid)
}

async fn list(call: &TurnCall, arguments: &Arguments) -> Result<String, ToolError> {
    let zone = local_zone();
    let from = moment(&arguments.start)?.map_or(call.engine.now(), |start| start.instant(zone));
    let to = moment(&arguments.end)?.map_or(from + 7 * DAY_MS, |end| end.inclusive_end().instant(zone));
    let agenda = calendar::agenda(&call.engine, from, to).await?;
    let mut text =
        format!("From {} to {}, in {zone}: {} found.", local_time(from), local_time(to), agenda.occurrences.len());
    for occurrence in agenda.occurrences.iter().take(MOST_LISTED) {
        let event = agenda.events.iter().find(|event| event.uid == occurrence.uid);
        text.extend(event.map(|event| format!("\n{}", describe(event, occurrence))));
    }
    text.extend((agenda.occurrences.len() > MOST_LISTED).then_some("\nAsk for a shorter span to see the rest."));
    Ok(text)
}

/// Lays the given arguments over an event.
fn amend(mut event: CalendarEvent, arguments: Arguments) -> Result<CalendarEvent, ToolError> {
    let (local, was_day) = (local_zone(), Moment::parse(&event.timing.start).is_ok_and(Moment::is_day));
    let timing = &mut event.timing;
    // She reads and writes local times, also for an event that is kept in another zone.
    let means_local = arguments.zone.is_none() && timing.zone.as_ref().is_some_and(|zone| zone != local.name());
    let meant = |moment| match moment {
        Moment::Wall(time) if means_local => Moment::Instant(instant(time, local)),
        other => other,
    };
    let start = moment(&arguments.start)?.map(meant);
    timing.start = start.map_or(timing.start.clone(), Moment::compact);
    timing.zone = arguments.zone.or(timing.zone.take()).or(Some(local.name().to_owned()));
    timing.repeat = arguments.repeat.or(timing.repeat.take());
    let start = Moment::parse(&timing.start).map_err(ToolError::Failed)?;
    if let Some(end) = moment(&arguments.end)?.map(meant) {
        let series = Series::new(timing, local).map_err(ToolError::Failed)?;
        let (zone, end) = (series.zone(), end.inclusive_end());
        // An end alone is that of whichever occurrence she was looking at.
        let start = match series.latest(series.bounds().0, end.instant(zone) - 1).filter(|_| arguments.start.is_none())
        {
            Some(at) if start.is_day() => Moment::Day(wall(at, zone).date()),
            Some(at) => Moment::Instant(at),
            None => start,
        };
        event.minutes = minutes_between(start, zone, end, zone).map_err(ToolError::Failed)?;
    } else if was_day != start.is_day() {
        event.minutes = 0;
    }
    let usual = match event.minutes {
        _ if start.is_day() => NINE_IN_THE_MORNING,
        0 => 0,
        _ => 10,
    };
    let resets = event.uid.is_empty() || was_day != start.is_day() && !event.reminders.is_empty();
    event.reminders = arguments.remind.unwrap_or(if resets { vec![usual] } else { event.reminders });
    event.title = arguments.title.unwrap_or(event.title);
    event.place = arguments.place.unwrap_or(event.place);
    event.notes = arguments.notes.unwrap_or(event.notes);
    Ok(event)
}

/// The event's own name for its occurrence at this local time, or on this local day.
fn occurrence_at(event: &CalendarEvent, moment: Moment) -> Result<String, ToolError> {
    let (from, to) = (moment.instant(local_zone()), moment.inclusive_end().instant(local_zone()));
    let series = Series::new(&event.timing, local_zone()).map_err(ToolError::Failed)?;
    let found = series.occurrences(event, from, to.max(from + 1)).find(|occurrence| occurrence.starts_at >= from);
    found.map(|occurrence| occurrence.start).ok_or_else(|| ToolError::failed("It does not take place then."))
}

fn saved(call: &TurnCall, event: &CalendarEvent) -> Result<String, ToolError> {
    let (series, now) = (Series::new(&event.timing, local_zone()).map_err(ToolError::Failed)?, call.engine.now());
    let Some(next) = series.occurrences(event, now - 60_000, i64::MAX).next() else {
        return Ok(format!("Saved (id {}), but it is in the past. It is now {}.", event.uid, local_time(now)));
    };
    let rings = series.next_reminder(&event.reminders, now - 60_000);
    let rings = rings.map_or("No reminder will ring.".into(), |at| format!("Its reminder rings {}.", local_time(at)));
    Ok(format!("Saved. Next: {}. {rings}", describe(event, &next)))
}

#[async_trait]
impl AssistantTool for Calendar {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        ToolSpec::new(
            "calendar",
            "The person's calendar and reminders. list: from start to end. add: title and start; a reminder is an \
             event with no end. change: id and what changes, for a whole series. delete: id, with start for one \
             occurrence only. import: an .ics file's path. Times are local, as 2027-03-01T09:00; a date alone is \
             all day.",
            json!({"type": "object", "required": ["action"], "properties": {
                "action": {"type": "string", "enum": ["list", "add", "change", "delete", "import"]},
                "id": text, "title": text, "start": text, "end": text,
                "zone": {"type": "string", "description": "IANA name, if not local"},
                "repeat": {"type": "string", "description": "RRULE"},
                "place": text, "notes": text,
                "remind": {"type": "array", "items": {"type": "integer"}, "description": "Minutes before"},
                "path": text,
            }}),
        )
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, call: &TurnCall, arguments: &str) -> Result<String, ToolError> {
        let (mut arguments, engine): (Arguments, _) = (parse(arguments)?, &call.engine);
        // Some models fill every field, and a blank one would otherwise erase what is there.
        for field in [&mut arguments.title, &mut arguments.start, &mut arguments.zone] {
            field.take_if(|text| text.trim().is_empty());
        }
        if arguments.action != Action::List {
            require_persons_message(call)?;
        }
        match arguments.action {
            Action::List => list(call, &arguments).await,
            Action::Add => {
                needed(arguments.start.clone(), "start")?;
                saved(call, &calendar::save(engine, amend(CalendarEvent::default(), arguments)?).await?)
            }
            Action::Change => {
                let before = engine.ledger.reader().event(&needed(arguments.id.take(), "id")?).await?;
                let after = calendar::save(engine, amend(before.clone(), arguments)?).await?;
                proposals::record_event_change(call, &before, Some(&after)).await?;
                saved(call, &after)
            }
            Action::Delete => {
                let before = engine.ledger.reader().event(&needed(arguments.id, "id")?).await?;
                let repeats = before.timing.repeat.is_some() || !before.timing.also.is_empty();
                let start = moment(&arguments.start)?.filter(|_| repeats);
                let start = start.map(|start| occurrence_at(&before, start)).transpose()?;
                let after = calendar::delete(engine, before.uid.clone(), start).await?;
                proposals::record_event_change(call, &before, after.as_ref()).await?;
                Ok(if after.is_some() { "That occurrence is deleted." } else { "Deleted." }.into())
            }
            Action::Import => {
                let path = call.cx.files.readable(&needed(arguments.path, "path")?).await?;
                let imported = calendar::import(engine, path).await?;
                let skipped = imported.skipped.iter().map(|reason| format!("\nLeft out: {reason}"));
                Ok(format!("Events imported: {}.{}", imported.events, skipped.collect::<String>()))
            }
        }
    }
}
