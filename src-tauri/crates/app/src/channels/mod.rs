//! GitHub and Feishu, plugged in.

mod service;
mod tools;
mod work;

use std::sync::Arc;

use retinue_channels::gate::is_allowed;
use retinue_engine::{Engine, Extensions};
use retinue_protocol::{
    Command, Failure,
    channels::{CheckChannel, ListChannels, ReadInbox, Reevaluate, RemoveChannel, ResendReply, SubscribeThread},
};
use serde_json::Value;

use self::service::Switchboard;

/// Goes before the shell: a developer's copy is made from the thread's clone.
pub fn install_first(extensions: &mut Extensions) {
    extensions.hook(work::Prepare);
}

/// Goes after the shell: what is pushed is what the developer's copy has merged back.
pub fn install(extensions: &mut Extensions) {
    extensions.hook(work::Publish);
    extensions.assistant_tool(tools::WatchThread);
    let board = Arc::new(Switchboard::default());
    extensions.command(|engine, ReadInbox { all, before }| async move {
        Ok(engine.ledger.reader().inbox(all.unwrap_or_default(), before).await?)
    });
    let listed = board.clone();
    extensions.command(move |engine, ListChannels {}| std::future::ready(Ok(listed.statuses(&engine))));
    extensions.command(|engine, CheckChannel { channel, settings }| async move {
        retinue_channels::check(&engine, channel, settings.unwrap_or_else(|| engine.settings().channels.clone())).await
    });
    changing(extensions, &board, remove);
    changing(extensions, &board, reevaluate);
    changing(extensions, &board, |engine, SubscribeThread { thread, subscribed }| async move {
        Ok(engine.ledger.person().subscribe_thread(thread, subscribed).await?)
    });
    changing(extensions, &board, |engine, ResendReply { line }| async move {
        Ok(engine.ledger.person().resend(line).await?)
    });
    extensions.service(move |engine| board.clone().serve(engine));
}

/// A command after which the inbox and the outbox look again.
fn changing<C: Command, F>(extensions: &mut Extensions, board: &Arc<Switchboard>, handle: fn(Engine, C) -> F)
where
    F: Future<Output = Result<C::Reply, Failure>> + Send + 'static,
{
    let board = board.clone();
    extensions.command(move |engine, command| {
        let (board, handled) = (board.clone(), handle(engine, command));
        async move { handled.await.inspect(|_| board.stir()) }
    });
}

async fn remove(engine: Engine, RemoveChannel { channel }: RemoveChannel) -> Result<(), Failure> {
    engine.set_setting(vec!["channels".into(), channel.as_str().into()], Value::Null).await?;
    engine.ledger.post(channel).close().await?;
    retinue_channels::rest(&engine, channel).await?;
    engine.gateway.keys().set(&channel.key_name(), None, false).await
}

async fn reevaluate(engine: Engine, Reevaluate { message }: Reevaluate) -> Result<(), Failure> {
    let found = engine.ledger.reader().inbox_message(message).await?;
    let (access, terms) = retinue_channels::terms(&engine, found.channel).await?;
    if !is_allowed(&access, &found.author) {
        return Err(Failure::refused(format!("{} is not among the allowed people. Allow them first.", found.author)));
    }
    Ok(engine.ledger.post(found.channel).reevaluate(terms, message).await?)
}
