//! A desk whose settings and person's words the test can change.
#![allow(dead_code, reason = "the MCP tests share this file")]

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use retinue_protocol::{
    Mode, Scope,
    prompts::{Outcome, Question},
    settings::Settings,
};
use retinue_tools::{Context, Host, Seat, Tool, ToolError};
use serde_json::Value;

use crate::desk::{Desk, Person};

pub struct Owner {
    person: Arc<Person>,
    pub settings: Mutex<Settings>,
    pub said: Mutex<String>,
    pub inherited_files: Mutex<bool>,
}

#[async_trait]
impl Host for Owner {
    async fn ask(&self, question: Question) -> Outcome {
        self.person.ask(question).await
    }

    fn mode(&self) -> Mode {
        self.person.mode()
    }

    fn settings(&self) -> Arc<Settings> {
        Arc::new(self.settings.lock().clone())
    }

    fn person_said(&self) -> String {
        self.said.lock().clone()
    }

    fn inherited_files(&self) -> bool {
        *self.inherited_files.lock()
    }

    async fn complete(&self, system: &str, user: &str) -> Result<String, ToolError> {
        self.person.complete(system, user).await
    }

    async fn paid(
        &self,
        _: &str,
        _: &str,
        _: f64,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError> {
        call.await
    }
}

pub struct Study {
    pub desk: Desk,
    pub owner: Arc<Owner>,
}

impl Study {
    pub async fn new(mode: Mode, settings: Settings) -> Self {
        let desk = Desk::new(mode).await;
        let (person, settings) = (desk.person.clone(), Mutex::new(settings));
        Self {
            desk,
            owner: Arc::new(Owner { person, settings, said: Mutex::default(), inherited_files: Mutex::default() }),
        }
    }

    pub async fn seat(&self, scope: Scope) -> Seat {
        Seat { host: self.owner.clone(), ..self.desk.seat(scope, &[]).await }
    }

    pub async fn agent(&self, scope: Scope) -> Context {
        self.desk.journal.context(self.seat(scope).await)
    }
}

pub async fn run(tools: &[Arc<dyn Tool>], cx: &Context, name: &str, arguments: Value) -> Result<String, ToolError> {
    let tool = tools.iter().find(|tool| tool.spec().name == name).unwrap_or_else(|| panic!("{name} is not offered"));
    tool.run(cx, &arguments.to_string()).await
}
