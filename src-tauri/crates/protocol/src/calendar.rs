//! The person's calendar and its reminders.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Millis;

/// When something happens. Times are those on the wall, so 08:00 stays 08:00 when the clocks change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Timing {
    /// `2027-03-01T09:00:00`, or `2027-03-01` for a whole day.
    pub start: String,
    /// An IANA name. `None` is wherever the person is at the time.
    pub zone: Option<String>,
    /// An iCalendar rule, such as `FREQ=WEEKLY;BYDAY=MO,TH`.
    pub repeat: Option<String>,
    /// Further starts, written like `start`.
    pub also: Vec<String>,
    /// Starts that are left out. A date leaves out that whole day.
    pub except: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct CalendarEvent {
    /// Empty for one that has not been saved yet.
    pub uid: String,
    pub title: String,
    pub place: String,
    pub notes: String,
    pub timing: Timing,
    /// How long it lasts; 1,440 for each whole day.
    pub minutes: u32,
    /// Minutes before each start.
    pub reminders: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Occurrence {
    pub uid: String,
    /// Written as in its event's `timing`.
    pub start: String,
    pub starts_at: Millis,
    pub ends_at: Millis,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Agenda {
    /// The earliest first.
    pub occurrences: Vec<Occurrence>,
    /// The events that they belong to.
    pub events: Vec<CalendarEvent>,
    /// The zone that the person is in.
    pub zone: String,
}

/// A reminder that has come due. It stays until the person dismisses it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Reminder {
    pub uid: String,
    pub title: String,
    pub place: String,
    pub starts_at: Millis,
    pub all_day: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CalendarImport {
    pub events: usize,
    /// What was left out, each with the reason.
    pub skipped: Vec<String>,
}

commands! {
    /// What overlaps this span, of at most 400 days.
    "agenda" ReadAgenda { from: Millis, to: Millis } -> Agenda;
    "save_event" SaveEvent { event: CalendarEvent } -> CalendarEvent;
    /// Deletes an event, or only the occurrence with this `start`.
    "delete_event" DeleteEvent { uid: String, start: Option<String> } -> ();
    /// Events that are already here, by their UID, are replaced.
    "import_calendar" ImportCalendar { path: PathBuf } -> CalendarImport;
    /// Answers with the number of events written.
    "export_calendar" ExportCalendar { path: PathBuf } -> usize;
    "reminders" ListReminders {} -> Vec<Reminder>;
    "dismiss_reminder" DismissReminder { uid: String } -> ();
    /// Fires whatever is due now, without waiting for the next look at the clock.
    "check_clock" CheckClock {} -> ();
}
