//! Each message to the web view is costly, so a frame's events travel together.

use std::{sync::Arc, time::Duration};

use retinue_app::Subscription;
use retinue_protocol::Event;

/// Text is read, not watched, so thirty frames a second are plenty.
const FRAME: Duration = Duration::from_millis(33);

/// Passes events on, at most once a frame, until the engine has gone. With no events it never wakes.
pub async fn forward(mut subscription: Subscription, send: impl Fn(Vec<Event>)) {
    let mut waiting = Vec::new();
    while subscription.recv_many(&mut waiting, usize::MAX).await > 0 {
        send(coalesce(waiting.drain(..).map(Arc::unwrap_or_clone)));
        tokio::time::sleep(FRAME).await;
    }
}

/// Joins each speaker's deltas. None moves across another kind of event, which may be the end of its reply.
pub fn coalesce(events: impl IntoIterator<Item = Event>) -> Vec<Event> {
    let mut batch = Vec::new();
    for event in events {
        if !join(&mut batch, &event) {
            batch.push(event);
        }
    }
    batch
}

fn join(batch: &mut [Event], event: &Event) -> bool {
    let Event::Delta { conversation, ticket, text: more, fresh: starts_anew } = event else { return false };
    for earlier in batch.iter_mut().rev() {
        let Event::Delta { conversation: its_conversation, ticket: its_ticket, text, fresh } = earlier else { break };
        if its_conversation == conversation && its_ticket == ticket {
            if *starts_anew {
                text.clear();
                *fresh = true;
            }
            text.push_str(more);
            return true;
        }
    }
    false
}
