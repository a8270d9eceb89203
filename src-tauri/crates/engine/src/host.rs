//! What the engine is to a tool.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use retinue_agent::Halt;
use retinue_protocol::{
    Mode,
    message::Finish,
    prompts::{Outcome, Question},
    settings::Settings,
};
use retinue_tools::{Host, ToolError};

use crate::Meter;

pub(crate) struct EngineHost {
    pub meter: Meter,
    pub granted_mode: Mode,
    /// The conversation's mode when the work started.
    pub starting_mode: Mode,
    /// Whether others than the owner read what comes of this work.
    pub outside: bool,
    pub person_said: String,
    pub inherited_files: bool,
}

fn tool_error(halt: Halt) -> ToolError {
    match halt {
        Halt::Stopped => ToolError::Cancelled,
        Halt::Pause(pause, why) => ToolError::Pause(pause, why),
        Halt::Failed(failure) => failure.into(),
    }
}

#[async_trait]
impl Host for EngineHost {
    async fn ask(&self, question: Question) -> Outcome {
        let Meter { engine, account } = &self.meter;
        engine.ask(&account.conversation, account.ticket.as_ref(), question).await
    }

    fn mode(&self) -> Mode {
        let Meter { engine, account } = &self.meter;
        let changed = account.ticket.as_ref().and_then(|ticket| engine.board.lock().mode_since_start(ticket));
        self.granted_mode.min(changed.unwrap_or(self.starting_mode))
    }

    fn settings(&self) -> Arc<Settings> {
        let mut settings = self.meter.engine.settings();
        if self.outside {
            // The owner opened those private hosts for their own work, not to be quoted in a thread.
            Arc::make_mut(&mut settings).web.allow_hosts.clear();
        }
        settings
    }

    fn person_said(&self) -> String {
        self.person_said.clone()
    }

    fn inherited_files(&self) -> bool {
        self.inherited_files
    }

    async fn complete(&self, system: &str, user: &str) -> Result<String, ToolError> {
        let model = self.meter.engine.model_for(&self.meter.account.who)?;
        match self.meter.aside(&model, system, user).await.map_err(tool_error)? {
            (text, Finish::Complete) => Ok(text),
            (_, Finish::Length) => Err(ToolError::Failed("The model's reply was cut off at its length limit.".into())),
            (_, Finish::Refused) => Err(ToolError::Failed("The model refused this text.".into())),
        }
    }

    async fn paid(
        &self,
        model: &str,
        request: &str,
        usd: f64,
        call: BoxFuture<'static, Result<Vec<u8>, ToolError>>,
    ) -> Result<Vec<u8>, ToolError> {
        self.meter.paid(model, request, usd, call).await.map_err(tool_error)?
    }
}
