use std::fs;

use retinue_protocol::{Mode, Scope};
use retinue_tools::{ToolError, resolve};
use serde_json::{Value, json};

use crate::desk::{Desk, assert_fails, call, tree};

/// Every way in which the file tools can be pointed at `path`.
fn calls_on(path: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("read_file", json!({ "path": path })),
        ("list_files", json!({ "path": path })),
        ("search_files", json!({ "path": path, "pattern": "private" })),
        ("write_file", json!({ "path": path, "content": "x" })),
        ("edit_file", json!({ "path": path, "old": "private", "new": "x" })),
        ("move_files", json!({ "moves": [{ "from": path, "to": "taken.txt" }] })),
        ("move_files", json!({ "moves": [{ "from": "mine.txt", "to": path }] })),
        ("delete_files", json!({ "paths": [path] })),
    ]
}

#[tokio::test]
async fn paths_outside_the_grant_are_refused_however_they_are_spelt() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("mine.txt", "mine");
    let outside = desk.put("../folder-next-door/diary.txt", "private");
    let mut paths =
        vec!["../folder-next-door/diary.txt", "new/../../folder-next-door/diary.txt", "../folder-next-door/new.txt"];
    paths.push(outside.to_str().unwrap());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../folder-next-door", desk.folder.join("door")).unwrap();
        paths.extend(["door/diary.txt", "door/new/deep.txt", "missing/../door/diary.txt", "door/*.txt"]);
    }
    let (cx, before) = (desk.writer().await, tree(&desk.root.join("folder-next-door")));
    for (tool, arguments) in paths.into_iter().flat_map(calls_on) {
        assert_fails(call(&cx, tool, arguments).await, "outside the folders that you may use");
    }
    assert_eq!(tree(&desk.root.join("folder-next-door")), before);
    assert!(desk.has("mine.txt") && desk.person.asked().is_empty());
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_leads_nowhere_outside_and_can_itself_be_deleted() {
    use std::os::unix::fs::symlink;
    let desk = Desk::new(Mode::Auto).await;
    let outside = desk.put("../diary.txt", "private");
    symlink(&outside, desk.folder.join("link.txt")).unwrap();
    symlink("../not-yet.txt", desk.folder.join("dangling.txt")).unwrap();
    symlink("loop", desk.folder.join("loop")).unwrap();
    let cx = desk.writer().await;
    assert_fails(call(&cx, "read_file", json!({ "path": "link.txt" })).await, "outside");
    assert_fails(call(&cx, "write_file", json!({ "path": "dangling.txt", "content": "x" })).await, "outside");
    assert_fails(call(&cx, "read_file", json!({ "path": "loop" })).await, "loop");
    assert_eq!(call(&cx, "search_files", json!({ "pattern": "private" })).await.unwrap(), "No match in 0 text files.");

    call(&cx, "delete_files", json!({ "paths": ["link.txt"] })).await.unwrap();
    assert!(!desk.has("link.txt") && outside.exists());
    desk.undo(&cx).await.unwrap();
    assert_eq!(fs::read_link(desk.folder.join("link.txt")).unwrap(), outside);
}

#[cfg(unix)]
#[tokio::test]
async fn a_folder_that_becomes_a_link_after_the_check_is_not_followed() {
    let desk = Desk::new(Mode::Ask).await;
    desk.put("notes/a.txt", "a");
    desk.put("../elsewhere/a.txt", "a");
    let (notes, elsewhere) = (desk.folder.join("notes"), desk.root.join("elsewhere"));
    let (cx, before) = (desk.writer().await, tree(&elsewhere));
    for (tool, arguments) in [
        ("write_file", json!({ "path": "notes/new.txt", "content": "x" })),
        ("write_file", json!({ "path": "notes/a.txt", "content": "x" })),
        ("delete_files", json!({ "paths": ["notes/a.txt"] })),
        ("move_files", json!({ "moves": [{ "from": "notes/a.txt", "to": "b.txt" }] })),
    ] {
        let (link, target) = (notes.clone(), elsewhere.clone());
        desk.person.meanwhile(move || {
            fs::remove_dir_all(&link).unwrap();
            std::os::unix::fs::symlink(target, link).unwrap();
        });
        assert_fails(call(&cx, tool, arguments).await, "Nothing was changed");
        assert_eq!(tree(&elsewhere), before);
        fs::remove_file(&notes).unwrap();
        desk.put("notes/a.txt", "a");
    }
}

#[tokio::test]
async fn retinues_home_is_out_of_reach_even_inside_a_granted_folder() {
    let desk = Desk::laid_out(Mode::Auto, "folder", "folder/apps/retinue").await;
    desk.put("mine.txt", "mine");
    desk.put("apps/retinue/config.toml", "private");
    let (cx, other) = (desk.writer().await, desk.writer().await);
    let draft = other.files.write(other.dir.join("draft.md").to_str().unwrap(), b"private".to_vec()).await.unwrap();
    for path in [
        "apps/retinue/config.toml",
        "apps/retinue/ledger.sqlite",
        "apps/retinue/roles/x/role.md",
        draft.to_str().unwrap(),
    ] {
        for (tool, arguments) in calls_on(path) {
            assert_fails(call(&cx, tool, arguments).await, "Retinue's own files");
        }
    }
    assert_fails(call(&cx, "delete_files", json!({ "paths": ["apps"] })).await, "Retinue's own files");
    assert_fails(call(&cx, "move_files", json!({ "moves": [{ "from": "apps", "to": "x" }] })).await, "Retinue's own");
    assert!(call(&cx, "search_files", json!({ "pattern": "private" })).await.unwrap().starts_with("No match"));
    assert!(!call(&cx, "list_files", json!({ "glob": "*" })).await.unwrap().contains("retinue"));
    assert_eq!(call(&other, "read_file", json!({ "path": draft })).await.unwrap(), "private");
}

#[tokio::test]
async fn a_ticket_changes_only_the_paths_that_its_plan_declared() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("other.txt", "other");
    let cx = desk.journal.context(desk.seat(Scope::Change, &["out/en", "summary.md"]).await);
    for path in ["out/en/a.md", "summary.md"] {
        call(&cx, "write_file", json!({ "path": path, "content": "x" })).await.unwrap();
    }
    for path in ["other.txt", "out/english.md", "summary.md.bak"] {
        assert_fails(call(&cx, "write_file", json!({ "path": path, "content": "x" })).await, "may change only");
    }
    let moves = json!({ "moves": [{ "from": "other.txt", "to": "out/en/" }] });
    assert_fails(call(&cx, "move_files", moves).await, "may change only");
    assert_eq!(call(&cx, "read_file", json!({ "path": "other.txt" })).await.unwrap(), "other");
}

#[tokio::test]
async fn a_read_only_ticket_writes_in_its_own_directory_and_the_assistant_nowhere() {
    let desk = Desk::new(Mode::Ask).await;
    let (cx, assistant) = (desk.reader().await, desk.assistant().await);
    assert_fails(call(&cx, "write_file", json!({ "path": "a.md", "content": "x" })).await, "this task is read-only");
    let own = cx.dir.join("notes/a.md");
    call(&cx, "write_file", json!({ "path": own, "content": "one" })).await.unwrap();
    call(&cx, "edit_file", json!({ "path": own, "old": "one", "new": "two" })).await.unwrap();
    assert_eq!(fs::read_to_string(&own).unwrap(), "two");
    assert_fails(call(&cx, "move_files", json!({ "moves": [{ "from": own, "to": "a.md" }] })).await, "read-only");
    assert!(desk.journal.changes(cx.ticket.as_ref().unwrap()).await.unwrap().changes.is_empty());

    for path in [desk.folder.join("a.md"), assistant.dir.join("a.md")] {
        assert_fails(
            call(&assistant, "write_file", json!({ "path": path, "content": "x" })).await,
            "cannot change files",
        );
        assert!(assistant.files.write(path.to_str().unwrap(), Vec::new()).await.is_err());
    }
    assert!(tree(&desk.folder).is_empty() && desk.person.asked().is_empty());
}

#[tokio::test]
async fn attachments_and_earlier_reports_can_be_read_and_not_changed() {
    let desk = Desk::new(Mode::Auto).await;
    let earlier = desk.reader().await;
    let write = async |name: &str| {
        earlier.files.write(earlier.dir.join(name).to_str().unwrap(), b"text".to_vec()).await.unwrap()
    };
    let (reported, unreported) = (write("report.md").await, write("notes.md").await);
    let attachment = resolve(&desk.put("../attached.txt", "text"), ".").unwrap();
    let mut seat = desk.seat(Scope::Change, &[]).await;
    std::sync::Arc::make_mut(&mut seat.grant).attachments.push(attachment.clone());
    seat.also_reads.push(reported.clone());
    let cx = desk.journal.context(seat);
    for path in [attachment, reported] {
        assert_eq!(call(&cx, "read_file", json!({ "path": path })).await.unwrap(), "text");
        assert_fails(call(&cx, "delete_files", json!({ "paths": [path] })).await, "given to you to read");
    }
    assert_fails(call(&cx, "read_file", json!({ "path": unreported })).await, "Retinue's own files");
}

#[tokio::test]
async fn the_default_folder_is_made_by_the_first_write_and_not_before() {
    let desk = Desk::laid_out(Mode::Auto, "Documents/Retinue/chat", "home").await;
    let cx = desk.writer().await;
    assert!(call(&cx, "list_files", json!({})).await.unwrap().ends_with("0 files, 0 folders"));
    assert!(!desk.root.join("Documents").exists());
    call(&cx, "write_file", json!({ "path": "a/b.md", "content": "x" })).await.unwrap();
    assert_eq!(desk.text("a/b.md"), "x");
}

#[tokio::test]
async fn nothing_changes_once_the_grant_is_revoked() {
    let desk = Desk::new(Mode::Auto).await;
    let cx = desk.writer().await;
    desk.ledger.person().abort(cx.ticket.clone().unwrap()).await.unwrap();
    assert_eq!(call(&cx, "write_file", json!({ "path": "a.md", "content": "x" })).await, Err(ToolError::Cancelled));
    assert!(tree(&desk.folder).is_empty());
}
