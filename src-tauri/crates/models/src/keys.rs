//! Every secret of the app.
//!
//! Invariant: a secret is in the OS keyring, the environment or memory, and never in a file of ours.

use std::{collections::HashMap, sync::Arc, time::Duration};

use keyring::Entry;
use parking_lot::Mutex;
use retinue_protocol::{Failure, FailureCode, providers::KeyStatus};

const SERVICE: &str = "retinue";
/// Long enough to type a password into the keyring's unlock dialog.
const KEYRING_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Clone, Default)]
pub struct Keys(Arc<Inner>);

#[derive(Default)]
struct Inner {
    memory_only: bool,
    this_run: Mutex<HashMap<String, String>>,
    /// What the keyring last said. The lock is held while asking, so agents that start together ask once.
    stored: tokio::sync::Mutex<HashMap<String, Option<String>>>,
}

impl Keys {
    pub fn new() -> Self {
        Self::default()
    }

    /// Keys that never touch the keyring.
    pub fn in_memory() -> Self {
        Self(Arc::new(Inner { memory_only: true, ..Inner::default() }))
    }

    /// The environment variable that stands in for a stored key: `RETINUE_KEY_PROVIDER_OPENAI` for `provider:openai`.
    pub fn variable(name: &str) -> String {
        format!("RETINUE_KEY_{}", name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    /// Looks in this run's memory, then the environment, then the keyring. With no keyring at all, nothing is stored.
    pub async fn get(&self, name: &str) -> Result<Option<String>, Failure> {
        let this_run = self.0.this_run.lock().get(name).cloned();
        let at_hand = this_run.or_else(|| crate::environment::variable(&Self::variable(name)));
        if at_hand.is_some() || self.0.memory_only {
            return Ok(at_hand);
        }
        let mut stored = self.0.stored.lock().await;
        if let Some(key) = stored.get(name) {
            return Ok(key.clone());
        }
        let account = name.to_owned();
        let key =
            ask_keyring(move || absent_is_none(Entry::new(SERVICE, &account).and_then(|entry| entry.get_password())));
        let key = key.await.map_err(|cause| unusable(name, &cause))?;
        stored.insert(name.to_owned(), key.clone());
        Ok(key)
    }

    /// Stores a secret, or forgets it if it is `None` or blank.
    pub async fn set(&self, name: &str, key: Option<String>, this_run_only: bool) -> Result<(), Failure> {
        // Pasted keys often bring a space or line break along.
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let in_memory = this_run_only || self.0.memory_only;
        if !in_memory {
            let mut stored = self.0.stored.lock().await;
            let (account, secret) = (name.to_owned(), key.clone());
            let written = ask_keyring(move || {
                let entry = Entry::new(SERVICE, &account);
                match secret {
                    Some(secret) => entry?.set_password(&secret),
                    None => absent_is_none(entry.and_then(|entry| entry.delete_credential())).map(drop),
                }
            });
            written.await.map_err(|cause| unusable(name, &cause))?;
            stored.insert(name.to_owned(), key.clone());
        }
        match key.filter(|_| in_memory) {
            Some(key) => self.0.this_run.lock().insert(name.to_owned(), key),
            None => self.0.this_run.lock().remove(name),
        };
        Ok(())
    }

    pub async fn status(&self, names: &[String]) -> KeyStatus {
        let mut status = KeyStatus { keyring_problem: None, stored: Vec::new() };
        if !self.0.memory_only {
            let probe = ask_keyring(|| Entry::new(SERVICE, "status").map(drop));
            status.keyring_problem = probe.await.err().map(|cause| format!("Keys cannot be saved here: {cause}."));
        }
        for name in names {
            match self.get(name).await {
                Ok(key) => status.stored.extend(key.map(|_| name.clone())),
                Err(failure) => status.keyring_problem = Some(failure.message),
            }
        }
        status
    }

    /// Asks the keyring again next time, since another process may have stored a better key.
    pub async fn refresh(&self, name: &str) {
        self.0.stored.lock().await.remove(name);
    }
}

fn absent_is_none<T>(result: keyring::Result<T>) -> keyring::Result<Option<T>> {
    match result {
        Err(keyring::Error::NoEntry | keyring::Error::NoDefaultStore) => Ok(None),
        other => other.map(Some),
    }
}

/// Not `spawn_blocking`: an unlock dialog that nobody answers would keep the runtime from shutting down.
async fn ask_keyring<T: Send + 'static>(
    ask: impl FnOnce() -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let (sender, answer) = tokio::sync::oneshot::channel();
    let thread = std::thread::Builder::new().name("keyring".into());
    thread.spawn(move || drop(sender.send(ask()))).map_err(|error| error.to_string())?;
    match tokio::time::timeout(KEYRING_TIMEOUT, answer).await {
        Ok(Ok(Ok(value))) => Ok(value),
        Ok(Ok(Err(keyring::Error::NoDefaultStore))) => Err("this computer has no keyring running".into()),
        Ok(Ok(Err(keyring::Error::NoStorageAccess(_)))) => Err("the keyring is locked, or has not been set up".into()),
        Ok(Ok(Err(error))) => Err(error.to_string()),
        Ok(Err(_)) | Err(_) => Err("the keyring did not answer".into()),
    }
}

fn unusable(name: &str, cause: &str) -> Failure {
    let variable = Keys::variable(name);
    let advice = format!("Use the key for this run only, or put it in the environment variable {variable}.");
    Failure::new(FailureCode::NoKeyring, format!("The system keyring cannot be used: {cause}. {advice}"))
}
