//! Reading the `mcpServers` JSON that servers' own instructions give, and taking its secrets out.

use std::collections::BTreeMap;

use retinue_protocol::{Failure, mcp::McpServer};
use serde_json::{Map, Value};
use url::Url;

use crate::secrets::PLACEHOLDER;

const LONGEST_JSON: usize = 1 << 20;
const DEEPEST_JSON: i32 = 32;
const LONGEST_NAME: usize = 64;

pub struct Imported {
    pub name: String,
    /// With `${NAME}` wherever a secret stood.
    pub settings: McpServer,
    pub secrets: BTreeMap<String, String>,
}

/// Takes a whole settings file of another client, its `mcpServers` object, or single entries of that.
pub fn import(text: &str) -> Result<Vec<Imported>, Failure> {
    if text.len() > LONGEST_JSON {
        return Err(Failure::refused("The text is larger than 1 MiB. Paste only its mcpServers part."));
    }
    let depths = text.bytes().scan(0, |depth, byte| {
        *depth = 0.max(*depth + i32::from(b"[{".contains(&byte)) - i32::from(b"]}".contains(&byte)));
        Some(*depth)
    });
    if depths.max() > Some(DEEPEST_JSON) {
        return Err(Failure::refused(format!("The JSON is nested more than {DEEPEST_JSON} levels deep.")));
    }
    let text = text.trim_start_matches('\u{feff}').trim().trim_start_matches("```json").trim_matches('`').trim();
    let text = if text.starts_with('"') { format!("{{{text}}}") } else { text.to_owned() };
    // Editors' settings files allow comments and closing commas.
    let json: Value =
        json5::from_str(&text).map_err(|error| Failure::refused(format!("This is not valid JSON: {error}.")))?;
    let servers =
        ["/mcpServers", "/mcp/servers", "/servers", "/context_servers", ""].into_iter().find_map(|at| json.pointer(at));
    let servers = servers.and_then(Value::as_object).filter(|servers| !servers.is_empty());
    let servers = servers
        .ok_or_else(|| Failure::refused(r#"There is no server in this. Expected {"mcpServers": {"name": {…}}}."#))?;
    if ["command", "url"].iter().any(|field| servers.get(*field).is_some_and(Value::is_string)) {
        return Err(Failure::refused(r#"The server has no name. Put it inside {"name": …}."#));
    }
    let one = |(name, entry): (&String, &Value)| {
        let settings = settings(name.trim(), entry).map_err(|why| Failure::refused(format!("{name}: {why}")))?;
        Ok(without_secrets(name.trim(), settings))
    };
    servers.iter().map(one).collect()
}

fn settings(name: &str, entry: &Value) -> Result<McpServer, String> {
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(format!("a server's name is one line of 1 to {LONGEST_NAME} characters."));
    }
    let entry = entry.as_object().ok_or("expected an object with a command or a url.")?;
    let oauth = entry.get("oauth").and_then(Value::as_object);
    let field = |names: &[&str]| {
        names.iter().find_map(|name| entry.get(*name).or_else(|| oauth?.get(*name))).filter(|value| !value.is_null())
    };
    let line = |names: &[&str]| {
        field(names).map(|value| text(names[0], value)).transpose().map(|text| text.filter(|text| !text.is_empty()))
    };
    let table = |name: &str| match field(&[name]) {
        None => Ok(BTreeMap::new()),
        Some(value) => texts(name, value.as_object().ok_or(format!("{name} must be an object of names and values."))?),
    };
    let args = match field(&["args"]) {
        None => Vec::new(),
        Some(args) => args
            .as_array()
            .ok_or("args must be a list.")?
            .iter()
            .map(|arg| text("args", arg))
            .collect::<Result<_, _>>()?,
    };
    let mut server = McpServer {
        command: line(&["command"])?,
        args,
        env: table("env")?,
        cwd: line(&["cwd"])?.map(Into::into),
        url: line(&["url", "serverUrl", "httpUrl"])?,
        headers: table("headers")?,
        client_id: line(&["client_id", "clientId"])?,
        client_secret: line(&["client_secret", "clientSecret"])?,
        callback_port: field(&["callback_port", "callbackPort"])
            .and_then(Value::as_u64)
            .and_then(|port| port.try_into().ok()),
        timeout_seconds: field(&["timeout_seconds"]).and_then(Value::as_f64),
        disabled: field(&["disabled"]) == Some(&Value::Bool(true)) || field(&["enabled"]) == Some(&Value::Bool(false)),
    };
    match (&server.command, &server.url) {
        (None, None) => return Err("it has neither a command nor a url.".into()),
        (Some(_), Some(_)) => return Err("it has both a command and a url. Keep one.".into()),
        (Some(command), None) if server.args.is_empty() && !std::path::Path::new(command).is_file() => {
            let mut words = words(command).ok_or("the command has a quotation mark that is not closed.")?.into_iter();
            (server.command, server.args) = (words.next(), words.collect());
        }
        (None, Some(url)) if !url.starts_with("http://") && !url.starts_with("https://") && !url.starts_with("${") => {
            return Err("the url must start with https:// or http://.".into());
        }
        (None, Some(_)) if field(&["type", "transport"]).is_some_and(|kind| kind == "sse") => {
            return Err("it uses the retired SSE transport. Use the server's Streamable HTTP address, which usually ends in /mcp.".into());
        }
        _ => {}
    }
    Ok(server)
}

fn text(field: &str, value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("{field} must hold text.")),
    }
}

fn texts(field: &str, values: &Map<String, Value>) -> Result<BTreeMap<String, String>, String> {
    values.iter().map(|(name, value)| Ok((name.trim().to_owned(), text(field, value)?))).collect()
}

/// Splits a command line at spaces outside quotation marks. A backslash is no escape, for the sake of Windows paths.
fn words(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in line.chars() {
        match c {
            _ if quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() => (quote, word) = (Some(c), Some(word.unwrap_or_default())),
            _ if quote.is_none() && c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

pub(crate) fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "token", "secret", "pass", "pwd", "auth", "credential", "cookie", "header", "webhook"]
        .iter()
        .any(|word| name.contains(word))
}

/// Whether a value is a key by its looks, or an address that carries one.
fn looks_secret(value: &str) -> bool {
    let is_opaque = |word: &str| {
        let has = |class: fn(&char) -> bool| word.chars().any(|c| class(&c));
        word.len() >= 20
            && has(char::is_ascii_digit)
            && has(char::is_ascii_alphabetic)
            && !word.contains([' ', '/', '\\', '@'])
    };
    match Url::parse(value).ok().filter(Url::has_host) {
        Some(url) => {
            !url.username().is_empty()
                || url.password().is_some()
                || url.query().is_some()
                || url.path().split('/').any(is_opaque)
        }
        None => is_opaque(value) || value.starts_with('{') && names_a_secret(value),
    }
}

fn without_secrets(name: &str, mut settings: McpServer) -> Imported {
    let (mut secrets, in_use) = (BTreeMap::new(), crate::secrets::names(&settings));
    let mut lift = |secret: &str, value: &mut String| {
        if !value.is_empty() && !PLACEHOLDER.is_match(value) {
            let mut secret: String = secret.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
            while secret.is_empty() || secrets.contains_key(&secret) || in_use.contains(&secret) {
                secret.push('_');
            }
            secrets.insert(secret.clone(), std::mem::replace(value, format!("${{{secret}}}")));
        }
    };
    // Any variable may be a secret, unless its value plainly is not one.
    for (variable, value) in &mut settings.env {
        let is_plain = value.len() < 8 || std::path::Path::new(value).is_absolute() && !looks_secret(value);
        if names_a_secret(variable) || !is_plain {
            lift(variable, value);
        }
    }
    for (header, value) in &mut settings.headers {
        lift(header, value);
    }
    let mut follows_secret_flag = false;
    for (index, arg) in settings.args.iter_mut().enumerate() {
        let is_flag = arg.starts_with('-');
        let is_secret = match arg.split_once('=').filter(|(flag, _)| !flag.contains("://")) {
            Some((flag, value)) => follows_secret_flag && !is_flag || names_a_secret(flag) || looks_secret(value),
            None => !is_flag && (follows_secret_flag || looks_secret(arg)),
        };
        follows_secret_flag = is_flag && !arg.contains('=') && (names_a_secret(arg) || arg == "-H");
        if is_secret {
            lift(&format!("ARGUMENT_{}", index + 1), arg);
        }
    }
    if let Some(url) = settings.url.as_mut().filter(|url| looks_secret(url)) {
        lift("URL", url);
    }
    if let Some(secret) = &mut settings.client_secret {
        lift("CLIENT_SECRET", secret);
    }
    Imported { name: name.to_owned(), settings, secrets }
}
