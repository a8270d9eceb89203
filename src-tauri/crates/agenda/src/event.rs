//! A calendar event's occurrences and reminders.

use chrono::TimeDelta;
use chrono_tz::Tz;
use retinue_protocol::text::one_line;
use retinue_protocol::{
    Millis,
    calendar::{CalendarEvent, Occurrence},
};

use crate::{DAY_MS, MINUTE_MS, Moment, Series, Start, instant, tidy_timing};

pub(crate) const DAY_MINUTES: u32 = 1_440;
const MAX_MINUTES: u32 = 100 * 366 * DAY_MINUTES;
const MAX_REMINDERS: usize = 20;
const MAX_LINE_CHARS: usize = 2_000;
const MAX_NOTES_CHARS: usize = 100_000;

/// Checks an event and puts it in the one form that is stored.
pub fn tidy_event(event: CalendarEvent, local: Tz) -> Result<CalendarEvent, String> {
    let (title, place, timing) = (one_line(&event.title), one_line(&event.place), tidy_timing(&event.timing, local)?);
    let mut reminders = event.reminders;
    reminders.sort_unstable();
    reminders.dedup();
    let limits = [
        (title.chars().count().max(place.chars().count()), MAX_LINE_CHARS, "characters in its title or place"),
        (event.notes.chars().count(), MAX_NOTES_CHARS, "characters in its notes"),
        (reminders.len(), MAX_REMINDERS, "reminders"),
    ];
    if let Some((_, limit, what)) = limits.iter().find(|(found, limit, _)| found > limit) {
        return Err(format!("it has more than {limit} {what}"));
    }
    if reminders.iter().map(|minutes| minutes.unsigned_abs()).chain([event.minutes]).any(|span| span > MAX_MINUTES) {
        return Err("it spans more than a hundred years".into());
    }
    let whole_days = event.minutes.div_ceil(DAY_MINUTES).max(1) * DAY_MINUTES;
    let minutes = if Moment::parse(&timing.start)?.is_day() { whole_days } else { event.minutes };
    Ok(CalendarEvent { uid: event.uid, title, place, notes: event.notes.trim().to_owned(), timing, minutes, reminders })
}

/// Minutes from `start` to `end`, which for whole days is the day after the last.
pub fn minutes_between(start: Moment, start_zone: Tz, end: Moment, end_zone: Tz) -> Result<u32, String> {
    let minutes = match start {
        Moment::Day(_) => (end.wall(end_zone) - start.wall(start_zone)).num_minutes(),
        _ => (end.instant(end_zone) - start.instant(start_zone)) / MINUTE_MS,
    };
    u32::try_from(minutes).map_err(|_| "it ends before it starts".into())
}

impl Series {
    /// Whole days follow the wall clock, since some have 23 or 25 hours. Other lengths are exact.
    fn shifted(&self, start: Start, minutes: i64) -> Millis {
        match self.all_day {
            true => instant(start.wall + TimeDelta::minutes(minutes), self.zone),
            false => start.at + minutes * MINUTE_MS,
        }
    }

    /// Those of `event`, whose series this is, that overlap the span.
    pub fn occurrences<'a>(
        &'a self,
        event: &'a CalendarEvent,
        from: Millis,
        to: Millis,
    ) -> impl Iterator<Item = Occurrence> + 'a {
        let minutes = i64::from(event.minutes);
        self.after(from - minutes * MINUTE_MS - DAY_MS)
            .take_while(move |start| start.at < to)
            .map(move |start| Occurrence {
                uid: event.uid.clone(),
                start: self.stored(start.wall),
                starts_at: start.at,
                ends_at: self.shifted(start, minutes),
            })
            .filter(move |occurrence| occurrence.ends_at > from || occurrence.starts_at >= from)
    }

    /// When a reminder `minutes` ahead rings, later than `after`, each with the start that it is about.
    fn rings(&self, minutes: i32, after: Millis) -> impl Iterator<Item = (Millis, Millis)> + '_ {
        let minutes = i64::from(minutes);
        let starts = self.after(after + minutes * MINUTE_MS - DAY_MS);
        starts.map(move |start| (self.shifted(start, -minutes), start.at)).filter(move |(rings, _)| *rings > after)
    }

    pub fn next_reminder(&self, reminders: &[i32], after: Millis) -> Option<Millis> {
        reminders.iter().filter_map(|minutes| self.rings(*minutes, after).next()).map(|(rings, _)| rings).min()
    }

    /// The start that the last reminder from `earliest` to `now` is about.
    pub fn latest_reminded(&self, reminders: &[i32], earliest: Millis, now: Millis) -> Option<Millis> {
        let last = |minutes: &i32| self.rings(*minutes, earliest - 1).take_while(|(rings, _)| *rings <= now).last();
        reminders.iter().filter_map(last).max().map(|(_, start)| start)
    }
}
