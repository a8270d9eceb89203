//! Import. An event that cannot be read exactly is left out and named, never guessed at.

use std::collections::{BTreeMap, HashMap};

use chrono::Datelike;
use chrono_tz::Tz;
use retinue_protocol::{
    Millis,
    calendar::{CalendarEvent, Timing},
};

use super::{
    syntax::{self, Component, Property},
    timezone,
};
use crate::{MINUTE_MS, Moment, minutes_between, tidy_event, wall};

pub const MAX_BYTES: u64 = 64 << 20;
const MAX_EVENTS: usize = 100_000;
/// A moved occurrence becomes an event of its own. Its UID is that of its series, this, and its original start.
pub const MOVED: &str = "#moved-";

#[derive(Debug, Default, PartialEq)]
pub struct Contents {
    /// In the order of their UIDs.
    pub events: Vec<CalendarEvent>,
    /// The UIDs of events that the file calls off.
    pub cancelled: Vec<String>,
    /// Occurrences moved or called off in a series that is not in the file: its UID and their original starts.
    pub detached: Vec<(String, String)>,
    pub skipped: Vec<String>,
}

pub fn read(bytes: &[u8], local: Tz, now: Millis) -> Result<Contents, String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("it is larger than {} MB", MAX_BYTES >> 20));
    }
    if bytes.starts_with(b"PK") {
        return Err("it is a zip archive; unpack it and import the .ics files inside".into());
    }
    let text = String::from_utf8(syntax::unfold(bytes)).map_err(|_| "it is not UTF-8 text, as iCalendar requires")?;
    let root = syntax::parse(text.trim_start_matches('\u{feff}'))?;
    if root.children("VCALENDAR").next().is_none() {
        return Err("it has no BEGIN:VCALENDAR line, so it is not an iCalendar (.ics) file".into());
    }
    if root.children("VCALENDAR").flat_map(|calendar| calendar.children("VEVENT")).count() > MAX_EVENTS {
        return Err(format!("it has more than {MAX_EVENTS} events"));
    }

    let mut contents = Contents::default();
    let mut events = BTreeMap::new();
    let mut moved = Vec::new();
    for calendar in root.children("VCALENDAR") {
        let zones = Zones::of(calendar, local, wall(now, Tz::UTC).year());
        for component in calendar.children("VEVENT") {
            match zones.entry(component) {
                Ok(Entry { uid, replaces, event }) => {
                    moved.extend(replaces);
                    let sequence = component.text("SEQUENCE").parse::<u32>().unwrap_or(0);
                    if events.get(&uid).is_none_or(|(earlier, _)| *earlier <= sequence) {
                        events.insert(uid, (sequence, event));
                    }
                }
                Err(reason) => contents.skipped.push(format!("\"{}\": {reason}", component.text("SUMMARY"))),
            }
        }
        let to_dos = calendar.children("VTODO").chain(calendar.children("VJOURNAL"));
        contents.skipped.extend(to_dos.map(|item| format!("\"{}\": it is a to-do or a note", item.text("SUMMARY"))));
    }
    for (uid, start) in moved {
        match events.get_mut(&uid) {
            Some((_, Some(series))) => series.timing.except.push(start),
            _ => contents.detached.push((uid, start)),
        }
    }
    for (uid, (_, event)) in events {
        match event.map(|event| (event.title.clone(), tidy_event(event, local))) {
            Some((_, Ok(event))) => contents.events.push(event),
            Some((title, Err(reason))) => contents.skipped.push(format!("\"{title}\": {reason}")),
            None => contents.cancelled.push(uid),
        }
    }
    Ok(contents)
}

struct Entry {
    uid: String,
    /// The series and start that it takes the place of.
    replaces: Option<(String, String)>,
    /// `None` if it is called off.
    event: Option<CalendarEvent>,
}

/// A moment, and the zone that its TZID names.
type Zoned = (Moment, Option<Tz>);

struct Zones {
    defined: HashMap<String, Tz>,
    /// What X-WR-TIMEZONE says that times with no zone are in.
    default: Option<Tz>,
    local: Tz,
}

impl Zones {
    fn of(calendar: &Component, local: Tz, year: i32) -> Self {
        let identify = |definition: &Component| {
            let id = definition.text("TZID");
            let zone = timezone::by_name(&id).or_else(|| timezone::by_offsets(definition, year, local))?;
            Some((id.trim_matches('"').to_lowercase(), zone))
        };
        let defined = calendar.children("VTIMEZONE").filter_map(identify).collect();
        Self { defined, default: timezone::by_name(&calendar.text("X-WR-TIMEZONE")), local }
    }

    fn moment(&self, property: &Property, value: &str) -> Result<Zoned, String> {
        let moment = Moment::parse(value)?;
        let (Moment::Wall(_), Some(id)) = (moment, property.parameter("TZID")) else { return Ok((moment, None)) };
        let zone = self.defined.get(&id.to_lowercase()).copied().or_else(|| timezone::by_name(id));
        Ok((moment, Some(zone.ok_or_else(|| format!("its time zone, \"{id}\", is not one that Retinue knows"))?)))
    }

    fn single(&self, component: &Component, name: &'static str) -> Result<Option<Zoned>, String> {
        component.get(name).map(|property| self.moment(property, property.value)).transpose()
    }

    fn list(&self, component: &Component, name: &'static str, all_day: bool) -> Result<Vec<String>, String> {
        let values = component.all(name).flat_map(|property| property.value.split(',').map(move |v| (property, v)));
        let values = values.filter(|(_, value)| !value.trim().is_empty());
        // Of a period, only the start is used.
        let moments = values.map(|(property, value)| self.moment(property, value.split('/').next().unwrap_or(value)));
        moments.map(|zoned| Ok(written(zoned?, all_day))).collect()
    }

    fn entry(&self, component: &Component) -> Result<Entry, String> {
        let mut uid = component.text("UID");
        if uid.is_empty() {
            uid = format!("{}-{}", component.text("DTSTART"), component.text("SUMMARY"));
        }
        let start = self.single(component, "DTSTART")?;
        if component.get("RECURRENCE-ID").is_some_and(|id| id.parameter("RANGE").is_some()) {
            return Err("it changes a series from one date on, which is not supported".into());
        }
        let all_day = start.is_some_and(|(moment, _)| moment.is_day());
        let original = self.single(component, "RECURRENCE-ID")?;
        // Outlook names a whole day's occurrence by its midnight.
        let is_midnight = |(moment, _): Zoned| moment.wall(Tz::UTC).time() == chrono::NaiveTime::MIN;
        let replaces = original.map(|original| (uid.clone(), written(original, all_day && is_midnight(original))));
        if let Some((_, original)) = &replaces {
            uid = format!("{uid}{MOVED}{original}");
        }
        if component.says("STATUS", "CANCELLED") {
            return Ok(Entry { uid, replaces, event: None });
        }
        let event = self.event(component, uid.clone(), start.ok_or("it has no start")?, replaces.is_none())?;
        Ok(Entry { uid, replaces, event: Some(event) })
    }

    fn event(&self, component: &Component, uid: String, start: Zoned, repeats: bool) -> Result<CalendarEvent, String> {
        let (start, named_zone) = start;
        if component.all("RRULE").count() > 1 || component.get("EXRULE").is_some() {
            return Err("it combines several repeat rules, which is not supported".into());
        }
        let repeat = component.get("RRULE").filter(|_| repeats).map(|rule| rule.value.to_owned());
        let zone = match start {
            // A rule that starts in UTC repeats in UTC.
            Moment::Instant(_) => self.default.or(repeat.as_ref().map(|_| Tz::UTC)),
            _ => named_zone.or(self.default),
        };
        let in_force = zone.unwrap_or(self.local);
        let minutes = match (self.single(component, "DTEND")?, component.get("DURATION")) {
            (Some((end, end_zone)), _) => minutes_between(start, in_force, end, end_zone.unwrap_or(in_force))?,
            (None, Some(length)) => duration(length.value)?.try_into().map_err(|_| "it ends before it starts")?,
            (None, None) => 0,
        };
        let minutes_ahead = |trigger: &Property| {
            let from_end = trigger.parameter("RELATED").is_some_and(|end| end.eq_ignore_ascii_case("END"));
            let ahead = match Moment::parse(trigger.value) {
                Ok(at) => (start.instant(in_force) - at.instant(in_force)) / MINUTE_MS,
                Err(_) => -duration(trigger.value)? - if from_end { i64::from(minutes) } else { 0 },
            };
            i32::try_from(ahead).map_err(|_| "its reminder is too far from it".to_owned())
        };
        // Apple writes an alarm with ACTION:NONE to say that there is none.
        let alarms = component.children("VALARM").filter(|alarm| !alarm.says("ACTION", "NONE"));
        // An alarm at a fixed time, as a snooze leaves, rings once and belongs to no other occurrence.
        let is_series = repeat.is_some();
        let triggers = alarms
            .filter_map(|alarm| alarm.get("TRIGGER"))
            .filter(|trigger| !is_series || Moment::parse(trigger.value).is_err());
        let list = |name| if repeats { self.list(component, name, start.is_day()) } else { Ok(Vec::new()) };
        Ok(CalendarEvent {
            uid,
            title: component.text("SUMMARY"),
            place: component.text("LOCATION"),
            notes: component.text("DESCRIPTION"),
            timing: Timing {
                start: start.compact(),
                zone: zone.map(|zone| zone.name().to_owned()),
                repeat,
                also: list("RDATE")?,
                except: list("EXDATE")?,
            },
            minutes,
            reminders: triggers.map(minutes_ahead).collect::<Result<_, _>>()?,
        })
    }
}

/// In a form that needs no zone beside it.
fn written((moment, zone): Zoned, as_day: bool) -> String {
    match zone {
        _ if as_day => Moment::Day(moment.wall(Tz::UTC).date()),
        Some(zone) => Moment::Instant(moment.instant(zone)),
        None => moment,
    }
    .compact()
}

/// `-P1DT2H30M` and the like, in minutes.
fn duration(text: &str) -> Result<i64, String> {
    let upper = text.to_uppercase();
    let seconds = || {
        let body = upper.trim_start_matches(['+', '-']).strip_prefix('P')?;
        let (days, time) = body.split_once('T').unwrap_or((body, ""));
        let sum = |part: &str, units: &[(char, i64)]| {
            let amount = |piece: &str| {
                let (unit, seconds) = units.iter().find(|(unit, _)| piece.ends_with(*unit))?;
                Some(i64::from(piece.trim_end_matches(*unit).parse::<u32>().ok()?) * seconds)
            };
            part.split_inclusive(char::is_alphabetic).take(4).map(amount).sum::<Option<i64>>()
        };
        Some(sum(days, &[('W', 604_800), ('D', 86_400)])? + sum(time, &[('H', 3_600), ('M', 60), ('S', 1)])?)
    };
    let minutes = seconds().ok_or_else(|| format!("\"{text}\" is not a duration such as PT1H30M"))? / 60;
    Ok(if upper.starts_with('-') { -minutes } else { minutes })
}
