//! Every attempt ends exactly once, and truthfully.

use std::sync::Arc;

use futures::FutureExt;
use parking_lot::Mutex;
use retinue_engine::Isolation;
use retinue_harness::{delegates, task_of};
use retinue_protocol::{
    Event, FailureCode,
    tickets::{Abort, AbortAll, FollowUp, Pause, Retry, Status::*},
};
use retinue_testkit::{Gate, Script, Seen};
use serde_json::json;

use crate::probe::{call_probe, report, with_probe};

fn one_task(worker: impl Fn(&Seen) -> Script) -> impl Fn(&Seen) -> Script {
    move |seen| if seen.is_assistant() { delegates(seen, json!([{"task": "a"}])) } else { worker(seen) }
}

scenarios! {
    async fn a_worker_that_panics_fails_once_and_nobody_waits_for_it(setup) {
        let mut desk = with_probe(setup, || async { panic!("a planted fault") }.boxed()).start(one_task(|_| call_probe())).await;
        desk.ask("Go").await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Failed]);
        assert!(desk.assistant_requests()[1].last_text().contains("crashed"));
    }

    async fn a_sub_agent_runs_where_its_isolation_says(setup) {
        let (place, on_thread) = (Arc::new(Mutex::new(None)), setup.isolation == Isolation::Thread);
        let noted = place.clone();
        let probed = with_probe(setup, move || {
            *noted.lock() = Some(std::thread::current().id());
            async { "ok".to_owned() }.boxed()
        });
        let mut desk = probed.start(one_task(|seen| if seen.replies() == 0 { call_probe() } else { Script::say("Done.") })).await;
        desk.ask("Go").await;
        assert_eq!(place.lock().unwrap() != std::thread::current().id(), on_thread);
    }

    async fn what_went_wrong_is_never_reported_as_done(setup) {
        let cases: [(fn() -> Script, _, _); 6] = [
            (|| Script::say(""), Failed, Some(FailureCode::Provider)),
            (|| Script::say("Half a sen").finish("length"), Failed, Some(FailureCode::CutOff)),
            (|| Script::say("No.").finish("content_filter"), Failed, Some(FailureCode::Provider)),
            (|| Script::status(401, r#"{"error":{"message":"Incorrect API key"}}"#), Failed, Some(FailureCode::BadKey)),
            (|| report("failed", "It cannot be done."), Failed, None),
            (|| report("blocked", "Which one?"), Waiting, None),
        ];
        for (script, status, code) in cases {
            let mut desk = setup.clone().start(one_task(move |_| script())).await;
            desk.ask("Go").await;
            assert_eq!(desk.statuses("a"), [Queued, Working, status]);
            assert_eq!(desk.card("a").await.failure.map(|failure| failure.code), code);
            assert_eq!(desk.requests_for("a").len(), 1);
        }
    }

    async fn a_call_that_was_cut_off_is_not_run(setup) {
        let worker = |seen: &Seen| match seen.replies() {
            0 => crate::probe::write("a.txt", "half").finish("length"),
            _ => Script::say("Gave up."),
        };
        let mut desk = setup.mode(retinue_protocol::Mode::Auto).start(one_task(worker)).await;
        desk.ask("Go").await;
        assert_eq!(desk.scratch.read("a.txt"), None);
    }

    async fn a_reply_straight_after_a_progress_report_waits(setup) {
        let worker = |seen: &Seen| if seen.replies() == 0 { report("progress", "Halfway.") } else { Script::say("") };
        let mut desk = setup.start(one_task(worker)).await;
        desk.ask("Go").await;
        let card = desk.card("a").await;
        assert_eq!((card.pause, card.report.as_deref()), (Some(Pause::Progress), Some("Halfway.")));
    }

    async fn a_report_that_names_a_missing_file_is_refused_and_the_agent_is_told_why(setup) {
        let naming = |file| Script::call("report", json!({"status": "done", "text": "Made.", "files": [file]}));
        let mut desk = setup.start(one_task(move |seen| naming(if seen.replies() == 0 { "ghost.md" } else { "real.md" }))).await;
        desk.scratch.write("real.md", "here");
        desk.ask("Go").await;
        assert!(desk.requests_for("a")[1].last_text().contains("refused, as it names ghost.md"));
        assert_eq!(desk.card("a").await.files, [desk.scratch.folder().join("real.md")]);
    }

    async fn a_worker_that_ends_just_as_it_is_aborted_ends_once(setup) {
        let gates: Arc<Vec<Gate>> = Arc::new((0..40).map(|_| Gate::new()).collect());
        let held = gates.clone();
        let mut desk = setup.config("[agents]\nmax_parallel = 40").start(move |seen| match seen.is_assistant() {
            true => delegates(seen, (0..40).map(|n| json!({"task": n.to_string(), "read_only": true})).collect()),
            false => Script::say("Finished.").hold_after_text(held[task_of(seen).parse::<usize>().unwrap()].clone()),
        }).await;
        desk.send("Go").await;
        desk.model.wait_for_count(40, |seen| !seen.is_assistant()).await;
        for (n, gate) in gates.iter().enumerate() {
            let ticket = desk.card(&n.to_string()).await.ticket;
            gate.open();
            // Not a wait for anything: it moves the abort across the moment of the ending.
            tokio::time::sleep(std::time::Duration::from_micros(n as u64 * 150)).await;
            desk.engine.run(Abort { ticket }).await.unwrap();
        }
        desk.settle().await;
        let heard = desk.assistant_requests().pop().unwrap();
        for n in 0..40 {
            let card = desk.card(&n.to_string()).await;
            assert!(matches!(card.status, Done | Aborted) && !card.granted);
            assert_eq!(desk.statuses(&n.to_string()), [Queued, Working, card.status]);
            assert_eq!(heard.raw.matches(&format!("<result task=\\\"{}", card.ticket)).count(), 1);
        }
    }

    async fn a_result_that_races_the_move_to_the_background_arrives_once(setup) {
        let mut desk = setup.config("[agents]\nmax_parallel = 40\nforeground_seconds = 0.08").start(|seen| match seen.is_assistant() {
            true => delegates(seen, (0..40).map(|n| json!({"task": n.to_string(), "read_only": true})).collect()),
            false => {
                let delay = std::time::Duration::from_millis(task_of(seen).parse::<u64>().unwrap() * 4);
                Script::say(format!("RESULT-{}-END", task_of(seen))).delay(delay)
            }
        }).await;
        desk.ask("Go").await;
        let heard = desk.assistant_requests().pop().unwrap();
        assert!(heard.contains("go on in the background"));
        for n in 0..40 {
            assert_eq!(heard.raw.matches(&format!("RESULT-{n}-END")).count(), 1, "task {n}");
            assert_eq!(desk.statuses(&n.to_string()), [Queued, Working, Done]);
        }
    }

    async fn the_card_says_stopped_only_after_its_tool_has_gone(setup) {
        struct Running(Arc<Mutex<Option<bool>>>);
        impl Drop for Running {
            fn drop(&mut self) {
                *self.0.lock() = Some(false);
            }
        }
        let (running, entered) = (Arc::new(Mutex::new(None)), Gate::new());
        let (flag, enter) = (running.clone(), entered.clone());
        let probed = with_probe(setup, move || {
            *flag.lock() = Some(true);
            let guard = Running(flag.clone());
            enter.open();
            async move {
                let _guard = guard;
                std::future::pending().await
            }
            .boxed()
        });
        let mut desk = probed.start(one_task(|_| call_probe())).await;
        desk.send("Go").await;
        entered.wait().await;
        drop(desk.engine.call(json!({"type": "abort_all"})));
        desk.reaches("a", Aborted).await;
        assert_eq!(*running.lock(), Some(false));
    }

    async fn nothing_wakes_an_aborted_ticket(setup) {
        let mut desk = setup.start(one_task(|_| Script::hang())).await;
        desk.send("Go").await;
        desk.model.wait_for(|seen| !seen.is_assistant()).await;
        desk.engine.run(AbortAll { conversation: None }).await.unwrap();
        desk.settle().await;
        let ticket = desk.card("a").await.ticket;
        assert!(desk.engine.run(FollowUp { ticket: ticket.clone(), text: "More".into() }).await.is_err());
        assert!(desk.engine.run(Retry { ticket: ticket.clone() }).await.is_err());
        assert!(desk.engine.ledger.assistant(desk.conversation.clone()).tell(ticket, "More".into(), true).await.is_err());
        desk.restart().await;
        desk.settle().await;
        assert_eq!((desk.statuses("a"), desk.requests_for("a").len()), (vec![Queued, Working, Aborted], 1));
        assert!(!desk.events().iter().any(|event| matches!(event, Event::Error { .. })));
    }
}
