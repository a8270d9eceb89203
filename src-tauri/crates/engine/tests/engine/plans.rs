use retinue_harness::{delegates, task_of};
use retinue_protocol::{
    Event, Mode,
    tickets::{Abort, Hold, Retry, Status::*},
};
use retinue_testkit::{Gate, Script};
use serde_json::{Value, json};

use crate::probe::{report, write};

fn started(desk: &mut retinue_harness::Desk) -> Vec<String> {
    desk.history().into_iter().filter(|(_, status)| *status == Working).map(|(task, _)| task).collect()
}

fn most_at_once(desk: &mut retinue_harness::Desk) -> i32 {
    let change = |status| match status {
        Working => 1,
        Queued => 0,
        _ => -1,
    };
    let levels = desk.history().into_iter().scan(0, |level, (_, status)| {
        *level += change(status);
        Some(*level)
    });
    levels.max().unwrap()
}

/// Runs a plan whose sub-agents all finish at once.
async fn run(setup: retinue_harness::Setup, tasks: Value) -> retinue_harness::Desk {
    let script = move |seen: &_| match retinue_testkit::Seen::is_assistant(seen) {
        true => delegates(seen, tasks.clone()),
        false => Script::say(format!("Result of {}.", task_of(seen))),
    };
    let mut desk = setup.mode(Mode::Auto).start(script).await;
    desk.ask("Do the job").await;
    desk
}

scenarios! {
    async fn readers_run_together_and_their_results_merge_in_the_order_given(setup) {
        let gates: Vec<Gate> = (0..3).map(|_| Gate::new()).collect();
        let held = gates.clone();
        let mut desk = setup.start(move |seen| match seen.is_assistant() {
            true => delegates(seen, (0..3).map(|n| json!({"task": n.to_string(), "read_only": true})).collect()),
            false => Script::say(format!("Result {}", task_of(seen))).after(held[task_of(seen).parse::<usize>().unwrap()].clone()),
        }).await;
        desk.send("Three things").await;
        desk.model.wait_for_count(3, |seen| !seen.is_assistant()).await;
        for n in [2, 0, 1] {
            gates[n].open();
            desk.reaches(&n.to_string(), Done).await;
        }
        desk.settle().await;
        let requests = desk.assistant_requests();
        assert_eq!(requests.len(), 2);
        let places: Vec<usize> = (0..3).map(|n| requests[1].last_text().find(&format!("Result {n}")).unwrap()).collect();
        assert!(places.is_sorted(), "{}", requests[1].last_text());
    }

    async fn the_limit_on_readers_holds_and_the_rest_say_what_they_wait_for(setup) {
        let tasks = (0..20).map(|n| json!({"task": format!("t{n}"), "read_only": true})).collect();
        let mut desk = run(setup.config("[agents]\nmax_parallel = 2"), tasks).await;
        assert_eq!(most_at_once(&mut desk), 2);
        assert_eq!(desk.reaches("t19", Queued).await.hold, Some(Hold::Slot));
        assert_eq!(desk.card("t19").await.status, Done);
    }

    async fn writers_run_one_at_a_time_in_the_order_given(setup) {
        let mut desk = run(setup, json!([{"task": "a"}, {"task": "b", "role": "writer"}, {"task": "c", "role": "translator"}])).await;
        assert_eq!((started(&mut desk), most_at_once(&mut desk)), (vec!["a".into(), "b".into(), "c".into()], 1));
        let first = desk.card("a").await.ticket;
        assert_eq!(desk.reaches("b", Queued).await.hold, Some(Hold::Writer { ticket: first }));
    }

    async fn writers_overlap_only_when_both_admit_it_and_their_paths_are_apart(setup) {
        let pair = |role, path| json!([{"task": "a", "role": "writer", "writes": ["out/a.md"]}, {"task": "b", "role": role, "writes": [path]}]);
        for (tasks, config, held) in [
            (pair("translator", "out/b.md"), "", false),
            (pair("translator", "out"), "", true),
            (pair("novelist", "out/b.md"), "", true),
            (pair("translator", "out/b.md"), "[agents]\noverlap_writers = false", true),
        ] {
            let mut desk = run(setup.clone().config(config), tasks.clone()).await;
            assert_eq!(desk.reaches("b", Queued).await.hold.is_some(), held, "{tasks} {config}");
        }
    }

    async fn a_plan_given_in_the_wrong_order_runs_with_no_turn_between_its_stages(setup) {
        let mut desk = run(setup, json!([
            {"task": "last", "after": ["m"], "background": true},
            {"task": "middle", "id": "m", "after": [1], "background": true},
            {"task": "first", "id": 1, "background": true},
        ])).await;
        assert_eq!(started(&mut desk), ["first", "middle", "last"]);
        let brief = desk.requests_for("last")[0].brief().to_owned();
        assert!(brief.contains("Result of middle.") && brief.contains("Do the job") && !brief.contains("Result of first"));
        let heard: Vec<_> = desk.assistant_requests().into_iter().filter(|seen| seen.contains("Result of last")).collect();
        assert_eq!(heard.len(), 1);
        assert!(desk.assistant_requests().len() <= 3);
    }

    async fn standing_orders_and_reads_add_links_unless_after_says_otherwise(setup) {
        let ordered = json!([{"task": "deck", "role": "document-engineer"}, {"task": "look", "role": "designer"}]);
        assert_eq!(started(&mut run(setup.clone(), ordered).await), ["look", "deck"]);
        let reversed = json!([{"task": "look", "role": "designer", "after": ["d"]}, {"task": "deck", "id": "d", "role": "document-engineer"}]);
        assert_eq!(started(&mut run(setup.clone(), reversed).await), ["deck", "look"]);
        let desk = run(setup.clone(), json!([{"task": "make", "writes": ["out"]}, {"task": "use", "read_only": true, "reads": ["out/a"]}])).await;
        assert_eq!(desk.card("use").await.after, [desk.card("make").await.ticket]);
        let mut desk = run(setup, json!([{"task": "deck", "role": "document-engineer", "writes": ["talk.pptx"]}])).await;
        assert!(matches!(&started(&mut desk)[..], [design, deck] if design.contains("talk.theme.json") && deck == "deck"));
    }

    async fn a_bad_plan_is_refused_whole(setup) {
        for (bad, why) in [
            (json!({"task": "b", "id": "b", "after": ["b"]}), "cycle"),
            (json!({"task": "b", "after": ["nobody"]}), "\"nobody\""),
            (json!({"task": "b", "role": "wizard"}), "no role \"wizard\""),
            (json!({"task": "b", "id": "a"}), "Two tasks"),
            (json!({"task": " "}), "must say what to do"),
            (json!({"task": "b", "writes": ["../elsewhere"]}), "outside this conversation's folders"),
        ] {
            let mut desk = run(setup.clone(), json!([{"task": "fine", "id": "a"}, bad])).await;
            assert_eq!(desk.history(), []);
            assert!(desk.assistant_requests()[1].last_text().contains(why), "{why}");
        }
    }

    async fn tasks_after_a_failed_one_wait_and_a_retry_releases_them(setup) {
        let mut desk = setup.start(|seen| match task_of(seen) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a", "id": "a"}, {"task": "b", "after": ["a"]}, {"task": "c"}])),
            "a" if seen.replies() == 0 => report("failed", "No luck."),
            _ => Script::say("Fine."),
        }).await;
        desk.ask("Go").await;
        let a = desk.card("a").await;
        assert_eq!((a.status, desk.card("b").await.status, desk.card("c").await.status), (Failed, Queued, Done));
        desk.engine.run(Retry { ticket: a.ticket }).await.unwrap();
        desk.settle().await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Failed, Queued, Working, Done]);
        assert_eq!(desk.card("b").await.status, Done);
    }

    async fn tasks_after_an_aborted_one_are_aborted_and_the_others_go_on(setup) {
        let mut desk = setup.start(|seen| match task_of(seen) {
            _ if seen.is_assistant() => delegates(seen, json!([
                {"task": "a", "id": "a"}, {"task": "b", "id": "b", "after": ["a"]}, {"task": "c", "after": ["b"]}, {"task": "d"},
            ])),
            "a" => Script::hang(),
            _ => Script::say("Fine."),
        }).await;
        desk.send("Go").await;
        let request = desk.model.wait_for(|seen| task_of(seen) == "a").await;
        desk.engine.run(Abort { ticket: desk.card("a").await.ticket }).await.unwrap();
        request.dropped().await;
        desk.settle().await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Aborted]);
        assert_eq!((desk.statuses("c"), desk.card("d").await.status), (vec![Queued, Aborted], Done));
    }

    async fn a_later_task_reads_the_files_that_an_earlier_one_reported_and_no_others_of_its(setup) {
        let own = |seen: &retinue_testkit::Seen| seen.brief().split("Your own directory: ").nth(1).unwrap().lines().next().unwrap().to_owned();
        let mut desk = setup.start(move |seen| match (task_of(seen), seen.replies()) {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a", "id": "a", "read_only": true}, {"task": "b", "after": ["a"]}])),
            ("a", _) => write(&format!("{}/shared.md", own(seen)), "handed over")
                .and_call("write_file", json!({"path": format!("{}/draft.md", own(seen)), "content": "private"}))
                .and_call("report", json!({"status": "done", "text": "Made.", "files": [format!("{}/shared.md", own(seen))]})),
            (_, 0) => {
                let path = seen.brief().split("Files: ").nth(1).unwrap().lines().next().unwrap();
                Script::call("read_file", json!({"path": path})).and_call("read_file", json!({"path": path.replace("shared", "draft")}))
            }
            _ => Script::say("Read."),
        }).await;
        desk.ask("Go").await;
        let last = desk.requests_for("b").pop().unwrap();
        assert!(last.contains("handed over") && !last.contains("private"), "{:?}", last.tool_results());
        assert!(!desk.events().iter().any(|event| matches!(event, Event::Prompt(_))));
    }
}
