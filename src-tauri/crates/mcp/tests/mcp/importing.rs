use retinue_mcp::import;
use serde_json::json;

#[test]
fn one_server_is_read_alike_however_it_was_pasted() {
    let entry = r#"{"command": "npx", "args": ["-y", "@scope/files", "/my notes"]}"#;
    for text in [
        format!(r#"{{"mcpServers": {{"files": {entry}}}, "theme": "dark"}}"#),
        format!(r#"{{"servers": {{"files": {entry}}}}}"#),
        format!(r#"{{"mcp": {{"servers": {{"files": {entry}}}}}}}"#),
        format!(r#"{{"files": {entry}}}"#),
        format!(r#""files": {entry},"#),
        format!(r#""mcpServers": {{"files": {entry}}}"#),
        format!("\u{feff}```json\r\n{{\r\n// Mine\r\n\"mcpServers\": {{\"files\": {entry},}},\r\n}}\r\n```"),
        r#"{"files": {"type": "stdio", "command": "npx  -y @scope/files '/my notes'", "env": null, "autoApprove": []}}"#.to_owned(),
    ] {
        let imported = import(&text).unwrap_or_else(|failure| panic!("{text}: {failure}"));
        let expected = json!({"command": "npx", "args": ["-y", "@scope/files", "/my notes"]});
        assert_eq!((imported.len(), imported[0].name.as_str(), json!(imported[0].settings)), (1, "files", expected), "{text}");
    }
}

#[test]
fn no_secret_stays_in_the_settings_wherever_it_was() {
    let text = json!({"mcpServers": {
        "local": {
            "command": "npx",
            "args": ["-y", "server", "--api-key", "SECRET1", "--token=SECRET2", "postgres://me:SECRET3@db/main", "--header", "X: SECRET4",
                     "-e", "DB_PASSWORD=SECRET5", "--verbose", "plain"],
            "env": {"GITHUB_PAT": "ghp_SECRET6", "PASS": "SECRET7", "LOG": "debug", "ROOT": "/home/me/notes", "OWN": "${MINE}"},
        },
        "remote": {"url": "https://example.org/mcp?key=SECRET8", "headers": {"Authorization": "Bearer SECRET9"}},
        "pathed": {"url": "https://example.org/s/SECRET10abcdefghijklmnop/mcp", "oauth": {"clientId": "app", "clientSecret": "SECRET11"}},
    }});
    let imported = import(&text.to_string()).unwrap();
    let stored = json!(imported.iter().map(|server| &server.settings).collect::<Vec<_>>());
    assert!(!stored.to_string().replace("CLIENT_SECRET", "").contains("SECRET"), "{stored}");
    assert_eq!(imported.iter().map(|server| server.secrets.len()).sum::<usize>(), 11);
    let env = json!({"GITHUB_PAT": "${GITHUB_PAT}", "LOG": "debug", "OWN": "${MINE}", "PASS": "${PASS}", "ROOT": "/home/me/notes"});
    assert_eq!((&stored[0]["env"], &stored[0]["args"][11]), (&env, &json!("plain")));

    // Saving what an edit form shows changes nothing.
    let again = import(&json!({"local": stored[0]}).to_string()).unwrap().remove(0);
    assert_eq!((again.settings, again.secrets.len()), (imported[0].settings.clone(), 0));
}

#[test]
fn a_new_secret_never_takes_the_name_of_one_that_is_still_in_use() {
    let edited = json!({"a": {"command": "run", "args": ["--key", "new-secret", "--token", "${ARGUMENT_2}"]}});
    let imported = import(&edited.to_string()).unwrap().remove(0);
    assert!(imported.secrets.len() == 1 && !imported.secrets.contains_key("ARGUMENT_2"));
}

#[test]
fn what_cannot_be_used_is_refused_with_the_reason() {
    for (text, why) in [
        ("npx -y server", "not valid JSON"),
        (r#"{"mcpServers": {}}"#, "no server in this"),
        (r#"{"command": "npx"}"#, "has no name"),
        (r#"{"a": {}}"#, "a: it has neither a command nor a url"),
        (r#"{"a": {"command": "x", "url": "https://example.org"}}"#, "Keep one"),
        (r#"{"a": {"command": "x", "args": "-y"}}"#, "args must be a list"),
        (r#"{"a": {"command": "x 'y"}}"#, "not closed"),
        (r#"{"a": {"url": "example.org"}}"#, "must start with https://"),
        (r#"{"a": {"type": "sse", "url": "https://example.org/sse"}}"#, "Streamable HTTP"),
        (&"[".repeat(100_000), "nested more than 32"),
    ] {
        let message = import(text).err().unwrap().message;
        assert!(message.contains(why), "{message}");
    }
}
