//! Providers and keys, through the real program and a real keyring of the test's own.
#![cfg(target_os = "linux")]

use std::{path::Path, process::Stdio};

use retinue_harness::{Cli, delegates, in_time};
use retinue_testkit::{Script, ScriptedModel};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, Command},
};

const KEY: &str = "sk-live-7f3a9c1e5b8d2046";

struct Person {
    cli: Cli,
    environment: Vec<(&'static str, String)>,
}

impl Person {
    /// The session bus that it is given does not exist, so the real user's keyring is out of reach.
    fn with_no_keyring() -> Self {
        let cli = Cli::new(env!("CARGO_BIN_EXE_retinue"), None);
        let bus = format!("unix:path={}/no-bus", cli.scratch.root().display());
        Self { cli, environment: vec![("DBUS_SESSION_BUS_ADDRESS", bus), ("RUST_LOG", "trace".into())] }
    }

    /// The keyring and its bus end when the child's standard input closes.
    async fn start_keyring(&mut self) -> Child {
        let script = "printf test | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null & \
            gdbus wait --session org.freedesktop.secrets; echo $DBUS_SESSION_BUS_ADDRESS; read -r _; kill $!";
        let root = self.cli.scratch.root();
        let mut session = Command::new("dbus-run-session");
        session.args(["--", "sh", "-c", script]).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        session.env("HOME", root).env("XDG_RUNTIME_DIR", root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut session = session.stderr(Stdio::null()).spawn().expect("dbus and gnome-keyring are installed");
        let mut lines = BufReader::new(session.stdout.take().unwrap()).lines();
        self.environment[0].1 = in_time("the keyring", lines.next_line()).await.unwrap().unwrap();
        session
    }

    /// Returns whether it succeeded and all that it printed, which never holds the key.
    async fn types(&self, line: &str, input: &str) -> (bool, String) {
        let mut command = self.cli.command(&line.split(' ').collect::<Vec<_>>());
        command.envs(self.environment.clone()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output = in_time("the program to exit", child.wait_with_output()).await.unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!printed.contains(KEY), "{printed}");
        (output.status.success(), printed)
    }

    async fn runs(&self, line: &str) -> String {
        let (succeeded, printed) = self.types(line, "").await;
        assert!(succeeded, "{line}: {printed}");
        printed
    }

    async fn is_refused(&self, line: &str, input: &str, words: &str) {
        let (succeeded, printed) = self.types(line, input).await;
        assert!(!succeeded && printed.contains(words), "{line}: {printed}");
    }

    fn left_no_key_on_disk(&self) {
        assert!(files_holding(&self.cli.scratch.home(), "deepseek") > 0, "the search finds what is there");
        assert_eq!(files_holding(self.cli.scratch.root(), KEY), 0);
    }
}

fn files_holding(path: &Path, text: &str) -> usize {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| files_holding(&entry.unwrap().path(), text)).sum();
    }
    usize::from(path.is_file() && String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text))
}

/// Takes only `KEY`, and quotes it back when it is asked to fail, as some providers do.
async fn provider() -> ScriptedModel {
    ScriptedModel::start(|seen| {
        let sent = seen.headers.get("authorization").cloned().unwrap_or_default();
        if sent == format!("Bearer {KEY}") && !seen.contains("PleaseFail") {
            Script::say("Hello.")
        } else {
            Script::status(401, json!({"error": {"message": format!("Incorrect API key: {sent}")}}))
        }
    })
    .await
}

#[tokio::test]
async fn a_key_lives_in_the_keyring_and_in_no_file() {
    let (model, mut person) = (provider().await, Person::with_no_keyring());
    let mut keyring = person.start_keyring().await;
    person.runs(&format!("providers add DeepSeek --url {}", model.url())).await;
    person.is_refused("providers test", "", "There is no key for DeepSeek").await;

    let (stored, printed) = person.types("providers key deepseek", &format!("{KEY}\r\n")).await;
    assert!(stored, "{printed}");
    assert_eq!(person.runs("providers list").await, "deepseek: has a key\ndefault: deepseek-flash (deepseek)\n");
    assert_eq!(person.runs("providers test").await, "deepseek-flash (deepseek) works.\n");
    assert!(person.runs("ask Hi").await.contains("Hello."));
    person.is_refused("ask PleaseFail", "", "did not accept the key").await;
    person.left_no_key_on_disk();

    person.runs("providers key deepseek --forget").await;
    person.is_refused("ask Hi", "", "There is no key for DeepSeek").await;
    drop(keyring.stdin.take());
    in_time("the keyring to end", keyring.wait()).await.unwrap();
}

#[tokio::test]
async fn with_no_keyring_a_key_works_for_one_run_or_from_the_environment() {
    let (model, mut person) = (provider().await, Person::with_no_keyring());
    person.runs(&format!("providers add deepseek --url {}", model.url())).await;
    person.is_refused("providers key deepseek", KEY, "RETINUE_KEY_PROVIDER_DEEPSEEK").await;
    assert!(person.runs("providers list").await.contains("no keyring"));

    let set = json!({"type": "set_key", "name": "provider:deepseek", "key": KEY, "this_run_only": true});
    let (_, events) = person.types("rpc", &format!("{set}\n{}\n", json!({"type": "send", "text": "Hi"}))).await;
    assert!(events.contains("Hello."), "{events}");
    person.is_refused("providers test", "", "There is no key").await;

    for variable in ["RETINUE_KEY_PROVIDER_DEEPSEEK", "RETINUE_API_KEY"] {
        person.environment.push((variable, KEY.into()));
        assert!(person.runs("ask Hi").await.contains("Hello."));
        person.environment.pop();
    }
    person.left_no_key_on_disk();
}

#[tokio::test]
async fn a_role_runs_on_the_model_chosen_for_it() {
    let model = ScriptedModel::start(|seen| match seen.path.as_str() {
        "/v1/models" => Script::status(200, json!({"data": [{"id": "small"}, {"id": "large"}]})),
        _ if seen.is_assistant() => delegates(seen, json!([{"task": "Add up", "role": "analyst"}])),
        _ => Script::say("It is 4."),
    })
    .await;
    let person = Person::with_no_keyring();
    person.runs(&format!("providers add mine --url {}", model.url())).await;
    assert_eq!(person.runs("providers models mine").await, "large\nsmall\n");
    person.runs("providers use mine small").await;
    person.runs("providers use mine large --role Analyst").await;
    person.runs("ask Hi").await;
    let calls: Vec<_> =
        model.requests().iter().skip(1).map(|seen| (seen.is_assistant(), seen.model().to_owned())).collect();
    assert_eq!(calls, [(true, "small".into()), (false, "large".into()), (true, "small".into())]);

    person.runs("providers reset analyst").await;
    assert_eq!(person.runs("providers test --role analyst").await, "small (mine) works.\n");
    person.runs("providers remove mine").await;
    person.is_refused("ask Hi", "", "No model is set up").await;
}

#[tokio::test]
async fn a_slip_of_the_hand_is_refused_with_advice() {
    let person = Person::with_no_keyring();
    assert!(person.runs("providers presets").await.contains("https://api.anthropic.com/v1"));
    person.is_refused("providers add opnai", "", "no preset \"opnai\"").await;
    person.is_refused("providers use openai m --role analist", "", "analyst").await;
    person.is_refused(&format!("providers key {KEY}"), "", "no such provider").await;
    person.is_refused("providers key openai", " \n", "Give the key alone").await;
    assert!(!person.cli.scratch.home().join("config.toml").exists());
}
