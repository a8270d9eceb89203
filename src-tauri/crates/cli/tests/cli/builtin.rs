//! The first run from the command line.

use retinue_harness::Cli;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

fn fresh() -> Cli {
    Cli::new(env!("CARGO_BIN_EXE_retinue"), None)
}

async fn forbidding_hub() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut socket).lines();
            while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
            socket
                .write_all(b"HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
                .await
                .unwrap();
        }
    });
    url
}

#[tokio::test]
async fn a_refused_download_offers_the_next_model_and_takes_it_only_when_told_to() {
    let (cli, hub) = (fresh(), forbidding_hub().await);
    let models: Vec<Value> = serde_json::from_str(&cli.stdout(&["builtin", "list", "--json"]).await).unwrap();
    let fitting: Vec<&Value> = models.iter().filter(|model| model["unfit"].is_null()).collect();
    let complaint = async |extra: &[&str]| {
        let output = cli.run(&[&["builtin", "install", "--mirror", &hub], extra].concat()).await;
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    let unattended = complaint(&[]).await;
    assert_eq!(unattended.matches("403 Forbidden").count(), fitting.len().min(1), "{unattended}");
    if let Some(next) = fitting.get(1) {
        assert!(
            unattended.contains(&format!("retinue builtin install {}", next["id"].as_str().unwrap())),
            "{unattended}"
        );
    }
    assert_eq!(complaint(&["--yes"]).await.matches("403 Forbidden").count(), fitting.len());
}

#[tokio::test]
#[ignore = "slow: downloads SmolLM2-360M and runs it"]
async fn with_no_key_the_smallest_model_is_installed_and_carries_out_each_starter_job() {
    let cli = fresh();
    let run = async |arguments: &[&str]| {
        // The download needs this machine's mirror, proxy and certificates.
        let is_needed = |name: &str| {
            ["HF_", "SSL_", "PROXY", "RETINUE_THREADS"].iter().any(|part| name.to_uppercase().contains(part))
        };
        let output =
            cli.command(arguments).envs(std::env::vars().filter(|(name, _)| is_needed(name))).output().await.unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run(&["builtin", "install", "smollm2-360m"]).await;
    let models: Vec<Value> = serde_json::from_str(&run(&["builtin", "list", "--json"]).await).unwrap();
    let starters = models.iter().find(|model| model["installed"] == true).unwrap()["starters"].as_array().unwrap();
    assert_eq!(starters.len(), 3);

    let greeting = run(&["ask", "Hello, how are you?"]).await;
    assert!(
        !greeting.trim().is_empty() && !greeting.starts_with("Hello, how are you") && cli.tickets().await.is_empty(),
        "{greeting}"
    );
    for starter in starters.iter().map(|starter| starter["en"].as_str().unwrap()) {
        let reply = run(&["ask", starter, "--folder", ".", "--mode", "edits"]).await;
        let name = starter.rsplit(' ').next().unwrap();
        let written = cli.scratch.read(name).unwrap_or_else(|| panic!("{name} is missing. She said: {reply}"));
        println!("{starter}\n{reply}\n{written}\n");
        assert!(written.split_whitespace().count() >= 10 && !reply.trim().is_empty());
    }
    let tickets = cli.tickets().await;
    assert!(tickets.len() == 3 && tickets.iter().all(|ticket| ticket["status"] == "done"), "{tickets:?}");
}
