//! `retinue providers`: model services, their keys, and who uses which model.

use std::{io::IsTerminal, process::ExitCode};

use clap::Subcommand;
use retinue_app::Client;
use retinue_protocol::{
    Failure,
    providers::{
        Api, ListModels, ListPresets, ModelChoice, Preset, ProviderSettings, ReadKeyStatus, ReadModelChoice, SetKey,
        TestModel,
    },
    settings::{ReadSettings, SetSetting},
    team::ReadTeam,
};
use serde_json::{Value, json};

use crate::terminal;

const MOST_KEY_BYTES: u64 = 16 << 10;

#[derive(Subcommand)]
pub enum Providers {
    /// Show the providers that are set up, and who uses which model
    List,
    /// Show the services that Retinue knows
    Presets,
    /// Set up a provider. The first one also becomes the default
    Add {
        /// A preset's name, or a name of your own with --url
        #[arg(value_parser = name)]
        provider: String,
        /// The API's address, such as https://example.com/v1
        #[arg(long)]
        url: Option<String>,
        /// chat, responses or messages
        #[arg(long, value_parser = api)]
        api: Option<Api>,
        /// The preset that this address behaves like
        #[arg(long, value_parser = name)]
        preset: Option<String>,
    },
    /// Remove a provider, its key and the choices that name it
    Remove { provider: String },
    /// Store a key in the system keyring. It is read from standard input
    Key {
        /// A provider, or another secret's full name such as search:tavily
        provider: String,
        /// Delete the stored key instead
        #[arg(long)]
        forget: bool,
    },
    /// Ask a provider which models it offers
    Models { provider: String },
    /// Choose the default model, or one role's
    Use {
        provider: String,
        model: String,
        /// A role's id, or reviewer
        #[arg(long)]
        role: Option<String>,
    },
    /// Put a role back on the default model
    Reset { role: String },
    /// Make one tiny call to the assistant's model, or one role's
    Test {
        #[arg(long, default_value = "assistant")]
        role: String,
    },
}

fn name(text: &str) -> Result<String, &'static str> {
    let plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    plain.then(|| text.to_lowercase()).ok_or("use letters, digits, - and _")
}

fn api(text: &str) -> Result<Api, &'static str> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|_| "use chat, responses or messages")
}

impl Providers {
    pub async fn run(self, client: &Client) -> Result<ExitCode, Failure> {
        match self {
            Self::List => list(client).await?,
            Self::Presets => {
                for Preset { id, base_url, models, .. } in client.run(ListPresets {}).await? {
                    terminal::print(format!("{id:<11} {base_url:<56} {}", models.join(", ")).trim_end());
                }
            }
            Self::Add { provider, url, api, preset } => {
                add(client, &provider, ProviderSettings { preset, api, base_url: url }).await?
            }
            Self::Remove { provider } => remove(client, &known(client, &provider).await?).await?,
            Self::Key { provider, forget } => {
                let name = if provider.contains(':') { provider } else { key_name(&known(client, &provider).await?) };
                let key = if forget { None } else { Some(read_key()?) };
                client.run(SetKey { name, key, this_run_only: None }).await?;
                terminal::note(if forget { "The key is forgotten." } else { "The key is in the system keyring." });
            }
            Self::Models { provider } => {
                let provider = known(client, &provider).await?;
                client.run(ListModels { provider }).await?.iter().for_each(|model| terminal::print(model));
            }
            Self::Use { provider, model, role } => {
                let choice = json!(ModelChoice { provider: known(client, &provider).await?, model });
                match role {
                    Some(role) => set(client, &["roles", &member(client, &role).await?], choice).await?,
                    None => set(client, &["default"], choice).await?,
                }
            }
            Self::Reset { role } => set(client, &["roles", &member(client, &role).await?], Value::Null).await?,
            Self::Test { role } => {
                let choice = client.run(ReadModelChoice { who: member(client, &role).await? }).await?;
                client.run(TestModel { choice: choice.clone() }).await?;
                terminal::print(&format!("{} works.", describe(&choice)));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn list(client: &Client) -> Result<(), Failure> {
    let models = client.run(ReadSettings {}).await?.models;
    let keys = client.run(ReadKeyStatus { names: models.providers.keys().map(|id| key_name(id)).collect() }).await?;
    for id in models.providers.keys() {
        terminal::print(&format!("{id}: {}", if keys.stored.contains(&key_name(id)) { "has a key" } else { "no key" }));
    }
    match client.run(ReadModelChoice { who: "task".into() }).await {
        Ok(choice) => terminal::print(&format!("default: {}", describe(&choice))),
        Err(failure) => terminal::note(&failure.message),
    }
    for who in models.roles.into_keys() {
        let choice = client.run(ReadModelChoice { who: who.clone() }).await?;
        terminal::print(&format!("{who}: {}", describe(&choice)));
    }
    keys.keyring_problem.iter().for_each(|problem| terminal::note(problem));
    Ok(())
}

async fn add(client: &Client, id: &str, provider: ProviderSettings) -> Result<(), Failure> {
    let like = provider.preset.as_deref().unwrap_or(id);
    let preset = client.run(ListPresets {}).await?.into_iter().find(|preset| preset.id == like);
    if preset.is_none() && (provider.base_url.is_none() || provider.preset.is_some()) {
        let advice = "See `retinue providers presets`, or give the service's address with --url.";
        return Err(Failure::refused(format!("There is no preset \"{like}\". {advice}")));
    }
    set(client, &["providers", id], json!(provider)).await?;
    let has_default = client.run(ReadSettings {}).await?.models.default.is_some();
    match preset.as_ref().and_then(|preset| preset.models.first()).filter(|_| !has_default) {
        Some(model) => {
            set(client, &["default"], json!({"provider": id, "model": model})).await?;
            terminal::note(&format!("The default model is now {model}."));
        }
        None => terminal::note(&format!("To choose one of its models: retinue providers use {id} MODEL")),
    }
    if preset.is_none_or(|preset| preset.needs_key) {
        terminal::note(&format!("To store its key: retinue providers key {id}"));
    }
    Ok(())
}

async fn remove(client: &Client, id: &str) -> Result<(), Failure> {
    client.run(SetKey { name: key_name(id), key: None, this_run_only: None }).await?;
    let models = client.run(ReadSettings {}).await?.models;
    for (role, _) in models.roles.iter().filter(|(_, choice)| choice.provider == id) {
        set(client, &["roles", role], Value::Null).await?;
    }
    if models.default.is_some_and(|choice| choice.provider == id) {
        set(client, &["default"], Value::Null).await?;
        terminal::note("There is no default model now. To choose one: retinue providers use PROVIDER MODEL");
    }
    set(client, &["providers", id], Value::Null).await
}

/// Never an argument, which the shell's history and the process list would show.
pub fn read_key() -> Result<String, Failure> {
    let input = std::io::stdin();
    let text = match input.is_terminal() {
        true => rpassword::prompt_password("Paste the key (it will not show): ")?,
        false => std::io::read_to_string(std::io::Read::take(input, MOST_KEY_BYTES))?,
    };
    let key = text.trim_start_matches('\u{feff}').trim();
    if key.is_empty() || key.contains('\n') || text.len() as u64 >= MOST_KEY_BYTES {
        return Err(Failure::refused("Give the key alone, on one line of standard input."));
    }
    Ok(key.to_owned())
}

/// The id of a provider that is set up or has a preset, in whatever case it was typed.
async fn known(client: &Client, typed: &str) -> Result<String, Failure> {
    let own = client.run(ReadSettings {}).await?.models.providers.into_keys();
    let presets = client.run(ListPresets {}).await?.into_iter().map(|preset| preset.id);
    // What was typed is not repeated: it may be a key, pasted in the wrong place.
    let unknown =
        || Failure::refused("There is no such provider. See `retinue providers list` and `retinue providers presets`.");
    own.chain(presets).chain(["builtin".to_owned()]).find(|id| id.eq_ignore_ascii_case(typed)).ok_or_else(unknown)
}

async fn member(client: &Client, typed: &str) -> Result<String, Failure> {
    let team = client.run(ReadTeam {}).await?;
    let members = std::iter::once(team.assistant).chain(team.roles).chain([team.reviewer]);
    let ids: Vec<_> = members.map(|member| member.id).chain(["task".to_owned()]).collect();
    let unknown = || Failure::refused(format!("There is no role \"{typed}\". The roles are {}.", ids.join(", ")));
    ids.iter().find(|id| id.eq_ignore_ascii_case(typed)).cloned().ok_or_else(unknown)
}

async fn set(client: &Client, path: &[&str], value: Value) -> Result<(), Failure> {
    let path = ["models"].iter().chain(path).map(|&name| name.to_owned()).collect();
    client.run(SetSetting { path, value }).await.map(drop)
}

fn key_name(provider: &str) -> String {
    format!("provider:{provider}")
}

fn describe(choice: &ModelChoice) -> String {
    format!("{} ({})", choice.model, choice.provider)
}
