//! Short prompts with examples, and few tools, for models that lose their way in long ones.
//!
//! The transcript stays in its usual form, so any model can take over from a small one. Only what a small model is
//! shown is simplified, and what it answers is put back into that form.

mod assistant;
mod worker;

pub(crate) use assistant::prefix as assistant_prefix;
use retinue_models::{Priority, Request};
use retinue_protocol::message::Said;
pub(crate) use worker::prefix as worker_prefix;

/// `None` if the model is better not asked.
pub(crate) fn simplify(request: &Request) -> Option<Request> {
    let (prefix, messages) = match request.priority {
        Priority::Assistant => assistant::simplify(&request.prefix, &request.messages)?,
        Priority::SubAgent => worker::simplify(&request.prefix, &request.messages),
    };
    Some(Request { prefix: prefix.into(), messages: messages.into_iter().map(Into::into).collect(), ..request.clone() })
}

/// `request` is the one from before it was simplified.
pub(crate) fn restore(request: &Request, said: &mut Said) {
    for call in &mut said.calls {
        match request.priority {
            Priority::Assistant => assistant::restore(&request.prefix, &request.messages, call),
            Priority::SubAgent => worker::restore(&request.messages, call),
        }
    }
}
