//! `${NAME}` in a server's settings, and the secrets that it stands for.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::{Captures, Regex};
use retinue_models::Keys;
use retinue_protocol::mcp::McpServer;

/// Shorter values turn up in ordinary text, and hiding them would garble it.
const SHORTEST_HIDDEN: usize = 8;

/// Also `${env:NAME}`, `${input:NAME}` and `${NAME:-default}`, as other clients write them.
pub(crate) static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{(?:env:|input:)?([A-Za-z0-9_.-]+)(?::-([^}]*))?\}").expect("the pattern is valid")
});

pub(crate) fn key_name(server: &str, secret: &str) -> String {
    format!("mcp:{server}:{secret}")
}

fn values(server: &mut McpServer) -> impl Iterator<Item = &mut String> {
    let single = [&mut server.command, &mut server.url, &mut server.client_id, &mut server.client_secret];
    single
        .into_iter()
        .flatten()
        .chain(&mut server.args)
        .chain(server.env.values_mut())
        .chain(server.headers.values_mut())
}

pub(crate) fn names(server: &McpServer) -> BTreeSet<String> {
    let mut server = server.clone();
    let names =
        |value: &mut String| PLACEHOLDER.captures_iter(value).map(|found| found[1].to_owned()).collect::<Vec<_>>();
    values(&mut server).flat_map(names).collect()
}

/// A server's secrets, by name.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeMap<String, String>);

impl Secrets {
    /// The settings with every placeholder filled in.
    pub(crate) async fn fill(keys: &Keys, name: &str, settings: &McpServer) -> Result<(McpServer, Self), String> {
        let mut secrets = BTreeMap::new();
        for secret in names(settings) {
            let stored = keys.get(&key_name(name, &secret)).await.ok().flatten();
            secrets.extend(stored.or_else(|| std::env::var(&secret).ok()).map(|value| (secret, value)));
        }
        let (mut filled, mut missing) = (settings.clone(), None);
        for value in values(&mut filled) {
            let fill = |found: &Captures| {
                let value = secrets.get(&found[1]).map(String::as_str).or(found.get(2).map(|default| default.as_str()));
                missing = missing.take().or(value.is_none().then(|| found[1].to_owned()));
                value.unwrap_or_default().to_owned()
            };
            *value = PLACEHOLDER.replace_all(value, fill).into_owned();
        }
        match missing {
            Some(secret) => Err(format!(
                "The value of {secret} is in neither the keyring nor the environment. Edit the server and enter it in place of ${{{secret}}}."
            )),
            None => Ok((filled, Self(secrets))),
        }
    }

    /// `text` with each secret put back as its placeholder, so that none reaches a model, the ledger or a log.
    pub(crate) fn hide(&self, mut text: String) -> String {
        let mut hidden: Vec<(&str, &str)> = (self.0.iter())
            .map(|(name, value)| (name.as_str(), value.strip_prefix("Bearer ").unwrap_or(value)))
            .filter(|(name, value)| must_be_hidden(name, value))
            .collect();
        // The longest first, since one may hold another.
        hidden.sort_by_key(|(_, value)| Reverse(value.len()));
        for (name, value) in hidden {
            text = text.replace(value, &format!("${{{name}}}"));
        }
        text
    }
}

/// An address, a path or a plain word that was kept out of the settings only as a precaution is of use in results.
fn must_be_hidden(name: &str, value: &str) -> bool {
    let is_place = (value.contains("://") || value.starts_with('/')) && !value.contains(['@', '?']);
    let is_word = !name.starts_with("ARGUMENT_") && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    value.len() >= SHORTEST_HIDDEN && (!is_place && !is_word || crate::import::names_a_secret(name) || name == "URL")
}
