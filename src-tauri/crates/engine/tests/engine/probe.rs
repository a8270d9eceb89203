//! A tool that does what a test tells it. It takes the name `shell`, so writers with no role get it.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;
use retinue_harness::Setup;
use retinue_protocol::message::ToolSpec;
use retinue_testkit::Script;
use retinue_tools::{Context, Effect, Tool, ToolError};
use serde_json::json;

type Behaviour = Arc<dyn Fn() -> BoxFuture<'static, String> + Send + Sync>;

struct Probe(Behaviour);

#[async_trait]
impl Tool for Probe {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new("shell", "A probe.", json!({"type": "object"}))
    }

    fn effect(&self) -> Effect {
        Effect::Outside
    }

    async fn run(&self, _: &Context, _: &str) -> Result<String, ToolError> {
        Ok(self.0().await)
    }
}

pub fn with_probe(setup: Setup, behaviour: impl Fn() -> BoxFuture<'static, String> + Send + Sync + 'static) -> Setup {
    let behaviour: Behaviour = Arc::new(behaviour);
    setup.install(move |extensions| extensions.tool(Arc::new(Probe(behaviour.clone()))))
}

pub fn call_probe() -> Script {
    Script::call("shell", json!({}))
}

pub fn report(status: &str, text: &str) -> Script {
    Script::call("report", json!({"status": status, "text": text}))
}

pub fn write(path: &str, content: &str) -> Script {
    Script::call("write_file", json!({"path": path, "content": content}))
}
