use std::{fs, process::Command};

use retinue_protocol::{
    Mode, Scope,
    files::ChangeKind,
    prompts::{Action, Choice},
    tickets::Pause,
};
use retinue_shell::{merge_copy, open_copy};
use retinue_tools::{Context, ToolError};
use serde_json::json;

use crate::{
    desk::{Desk, assert_fails, call, tree},
    run,
};

const LINES: &str = "one\ntwo\nthree\nfour\nfive\n";

/// The person runs commands in their folder.
fn person_runs(desk: &Desk, script: &str) {
    // After a commit, git's upkeep would go on in the background, and come and go in `.git` while it is compared.
    let git = "git -c user.name=A -c user.email=a@example.org -c maintenance.auto=false -c gc.auto=0";
    let script = format!("git() {{ GIT_CONFIG_GLOBAL=/dev/null command {git} \"$@\"; }}; set -e; {script}");
    let output = Command::new("sh").args(["-c", &script]).current_dir(&desk.folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

async fn repository(mode: Mode) -> Desk {
    let desk = Desk::new(mode).await;
    for (path, content) in [
        ("src/a.txt", LINES),
        ("old/b.txt", "b\n"),
        (".gitignore", "*.log\n"),
        ("kept.log", "kept\n"),
        ("test.pem", "key"),
    ] {
        desk.put(path, content);
    }
    person_runs(&desk, "git init -q; git add -f .; git commit -qm First");
    desk
}

async fn developer(desk: &Desk) -> Context {
    let mut cx = desk.writer().await;
    open_copy(&mut cx).await.unwrap();
    cx
}

async fn edit(cx: &Context, old: &str, new: &str) {
    call(cx, "edit_file", json!({ "path": "src/a.txt", "old": old, "new": new })).await.unwrap();
}

async fn merge(cx: &Context) -> Result<String, ToolError> {
    merge_copy(&cx.for_call(fastrand::u64(..).to_string())).await.map(|()| String::new())
}

#[tokio::test]
async fn the_copy_has_the_history_and_uncommitted_work_and_no_secrets() {
    let desk = repository(Mode::Auto).await;
    person_runs(
        &desk,
        "echo more >> src/a.txt; echo new > new.txt; rm old/b.txt; echo x > noise.log; echo KEY=1 > .env",
    );
    let cx = developer(&desk).await;
    let seen = run(&cx, "git log --format=%s; git status --short; LC_ALL=C ls -A").await.unwrap();
    assert_eq!(seen, "First\n D old/b.txt\n M src/a.txt\n?? new.txt\n.git\n.gitignore\nkept.log\nnew.txt\nsrc");
    let before = tree(&desk.folder);
    merge(&cx).await.unwrap();
    assert_eq!(tree(&desk.folder), before);
}

#[tokio::test]
async fn work_in_the_copy_never_asks_and_comes_back_as_one_diff_that_can_be_undone() {
    let desk = repository(Mode::Ask).await;
    let (cx, before) = (developer(&desk).await, tree(&desk.folder));
    edit(&cx, "one", "1").await;
    call(&cx, "write_file", json!({ "path": desk.folder.join("new/c.txt"), "content": "c\n" })).await.unwrap();
    assert!(desk.person.asked().is_empty() && tree(&desk.folder) == before);
    let work = "rm -r old; echo file > old; chmod +x src/a.txt; echo more >> kept.log; echo x > new.log; \
                mkdir -p node_modules/x; echo x > node_modules/x/x.js; ln -s src/a.txt link; git add -A; git commit -qm Second";
    run(&cx, work).await.unwrap();
    desk.person.asked();

    desk.person.will_choose(Choice::Deny);
    assert_eq!((merge(&cx).await, tree(&desk.folder)), (Err(ToolError::Denied), before.clone()));
    let Action::Change { changes } = desk.person.asked().remove(0).action else { panic!() };
    let listed: Vec<_> = changes
        .iter()
        .map(|change| (change.kind, change.path.strip_prefix(&desk.folder).unwrap().to_str().unwrap()))
        .collect();
    use ChangeKind::{Create, Delete, Edit};
    assert_eq!(
        listed,
        [
            (Delete, "old/b.txt"),
            (Edit, "kept.log"),
            (Create, "link"),
            (Create, "new/c.txt"),
            (Create, "old"),
            (Edit, "src/a.txt")
        ]
    );

    merge(&cx).await.unwrap();
    merge(&cx).await.unwrap();
    assert_eq!(desk.person.asked().len(), 1);
    person_runs(&desk, "test -x src/a.txt; grep -q 1 link; test -f old; test ! -e new.log; test ! -e node_modules");
    assert_eq!(cx.files.existing("new/c.txt").await.unwrap(), desk.folder.join("new/c.txt"));
    assert!(desk.undo(&cx).await.unwrap());
    assert_eq!(tree(&desk.folder), before);
}

#[tokio::test]
async fn two_developers_and_the_person_change_one_file_and_all_three_changes_stay() {
    let desk = repository(Mode::Auto).await;
    let (first, second) = (developer(&desk).await, developer(&desk).await);
    edit(&first, "one", "1").await;
    edit(&second, "five", "5").await;
    desk.put("src/a.txt", LINES.replace("three", "3"));
    let finish = async |cx: &Context| {
        merge(cx).await.unwrap();
        cx.files.close().await;
    };
    tokio::join!(finish(&first), finish(&second));
    assert_eq!(desk.text("src/a.txt"), "1\ntwo\n3\nfour\n5\n");
}

#[tokio::test]
async fn a_conflict_waits_changes_nothing_and_is_settled_in_the_same_copy_later() {
    let desk = repository(Mode::Auto).await;
    desk.put("logo.bin", b"\0old");
    let seat = desk.seat(Scope::Change, &[]).await;
    let (worker, grant) = (seat.worker.clone(), seat.grant.clone());
    let mut cx = desk.journal.context(seat);
    open_copy(&mut cx).await.unwrap();
    edit(&cx, "two", "developer").await;
    run(&cx, "echo c > c.txt; printf '\\0developer' > logo.bin").await.unwrap();
    desk.put("src/a.txt", LINES.replace("two", "person"));
    desk.put("logo.bin", b"\0person");
    let before = tree(&desk.folder);
    let Err(ToolError::Pause(Pause::Conflict, message)) = merge(&cx).await else { panic!() };
    assert!(message.contains("src/a.txt") && message.contains("conflicts/logo.bin"), "{message}");
    cx.files.close().await;

    let mut cx = desk.journal.context(desk.seat_of(worker, grant));
    open_copy(&mut cx).await.unwrap();
    assert_fails(merge(&cx).await, "conflict markers");
    assert_eq!(tree(&desk.folder), before);
    edit(&cx, "<<<<<<< your copy\ndeveloper\n=======\nperson\n>>>>>>> the person's folder", "both").await;
    merge(&cx).await.unwrap();
    assert_eq!(
        [desk.text("src/a.txt"), desk.text("c.txt"), desk.text("logo.bin")],
        [&LINES.replace("two", "both"), "c\n", "\0person"]
    );
    assert_eq!(fs::read(cx.dir.join("conflicts/logo.bin")).unwrap(), b"\0developer");
}

#[tokio::test]
async fn a_plain_or_missing_folder_works_too_and_declared_writes_bind_the_merge() {
    let desk = Desk::laid_out(Mode::Auto, "not/yet", "home").await;
    let mut cx = desk.journal.context(desk.seat(Scope::Change, &["site"]).await);
    open_copy(&mut cx).await.unwrap();
    run(&cx, "git init -q; mkdir site; echo hi > site/index.html; echo x > stray.txt").await.unwrap();
    assert_fails(merge(&cx).await, "stray.txt cannot be changed");
    run(&cx, "rm stray.txt").await.unwrap();
    merge(&cx).await.unwrap();
    assert_eq!(tree(&desk.folder).len(), 2);
    assert_eq!(desk.text("site/index.html"), "hi\n");
}

#[tokio::test]
async fn nothing_that_a_command_leaves_in_the_copy_runs_or_reads_outside_at_the_merge() {
    let desk = repository(Mode::Auto).await;
    let (ran, outside) = (desk.root.join("ran"), desk.put("../outside/b.txt", "private"));
    desk.put(".env", "KEY=1");
    let (mut cx, before) = (developer(&desk).await, tree(&desk.folder));
    let traps = format!(
        "git config core.fsmonitor 'touch {0}'; git config filter.x.clean 'touch {0}'; mkdir -p .git/info; \
         echo '* filter=x' > .git/info/attributes; mkfifo src/.gitignore; rm -r old; ln -s {1:?} old",
        ran.display(),
        outside.parent().unwrap()
    );
    run(&cx, &traps).await.unwrap();
    open_copy(&mut cx).await.unwrap();
    assert_fails(call(&cx, "read_file", json!({ "path": "old/b.txt" })).await, "outside");
    assert_fails(merge(&cx).await, "link to somewhere outside");
    run(&cx, "rm old; echo KEY=2 > .env").await.unwrap();
    assert_fails(merge(&cx).await, "would replace a secret");
    assert_eq!(run(&cx, "cat .env").await.unwrap(), "KEY=2");
    assert!(!ran.exists() && tree(&desk.folder) == before);
}

#[tokio::test]
async fn a_later_attempt_finds_what_the_person_has_changed_meanwhile_and_keeps_its_own_work() {
    let desk = repository(Mode::Auto).await;
    let mut cx = developer(&desk).await;
    edit(&cx, "one", "ours").await;
    person_runs(&desk, "echo new > logo.txt; rm old/b.txt; echo six >> src/a.txt; echo KEY=1 > .env");
    open_copy(&mut cx).await.unwrap();
    let seen = run(&cx, "cat logo.txt; head -1 src/a.txt; ls -A old; test -e .env || echo none").await.unwrap();
    assert_eq!(seen, "new\nours\nnone");
    let rewrite = json!({ "path": "logo.txt", "content": "ours" });
    assert_fails(call(&cx, "write_file", rewrite.clone()).await, "has changed since you read it");
    call(&cx, "read_file", json!({ "path": "logo.txt" })).await.unwrap();
    call(&cx, "write_file", rewrite).await.unwrap();
    merge(&cx).await.unwrap();
    assert_eq!(fs::read_to_string(desk.folder.join("src/a.txt")).unwrap(), "ours\ntwo\nthree\nfour\nfive\nsix\n");
    assert!(!desk.folder.join("old/b.txt").exists());
}
