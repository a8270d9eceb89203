use std::{
    fs,
    time::{Duration, UNIX_EPOCH},
};

use retinue_protocol::{Mode, files::ChangeKind, prompts::Action};
use serde_json::{Value, json};

use crate::desk::{Desk, assert_fails, call, tree};

fn moves(pairs: &[(&str, &str)]) -> Value {
    json!({ "moves": pairs.iter().map(|(from, to)| json!({ "from": from, "to": to })).collect::<Vec<_>>() })
}

#[tokio::test]
async fn a_thousand_files_are_sorted_with_one_prompt_and_undone_byte_for_byte() {
    let desk = Desk::new(Mode::Ask).await;
    for number in 0..1000 {
        desk.put(&format!("file {number}.{}", ["jpg", "PNG", "pdf", "zip"][number % 4]), number.to_le_bytes());
    }
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    let listed = call(&cx, "list_files", json!({})).await.unwrap();
    assert!(listed.contains("By extension: jpg (250), pdf (250), png (250), zip (250)"), "{listed}");

    let rules = moves(&[("*.{jpg,png}", "Pictures/"), ("*.mp3", "Music/"), ("*", "Other/{ext}/")]);
    let result = call(&cx, "move_files", rules).await.unwrap().replace('\\', "/");
    assert_eq!(
        result,
        "Moved 1000 items into Pictures/ (500), Other/pdf/ (250), Other/zip/ (250). No file matches *.mp3."
    );
    let asked = desk.person.asked();
    let [Action::Change { changes }] = &asked.into_iter().map(|question| question.action).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert!(changes.len() == 1000 && changes.iter().all(|change| change.kind == ChangeKind::Move));
    assert!(desk.has("Pictures/file 1.PNG") && !desk.has("Music") && !desk.has("file 3.zip"));

    assert!(desk.undo(&cx).await.unwrap());
    assert_eq!(tree(&desk.folder), before);
    assert!(desk.person.asked().is_empty());
}

#[tokio::test]
async fn files_go_into_folders_by_date_and_a_taken_name_gets_a_number() {
    let desk = Desk::new(Mode::Auto).await;
    for path in ["a/photo.jpg", "b/photo.jpg", "2020/09/photo.jpg", ".hidden/photo.jpg"] {
        let file = fs::File::options().write(true).open(desk.put(path, path)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1_600_000_000)).unwrap();
    }
    let result =
        call(&desk.writer().await, "move_files", moves(&[("**/*.jpg", "{year}/{month}/"), ("**/*", "rest/")])).await;
    assert!(result.unwrap().contains("2 files got a number"));
    let texts = ["photo.jpg", "photo (2).jpg", "photo (3).jpg"].map(|name| desk.text(&format!("2020/09/{name}")));
    assert_eq!(texts, ["2020/09/photo.jpg", "a/photo.jpg", "b/photo.jpg"]);
    assert!(desk.has(".hidden/photo.jpg"));
}

#[tokio::test]
async fn a_name_with_brackets_is_a_name_and_a_folder_moves_whole() {
    let desk = Desk::laid_out(Mode::Auto, "my [files]", "home").await;
    for path in ["scan [1].pdf", "scan 1.pdf", "trip/day/a.jpg"] {
        desk.put(path, path);
    }
    fs::create_dir(desk.folder.join("trip/empty")).unwrap();
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    call(&cx, "move_files", moves(&[("scan [1].pdf", "one.pdf"), ("trip", "2024/Rome")])).await.unwrap();
    assert!(
        desk.has("scan 1.pdf") && desk.has("2024/Rome/day/a.jpg") && desk.has("2024/Rome/empty") && !desk.has("trip")
    );
    let deleted = call(&cx, "delete_files", json!({ "paths": [desk.folder.join("s*.pdf")] })).await;
    assert_eq!(deleted.unwrap(), "Deleted scan 1.pdf.");
    desk.undo(&cx).await.unwrap();
    assert_eq!(tree(&desk.folder), before);
}

#[tokio::test]
async fn one_bad_move_refuses_the_whole_list() {
    let desk = Desk::new(Mode::Auto).await;
    for path in ["a", "b", "c", "d/e"] {
        desk.put(path, path);
    }
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    for (bad, words) in [
        (("b", "c"), "never replaces"),
        (("b", "z"), "twice"),
        (("b", "a"), "twice"),
        (("gone", "y"), "does not exist"),
        (("d", "d/inside"), "into itself"),
        (("b", "c/under"), "is a file"),
        ((".", "y"), "the folder that you work in"),
    ] {
        assert_fails(call(&cx, "move_files", moves(&[("a", "z"), bad])).await, words);
    }
    assert_fails(call(&cx, "delete_files", json!({ "paths": ["*.tmp"] })).await, "No file matches");
    assert_eq!(tree(&desk.folder), before);
}

#[tokio::test]
async fn a_draft_moved_out_of_the_own_directory_is_a_new_file() {
    let desk = Desk::new(Mode::Ask).await;
    let cx = desk.writer().await;
    let draft = cx.keep("draft\n".into()).await.unwrap();
    call(&cx, "move_files", moves(&[(draft.to_str().unwrap(), "final.md")])).await.unwrap();
    let Action::Change { changes } = desk.person.asked().remove(0).action else { panic!() };
    assert!(
        changes.len() == 1
            && changes[0].kind == ChangeKind::Create
            && changes[0].diff.as_ref().unwrap().contains("+draft")
    );
    assert!(desk.text("final.md") == "draft\n" && !draft.exists());
}
