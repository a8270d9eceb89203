use std::{path::Path, sync::Arc};

use retinue_ledger::{ConversationRecord, Error, Ledger, NewPlan, NewTicket};
use retinue_protocol::{Failure, FailureCode, Mode, Scope};
use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};

async fn open(home: &Path) -> Result<Ledger, Failure> {
    Ok(Ledger::open(home, Arc::new(|| 1)).await?)
}

async fn with_one_ticket(home: &Path) {
    let ledger = open(home).await.unwrap();
    let record = ConversationRecord::new("c".into(), vec!["/folder".into()], Mode::Ask);
    ledger.person().start_conversation(record).await.unwrap();
    let plan = NewPlan { call_key: "k".into(), tickets: vec![NewTicket::new(None, "kept", Scope::Change)] };
    ledger.person().open_plan("c".into(), plan).await.unwrap();
    ledger.close().await;
}

async fn execute(file: &Path, sql: &'static str) -> Result<u64, sqlx::Error> {
    let mut connection = SqliteConnectOptions::new().filename(file).connect().await?;
    let result = sqlx::raw_sql(sql).execute(&mut connection).await;
    connection.close().await?;
    Ok(result?.rows_affected())
}

#[tokio::test]
async fn one_process_holds_the_ledger_until_it_closes_it() {
    let home = tempfile::tempdir().unwrap();
    let first = open(home.path()).await.unwrap();
    assert_eq!(open(home.path()).await.err().unwrap().code, FailureCode::AlreadyRunning);
    first.close().await;
    assert!(open(home.path()).await.is_ok());
}

#[tokio::test]
async fn a_damaged_ledger_is_named_and_left_as_it_is() {
    let home = tempfile::tempdir().unwrap();
    with_one_ticket(home.path()).await;
    let file = home.path().join("ledger.sqlite");
    for start in [0, 4096] {
        let mut bytes = std::fs::read(&file).unwrap();
        let whole = bytes.clone();
        bytes[start..].fill(0x5a);
        std::fs::write(&file, &bytes).unwrap();
        let failure = match open(home.path()).await {
            Err(failure) => failure,
            Ok(ledger) => {
                let failure = ledger.recover().await.unwrap_err().into();
                ledger.close().await;
                failure
            }
        };
        assert_eq!(failure.code, FailureCode::LedgerDamaged, "{failure}");
        assert!(std::fs::read(&file).unwrap() == bytes);
        std::fs::write(&file, whole).unwrap();
    }
}

#[tokio::test]
async fn the_ledger_is_backed_up_before_a_migration_and_a_newer_one_is_refused() {
    let home = tempfile::tempdir().unwrap();
    with_one_ticket(home.path()).await;
    let (file, backup) = (home.path().join("ledger.sqlite"), home.path().join("ledger-backup-00000002.sqlite"));
    execute(&file, "PRAGMA user_version = 2").await.unwrap();
    let ledger = open(home.path()).await.unwrap();
    assert_eq!(ledger.reader().all_tickets().await.unwrap()[0].task, "kept");
    ledger.close().await;
    assert_eq!(execute(&backup, "UPDATE tickets SET status = status").await.unwrap(), 1);

    let from_the_future = "PRAGMA user_version = 4;
        INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (999, '', 1, x'00', 0)";
    execute(&file, from_the_future).await.unwrap();
    assert!(open(home.path()).await.err().unwrap().message.contains("another version"));
}

#[tokio::test]
async fn a_grant_cannot_be_widened_or_restored_even_by_sql() {
    let home = tempfile::tempdir().unwrap();
    with_one_ticket(home.path()).await;
    let file = home.path().join("ledger.sqlite");
    assert!(execute(&file, "UPDATE grants SET body = '{}'").await.is_err());
    execute(&file, "UPDATE grants SET revoked_at = 1").await.unwrap();
    assert!(execute(&file, "UPDATE grants SET revoked_at = NULL").await.is_err());
}

#[tokio::test]
async fn a_commit_that_fails_leaves_nothing_and_the_next_one_works() {
    let home = tempfile::tempdir().unwrap();
    with_one_ticket(home.path()).await;
    let planted = "CREATE TRIGGER planted BEFORE INSERT ON grants BEGIN SELECT RAISE(ABORT, 'planted'); END";
    execute(&home.path().join("ledger.sqlite"), planted).await.unwrap();
    let ledger = open(home.path()).await.unwrap();
    let plan = NewPlan { call_key: "other".into(), tickets: vec![NewTicket::new(None, "lost", Scope::Change)] };
    assert!(matches!(ledger.person().open_plan("c".into(), plan).await, Err(Error::Storage(_))));
    ledger.person().send("c".into(), "Hello".into(), Vec::new()).await.unwrap();
    assert_eq!(ledger.reader().all_tickets().await.unwrap().len(), 1, "a ticket is never stored without its grant");
    assert_eq!(ledger.reader().lines(&"c".into(), None, 10).await.unwrap().len(), 2);
}
