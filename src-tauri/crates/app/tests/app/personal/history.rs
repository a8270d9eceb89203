use retinue_protocol::{chat::DeleteConversation, history::SearchHistory, tickets::FollowUp};
use retinue_testkit::Script;
use serde_json::json;

use super::Stage;

/// Each hit as "who: text", with its matches in brackets.
async fn found(stage: &Stage, query: &str) -> Vec<String> {
    let hits = stage.run(SearchHistory { query: query.into() }).await;
    let piece = |(n, text): (usize, &String)| if n % 2 == 1 { format!("[{text}]") } else { text.clone() };
    hits.iter()
        .map(|hit| format!("{}: {}", hit.who, hit.excerpt.iter().enumerate().map(piece).collect::<String>()))
        .collect()
}

#[tokio::test]
async fn english_and_chinese_words_are_found_down_to_one_character() {
    let mut stage = Stage::new().await;
    stage.cue(Script::say("明天，气温会下降。"));
    stage.say("上海明天的天气怎么样？用iPhone看").await;
    stage.say("I was booking **flights** to the Café Zoë").await;

    assert_eq!(found(&stage, "天气").await, ["person: 上海明天的[天气]怎么样？用iPhone看"]);
    assert_eq!(found(&stage, "温").await, ["assistant: 明天，气[温]会下降。"]);
    assert_eq!(found(&stage, "IPHONE，上海").await, ["person: [上海]明天的天气怎么样？用[iPhone]看"]);
    assert_eq!(found(&stage, "明天").await.len(), 2);
    assert_eq!(found(&stage, "book flight cafe").await, ["person: I was [booking] [flights] to the [Café] Zoë"]);
    stage.say(r#"A quay [S12: "cost a lot"] by [Smith]"#).await;
    assert_eq!(found(&stage, "quay").await, [r#"person: A [quay] "cost a lot" by [Smith]"#]);
    assert_eq!(found(&stage, "fligh").await.len(), 1);
    assert_eq!(found(&stage, "\"flights to\"").await.len(), 1);
    for nothing in ["\"to flights\"", "flights 上海", "海上", "", "  *"] {
        assert_eq!(found(&stage, nothing).await, [""; 0], "{nothing}");
    }
}

#[tokio::test]
async fn a_query_is_only_ever_words() {
    let mut stage = Stage::new().await;
    stage.say("Tea NOT coffee, or C++").await;
    assert_eq!(found(&stage, "tea NOT coffee").await.len(), 1);
    let seed = retinue_testkit::seed();
    let mut random = fastrand::Rng::with_seed(seed);
    let pieces = ["\"", "'", "*", "(", ")", "NEAR", "OR", "words:", "-", "^", " ", "茶", "\u{200b}", "\0", "🙂", "tea"];
    for _ in 0..100 {
        let query: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(stage.desk.engine.run(SearchHistory { query: query.clone() }).await.is_ok(), "seed {seed}: {query:?}");
    }
    assert!(stage.desk.engine.run(SearchHistory { query: "a ".repeat(200) }).await.is_err());
}

#[tokio::test]
async fn she_finds_a_report_from_another_conversation_and_can_read_it() {
    let mut stage = Stage::new().await;
    stage.cue_report("margins rose in lyon");
    stage.say("Check the figures.").await;
    let ticket = stage.desk.card("margins rose in lyon").await.ticket;
    assert_eq!(found(&stage, "lyon").await, ["analyst: MARGINS ROSE IN [LYON]"]);
    stage.run(FollowUp { ticket: ticket.clone(), text: "Once more.".into() }).await;
    stage.desk.settle().await;
    assert_eq!(found(&stage, "lyon").await.len(), 1);

    stage.next_conversation().await;
    let hits = stage.call("What was that about Lyon?", "search_history", json!({"query": "Lyon"})).await;
    assert!(hits.contains(ticket.as_str()) && !hits.contains("What was that"), "{hits}");
    assert!(stage.call("More.", "search_history", json!({"query": ticket})).await.contains("MARGINS ROSE IN LYON"));
}

#[tokio::test]
async fn a_deleted_conversation_leaves_nothing_in_the_index() {
    let mut stage = Stage::new().await;
    stage.cue_report("quokka census");
    stage.say("Count each quokka.").await;
    assert_eq!(found(&stage, "quokka").await.len(), 2);
    let conversation = stage.next_conversation().await;
    stage.run(DeleteConversation { conversation }).await;
    let bytes = std::fs::read(stage.desk.scratch.home().join("ledger.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).to_lowercase().contains("uokka"));

    stage.cue_report("wombat census");
    stage.say("Now each wombat.").await;
    assert_eq!((found(&stage, "quokka").await.len(), found(&stage, "wombat").await.len()), (0, 2));
}

#[tokio::test]
async fn a_long_backlog_is_indexed_whole_and_the_newest_come_first() {
    let stage = Stage::new().await;
    let spoken =
        (0..450).map(|n| retinue_ledger::Spoken { text: format!("item n{n}"), ..Default::default() }).collect();
    let assistant = stage.desk.engine.ledger.assistant(stage.desk.conversation.clone());
    assistant.record(retinue_ledger::AssistantStep { spoken, ..Default::default() }).await.unwrap();
    let hits = found(&stage, "item").await;
    assert_eq!((hits.len(), hits[0].as_str()), (50, "assistant: [item] n449"));
    assert_eq!(found(&stage, "n0").await.len(), 1);
}
