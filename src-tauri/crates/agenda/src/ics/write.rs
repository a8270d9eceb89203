//! Export.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use retinue_protocol::{Millis, calendar::CalendarEvent};

use super::{syntax::Writer, timezone};
use crate::{DAY_MS, MINUTE_MS, Moment, Series, instant, wall};

/// How far past today a zone's changes are spelt out, for the few zones whose changes follow no weekday rule.
const YEARS_AHEAD: i32 = 15;

pub fn write(events: &[CalendarEvent], now: Millis) -> Result<String, String> {
    let series = events.iter().map(|event| Series::new(&event.timing, Tz::UTC)).collect::<Result<Vec<_>, _>>()?;
    let mut zones = BTreeMap::new();
    for series in series.iter().filter(|series| series.zone != Tz::UTC) {
        let (_, year) = zones.entry(series.zone.name()).or_insert((series.zone, i32::MAX));
        *year = series.first.year().min(*year);
    }
    let this_year = wall(now, Tz::UTC).year();
    let mut out = Writer::default();
    out.component("VCALENDAR", |out| {
        out.line("VERSION", "2.0");
        out.line("PRODID", "-//Retinue//Calendar//EN");
        out.line("CALSCALE", "GREGORIAN");
        for (zone, first_year) in zones.into_values() {
            timezone::describe(out, zone, first_year.min(this_year) - 1..=this_year + YEARS_AHEAD);
        }
        for (event, series) in events.iter().zip(&series) {
            out.component("VEVENT", |out| write_event(out, event, series, now));
        }
    });
    Ok(out.0)
}

fn write_event(out: &mut Writer, event: &CalendarEvent, series: &Series, now: Millis) {
    let zone = series.zone;
    let time = |out: &mut Writer, name: &str, moment: Moment| match moment {
        Moment::Day(_) => out.line(&format!("{name};VALUE=DATE"), &moment.compact()),
        Moment::Wall(_) if event.timing.zone.is_none() => out.line(name, &moment.compact()),
        Moment::Wall(_) if zone != Tz::UTC => out.line(&format!("{name};TZID={}", zone.name()), &moment.compact()),
        _ => out.line(name, &Moment::Instant(moment.instant(zone)).compact()),
    };
    let minutes = i64::from(event.minutes);
    let (start, end) = if series.all_day {
        (Moment::Day(series.first.date()), Moment::Day((series.first + TimeDelta::minutes(minutes)).date()))
    } else {
        let at = instant(series.first, zone) + minutes * MINUTE_MS;
        let end = Moment::Wall(wall(at, zone));
        (Moment::Wall(series.first), if end.instant(zone) == at { end } else { Moment::Instant(at) })
    };
    out.text("UID", &event.uid);
    out.line("DTSTAMP", &Moment::Instant(now).compact());
    time(out, "DTSTART", start);
    if minutes > 0 {
        time(out, "DTEND", end);
    }
    out.text("SUMMARY", &event.title);
    out.text("LOCATION", &event.place);
    out.text("DESCRIPTION", &event.notes);
    if let Some(rule) = &event.timing.repeat {
        out.line("RRULE", rule);
    }
    let moments = |texts: &[String]| texts.iter().filter_map(|text| Moment::parse(text).ok()).collect::<Vec<_>>();
    for moment in moments(&event.timing.also) {
        time(out, "RDATE", moment);
    }
    for moment in moments(&event.timing.except).into_iter().flat_map(|moment| left_out(event, series, moment)) {
        time(out, "EXDATE", moment);
    }
    for minutes in &event.reminders {
        out.component("VALARM", |out| {
            out.line("ACTION", "DISPLAY");
            out.text("DESCRIPTION", if event.title.is_empty() { "Reminder" } else { &event.title });
            out.line("TRIGGER", &format!("{}PT{}M", if *minutes > 0 { "-" } else { "" }, minutes.unsigned_abs()));
        });
    }
}

/// An EXDATE must be of the same kind as the start, so a day that is left out becomes that day's starts.
fn left_out(event: &CalendarEvent, series: &Series, moment: Moment) -> Vec<Moment> {
    let (Moment::Day(date), false) = (moment, series.all_day) else { return vec![moment] };
    let timing = retinue_protocol::calendar::Timing { except: Vec::new(), ..event.timing.clone() };
    let Ok(whole) = Series::new(&timing, series.zone) else { return Vec::new() };
    let times = whole.after(instant(date.and_time(NaiveTime::MIN), series.zone) - DAY_MS).map(|start| start.wall);
    times.take_while(|time| time.date() <= date).filter(|time| time.date() == date).map(Moment::Wall).collect()
}
