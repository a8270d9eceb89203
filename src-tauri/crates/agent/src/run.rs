use std::time::Duration;

use retinue_protocol::{
    FailureCode,
    message::{Entry, Finish, ToolCall, ToolResult},
    tickets::Pause,
};
use retinue_tools::Effect;

use crate::{Act, Halt, Seat, Transcript, compact};

const MOST_REPEATS: u32 = 3;
/// A read that is over by then shares one commit with the reply that asked for it.
const QUICK_READ: Duration = Duration::from_millis(25);

const CUT_OFF: &str = "Not run: your reply hit the length limit, so this call may be incomplete. \
                       Make it again in smaller parts.";
pub const UNKNOWN_OUTCOME: &str = "Retinue was interrupted while this call ran, so it is unknown whether it took effect. \
                               It has not been run again. Check its effect before you repeat it.";

/// How the loop ended. The caller closes the transcript and commits what is unsaved.
pub enum Outcome<E> {
    /// The model replied with no call.
    Spoke {
        text: String,
        finish: Finish,
    },
    Ended(E),
}

pub async fn run<S: Seat>(seat: &S, transcript: &mut Transcript) -> Result<Outcome<S::End>, Halt> {
    loop {
        let Some(reply) = &transcript.reply else {
            think(seat, transcript).await?;
            continue;
        };
        if let Some(text) = &reply.spoken {
            return Ok(Outcome::Spoke { text: text.clone(), finish: reply.finish });
        }
        let Some((index, call)) = reply.open.iter().min_by_key(|(_, call)| seat.goes_last(call)).cloned() else {
            think(seat, transcript).await?;
            continue;
        };
        let act = if reply.finish == Finish::Length {
            Act::Error(CUT_OFF.to_owned())
        } else if reply.started.as_ref() == Some(&call.id) {
            Act::Error(UNKNOWN_OUTCOME.to_owned())
        } else {
            let key = format!("{}.{index}", reply.position);
            act(seat, transcript, &call, key).await?
        };
        let (text, is_error) = match act {
            Act::Result(text) => (text, false),
            Act::Error(text) => (text, true),
            Act::End(end) => return Ok(Outcome::Ended(end)),
        };
        transcript.push(Entry::Result(ToolResult { call: call.id, text, is_error }));
    }
}

async fn act<S: Seat>(
    seat: &S,
    transcript: &mut Transcript,
    call: &ToolCall,
    key: String,
) -> Result<Act<S::End>, Halt> {
    let effect = seat.effect(call);
    let mut acting = seat.act(call, key);
    match effect {
        Effect::Reads => {
            if let Ok(act) = tokio::time::timeout(QUICK_READ, &mut acting).await {
                return act;
            }
        }
        Effect::Journaled => {}
        Effect::Outside => transcript.push(Entry::Started { call: call.id.clone() }),
    }
    seat.save(transcript).await?;
    acting.await
}

async fn think<S: Seat>(seat: &S, transcript: &mut Transcript) -> Result<(), Halt> {
    if let Some(message) = seat.mail(transcript).await? {
        transcript.push(Entry::Input { message });
    }
    if transcript.repeats.1 >= MOST_REPEATS {
        return Err(Halt::Pause(Pause::Loop, "It made the same call three times, with the same result.".into()));
    }
    if transcript.turns >= seat.most_turns() {
        return Err(Halt::Pause(Pause::Turns, format!("It has taken {} steps without finishing.", transcript.turns)));
    }
    let mut room = compact::room(seat.model());
    let mut overflowed = false;
    loop {
        let size = seat.request(transcript).estimated_tokens();
        if overflowed {
            // The provider counts more tokens than we do, or has a smaller window than we were told.
            room = room.min(size) * 2 / 3;
        }
        if size > room {
            compact::compact(seat, transcript, room).await?;
        }
        seat.save(transcript).await?;
        match seat.think(seat.request(transcript), transcript.position()).await {
            Err(Halt::Failed(failure)) if failure.code == FailureCode::ContextOverflow && !overflowed => {
                overflowed = true
            }
            result => {
                let reply = result?;
                transcript.push(Entry::Reply { said: reply.said, finish: reply.finish });
                return Ok(());
            }
        }
    }
}
