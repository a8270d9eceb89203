use retinue_agenda::{Series, Tz, align_timing, tidy_timing};
use retinue_protocol::calendar::{CalendarEvent, Timing};

use crate::{BERLIN, listing, random_events, shown, starts, timing, utc};

#[test]
fn eight_oclock_stays_eight_oclock_through_both_changes_of_the_clocks() {
    let daily = |start| starts(&timing(start, "America/New_York", "FREQ=DAILY"), 2);
    assert_eq!(daily("2027-03-13T08:00"), ["2027-03-13 13:00", "2027-03-14 12:00"]);
    assert_eq!(daily("2027-11-06T08:00"), ["2027-11-06 12:00", "2027-11-07 13:00"]);
}

#[test]
fn a_skipped_time_and_a_doubled_time_each_happen_once() {
    let daily = |start| starts(&timing(start, "America/New_York", "FREQ=DAILY"), 3);
    assert_eq!(daily("2027-03-13T02:30"), ["2027-03-13 07:30", "2027-03-14 07:30", "2027-03-15 06:30"]);
    assert_eq!(daily("2027-11-06T01:30"), ["2027-11-06 05:30", "2027-11-07 05:30", "2027-11-08 06:30"]);
    let hourly = starts(&timing("2027-03-14T01:30", "America/New_York", "FREQ=HOURLY"), 3);
    assert_eq!(hourly, ["2027-03-14 06:30", "2027-03-14 07:30", "2027-03-14 08:30"]);
}

#[test]
fn an_instant_in_the_repeated_hour_keeps_its_place() {
    let tidy = tidy_timing(&timing("2027-11-07T01:30-05:00", "America/New_York", ""), BERLIN).unwrap();
    assert_eq!(starts(&tidy, 2), ["2027-11-07 06:30"]);
}

#[test]
fn a_whole_day_runs_from_midnight_to_midnight_wherever_the_person_is() {
    let event = [CalendarEvent { timing: timing("2027-03-28", "", ""), minutes: 1_440, ..CalendarEvent::default() }];
    assert_eq!(listing(&event, BERLIN, "2027-03-01", "2027-04-01"), ["2027-03-27 23:00 2027-03-28 22:00 "]);
    assert_eq!(listing(&event, Tz::Asia__Shanghai, "2027-03-01", "2027-04-01"), ["2027-03-27 16:00 2027-03-28 16:00 "]);
    assert_eq!(listing(&event, BERLIN, "2027-03-28T22:00", "2027-04-01"), [""; 0]);
}

#[test]
fn a_start_moves_on_to_the_first_match_and_until_includes_its_day() {
    let asked = timing("2027-01-02 8:00", "asia/shanghai", "rrule:byday=mo,tu,we,th,fr; freq=weekly;until=2027-01-05");
    let aligned = align_timing(&asked, BERLIN).unwrap();
    let rule = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=20270105T155959Z";
    assert_eq!(aligned, timing("2027-01-04T08:00:00", "Asia/Shanghai", rule));
    assert_eq!(starts(&aligned, 9), ["2027-01-04 00:00", "2027-01-05 00:00"]);
}

#[test]
fn a_bad_timing_is_refused_with_its_cause() {
    for (bad, cause) in [
        (timing("01/02/2027", "", ""), "is not a date"),
        (timing("2027-02-30", "", ""), "is not a date"),
        (timing("2027-01-01T09:00", "Mars/Olympus", ""), "is not a time zone"),
        (timing("2027-01-01T09:00", "", "every day"), "is not a repeat rule"),
        (timing("2027-01-01T09:00", "", "FREQ=SECONDLY"), "once a minute"),
        (timing("2027-01-01T09:00", "", "FREQ=DAILY;COUNT=99999999"), "COUNT is at most"),
        (timing("9900-01-01T09:00", "", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"), "matches no date"),
        (timing("2027-01-01T09:00", "", "FREQ=DAILY;INTERVAL=0"), "repeat rule"),
        (timing("2027-01-01T09:00", "", "FREQ=DAILY;UNTIL=20260101"), "ends before it starts"),
    ] {
        let error = align_timing(&bad, BERLIN).unwrap_err();
        assert!(error.contains(cause), "{bad:?}: {error}");
    }
}

#[test]
fn the_latest_missed_start_stands_for_all_of_them() {
    let series = Series::new(&timing("2020-01-06T08:00", "UTC", "FREQ=WEEKLY"), BERLIN).unwrap();
    assert_eq!(series.latest(utc("2026-11-02T08:00"), utc("2027-01-02")).map(shown).unwrap(), "2026-12-28 08:00");
    assert_eq!(series.latest(utc("2026-12-29"), utc("2027-01-02")), None);
}

#[test]
fn reminders_ring_in_order_and_a_whole_days_follows_the_wall_clock() {
    let series = Series::new(&timing("2027-01-04T08:00", "UTC", "FREQ=DAILY;COUNT=2"), BERLIN).unwrap();
    let next = |after: &i64| series.next_reminder(&[0, 10], *after);
    let rings: Vec<_> = std::iter::successors(next(&0), next).map(shown).collect();
    assert_eq!(rings, ["2027-01-04 07:50", "2027-01-04 08:00", "2027-01-05 07:50", "2027-01-05 08:00"]);

    let birthday = Series::new(&Timing { start: "2027-03-28".into(), ..Timing::default() }, BERLIN).unwrap();
    assert_eq!(birthday.next_reminder(&[-9 * 60], 0).map(shown).unwrap(), "2027-03-28 07:00");
}

#[test]
fn asking_from_a_later_date_gives_the_same_starts_as_walking_there() {
    let seed = crate::seed::seed();
    let mut random = fastrand::Rng::with_seed(seed);
    for event in random_events(seed, 60) {
        let series = Series::new(&event.timing, BERLIN).unwrap();
        let after = random.i64(utc("2026-06-01")..utc("2029-01-01"));
        let walked: Vec<_> = series.after(0).skip_while(|start| start.at <= after).take(4).collect();
        assert_eq!(series.after(after).take(4).collect::<Vec<_>>(), walked, "seed {seed}: {:?}", event.timing);
    }
}
