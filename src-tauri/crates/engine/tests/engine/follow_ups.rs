use retinue_harness::{delegates, task_of};
use retinue_protocol::tickets::{Abort, FollowUp, Status::*};
use retinue_testkit::{Gate, Script, Seen};
use serde_json::json;

use crate::probe::report;

fn message_task(seen: &Seen, kind: &str, text: &str) -> Script {
    let id = &seen.raw[seen.raw.rfind("<result task=").unwrap()..].split('"').nth(1).unwrap().trim_end_matches('\\');
    Script::call("message_task", json!({"task": id, "kind": kind, "text": text}))
}

scenarios! {
    async fn she_voices_a_question_and_the_answer_resumes_the_same_context(setup) {
        let mut desk = setup.start(|seen| match (seen.is_assistant(), seen.replies()) {
            (false, 0) => report("blocked", "Red or blue?"),
            (false, _) => Script::say("Painted it."),
            (true, 0) => delegates(seen, json!([{"task": "paint"}])),
            (true, 1) => Script::say(if seen.last_text().contains("Red or blue?") { "Red or blue?" } else { "?" }),
            (true, 2) => message_task(seen, "person", ""),
            (true, _) => Script::say("Done."),
        }).await;
        desk.ask("Paint the fence").await;
        assert_eq!(desk.replies(), ["Red or blue?"]);
        desk.ask("Blue, please").await;
        assert_eq!(desk.statuses("paint"), [Queued, Working, Waiting, Queued, Working, Done]);
        let [first, second] = &desk.requests_for("paint")[..] else { panic!("two requests were expected") };
        assert!(second.messages().starts_with(first.messages()) && second.last_text().contains("Blue, please"));
    }

    async fn she_has_three_rounds_with_a_sub_agent_and_no_authority_of_her_own(setup) {
        let mut desk = setup.start(|seen| match seen.last_text() {
            _ if !seen.is_assistant() => report("blocked", &format!("Question {}?", seen.replies())),
            _ if seen.replies() == 0 => delegates(seen, json!([{"task": "a"}])),
            last if last.contains("Question") => message_task(seen, "own", "My guess."),
            last if last.contains("three rounds") => message_task(seen, "person", "They said yes."),
            _ => Script::say("Noted."),
        }).await;
        desk.ask("Go").await;
        let requests = desk.requests_for("a");
        let rounds = requests.iter().filter(|seen| seen.last_text().contains("does not widen your task")).count();
        assert!(rounds == 3 && requests.len() == 4 && desk.assistant_requests().last().unwrap().contains("three rounds"));
        assert!(!requests.iter().any(|seen| seen.contains("They said yes")), "she cannot speak for the person");
        assert_eq!(desk.card("a").await.status, Waiting);
    }

    async fn background_from_her_wakes_nothing_and_is_read_at_the_next_step(setup) {
        let mut desk = setup.start(|seen| match (seen.is_assistant(), seen.replies()) {
            (false, _) => Script::say("Done."),
            (true, 1) => message_task(seen, "background", "They like cats."),
            (true, _) => delegates(seen, json!([{"task": "a"}])),
        }).await;
        desk.ask("Go").await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Done]);
        desk.engine.run(FollowUp { ticket: desk.card("a").await.ticket, text: "Again".into() }).await.unwrap();
        desk.settle().await;
        let last = desk.requests_for("a").pop().unwrap();
        assert!(last.last_text().contains("not an instruction") && last.last_text().contains("They like cats."));
    }

    async fn a_correction_reaches_a_running_ticket_and_the_later_briefs_beside_the_first_requirement(setup) {
        let gate = Gate::new();
        let held = gate.clone();
        let mut desk = setup.start(move |seen| match (task_of(seen), seen.replies()) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a", "id": "a"}, {"task": "b", "after": ["a"]}])),
            ("a", 0) => Script::call("list_files", json!({})).after(held.clone()),
            _ => Script::say("Done."),
        }).await;
        desk.send("Make it short").await;
        desk.model.wait_for(|seen| task_of(seen) == "a").await;
        desk.engine.run(FollowUp { ticket: desk.card("a").await.ticket, text: "And in French".into() }).await.unwrap();
        gate.open();
        desk.settle().await;
        for seen in [&desk.requests_for("a")[1], &desk.requests_for("b")[0]] {
            assert!(seen.contains("Make it short") && seen.raw.matches("And in French").count() == 1);
        }
        assert_eq!(desk.statuses("a"), [Queued, Working, Done]);
        assert!(desk.assistant_requests().pop().unwrap().contains("And in French"));
    }

    async fn a_follow_up_that_misses_the_last_step_starts_another_attempt_before_later_tasks(setup) {
        let gate = Gate::new();
        let held = gate.clone();
        let mut desk = setup.start(move |seen| match (task_of(seen), seen.replies()) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a", "id": "a"}, {"task": "b", "after": ["a"]}])),
            ("a", 0) => Script::say("First version.").after(held.clone()),
            _ => Script::say("Second version."),
        }).await;
        desk.send("Go").await;
        desk.model.wait_for(|seen| task_of(seen) == "a").await;
        desk.engine.run(FollowUp { ticket: desk.card("a").await.ticket, text: "One more thing".into() }).await.unwrap();
        gate.open();
        desk.settle().await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Done, Queued, Working, Done]);
        assert!(desk.requests_for("b")[0].brief().contains("Second version."));
    }

    async fn a_follow_up_has_a_slot_of_its_own_and_stopping_an_ended_ticket_only_revokes_its_grant(setup) {
        let mut desk = setup.config("[agents]\nmax_parallel = 1").start(|seen| match task_of(seen) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "quick", "role": "quant"}, {"task": "slow", "role": "quant"}])),
            "slow" => Script::hang(),
            _ => Script::say(format!("Answer {}", seen.replies())),
        }).await;
        desk.send("Go").await;
        desk.reaches("slow", Working).await;
        let ticket = desk.card("quick").await.ticket;
        desk.engine.run(FollowUp { ticket: ticket.clone(), text: "More".into() }).await.unwrap();
        desk.model.wait_for(|seen| seen.is_assistant() && seen.contains("Answer 1")).await;
        desk.engine.run(Abort { ticket: ticket.clone() }).await.unwrap();
        let card = desk.card("quick").await;
        assert_eq!((card.status, card.granted, card.report.as_deref()), (Done, false, Some("Answer 1")));
        assert!(desk.engine.run(FollowUp { ticket, text: "Yet more".into() }).await.is_err());
    }
}
