use retinue_agent::Transcript;
use retinue_ledger::Exchange;
use retinue_protocol::{
    Failure,
    message::Entry,
    metering::{ExtendToday, ListModelCalls, ModelCallDetail, ReadModelCall},
};
use serde_json::json;

use crate::{Engine, Extensions};

pub(super) fn install(extensions: &mut Extensions) {
    extensions.command(detail);
    extensions.command(|engine, ListModelCalls { conversation, before }| async move {
        Ok(engine.ledger.reader().model_calls(conversation.as_ref(), before).await?)
    });
    extensions.command(|engine, ExtendToday { conversation }| async move {
        engine.extend_today().await?;
        super::chat::retry_reply(engine, conversation).await
    });
}

async fn detail(engine: Engine, ReadModelCall { call }: ReadModelCall) -> Result<ModelCallDetail, Failure> {
    let reader = engine.ledger.reader();
    let (call, exchange) = reader.model_call(call).await?;
    let (request, reply) = match exchange {
        Exchange::Apart { request, reply } => (json!(request), json!(reply)),
        Exchange::Transcript { position } => {
            let name = call.ticket.as_ref().map_or(call.conversation.as_str(), |ticket| ticket.as_str());
            let before = reader.context(&call.conversation, name, position).await?;
            let context = Transcript::load(before.position, before.entries);
            let reply = match reader.context(&call.conversation, name, position + 1).await?.entries.pop() {
                Some(Entry::Reply { said, finish }) => {
                    json!({"text": said.text, "calls": said.calls, "finish": finish})
                }
                _ => json!(null),
            };
            let prefix = context.prefix();
            (json!({"system": prefix.system, "tools": prefix.tools, "messages": context.messages()}), reply)
        }
    };
    Ok(ModelCallDetail { request, reply: call.error.map_or(reply, |error| json!({"error": error})) })
}
