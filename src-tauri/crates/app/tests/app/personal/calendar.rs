use retinue_harness::Setup;
use retinue_protocol::{
    Event,
    calendar::{
        CalendarEvent, DeleteEvent, DismissReminder, ExportCalendar, ImportCalendar, ListReminders, ReadAgenda,
        SaveEvent, Timing,
    },
    chat::Resume,
    proposals::{DecideProposal, ProposalState},
};
use serde_json::json;

use super::{Stage, utc};

fn daily(start: &str) -> CalendarEvent {
    let (zone, repeat) = (Some("America/New_York".into()), Some("FREQ=DAILY".into()));
    let timing = Timing { start: start.into(), zone, repeat, ..Timing::default() };
    CalendarEvent { title: "Pills".into(), timing, reminders: vec![0], ..CalendarEvent::default() }
}

/// The starts that have rung so far.
fn rung(stage: &mut Stage) -> Vec<i64> {
    let start = |event| if let Event::Reminder(reminder) = event { Some(reminder.starts_at) } else { None };
    stage.desk.events().into_iter().filter_map(start).collect()
}

async fn march(stage: &Stage) -> Vec<i64> {
    let agenda = stage.run(ReadAgenda { from: utc("2027-03-01"), to: utc("2027-04-01") }).await;
    agenda.occurrences.iter().map(|occurrence| occurrence.starts_at).collect()
}

#[tokio::test]
async fn a_reminder_rings_once_and_on_time_through_both_changes_of_the_clocks_and_restarts() {
    for (start, expected) in [
        ("2027-03-13T02:30", ["2027-03-13T07:30", "2027-03-14T07:30", "2027-03-15T06:30"]),
        ("2027-11-06T01:30", ["2027-11-06T05:30", "2027-11-07T05:30", "2027-11-08T06:30"]),
    ] {
        let mut stage = Stage::new().await;
        stage.run(SaveEvent { event: daily(start) }).await;
        for (earlier, time) in expected.iter().enumerate() {
            *stage.now.lock() = utc(time) - 1;
            stage.desk.restart().await;
            stage.run(retinue_protocol::calendar::CheckClock {}).await;
            assert_eq!(rung(&mut stage).len(), earlier, "early for {time}");
            stage.at(time).await;
            assert_eq!(rung(&mut stage).last(), Some(&utc(time)));
            stage.desk.restart().await;
            stage.at(&time.replace(":30", ":45")).await;
        }
        assert_eq!(rung(&mut stage), expected.map(utc));
    }
}

#[tokio::test]
async fn after_a_long_sleep_one_reminder_rings_and_it_stays_until_dismissed() {
    let mut stage = Stage::new().await;
    let uid = stage.run(SaveEvent { event: daily("2027-03-13T08:00") }).await.uid;
    stage.at("2027-03-20T15:00").await;
    stage.at("2027-03-20T11:00").await;
    stage.at("2027-03-20T15:00").await;
    assert_eq!(rung(&mut stage), [utc("2027-03-20T12:00")]);
    stage.desk.restart().await;
    assert_eq!(stage.run(ListReminders {}).await.len(), 1);
    stage.run(DismissReminder { uid }).await;
    assert_eq!(stage.run(ListReminders {}).await, []);
}

#[tokio::test]
async fn reminders_go_on_once_a_clock_that_was_years_ahead_is_put_right() {
    let mut stage = Stage::new().await;
    stage.run(SaveEvent { event: daily("2027-03-13T08:00") }).await;
    for time in ["2031-06-01T13:00", "2027-03-15T11:00", "2027-03-15T12:00"] {
        stage.at(time).await;
    }
    assert_eq!(rung(&mut stage), [utc("2031-06-01T12:00"), utc("2027-03-15T12:00")]);
}

#[tokio::test]
async fn with_the_real_clock_a_reminder_rings_by_itself() {
    let mut desk = Setup::default().install(retinue_app::install).start(|_| retinue_testkit::Script::hang()).await;
    desk.engine.run(Resume { one_off: None }).await.unwrap();
    let start = retinue_agenda::wall(desk.engine.now() + 2_000, retinue_agenda::Tz::UTC).format("%FT%TZ").to_string();
    desk.engine.run(SaveEvent { event: daily(&start) }).await.unwrap();
    desk.wait_for("the reminder", |event| matches!(event, Event::Reminder(_)).then_some(())).await;
    assert!(desk.engine.now() >= utc(&start));
}

#[tokio::test]
async fn she_keeps_the_calendar_and_what_she_changes_can_be_reverted() {
    let mut stage = Stage::new().await;
    let gym = json!({"action": "add", "title": "Gym", "start": "2027-03-13T21:00", "end": "2027-03-13T22:00",
        "zone": "Africa/Nairobi", "repeat": "FREQ=WEEKLY;BYDAY=MO;COUNT=3"});
    stage.call("Gym on Mondays.", "calendar", gym).await;
    let mondays = ["2027-03-15T18:00", "2027-03-22T18:00", "2027-03-29T18:00"].map(utc);
    assert_eq!(march(&stage).await, mondays);

    let local = |time| retinue_agenda::wall(utc(time), retinue_agenda::local_zone()).format("%FT%R").to_string();
    let listed = stage.call("What is on?", "calendar", json!({"action": "list"})).await;
    let id = listed.rsplit_once("(id ").unwrap().1.trim_end_matches(')').to_owned();
    let missed = stage
        .call("Not Tuesday.", "calendar", json!({"action": "delete", "id": id, "start": local("2027-03-23T18:00")}))
        .await;
    assert!(missed.contains("does not take place"), "{missed}");
    stage
        .call(
            "Not the 22nd.",
            "calendar",
            json!({"action": "delete", "id": id, "start": local("2027-03-22T18:00")[..10]}),
        )
        .await;
    stage
        .call("An hour later.", "calendar", json!({"action": "change", "id": id, "start": local("2027-03-15T19:00")}))
        .await;
    assert_eq!(march(&stage).await, ["2027-03-15T19:00", "2027-03-29T19:00"].map(utc));
    stage.at("2027-03-15T18:50").await;
    assert_eq!(rung(&mut stage), [utc("2027-03-15T19:00")]);

    let refused = stage.call_after_a_report("calendar", json!({"action": "delete", "id": id})).await;
    assert!(refused.contains("this turn has none"), "{refused}");
    stage.call("Drop it.", "calendar", json!({"action": "delete", "id": id})).await;
    assert_eq!(march(&stage).await, [0; 0]);
    for proposal in [3, 2, 1] {
        stage.run(DecideProposal { proposal, state: ProposalState::Reverted }).await;
    }
    assert_eq!(march(&stage).await, mondays);
}

#[tokio::test]
async fn an_occurrence_that_was_deleted_stays_deleted_when_its_series_moves_to_another_hour() {
    let stage = Stage::new().await;
    let uid = stage.run(SaveEvent { event: daily("2027-03-29T08:00") }).await.uid;
    stage.run(DeleteEvent { uid, start: Some("2027-03-30T08:00:00".into()) }).await;
    let mut event = stage.run(ReadAgenda { from: utc("2027-03-01"), to: utc("2027-04-01") }).await.events.remove(0);
    event.timing.start = "2027-03-29T09:00".into();
    stage.run(SaveEvent { event }).await;
    assert_eq!(march(&stage).await, ["2027-03-29T13:00", "2027-03-31T13:00"].map(utc));
}

#[tokio::test]
async fn importing_twice_adds_nothing_and_an_export_carries_the_calendar_to_another_home() {
    let (mut stage, other) = (Stage::new().await, Stage::new().await);
    let calendar = |events: &str| format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n");
    let event = |lines: &str| format!("BEGIN:VEVENT\nUID:class\nSUMMARY:Class\n{lines}\nEND:VEVENT\n");
    let series = event("DTSTART:20270301T090000Z\nRRULE:FREQ=WEEKLY;COUNT=3\nBEGIN:VALARM\nTRIGGER:PT0S\nEND:VALARM");
    stage.desk.scratch.write("series.ics", calendar(&series));
    stage.desk.scratch.write("moved.ics", calendar(&event("RECURRENCE-ID:20270315T090000Z\nDTSTART:20270316T090000Z")));
    let folder = stage.desk.scratch.folder();
    for name in ["series.ics", "moved.ics", "series.ics", "series.ics"] {
        assert_eq!(stage.run(ImportCalendar { path: folder.join(name) }).await.events, 1);
    }
    assert_eq!(march(&stage).await, ["2027-03-01T09:00", "2027-03-08T09:00", "2027-03-15T09:00"].map(utc));
    stage.call("Add this update.", "calendar", json!({"action": "import", "path": "moved.ics"})).await;
    let expected = ["2027-03-01T09:00", "2027-03-08T09:00", "2027-03-16T09:00"].map(utc);
    assert_eq!(march(&stage).await, expected);
    stage.at("2027-03-15T10:00").await;
    assert_eq!(rung(&mut stage), [0; 0], "neither what is past nor what has moved");

    assert_eq!(stage.run(ExportCalendar { path: folder.join("all.ics") }).await, 2);
    other.run(ImportCalendar { path: folder.join("all.ics") }).await;
    assert_eq!(march(&other).await, expected);
}

#[tokio::test]
async fn a_change_to_one_part_of_an_event_leaves_the_rest_sensible() {
    let mut stage = Stage::new().await;
    let local = |time| retinue_agenda::wall(utc(time), retinue_agenda::local_zone()).format("%FT%R").to_string();
    let only_event = async |stage: &Stage| {
        stage.run(ReadAgenda { from: utc("2027-03-01"), to: utc("2027-04-01") }).await.events.remove(0)
    };
    let add = json!({"action": "add", "title": "Gym", "start": "2027-03-15", "repeat": "FREQ=WEEKLY"});
    stage.call("Gym on Mondays.", "calendar", add).await;
    let id = only_event(&stage).await.uid;
    let change = json!({"action": "change", "id": id, "zone": "UTC", "start": "2027-03-15T12:00"});
    stage.call("At noon.", "calendar", change).await;
    stage
        .call("For longer.", "calendar", json!({"action": "change", "id": id, "end": local("2027-03-29T13:30")}))
        .await;
    let mut event = only_event(&stage).await;
    assert_eq!((event.minutes, &event.reminders[..]), (90, &[0][..]));

    event.timing.repeat = Some("FREQ=WEEKLY;UNTIL=20270329T120000Z".into());
    let mut event = stage.run(SaveEvent { event }).await;
    event.timing.start = "2027-03-15T14:00".into();
    stage.run(SaveEvent { event }).await;
    assert_eq!(march(&stage).await.last(), Some(&utc("2027-03-29T14:00")));
}
