//! `retinue-local serve`, spoken to directly.

use std::process::Stdio;

use retinue_offload::{Program, locate};
use retinue_protocol::builtin::wire::{Generate, Inspection, Load, News, Order, Report, Tally, Turn};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::{Bench, in_time, tiny};

struct Server {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Server {
    async fn start(bench: &Bench, cpu: &str) -> Self {
        let mut command = Command::new(locate(Program::Local).unwrap());
        command.arg("serve").env("RETINUE_CPU", cpu).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut process = command.spawn().unwrap();
        let mut server = Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process };
        let (file, warm_start) = (bench.file("model.gguf"), Some(bench.file("test.warm")));
        server.send(Load { file, context_tokens: tiny::CONTEXT_TOKENS, threads: 1, warm_start }).await;
        server
    }

    async fn send(&mut self, value: impl Serialize) {
        let line = serde_json::to_string(&value).unwrap() + "\n";
        self.process.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
    }

    async fn next(&mut self) -> Report {
        serde_json::from_str(&in_time(self.lines.next_line()).await.unwrap().expect("it is running")).unwrap()
    }

    /// Fails if any other job ends first.
    async fn answer(&mut self, order: Generate) -> (String, Tally) {
        let (id, mut reply) = (order.id, String::new());
        self.send(Order::Generate(order)).await;
        loop {
            match self.next().await {
                Report { id: from, news: News::Text(text) } if from == id => reply += &text,
                Report { id: from, news: News::Done(tally) } if from == id => return (reply, tally),
                Report { news: News::Alive | News::Text(_), .. } => {}
                other => panic!("{other:?}"),
            }
        }
    }
}

/// Its grammar never ends, so it writes exactly `max_tokens`.
fn order(id: u64, system: &str, user: &str, max_tokens: u32) -> Generate {
    let turns = [("system", system), ("user", user)].map(|(role, text)| Turn { role: role.into(), text: text.into() });
    Generate { id, turns: turns.into(), grammar: Some("root ::= [a-y] root".into()), max_tokens, ..Generate::default() }
}

#[tokio::test]
async fn two_agents_that_take_turns_both_keep_their_prefixes_and_get_the_same_replies() {
    let bench = Bench::installed().await;
    let (hers, his) = ("She routes. ".repeat(60), "He writes. ".repeat(70));
    let mut alone = Server::start(&bench, "").await;
    alone.answer(order(1, &hers, "one", 20)).await;
    let (undisturbed, _) = alone.answer(order(2, &hers, "two", 20)).await;

    let mut shared = Server::start(&bench, "").await;
    assert_eq!(shared.answer(order(1, &hers, "one", 20)).await.1.reused, 0);
    shared.answer(order(2, &his, "one", 20)).await;
    let (reply, tally) = shared.answer(order(3, &hers, "two", 20)).await;
    assert!(tally.reused > hers.len() && tally.output == 20 && !tally.complete, "{tally:?}");
    assert_eq!(reply, undisturbed);
    let (other, tally) = shared.answer(order(4, &his, "two", 20)).await;
    assert!(tally.reused > his.len() && other != reply, "{tally:?}");
}

#[tokio::test]
async fn the_instructions_are_not_read_again_after_a_restart_unless_their_file_is_damaged() {
    let (bench, system) = (Bench::installed().await, "She routes. ".repeat(60));
    let ask = async || {
        Server::start(&bench, "").await.answer(Generate { lasting_turns: 1, ..order(1, &system, "one", 20) }).await
    };
    let (cold, warm) = (ask().await, ask().await);
    assert!(cold.1.reused == 0 && warm.1.reused > system.len() && cold.0 == warm.0, "{cold:?} {warm:?}");

    let saved = std::fs::read(bench.file("test.warm")).unwrap();
    std::fs::write(bench.file("test.warm"), &saved[..saved.len() / 2]).unwrap();
    let (reply, tally) = ask().await;
    assert_eq!((reply, tally.reused), (cold.0, 0));
}

#[tokio::test]
async fn the_assistant_goes_before_work_that_has_begun_which_then_goes_on_until_it_is_cancelled() {
    let bench = Bench::installed().await;
    let mut server = Server::start(&bench, "").await;
    // More than a pipe holds, so it cannot end unread.
    server.send(Order::Generate(order(1, "He writes.", "one", 8000))).await;
    server.send(Order::Generate(order(2, "He waits.", "one", 1))).await;
    while !matches!(server.next().await.news, News::Text(_)) {}

    server.answer(Generate { urgent: true, ..order(3, "She routes.", "one", 20) }).await;
    while !matches!(server.next().await, Report { id: 1, news: News::Text(_) }) {}
    server.send(Order::Cancel(2)).await;
    server.send(Order::Cancel(1)).await;
    server.answer(order(4, "He is next.", "one", 20)).await;
}

#[tokio::test]
async fn it_exits_in_the_middle_of_a_reply_when_its_parent_is_gone() {
    let bench = Bench::installed().await;
    let mut server = Server::start(&bench, "").await;
    server.send(Order::Generate(order(1, "He writes.", "one", 8000))).await;
    server.next().await;
    drop(server.process.stdin.take());
    assert!(in_time(server.process.wait()).await.unwrap().success());
}

#[cfg(target_arch = "x86_64")]
#[tokio::test]
async fn vector_instructions_are_chosen_at_run_time_and_the_baseline_works_too() {
    let bench = Bench::installed().await;
    let found: Inspection = retinue_offload::run(Program::Local, "inspect", &bench.file("model.gguf")).await.unwrap();
    assert_eq!(found.instructions != "baseline", is_x86_feature_detected!("avx2"));
    assert_eq!(Server::start(&bench, "baseline").await.answer(order(1, "He writes.", "one", 20)).await.0.len(), 20);
}
