//! The gate: what can be said of a message from the message alone, with no model.

use retinue_ledger::threads::{Arrival, Standing};
use retinue_protocol::{
    Millis,
    channels::{ChannelAccess, Decision},
};

const STOP: [&str; 8] =
    ["stop", "cancel", "abort", "stop it", "stop that", "cancel that", "stop working", "stop working on this"];
const STOP_IN_CHINESE: [&str; 9] = ["停", "停止", "停下", "停下来", "取消", "中止", "别做了", "不用做了", "停止任务"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Herself,
    Bot,
    Person,
    /// Another account than the one that first had this name.
    Namesake,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub arrival: Arrival,
    pub sender: Sender,
    /// What the author says, without quotations or the mention of her.
    pub words: String,
}

/// A name as the allow-list compares it.
pub fn plain_name(name: &str) -> String {
    name.trim().trim_start_matches('@').to_lowercase()
}

pub fn is_allowed(access: &ChannelAccess, author: &str) -> bool {
    !author.is_empty() && access.allow.iter().any(|name| plain_name(name) == plain_name(author))
}

/// Her answer, if these words ask her to stop and say nothing else.
fn stop_reply(words: &str) -> Option<&'static str> {
    let words = words.to_lowercase();
    let bare =
        words.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !["", "please", "now"].contains(word));
    let bare = bare.collect::<Vec<_>>().join(" ");
    if words.contains(['?', '？']) {
        None
    } else if STOP.contains(&bare.as_str()) {
        Some("Stopped.")
    } else {
        STOP_IN_CHINESE.contains(&bare.trim_start_matches('请').trim_end_matches('吧')).then_some("已停止。")
    }
}

/// Whatever was written before `since` is history.
pub fn judge(
    Heard { mut arrival, sender, words }: Heard,
    access: &ChannelAccess,
    since: Millis,
) -> (Arrival, Standing) {
    let standing = match sender {
        Sender::Herself => {
            arrival.text.clear();
            Standing::Dropped(Decision::Own)
        }
        Sender::Bot => Standing::Dropped(Decision::Bot),
        _ if arrival.sent_at < since => Standing::Dropped(Decision::Old),
        Sender::Person if is_allowed(access, &arrival.author) => {
            arrival.addressed |= access.unaddressed;
            stop_reply(&words).map_or(Standing::Allowed, Standing::Stop)
        }
        Sender::Person | Sender::Namesake => Standing::Dropped(Decision::Stranger),
    };
    (arrival, standing)
}
