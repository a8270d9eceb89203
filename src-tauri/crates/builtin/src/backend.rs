//! The built-in model as one more provider of the gateway.

use std::time::Instant;

use futures::future::BoxFuture;
use retinue_models::{Backend, Call, Delta, ModelInfo, OnDelta, Price, Priority, Reply, Request};
use retinue_protocol::builtin::wire::{Generate, Load, News, Tally};
use retinue_protocol::message::{Finish, Said};
use retinue_protocol::metering::Usage;
use retinue_protocol::{Failure, FailureCode};
use sysinfo::System;

use crate::chat::{Chat, Incoming};
use crate::child::{Child, Generation};
use crate::store::Record;
use crate::{Builtin, grammar};

/// Memory, not arithmetic, limits the speed beyond this.
const MAX_THREADS: usize = 12;
/// What Qwen's makers advise. A small model does best with its likeliest token every time.
const TEMPERATURE: f32 = 0.7;

impl Backend for Builtin {
    fn info(&self, model: &str) -> Result<ModelInfo, Failure> {
        let record = self.0.store.installed(model)?;
        Ok(ModelInfo {
            context_tokens: record.context_tokens.into(),
            max_output_tokens: max_output_tokens(&record).into(),
            sees_images: false,
            small: record.small,
            price: Some(Price::FREE),
            name: record.name,
        })
    }

    fn call(&self, model: &str, request: Request, on_delta: OnDelta) -> BoxFuture<'static, Call> {
        let (this, model) = (self.clone(), model.to_owned());
        Box::pin(async move {
            let started = Instant::now();
            let outcome = this.answer(model, request, on_delta).await;
            let usage = outcome.as_ref().ok().map(|(_, tally)| Usage {
                input: tally.input as u64,
                output: tally.output as u64,
                cache_read: tally.reused as u64,
                cache_write: 0,
            });
            let result = outcome.map(|(said, tally)| Reply {
                said,
                finish: if tally.complete { Finish::Complete } else { Finish::Length },
            });
            Call { result, usage, usd: Some(0.0), duration: started.elapsed() }
        })
    }
}

impl Builtin {
    async fn answer(&self, model: String, request: Request, mut on_delta: OnDelta) -> Result<(Said, Tally), Failure> {
        let Chat { dialect, must_call, turns, lasting_turns } =
            Chat::new(&request.prefix, request.messages.iter().map(|it| &**it));
        let urgent = request.priority == Priority::Assistant;
        let id = model.clone();
        let (record, load) = self.on_disk(move |this| this.load(&id)).await?;
        let order = Generate {
            id: 0,
            urgent,
            turns,
            // With neither tools nor examples it is a question on the side, whose instructions won't be back soon.
            lasting_turns: if urgent && (lasting_turns > 1 || !request.prefix.tools.is_empty()) {
                lasting_turns
            } else {
                0
            },
            grammar: Some(grammar::for_reply(&request.prefix.tools, dialect, must_call)),
            max_tokens: max_output_tokens(&record),
            temperature: if record.small { 0.0 } else { TEMPERATURE },
            avoids_repeats: record.small,
        };

        let (mut generation, mut reply) = (self.start(model, load, order)?, Incoming::new(dialect));
        loop {
            match generation.next().await {
                News::Alive => on_delta(Delta::Alive),
                News::Text(more) => on_delta(match reply.push(&more) {
                    "" => Delta::Alive,
                    text => Delta::Text(text),
                }),
                News::Done(tally) => return Ok((reply.finish(tally.complete), tally)),
                News::Overflow { tokens, limit } => {
                    let name = record.name;
                    let message =
                        format!("This is too long for {name}: {tokens} tokens, and it holds {limit}. Send less.");
                    return Err(Failure::new(FailureCode::ContextOverflow, message));
                }
                News::Failed(message) => return Err(Failure::new(FailureCode::Provider, message)),
            }
        }
    }

    fn load(&self, model: &str) -> Result<(Record, Load), Failure> {
        let record = self.0.store.installed(model)?;
        let warm_start = self.0.store.warm_start(model, &record).ok();
        let load =
            Load { file: record.file.clone(), context_tokens: record.context_tokens, threads: threads(), warm_start };
        Ok((record, load))
    }

    fn start(&self, model: String, load: Load, mut order: Generate) -> Result<Generation, Failure> {
        let mut children = self.0.children.lock();
        if let Some(child) = children.get(&model) {
            order = match child.generate(order) {
                Ok(generation) => return Ok(generation),
                Err(order) => order,
            };
        }
        // Few machines have the memory for two models.
        children.retain(|_, child| !child.dismiss_if_idle());
        let (child, generation) = Child::start(load, self.0.idle, order)?;
        children.insert(model, child);
        Ok(generation)
    }
}

fn max_output_tokens(record: &Record) -> u32 {
    record.context_tokens / if record.small { 8 } else { 4 }
}

fn threads() -> u32 {
    let chosen = std::env::var("RETINUE_THREADS").ok().and_then(|count| count.parse().ok());
    chosen.unwrap_or_else(|| {
        let usable = std::thread::available_parallelism().map_or(1, usize::from);
        System::physical_core_count().unwrap_or(usable).min(usable).min(MAX_THREADS) as u32
    })
}
