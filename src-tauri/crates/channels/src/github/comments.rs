//! Posting replies. GitHub has no idempotency key, so each carries a hidden marker that can be looked for.

use async_trait::async_trait;
use retinue_ledger::threads::Parcel;
use retinue_protocol::Millis;
use serde_json::json;

use super::{Github, marked, poll::Item, timestamp, unexpected};
use crate::{
    api::{Api, Fault},
    outbox::{Courier, Trace},
    text::split,
};

/// GitHub takes 65,536 characters.
const MOST_BYTES: usize = 60_000;

impl Github {
    /// The list that a reply belongs in: the conversation, or the comments on the diff.
    fn comments_of(&self, parcel: &Parcel) -> Result<String, Fault> {
        let (name, number) = self.place(&parcel.thread)?;
        Ok(format!("repos/{name}/{}/{number}/comments", if parcel.reply_to.is_empty() { "issues" } else { "pulls" }))
    }
}

#[async_trait]
impl Courier for Github {
    fn api(&self) -> &Api {
        &self.api
    }

    fn parts(&self, text: &str) -> Vec<String> {
        split(text, MOST_BYTES)
    }

    async fn send(&self, parcel: &Parcel, key: &str, part: &str) -> Result<String, Fault> {
        let mut path = self.comments_of(parcel)?;
        if !parcel.reply_to.is_empty() {
            path += &format!("/{}/replies", parcel.reply_to);
        }
        let posted = self.post(&path, json!({"body": marked(key, part)})).await?;
        posted["html_url"].as_str().map(str::to_owned).ok_or_else(unexpected)
    }

    async fn trace(&self, parcel: &Parcel, key: &str, _: Millis) -> Result<Trace, Fault> {
        let path = format!("{}?per_page=100&since={}", self.comments_of(parcel)?, timestamp(parcel.after - 1000));
        let (me, marker) = (self.me().await?.id, marked(key, ""));
        let is_it = |comment: &Item| {
            comment.user.as_ref().is_some_and(|user| user.id == me)
                && comment.body.as_deref().is_some_and(|body| body.starts_with(marker.trim_end()))
        };
        let found = self.list::<Item>(&path, None).await?.0.into_iter().find(is_it);
        Ok(found.map_or(Trace::SafeToSend, |comment| Trace::Arrived(comment.html_url)))
    }
}
