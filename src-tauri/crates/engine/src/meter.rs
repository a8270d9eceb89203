//! The one way to a model: reserve, call, and leave a record, however the call ends.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use retinue_agent::{Halt, clip};
use retinue_ledger::{CallRecord, Exchange, Ledger};
use retinue_models::{Cost, Delta, Model, Priority, Reply, Request};
use retinue_protocol::{
    Event, Failure, FailureCode, Millis,
    message::{Finish, Message, Prefix, ToolSpec},
    metering::{ModelCall, Spend, Usage},
    providers::ModelChoice,
    tickets::Pause,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{Account, Engine, small};

const MOST_KEPT_CHARACTERS: usize = 20_000;

/// A call's record on its way to the ledger. Dropped, it goes there by itself, so no call escapes the meter.
pub(crate) struct Receipt {
    ledger: Ledger,
    record: Option<CallRecord>,
}

impl Receipt {
    /// For committing together with the reply, so that a recorded call is never made again.
    pub fn into_record(mut self) -> Option<CallRecord> {
        self.record.take()
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(record) = self.record.take() {
            drop(self.ledger.meter(record));
        }
    }
}

/// A call in flight. Dropped, as on abort, it is recorded with its cost unknown.
struct Flight<'a> {
    meter: &'a Meter,
    model: String,
    reserved: Cost,
    input_tokens: u64,
    exchange: Option<Exchange>,
    started: (Millis, Instant),
}

#[derive(Default)]
struct Bill {
    usage: Option<Usage>,
    usd: Option<f64>,
    /// Counted when `usage` is unknown.
    estimated_tokens: u64,
    error: Option<String>,
}

impl Flight<'_> {
    fn settle(&mut self, bill: Bill) -> Receipt {
        let Meter { engine, account } = self.meter;
        let record = self.exchange.take().map(|exchange| {
            let spend = Spend {
                calls: 1,
                tokens: bill.usage.map_or(bill.estimated_tokens, |usage| usage.input + usage.output),
                usd: bill.usd.unwrap_or(0.0),
                unpriced: bill.usd.is_none().into(),
                unmetered: (bill.usage.is_none() && bill.estimated_tokens > 0).into(),
            };
            let call = ModelCall {
                id: 0,
                conversation: account.conversation.clone(),
                ticket: account.ticket.clone(),
                who: account.who.clone(),
                model: std::mem::take(&mut self.model),
                at: self.started.0,
                duration_ms: self.started.1.elapsed().as_millis() as u64,
                usage: bill.usage,
                usd: bill.usd,
                error: bill.error,
            };
            tracing::debug!(
                who = call.who,
                model = call.model,
                ms = call.duration_ms,
                tokens = spend.tokens,
                "model call"
            );
            CallRecord { call, spend, day: engine.release(account, &self.reserved, spend), exchange }
        });
        Receipt { ledger: engine.ledger.clone(), record }
    }

    fn note_reply(&mut self, text: &str) {
        if let Some(Exchange::Apart { reply, .. }) = &mut self.exchange {
            *reply = clip(text, MOST_KEPT_CHARACTERS).into();
        }
    }
}

impl Drop for Flight<'_> {
    fn drop(&mut self) {
        let error = Some("Stopped before it ended.".to_owned());
        self.settle(Bill { estimated_tokens: self.input_tokens, error, ..Bill::default() });
    }
}

#[derive(Clone)]
pub struct Meter {
    pub(crate) engine: Engine,
    pub(crate) account: Arc<Account>,
}

impl Meter {
    pub(crate) fn request(&self, prefix: Arc<Prefix>, messages: Vec<Arc<Message>>) -> Request {
        let (priority, cache_key) = match &self.account.ticket {
            Some(ticket) => (Priority::SubAgent, ticket.to_string()),
            None => (Priority::Assistant, self.account.conversation.to_string()),
        };
        Request { prefix, messages, priority, cache_key }
    }

    /// An agent's own step, whose text streams to the clients and into `streamed`.
    pub(crate) async fn think(
        &self,
        model: &Model,
        request: Request,
        position: i64,
        streamed: Arc<Mutex<String>>,
    ) -> Result<(Reply, Receipt), Halt> {
        let Self { engine, account } = self.clone();
        streamed.lock().clear();
        let on_text = move |text: Option<&str>| {
            let mut streamed = streamed.lock();
            let fresh = streamed.is_empty() || text.is_none();
            match text {
                Some(text) => streamed.push_str(text),
                None => streamed.clear(),
            }
            let (conversation, ticket) = (account.conversation.clone(), account.ticket.clone());
            engine.emit(Event::Delta { conversation, ticket, text: text.unwrap_or_default().to_owned(), fresh });
        };
        let exchange = Exchange::Transcript { position };
        if !model.info().small {
            return self.call(model, request, exchange, on_text).await;
        }
        let Some(simplified) = small::simplify(&request) else {
            let silence = Reply { said: Default::default(), finish: Finish::Complete };
            return Ok((silence, Receipt { ledger: self.engine.ledger.clone(), record: None }));
        };
        let (mut reply, receipt) = self.call(model, simplified, exchange, on_text).await?;
        small::restore(&request, &mut reply.said);
        Ok((reply, receipt))
    }

    /// One question on a fresh context.
    pub async fn aside(&self, model: &Model, system: &str, user: &str) -> Result<(String, Finish), Halt> {
        let prefix = Prefix { system: system.to_owned(), tools: Vec::new() };
        let request = self.request(Arc::new(prefix), vec![Arc::new(Message::user(user))]);
        let (reply, _) = self.call(model, request, apart(&format!("{system}\n\n{user}")), |_| {}).await?;
        Ok((reply.said.text, reply.finish))
    }

    /// Halts if this account's budget, or the day's, is used up.
    pub async fn check_budget(&self) -> Result<(), Halt> {
        let any_call = Cost { tokens: 0, usd: None };
        self.engine.reserve(&self.account, &any_call).await?;
        self.engine.release(&self.account, &any_call, Spend::default());
        Ok(())
    }

    /// Counts a call that a batch's worker made for this account.
    pub fn count(&self, call: ModelCall, spend: Spend) {
        let Self { engine, account } = self;
        let call = ModelCall { conversation: account.conversation.clone(), ticket: account.ticket.clone(), ..call };
        let exchange = apart("A batch's worker made this call. Its text is not kept.");
        drop(engine.ledger.meter(CallRecord { call, spend, day: engine.add_spend(account, spend), exchange }));
    }

    /// A call that is priced by the piece, such as a picture.
    pub(crate) async fn paid<T, E: std::fmt::Display>(
        &self,
        model: &str,
        request: &str,
        usd: f64,
        call: BoxFuture<'static, Result<T, E>>,
    ) -> Result<Result<T, E>, Halt> {
        let usd = Some(usd);
        let mut flight = self.take_off(model, Cost { tokens: 0, usd }, 0, apart(request)).await?;
        let result = call.await;
        flight.settle(match &result {
            Ok(_) => Bill { usd, ..Bill::default() },
            Err(error) => Bill { usd: Some(0.0), error: Some(error.to_string()), ..Bill::default() },
        });
        Ok(result)
    }

    async fn take_off(
        &self,
        model: &str,
        reserved: Cost,
        input_tokens: u64,
        exchange: Exchange,
    ) -> Result<Flight<'_>, Halt> {
        self.engine.reserve(&self.account, &reserved).await?;
        let started = (self.engine.now(), Instant::now());
        Ok(Flight { meter: self, model: model.to_owned(), reserved, input_tokens, exchange: Some(exchange), started })
    }

    /// `on_text` gets `None` when a retry starts the reply over.
    async fn call(
        &self,
        model: &Model,
        request: Request,
        exchange: Exchange,
        mut on_text: impl FnMut(Option<&str>) + Send + 'static,
    ) -> Result<(Reply, Receipt), Halt> {
        let input_tokens = request.estimated_tokens();
        let mut flight = self.take_off(&model.info().name, model.worst_case(&request), input_tokens, exchange).await?;
        let last_sign = Arc::new(Mutex::new(Instant::now()));
        let sign = last_sign.clone();
        let on_delta = move |delta: Delta<'_>| {
            *sign.lock() = Instant::now();
            match delta {
                Delta::Text(text) => on_text(Some(text)),
                Delta::Restart => on_text(None),
                Delta::Alive => {}
            }
        };
        // On the engine's runtime, beside its connection: the agent's thread then wakes once a call, not once a chunk.
        let mut running = AbortOnDropHandle::new(tokio::spawn(model.call(request, Box::new(on_delta))));
        let stall = Duration::from_secs_f64(self.engine.settings().agents.stall_seconds);
        let call = loop {
            let deadline = *last_sign.lock() + stall;
            match tokio::time::timeout_at(deadline.into(), &mut running).await {
                Ok(call) => break call.map_err(|_| Failure::internal("The model call crashed. Try again."))?,
                Err(_) if last_sign.lock().elapsed() >= stall => return Err(stalled()),
                Err(_) => {}
            }
        };
        let bill = Bill { usage: call.usage, usd: call.usd, ..Bill::default() };
        match call.result {
            Ok(reply) => {
                flight.note_reply(&reply.said.text);
                let written =
                    reply.said.text.len() + reply.said.calls.iter().map(|call| call.arguments.len()).sum::<usize>();
                Ok((reply, flight.settle(Bill { estimated_tokens: input_tokens + written as u64 / 3, ..bill })))
            }
            Err(failure) => {
                // A request that was turned away costs nothing. One that broke off may have cost anything.
                let broke_off = matches!(failure.code, FailureCode::CutOff | FailureCode::Stalled);
                let usd = bill.usd.or((bill.usage.is_none() && !broke_off).then_some(0.0));
                let estimated_tokens = if broke_off { input_tokens } else { 0 };
                flight.settle(Bill { usd, estimated_tokens, error: Some(failure.message.clone()), ..bill });
                Err(if failure.code == FailureCode::Stalled { stalled() } else { failure.into() })
            }
        }
    }
}

impl Engine {
    /// One tiny call, which counts towards the day like any other. It offers a tool, since a model that takes
    /// none is of no use to any agent.
    pub async fn try_model(&self, choice: &ModelChoice) -> Result<(), Failure> {
        let meter = Meter { engine: self.clone(), account: Account::of_assistant("".into()) };
        let tool = ToolSpec::new("wait", "Does nothing.", serde_json::json!({"type": "object", "properties": {}}));
        let prefix = Prefix { system: "Answer in one word.".into(), tools: vec![tool] };
        let request = meter.request(Arc::new(prefix), vec![Arc::new(Message::user("Say OK."))]);
        match meter.call(&self.gateway.choose(choice)?, request, apart("Say OK."), |_| {}).await {
            Ok(_) | Err(Halt::Stopped) => Ok(()),
            Err(Halt::Failed(failure)) => Err(failure),
            Err(Halt::Pause(Pause::Stall, why)) => Err(Failure::new(FailureCode::Stalled, why)),
            Err(Halt::Pause(_, why)) => Err(Failure::new(FailureCode::Budget, why)),
        }
    }
}

fn stalled() -> Halt {
    Halt::Pause(Pause::Stall, "The model stopped answering.".into())
}

fn apart(request: &str) -> Exchange {
    Exchange::Apart { request: clip(request, MOST_KEPT_CHARACTERS).into(), reply: String::new() }
}
