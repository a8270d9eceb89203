use retinue_protocol::{
    Mode, Scope,
    files::ChangeKind,
    prompts::{Action, Caution, Choice, Outcome},
};
use retinue_tools::{Context, Need, ToolError, Verdict, sensitive, verdict};
use serde_json::json;

use crate::desk::{Desk, assert_fails, call};

async fn write(cx: &Context, path: &str) -> Result<String, ToolError> {
    call(cx, "write_file", json!({ "path": path, "content": format!("{}\n", fastrand::u64(..)) })).await
}

#[test]
fn the_mode_table_is_as_documented() {
    use Verdict::{Allowed, AlwaysAsk, Ask, Refused};
    let row = |scope, need, cautions: &[Caution]| {
        [Mode::ReadOnly, Mode::Ask, Mode::Edits, Mode::Auto].map(|mode| verdict(mode, scope, need, cautions))
    };
    let (offline, online) = (Need::Command { network: false }, Need::Command { network: true });
    assert_eq!(row(Scope::Change, Need::Change, &[]), [Refused, Ask, Allowed, Allowed]);
    assert_eq!(row(Scope::Change, offline, &[]), [Refused, Ask, Ask, Allowed]);
    assert_eq!(row(Scope::Change, Need::Tool, &[Caution::CannotUndo]), [Refused, Ask, Ask, Allowed]);
    assert_eq!(row(Scope::Advise, Need::Change, &[]), [Refused; 4]);
    assert_eq!(row(Scope::Advise, Need::Tool, &[]), [Refused, Ask, Ask, Ask]);
    for (need, cautions) in [(online, &[][..]), (offline, &[Caution::NoSandbox]), (Need::Change, &[Caution::Secret])] {
        assert_eq!(row(Scope::Change, need, cautions), [Refused, AlwaysAsk, AlwaysAsk, AlwaysAsk]);
    }
}

#[tokio::test]
async fn a_prompt_shows_the_diff_and_its_three_bad_outcomes_differ() {
    let desk = Desk::new(Mode::Ask).await;
    desk.put("a.md", "one\n");
    let cx = desk.writer().await;
    let edit = async || call(&cx, "edit_file", json!({ "path": "a.md", "old": "one", "new": "two" })).await;
    for (outcome, error) in [
        (Outcome::Answered(Choice::Deny), ToolError::Denied),
        (Outcome::Unanswered, ToolError::Unanswered),
        (Outcome::Cancelled, ToolError::Cancelled),
    ] {
        desk.person.will(outcome);
        assert_eq!(edit().await, Err(error));
        assert_eq!(desk.text("a.md"), "one\n");
    }
    edit().await.unwrap();
    let asked = desk.person.asked();
    let Action::Change { changes } = &asked[3].action else { panic!("{asked:?}") };
    assert_eq!((changes[0].kind, &changes[0].path), (ChangeKind::Edit, &desk.folder.join("a.md")));
    assert_eq!(changes[0].diff.as_deref(), Some("--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-one\n+two\n"));
}

#[tokio::test]
async fn a_lasting_choice_covers_one_kind_of_action_until_it_is_revoked() {
    let desk = Desk::new(Mode::Ask).await;
    let (first, second) = (desk.writer().await, desk.writer().await);
    let asks = async |cx: &Context, path: &str| {
        write(cx, path).await.unwrap();
        !desk.person.asked().is_empty()
    };
    desk.person.will_choose(Choice::Ticket);
    assert!(asks(&first, "a.md").await);
    assert!(!asks(&first, "deep/b.md").await);
    assert!(asks(&first, "a.md").await, "creating does not cover editing");
    desk.person.will_choose(Choice::Always);
    assert!(asks(&second, "c.md").await, "the choice was for the first ticket");
    assert!(!asks(&desk.writer().await, "d.md").await);

    let allowances = desk.journal.allowances().await.unwrap();
    let listed: Vec<_> =
        allowances.iter().map(|each| (each.ticket.clone(), &each.folder, each.kind.as_str())).collect();
    assert_eq!(listed, [(None, &desk.folder, "create"), (first.ticket.clone(), &desk.folder, "create")]);
    desk.journal.revoke(allowances[0].id).await.unwrap();
    assert!(asks(&second, "e.md").await);
    desk.ledger.person().delete_conversation(desk.conversation.clone()).await.unwrap();
    assert_eq!(desk.journal.allowances().await.unwrap(), []);
}

#[tokio::test]
async fn the_plans_one_answer_covers_new_files_and_nothing_else() {
    let desk = Desk::new(Mode::Ask).await;
    let answered = async |answer| {
        let mut seat = desk.seat(Scope::Change, &["out"]).await;
        seat.new_files = Some(answer);
        desk.journal.context(seat)
    };
    assert_eq!(write(&answered(false).await, "out/a.md").await, Err(ToolError::Denied));
    let cx = answered(true).await;
    write(&cx, "out/a.md").await.unwrap();
    assert!(desk.person.asked().is_empty());
    write(&cx, "out/.env").await.unwrap();
    desk.put("out/theirs.md", "theirs");
    write(&cx, "out/theirs.md").await.unwrap();
    assert_eq!(desk.person.asked().len(), 2);
}

#[tokio::test]
async fn the_mode_can_only_tighten_and_binds_an_open_prompt_too() {
    let desk = Desk::new(Mode::Ask).await;
    let cx = desk.writer().await;
    *desk.person.mode.lock() = Mode::Auto;
    let person = desk.person.clone();
    desk.person.meanwhile(move || *person.mode.lock() = Mode::ReadOnly);
    assert_fails(write(&cx, "a.md").await, "read-only");
    assert_fails(write(&cx, "a.md").await, "read-only");
    assert_eq!(desk.person.asked().len(), 1);
    assert!(!desk.has("a.md"));
}

#[tokio::test]
async fn secrets_and_files_that_run_by_themselves_ask_in_auto_mode_with_no_lasting_choice() {
    let desk = Desk::new(Mode::Auto).await;
    desk.put(".env", "TOKEN=hunter2");
    let cx = desk.writer().await;
    let found = call(&cx, "search_files", json!({ "pattern": "hunter" })).await.unwrap();
    assert_eq!(found, "No match in 0 text files.\n[Not searched: 1 secret file.]");
    for (tool, arguments, caution) in [
        ("read_file", json!({ "path": ".env" }), Caution::Secret),
        ("edit_file", json!({ "path": ".env", "old": "TOKEN=a", "new": "" }), Caution::Secret),
        ("move_files", json!({ "moves": [{ "from": ".env", "to": "plain.txt" }] }), Caution::Secret),
        ("write_file", json!({ "path": ".git/hooks/pre-commit", "content": "x" }), Caution::RunsByItself),
    ] {
        desk.person.will_choose(Choice::Deny);
        assert_eq!(call(&cx, tool, arguments).await, Err(ToolError::Denied));
        let asked = desk.person.asked();
        assert_eq!((asked.len(), &asked[0].cautions, asked[0].lasting), (1, &vec![caution], false));
    }
    desk.person.will_choose(Choice::Always);
    assert_eq!(call(&cx, "read_file", json!({ "path": ".env" })).await.unwrap(), "TOKEN=hunter2");
    assert_eq!(desk.journal.allowances().await.unwrap(), []);
}

#[test]
fn secrets_are_known_by_name_in_any_case() {
    for path in ["a/.ENV", ".env.local", "prod.env", "server.PEM", ".ssh/config", "a/.git/config", ".aws/credentials"] {
        assert!(sensitive::is_secret(path.as_ref()), "{path}");
    }
    for path in [".env.example", "environment.md", "keys.md", "id_rsa.pub", "git/config", "pem/notes.txt"] {
        assert!(!sensitive::is_secret(path.as_ref()), "{path}");
    }
}
