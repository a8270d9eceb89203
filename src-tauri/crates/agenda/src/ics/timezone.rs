//! VTIMEZONE: finding the IANA zone that one describes, and describing one for calendars that need that.

use std::ops::RangeInclusive;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::{OffsetComponents, TZ_VARIANTS, Tz};

use super::syntax::{Component, Writer};
use crate::{
    Moment,
    rule::Rule,
    zones::{offset, zone_named},
};

/// Outlook's commonest names, each without its "Standard Time". Its others are found by their offsets.
const WINDOWS_NAMES: [(&str, Tz); 16] = [
    ("Pacific", Tz::America__Los_Angeles),
    ("Mountain", Tz::America__Denver),
    ("Central", Tz::America__Chicago),
    ("Eastern", Tz::America__New_York),
    ("E. South America", Tz::America__Sao_Paulo),
    ("GMT", Tz::Europe__London),
    ("W. Europe", Tz::Europe__Berlin),
    ("Romance", Tz::Europe__Paris),
    ("Russian", Tz::Europe__Moscow),
    ("India", Tz::Asia__Kolkata),
    ("China", Tz::Asia__Shanghai),
    ("Singapore", Tz::Asia__Singapore),
    ("Taipei", Tz::Asia__Taipei),
    ("Tokyo", Tz::Asia__Tokyo),
    ("Korea", Tz::Asia__Seoul),
    ("AUS Eastern", Tz::Australia__Sydney),
];

pub(super) fn by_name(id: &str) -> Option<Tz> {
    let windows = WINDOWS_NAMES.iter().find(|(name, _)| id.eq_ignore_ascii_case(&format!("{name} Standard Time")));
    windows.map(|(_, zone)| *zone).or_else(|| zone_named(id))
}

/// The first zone, from `local` on, whose clocks do in `year` what the definition says.
pub(super) fn by_offsets(definition: &Component, year: i32, local: Tz) -> Option<Tz> {
    let new_year = NaiveDate::from_yo_opt(year, 1)?.and_time(NaiveTime::MIN);
    let mut changes = Vec::new();
    for observance in definition.children("STANDARD").chain(definition.children("DAYLIGHT")) {
        let read = |name| parse_offset(observance.get(name)?.value);
        let (from, to) = (read("TZOFFSETFROM")?, read("TZOFFSETTO")?);
        let start = Moment::parse(observance.get("DTSTART")?.value).ok()?.wall(Tz::UTC);
        changes.push((start - from, to));
        if let Some(rule) = observance.get("RRULE").and_then(|rule| Rule::parse(rule.value).ok()) {
            let last = rule.last(Tz::UTC).unwrap_or(NaiveDateTime::MAX);
            let onsets = rule.times(start, start).ok()?.take(2_000).map(|time| time - from);
            changes.extend(onsets.take_while(|time| time.year() <= year && *time <= last).map(|time| (time, to)));
        }
    }
    changes.sort();
    let days = (0..365).map(|day| new_year + TimeDelta::hours(day * 24 + 12));
    let edges =
        changes.iter().filter(|(at, _)| at.year() == year).flat_map(|(at, _)| [*at - TimeDelta::minutes(1), *at]);
    let expected = |at| Some((at, changes.iter().rfind(|(onset, _)| *onset <= at)?.1));
    let probes: Vec<_> = days.chain(edges).filter_map(expected).collect();
    let mut candidates = [local].into_iter().chain(WINDOWS_NAMES.map(|(_, zone)| zone)).chain(TZ_VARIANTS);
    candidates.find(|zone| !probes.is_empty() && probes.iter().all(|(at, expected)| offset(*at, *zone) == *expected))
}

fn parse_offset(text: &str) -> Option<TimeDelta> {
    let digits = text.trim_start_matches(['+', '-']).replace(':', "");
    let minutes = digits.get(..2)?.parse::<i64>().ok()? * 60 + digits.get(2..4)?.parse::<i64>().ok()?;
    Some(TimeDelta::minutes(if text.starts_with('-') { -minutes } else { minutes }))
}

/// The same change of the clocks, in one year or in several in a row.
struct Observance {
    /// In UTC.
    first: NaiveDateTime,
    last: NaiveDateTime,
    from: TimeDelta,
    to: TimeDelta,
}

/// Whether two times on the wall are both, say, the last Sunday of March at 02:00, and if so that BYDAY.
fn shared_weekday(a: NaiveDateTime, b: NaiveDateTime) -> Option<String> {
    let is_last = |time: NaiveDateTime| (time + TimeDelta::weeks(1)).month() != time.month();
    let place = |time: NaiveDateTime| if is_last(time) { -1 } else { time.day0() as i32 / 7 + 1 };
    let key = |time: NaiveDateTime| (time.month(), place(time), time.weekday(), time.time());
    (key(a) == key(b)).then(|| format!("{}{}", place(a), &a.weekday().to_string().to_uppercase()[..2]))
}

fn observances(zone: Tz, start: NaiveDateTime, last_year: i32) -> Vec<Observance> {
    let at_start = offset(start, zone);
    let mut found = vec![Observance { first: start, last: start, from: at_start, to: at_start }];
    let weeks = std::iter::successors(Some(start), |week| Some(*week + TimeDelta::weeks(1)));
    for week in weeks.take_while(|week| week.year() <= last_year) {
        let from = offset(week, zone);
        if from == offset(week + TimeDelta::weeks(1), zone) {
            continue;
        }
        let mut quarters = (1..=7 * 96).map(|quarter| week + TimeDelta::minutes(quarter * 15));
        let Some(at) = quarters.find(|at| offset(*at, zone) != from) else { continue };
        let to = offset(at, zone);
        let continues = |earlier: &&mut Observance| {
            (earlier.from, earlier.to, earlier.last.year() + 1) == (from, to, at.year())
                && shared_weekday(earlier.last + from, at + from).is_some()
        };
        match found.iter_mut().find(continues) {
            Some(earlier) => earlier.last = at,
            None => found.push(Observance { first: at, last: at, from, to }),
        }
    }
    found
}

/// Describes `zone` over `years`. Changes that still recur in the last of them are left open-ended.
pub(super) fn describe(out: &mut Writer, zone: Tz, years: RangeInclusive<i32>) {
    let start = NaiveDate::from_yo_opt(*years.start(), 1).unwrap_or_default().and_time(NaiveTime::MIN);
    let signed = |offset: TimeDelta| format!("{:+05}", offset.num_hours() * 100 + offset.num_minutes() % 60);
    out.component("VTIMEZONE", |out| {
        out.line("TZID", zone.name());
        for Observance { first, last, from, to } in observances(zone, start, *years.end()) {
            let is_daylight = zone.offset_from_utc_datetime(&first).dst_offset() > TimeDelta::zero();
            out.component(if is_daylight { "DAYLIGHT" } else { "STANDARD" }, |out| {
                out.line("DTSTART", &Moment::Wall(first + from).compact());
                out.line("TZOFFSETFROM", &signed(from));
                out.line("TZOFFSETTO", &signed(to));
                if let Some(weekday) = shared_weekday(first + from, last + from).filter(|_| first != last) {
                    let mut rule = format!("FREQ=YEARLY;BYMONTH={};BYDAY={weekday}", (first + from).month());
                    if last.year() < *years.end() {
                        rule += &format!(";UNTIL={}Z", Moment::Wall(last).compact());
                    }
                    out.line("RRULE", &rule);
                }
            });
        }
    });
}
