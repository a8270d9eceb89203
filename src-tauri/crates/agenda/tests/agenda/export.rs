use retinue_agenda::{Tz, ics};

use crate::{BERLIN, NOW, listing, random_events};

#[test]
fn an_export_reads_back_as_the_same_calendar() {
    let seed = crate::seed::seed();
    let events = random_events(seed, 60);
    let text = ics::write(&events, NOW).unwrap();
    assert!(text.split_terminator("\r\n").all(|line| line.len() <= 75 && !line.contains('\n')), "seed {seed}");

    let read = ics::read(text.as_bytes(), BERLIN, NOW).unwrap();
    assert_eq!(read.skipped, [""; 0], "seed {seed}");
    let year = |events| listing(events, BERLIN, "2026-01-01", "2027-07-01");
    assert_eq!(year(&read.events), year(&events), "seed {seed}");
    for (read, written) in read.events.iter().zip(&events) {
        assert_eq!((&read.notes, &read.reminders), (&written.notes, &written.reminders), "seed {seed}");
    }
}

#[test]
fn a_zone_is_described_by_rules_that_identify_it() {
    let mut events = random_events(1, 1);
    events[0].timing = crate::timing("2006-07-01T09:00:00", "America/New_York", "FREQ=YEARLY");
    let text = ics::write(&events, NOW).unwrap();
    assert!(text.contains("RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU;UNTIL=20061029T060000Z\r\n"), "{text}");
    assert!(text.contains(
        "DTSTART:20070311T020000\r\nTZOFFSETFROM:-0500\r\nTZOFFSETTO:-0400\r\nRRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU\r\n"
    ));

    let renamed = ics::read(text.replace("America/New_York", "Somewhere").as_bytes(), Tz::UTC, NOW).unwrap();
    assert_eq!(renamed.events[0].timing.zone.as_deref(), Some("America/New_York"));
}
