//! The voice artist's tool: a script, spoken passage by passage into one WAV file.

mod voice;
mod wav;

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use futures::StreamExt;
use regex::Regex;
use retinue_models::Keys;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, parse};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;
use unicode_segmentation::UnicodeSegmentation;
use voice::LocalVoice;
use wav::Track;

use crate::deliver::{Draft, destination, saved, schema};
use crate::service::{Purchase, Service, given, price};
use crate::translate::tags::pattern;
use crate::words::{Count, Material, clock};

const MAX_CHARACTERS: usize = 30_000;
/// Well under the 4,096 that services take, since voices drift in long passages.
const PASSAGE_CHARACTERS: usize = 1500;
const AT_ONCE: usize = 4;
const PARAGRAPH_SECONDS: f64 = 0.5;
const MAX_PAUSE_SECONDS: f64 = 30.0;
const MAX_SILENCE_SECONDS: f64 = 1800.0;

static BREAK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\s*[\[【](?:pause|停顿)\s*([0-9]*\.?[0-9]+)?\s*(?:s|sec|seconds?|秒)?[\]】]\s*|\n\s*\n")
});

pub struct Speak(pub Keys);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    text: Option<String>,
    path: Option<String>,
    output: String,
    voice: Option<String>,
    language: Option<String>,
    speed: Option<f64>,
}

/// Each passage, with the seconds of silence before it.
fn passages(script: &str) -> Vec<(f64, String)> {
    let (mut passages, mut silence, mut start) = (Vec::<(f64, String)>::new(), 0.0, 0);
    let breaks = BREAK.captures_iter(script).map(|found| {
        let usual = if found[0].trim().is_empty() { PARAGRAPH_SECONDS } else { 1.0 };
        (found.get_match().range(), found.get(1).and_then(|seconds| seconds.as_str().parse().ok()).unwrap_or(usual))
    });
    for (range, seconds) in breaks.chain([(script.len()..script.len(), 0.0)]) {
        let mut room = 0;
        let paragraph =
            Some(script[start..range.start].trim()).filter(|paragraph| paragraph.contains(char::is_alphanumeric));
        for sentence in paragraph.unwrap_or_default().split_sentence_bounds() {
            let is_endless = sentence.chars().count() > PASSAGE_CHARACTERS;
            for piece in if is_endless { sentence.split_word_bounds().collect() } else { vec![sentence] } {
                let length = piece.chars().count();
                match passages.last_mut().filter(|_| length <= room) {
                    Some((_, passage)) => *passage += piece,
                    None => {
                        passages.push((std::mem::take(&mut silence), piece.to_owned()));
                        room = PASSAGE_CHARACTERS;
                    }
                }
                room = room.saturating_sub(length);
            }
        }
        (silence, start) = (silence + f64::min(seconds, MAX_PAUSE_SECONDS), range.end);
    }
    passages
}

/// Joins the takes of the passages, of which a few are under way at once.
async fn record<Take: Future<Output = Result<Vec<u8>, ToolError>>>(
    passages: &[(f64, String)],
    take: impl Fn(usize) -> Take,
) -> Result<Track, ToolError> {
    // A refrain waits for its first take, and so finds it paid for.
    let turns: HashMap<&str, Mutex<()>> = passages.iter().map(|(_, words)| (words.as_str(), Mutex::new(()))).collect();
    let (turns, has_failed) = (&turns, &AtomicBool::new(false));
    let mut takes = Vec::new();
    for (index, (silence, words)) in passages.iter().enumerate() {
        let take = take(index);
        takes.push(async move {
            let _turn = turns[words.as_str()].lock().await;
            // After a failure nothing new starts, but what is under way is paid for, so it is awaited and kept.
            if has_failed.load(Ordering::Relaxed) {
                return None;
            }
            Some((*silence, take.await.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))))
        });
    }
    let (mut takes, mut track, mut outcome) =
        (futures::stream::iter(takes).buffered(AT_ONCE), Track::default(), Ok(()));
    while let Some(taken) = takes.next().await {
        let Some((silence, audio)) = taken.filter(|_| outcome.is_ok()) else { continue };
        track.pause(silence);
        outcome = audio.and_then(|audio| track.add(&audio));
        has_failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
    }
    outcome.map(|()| track)
}

fn language(arguments: &Arguments, script: &str) -> Result<String, ToolError> {
    let count = Count::of(script);
    let guess = if script.contains(|letter| ('ぁ'..='ヺ').contains(&letter)) {
        "ja"
    } else if count.unspaced > count.words {
        "zh"
    } else {
        "en"
    };
    let code = given(&arguments.language).unwrap_or(guess).split(['-', '_']).next().unwrap_or_default().to_lowercase();
    let is_code = (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_code { Ok(code) } else { Err(ToolError::failed("`language` is a code such as en, zh or fr.")) }
}

#[async_trait]
impl Tool for Speak {
    fn spec(&self) -> ToolSpec {
        let text = json!({"type": "string"});
        let description = "Record `text`, or the script at `path`, as a WAV file. An empty line is a breath; [pause 2] is two seconds of silence. \
                           `speed`: 0.5 to 2. Give `language` (such as fr) unless it is English or Chinese.";
        let properties = json!({"text": text, "path": text, "output": text, "voice": text, "language": text, "speed": {"type": "number"}});
        ToolSpec::new("speak", description, schema(properties, &["output"]))
    }

    fn effect(&self) -> Effect {
        Effect::Journaled
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        let mut arguments: Arguments = parse(arguments)?;
        let output = destination(cx, &arguments.output, &["wav"])?;
        let script = Material { text: arguments.text.take(), path: arguments.path.take() }.read(cx).await?;
        let speed = arguments.speed.unwrap_or(1.0);
        if !(0.5..=2.0).contains(&speed) {
            return Err(ToolError::failed("`speed` runs from 0.5 to 2."));
        }
        if script.chars().count() > MAX_CHARACTERS {
            return Err(ToolError::Failed(format!(
                "One recording takes at most {MAX_CHARACTERS} characters. Record it in parts."
            )));
        }
        let passages = passages(&script);
        if passages.is_empty() || passages.iter().map(|passage| passage.0).sum::<f64>() > MAX_SILENCE_SECONDS {
            return Err(ToolError::failed("The script has no words to speak, or over half an hour of silence."));
        }

        let settings = &cx.host.settings().media.speech;
        let (track, speaker) = if let (Some(address), Some(model)) = (given(&settings.base_url), given(&settings.model))
        {
            let service =
                Service::at(cx, "The speech service", address, "audio/speech", (&self.0, "media:speech")).await?;
            let voice = given(&arguments.voice).or(given(&settings.voice)).unwrap_or("alloy");
            let rate = price(settings.usd_per_million_characters, "media.speech.usd_per_million_characters")?;
            let take = |index: usize| {
                let passage = &passages[index].1;
                let body =
                    json!({"model": model, "input": passage, "voice": voice, "response_format": "wav", "speed": speed});
                let usd = rate * passage.chars().count() as f64 / 1e6;
                let (purchase, service) =
                    (Purchase { model, request: passage, usd, identity: body.to_string() }, service.clone());
                let call = async move {
                    let audio = service.send(service.post(&body)).await?;
                    wav::split(&audio).map(drop).map(|()| audio)
                };
                purchase.make(cx, Box::pin(call))
            };
            (record(&passages, take).await?, format!("{model} as {voice}"))
        } else {
            let (folder, language) = (settings.piper_voices.clone(), language(&arguments, &script)?);
            let voice = &blocking(move || LocalVoice::find(folder.as_deref(), language, speed)).await;
            let take = |index: usize| {
                let passage = &passages[index].1;
                async move {
                    let draft = Draft::new(cx, &format!("{index}.wav")).await?;
                    voice.say(passage, &draft.0).await?;
                    draft.bytes().await
                }
            };
            (record(&passages, take).await?, voice.name().to_owned())
        };
        let length = clock(track.seconds().round() as u64);
        Ok(format!("{}\n{length}, spoken by {speaker}.", saved(&cx.files.write(&output, track.into_wav()).await?)))
    }
}
