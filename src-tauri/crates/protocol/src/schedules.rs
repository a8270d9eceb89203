//! Tasks that run at set times, within what the person confirmed once.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ConversationId, Millis, TicketId, calendar::Timing};

/// What the person confirms. It never changes; anything else is a new schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ScheduleTerms {
    pub task: String,
    pub role: Option<String>,
    pub timing: Timing,
    pub folders: Vec<PathBuf>,
    /// If not, it may change files in `folders` without asking.
    pub read_only: bool,
    /// The budget of each run.
    pub usd: f64,
    pub tokens: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ScheduleState {
    Active,
    /// By the person.
    Paused,
    /// Paused because three runs in a row failed.
    Failing,
    /// Its last time passed more than a day before Retinue could run it.
    Missed,
    Finished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Schedule {
    pub schedule: String,
    pub terms: ScheduleTerms,
    pub state: ScheduleState,
    pub next_at: Option<Millis>,
    /// Where its runs and their results appear, from the first run on.
    pub conversation: ConversationId,
    pub runs: u32,
    pub last_run_at: Option<Millis>,
    /// The run whose outcome is not known yet.
    pub running: Option<TicketId>,
    /// Runs in a row that failed.
    pub failures: u32,
}

commands! {
    "schedules" ListSchedules {} -> Vec<Schedule>;
    "add_schedule" AddSchedule { terms: ScheduleTerms } -> Schedule;
    /// Resuming makes up for nothing: it goes on from the next time.
    "pause_schedule" PauseSchedule { schedule: String, paused: bool } -> ();
    /// One extra run, now.
    "run_schedule" RunSchedule { schedule: String } -> Schedule;
    /// A run under way goes on, and its conversation stays.
    "delete_schedule" DeleteSchedule { schedule: String } -> ();
}
