mod calendar;
mod history;
mod memory;
mod proposals;
mod schedules;

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use retinue_agenda::{Moment, Tz};
use retinue_harness::{Desk, Setup, task_of};
use retinue_ledger::{ConversationRecord, Limits};
use retinue_protocol::{Command, ConversationId, Millis, Mode, calendar::CheckClock, chat::NewConversation};
use retinue_testkit::{Script, Seen};
use serde_json::{Value, json};

const TOOLS: [&str; 7] = ["remember", "forget", "search_history", "diary", "calendar", "schedule", "propose"];

fn utc(text: &str) -> Millis {
    Moment::parse(text).unwrap().instant(Tz::UTC)
}

/// An engine with a clock that the test sets, whose assistant makes the calls that she is cued to.
/// A sub-agent fails if its task starts with "fail", hangs on "hang", never ends on "costly",
/// and otherwise reports its task in capitals.
struct Stage {
    desk: Desk,
    cues: Arc<Mutex<VecDeque<Script>>>,
    now: Arc<Mutex<Millis>>,
}

impl Stage {
    async fn new() -> Self {
        Self::with(Setup::default()).await
    }

    async fn with(setup: Setup) -> Self {
        let (cues, now) = (Arc::<Mutex<VecDeque<Script>>>::default(), Arc::new(Mutex::new(utc("2027-03-12T12:00"))));
        let (setup, next) = (Setup { now: Some(now.clone()), ..setup }.install(retinue_app::install), cues.clone());
        let desk = setup.start(move |seen| match task_of(seen) {
            _ if seen.is_assistant() => next.lock().pop_front().unwrap_or_else(|| Script::say("Fine.")),
            task if task.starts_with("fail") => Script::call("report", json!({"status": "failed", "text": "No luck."})),
            "costly" => Script::call("list_files", json!({})).usage(400, 20),
            task if task.starts_with("hang") => Script::hang(),
            task => Script::say(task.to_uppercase()),
        });
        Self { desk: desk.await, cues, now }
    }

    fn cue(&self, script: Script) {
        self.cues.lock().push_back(script);
    }

    async fn run<C: Command>(&self, command: C) -> C::Reply {
        self.desk.engine.run(command).await.unwrap()
    }

    /// The request that the message leads to last.
    async fn say(&mut self, message: &str) -> Seen {
        self.desk.ask(message).await;
        self.desk.assistant_requests().pop().unwrap()
    }

    /// She answers the message with this call. Returns its result.
    async fn call(&mut self, message: &str, tool: &str, arguments: Value) -> String {
        self.cue(Script::call(tool, arguments));
        self.say(message).await;
        self.last_result()
    }

    fn last_result(&self) -> String {
        self.desk.assistant_requests().pop().unwrap().tool_results().pop().unwrap().to_owned()
    }

    /// Has a sub-agent report this text, in capitals, within the person's turn.
    fn cue_report(&self, text: &str) {
        self.cue(Script::call("delegate", json!({"tasks": [{"task": text, "role": "analyst"}]})));
    }

    /// Has her make this call in a turn that a report starts.
    async fn call_after_a_report(&mut self, tool: &str, arguments: Value) -> String {
        let tasks = json!({"tasks": [{"task": "fail at once", "role": "analyst", "background": true}]});
        self.cue(Script::call("delegate", tasks));
        self.cue(Script::say("On it."));
        self.say("Look into it.").await;
        self.cue(Script::call(tool, arguments));
        let ticket = self.desk.card("fail at once").await.ticket;
        self.run(retinue_protocol::tickets::Retry { ticket }).await;
        self.desk.settle().await;
        self.last_result()
    }

    async fn next_conversation(&mut self) -> ConversationId {
        let new = self.run(NewConversation { folder: Some(self.desk.scratch.folder()), mode: None }).await;
        std::mem::replace(&mut self.desk.conversation, new.conversation)
    }

    /// Sets the clock, in UTC, and waits for all that follows.
    async fn at(&mut self, time: &str) {
        *self.now.lock() = utc(time);
        self.run(CheckClock {}).await;
        self.desk.settle().await;
    }
}

#[tokio::test]
async fn the_tools_are_small_and_the_prefix_is_the_same_whatever_she_knows() {
    let mut stage = Stage::new().await;
    let first = stage.say("Hello").await;
    let tools = first.body["tools"].as_array().unwrap().iter();
    let sizes: Vec<_> = tools
        .filter(|tool| TOOLS.iter().any(|name| tool["function"]["name"] == *name))
        .map(|t| t.to_string().len())
        .collect();
    println!("{sizes:?} of {} bytes", first.raw.len());
    assert_eq!(sizes.len(), TOOLS.len());
    assert!(sizes.iter().sum::<usize>() <= 4_500, "{sizes:?}");

    stage.call("I like tea", "remember", json!({"text": "Likes green tea"})).await;
    let before = stage.say("And?").await;
    stage
        .run(retinue_protocol::memory::SaveMemory { memory: None, text: "Lives in Porto".into(), profile: true })
        .await;
    let after = stage.say("And now?").await;
    assert!(after.last_text().contains("Lives in Porto") && !after.last_text().contains("green tea"));
    assert_eq!((after.system(), &after.body["tools"]), (first.system(), &first.body["tools"]));
    assert!(after.messages().starts_with(before.messages()));
}

#[tokio::test]
async fn nothing_of_the_owners_reaches_an_outside_thread_or_a_sub_agent() {
    let mut stage = Stage::new().await;
    stage.call("I live in Porto", "remember", json!({"text": "Lives in Porto", "profile": true})).await;
    stage.call("I move in May", "diary", json!({"text": "They leave Porto in May"})).await;
    stage.next_conversation().await;
    stage.cue_report("count");
    assert!(stage.say("Count").await.contains("Porto"));
    let brief = stage.desk.requests_for("count").remove(0);
    assert!(!brief.contains("Porto") && TOOLS.iter().all(|tool| !brief.tool_names().contains(tool)));

    let record = ConversationRecord::new(ConversationId::random(), vec![stage.desk.scratch.folder()], Mode::Auto);
    let record = ConversationRecord { limits: Limits { outside: true, ..Limits::default() }, ..record };
    stage.desk.conversation = stage.desk.engine.ledger.person().start_conversation(record).await.unwrap().id.clone();
    for tool in TOOLS {
        stage.cue(Script::call(tool, json!({"query": "live", "action": "list"})));
        let (person, thread) = (stage.desk.engine.ledger.person(), stage.desk.conversation.clone());
        // Only a channel may write in a thread, so it is the owner's for an instant, within one commit.
        let mark = |outside| person.update_conversation(thread.clone(), move |record| record.limits.outside = outside);
        let queued = (mark(false), person.send(thread.clone(), "Where do they live?".into(), Vec::new()), mark(true));
        tokio::try_join!(queued.0, queued.1, queued.2).unwrap();
        stage.desk.settle().await;
        assert!(stage.last_result().contains("not one of your tools"), "{tool}: {}", stage.last_result());
    }
    let last = stage.desk.assistant_requests().pop().unwrap();
    assert!(!last.contains("Porto") && TOOLS.iter().all(|tool| !last.tool_names().contains(tool)));
}
