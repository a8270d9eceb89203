use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures::FutureExt;
use parking_lot::Mutex;
use retinue_harness::{Setup, delegates, task_of};
use retinue_ledger::STALE_AFTER_MS;
use retinue_protocol::{
    chat::{LineKind, ReadPage, RetryReply},
    tickets::{Pause, Retry, Status::*},
};
use retinue_testkit::{Gate, Script};
use serde_json::json;

use crate::probe::{call_probe, with_probe};

scenarios! {
    async fn a_plan_resumes_at_the_interrupted_step(setup) {
        let gate = Gate::new();
        let held = gate.clone();
        let mut desk = setup.start(move |seen| match (task_of(seen), seen.replies()) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a", "id": "a"}, {"task": "b", "after": ["a"]}])),
            ("a", 0) => Script::call("list_files", json!({})),
            _ => Script::say("Done.").after(held.clone()),
        }).await;
        desk.send("Go").await;
        let interrupted = desk.model.wait_for(|seen| task_of(seen) == "a" && seen.replies() == 1).await;
        desk.restart().await;
        gate.open();
        desk.settle().await;
        let requests = desk.requests_for("a");
        assert_eq!((requests.len(), &requests[2].raw), (3, &interrupted.raw));
        assert_eq!((desk.replies(), desk.assistant_requests().len()), (vec!["Told.".into()], 2));
        assert_eq!(desk.engine.ledger.reader().all_tickets().await.unwrap().len(), 2);
    }

    async fn a_side_effect_of_unknown_outcome_is_not_run_again_and_the_agent_is_told(setup) {
        let (runs, entered) = (Arc::new(AtomicUsize::new(0)), Gate::new());
        let (count, enter) = (runs.clone(), entered.clone());
        let probed = with_probe(setup, move || {
            count.fetch_add(1, Ordering::SeqCst);
            enter.open();
            std::future::pending().boxed()
        });
        let mut desk = probed.start(|seen| match seen.replies() {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a"}])),
            0 => call_probe(),
            _ => Script::say("Checked."),
        }).await;
        desk.send("Go").await;
        entered.wait().await;
        desk.restart().await;
        desk.settle().await;
        assert_eq!(runs.load(Ordering::SeqCst), 1);
        assert!(desk.requests_for("a")[1].last_text().contains("unknown whether it took effect"));
    }

    async fn work_interrupted_long_ago_waits_for_the_person(setup) {
        let (now, gate) = (Arc::new(Mutex::new(1_800_000_000_000)), Gate::new());
        let held = gate.clone();
        let mut desk = Setup { now: Some(now.clone()), ..setup }.start(move |seen| match seen.is_assistant() {
            true => delegates(seen, json!([{"task": "a"}, {"task": "b"}])),
            false => Script::say("Done.").after(held.clone()),
        }).await;
        desk.send("Go").await;
        desk.model.wait_for(|seen| task_of(seen) == "a").await;
        desk.engine.stop().await;
        *now.lock() += STALE_AFTER_MS + 1;
        gate.open();
        for _ in 0..2 {
            desk.restart().await;
            desk.settle().await;
        }
        let (a, b) = (desk.card("a").await, desk.card("b").await);
        assert_eq!((a.pause, b.pause, desk.model.requests().len()), (Some(Pause::Stale), Some(Pause::Stale), 2));
        let conversation = desk.conversation.clone();
        let lines = desk.engine.run(ReadPage { conversation: conversation.clone(), before: None }).await.unwrap().lines;
        assert_eq!(lines.iter().filter(|line| line.kind == LineKind::Failure).count(), 1);

        desk.engine.run(Retry { ticket: a.ticket }).await.unwrap();
        desk.settle().await;
        desk.engine.run(RetryReply { conversation }).await.unwrap();
        desk.settle().await;
        assert_eq!((desk.card("a").await.status, desk.card("b").await.status), (Done, Waiting));
    }
}
