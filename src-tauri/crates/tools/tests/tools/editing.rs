use std::fs;

use retinue_protocol::Mode;
use serde_json::json;

use crate::{
    desk::{Desk, assert_fails, call},
    reading::{CHINESE, FRENCH, as_saved},
};

#[tokio::test]
async fn edits_and_rewrites_keep_encoding_mark_and_line_ends() {
    let desk = Desk::new(Mode::Auto).await;
    let cases = [
        (CHINESE, encoding_rs::GBK, "纪要\n今天", "记录\n\n昨天"),
        (FRENCH, encoding_rs::WINDOWS_1252, "vu.\nLa", "lu.\n\nÀ la"),
    ];
    for (text, legacy, old, new) in cases {
        let edited = text.replace(old, new);
        for (before, after) in as_saved(text, legacy).into_iter().zip(as_saved(&edited, legacy)) {
            let cx = desk.writer().await;
            let (first, second) = (desk.put("a.txt", &before), desk.put("b.txt", &before));
            call(&cx, "edit_file", json!({ "path": "a.txt", "old": old, "new": new })).await.unwrap();
            call(&cx, "write_file", json!({ "path": "b.txt", "content": edited })).await.unwrap();
            assert_eq!([fs::read(first).unwrap(), fs::read(second).unwrap()], [after.clone(), after]);
        }
    }
}

#[tokio::test]
async fn an_edit_leaves_the_mixed_line_ends_around_it_alone() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.txt", "a\r\nb\nc\r\nb\r\nend");
    call(&desk.writer().await, "edit_file", json!({ "path": "a.txt", "old": "b", "new": "B", "all": true }))
        .await
        .unwrap();
    assert_eq!(desk.text("a.txt"), "a\r\nB\nc\r\nB\r\nend");
}

#[cfg(unix)]
#[tokio::test]
async fn an_edit_keeps_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new(Mode::Auto).await;
    let path = desk.put("run.sh", "echo one");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    call(&desk.writer().await, "edit_file", json!({ "path": "run.sh", "old": "one", "new": "two" })).await.unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[tokio::test]
async fn an_edit_that_is_unclear_or_would_damage_the_file_is_refused_with_advice() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.py", "if x:\n\treturn 1\nif y:\n\treturn 1\n");
    desk.put("latin.txt", encoding_rs::WINDOWS_1252.encode(FRENCH).0);
    desk.put("broken.txt", b"\xef\xbb\xbfone \xff");
    let (cx, before) = (desk.writer().await, crate::desk::tree(&desk.folder));
    for (path, old, new, words) in [
        ("a.py", "return 1", "", "2 times (lines 2, 4)"),
        ("a.py", "if y:\n    return 1", "", "From line 3 it reads:\nif y:\n\treturn 1"),
        ("a.py", "", "x", "`old` is empty"),
        ("latin.txt", "Café", "咖啡", "lacks a character"),
        ("broken.txt", "one", "two", "not valid UTF-8"),
        ("gone.txt", "a", "b", "does not exist"),
    ] {
        assert_fails(call(&cx, "edit_file", json!({ "path": path, "old": old, "new": new })).await, words);
    }
    assert_fails(call(&cx, "write_file", json!({ "path": "a.docx", "content": "text" })).await, "writes plain text");
    assert_fails(
        call(&cx, "write_file", json!({ "path": "a.py/b", "content": "text" })).await,
        "is a file, not a folder",
    );
    assert_eq!(crate::desk::tree(&desk.folder), before);
}

#[tokio::test]
async fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.md", "one");
    let cx = desk.writer().await;
    let write = async |content: &str| call(&cx, "write_file", json!({ "path": "a.md", "content": content })).await;
    call(&cx, "read_file", json!({ "path": "a.md" })).await.unwrap();
    write("two").await.unwrap();
    write("three").await.unwrap();
    desk.put("a.md", "the person's");
    assert_fails(write("four").await, "has changed since you read it");
    assert_fails(call(&cx, "delete_files", json!({ "paths": ["a.md"] })).await, "has changed since you read it");
    assert_eq!(desk.text("a.md"), "the person's");

    cx.files.readable("a.md").await.unwrap();
    desk.put("a.md", "the person's, again");
    assert!(cx.files.write("a.md", b"four".to_vec()).await.is_err());
    call(&cx, "read_file", json!({ "path": "a.md" })).await.unwrap();
    write("four").await.unwrap();
}

#[tokio::test]
async fn a_file_saved_while_the_prompt_is_open_is_not_overwritten() {
    let desk = Desk::new(Mode::Ask).await;
    desk.put("old.md", "one");
    let cx = desk.writer().await;
    for name in ["old.md", "new.md"] {
        let path = desk.folder.join(name);
        desk.person.meanwhile(|| fs::write(path, "the person's").unwrap());
        assert_fails(call(&cx, "write_file", json!({ "path": name, "content": "x" })).await, "changed just now");
        assert_eq!(desk.text(name), "the person's");
    }
}

#[tokio::test]
async fn a_changed_path_is_locked_until_the_attempt_ends() {
    let desk = Desk::new(Mode::Auto).await;
    let (first, second) = (desk.writer().await, desk.writer().await);
    call(&first, "write_file", json!({ "path": "a.md", "content": "first" })).await.unwrap();
    let write = async || call(&second, "write_file", json!({ "path": "a.md", "content": "second" })).await;
    assert_fails(write().await, "another task is working on a.md");
    first.files.close().await;
    write().await.unwrap();
    assert_eq!(desk.text("a.md"), "second");
}

#[tokio::test]
async fn names_and_text_are_found_however_their_spaces_and_accents_are_encoded() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("Cafe\u{301} at 1\u{202f}PM.txt", "un cafe\u{301}\u{a0}noir (2\u{a0}€)");
    let (cx, path) = (desk.writer().await, "Café at 1 PM.txt");
    call(&cx, "read_file", json!({ "path": path })).await.unwrap();
    call(&cx, "edit_file", json!({ "path": path, "old": "café noir (", "new": "thé (" })).await.unwrap();
    call(&cx, "move_files", json!({ "moves": [{ "from": path, "to": "a.txt" }] })).await.unwrap();
    assert_eq!(desk.text("a.txt"), "un thé (2\u{a0}€)");
}
