use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Why something failed, sorted by what the person can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FailureCode {
    /// The request was malformed, or is not possible in this state.
    Refused,
    NoModel,
    BadKey,
    OutOfCredit,
    Offline,
    /// The provider was still overloaded or throttling after every retry.
    Busy,
    ContextOverflow,
    Stalled,
    CutOff,
    /// The provider rejected the request for another reason.
    Provider,
    /// Today's budget is used up.
    Budget,
    NoKeyring,
    DiskFull,
    LedgerDamaged,
    AlreadyRunning,
    Internal,
}

/// An error for the person: what happened and what to do next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub code: FailureCode,
    pub message: String,
}

impl Failure {
    pub fn new(code: FailureCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn refused(message: impl ToString) -> Self {
        Self::new(FailureCode::Refused, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(FailureCode::Internal, message)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => {
                Self::new(FailureCode::DiskFull, "The disk is full. Free some space, then try again.")
            }
            _ => Self::internal(error),
        }
    }
}
