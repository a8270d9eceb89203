use retinue_protocol::{Failure, FailureCode};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The operation is not possible in this state. It fails alone.
    #[error("{0}")]
    Refused(String),
    /// The attempt has ended or its grant was revoked. It fails alone.
    #[error("This task has been stopped.")]
    Revoked,
    /// The database failed. Every operation of the same commit is rolled back and gets this error.
    #[error("{0}")]
    Storage(Failure),
}

impl Error {
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Storage(Failure::new(
            FailureCode::LedgerDamaged,
            format!(
                "Retinue's records (ledger.sqlite) are damaged: {cause}. They have been left as they are. \
                 Restore the file from a backup, or move it aside to start afresh."
            ),
        ))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Storage(failure) => failure,
            refusal => Self::refused(refusal),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        const IO_ERROR: i32 = 10;
        const CORRUPT: i32 = 11;
        const FULL: i32 = 13;
        const NOT_A_DATABASE: i32 = 26;
        let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
        match code.map(|extended| extended & 0xff) {
            Some(FULL) => std::io::Error::from(std::io::ErrorKind::StorageFull).into(),
            Some(IO_ERROR) => Self::Storage(Failure::new(
                FailureCode::DiskFull,
                "Retinue could not save to the disk, which may be full. Free some space, then try again.",
            )),
            Some(CORRUPT | NOT_A_DATABASE) => Self::damaged(error),
            _ => Self::Storage(Failure::internal(format!("Retinue could not use its records: {error}"))),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Storage(error.into())
    }
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Storage(Failure::internal(error)))
}

pub(crate) fn from_json<T: serde::de::DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(Error::damaged)
}
