use std::fs;

use retinue_protocol::{
    Mode, Scope,
    files::{ChangeKind, UndoState},
    prompts::{Action, Caution, Choice, Outcome},
};
use retinue_tools::{Context, Journal, Retention};
use serde_json::json;

use crate::{
    desk::{Desk, call, tree},
    seeded,
};

async fn write(cx: &Context, path: &str, content: &str) {
    call(cx, "write_file", json!({ "path": path, "content": content })).await.unwrap();
}

async fn undo_state(desk: &Desk, cx: &Context) -> UndoState {
    desk.journal.changes(cx.ticket.as_ref().unwrap()).await.unwrap().undo
}

#[tokio::test]
async fn a_tickets_changes_are_listed_net_and_undone_without_touching_anothers() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.md", "one\n");
    let photo = desk.put("album/photo.jpg", [0, 159, 146, 150]);
    let taken = photo.metadata().unwrap().modified().unwrap();
    let (cx, other) = (desk.writer().await, desk.writer().await);
    write(&other, "other.md", "other").await;
    let before = tree(&desk.folder);
    for (path, content) in [("a.md", "two\n"), ("a.md", "three\n"), ("new/deep/b.md", "b\n"), ("gone.md", "x")] {
        write(&cx, path, content).await;
    }
    call(&cx, "delete_files", json!({ "paths": ["album", "gone.md"] })).await.unwrap();

    let changes = desk.journal.changes(cx.ticket.as_ref().unwrap()).await.unwrap().changes;
    let listed: Vec<_> =
        changes.iter().map(|change| (change.kind, change.diff.as_deref(), change.bytes_before)).collect();
    let edit = (ChangeKind::Edit, Some("--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-one\n+three\n"), Some(4));
    let create = (ChangeKind::Create, Some("--- a/b.md\n+++ b/b.md\n@@ -0,0 +1 @@\n+b\n"), None);
    assert_eq!(listed, [edit, create, (ChangeKind::Delete, None, Some(4))]);

    assert!(desk.undo(&cx).await.unwrap());
    assert_eq!((tree(&desk.folder), undo_state(&desk, &cx).await), (before, UndoState::Undone));
    assert_eq!(photo.metadata().unwrap().modified().unwrap(), taken);
    desk.put("a.md", "three\n");
    assert!(desk.undo(&cx).await.unwrap());
    assert_eq!(desk.text("a.md"), "three\n", "a second undo does nothing");
}

#[tokio::test]
async fn undo_asks_before_it_discards_a_later_edit_and_without_a_yes_does_nothing() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.md", "one\n");
    let (cx, before) = (desk.writer().await, tree(&desk.folder));
    write(&cx, "a.md", "two\n").await;
    write(&cx, "b.md", "b\n").await;
    desk.put("a.md", "mine\n");
    let edited = tree(&desk.folder);
    for outcome in [Outcome::Answered(Choice::Deny), Outcome::Unanswered] {
        desk.person.will(outcome);
        assert!(!desk.undo(&cx).await.unwrap());
        assert_eq!(tree(&desk.folder), edited);
    }
    desk.person.asked();
    let late = desk.folder.join("b.md");
    desk.person.meanwhile(|| fs::write(late, "mine too\n").unwrap());
    assert!(desk.undo(&cx).await.unwrap());
    let listed = |action| if let Action::Change { changes } = action { changes } else { panic!() };
    let asked: Vec<_> = desk.person.asked().into_iter().map(|question| listed(question.action)).collect();
    assert!(asked[0].len() == 1 && asked[0][0].diff.as_ref().unwrap().ends_with("-mine\n+one\n"));
    assert_eq!(asked[1].len(), 2, "an edit made during the prompt is asked about too");
    assert_eq!(tree(&desk.folder), before);
}

#[tokio::test]
async fn a_moved_file_goes_back_with_its_later_edit_and_a_used_folder_stays() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put("a.md", "one");
    let cx = desk.writer().await;
    call(&cx, "move_files", json!({ "moves": [{ "from": "a.md", "to": "notes/" }] })).await.unwrap();
    desk.put("notes/a.md", "edited");
    desk.put("notes/mine.md", "mine");
    fs::create_dir(desk.folder.join("a.md")).unwrap();
    assert!(desk.undo(&cx).await.unwrap_err().message.contains("is in the way"));
    fs::remove_dir(desk.folder.join("a.md")).unwrap();
    assert!(desk.undo(&cx).await.unwrap() && desk.person.asked().is_empty());
    assert_eq!([desk.text("a.md"), desk.text("notes/mine.md")], ["edited", "mine"]);
}

#[tokio::test]
async fn a_change_too_large_to_save_asks_in_auto_mode() {
    let desk = Desk::new(Mode::Auto).await;
    fs::File::create(desk.folder.join("film.mkv")).unwrap().set_len(300 << 20).unwrap();
    desk.put("film.srt", "words");
    let cx = desk.writer().await;
    call(&cx, "move_files", json!({ "moves": [{ "from": "film.*", "to": "films/" }] })).await.unwrap();
    assert!(desk.person.asked().is_empty(), "a move saves nothing");
    call(&cx, "delete_files", json!({ "paths": ["films"] })).await.unwrap();
    assert_eq!(desk.person.asked()[0].cautions, [Caution::CannotUndo]);
    assert!(desk.undo(&cx).await.unwrap());
    assert_eq!(desk.text("film.srt"), "words");
}

#[tokio::test]
async fn saved_content_goes_by_age_by_size_and_with_its_conversation() {
    let mut desk = Desk::new(Mode::Auto).await;
    let retention = Retention { total_bytes: 2500, ticket_bytes: 1500, ..Retention::default() };
    desk.journal = Journal::with_retention(desk.ledger.clone(), &desk.home, retention);
    let mut tickets = Vec::new();
    for name in ["a", "b", "c"] {
        desk.put(name, name.repeat(1000));
        let cx = desk.journal.context(desk.seat(Scope::Change, &[]).await);
        write(&cx, name, "short").await;
        tickets.push(cx);
        desk.pass_days(11);
    }
    desk.put("d", "d".repeat(1000));
    write(&tickets[2], "d", "short").await;
    assert_eq!(desk.person.asked()[0].cautions, [Caution::CannotUndo], "one ticket has only so much room");
    let kept = async || {
        desk.journal.settle().await.unwrap();
        fs::read_dir(desk.home.join("journal")).unwrap().count()
    };
    assert_eq!((kept().await, undo_state(&desk, &tickets[0]).await), (2, UndoState::Expired));
    let refused = desk.journal.undo(tickets[0].ticket.as_ref().unwrap(), async |_| Outcome::Cancelled).await;
    assert!(refused.unwrap_err().message.contains("too old"));
    write(&tickets[0], "a", "followed up").await;
    assert!(desk.undo(&tickets[0]).await.unwrap() && desk.text("a") == "short", "its new changes can be undone");
    desk.journal.forget(&[tickets[0].ticket.clone().unwrap()]).await.unwrap();
    desk.pass_days(11);
    assert_eq!((kept().await, undo_state(&desk, &tickets[2]).await), (1, UndoState::Possible));
    desk.journal.forget(&[tickets[2].ticket.clone().unwrap()]).await.unwrap();
    assert_eq!(kept().await, 0);
}

#[tokio::test]
async fn past_the_total_size_the_oldest_ended_ticket_loses_its_undo_and_no_open_one_does() {
    let mut desk = Desk::new(Mode::Edits).await;
    let retention = Retention { total_bytes: 1500, ..Retention::default() };
    desk.journal = Journal::with_retention(desk.ledger.clone(), &desk.home, retention);
    let mut tickets = Vec::new();
    for name in ["a", "b"] {
        let cx = desk.journal.context(desk.seat(Scope::Change, &[]).await);
        write(&cx, name, &name.repeat(1000)).await;
        tickets.push(cx);
    }
    desk.journal.settle().await.unwrap();
    assert_eq!(undo_state(&desk, &tickets[0]).await, UndoState::Possible);
    desk.ledger.person().abort_all(None).await.unwrap();
    desk.journal.settle().await.unwrap();
    let states = [undo_state(&desk, &tickets[0]).await, undo_state(&desk, &tickets[1]).await];
    assert_eq!(states, [UndoState::Expired, UndoState::Possible]);
}

/// Few names, so that files and folders often take each other's place.
fn any_path(random: &mut fastrand::Rng) -> String {
    (0..random.usize(1..=3)).map(|_| ["a", "b", "c"][random.usize(..3)]).collect::<Vec<_>>().join("/")
}

/// The agent does something, which may well be refused.
async fn any_call(cx: &Context, random: &mut fastrand::Rng) -> bool {
    let (path, to) = (any_path(random), any_path(random));
    let _ = call(cx, "read_file", json!({ "path": path })).await;
    let (tool, arguments) = match random.u8(..7) {
        0 | 1 => ("write_file", json!({ "path": path, "content": format!("agent {}", random.u8(..4)) })),
        2 => ("edit_file", json!({ "path": path, "old": " ", "new": " - ", "all": true })),
        3 => ("delete_files", json!({ "paths": [path] })),
        4 => ("move_files", json!({ "moves": [{ "from": format!("{path}/*"), "to": to }] })),
        _ => ("move_files", json!({ "moves": [{ "from": path, "to": to }] })),
    };
    call(cx, tool, arguments).await.is_ok()
}

fn any_file(desk: &Desk, random: &mut fastrand::Rng, content: &str) {
    let path = desk.folder.join(any_path(random));
    let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content));
    #[cfg(unix)]
    if content.starts_with("old") && path.is_file() {
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode([0o600, 0o755][random.usize(..2)]))
            .unwrap();
    }
}

#[tokio::test]
async fn any_sequence_of_changes_is_undone_byte_for_byte() {
    let (desk, mut random, mut changed) = (Desk::new(Mode::Auto).await, seeded(), 0);
    for _ in 0..rounds() {
        (0..6).for_each(|number| any_file(&desk, &mut random, &format!("old {number}")));
        let (cx, before) = (desk.writer().await, tree(&desk.folder));
        for _ in 0..12 {
            changed += usize::from(any_call(&cx, &mut random).await);
        }
        assert!(desk.undo(&cx).await.unwrap() && desk.person.asked().is_empty());
        assert_eq!(tree(&desk.folder), before);
        fs::remove_dir_all(&desk.folder).and_then(|()| fs::create_dir(&desk.folder)).unwrap();
    }
    assert!(changed > rounds());
}

#[tokio::test]
async fn whatever_the_person_does_in_between_undo_loses_none_of_it_unasked() {
    let (desk, mut random, mut prompts) = (Desk::new(Mode::Auto).await, seeded(), 0);
    for _ in 0..rounds() {
        (0..6).for_each(|number| any_file(&desk, &mut random, &format!("old {number}")));
        let cx = desk.writer().await;
        for step in 0..16 {
            match random.u8(..8) {
                0..3 => any_file(&desk, &mut random, &format!("person {step}.")),
                3 => _ = fs::remove_file(desk.folder.join(any_path(&mut random))),
                _ => _ = any_call(&cx, &mut random).await,
            }
        }
        let before = tree(&desk.folder);
        desk.person.will_choose(Choice::Deny);
        let outcome = desk.undo(&cx).await;
        let mut listed = String::new();
        match desk.person.asked().pop().map(|question| question.action) {
            Some(Action::Change { changes }) => {
                assert_eq!((outcome, tree(&desk.folder)), (Ok(false), before.clone()));
                assert!(desk.undo(&cx).await.unwrap());
                listed = changes.into_iter().filter_map(|change| change.diff).collect();
                prompts += desk.person.asked().len();
            }
            _ => {
                if let Err(failure) = outcome {
                    assert!(failure.message.contains("in the way"), "{failure}");
                    assert_eq!(tree(&desk.folder), before);
                }
                desk.person.forget_outcomes();
            }
        }
        let after = tree(&desk.folder);
        let persons = before.values().filter_map(|(_, content)| content.strip_prefix("file: "));
        for content in persons.filter(|content| content.starts_with("person") && !content.contains('-')) {
            let survives = after.values().any(|(_, now)| now.ends_with(content));
            assert!(
                survives || listed.contains(&format!("-{content}")),
                "{content} is lost: {before:?} became {after:?}"
            );
        }
        fs::remove_dir_all(&desk.folder).and_then(|()| fs::create_dir(&desk.folder)).unwrap();
    }
    println!("{prompts} undos asked");
}

fn rounds() -> usize {
    std::env::var("ROUNDS").map_or(40, |rounds| rounds.parse().unwrap())
}
