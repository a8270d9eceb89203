//! The protocol over standard input and output.

use std::process::ExitCode;

use futures::{
    FutureExt, StreamExt,
    future::{BoxFuture, OptionFuture},
    stream::FuturesUnordered,
};
use retinue_app::Client;
use retinue_protocol::{ConversationId, Event, Failure, chat::Settle, prompts::LeaveUnattended};
use serde_json::{Value, json};

use crate::{
    Place,
    session::{print_event, print_failure},
    terminal,
};

/// A command's `id`, if it had one, and how it ended.
type Ended = (Option<Value>, Result<Value, Failure>);

pub async fn run(client: &Client, place: Place) -> Result<ExitCode, Failure> {
    let conversation = place.open(client).await?;
    // An engine that others use too is followed only as far as this conversation goes.
    let scope = client.is_attached().then(|| conversation.clone());
    let print = |event: &Event| {
        if event.conversation().zip(scope.as_ref()).is_none_or(|(its, ours)| its == ours) {
            print_event(event);
        }
    };
    let (mut events, mut lines) = (client.subscribe(), terminal::input_lines());
    let mut running = FuturesUnordered::new();
    let mut settling: Option<BoxFuture<Result<(), Failure>>> = None;
    let mut reading = true;
    while reading || !running.is_empty() || settling.is_some() {
        // Biased, so that a command's events are printed before its result, and all of them before `idle`.
        tokio::select! {
            biased;
            line = lines.recv(), if reading => match line {
                Some(Some(line)) if line.trim_ascii().is_empty() => {}
                Some(line) => {
                    running.push(start(client, &conversation, line));
                    settling = None;
                }
                None => {
                    reading = false;
                    client.run(LeaveUnattended { conversation: scope.clone() }).await?;
                }
            },
            Some(event) = events.recv() => print(&event),
            Some(ended) = running.next() => {
                std::iter::from_fn(|| events.try_recv().ok()).for_each(|event| print(&event));
                match ended {
                    (Some(id), Ok(value)) => terminal::print_raw(&json!({"type": "result", "id": id, "value": value}).to_string()),
                    (Some(id), Err(Failure { code, message })) => {
                        terminal::print_raw(&json!({"type": "error", "id": id, "code": code, "message": message}).to_string());
                    }
                    (None, Err(failure)) => print_failure(failure, None),
                    (None, Ok(_)) => {}
                }
                settling = running.is_empty().then(|| client.run(Settle { conversation: scope.clone() }));
            }
            Some(settled) = OptionFuture::from(settling.as_mut()) => {
                settled?;
                settling = None;
                std::iter::from_fn(|| events.try_recv().ok()).for_each(|event| print(&event));
                print_event(&Event::Idle);
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn start(client: &Client, conversation: &ConversationId, line: Option<Vec<u8>>) -> BoxFuture<'static, Ended> {
    let parsed = line.ok_or_else(|| "it is longer than 16 MiB".to_owned());
    match parsed.and_then(|line| serde_json::from_slice(&line).map_err(|error| error.to_string())) {
        Ok(Value::Object(mut command)) => {
            command.entry("conversation").or_insert_with(|| json!(conversation));
            let id = command.get("id").cloned();
            client.call(Value::Object(command)).map(|result| (id, result)).boxed()
        }
        other => {
            let problem = other.err().unwrap_or_else(|| "it is not an object".to_owned());
            std::future::ready((
                None,
                Err(Failure::refused(format!("A command is one JSON object a line, but {problem}."))),
            ))
            .boxed()
        }
    }
}
