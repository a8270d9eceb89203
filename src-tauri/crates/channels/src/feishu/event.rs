//! A received message, as plain text in its thread.

use retinue_ledger::threads::Arrival;
use serde_json::Value;

use crate::gate::{Heard, Sender};

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn rich_text(content: &Value) -> String {
    let piece = |piece: &Value| match text(&piece["tag"]) {
        "at" => text(&piece["user_id"]).to_owned(),
        "a" => format!("[{}]({})", text(&piece["text"]), text(&piece["href"])),
        "code_block" => format!("```\n{}\n```", text(&piece["text"]).trim_end()),
        "img" | "media" => "[a picture, which cannot be read here]".to_owned(),
        _ => text(&piece["text"]).to_owned(),
    };
    let lines = items(&content["content"]).map(|line| items(line).map(piece).collect::<String>());
    [text(&content["title"]).to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// `None` for any other event.
pub(super) fn heard(payload: &[u8], bot: &str) -> Option<Heard> {
    let payload: Value = serde_json::from_slice(payload).ok()?;
    (payload["header"]["event_type"] == "im.message.receive_v1").then_some(())?;
    let (sender, message) = (&payload["event"]["sender"], &payload["event"]["message"]);
    let (id, chat) = (message["message_id"].as_str()?, message["chat_id"].as_str()?);
    let content: Value = serde_json::from_str(text(&message["content"])).unwrap_or_default();
    let mut words = match text(&message["message_type"]) {
        "text" => text(&content["text"]).to_owned(),
        "post" => rich_text(&content),
        kind => format!("[a message of the kind \"{kind}\", which cannot be read here]"),
    };
    let mut mentions: Vec<&Value> = items(&message["mentions"]).filter(|it| !text(&it["key"]).is_empty()).collect();
    // `@_user_10` starts with `@_user_1`.
    mentions.sort_by_key(|mention| std::cmp::Reverse(text(&mention["key"]).len()));
    let is_her = |mention: &Value| mention["id"]["open_id"] == bot;
    let mut shown = words.clone();
    for mention in &mentions {
        let (key, name) = (text(&mention["key"]), format!("@{}", text(&mention["name"])));
        shown = shown.replace(key, &name);
        words = words.replace(key, if is_her(mention) { "" } else { &name });
    }
    let (author, direct) = (text(&sender["sender_id"]["open_id"]), message["chat_type"] == "p2p");
    // In a group, a message and the replies under it are a thread, whether or not they are shown as a topic.
    let root = message["root_id"].as_str().filter(|root| !root.is_empty()).unwrap_or(id);
    let arrival = Arrival {
        thread: if direct { chat.to_owned() } else { format!("{chat}#{root}") },
        key: id.to_owned(),
        author: author.to_owned(),
        text: shown.trim().to_owned(),
        reply_to: if direct { String::new() } else { id.to_owned() },
        sent_at: text(&message["create_time"]).parse().unwrap_or_default(),
        opens: !direct && root == id,
        addressed: direct || mentions.iter().any(|mention| is_her(mention)),
        direct,
        ..Arrival::default()
    };
    let sender = match text(&sender["sender_type"]) {
        _ if author == bot => Sender::Herself,
        "user" => Sender::Person,
        _ => Sender::Bot,
    };
    Some(Heard { arrival, sender, words })
}
