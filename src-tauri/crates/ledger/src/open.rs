//! The process lock, the connection's settings, and migrations.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
};

use retinue_protocol::{Failure, FailureCode};
use sqlx::{
    AssertSqlSafe, ConnectOptions, SqliteConnection,
    migrate::{MigrateError, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

use crate::{Error, Result};

static MIGRATOR: Migrator = sqlx::migrate!();

pub(crate) fn database_path(home: &Path) -> PathBuf {
    home.join("ledger.sqlite")
}

pub(crate) fn options(home: &Path) -> SqliteConnectOptions {
    // In KiB. The system caches the file too, and gives that memory up when it is needed.
    let cache_size = "-512";
    SqliteConnectOptions::new()
        .filename(database_path(home))
        .pragma("cache_size", cache_size)
        .disable_statement_logging()
}

/// The OS releases this lock when the process dies, so it is never stale.
pub(crate) fn lock(home: &Path) -> Result<File> {
    let mut folder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    let file = folder
        .recursive(true)
        .create(home)
        .and_then(|()| File::create(home.join("ledger.lock")))
        .map_err(|error| std::io::Error::new(error.kind(), format!("Cannot use {}: {error}", home.display())))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Storage(Failure::new(
            FailureCode::AlreadyRunning,
            format!("Retinue is already running on {}. Close it, or wait until it has finished.", home.display()),
        ))),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

pub(crate) async fn connect(home: &Path) -> Result<SqliteConnection> {
    let mut connection = options(home)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        // On macOS a plain fsync leaves data in the drive's cache.
        .pragma("fullfsync", "ON")
        .pragma("secure_delete", "ON")
        .connect()
        .await?;
    migrate(&mut connection, home).await?;
    Ok(connection)
}

/// Stands for this build's migrations, so that an ordinary start needs one query to know that it has them all.
fn fingerprint() -> i32 {
    let bytes = MIGRATOR.iter().flat_map(|migration| migration.checksum.iter());
    bytes.fold(0i32, |hash, byte| hash.wrapping_mul(31).wrapping_add(i32::from(*byte))) | 1
}

async fn migrate(connection: &mut SqliteConnection, home: &Path) -> Result<()> {
    let found: i32 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&mut *connection).await?;
    if found == fingerprint() {
        return Ok(());
    }
    if found != 0 {
        back_up(connection, &home.join(format!("ledger-backup-{found:08x}.sqlite"))).await?;
    }
    MIGRATOR.run_direct(None, &mut *connection, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => Error::from(error),
        _ => Error::Storage(Failure::new(
            FailureCode::LedgerDamaged,
            format!("These records were written by another version of Retinue ({error}). Install the newest version."),
        )),
    })?;
    sqlx::query(AssertSqlSafe(format!("PRAGMA user_version = {}", fingerprint()))).execute(connection).await?;
    Ok(())
}

async fn back_up(connection: &mut SqliteConnection, backup: &Path) -> Result<()> {
    // A backup from an upgrade that was cut short is older than any half-done migration, so it stays.
    if backup.exists() {
        return Ok(());
    }
    let partial = backup.with_extension("partial");
    File::create(&partial)?;
    sqlx::query("VACUUM INTO ?").bind(partial.to_string_lossy()).execute(connection).await?;
    File::options().write(true).open(&partial)?.sync_all()?;
    Ok(std::fs::rename(partial, backup)?)
}
