//! Changes that the assistant proposes to Retinue itself, and the record from which they are reverted.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProposalKind {
    Skill,
    Role,
    Persona,
    /// Allow-lists are settings too.
    Setting,
    /// She changed or deleted a calendar event when asked to. That needs no confirmation, but can be reverted.
    Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProposalState {
    /// Not answered yet.
    Open,
    Applied,
    Declined,
    Reverted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Proposal {
    pub proposal: i64,
    pub kind: ProposalKind,
    /// A skill's name, a member's id, a setting's dotted path or an event's title.
    pub name: String,
    /// Her own words.
    pub reason: String,
    /// A unified diff, made by Retinue.
    pub diff: String,
    pub state: ProposalState,
    pub at: Millis,
}

commands! {
    /// The newest 200.
    "proposals" ListProposals {} -> Vec<Proposal>;
    /// Applies, declines or reverts. It is refused if its subject has changed in between.
    "decide_proposal" DecideProposal { proposal: i64, state: ProposalState } -> ();
}
