//! The official conformance suite. It starts a server on loopback, and runs this test binary as the client.

use retinue_protocol::{Mode, Scope, mcp::McpState};
use serde_json::{Value, json};

use crate::{probe::support, workshop::Workshop};

const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";

/// Every client scenario but those that need elicitation, a client metadata document or an extension: none is offered.
const SCENARIOS: [(&[&str], &str); 4] = [
    (&["2025-03-26"], "auth/2025-03-26-oauth-metadata-backcompat auth/2025-03-26-oauth-endpoint-fallback"),
    (&[OLD], "initialize sse-retry"),
    (
        &[OLD, NEW],
        "tools_call json-schema-2020-12-preservation auth/metadata-default auth/metadata-var1 auth/metadata-var2 \
         auth/metadata-var3 auth/scope-from-www-authenticate auth/scope-from-scopes-supported \
         auth/scope-omitted-when-undefined auth/scope-step-up auth/scope-retry-limit auth/token-endpoint-auth-basic \
         auth/token-endpoint-auth-post auth/token-endpoint-auth-none auth/pre-registration",
    ),
    (
        &[NEW],
        "request-metadata http-standard-headers http-custom-headers \
         http-invalid-tool-headers json-schema-ref-no-deref auth/resource-mismatch auth/offline-access-scope \
         auth/offline-access-not-supported auth/authorization-server-migration auth/iss-supported auth/iss-not-advertised \
         auth/iss-supported-missing auth/iss-wrong-issuer auth/iss-unexpected auth/iss-normalized auth/metadata-issuer-mismatch",
    ),
];

#[tokio::test]
#[ignore = "slow: the official conformance suite"]
async fn the_official_client_scenarios_pass() {
    if std::env::var_os("MCP_CONFORMANCE_SCENARIO").is_some() {
        return act_as_the_client().await;
    }
    // Some scenarios name outside hosts. Should a request ever go to one, it ends at this listener.
    let dead_end = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", dead_end.local_addr().unwrap());
    let client = format!(
        "'{}' --ignored --nocapture the_official_client_scenarios_pass",
        std::env::current_exe().unwrap().display()
    );
    let only = std::env::var("SCENARIO").unwrap_or_default();
    let (mut runs, mut failed) = (0, Vec::new());
    for (versions, scenarios) in SCENARIOS {
        for (scenario, version) in
            scenarios.split_whitespace().flat_map(|scenario| versions.iter().map(move |version| (scenario, version)))
        {
            if !scenario.contains(&only) {
                continue;
            }
            let mut suite = std::process::Command::new("node");
            suite.arg(support("node_modules/.bin/conformance"));
            suite.args([
                "client",
                "--command",
                &client,
                "--scenario",
                scenario,
                "--spec-version",
                version,
                "--timeout",
                "90000",
            ]);
            let output = suite
                .envs([("HTTP_PROXY", &*proxy), ("HTTPS_PROXY", &proxy), ("NO_PROXY", "localhost,127.0.0.1")])
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            runs += 1;
            if !output.status.success() || !said.contains("OVERALL: PASSED") {
                println!("{said}");
                failed.push(format!("{scenario} at {version}"));
            }
        }
    }
    println!("{} of {runs} runs passed", runs - failed.len());
    assert_eq!(failed, [""; 0]);
    dead_end.set_nonblocking(true).unwrap();
    assert!(dead_end.accept().is_err(), "a request was meant for a host outside this machine");
}

/// Does what a person and an agent would: adds the server, signs in whenever asked to, and calls each tool.
async fn act_as_the_client() {
    let context: Value =
        serde_json::from_str(&std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or("{}".into())).unwrap();
    let entry = json!({"url": std::env::args().next_back(), "client_id": context["client_id"], "client_secret": context["client_secret"]});
    let workshop = Workshop::new(Mode::Auto, |_| entry).await;
    let cx = workshop.study.agent(Scope::Change).await;
    for _ in 0..3 {
        let state = match workshop.check().await.state {
            McpState::NeedsSignIn => workshop.sign_in().await,
            state => state,
        };
        println!("{state:?}");
        let tools = workshop.mcp.tools(&cx).await;
        let calls = context["toolCalls"].as_array().cloned().unwrap_or_else(|| {
            let focal =
                tools.iter().find(|tool| tool.spec().name.ends_with("2020_12_tool")).map(|tool| tool.spec().parameters);
            vec![json!({"arguments": {"a": 2, "b": 3, "schema": focal}})]
        });
        for tool in workshop.status().await.tools {
            for call in calls.iter().filter(|call| call["name"].is_null() || call["name"] == tool.name) {
                println!("{}: {:?}", tool.name, workshop.call_as(&cx, &tool.name, call["arguments"].clone()).await);
            }
        }
        if workshop.status().await.state != McpState::NeedsSignIn {
            break;
        }
    }
}
