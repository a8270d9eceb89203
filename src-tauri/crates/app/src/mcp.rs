//! The person's MCP servers, plugged in.

use std::sync::Arc;

use async_trait::async_trait;
use retinue_engine::{Engine, Extensions, ToolSource};
use retinue_mcp::Mcp;
use retinue_protocol::{
    Command, Event, Failure, Topic,
    mcp::{AddMcpServers, CheckMcpServer, ListMcpServers, RemoveMcpServer, SignInMcpServer, SignOutMcpServer},
};
use retinue_tools::{Context, Tool};
use serde_json::{Value, json};
use tokio::sync::Notify;

pub fn install(extensions: &mut Extensions) {
    let changed = Arc::new(Notify::new());
    let notify = changed.clone();
    let mcp = Mcp::new(extensions.gateway.keys().clone(), &extensions.home, move || notify.notify_one());
    extensions.tool_source(Servers(mcp.clone()));
    command(extensions, &mcp, add);
    command(extensions, &mcp, remove);
    command(
        extensions,
        &mcp,
        |mcp, engine, ListMcpServers {}| async move { Ok(mcp.statuses(&engine.settings()).await) },
    );
    command(extensions, &mcp, |mcp, engine, CheckMcpServer { name }| async move {
        mcp.check(&engine.settings(), &name).await
    });
    command(extensions, &mcp, |mcp, engine, SignInMcpServer { name }| async move {
        mcp.sign_in(&engine.settings(), &name).await
    });
    command(extensions, &mcp, |mcp, engine, SignOutMcpServer { name }| async move {
        mcp.sign_out(&engine.settings(), &name).await
    });
    extensions.service(move |engine| follow(mcp.clone(), engine, changed.clone()));
}

fn command<C: Command, F>(extensions: &mut Extensions, mcp: &Mcp, handle: fn(Mcp, Engine, C) -> F)
where
    F: Future<Output = Result<C::Reply, Failure>> + Send + 'static,
{
    let mcp = mcp.clone();
    extensions.command(move |engine, command| handle(mcp.clone(), engine, command));
}

/// Announces changes of status, and stops a server as soon as the settings turn it off.
async fn follow(mcp: Mcp, engine: Engine, changed: Arc<Notify>) {
    let mut events = engine.subscribe();
    loop {
        tokio::select! {
            () = changed.notified() => engine.emit(Event::Changed { topic: Topic::Mcp }),
            event = events.recv() => match event.as_deref() {
                Some(Event::Changed { topic: Topic::Settings }) => mcp.apply(&engine.settings()),
                Some(_) => {}
                None => return,
            },
        }
    }
}

async fn add(mcp: Mcp, engine: Engine, command: AddMcpServers) -> Result<Vec<String>, Failure> {
    let (imported, before) = (retinue_mcp::import(&command.json)?, engine.settings());
    let taken = imported.iter().find(|server| before.mcp.servers.contains_key(&server.name));
    if let Some(taken) = taken.filter(|_| command.replace != Some(true)) {
        return Err(Failure::refused(format!(
            "There is already a server named {}. Edit it, or use another name.",
            taken.name
        )));
    }
    for server in &imported {
        mcp.store_secrets(server, command.this_run_only == Some(true)).await?;
    }
    for server in &imported {
        save(&mcp, &engine, &server.name, json!(server.settings)).await?;
    }
    Ok(imported.into_iter().map(|server| server.name).collect())
}

async fn remove(mcp: Mcp, engine: Engine, RemoveMcpServer { name }: RemoveMcpServer) -> Result<(), Failure> {
    if !engine.settings().mcp.servers.contains_key(&name) {
        return Err(Failure::refused(format!("There is no MCP server named {name}.")));
    }
    save(&mcp, &engine, &name, Value::Null).await
}

async fn save(mcp: &Mcp, engine: &Engine, name: &str, server: Value) -> Result<(), Failure> {
    let before = engine.settings();
    let after = engine.set_setting(vec!["mcp".into(), "servers".into(), name.into()], server).await?;
    mcp.apply(&after);
    match before.mcp.servers.get(name) {
        Some(old) => mcp.forget(name, old, after.mcp.servers.get(name)).await,
        None => Ok(()),
    }
}

struct Servers(Mcp);

#[async_trait]
impl ToolSource for Servers {
    async fn tools(&self, cx: &Context) -> Vec<Arc<dyn Tool>> {
        self.0.tools(cx).await
    }
}
