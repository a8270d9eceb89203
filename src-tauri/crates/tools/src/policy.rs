//! The mode table. Nothing else decides whether an action is refused, asked about or allowed.

use retinue_protocol::{Mode, Scope, prompts::Caution};

/// What kind of action a tool is about to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A change in the person's folders.
    Change,
    Command {
        network: bool,
    },
    /// An MCP tool that is not known to be read-only.
    Tool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refused,
    /// Asks, unless a lasting choice covers it.
    Ask,
    /// Asks whatever was chosen before, and offers no lasting choice.
    AlwaysAsk,
    Allowed,
}

pub fn verdict(mode: Mode, scope: Scope, need: Need, cautions: &[Caution]) -> Verdict {
    match (need, mode) {
        (_, Mode::ReadOnly) => Verdict::Refused,
        (Need::Change, _) if scope == Scope::Advise => Verdict::Refused,
        (Need::Tool, Mode::Auto) if scope != Scope::Advise => Verdict::Allowed,
        (Need::Tool, _) => Verdict::Ask,
        (Need::Command { network: true }, _) => Verdict::AlwaysAsk,
        _ if !cautions.is_empty() => Verdict::AlwaysAsk,
        (Need::Change, Mode::Edits) | (_, Mode::Auto) => Verdict::Allowed,
        _ => Verdict::Ask,
    }
}
