//! A provider's back-off, which all of its callers share.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use crate::Priority;

/// The longest that sub-agents stand back for the assistant once a back-off is over.
const COURTESY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Throttle {
    until: Mutex<Until>,
    /// How many of the assistant's calls the provider has yet to take.
    assistants: watch::Sender<usize>,
}

#[derive(Default)]
struct Until {
    assistant: Option<Instant>,
    sub_agents: Option<Instant>,
}

/// The assistant's place at the head of the queue, until it is dropped.
pub(crate) struct Precedence<'a>(&'a Throttle);

impl Throttle {
    /// A wait that the provider `ordered` binds the assistant too. One that we guessed does not.
    pub fn hold(&self, wait: Duration, ordered: bool) {
        let end = Some(Instant::now() + wait);
        let mut until = self.until.lock();
        until.sub_agents = until.sub_agents.max(end);
        if ordered {
            until.assistant = until.assistant.max(end);
        }
    }

    pub fn precedence(&self, priority: Priority) -> Option<Precedence<'_>> {
        (priority == Priority::Assistant).then(|| {
            self.assistants.send_modify(|count| *count += 1);
            Precedence(self)
        })
    }

    pub async fn admit(&self, priority: Priority) {
        while let Some(end) = self.held_until(priority) {
            tokio::time::sleep_until(end).await;
            self.give_way(priority).await;
        }
    }

    /// At the end of a back-off, sub-agents wait until the provider has taken the assistant's calls.
    pub async fn give_way(&self, priority: Priority) {
        if priority == Priority::SubAgent {
            let mut assistants = self.assistants.subscribe();
            tokio::time::timeout(COURTESY, assistants.wait_for(|count| *count == 0)).await.ok();
            // Spread out, so that they do not all trip the limit again at once.
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..20))).await;
        }
    }

    fn held_until(&self, priority: Priority) -> Option<Instant> {
        let until = self.until.lock();
        let end = if priority == Priority::Assistant { until.assistant } else { until.sub_agents };
        end.filter(|end| *end > Instant::now())
    }
}

impl Drop for Precedence<'_> {
    fn drop(&mut self) {
        self.0.assistants.send_modify(|count| *count -= 1);
    }
}
