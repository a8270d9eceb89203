//! `retinue builtin`: all that the window's first run does for the built-in model.

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Subcommand;
use retinue_app::Client;
use retinue_protocol::text::gigabytes;
use retinue_protocol::{
    Event, Failure,
    builtin::{BuiltinModel, InstallModel, InstallStage, ListBuiltinModels, RemoveModel, UseModelFile},
    prompts::Choice,
};

use crate::terminal;

#[derive(Subcommand)]
pub enum Builtin {
    /// List the models, and whether they fit this computer
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Download a model and make it the default. An interrupted download goes on where it stopped
    Install {
        /// Its id, as `list` shows it [default: the recommended one]
        model: Option<String>,
        /// Download from this mirror of Hugging Face [default: HF_ENDPOINT]
        #[arg(long, value_name = "URL")]
        mirror: Option<String>,
        /// If the download is refused, take the next best model without asking
        #[arg(long)]
        yes: bool,
    },
    /// Make a GGUF file of your own the default model
    Use { file: PathBuf },
    /// Delete a downloaded model, or forget a file of your own
    Remove { model: String },
}

impl Builtin {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        match self {
            Self::List { json } => {
                let models = client.run(ListBuiltinModels {}).await?;
                match json {
                    true => terminal::print_raw(&serde_json::to_string(&models).map_err(Failure::internal)?),
                    false => models.iter().for_each(|model| terminal::print(&describe(model))),
                }
            }
            Self::Install { model, mirror, yes } => welcome(&install(client, model, mirror, yes).await?),
            Self::Use { file } => welcome(&client.run(UseModelFile { path: std::path::absolute(file)? }).await?),
            Self::Remove { model } => client.run(RemoveModel { model }).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(model: &BuiltinModel) -> String {
    let state =
        if model.installed { "installed".into() } else { format!("{} to download", gigabytes(model.download_bytes)) };
    let recommended = if model.recommended { ", recommended" } else { "" };
    let remark = model.unfit.as_ref().unwrap_or(&model.about.en);
    let memory = gigabytes(model.memory_bytes);
    format!("{:<14}{} ({state}, uses {memory} of memory{recommended})\n{:<14}{remark}", model.id, model.name, "")
}

fn welcome(model: &BuiltinModel) {
    terminal::print(&format!("{} is now the default model. Try:", model.name));
    for starter in &model.starters {
        terminal::print(&format!("  retinue ask \"{}\" --folder .", starter.en));
    }
}

async fn install(
    client: &Client,
    wanted: Option<String>,
    mirror: Option<String>,
    yes: bool,
) -> Result<BuiltinModel, Failure> {
    let models = client.run(ListBuiltinModels {}).await?;
    // With none that fits, the smallest has the most useful excuse.
    let best = models.iter().find(|model| model.recommended).or(models.iter().rfind(|model| model.unfit.is_some()));
    let mut model = wanted.or(best.map(|model| model.id.clone())).unwrap_or_default();
    let mut answers = None;
    loop {
        let failure = match download(client, InstallModel { model: model.clone(), mirror: mirror.clone() }).await {
            Ok(installed) => return Ok(installed),
            Err(failure) => failure,
        };
        let models = client.run(ListBuiltinModels {}).await?;
        let next = models.into_iter().skip_while(|listed| listed.id != model).skip(1).find(|next| next.recommended);
        let Some(next) = next else { return Err(failure) };
        if !yes && !std::io::stdin().is_terminal() {
            let message = format!("{failure} To get it: retinue builtin install {}", next.id);
            return Err(Failure::new(failure.code, message));
        }
        terminal::note(&failure.message);
        if !yes {
            terminal::note(&format!("Install it ({} to download)? [y/n]", gigabytes(next.download_bytes)));
            let answer = answers.get_or_insert_with(terminal::input_lines).recv().await.flatten();
            if terminal::choice(&answer.unwrap_or_default()) != Some(Choice::Once) {
                return Err(Failure::refused("No model was installed."));
            }
        }
        model = next.id;
    }
}

/// A terminal gets one line that keeps changing, and a log a line for each tenth.
async fn download(client: &Client, command: InstallModel) -> Result<BuiltinModel, Failure> {
    let (mut events, live) = (client.subscribe(), std::io::stderr().is_terminal());
    let mut installing = client.run(command);
    let mut shown = None;
    let outcome = loop {
        let event = tokio::select! {
            biased;
            Some(event) = events.recv() => event,
            outcome = &mut installing => break outcome,
        };
        let Event::Install { model, stage, done_bytes, total_bytes } = &*event else { continue };
        let percent = done_bytes * 100 / total_bytes.max(&1);
        let line = match stage {
            InstallStage::Downloading => format!("Downloading {model}: {percent}% of {}", gigabytes(*total_bytes)),
            InstallStage::Verifying => "Checking the download".to_owned(),
            InstallStage::Importing => "Preparing the model, which can take a few minutes".to_owned(),
        };
        let step = Some((*stage, percent / 10));
        if live {
            _ = write!(std::io::stderr(), "\r{line:<60}");
        } else if shown != step {
            terminal::note(&line);
        }
        shown = step;
    };
    if live && shown.is_some() {
        terminal::note("");
    }
    outcome
}
