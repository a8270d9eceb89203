use retinue_harness::delegates;
use retinue_protocol::{
    Event, FailureCode,
    chat::Line,
    metering::{ExtendToday, ListModelCalls, ReadModelCall},
    tickets::{Pause, Retry, Status::*},
};
use retinue_testkit::{Script, Seen};
use serde_json::json;

type Worker = fn(&Seen) -> Script;

/// `count` agents that never finish, each call using 1,000 tokens and ten cents. Hers are free.
fn endless(count: usize) -> impl Fn(&Seen) -> Script {
    move |seen| match seen.is_assistant() {
        true => delegates(seen, (0..count).map(|n| json!({"task": n.to_string(), "read_only": true})).collect())
            .usage(900, 100)
            .cost(0.0),
        false => {
            Script::call("read_file", json!({"path": format!("{}.txt", seen.replies())})).usage(900, 100).cost(0.1)
        }
    }
}

scenarios! {
    async fn an_endless_agent_stops_within_one_call_of_its_budget_and_continue_gives_it_another(setup) {
        for budget in ["ticket_tokens = 4_500", "ticket_usd = 0.44"] {
            let mut desk = setup.clone().config(&format!("[budget]\n{budget}")).start(endless(8)).await;
            desk.ask("Go").await;
            for n in 0..8 {
                let card = desk.card(&n.to_string()).await;
                assert_eq!((card.status, card.pause, card.spend.tokens), (Waiting, Some(Pause::TicketBudget), 5_000));
            }
            desk.engine.run(Retry { ticket: desk.card("0").await.ticket }).await.unwrap();
            desk.settle().await;
            assert_eq!((desk.card("0").await.spend.calls, desk.requests_for("1").len()), (9, 5));
        }
    }

    async fn eight_endless_agents_together_stop_within_one_call_of_the_days_budget(setup) {
        let mut desk = setup.config("[budget]\ndaily_tokens = 100_500").start(endless(8)).await;
        desk.ask("Go").await;
        assert_eq!(desk.engine.today().await.unwrap().spend.tokens, 101_000);
        assert_eq!(desk.model.requests().len(), 101);
        assert_eq!(desk.card("3").await.pause, Some(Pause::DailyBudget));
        let failure = desk.wait_for("her own pause", |event| match event {
            Event::Line(Line { failure, .. }) => failure.clone(),
            _ => None,
        });
        assert_eq!(failure.await.code, FailureCode::Budget);

        desk.restart().await;
        desk.ask("Hello?").await;
        assert_eq!(desk.replies(), [""; 0]);
        desk.engine.run(ExtendToday { conversation: desk.conversation.clone() }).await.unwrap();
        desk.settle().await;
        assert_eq!(desk.replies(), ["Told."]);
    }

    async fn the_turn_loop_and_stall_guards_pause_with_what_was_done(setup) {
        let cases: [(&str, Worker, _, _); 3] = [
            ("max_turns = 6", |seen| Script::say("So far so good.").and_call("read_file", json!({"path": seen.index.to_string()})), Pause::Turns, 6),
            ("", |_| Script::say("So far so good.").and_call("list_files", json!({})), Pause::Loop, 3),
            ("stall_seconds = 2", |seen| match seen.replies() {
                0 => Script::say("So far so good.").and_call("list_files", json!({})),
                _ => Script::hang(),
            }, Pause::Stall, 2),
        ];
        for (config, worker, pause, calls) in cases {
            let script = move |seen: &Seen| if seen.is_assistant() { delegates(seen, json!([{"task": "a"}])) } else { worker(seen) };
            let mut desk = setup.clone().config(&format!("[agents]\n{config}")).start(script).await;
            desk.ask("Go").await;
            let card = desk.card("a").await;
            assert_eq!((card.pause, desk.requests_for("a").len()), (Some(pause), calls));
            assert!(card.report.unwrap().contains("So far so good."));
        }
    }

    async fn every_call_is_listed_with_its_request_and_unknown_usage_is_not_zero(setup) {
        let mut desk = setup.start(|seen| match seen.is_assistant() {
            true => delegates(seen, json!([{"task": "a"}])).usage(70, 5).cost(0.25),
            false => Script::say("The answer.").no_usage(),
        }).await;
        desk.ask("The question").await;
        let calls = desk.engine.run(ListModelCalls { conversation: None, before: None }).await.unwrap();
        let listed: Vec<_> = calls.iter().map(|call| (call.who.as_str(), call.usage.map(|usage| usage.input))).collect();
        assert_eq!(listed, [("assistant", Some(70)), ("task", None), ("assistant", Some(70))]);
        let spend = desk.card("a").await.spend;
        assert!(spend.unmetered == 1 && spend.tokens > 100);
        assert_eq!(desk.engine.today().await.unwrap().spend.usd, 0.5);
        let detail = desk.engine.run(ReadModelCall { call: calls[1].id }).await.unwrap();
        assert_eq!(detail.request["system"], desk.requests_for("a")[0].system());
        assert_eq!((detail.request["messages"].as_array().unwrap().len(), &detail.reply["text"]), (1, &json!("The answer.")));
    }
}
