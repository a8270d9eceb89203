use std::process::ExitCode;

use retinue_app::Client;
use retinue_protocol::{
    Event, Failure, FailureCode,
    chat::{Listen, Resume},
};

use crate::{session::summary, terminal};

pub async fn run(client: &Client) -> Result<ExitCode, Failure> {
    if client.is_attached() {
        return Err(Failure::new(
            FailureCode::AlreadyRunning,
            "Retinue is already running, and others can attach to it.",
        ));
    }
    let (mut events, mut asked_to_stop) = (client.subscribe(), std::pin::pin!(stop_signal()?));
    let address = client.run(Listen {}).await?;
    client.run(Resume { one_off: None }).await?;
    terminal::print(&format!("Serving at {}", address.display()));
    loop {
        tokio::select! {
            () = &mut asked_to_stop => return Ok(ExitCode::SUCCESS),
            Some(event) = events.recv() => match &*event {
                Event::Ticket(card) => terminal::note(&summary(card)),
                Event::Prompt(_) => terminal::note("A task asks for permission. Open the window to answer."),
                Event::Error { message, .. } => terminal::note(message),
                _ => {}
            },
        }
    }
}

#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move { _ = tokio::select! { it = interrupt.recv() => it, it = terminate.recv() => it } })
}

#[cfg(windows)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
