//! Joins spoken passages and silences into one WAV file.

use retinue_tools::ToolError;

#[derive(Default)]
pub struct Track {
    /// The first passage's `fmt ` chunk.
    format: Vec<u8>,
    samples: Vec<u8>,
    /// Silence that waits for the format to be known.
    owed_seconds: f64,
}

/// The format and the samples of a WAV file.
pub fn split(wav: &[u8]) -> Result<(&[u8], &[u8]), ToolError> {
    let chunks = || {
        let (mut rest, mut format) = (wav.strip_prefix(b"RIFF")?.get(8..)?, None);
        loop {
            let (name, size) = (rest.get(..4)?, u32::from_le_bytes(rest.get(4..8)?.try_into().ok()?) as usize);
            rest = &rest[8..];
            // A voice that streams cannot know the size, and writes 0 or a huge one.
            let body = rest.get(..size).filter(|_| size > 0 || name != b"data").unwrap_or(rest);
            match name {
                b"data" => {
                    return Some((
                        format
                            .filter(|format: &&[u8]| format.len() >= 16 && format[12] > 0 && format[8..12] != [0; 4])?,
                        body,
                    ));
                }
                b"fmt " => format = Some(body),
                _ => {}
            }
            rest = rest.get(size.next_multiple_of(2)..)?;
        }
    };
    chunks()
        .filter(|(_, samples)| !samples.is_empty())
        .ok_or_else(|| ToolError::Failed("The voice did not give WAV audio.".into()))
}

impl Track {
    pub fn add(&mut self, wav: &[u8]) -> Result<(), ToolError> {
        let (format, samples) = split(wav)?;
        if self.format.is_empty() {
            self.format = format.to_vec();
        } else if self.format[..16] != format[..16] {
            return Err(ToolError::Failed("The voice changed its audio format between passages.".into()));
        }
        self.pause(0.0);
        self.samples.extend(&samples[..samples.len() - samples.len() % self.frame_bytes()]);
        Ok(())
    }

    pub fn pause(&mut self, seconds: f64) {
        self.owed_seconds += seconds;
        if !self.format.is_empty() {
            let frames = (std::mem::take(&mut self.owed_seconds) * self.bytes_a_second()) as usize / self.frame_bytes();
            // Eight-bit samples are unsigned, so their silence is the middle value.
            let silence = if self.format[14] == 8 { 0x80 } else { 0 };
            self.samples.resize(self.samples.len() + frames * self.frame_bytes(), silence);
        }
    }

    fn frame_bytes(&self) -> usize {
        usize::from(self.format[12])
    }

    fn bytes_a_second(&self) -> f64 {
        f64::from(u32::from_le_bytes([self.format[8], self.format[9], self.format[10], self.format[11]]))
    }

    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / self.bytes_a_second()
    }

    pub fn into_wav(self) -> Vec<u8> {
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let (format, samples) = (self.format.as_slice(), self.samples.as_slice());
        [
            b"RIFF",
            &size(20 + format.len() + samples.len())[..],
            b"WAVEfmt ",
            &size(format.len()),
            format,
            b"data",
            &size(samples.len()),
            samples,
        ]
        .concat()
    }
}
