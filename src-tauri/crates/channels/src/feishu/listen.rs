//! The long connection. An event is stored before it is acknowledged, so one that is lost here comes again.

use std::{convert::Infallible, time::Duration};

use futures::{SinkExt, StreamExt};
use prost::Message as _;
use retinue_protocol::{Millis, channels::ChannelState};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};
use url::Url;

use super::{
    Bot, Feishu, event,
    frame::{Assembler, Frame},
    text_of, unexpected,
};
use crate::{
    api::{Fault, secure_url},
    station::Station,
};

const USUAL_PING: Duration = Duration::from_secs(120);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a ping may go unanswered, as after the computer has slept. At most one interval.
const PONG_TIMEOUT: Duration = Duration::from_secs(15);
const MOST_FRAME_BYTES: usize = 2 << 20;
/// A refusal will not pass by itself soon, so it waits as long as this many faults would.
const FAULTS_OF_A_REFUSAL: u32 = 8;

type Socket = WebSocketStream<reqwest::Upgraded>;

pub(super) struct Endpoint {
    url: Url,
    service: i32,
    ping: Duration,
    now: Millis,
}

fn ping_interval(config: &Value) -> Option<Duration> {
    config["PingInterval"].as_u64().filter(|seconds| (1..=3600).contains(seconds)).map(Duration::from_secs)
}

fn broken<E>(_: E) -> Fault {
    Fault::Unsent("The connection to Feishu broke. Retinue is connecting again.".into())
}

impl Feishu {
    pub(super) async fn endpoint(&self) -> Result<Endpoint, Fault> {
        let credentials = json!({"AppID": self.app_id, "AppSecret": self.api.secret().await?});
        let request = self.api.client.post(self.api.url("callback/ws/endpoint")).header("locale", "zh");
        let answer = self.api.send(request.json(&credentials)).await?;
        if matches!(super::code(&answer), Some(1 | 1000040343)) {
            return Err(Fault::Unsent("Feishu is busy. Retinue is connecting again.".into()));
        }
        let answer = self.accepted(answer)?;
        let data = &answer.body["data"];
        let url = secure_url(&text_of(&data["URL"])?.replacen("ws", "http", 1))?;
        let service = url.query_pairs().find(|(name, _)| name == "service_id").and_then(|(_, id)| id.parse().ok());
        let ping = ping_interval(&data["ClientConfig"]).unwrap_or(USUAL_PING);
        Ok(Endpoint { service: service.ok_or_else(unexpected)?, url, ping, now: answer.date() })
    }

    /// Through the HTTP client, so that the proxy and the platform's roots hold here too.
    async fn open(&self, url: Url) -> Result<Socket, Fault> {
        let request = self.api.client.get(url).header("connection", "Upgrade").header("upgrade", "websocket");
        let request = request.header("sec-websocket-version", "13").header("sec-websocket-key", generate_key());
        let response =
            tokio::time::timeout(HANDSHAKE_TIMEOUT, request.send()).await.map_err(broken)?.map_err(broken)?;
        if response.status() != 101 {
            let header = |name| response.headers().get(name).and_then(|it| it.to_str().ok()).unwrap_or_default();
            let said = format!("Feishu refused the connection ({}). {}", response.status(), header("handshake-msg"));
            let lasts = header("handshake-status") == "403" || header("handshake-autherrcode") == "1000040350";
            return Err(if lasts { Fault::Refused(said) } else { Fault::Unsent(said) });
        }
        let config = WebSocketConfig::default().max_message_size(Some(MOST_FRAME_BYTES)).read_buffer_size(8 << 10);
        Ok(Socket::from_raw_socket(response.upgrade().await.map_err(broken)?, Role::Client, Some(config)).await)
    }

    pub(crate) async fn listen(&self, station: &Station) {
        let mut faults = 0;
        loop {
            let Err(fault) = self.stay_connected(station, &mut faults).await;
            faults = if matches!(fault, Fault::Refused(_)) { FAULTS_OF_A_REFUSAL } else { (faults + 1).min(7) };
            station.signals.report_fault(fault);
            tokio::time::sleep(self.api.backoff(faults)).await;
        }
    }

    async fn stay_connected(&self, station: &Station, faults: &mut u32) -> Result<Infallible, Fault> {
        let Bot { open_id, name } = self.bot().await?;
        let Endpoint { url, service, mut ping, now } = self.endpoint().await?;
        let mut socket = self.open(url).await?;
        let connected_at = station.first_value(self.marks().concat(), now).await?;
        station.signals.report(ChannelState::Listening { account: name });

        let (mut assembler, mut deadline, mut awaits_pong) = (Assembler::default(), Instant::now(), false);
        loop {
            let bytes = match tokio::time::timeout_at(deadline, socket.next()).await {
                Err(_) if !awaits_pong => {
                    socket.send(Message::binary(Frame::ping(service).encode_to_vec())).await.map_err(broken)?;
                    (deadline, awaits_pong) = (Instant::now() + PONG_TIMEOUT.min(ping), true);
                    continue;
                }
                Ok(Some(Ok(Message::Binary(bytes)))) => bytes,
                Ok(Some(Ok(_))) => continue,
                ended => return Err(broken(ended)),
            };
            let (Ok(frame), started) = (Frame::decode(bytes), Instant::now()) else { continue };
            if frame.is_control() {
                ping = serde_json::from_slice(frame.payload()).ok().as_ref().and_then(ping_interval).unwrap_or(ping);
            }
            *faults = 0;
            if std::mem::take(&mut awaits_pong) {
                deadline = started + ping;
            }
            if let Some(payload) = Some(&frame).filter(|frame| !frame.is_control()).and_then(|it| assembler.add(it)) {
                let stored = station.hear(event::heard(&payload, &open_id).into_iter().collect(), connected_at).await;
                let code = if stored.is_ok() { 200 } else { 500 };
                let answer = frame.into_acknowledgement(code, started.elapsed().as_millis());
                socket.send(Message::binary(answer.encode_to_vec())).await.map_err(broken)?;
            }
        }
    }
}
