//! Takes deleted memories and diary notes out of the assistant's transcripts.
//!
//! This is the one exception to transcripts only ever growing. Entries keep their places, and the chat is untouched.

use retinue_protocol::message::{Entry, Message, Said};
use retinue_protocol::text::one_line;
use serde_json::Value;

use crate::{
    Result,
    error::{from_json, to_json},
    tx::Tx,
};

const BLANK: &str = "[forgotten]";
/// A shorter text, such as "tea", also occurs by chance. It is erased only where it stands as an entry.
pub(super) const DISTINCTIVE_BYTES: usize = 12;

fn erase_in_text(text: &mut String, secrets: &[String]) {
    for secret in secrets {
        if secret.len() >= DISTINCTIVE_BYTES {
            *text = text.replace(secret, BLANK);
        } else {
            let as_entry = format!("] {secret}");
            let erase = |line: &str| line.strip_suffix(&as_entry).map_or(line.into(), |id| format!("{id}] {BLANK}"));
            *text = text.split('\n').map(erase).collect::<Vec<_>>().join("\n");
        }
    }
}

fn erase_in_reply(said: &mut Said, secrets: &[String]) {
    let before = said.clone();
    erase_in_text(&mut said.text, secrets);
    for call in &mut said.calls {
        // Arguments are JSON text, in which the model may have escaped any character.
        let Ok(original) = serde_json::from_str::<Value>(&call.arguments) else { continue };
        let mut arguments = original.clone();
        erase_in_value(&mut arguments, secrets);
        if arguments != original {
            call.arguments = arguments.to_string();
        }
    }
    // The provider's own form of the reply repeats it, and its reasoning may too.
    let mut native = said.native.clone();
    native.iter_mut().for_each(|native| erase_in_value(native, secrets));
    if *said != before || native != said.native {
        said.native = None;
    }
}

fn erase_in_value(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) if secrets.contains(&one_line(text)) => BLANK.clone_into(text),
        Value::String(text) => erase_in_text(text, secrets),
        Value::Array(items) => items.iter_mut().for_each(|item| erase_in_value(item, secrets)),
        Value::Object(fields) => fields.values_mut().for_each(|field| erase_in_value(field, secrets)),
        _ => {}
    }
}

fn erase_in_message(message: &mut Message, secrets: &[String]) {
    match message {
        Message::User { text, .. } => erase_in_text(text, secrets),
        Message::Assistant(said) => erase_in_reply(said, secrets),
        Message::Tool(result) => erase_in_text(&mut result.text, secrets),
    }
}

fn erase_in_entry(entry: &mut Entry, secrets: &[String]) {
    match entry {
        Entry::Input { message } => erase_in_message(message, secrets),
        Entry::Reply { said, .. } => erase_in_reply(said, secrets),
        Entry::Result(result) => erase_in_text(&mut result.text, secrets),
        Entry::Compacted { messages, .. } => messages.iter_mut().for_each(|message| erase_in_message(message, secrets)),
        Entry::Prefix(_) | Entry::Started { .. } | Entry::Ended => {}
    }
}

impl Tx {
    pub(super) async fn erase(&mut self, secrets: &[String]) -> Result<()> {
        let rows: Vec<(i64, String)> = sqlx::query_as(
            r#"WITH secrets AS MATERIALIZED
                   (SELECT substr(json_quote(value), 2, length(json_quote(value)) - 2) AS escaped FROM json_each(?))
               SELECT entries.rowid, entries.body FROM conversations
               CROSS JOIN entries ON conversation = id AND transcript = id
                   AND NOT conversations.body ->> '$.limits.outside'
               WHERE instr(entries.body, '"name":"remember"') OR instr(entries.body, '"name":"diary"')
                   OR EXISTS (SELECT 1 FROM secrets WHERE instr(entries.body, escaped))"#,
        )
        .bind(to_json(&secrets)?)
        .fetch_all(self.sql().await?)
        .await?;
        for (row, body) in rows {
            let mut entry: Entry = from_json(&body)?;
            erase_in_entry(&mut entry, secrets);
            let erased = to_json(&entry)?;
            if erased != body {
                let update = sqlx::query("UPDATE entries SET body = ? WHERE rowid = ?").bind(erased).bind(row);
                update.execute(self.sql().await?).await?;
            }
        }
        self.scrub = true;
        Ok(())
    }
}
