use retinue_harness::{delegates, task_of};
use retinue_protocol::{
    Event, Mode,
    chat::UpdateConversation,
    files::Undo,
    prompts::{Action, Answer, Choice, Outcome},
    tickets::{Abort, FollowUp, Pause, Retry, Status::*},
};
use retinue_testkit::{Gate, Script, Seen};
use serde_json::{Value, json};

use crate::probe::write;

fn writing(tasks: Value) -> impl Fn(&Seen) -> Script {
    move |seen| match seen.replies() {
        _ if seen.is_assistant() => delegates(seen, tasks.clone()),
        0 => write(&format!("{}.txt", task_of(seen)), "written"),
        _ => Script::say("Finished."),
    }
}

fn outcomes(desk: &mut retinue_harness::Desk) -> Vec<Outcome> {
    let outcome = |event| if let Event::PromptClosed { outcome, .. } = event { Some(outcome) } else { None };
    desk.events().into_iter().filter_map(outcome).collect()
}

scenarios! {
    async fn a_background_ticket_asks_and_its_write_lands_and_can_be_undone(setup) {
        let mut desk = setup.start(writing(json!([{"task": "a", "background": true}]))).await;
        desk.send("Go").await;
        let prompt = desk.answer_next(Choice::Once).await;
        desk.settle().await;
        let ticket = desk.card("a").await.ticket;
        assert_eq!((prompt.ticket.as_ref(), desk.scratch.read("a.txt")), (Some(&ticket), Some("written".into())));
        desk.engine.run(Undo { ticket }).await.unwrap();
        assert_eq!(desk.scratch.read("a.txt"), None);
    }

    async fn an_unanswered_prompt_writes_nothing_and_ask_again_needs_no_model_call(setup) {
        let mut desk = setup.config("[permissions]\ntimeout_seconds = 0.02").start(writing(json!([{"task": "a"}]))).await;
        desk.ask("Go").await;
        let late = Answer { prompt: desk.next_prompt().await.prompt, choice: Choice::Once };
        assert!(desk.engine.run(late).await.is_err());
        let card = desk.card("a").await;
        assert_eq!((card.status, card.pause, desk.scratch.read("a.txt")), (Waiting, Some(Pause::Unanswered), None));
        assert!(desk.requests_for("a")[1].last_text().to_lowercase().contains("nobody answered"));

        desk.engine.run(Retry { ticket: card.ticket.clone() }).await.unwrap();
        desk.next_prompt().await;
        desk.settle().await;
        assert_eq!((desk.card("a").await.pause, desk.requests_for("a").len()), (Some(Pause::Unanswered), 2));

        desk.engine.set_setting(vec!["permissions".into(), "timeout_seconds".into()], json!(600)).await.unwrap();
        desk.engine.run(Retry { ticket: card.ticket }).await.unwrap();
        desk.answer_next(Choice::Once).await;
        desk.settle().await;
        assert_eq!((desk.card("a").await.status, desk.scratch.read("a.txt")), (Done, Some("written".into())));
    }

    async fn refused_and_cancelled_are_different_outcomes(setup) {
        let mut desk = setup.start(writing(json!([{"task": "a"}, {"task": "b"}]))).await;
        desk.send("Go").await;
        desk.answer_next(Choice::Deny).await;
        let ticket = desk.next_prompt().await.ticket.unwrap();
        desk.engine.run(Abort { ticket }).await.unwrap();
        desk.settle().await;
        assert_eq!(outcomes(&mut desk), [Outcome::Answered(Choice::Deny), Outcome::Cancelled]);
        assert_eq!((desk.scratch.read("a.txt"), desk.scratch.read("b.txt")), (None, None));
    }

    async fn a_lasting_choice_is_not_asked_again(setup) {
        let mut desk = setup.start(writing(json!([{"task": "a"}, {"task": "b"}]))).await;
        desk.send("Go").await;
        desk.answer_next(Choice::Always).await;
        desk.settle().await;
        assert_eq!((outcomes(&mut desk).len(), desk.scratch.read("b.txt")), (1, Some("written".into())));
    }

    async fn a_plan_that_declares_its_writes_asks_once_for_its_new_files(setup) {
        let tasks: Value = ["a", "b", "c"].map(|name| json!({"task": name, "role": "translator", "writes": [format!("{name}.txt")]})).into();
        for (choice, content) in [(Choice::Once, Some("written".to_owned())), (Choice::Deny, None)] {
            let mut desk = setup.clone().start(writing(tasks.clone())).await;
            desk.send("Go").await;
            let prompt = desk.answer_next(choice).await;
            desk.settle().await;
            assert!(matches!(prompt.question.action, Action::NewFiles { paths } if paths.len() == 3));
            assert_eq!((outcomes(&mut desk).len(), desk.scratch.read("c.txt")), (1, content));
        }
    }

    async fn a_tighter_mode_binds_a_running_ticket_and_a_looser_one_does_not(setup) {
        for (before, after) in [(Mode::Auto, Mode::ReadOnly), (Mode::ReadOnly, Mode::Auto)] {
            let gate = Gate::new();
            let (held, script) = (gate.clone(), writing(json!([{"task": "a"}])));
            let gated = move |seen: &Seen| if seen.is_assistant() { script(seen) } else { script(seen).after(held.clone()) };
            let mut desk = setup.clone().mode(before).start(gated).await;
            desk.send("Go").await;
            desk.reaches("a", Working).await;
            let conversation = desk.conversation.clone();
            desk.engine.run(UpdateConversation { conversation, title: None, folders: None, mode: Some(after) }).await.unwrap();
            gate.open();
            desk.settle().await;
            assert_eq!(desk.scratch.read("a.txt"), None);
        }
    }

    async fn she_gets_another_folder_only_when_the_person_agrees(setup) {
        for choice in [Choice::Once, Choice::Deny] {
            let mut desk = setup.clone().start(|seen| match seen.replies() {
                0 => Script::call("request_folder", json!({"path": "../downloads"})),
                1 => Script::call("read_file", json!({"path": "../downloads/note.txt"})),
                _ => Script::say("Looked."),
            }).await;
            desk.scratch.write("../downloads/note.txt", "in the other folder");
            desk.send("Tidy my downloads").await;
            desk.answer_next(choice).await;
            desk.settle().await;
            assert_eq!(desk.assistant_requests()[2].contains("in the other folder"), choice == Choice::Once);
        }
    }

    async fn a_follow_up_to_a_ticket_that_nobody_answers_asks_once_more_and_waits_again(setup) {
        let tasks = json!([{"task": "a", "writes": ["a.txt"]}]);
        let mut desk = setup.config("[permissions]\ntimeout_seconds = 0.02").start(writing(tasks)).await;
        desk.ask("Go").await;
        desk.engine.run(FollowUp { ticket: desk.card("a").await.ticket, text: "Please".into() }).await.unwrap();
        desk.settle().await;
        assert_eq!(desk.statuses("a"), [Queued, Working, Waiting, Queued, Working, Waiting]);
    }

    async fn done_in_the_same_reply_as_a_change_that_was_denied_is_a_failure(setup) {
        let mut desk = setup.start(|seen| match seen.is_assistant() {
            true => delegates(seen, json!([{"task": "a"}])),
            false => write("a.txt", "written").and_call("report", json!({"status": "done", "text": "Written."})),
        }).await;
        desk.send("Go").await;
        desk.answer_next(Choice::Deny).await;
        desk.settle().await;
        assert_eq!((desk.card("a").await.status, desk.requests_for("a").len()), (Failed, 1));
    }
}
