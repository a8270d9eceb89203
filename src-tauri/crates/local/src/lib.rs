//! The child program that runs llama.cpp. `retinue_protocol::builtin::wire` has its messages.

mod cache;
mod context;
mod cpu;
mod gguf;
mod import;
mod job;
mod model;
mod sampler;
mod serve;
mod warm_start;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use serde_json::{Value, from_value, to_value};

pub fn main() -> ExitCode {
    if std::env::args().nth(1).as_deref() != Some("serve") {
        return retinue_offload::serve(run_job);
    }
    let Err(error) = serve::run();
    eprintln!("{error:#}");
    ExitCode::FAILURE
}

fn run_job(job: &str, request: Value) -> anyhow::Result<Value> {
    Ok(match job {
        "import" => to_value(import::run(&from_value(request)?)?)?,
        "inspect" => to_value(model::inspect(&from_value::<PathBuf>(request)?)?)?,
        _ => bail!("There is no job called {job}."),
    })
}
