//! Against an independent implementation, in both directions.

use std::{path::Path, process::Command};

use retinue_agenda::{Tz, ics};
use retinue_protocol::calendar::CalendarEvent;

use crate::{NOW, listing, random_events};

/// Occurrences and reminders.
type Reading = (Vec<String>, Vec<i32>);

fn theirs(action: &str, file: &Path) -> Reading {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(here.join("../../../.venv/bin/python"))
        .arg(here.join("tests/agenda/interop.py"))
        .arg(action)
        .arg(file)
        .output()
        .expect("run `scripts/setup.sh full` first");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn assert_same(events: &[CalendarEvent], (occurrences, reminders): Reading) {
    let ours = listing(events, Tz::UTC, "2026-01-01", "2028-01-01");
    assert!(ours.len() > 500);
    assert_eq!(ours.iter().zip(&occurrences).find(|(ours, theirs)| ours != theirs), None);
    assert_eq!(ours.len(), occurrences.len());
    assert_eq!(events.iter().flat_map(|event| event.reminders.clone()).collect::<Vec<_>>(), reminders);
}

#[test]
#[ignore = "slow: needs Python's icalendar"]
fn another_library_reads_our_export() {
    let (folder, seed) = (tempfile::tempdir().unwrap(), crate::seed::seed());
    let (file, events) = (folder.path().join("ours.ics"), random_events(seed, 120));
    std::fs::write(&file, ics::write(&events, NOW).unwrap()).unwrap();
    assert_same(&events, theirs("read", &file));
}

#[test]
#[ignore = "slow: needs Python's icalendar"]
fn we_read_another_librarys_output() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("theirs.ics");
    let reading = theirs("write", &file);
    let contents = ics::read(&std::fs::read(file).unwrap(), Tz::UTC, NOW).unwrap();
    assert_eq!(contents.skipped, [""; 0]);
    assert_same(&contents.events, reading);
}
