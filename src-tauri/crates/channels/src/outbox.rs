//! Sending replies: in order within a conversation, each exactly once, and none held up by another's trouble.
//!
//! Invariant: the intent to send is committed before each send, and a send of unknown outcome is settled before the
//! next.

use std::{collections::HashMap, time::Duration};

use async_trait::async_trait;
use retinue_ledger::threads::Parcel;
use retinue_protocol::{Millis, channels::DeliveryState};
use tokio::time::Instant;

use crate::{
    api::{Api, Fault},
    station::{Station, for_outside},
};

/// A service may still be working on a request that broke. GitHub gives one up after 10 s, which is ten paces.
const PACES_TO_SETTLE: u32 = 10;

pub(crate) enum Trace {
    Arrived(String),
    /// Sending it again cannot double it.
    SafeToSend,
    Untraceable,
}

#[async_trait]
pub(crate) trait Courier: Send + Sync {
    fn api(&self) -> &Api;

    fn parts(&self, text: &str) -> Vec<String>;

    /// Returns the receipt. `key` names this part, and is the same at each try.
    async fn send(&self, parcel: &Parcel, key: &str, part: &str) -> Result<String, Fault>;

    /// What became of a part that was first sent `age` ago.
    async fn trace(&self, parcel: &Parcel, key: &str, age: Millis) -> Result<Trace, Fault>;
}

struct Turn {
    faults: u32,
    due: Instant,
}

pub(crate) async fn deliver(station: &Station, courier: &impl Courier) {
    let (api, mut turns) = (courier.api(), HashMap::<i64, Turn>::new());
    let settling =
        |parcel: &Parcel| parcel.progress.unsure_since.map_or(Duration::ZERO, |_| api.pace * PACES_TO_SETTLE);
    loop {
        api.unthrottled().await;
        let Ok(parcels) = station.post.parcels().await else {
            tokio::time::sleep(api.backoff(5)).await;
            continue;
        };
        turns.retain(|line, _| parcels.iter().any(|parcel| parcel.line == *line));
        for mut parcel in parcels {
            let turn = turns.entry(parcel.line).or_insert(Turn { faults: 0, due: Instant::now() + settling(&parcel) });
            if turn.due > Instant::now() {
                continue;
            }
            let (state, problem) = match carry(station, courier, &mut parcel).await {
                Ok(state) => (state, None),
                Err(fault @ (Fault::Refused(_) | Fault::Missing)) => (DeliveryState::Failed, Some(fault.to_string())),
                Err(fault) => (DeliveryState::Waiting, Some(fault.to_string())),
            };
            if station.post.record(&parcel, state, problem).await.is_err() || state == DeliveryState::Waiting {
                turn.due = Instant::now() + api.backoff(turn.faults).max(settling(&parcel));
                turn.faults += 1;
            }
            station.signals.changed.notify_one();
        }
        // A reply that has just gone is still due here, so the next in its conversation follows at once.
        let more = station.signals.outgoing.notified();
        match turns.values().map(|turn| turn.due).min() {
            Some(due) => _ = tokio::time::timeout_at(due, more).await,
            None => more.await,
        }
    }
}

async fn carry(station: &Station, courier: &impl Courier, parcel: &mut Parcel) -> Result<DeliveryState, Fault> {
    let Station { engine, post, .. } = station;
    if !parcel.subscribed {
        return Ok(DeliveryState::Withheld);
    }
    if parcel.progress.parts.is_empty() {
        let secret = courier.api().secret().await?;
        parcel.progress.parts = courier.parts(&for_outside(engine, &parcel.conversation, &parcel.text, &secret).await?);
    }
    while let Some(part) = parcel.progress.parts.get(parcel.progress.receipts.len()).cloned() {
        let key = format!("{}-{}-{}", parcel.conversation, parcel.line, parcel.progress.receipts.len());
        let was_unsure = parcel.progress.unsure_since;
        let trace = match was_unsure {
            Some(since) => courier.trace(parcel, &key, engine.now() - since).await?,
            None => Trace::SafeToSend,
        };
        let receipt = match trace {
            Trace::Arrived(receipt) => receipt,
            Trace::Untraceable => {
                parcel.progress.unsure_since = None;
                let advice =
                    "It may have arrived, and it is too late to tell. Look in the chat before you send it again.";
                return Err(Fault::Refused(advice.into()));
            }
            Trace::SafeToSend => {
                courier.api().turn_to_write().await;
                parcel.progress.unsure_since.get_or_insert(engine.now());
                post.record(parcel, DeliveryState::Waiting, None).await?;
                courier.send(parcel, &key, &part).await.inspect_err(|fault| {
                    if !matches!(fault, Fault::Unknown(_)) {
                        parcel.progress.unsure_since = was_unsure;
                    }
                })?
            }
        };
        parcel.progress.receipts.push(receipt);
        parcel.progress.unsure_since = None;
    }
    Ok(DeliveryState::Sent)
}
