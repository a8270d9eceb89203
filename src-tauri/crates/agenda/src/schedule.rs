//! When a scheduled task runs: a pure step from its state, its last run's status and the time.

use chrono_tz::Tz;
use retinue_protocol::{
    Millis,
    schedules::{Schedule, ScheduleState},
    tickets::Status,
};

use crate::{DAY_MS, Series};

const MOST_FAILURES: u32 = 3;
/// A clock set back by less than this repeats nothing. A record from further ahead was made by a wrong clock.
pub const CLOCK_TOLERANCE_MS: Millis = 2 * DAY_MS;

/// Moves the schedule on, and says whether a run starts now. However many times were missed, that is one run.
pub fn advance(schedule: &mut Schedule, run: Option<Status>, now: Millis) -> Result<bool, String> {
    let due = schedule.next_at.filter(|at| *at <= now);
    settle(schedule, run, due.is_some());
    if schedule.state != ScheduleState::Active {
        return Ok(false);
    }
    let series = plan(schedule, now)?;
    let Some(due) = due else { return Ok(false) };
    let is_stale = series.latest(due, now).is_none_or(|latest| now - latest > DAY_MS);
    if schedule.next_at.is_none() && is_stale {
        schedule.state = ScheduleState::Missed;
        return Ok(false);
    }
    Ok(schedule.running.is_none())
}

pub fn pause(schedule: &mut Schedule) {
    (schedule.state, schedule.next_at) = (ScheduleState::Paused, None);
}

pub fn resume(schedule: &mut Schedule, now: Millis) -> Result<(), String> {
    if schedule.state != ScheduleState::Active {
        (schedule.state, schedule.failures) = (ScheduleState::Active, 0);
        plan(schedule, now)?;
    }
    Ok(())
}

/// Clears the way for an extra run.
pub fn run_now(schedule: &mut Schedule, run: Option<Status>) -> Result<(), String> {
    settle(schedule, run, true);
    if schedule.running.is_some() {
        return Err("It is running already.".into());
    }
    if schedule.state == ScheduleState::Missed {
        schedule.state = ScheduleState::Finished;
    }
    Ok(())
}

/// Counts the outcome of the last run. One that still waits for the person when the next is due has failed.
fn settle(schedule: &mut Schedule, run: Option<Status>, next_is_due: bool) {
    match run {
        Some(Status::Done) => schedule.failures = 0,
        Some(Status::Failed) => schedule.failures += 1,
        Some(Status::Waiting) if next_is_due => schedule.failures += 1,
        Some(Status::Aborted) => {}
        _ => return,
    }
    schedule.running = None;
    if schedule.failures >= MOST_FAILURES && schedule.state == ScheduleState::Active {
        (schedule.state, schedule.next_at) = (ScheduleState::Failing, None);
    }
}

fn plan(schedule: &mut Schedule, now: Millis) -> Result<Series, String> {
    let series = Series::new(&schedule.terms.timing, Tz::UTC)?;
    let last_run = schedule.last_run_at.filter(|at| *at <= now + CLOCK_TOLERANCE_MS);
    schedule.next_at = series.next(last_run.map_or(now, |at| at.max(now)));
    if schedule.next_at.is_none() {
        schedule.state = ScheduleState::Finished;
    }
    Ok(series)
}
