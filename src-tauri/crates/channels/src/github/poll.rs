//! Reading what is new in each repository.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use retinue_ledger::threads::Arrival;
use retinue_protocol::{Millis, channels::ChannelState};
use serde::Deserialize;

use super::{Github, MARKER, User, addressed, timestamp};
use crate::{
    Fault,
    gate::{Heard, Sender, is_allowed, plain_name},
    station::Station,
};

/// Each read starts this long before the last, since a comment can show some time after it is stamped.
const OVERLAP_MS: Millis = 120_000;
const HUNK_LINES: usize = 8;

/// An issue, pull request, comment or review: the fields that any of them has.
#[derive(Deserialize)]
pub(super) struct Item {
    id: i64,
    pub user: Option<User>,
    pub body: Option<String>,
    pub html_url: String,
    #[serde(alias = "submitted_at")]
    created_at: Option<DateTime<Utc>>,
    updated_at: Option<DateTime<Utc>>,
    number: Option<u64>,
    title: Option<String>,
    pull_request: Option<serde::de::IgnoredAny>,
    #[serde(alias = "pull_request_url")]
    issue_url: Option<String>,
    path: Option<String>,
    diff_hunk: Option<String>,
    in_reply_to_id: Option<i64>,
}

impl Item {
    fn sent_at(&self) -> Millis {
        self.created_at.map_or(0, |at| at.timestamp_millis())
    }

    fn number(&self) -> Option<u64> {
        self.number.or_else(|| self.issue_url.as_ref()?.rsplit('/').next()?.parse().ok())
    }

    fn text(&self) -> String {
        let body = self.body.as_deref().unwrap_or_default().trim().replace("\r\n", "\n");
        match (&self.title, &self.path, &self.diff_hunk) {
            (Some(title), ..) => format!("{title}\n\n{body}").trim_end().to_owned(),
            (_, Some(path), Some(hunk)) => {
                let lines: Vec<&str> = hunk.lines().collect();
                format!(
                    "{body}\n\nOn {path}:\n```diff\n{}\n```",
                    lines[lines.len().saturating_sub(HUNK_LINES)..].join("\n")
                )
            }
            _ => body,
        }
    }
}

/// In the order that items of one second are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Issue,
    Comment,
    Review,
    Inline,
}

#[derive(Default)]
struct Reading {
    /// Of the lists that were empty when last read from the same time.
    etags: HashMap<Kind, String>,
    /// What the overlap will bring again, and when each was last changed.
    stored: HashSet<(Kind, i64, Option<DateTime<Utc>>)>,
}

impl Github {
    /// The marks that these settings still need. A repository or person that is added back starts afresh.
    pub(crate) fn marks(&self) -> Vec<String> {
        let of_repositories =
            self.repositories.iter().flat_map(|name| [format!("connected:{name}"), format!("read:{name}")]);
        of_repositories
            .chain(self.settings.access.allow.iter().map(|name| format!("person:{}", plain_name(name))))
            .collect()
    }

    pub(crate) async fn listen(&self, station: &Station) {
        let mut readings: HashMap<&str, Reading> = HashMap::new();
        loop {
            let mut problems = Vec::new();
            for name in &self.repositories {
                if let Err(fault) = self.poll(station, name, readings.entry(name).or_default()).await {
                    problems.push(format!("{name}: {fault}"));
                }
            }
            match self.me.get().filter(|_| problems.is_empty()) {
                Some(me) => station.signals.report(ChannelState::Listening { account: me.login.clone() }),
                None => station.signals.report_fault(problems.join("\n")),
            }
            tokio::time::sleep(self.interval).await;
        }
    }

    async fn poll(&self, station: &Station, name: &str, reading: &mut Reading) -> Result<(), Fault> {
        let me = self.me().await?;
        let (connected, read) = (format!("connected:{name}"), format!("read:{name}"));
        let now = match station.post.mark(&connected).await? {
            Some(_) => 0,
            None => self.get(&self.api.url(&format!("repos/{name}")), None).await?.date(),
        };
        let connected_at = station.first_value(connected, now).await?;
        let since = station.first_value(read.clone(), connected_at).await?;

        // Issues come last, so that every comment's issue is among them. The newest come first, so that an edit
        // between two pages repeats an item and skips none.
        let lists = [
            (Kind::Comment, "issues/comments?"),
            (Kind::Inline, "pulls/comments?"),
            (Kind::Issue, "issues?state=all&"),
        ];
        let (mut items, mut started_at) = (Vec::new(), None);
        for (kind, list) in lists {
            let path =
                format!("repos/{name}/{list}sort=updated&direction=desc&per_page=100&since={}", timestamp(since));
            let (found, answer) = self.list::<Item>(&path, reading.etags.get(&kind).map(String::as_str)).await?;
            started_at.get_or_insert(answer.date());
            match answer.header("etag").filter(|_| found.is_empty()) {
                Some(etag) => reading.etags.insert(kind, etag.to_owned()),
                None => reading.etags.remove(&kind),
            };
            items.extend(found.into_iter().map(|item| (kind, item)));
        }
        if items.is_empty() {
            // The addresses stay as they are, so that the next answers are 304s, which cost no quota.
            return Ok(());
        }
        let listed: HashSet<_> = items.iter().map(|(kind, item)| (*kind, item.id, item.updated_at)).collect();
        // All of them, since a second review within one second leaves no trace on its pull request.
        let changed_pulls: Vec<u64> = items.iter().filter_map(|(_, it)| it.pull_request.and(it.number)).collect();
        items.retain(|(kind, item)| !reading.stored.contains(&(*kind, item.id, item.updated_at)));
        for number in changed_pulls {
            let (reviews, _) =
                self.list::<Item>(&format!("repos/{name}/pulls/{number}/reviews?per_page=100"), None).await?;
            let is_new = |review: &Item| review.sent_at() >= since && !review.text().is_empty();
            items.extend(reviews.into_iter().filter(is_new).map(|review| (Kind::Review, review)));
        }
        items.sort_by_key(|(kind, item)| (item.sent_at(), *kind, item.id));

        let mut messages = Vec::new();
        for (kind, item) in &items {
            messages.extend(self.heard(station, me, name, *kind, item).await?);
        }
        station.hear(messages, connected_at).await?;
        reading.stored = listed;
        if let Some(next) = started_at.map(|at| at - OVERLAP_MS).filter(|next| *next > since) {
            station.post.set_mark(read, next.to_string()).await?;
            reading.etags.clear();
        }
        Ok(())
    }

    async fn heard(
        &self,
        station: &Station,
        me: &User,
        name: &str,
        kind: Kind,
        item: &Item,
    ) -> Result<Option<Heard>, Fault> {
        let Some(number) = item.number() else { return Ok(None) };
        let (user, text) = (item.user.clone().unwrap_or_default(), item.text());
        let sender = if user.id == me.id && item.body.as_deref().is_some_and(|body| body.starts_with(MARKER)) {
            Sender::Herself
        } else if user.kind == "Bot" || item.body.as_deref().is_some_and(|body| body.starts_with(MARKER)) {
            // Another Retinue is a bot too, whoever's account it posts from.
            Sender::Bot
        } else if is_allowed(&station.access, &user.login)
            && station.first_value(format!("person:{}", plain_name(&user.login)), user.id).await? != user.id
        {
            Sender::Namesake
        } else {
            Sender::Person
        };
        // If the token is an allowed person's own, a mention of that account is meant for them and not for her.
        let mut names = vec!["/retinue".to_owned()];
        names.extend((!is_allowed(&station.access, &me.login)).then(|| format!("@{}", plain_name(&me.login))));
        let (is_addressed, words) =
            addressed(if kind == Kind::Issue { &text } else { item.body.as_deref().unwrap_or_default() }, &names);
        let arrival = Arrival {
            thread: format!("{name}#{number}"),
            title: item.title.clone().unwrap_or_default(),
            key: format!("{kind:?}:{}", item.id),
            author: user.login,
            text,
            url: Some(item.html_url.clone()),
            reply_to: if kind == Kind::Inline {
                item.in_reply_to_id.unwrap_or(item.id).to_string()
            } else {
                String::new()
            },
            sent_at: item.sent_at(),
            opens: kind == Kind::Issue,
            addressed: is_addressed,
            direct: false,
        };
        Ok(Some(Heard { arrival, sender, words }))
    }
}
