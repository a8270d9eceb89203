//! Cuts a body into events, wherever the network happened to cut it.

use super::{Draft, MAX_BYTES, Wire};
use crate::{
    fault::{Fault, Kind},
    presets::Dialect,
};

pub(crate) struct Reader {
    wire: Wire,
    dialect: Dialect,
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// The data of the server-sent event that is being read.
    data: Vec<u8>,
    /// A body that is no stream: an error, a proxy's page, or a whole reply.
    other: Vec<u8>,
    is_stream: bool,
}

impl Reader {
    pub fn new(wire: Wire, dialect: Dialect) -> Self {
        Self { wire, dialect, line: Vec::new(), data: Vec::new(), other: Vec::new(), is_stream: false }
    }

    pub fn read(&mut self, mut bytes: &[u8], draft: &mut Draft) -> Result<(), Fault> {
        while let Some(end) = memchr::memchr(b'\n', bytes).filter(|_| !draft.terminated) {
            if self.line.is_empty() {
                self.take_line(&bytes[..end], draft)?;
            } else {
                let mut line = std::mem::take(&mut self.line);
                line.extend_from_slice(&bytes[..end]);
                self.take_line(&line, draft)?;
            }
            bytes = &bytes[end + 1..];
        }
        self.line.extend_from_slice(bytes);
        if self.line.len() + self.data.len() + self.other.len() + draft.written_bytes > MAX_BYTES {
            return Err(Fault::new(Kind::Garbled, "its reply is over 16 MB"));
        }
        Ok(())
    }

    /// Succeeds if the reply is whole.
    pub fn end(&mut self, draft: &mut Draft, mut closed_cleanly: bool) -> Result<(), Fault> {
        if !draft.terminated {
            let line = std::mem::take(&mut self.line);
            let last = self.take_line(&line, draft).and_then(|()| self.dispatch(draft));
            closed_cleanly &= last.is_ok();
            // Half of a trailing usage chunk or terminator takes nothing from the reply.
            last.or_else(|fault| if matches!(fault.kind, Kind::CutOff | Kind::Garbled) { Ok(()) } else { Err(fault) })?;
        }
        let other = self.other.trim_ascii();
        if !self.is_stream && other.starts_with(b"{") {
            self.wire.decode(other, self.dialect, draft)?;
        }
        if draft.is_whole(closed_cleanly) {
            draft.flush();
            Ok(())
        } else if self.is_stream || other.is_empty() || b"data:".starts_with(other) || b"event:".starts_with(other) {
            Err(Fault::new(Kind::CutOff, ""))
        } else {
            Err(Fault::of_event(other, self.dialect))
        }
    }

    fn take_line(&mut self, line: &[u8], draft: &mut Draft) -> Result<(), Fault> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
        if line.is_empty() {
            return self.dispatch(draft);
        }
        if let Some(data) = line.strip_prefix(b"data:") {
            self.is_stream = true;
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        } else if line.starts_with(b"{") && (self.is_stream || self.wire == Wire::Ollama) {
            // Ollama sends a JSON object a line, and so do some proxies when they fail mid-stream.
            self.is_stream = true;
            self.wire.decode(line, self.dialect, draft)?;
        } else if line.starts_with(b"event:") {
            self.is_stream = true;
        } else if !self.is_stream && !line.starts_with(b":") {
            self.other.extend_from_slice(line);
            self.other.push(b'\n');
        }
        Ok(())
    }

    fn dispatch(&mut self, draft: &mut Draft) -> Result<(), Fault> {
        let decoded = match self.data.trim_ascii() {
            // The other formats have a last event of their own, which a proxy's `[DONE]` cannot stand in for.
            b"[DONE]" => {
                draft.terminated |= self.wire == Wire::Chat;
                Ok(())
            }
            data @ [b'{', ..] => self.wire.decode(data, self.dialect, draft),
            data @ [b'[', b'{', ..] => Err(Fault::of_event(data, self.dialect)),
            _ => Ok(()),
        };
        self.data.clear();
        decoded
    }
}
