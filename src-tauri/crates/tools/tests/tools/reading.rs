use retinue_protocol::{Mode, files::Preview};
use retinue_tools::{parse, preview};
use serde_json::json;

use crate::desk::{Desk, assert_fails, call};

pub const CHINESE: &str = "会议纪要\n今天下午讨论了明年的预算，以及新产品的上市计划。\n";
pub const FRENCH: &str = "Café crème, déjà vu.\nLa réunion a été reportée à l'été.\n";

/// The same text as several programs save it.
pub fn as_saved(text: &str, legacy: &'static encoding_rs::Encoding) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    vec![
        text.into(),
        text.replace('\n', "\r").into(),
        legacy.encode(&windows).0.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}

#[tokio::test]
async fn text_reads_the_same_in_every_common_encoding() {
    let desk = Desk::new(Mode::Ask).await;
    let cx = desk.reader().await;
    for (text, legacy, word) in [(CHINESE, encoding_rs::GBK, "预算"), (FRENCH, encoding_rs::WINDOWS_1252, "RÉUNION")]
    {
        for bytes in as_saved(text, legacy) {
            desk.put("a.txt", bytes);
            assert_eq!(call(&cx, "read_file", json!({ "path": "a.txt" })).await.unwrap(), text);
            let found = call(&cx, "search_files", json!({ "pattern": word })).await.unwrap();
            assert_eq!(found, format!("a.txt:2: {}", text.lines().nth(1).unwrap()));
        }
    }
}

#[tokio::test]
async fn the_pages_of_a_long_file_add_up_to_it() {
    let desk = Desk::new(Mode::Ask).await;
    let text = CHINESE.repeat(400) + &"长".repeat(12_000);
    desk.put("long.txt", &text);
    let cx = desk.reader().await;
    let mut whole = String::new();
    for page in 1..=4 {
        let result = call(&cx, "read_file", json!({ "path": "long.txt", "page": page })).await.unwrap();
        let (body, note) = result.rsplit_once("\n[").unwrap();
        assert!(note.starts_with(&format!("Page {page} of 4")), "{note}");
        whole += body;
    }
    assert_eq!(whole, text);
    assert_fails(call(&cx, "read_file", json!({ "path": "long.txt", "page": 5 })).await, "the last is page 4");
}

#[tokio::test]
async fn what_has_no_text_says_what_it_is() {
    let desk = Desk::new(Mode::Ask).await;
    let cx = desk.reader().await;
    for (name, bytes, words) in
        [("a.PNG", &b"\x89PNG"[..], "a picture"), ("a.bin", b"a\0b", "binary"), ("a.txt", b"", "empty")]
    {
        desk.put(name, bytes);
        assert!(call(&cx, "read_file", json!({ "path": name })).await.unwrap().contains(words));
    }
    assert_fails(call(&cx, "read_file", json!({ "path": "gone.txt" })).await, "gone.txt does not exist");
    assert_fails(call(&cx, "read_file", json!({ "path": "." })).await, "is a folder");
    #[cfg(unix)]
    {
        assert!(std::process::Command::new("mkfifo").arg(desk.folder.join("pipe")).status().unwrap().success());
        assert_fails(call(&cx, "read_file", json!({ "path": "pipe" })).await, "not a file");
    }
}

#[tokio::test]
async fn only_the_persons_files_count_as_seen_and_the_assistant_remembers() {
    let desk = Desk::new(Mode::Ask).await;
    desk.put("a.txt", "a");
    let cx = desk.reader().await;
    let own = cx.keep("mine".into()).await.unwrap();
    call(&cx, "read_file", json!({ "path": own })).await.unwrap();
    assert!(!cx.files.has_read_persons_files());
    call(&cx, "list_files", json!({})).await.unwrap();
    assert!(cx.files.has_read_persons_files());

    assert!(!desk.assistant().await.files.has_read_persons_files());
    call(&desk.assistant().await, "read_file", json!({ "path": "a.txt" })).await.unwrap();
    assert!(desk.assistant().await.files.has_read_persons_files());
}

#[tokio::test]
async fn listing_and_search_pass_over_generated_folders_and_say_what_they_skipped() {
    let desk = Desk::new(Mode::Ask).await;
    for path in ["b.TXT", "deep/.c.txt", "node_modules/d.txt", "report.pdf"] {
        desk.put(path, "C++ costs $5 (net)\nC is free\n");
    }
    let cx = desk.reader().await;
    let names = async |arguments| {
        let listed = call(&cx, "list_files", arguments).await.unwrap();
        listed.lines().skip(1).map(|line| line.split('\t').next().unwrap().replace('\\', "/")).collect::<Vec<_>>()
    };
    assert_eq!(names(json!({})).await, ["deep/", "node_modules/", "b.TXT", "report.pdf"]);
    assert_eq!(names(json!({ "glob": "*.txt" })).await, ["b.TXT", "deep/.c.txt"]);
    for pattern in ["c++", "$5 (net)", r"costs \$\d"] {
        let found = call(&cx, "search_files", json!({ "pattern": pattern, "glob": "{b,report}.*" })).await.unwrap();
        assert_eq!(found, "b.TXT:1: C++ costs $5 (net)\n[Not searched: 1 PDF or Office file; use read_file.]");
    }
    desk.put("many.log", "line\n".repeat(500));
    let found = call(&cx, "search_files", json!({ "pattern": "line", "path": "many.log" })).await.unwrap();
    assert!(found.lines().count() == 101 && found.ends_with("Narrow the search.]"));
}

#[tokio::test]
async fn long_output_is_kept_in_the_own_directory() {
    let desk = Desk::new(Mode::Ask).await;
    let (cx, text) = (desk.assistant().await, CHINESE.repeat(1000));
    let result = cx.bounded(text.clone()).await;
    let path = result.rsplit_once(": ").unwrap().1.trim_end_matches(']');
    assert!(result.len() < 11_000 && result.starts_with(CHINESE));
    assert_eq!(std::fs::read_to_string(cx.files.readable(path).await.unwrap()).unwrap(), text);
}

#[tokio::test]
async fn previews_fit_the_kind_of_file() {
    let desk = Desk::new(Mode::Ask).await;
    let shown = async |name: &str, bytes: &[u8]| preview(&desk.put(name, bytes)).await.unwrap();
    let rows = vec![vec!["name".to_owned(), "price".into()], vec!["tea".into(), "1,50".into()]];
    assert_eq!(shown("a.csv", b"name;price\r\ntea;1,50\r\n").await, Preview::Table { rows, truncated: false });
    assert_eq!(shown("a.png", b"png").await, Preview::Image { data_url: "data:image/png;base64,cG5n".into() });
    assert_eq!(shown("a.py", b"# ```\n").await, Preview::Text { text: "````py\n# ```\n````".into(), truncated: false });
    assert_eq!(shown("a.bin", b"\0\0").await, Preview::None { bytes: 2 });
    let Preview::Text { text, truncated } = shown("a.md", "长".repeat(400_000).as_bytes()).await else { panic!() };
    assert!(truncated && text.chars().all(|character| character == '长'));
    assert!(preview(&desk.folder.join("gone.md")).await.unwrap_err().message.contains("moved or deleted"));
}

#[test]
fn bad_arguments_are_named() {
    #[derive(Debug, serde::Deserialize)]
    struct Arguments {
        #[serde(rename = "paths")]
        _paths: Vec<String>,
    }
    let error = |text| parse::<Arguments>(text).unwrap_err().to_string();
    assert!(error("").contains("missing field `paths`"));
    assert!(error(r#"{"paths": [1]}"#).contains("`paths[0]`"));
    assert!(error(r#"{"paths": ["#).contains("not valid JSON"));
}
