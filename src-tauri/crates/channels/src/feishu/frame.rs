//! The long connection's frames. They are proto2, so required fields are written even when zero.

use std::collections::{BTreeMap, VecDeque};

const CONTROL: i32 = 0;
const MOST_PARTS: usize = 64;
const MOST_UNFINISHED: usize = 16;

#[derive(Clone, PartialEq, prost::Message)]
pub struct Header {
    #[prost(string, required, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Frame {
    #[prost(uint64, required, tag = "1")]
    seq_id: u64,
    #[prost(uint64, required, tag = "2")]
    log_id: u64,
    #[prost(int32, required, tag = "3")]
    service: i32,
    #[prost(int32, required, tag = "4")]
    method: i32,
    #[prost(message, repeated, tag = "5")]
    headers: Vec<Header>,
    #[prost(string, optional, tag = "6")]
    payload_encoding: Option<String>,
    #[prost(string, optional, tag = "7")]
    payload_type: Option<String>,
    #[prost(bytes = "vec", optional, tag = "8")]
    payload: Option<Vec<u8>>,
    #[prost(string, optional, tag = "9")]
    log_id_new: Option<String>,
}

impl Frame {
    pub fn ping(service: i32) -> Self {
        let headers = vec![Header { key: "type".into(), value: "ping".into() }];
        Self { service, method: CONTROL, headers, ..Self::default() }
    }

    pub fn is_control(&self) -> bool {
        self.method == CONTROL
    }

    fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|header| header.key == key).map_or("", |header| &header.value)
    }

    /// With 500, the event comes again.
    pub fn into_acknowledgement(mut self, code: u16, took_ms: u128) -> Self {
        self.headers.push(Header { key: "biz_rt".into(), value: took_ms.to_string() });
        Self { payload: Some(format!(r#"{{"code":{code}}}"#).into_bytes()), ..self }
    }
}

/// Joins events that come in several frames. One that is never finished is forgotten, and comes again.
#[derive(Default)]
pub struct Assembler(VecDeque<(String, BTreeMap<usize, Vec<u8>>)>);

impl Assembler {
    /// The whole payload, once this frame completes it.
    pub fn add(&mut self, frame: &Frame) -> Option<Vec<u8>> {
        let (id, sum) = (frame.header("message_id"), frame.header("sum").parse().unwrap_or(1));
        if sum <= 1 {
            return Some(frame.payload().to_vec());
        }
        let position = frame.header("seq").parse().ok().filter(|position| *position < sum && sum <= MOST_PARTS)?;
        let earlier = self.0.iter().position(|(its, _)| its == id).and_then(|at| self.0.remove(at));
        let mut parts = earlier.map(|(_, parts)| parts).unwrap_or_default();
        parts.insert(position, frame.payload().to_vec());
        if parts.len() == sum {
            return Some(parts.into_values().flatten().collect());
        }
        self.0.truncate(MOST_UNFINISHED);
        self.0.push_front((id.to_owned(), parts));
        None
    }
}
