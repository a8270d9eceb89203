use retinue_harness::Setup;
use retinue_protocol::{
    Mode, Scope,
    calendar::{CheckClock, Timing},
    chat::{DeleteConversation, UpdateConversation},
    prompts::{Action, Choice},
    schedules::{AddSchedule, ListSchedules, PauseSchedule, RunSchedule, Schedule, ScheduleState, ScheduleTerms},
    tickets::{Pause, Status},
};
use retinue_testkit::Script;
use serde_json::json;

use super::{Stage, utc};

fn terms(task: &str, start: &str, repeat: &str) -> ScheduleTerms {
    let (zone, repeat) = (Some("America/New_York".into()), Some(repeat.into()));
    let timing = Timing { start: start.into(), zone, repeat, ..Timing::default() };
    ScheduleTerms {
        task: task.into(),
        role: None,
        timing,
        folders: Vec::new(),
        read_only: true,
        usd: 1.0,
        tokens: 500_000,
    }
}

async fn daily(task: &str) -> (Stage, String) {
    let stage = Stage::new().await;
    let id = stage.run(AddSchedule { terms: terms(task, "2027-03-13T08:00", "FREQ=DAILY") }).await.schedule;
    (stage, id)
}

/// When each run was opened.
async fn runs(stage: &Stage) -> Vec<i64> {
    stage.desk.engine.ledger.reader().all_tickets().await.unwrap().iter().map(|ticket| ticket.opened_at).collect()
}

async fn only(stage: &Stage) -> Schedule {
    stage.run(CheckClock {}).await;
    stage.run(ListSchedules {}).await.remove(0)
}

#[tokio::test]
async fn a_schedule_runs_once_and_on_time_through_both_changes_of_the_clocks_and_restarts() {
    for (start, expected) in [
        ("2027-03-13T02:30", ["2027-03-13T07:30", "2027-03-14T07:30", "2027-03-15T06:30"]),
        ("2027-11-06T01:30", ["2027-11-06T05:30", "2027-11-07T05:30", "2027-11-08T06:30"]),
    ] {
        let mut stage = Stage::new().await;
        stage.run(AddSchedule { terms: terms("news", start, "FREQ=DAILY") }).await;
        for time in expected {
            *stage.now.lock() = utc(time) - 1;
            stage.desk.restart().await;
            stage.run(CheckClock {}).await;
            stage.at(time).await;
            stage.desk.restart().await;
            *stage.now.lock() = utc(time) + 3_600_000;
            stage.run(CheckClock {}).await;
        }
        assert_eq!(runs(&stage).await, expected.map(utc));
        assert_eq!(stage.desk.replies().len(), 3, "each result is told once");
    }
}

#[tokio::test]
async fn after_sleep_it_catches_up_once_and_a_clock_set_back_repeats_nothing() {
    let (mut stage, _) = daily("news").await;
    for time in ["2027-03-20T15:00", "2027-03-20T11:00", "2027-03-20T12:00", "2027-03-20T16:00", "2027-03-21T12:00"] {
        stage.at(time).await;
    }
    assert_eq!(runs(&stage).await, ["2027-03-20T15:00", "2027-03-21T12:00"].map(utc));

    stage.at("2031-01-01T00:00").await;
    stage.at("2027-03-22T11:00").await;
    assert_eq!(only(&stage).await.next_at, Some(utc("2027-03-22T12:00")), "after a clock that was years ahead");
}

#[tokio::test]
async fn the_engine_catches_up_by_itself_when_it_starts() {
    let (mut stage, _) = daily("news").await;
    *stage.now.lock() = utc("2027-03-16T20:00");
    stage.desk.restart().await;
    stage.desk.reaches("news", Status::Done).await;
    assert_eq!(runs(&stage).await.len(), 1);
}

#[tokio::test]
async fn a_single_run_that_is_long_overdue_waits_for_the_person() {
    let mut stage = Stage::new().await;
    let schedule = stage.run(AddSchedule { terms: terms("news", "2027-03-13T08:00", "") }).await.schedule;
    stage.at("2027-04-01T00:00").await;
    assert_eq!((only(&stage).await.state, runs(&stage).await.len()), (ScheduleState::Missed, 0));
    stage.run(RunSchedule { schedule }).await;
    assert_eq!((only(&stage).await.state, runs(&stage).await.len()), (ScheduleState::Finished, 1));
}

#[tokio::test]
async fn three_failures_in_a_row_pause_it_until_the_person_resumes() {
    let (mut stage, schedule) = daily("fail").await;
    for day in 15..20 {
        stage.at(&format!("2027-03-{day}T12:00")).await;
    }
    assert_eq!((only(&stage).await.state, runs(&stage).await.len()), (ScheduleState::Failing, 3));
    stage.run(PauseSchedule { schedule, paused: false }).await;
    assert_eq!((only(&stage).await.next_at, runs(&stage).await.len()), (Some(utc("2027-03-20T12:00")), 3));
}

#[tokio::test]
async fn a_run_that_is_still_going_is_not_joined_by_another() {
    let (stage, schedule) = daily("hang").await;
    for time in ["2027-03-15T12:00", "2027-03-16T12:00"] {
        *stage.now.lock() = utc(time);
        stage.run(CheckClock {}).await;
    }
    assert!(stage.desk.engine.run(RunSchedule { schedule }).await.is_err());
    assert_eq!(runs(&stage).await.len(), 1);
}

#[tokio::test]
async fn she_schedules_only_with_the_persons_confirmation_even_in_auto_mode() {
    let mut stage = Stage::with(Setup::default().mode(Mode::Auto)).await;
    let add = json!({"action": "add", "task": "news", "role": "analyst", "start": "2027-03-13T08:00", "usd": 0.25,
        "zone": "Asia/Shanghai", "repeat": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"});
    for (choice, count) in [(Choice::Deny, 0), (Choice::Always, 1), (Choice::Deny, 1)] {
        stage.cue(Script::call("schedule", add.clone()));
        stage.desk.send("Every weekday at 8, the news.").await;
        let Action::Schedule { terms, next } = stage.desk.answer_next(choice).await.question.action else { panic!() };
        assert_eq!((terms.read_only, terms.usd, next[0]), (true, 0.25, utc("2027-03-15T00:00")));
        stage.desk.settle().await;
        assert_eq!(stage.run(ListSchedules {}).await.len(), count);
    }
    assert!(stage.call_after_a_report("schedule", add).await.contains("this turn has none"));
}

#[tokio::test]
async fn a_run_stays_within_the_grant_and_budget_that_were_confirmed() {
    let (mut stage, _) = daily("news").await;
    stage.cue(Script::call("delegate", json!({"tasks": [{"task": "more than was confirmed"}]})));
    stage.at("2027-03-15T12:00").await;
    assert_eq!(runs(&stage).await.len(), 1);

    let (conversation, folders) = (only(&stage).await.conversation, Some(vec![stage.desk.scratch.folder()]));
    stage.run(UpdateConversation { conversation, title: None, folders, mode: Some(Mode::Auto) }).await;
    stage.at("2027-03-16T12:00").await;
    let tickets = stage.desk.engine.ledger.reader().all_tickets().await.unwrap();
    assert_eq!((tickets[1].grant(), tickets[1].grant().scope), (tickets[0].grant(), Scope::Advise));

    stage.run(DeleteConversation { conversation: only(&stage).await.conversation }).await;
    stage.run(AddSchedule { terms: ScheduleTerms { tokens: 10, ..terms("costly", "2027-03-17T08:00", "") } }).await;
    stage.at("2027-03-17T12:00").await;
    assert_eq!(only(&stage).await.runs, 3);
    assert_eq!(stage.desk.card("costly").await.pause, Some(Pause::TicketBudget));
}

#[tokio::test]
async fn terms_that_make_no_sense_are_refused_with_the_cause() {
    let stage = Stage::new().await;
    for (terms, cause) in [
        (terms("news", "2027-03-01T08:00", ""), "has passed"),
        (terms("news", "2027-03-13", "FREQ=DAILY"), "time of day"),
        (terms("news", "2027-03-13T08:00", "FREQ=MINUTELY;INTERVAL=5"), "15 minutes"),
        (terms(" ", "2027-03-13T08:00", ""), "what to do"),
        (ScheduleTerms { usd: 0.0, ..terms("news", "2027-03-13T08:00", "") }, "budget"),
        (ScheduleTerms { role: Some("chef".into()), ..terms("news", "2027-03-13T08:00", "") }, "no role"),
    ] {
        let failure = stage.desk.engine.run(AddSchedule { terms }).await.unwrap_err();
        assert!(failure.message.contains(cause), "{failure}");
    }
}
