//! The shared database. Claims, priorities, delays, heartbeats and the return of a dead worker's items are apalis's.
//! Three small tables of our own say which batches run, and carry outcomes and notes.

use std::{path::Path, str::FromStr, time::Duration};

use apalis_core::{
    backend::{TaskResult, WorkerFilter},
    task::{Task, builder::TaskBuilder, status::Status},
    worker::context::WorkerContext,
};
use apalis_postgres::{PostgresStorage, queries as postgres};
use apalis_sqlite::{SqliteStorage, queries as sqlite};
use retinue_protocol::Failure;
use sqlx::{
    ConnectOptions, PgPool, SqlitePool,
    postgres::{PgConnectOptions, PgPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{Item, Outcome, Terms};

pub(crate) const HEARTBEAT: Duration = Duration::from_secs(1);
/// A worker that has been silent this long is taken for dead.
const DEAD_AFTER_SECONDS: u32 = 6;
const PATIENCE: Duration = Duration::from_secs(10);
const OUTCOMES_AT_ONCE: i64 = 64;
const MOST_NOTES: i64 = 40;

const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS retinue_batches (batch TEXT PRIMARY KEY, round TEXT, terms TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS retinue_outcomes (id BIGINT PRIMARY KEY, batch TEXT NOT NULL, body TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS retinue_notes (at BIGINT NOT NULL, batch TEXT NOT NULL, note TEXT NOT NULL);";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error(transparent)]
    Sqlite(#[from] apalis_sqlite::Error),
    #[error(transparent)]
    Postgres(#[from] apalis_postgres::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::refused(format!("The batch queue cannot be used: {error}"))
    }
}

#[derive(Clone)]
pub enum Queue {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// Runs the same code on either database.
macro_rules! on_either {
    ($queue:expr, |$pool:ident| $body:expr) => {
        match $queue {
            Queue::Sqlite($pool) => $body,
            Queue::Postgres($pool) => $body,
        }
    };
}

/// One run of a batch, from its start or Continue to its end or pause. It is a queue of its own to apalis.
#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub batch: String,
    pub id: String,
    pub terms: Terms,
}

/// An item on its way into the queue.
pub struct Posting {
    pub item: Item,
    pub priority: usize,
    pub delay: Duration,
}

pub(crate) type Claim = Task<Vec<u8>>;

impl Queue {
    pub async fn in_file(path: &Path) -> Result<Self> {
        Self::sqlite(SqliteConnectOptions::new().filename(path)).await
    }

    /// `postgres://…`, `sqlite://…` or the path of a SQLite file.
    pub async fn at(address: &str, password: Option<&str>) -> Result<Self> {
        match address.split_once(':') {
            Some(("postgres" | "postgresql", _)) => {
                let options = PgConnectOptions::from_str(address)?.disable_statement_logging();
                Self::postgres(password.into_iter().fold(options, PgConnectOptions::password)).await
            }
            Some(("sqlite", _)) => Self::sqlite(SqliteConnectOptions::from_str(address)?).await,
            _ if address.contains("://") => {
                Err(sqlx::Error::Configuration("use a postgres:// or sqlite:// address".into()).into())
            }
            _ => Self::in_file(Path::new(address)).await,
        }
    }

    async fn sqlite(options: SqliteConnectOptions) -> Result<Self> {
        // An outcome lost in a power cut only means that its item runs again.
        let options = options
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Normal)
            .pragma("secure_delete", "ON")
            .busy_timeout(PATIENCE)
            .disable_statement_logging();
        // One connection: SQLite has one writer anyway, and waiting in the pool is quicker than its busy handler.
        let pool = SqlitePoolOptions::new().max_connections(1).test_before_acquire(false).connect_lazy_with(options);
        set_up(|| async {
            SqliteStorage::migrations().run_direct(None, &mut *pool.acquire().await?, false).await?;
            sqlx::raw_sql(TABLES).execute(&pool).await.map(drop)
        })
        .await?;
        Ok(Self::Sqlite(pool))
    }

    async fn postgres(options: PgConnectOptions) -> Result<Self> {
        let pool = PgPoolOptions::new().max_connections(4).acquire_timeout(PATIENCE).connect_with(options).await?;
        set_up(|| async {
            PostgresStorage::migrations().run_direct(None, &mut *pool.acquire().await?, false).await?;
            sqlx::raw_sql(TABLES).execute(&pool).await.map(drop)
        })
        .await?;
        Ok(Self::Postgres(pool))
    }

    pub async fn close(&self) {
        on_either!(self, |pool| pool.close().await);
    }

    /// Starts a round, in place of any that a process which died left running. Its outcomes stay.
    pub async fn start_round(&self, batch: &str, terms: Terms) -> Result<Round> {
        self.stop_round(batch).await?;
        let round = Round { batch: batch.to_owned(), id: format!("{batch}.{:x}", fastrand::u64(..)), terms };
        let upsert =
            "INSERT INTO retinue_batches VALUES ($1, $2, $3) ON CONFLICT (batch) DO UPDATE SET round = $2, terms = $3";
        let terms = serde_json::to_string(&round.terms)?;
        on_either!(self, |pool| sqlx::query(upsert)
            .bind(batch)
            .bind(&round.id)
            .bind(terms)
            .execute(pool)
            .await
            .map(drop))?;
        Ok(round)
    }

    /// Withdraws a batch's items, and so tells every worker to drop them. Returns how many workers took part.
    pub async fn stop_round(&self, batch: &str) -> Result<u64> {
        let [jobs, workers] = match self {
            Self::Sqlite(_) => [
                "DELETE FROM Jobs WHERE job_type IN (SELECT round FROM retinue_batches WHERE batch = $1)",
                "DELETE FROM Workers WHERE worker_type IN (SELECT round FROM retinue_batches WHERE batch = $1)",
            ],
            Self::Postgres(_) => [
                "DELETE FROM apalis.jobs WHERE job_type IN (SELECT round FROM retinue_batches WHERE batch = $1)",
                "DELETE FROM apalis.workers WHERE worker_type IN (SELECT round FROM retinue_batches WHERE batch = $1)",
            ],
        };
        on_either!(self, |pool| {
            let mut tx = pool.begin().await?;
            sqlx::query(jobs).bind(batch).execute(&mut *tx).await?;
            let workers = sqlx::query(workers).bind(batch).execute(&mut *tx).await?.rows_affected();
            sqlx::query("UPDATE retinue_batches SET round = NULL WHERE batch = $1")
                .bind(batch)
                .execute(&mut *tx)
                .await?;
            tx.commit().await?;
            Ok(workers)
        })
    }

    /// Leaves nothing of a stopped batch in the database.
    pub async fn forget(&self, batch: &str) -> Result<()> {
        for delete in [
            "DELETE FROM retinue_batches WHERE batch = $1",
            "DELETE FROM retinue_outcomes WHERE batch = $1",
            "DELETE FROM retinue_notes WHERE batch = $1",
        ] {
            on_either!(self, |pool| sqlx::query(delete).bind(batch).execute(pool).await.map(drop))?;
        }
        Ok(())
    }

    pub async fn post(&self, round: &Round, postings: &[Posting]) -> Result<()> {
        let mut tasks = Vec::new();
        for Posting { item, priority, delay } in postings {
            let task = TaskBuilder::new(serde_json::to_vec(item)?).priority(*priority);
            // A time long past keeps equals in their order, whatever the machines' clocks say.
            tasks.push(
                if delay.is_zero() { task.run_at_timestamp(item.number as u64 + 1) } else { task.run_after(*delay) }
                    .build(),
            );
        }
        match self {
            Self::Sqlite(pool) => {
                let mut tx = pool.begin().await?;
                sqlite::push_tasks(&mut *tx, &round.id, &tasks).await?;
                Ok(tx.commit().await?)
            }
            Self::Postgres(pool) => Ok(postgres::push_tasks(&mut *pool.acquire().await?, &round.id, tasks).await?),
        }
    }

    /// Some of the outcomes that wait, each with the id to `settle` it by.
    pub async fn outcomes(&self, batch: &str) -> Result<Vec<(i64, Option<Outcome>)>> {
        let select = "SELECT id, body FROM retinue_outcomes WHERE batch = $1 LIMIT $2";
        let rows: Vec<(i64, String)> =
            on_either!(self, |pool| sqlx::query_as(select).bind(batch).bind(OUTCOMES_AT_ONCE).fetch_all(pool).await)?;
        Ok(rows.into_iter().map(|(id, body)| (id, serde_json::from_str(&body).ok())).collect())
    }

    /// Removes outcomes that have been applied, and the finished jobs that hold their inputs.
    pub async fn settle(&self, round: &Round, outcomes: &[i64]) -> Result<()> {
        let finished = match self {
            Self::Sqlite(_) => "DELETE FROM Jobs WHERE job_type = $1 AND status = 'Done'",
            Self::Postgres(_) => "DELETE FROM apalis.jobs WHERE job_type = $1 AND status = 'Done'",
        };
        on_either!(self, |pool| {
            let mut delete = sqlx::QueryBuilder::new("DELETE FROM retinue_outcomes WHERE id IN (NULL");
            outcomes.iter().for_each(|id| _ = delete.push(", ").push_bind(id));
            delete.push(")").build().persistent(false).execute(pool).await?;
            sqlx::query(finished).bind(&round.id).execute(pool).await?;
        });
        Ok(())
    }

    pub(crate) async fn rounds(&self) -> Result<Vec<Round>> {
        let select = "SELECT batch, round, terms FROM retinue_batches WHERE round IS NOT NULL";
        let rows: Vec<(String, String, String)> =
            on_either!(self, |pool| sqlx::query_as(select).fetch_all(pool).await)?;
        // Terms that cannot be read are another version's, and are left to its workers.
        let read = |(batch, id, terms): (String, String, String)| {
            Some(Round { batch, id, terms: serde_json::from_str(&terms).ok()? })
        };
        Ok(rows.into_iter().filter_map(read).collect())
    }

    pub(crate) async fn join(&self, round: &Round) -> Result<WorkerContext> {
        let worker = WorkerContext::new(&format!("{:032x}", fastrand::u128(..)));
        match self {
            Self::Sqlite(pool) => sqlite::register_worker(pool, &sqlite_config(round), &worker, "retinue").await?,
            Self::Postgres(pool) => {
                let connection = &mut *pool.acquire().await?;
                postgres::register_worker(connection, &round.id, &worker, &Default::default(), "retinue").await?;
                postgres::keep_alive(connection, &round.id, &worker).await?;
            }
        }
        Ok(worker)
    }

    /// Says that this worker lives, and returns the items of those that do not to the queue.
    pub(crate) async fn beat(&self, round: &Round, worker: &WorkerContext) -> Result<()> {
        match self {
            Self::Sqlite(pool) => {
                sqlite::keep_alive(pool, &sqlite_config(round), worker).await?;
                sqlite::reenqueue_orphaned(pool, DEAD_AFTER_SECONDS.into(), &round.id, &WorkerFilter::None).await?;
            }
            Self::Postgres(pool) => {
                let connection = &mut *pool.acquire().await?;
                postgres::keep_alive(connection, &round.id, worker).await?;
                postgres::reenqueue_orphaned(connection, &round.id, DEAD_AFTER_SECONDS.into()).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn claim(&self, round: &Round, worker: &WorkerContext, most: usize) -> Result<Vec<Claim>> {
        Ok(match self {
            Self::Sqlite(pool) => sqlite::fetch_next(pool, &sqlite_config(round).batch_size(most), worker).await?,
            Self::Postgres(pool) => {
                let config = apalis_postgres::Config::default().queue(&round.id).batch_size(most);
                postgres::fetch_next(&mut *pool.acquire().await?, &config, worker).await?
            }
        })
    }

    /// Hands in an outcome and ends its job, both or neither. Doing it again under the same `id` adds nothing.
    pub(crate) async fn hand_in(
        &self,
        round: &Round,
        worker: &WorkerContext,
        claim: &Claim,
        id: i64,
        outcome: &Outcome,
    ) -> Result<()> {
        let insert = "INSERT INTO retinue_outcomes SELECT $1, batch, $3 FROM retinue_batches WHERE batch = $2 ON CONFLICT DO NOTHING";
        let body = serde_json::to_string(outcome)?;
        let ended = claim.task_id().filter(|_| outcome.verdict != crate::Verdict::Dropped).map(|task_id| TaskResult {
            task_id: task_id.clone(),
            attempt: claim.attempt() + 1,
            status: Status::Done,
            result: Ok(serde_json::Value::Null),
        });
        let ended: Vec<_> = ended.iter().collect();
        match self {
            Self::Sqlite(pool) => {
                let mut tx = pool.begin().await?;
                sqlx::query(insert).bind(id).bind(&round.batch).bind(body).execute(&mut *tx).await?;
                sqlite::ack_tasks(&mut *tx, &ended, worker.name()).await?;
                Ok(tx.commit().await?)
            }
            Self::Postgres(pool) => {
                let mut tx = pool.begin().await?;
                sqlx::query(insert).bind(id).bind(&round.batch).bind(body).execute(&mut *tx).await?;
                postgres::handle_results(&mut *tx, &ended, worker.name()).await?;
                Ok(tx.commit().await?)
            }
        }
    }

    pub async fn add_note(&self, batch: &str, at: i64, note: &str) -> Result<()> {
        let insert = "INSERT INTO retinue_notes SELECT $1, batch, $3 FROM retinue_batches WHERE batch = $2";
        Ok(on_either!(self, |pool| sqlx::query(insert).bind(at).bind(batch).bind(note).execute(pool).await.map(drop))?)
    }

    /// The earliest notes, since later items were written to agree with those.
    pub async fn notes(&self, batch: &str) -> Result<Vec<String>> {
        let select = "SELECT note FROM retinue_notes WHERE batch = $1 GROUP BY note ORDER BY min(at) LIMIT $2";
        Ok(on_either!(self, |pool| sqlx::query_scalar(select).bind(batch).bind(MOST_NOTES).fetch_all(pool).await)?)
    }
}

fn sqlite_config(round: &Round) -> apalis_sqlite::Config {
    apalis_sqlite::Config::default().queue(&round.id).heartbeat_interval(HEARTBEAT)
}

/// Processes that start together race to make the tables. Those that lose find them made when they look again.
async fn set_up<F: Future<Output = sqlx::Result<()>>>(attempt: impl Fn() -> F) -> sqlx::Result<()> {
    for _ in 0..10 {
        if attempt().await.is_ok() {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(50..300))).await;
    }
    attempt().await
}
