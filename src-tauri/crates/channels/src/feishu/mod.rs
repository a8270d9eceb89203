//! Feishu and Lark: events come over a long connection, and replies go by HTTP.

mod event;
mod frame;
mod listen;

use std::time::Duration;

use async_trait::async_trait;
use reqwest::RequestBuilder;
use retinue_engine::Engine;
use retinue_ledger::threads::Parcel;
use retinue_protocol::{
    Failure, Millis,
    channels::{Channel, FeishuSettings},
};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{
    api::{Answer, Api, Fault},
    outbox::{Courier, Trace},
    text::split,
};

/// Rich text may take 30 KB, and this is escaped twice on the way.
const MOST_BYTES: usize = 7_000;
/// Feishu honours a `uuid` for an hour.
const UUID_LASTS_MS: Millis = 55 * 60 * 1000;
const TOKEN_MARGIN_MS: Millis = 10 * 60 * 1000;

const THROTTLED: [i64; 2] = [99991400, 230020];
const BAD_TOKEN: [i64; 3] = [99991661, 99991663, 99991668];
const NO_TOPICS_HERE: i64 = 230071;

pub struct Feishu {
    api: Api,
    engine: Engine,
    app_id: String,
    /// With the time until which it is used.
    token: Mutex<Option<(String, Millis)>>,
}

struct Bot {
    open_id: String,
    name: String,
}

fn code(answer: &Answer) -> Option<i64> {
    answer.body["code"].as_i64()
}

fn unexpected() -> Fault {
    Fault::Unknown("The answer was not Feishu's. Check the API address.".into())
}

fn text_of(value: &Value) -> Result<String, Fault> {
    value.as_str().map(str::to_owned).ok_or_else(unexpected)
}

impl Feishu {
    pub async fn new(engine: &Engine, settings: FeishuSettings) -> Result<Self, Failure> {
        let api = Api::new(engine, Channel::Feishu, &settings.api_url, settings.pace_seconds).await?;
        Ok(Self { api, engine: engine.clone(), app_id: settings.app_id.trim().to_owned(), token: Mutex::default() })
    }

    /// Returns the bot's name. It opens no connection, since each event goes to just one.
    pub async fn check(self) -> Result<String, Fault> {
        let bot = self.bot().await?;
        self.endpoint().await?;
        Ok(bot.name)
    }

    pub(crate) fn marks(&self) -> Vec<String> {
        vec![format!("connected:{}", self.app_id)]
    }

    /// Any code but 0 is a failure, whatever the HTTP status.
    fn accepted(&self, answer: Answer) -> Result<Answer, Fault> {
        match code(&answer) {
            Some(0) => Ok(answer),
            code if answer.status == 429 || code.is_some_and(|code| THROTTLED.contains(&code)) => {
                Err(self.api.throttle(answer.seconds("x-ogw-ratelimit-reset").unwrap_or(self.api.pace * 8)))
            }
            Some(code) => {
                let said = format!("Feishu refused ({code}): {}", answer.body["msg"].as_str().unwrap_or_default());
                Err(if BAD_TOKEN.contains(&code) { Fault::Unsent(said) } else { Fault::Refused(said) })
            }
            None => Err(unexpected()),
        }
    }

    async fn token(&self) -> Result<String, Fault> {
        let mut kept = self.token.lock().await;
        if let Some((token, _)) = kept.as_ref().filter(|(_, until)| self.engine.now() < *until) {
            return Ok(token.clone());
        }
        let request = self.api.client.post(self.api.url("open-apis/auth/v3/tenant_access_token/internal"));
        let request = request.json(&json!({"app_id": self.app_id, "app_secret": self.api.secret().await?}));
        // Whatever goes wrong here, no message has been sent, and a mended secret will send it.
        let body = self.api.send(request).await.and_then(|answer| self.accepted(answer)).map_err(|fault| match fault {
            Fault::Refused(said) => Fault::Unsent(format!("{said}. Check the App ID and App Secret.")),
            other => Fault::Unsent(other.to_string()),
        });
        let body = body?.body;
        let lasts = Duration::from_secs(body["expire"].as_u64().unwrap_or_default().min(7200)).as_millis() as Millis;
        let token = text_of(&body["tenant_access_token"])?;
        *kept = Some((token.clone(), self.engine.now() + lasts - TOKEN_MARGIN_MS));
        Ok(token)
    }

    async fn call(&self, request: RequestBuilder) -> Result<Answer, Fault> {
        let answer = self.api.send(request.bearer_auth(self.token().await?)).await?;
        if code(&answer).is_some_and(|code| BAD_TOKEN.contains(&code)) {
            *self.token.lock().await = None;
        }
        Ok(answer)
    }

    async fn bot(&self) -> Result<Bot, Fault> {
        let answer = self.call(self.api.client.get(self.api.url("open-apis/bot/v3/info"))).await?;
        let advise = |fault| match fault {
            Fault::Refused(said) => Fault::Refused(format!("{said}. Add the Bot feature to the app, and publish it.")),
            other => other,
        };
        let bot = &self.accepted(answer).map_err(advise)?.body["bot"];
        Ok(Bot { open_id: text_of(&bot["open_id"])?, name: text_of(&bot["app_name"])? })
    }
}

#[async_trait]
impl Courier for Feishu {
    fn api(&self) -> &Api {
        &self.api
    }

    fn parts(&self, text: &str) -> Vec<String> {
        // As markup, this would notify people, or everyone.
        split(&text.replace("<at ", "<\u{200b}at "), MOST_BYTES)
    }

    async fn send(&self, parcel: &Parcel, key: &str, part: &str) -> Result<String, Fault> {
        let content = json!({"zh_cn": {"content": [[{"tag": "md", "text": part}]]}}).to_string();
        let post = |path: &str, (field, value): (&str, Value)| {
            let body = json!({"msg_type": "post", "content": content, "uuid": key, field: value});
            self.call(self.api.client.post(self.api.url(&format!("open-apis/im/v1/messages{path}"))).json(&body))
        };
        let answer = if parcel.reply_to.is_empty() {
            post("?receive_id_type=chat_id", ("receive_id", parcel.thread.as_str().into())).await?
        } else {
            let path = format!("/{}/reply", parcel.reply_to);
            match post(&path, ("reply_in_thread", true.into())).await? {
                answer if code(&answer) == Some(NO_TOPICS_HERE) => {
                    post(&path, ("reply_in_thread", false.into())).await?
                }
                answer => answer,
            }
        };
        // What a repeated `uuid` is answered with is not documented, so an id is not counted on.
        Ok(self.accepted(answer)?.body["data"]["message_id"].as_str().unwrap_or(key).to_owned())
    }

    async fn trace(&self, _: &Parcel, _: &str, age: Millis) -> Result<Trace, Fault> {
        Ok(if age < UUID_LASTS_MS { Trace::SafeToSend } else { Trace::Untraceable })
    }
}
