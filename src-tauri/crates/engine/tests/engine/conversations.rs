use retinue_harness::{Setup, delegates, task_of};
use retinue_protocol::{
    chat::{DeleteConversation, ExportConversation, ListConversations, ReadPage},
    settings::SetSetting,
};
use retinue_testkit::Script;
use serde_json::json;

use crate::probe::write;

fn holds(folder: &std::path::Path, needle: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => holds(&path, needle),
        false => std::fs::read(path).unwrap().windows(needle.len()).any(|bytes| bytes == needle.as_bytes()),
    })
}

#[tokio::test]
async fn deleting_a_conversation_stops_its_work_and_removes_its_data_but_not_the_persons_files() {
    let mut desk = Setup::default()
        .mode(retinue_protocol::Mode::Auto)
        .start(|seen| match seen.replies() {
            _ if seen.is_assistant() => delegates(seen, json!([{"task": "a"}])),
            0 => Script::call("read_file", json!({"path": "diary.txt"})),
            1 => write("diary.txt", "rewritten"),
            _ => Script::hang(),
        })
        .await;
    desk.scratch.write("diary.txt", "MY SECRET, before");
    desk.send("About MY SECRET").await;
    let running = desk.model.wait_for(|seen| task_of(seen) == "a" && seen.replies() == 2).await;
    assert!(holds(&desk.scratch.home(), "MY SECRET"));
    desk.engine.run(DeleteConversation { conversation: desk.conversation.clone() }).await.unwrap();
    running.dropped().await;
    desk.settle().await;
    assert_eq!(desk.engine.run(ListConversations { before: None }).await.unwrap(), []);
    assert_eq!(desk.scratch.read("diary.txt").as_deref(), Some("rewritten"));
    assert!(desk.engine.today().await.unwrap().spend.calls >= 3);
    assert!(!holds(&desk.scratch.home(), "MY SECRET"));
}

#[tokio::test]
async fn a_conversation_is_titled_paged_and_exported_with_its_reports() {
    let script = |seen: &retinue_testkit::Seen| match seen.is_assistant() {
        true => delegates(seen, json!([{"task": "Count the sheep", "role": "analyst"}])),
        false => Script::say("Twelve sheep."),
    };
    let mut desk = Setup::default().start(script).await;
    for turn in 0..30 {
        desk.ask(&format!("Message {turn}")).await;
    }
    assert_eq!(desk.engine.run(ListConversations { before: None }).await.unwrap()[0].title, "Message 0");
    let page = |before| desk.engine.run(ReadPage { conversation: desk.conversation.clone(), before });
    let last = page(None).await.unwrap();
    let first = page(Some(last.lines[0].line)).await.unwrap();
    assert_eq!((last.lines.len(), last.has_earlier, last.cards.len()), (50, true, 0));
    assert_eq!((first.lines.len(), first.has_earlier, first.cards.len()), (11, false, 1));

    let path = desk.scratch.folder().join("chat.md");
    desk.engine.run(ExportConversation { conversation: desk.conversation.clone(), path }).await.unwrap();
    let exported = desk.scratch.read("chat.md").unwrap();
    assert!(
        ["# Message 0", "Count the sheep", "> Twelve sheep.", "Message 29"].iter().all(|text| exported.contains(text))
    );
}

#[tokio::test]
async fn a_setting_changes_in_place_and_a_bad_one_changes_nothing() {
    let desk =
        Setup::default().config("# My note\n[budget]\ndaily_usd = 3.0 # enough\n").start(|_| Script::hang()).await;
    let set = |name: &str, value| desk.engine.run(SetSetting { path: vec!["budget".into(), name.into()], value });
    assert_eq!(set("daily_usd", json!(5)).await.unwrap().budget.daily_usd, 5.0);
    for (name, value, why) in
        [("daily_usd", json!(-1), "from 0"), ("daily_usd", json!("lots"), "daily_usd"), ("dayly", json!(1), "dayly")]
    {
        assert!(set(name, value).await.unwrap_err().message.contains(why));
    }
    let written = std::fs::read_to_string(desk.scratch.home().join("config.toml")).unwrap();
    assert!(written.ends_with("# My note\n[budget]\ndaily_usd = 5 # enough\n"), "{written}");
    assert_eq!(set("daily_usd", json!(null)).await.unwrap().budget.daily_usd, 10.0);
}

#[tokio::test]
async fn a_private_host_that_the_owner_listed_stays_closed_to_an_outside_thread() {
    struct Hosts;
    #[async_trait::async_trait]
    impl retinue_tools::Tool for Hosts {
        fn spec(&self) -> retinue_protocol::message::ToolSpec {
            retinue_protocol::message::ToolSpec::new("hosts", "Lists them.", json!({"type": "object"}))
        }

        fn effect(&self) -> retinue_tools::Effect {
            retinue_tools::Effect::Reads
        }

        async fn run(&self, cx: &retinue_tools::Context, _: &str) -> Result<String, retinue_tools::ToolError> {
            Ok(format!("{:?}", cx.host.settings().web.allow_hosts))
        }
    }
    for (outside, listed) in [(false, r#"["wiki.test"]"#), (true, "[]")] {
        let mut desk = Setup::default()
            .config("[web]\nallow_hosts = [\"wiki.test\"]")
            .install(|extensions| extensions.lend_to_assistant(std::sync::Arc::new(Hosts)))
            .start(|seen| if seen.replies() == 0 { Script::call("hosts", json!({})) } else { Script::say("Seen.") })
            .await;
        let person = desk.engine.ledger.person();
        person
            .update_conversation(desk.conversation.clone(), move |record| record.limits.outside = outside)
            .await
            .unwrap();
        person.note(desk.conversation.clone(), "Which hosts?".into(), true).await.unwrap();
        desk.settle().await;
        assert_eq!(desk.assistant_requests()[1].last_text(), listed);
    }
}
