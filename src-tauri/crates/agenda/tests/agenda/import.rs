use retinue_agenda::{Tz, ics};

use crate::{BERLIN, NOW, listing};

const SAMPLE: &str = include_str!("sample.ics");

fn read(bytes: impl AsRef<[u8]>) -> Result<ics::Contents, String> {
    ics::read(bytes.as_ref(), BERLIN, NOW)
}

fn one_event(lines: &str) -> ics::Contents {
    read(format!("BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Lunch\n{lines}\nEND:VEVENT\nEND:VCALENDAR")).unwrap()
}

#[test]
fn foreign_zone_names_and_moved_or_cancelled_occurrences_are_read() {
    let contents = read(SAMPLE).unwrap();
    assert_eq!(contents.skipped, [""; 0]);
    assert_eq!(
        listing(&contents.events, Tz::UTC, "2027-01-01", "2028-01-01"),
        [
            "2027-03-15 08:00 2027-03-15 08:30 Stand-up, weekly",
            "2027-03-23 12:00 2027-03-23 13:00 Stand-up, moved",
            "2027-03-29 07:00 2027-03-29 07:30 Stand-up, weekly",
            "2027-04-01 05:00 2027-04-01 17:00 飞往柏林",
            "2027-04-03 00:00 2027-04-06 00:00 清明节",
        ]
    );
    let [flight, _, standup, _] = &contents.events[..] else { panic!("{contents:?}") };
    assert_eq!((flight.notes.as_str(), &flight.reminders[..]), ("Seat 31A\nC:\\tickets", &[][..]));
    assert_eq!(standup.reminders, [15]);
}

#[test]
fn a_file_as_programs_and_people_save_it_gives_the_same_events() {
    let mut folded_in_a_character = SAMPLE.as_bytes().to_vec();
    let at = SAMPLE.find("清明").unwrap() + 1;
    folded_in_a_character.splice(at..at, *b"\r\n\t");
    let variants = [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")).into_bytes(),
        SAMPLE.replace('\n', "\r").into_bytes(),
        format!("My calendar\n\n{}", SAMPLE.replace("\nBEGIN", "  \n\nBEGIN").trim_end()).into_bytes(),
        SAMPLE
            .replace("BEGIN:VEVENT", "begin:vevent")
            .replace("DTSTART", "DtStart")
            .replace("FREQ", "freq")
            .into_bytes(),
        SAMPLE
            .replace("BEGIN:VEVENT\nUID:holiday", "END:VCALENDAR\nBEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:holiday")
            .into_bytes(),
        folded_in_a_character,
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(SAMPLE), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_rule_that_starts_in_utc_repeats_in_utc_and_a_time_with_no_zone_floats() {
    let in_july = |lines, local| listing(&one_event(lines).events, local, "2027-07-01", "2027-07-02");
    assert_eq!(
        in_july("DTSTART:20270101T120000Z\nRRULE:FREQ=MONTHLY", BERLIN),
        ["2027-07-01 12:00 2027-07-01 12:00 Lunch"]
    );
    assert_eq!(in_july("DTSTART:20270701T120000", Tz::Asia__Tokyo), ["2027-07-01 03:00 2027-07-01 03:00 Lunch"]);
}

#[test]
fn an_event_that_cannot_be_read_exactly_is_named_and_left_out() {
    for (lines, cause) in [
        ("LOCATION:Here", "no start"),
        ("DTSTART:03/04/2027", "not a date"),
        ("DTSTART;TZID=Nowhere:20270101T120000", "\"Nowhere\""),
        ("DTSTART:20270102T120000\nDTEND:20270101T120000", "ends before"),
        ("DTSTART:20270101T120000\nDURATION:P1M", "not a duration"),
        ("DTSTART:20270101\nRRULE:RSCALE=CHINESE;FREQ=YEARLY", "repeat rule"),
    ] {
        let contents = one_event(lines);
        assert_eq!(contents.events, []);
        assert!(
            matches!(&contents.skipped[..], [only] if only.contains("Lunch") && only.contains(cause)),
            "{contents:?}"
        );
    }
}

#[test]
fn a_file_that_is_not_a_whole_calendar_is_refused_with_the_cause() {
    let deep = "BEGIN:VCALENDAR\n".repeat(100);
    let cases: [(&[u8], &str); 6] = [
        (b"", "not an iCalendar"),
        (b"Subject,Start Date\nLunch,1/2/2027", "not an iCalendar"),
        (b"PK\x03\x04", "zip"),
        (b"BEGIN:VCALENDAR\nX:caf\xe9", "UTF-8"),
        (&SAMPLE.as_bytes()[..SAMPLE.find("UID:flight").unwrap()], "cut short"),
        (deep.as_bytes(), "nested"),
    ];
    for (bytes, cause) in cases {
        assert!(read(bytes).unwrap_err().contains(cause), "{cause}");
    }
}

#[test]
fn whatever_is_read_from_a_damaged_file_can_be_listed_and_exported() {
    let seed = crate::seed::seed();
    let mut random = fastrand::Rng::with_seed(seed);
    let events = &SAMPLE[SAMPLE.find("BEGIN:VEVENT").unwrap()..];
    let whole = format!("BEGIN:VCALENDAR\n{}", events.replace("\"(UTC+02:00) Helsinki, Kyiv, Riga\"", "UTC"));
    for _ in 0..100 {
        let mut bytes = whole.clone().into_bytes();
        let at = random.usize(..bytes.len());
        bytes[at] = *random.choice(b"0129:;=,-\"\\\nTZP").unwrap();
        if let Ok(contents) = read(bytes) {
            listing(&contents.events, BERLIN, "2027-01-01", "2028-01-01");
            assert!(ics::write(&contents.events, NOW).is_ok());
        }
    }
}

#[test]
fn the_habits_of_other_calendars_lose_and_add_nothing() {
    let place = "X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-TITLE=1 Quay Road\nHull\nUNITED KINGDOM:geo:53.7,-0.3";
    let at_a_place = one_event(&format!("{place}\nDTSTART:20270701T120000Z"));
    assert_eq!(listing(&at_a_place.events, BERLIN, "2027-07-01", "2027-07-02").len(), 1);

    // Midnight on the 15th in Berlin, its last second, and the same two in UTC.
    for until in ["20270714T220000Z", "20270715T215959Z", "20270715T000000Z", "20270715T235959Z"] {
        let days = one_event(&format!("DTSTART;VALUE=DATE:20270713\nRRULE:FREQ=DAILY;UNTIL={until}"));
        assert_eq!(listing(&days.events, BERLIN, "2027-07-01", "2027-08-01").len(), 3, "{until}");
    }

    let alarm = |trigger| format!("BEGIN:VALARM\nTRIGGER{trigger}\nEND:VALARM");
    let (usual, snoozed) = (alarm(":-PT5M"), alarm(";VALUE=DATE-TIME:20270601T085500Z"));
    let weekly = one_event(&format!("DTSTART:20270105T090000Z\nRRULE:FREQ=WEEKLY\n{usual}\n{snoozed}"));
    assert_eq!(weekly.events[0].reminders, [5]);
}
