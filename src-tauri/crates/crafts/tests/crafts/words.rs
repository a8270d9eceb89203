use std::time::SystemTime;

use retinue_protocol::Scope;
use serde_json::json;

use crate::studio::Studio;

#[tokio::test]
async fn words_are_counted_as_readers_of_each_language_count_them() {
    let studio = Studio::new(Scope::Advise).await;
    for (text, expected) in [
        ("It's a well-known fact—really - isn't it?", "7 words;"),
        ("你好，世界！", "6 字 (4 Chinese characters, 2 punctuation marks, 0 other words)"),
        ("我用iPhone 15拍了3张。", "9 字 (5 Chinese characters, 1 punctuation marks, 3 other words)"),
        ("<p align=\"center\">For my mother</p>\n\none<br>two", "5 words;"),
        ("# Two words\n\n- **bold** [link](http://a.example/long/path)\n- ![not seen](a.png)", "4 words;"),
    ] {
        let result = studio.call("count_words", json!({"text": text})).await.unwrap();
        assert!(result.starts_with(expected), "{text}: {result}");
    }
    studio.desk.put("talk.txt", "word ".repeat(225));
    assert!(
        studio.call("count_words", json!({"path": "talk.txt"})).await.unwrap().ends_with("about 1 min 30 s aloud.")
    );
}

#[tokio::test]
async fn a_documents_own_words_are_counted_and_not_the_readers_labels() {
    let studio = Studio::new(Scope::Change).await;
    let slides = json!([{"title": "Two words", "bullets": ["and three more"]}, {"title": "One", "bullets": ["last"]}]);
    studio.call("make_deck", json!({"output": "talk.pptx", "slides": slides})).await.unwrap();
    let result = studio.call("count_words", json!({"path": "talk.pptx"})).await.unwrap();
    assert!(result.starts_with("7 words;"), "{result}");
}

#[tokio::test]
async fn a_story_is_taken_up_from_its_files_alone() {
    let studio = Studio::new(Scope::Change).await;
    assert!(studio.call("story_status", json!({})).await.unwrap().contains("no story here yet"));
    let bible = studio.desk.put("flood/bible.md", "Wen has one arm.");
    std::fs::File::options().write(true).open(bible).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    studio.desk.put("flood/chapters/第十章.md", "# 门\n\n门开了。");
    studio.desk.put("flood/chapters/Chapter 8.md", "# 雨\n\n下雨。");
    studio.desk.put("flood/outline.md", "not a chapter");

    let status = studio.call("story_status", json!({})).await.unwrap();
    for fact in [
        "2 chapters, 9 字 in all.",
        "Chapter 9 is missing",
        "next chapter is number 11",
        "up to date: chapter 8, 10",
        "Wen has one arm.",
    ] {
        assert!(status.contains(fact), "{fact}: {status}");
    }
    assert!(status.ends_with("门开了。"), "{status}");
}
