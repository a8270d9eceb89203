//! All shared state, in SQLite, behind one writer.
//!
//! Each party writes through a handle that has its own operations and no others: [`Person`], [`Assistant`] and
//! [`Worker`]. Operations run one after another, so in a race the first commit wins.
//!
//! Invariant: the ledger knows nothing of models, files or windows, and is told the time.

mod allowances;
mod assistant;
mod calls;
mod conversation;
mod error;
mod flush;
pub mod journal;
mod lifecycle;
mod notice;
mod open;
mod person;
pub mod personal;
mod plan;
mod reader;
mod recovery;
pub mod threads;
mod ticket;
mod transcript;
mod tx;
mod worker;
mod writer;

use std::sync::Arc;

pub use assistant::{Assistant, AssistantStep, Spoken};
pub use calls::{CallRecord, Day, Exchange};
pub use conversation::{ConversationRecord, Limits, Turn};
pub use error::{Error, Result};
pub use notice::{Notice, NoticeBody};
pub use person::Person;
pub use plan::{NewPlan, NewTicket, Plan};
pub use reader::Reader;
pub use recovery::{STALE_AFTER_MS, Unfinished};
use retinue_protocol::{ConversationId, Millis, chat::Line, metering::Spend};
pub use ticket::{Budget, Ending, Job, MAX_ROUNDS, Mail, Report, Sender, Ticket};
pub use transcript::{Appended, Loaded};
pub use worker::{Taken, Worker, WorkerStep};
pub use writer::{Ledger, Pending};

pub type Clock = Arc<dyn Fn() -> Millis + Send + Sync>;

/// A committed fact, as the ledger's observer hears of it.
#[derive(Clone, Debug)]
pub enum Change {
    Ticket {
        ticket: Arc<Ticket>,
        new_status: bool,
    },
    Line(Line),
    Conversation(Arc<ConversationRecord>),
    Deleted(ConversationId),
    Topic(retinue_protocol::Topic),
    /// A notice that calls for a turn. `message` is its line if it is a message, which she never keeps waiting.
    Wake {
        conversation: ConversationId,
        message: Option<i64>,
    },
    Spend {
        conversation: ConversationId,
        total: Spend,
        today: Spend,
    },
}
