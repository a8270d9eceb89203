mod export;
mod import;
mod interop;
mod recurrence;
#[path = "../../../../../tests/support/src/seed.rs"]
mod seed;

use retinue_agenda::{Moment, Series, Tz, wall};
use retinue_protocol::{
    Millis,
    calendar::{CalendarEvent, Timing},
};

const BERLIN: Tz = Tz::Europe__Berlin;
/// 2 January 2027.
const NOW: Millis = 1_798_848_000_000;

fn utc(text: &str) -> Millis {
    Moment::parse(text).unwrap().instant(Tz::UTC)
}

fn shown(at: Millis) -> String {
    wall(at, Tz::UTC).format("%Y-%m-%d %H:%M").to_string()
}

fn timing(start: &str, zone: &str, repeat: &str) -> Timing {
    Timing { start: start.into(), zone: Some(zone.into()), repeat: Some(repeat.into()), ..Timing::default() }
}

/// The first starts, in UTC.
fn starts(timing: &Timing, count: usize) -> Vec<String> {
    Series::new(timing, BERLIN).unwrap().after(0).take(count).map(|start| shown(start.at)).collect()
}

/// Each occurrence in a span, as "start end title" in UTC, for a person in `local`.
fn listing(events: &[CalendarEvent], local: Tz, from: &str, to: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for event in events {
        let series = Series::new(&event.timing, local).unwrap();
        let occurrences = series.occurrences(event, utc(from), utc(to));
        lines.extend(occurrences.map(|o| format!("{} {} {}", shown(o.starts_at), shown(o.ends_at), event.title)));
    }
    lines.sort();
    lines
}

const ZONES: [&str; 8] = [
    "America/New_York",
    "Europe/Berlin",
    "Europe/Dublin",
    "Asia/Shanghai",
    "Australia/Lord_Howe",
    "America/Santiago",
    "America/St_Johns",
    "UTC",
];
const RULES: [&str; 10] = [
    "",
    "FREQ=DAILY;INTERVAL=9",
    "FREQ=DAILY;COUNT=40",
    "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=2027-06-30",
    "FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;WKST=SU",
    "FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2",
    "FREQ=MONTHLY;BYDAY=-1FR",
    "FREQ=MONTHLY;BYMONTHDAY=31",
    "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    "FREQ=YEARLY",
];

fn random_events(seed: u64, count: usize) -> Vec<CalendarEvent> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut event = |number: usize| {
        let date = format!("2026-{:02}-{:02}", random.u8(1..=12), random.u8(1..=28));
        let start = if random.u8(..5) == 0 { date } else { format!("{date}T{:02}:30", random.u8(4..20)) };
        let timing = timing(&start, ZONES[random.usize(..ZONES.len())], RULES[random.usize(..RULES.len())]);
        let mut timing = retinue_agenda::align_timing(&timing, BERLIN).unwrap();
        let third = Series::new(&timing, BERLIN).unwrap().after(0).nth(2);
        timing.except.extend(third.map(|start| start.wall.date().to_string()));
        let pieces = ["周会，", "a;b", ",", "\\n", "\\", ":", "\"", "🙂", "Zoë ", "END:VEVENT"];
        let mut text =
            |most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let (title, notes) = (format!("{number} {}", text(30)), format!("{}\n{}", text(40), text(9)));
        let (minutes, reminders) = (random.u32(..180), vec![random.i32(-60..2_000)]);
        let event = CalendarEvent {
            uid: format!("{number:04}"),
            title,
            place: "2/F".into(),
            notes,
            timing,
            minutes,
            reminders,
        };
        retinue_agenda::tidy_event(event, BERLIN).unwrap()
    };
    (0..count).map(&mut event).collect()
}
