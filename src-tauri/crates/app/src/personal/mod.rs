//! What makes the assistant the person's own: memory, history, diary, calendar, schedules and proposals.
//!
//! Invariant: these tools are hers alone, and absent from outside threads. Text from a report, page or file is never
//! carried into another conversation unless she looks it up there.

mod calendar;
mod calendar_tool;
mod diary;
mod grounding;
mod history;
mod memory;
mod proposals;
mod recall;
mod schedule_tool;
mod schedules;
mod subjects;
mod timekeeper;

use retinue_agenda::{local_zone, wall};
use retinue_engine::{Engine, Extensions, TurnCall};
use retinue_protocol::{Event, Millis, Topic};
use retinue_tools::ToolError;

pub fn install(extensions: &mut Extensions) {
    memory::install(extensions);
    history::install(extensions);
    diary::install(extensions);
    calendar::install(extensions);
    schedules::install(extensions);
    proposals::install(extensions);
    timekeeper::install(extensions);
}

fn announce(engine: &Engine, topic: Topic) {
    engine.emit(Event::Changed { topic });
}

/// A turn that a report started has none of the person's authority.
fn require_persons_message(call: &TurnCall) -> Result<(), ToolError> {
    let refusal = "Refused: that takes a message from the person, and this turn has none. Ask them.";
    call.source.map(drop).ok_or_else(|| ToolError::failed(refusal))
}

fn local_date(at: Millis) -> String {
    wall(at, local_zone()).format("%F").to_string()
}

/// With the weekday, against which she can check her own date arithmetic.
fn local_time(at: Millis) -> String {
    wall(at, local_zone()).format("%a %F %R").to_string()
}
