//! The commands of scheduled tasks, which her tool shares.

use retinue_agenda::{MINUTE_MS, Moment, Series, align_timing, local_zone, schedule};
use retinue_engine::{Engine, Extensions, blocking};
use retinue_protocol::{
    ConversationId, Failure, Millis, Topic,
    schedules::{
        AddSchedule, DeleteSchedule, ListSchedules, PauseSchedule, RunSchedule, Schedule, ScheduleState, ScheduleTerms,
    },
};

use super::{announce, local_time, schedule_tool::ScheduleTool};

const SHORTEST_INTERVAL_MINUTES: i64 = 15;
const MOST_TASK_CHARACTERS: usize = 4_000;
const MOST_USD: f64 = 1_000.0;
const TIMES_SHOWN: usize = 3;

pub(super) fn install(extensions: &mut Extensions) {
    extensions.assistant_tool(ScheduleTool);
    extensions.command(|engine, ListSchedules {}| async move { Ok(engine.ledger.reader().schedules().await?) });
    extensions.command(add_for_the_person);
    extensions.command(|engine, PauseSchedule { schedule, paused }| async move {
        pause(&engine, schedule, paused).await.map(drop)
    });
    extensions.command(|engine, RunSchedule { schedule }| async move {
        let run =
            engine.ledger.person().step_schedule(schedule, |it, run, _| schedule::run_now(it, run).map(|()| true));
        Ok(run.await.inspect(|_| announce(&engine, Topic::Schedules))?)
    });
    extensions.command(|engine, DeleteSchedule { schedule }| async move {
        Ok(engine.ledger.person().delete_schedule(schedule).await.inspect(|()| announce(&engine, Topic::Schedules))?)
    });
}

/// The terms as they would be stored, and the first few times at which they would run.
pub(super) async fn checked(engine: &Engine, terms: ScheduleTerms) -> Result<(ScheduleTerms, Vec<Millis>), Failure> {
    // A rule that matches no date is searched for thousands of years.
    let engine = engine.clone();
    blocking(move || check(&engine, terms)).await
}

fn check(engine: &Engine, mut terms: ScheduleTerms) -> Result<(ScheduleTerms, Vec<Millis>), Failure> {
    let refuse = |reason: String| Failure::refused(format!("That cannot be scheduled: {reason}."));
    let (zone, now) = (local_zone(), engine.now());
    terms.task = terms.task.trim().to_owned();
    if !(1..=MOST_TASK_CHARACTERS).contains(&terms.task.chars().count()) {
        return Err(refuse(format!("say what to do, in at most {MOST_TASK_CHARACTERS} characters")));
    }
    if !(terms.usd > 0.0 && terms.usd <= MOST_USD && terms.tokens > 0) {
        return Err(refuse(format!("the budget of a run is more than $0 and at most ${MOST_USD}")));
    }
    if let Some(id) = &terms.role {
        let cast = engine.roster.snapshot();
        terms.read_only |= cast.role(id).ok_or_else(|| refuse(format!("there is no role `{id}`")))?.read_only;
    }
    if Moment::parse(&terms.timing.start).map_err(refuse)?.is_day() {
        return Err(refuse("its start needs a time of day, as in 2027-03-01T08:00".into()));
    }
    terms.timing.zone = terms.timing.zone.filter(|name| !name.trim().is_empty()).or(Some(zone.name().to_owned()));
    terms.timing = align_timing(&terms.timing, zone).map_err(refuse)?;
    let series = Series::new(&terms.timing, zone).map_err(refuse)?;
    let mut times: Vec<Millis> = series.after(now).map(|start| start.at).take(100).collect();
    if times.is_empty() {
        return Err(refuse(format!("its time has passed, as it is now {}", local_time(now))));
    }
    if times.windows(2).any(|pair| pair[1] - pair[0] < SHORTEST_INTERVAL_MINUTES * MINUTE_MS) {
        return Err(refuse(format!("runs must be at least {SHORTEST_INTERVAL_MINUTES} minutes apart")));
    }
    times.truncate(TIMES_SHOWN);
    Ok((terms, times))
}

/// Stores terms that the person has confirmed.
pub(super) async fn add(engine: &Engine, terms: ScheduleTerms, times: &[Millis]) -> Result<Schedule, Failure> {
    let schedule = Schedule {
        schedule: format!("s-{:08x}", fastrand::u32(..)),
        terms,
        state: ScheduleState::Active,
        next_at: times.first().copied(),
        conversation: ConversationId::random(),
        runs: 0,
        last_run_at: None,
        running: None,
        failures: 0,
    };
    Ok(engine.ledger.person().add_schedule(schedule).await.inspect(|_| announce(engine, Topic::Schedules))?)
}

async fn add_for_the_person(engine: Engine, AddSchedule { mut terms }: AddSchedule) -> Result<Schedule, Failure> {
    let picked = std::mem::take(&mut terms.folders);
    let own = picked.is_empty().then_some(None);
    for folder in picked.into_iter().map(Some).chain(own) {
        terms.folders.extend(engine.blank_conversation(folder).await?.folders);
    }
    let (terms, times) = checked(&engine, terms).await?;
    add(&engine, terms, &times).await
}

pub(super) async fn pause(engine: &Engine, id: String, paused: bool) -> Result<Schedule, Failure> {
    let step = engine.ledger.person().step_schedule(id, move |it, _, now| {
        match paused {
            true => schedule::pause(it),
            false => schedule::resume(it, now)?,
        }
        Ok(false)
    });
    Ok(step.await.inspect(|_| announce(engine, Topic::Schedules))?)
}
