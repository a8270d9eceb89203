//! The voices on this computer: Piper if it is installed, else the system's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use retinue_tools::ToolError;
use retinue_tools::extension;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const PATIENCE: Duration = Duration::from_secs(180);
const WORDS_A_MINUTE: f64 = 165.0;
/// The text comes on standard input and the rest in variables, so that neither is ever read as code.
const WINDOWS_SCRIPT: &str = "[Console]::InputEncoding = [Text.Encoding]::UTF8; Add-Type -AssemblyName System.Speech; \
    $s = New-Object System.Speech.Synthesis.SpeechSynthesizer; \
    $v = $s.GetInstalledVoices() | Where-Object { $_.VoiceInfo.Culture.TwoLetterISOLanguageName -eq $env:SPEECH_LANGUAGE } | Select-Object -First 1; \
    if (-not $v) { throw 'Windows has no voice for this language.' }; $s.SelectVoice($v.VoiceInfo.Name); \
    $s.Rate = [int]$env:SPEECH_RATE; $s.SetOutputToWaveFile($env:SPEECH_OUTPUT); $s.Speak([Console]::In.ReadToEnd()); $s.Dispose()";
const MAC_VOICES: &[(&str, &str)] = &[
    ("en", "Samantha"),
    ("zh", "Tingting"),
    ("ja", "Kyoko"),
    ("ko", "Yuna"),
    ("fr", "Thomas"),
    ("de", "Anna"),
    ("es", "Monica"),
    ("it", "Alice"),
    ("pt", "Luciana"),
    ("ru", "Milena"),
];

pub struct LocalVoice {
    /// The program and its voice file.
    piper: Option<(PathBuf, PathBuf)>,
    language: String,
    speed: f64,
}

impl LocalVoice {
    /// Blocking. `language` is a code of two or three letters.
    pub fn find(piper_voices: Option<&Path>, language: String, speed: f64) -> Self {
        let piper = piper_voices.and_then(|folder| {
            // Piper's voices have names such as en_US-ljspeech-medium.onnx.
            let is_voice = |path: &PathBuf| {
                extension(path) == "onnx"
                    && path.file_name().unwrap_or_default().to_string_lossy().starts_with(&format!("{language}_"))
            };
            let voice = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(is_voice).min()?;
            // An app that starts from the desktop has a short PATH, so the usual places are tried too.
            let usual = [
                folder.to_owned(),
                std::env::home_dir().unwrap_or_default().join(".local/bin"),
                "/opt/homebrew/bin".into(),
            ];
            let program =
                which::which_in("piper", std::env::join_paths(usual).ok(), folder).or_else(|_| which::which("piper"));
            Some((program.ok()?, voice))
        });
        Self { piper, language, speed }
    }

    pub fn name(&self) -> &'static str {
        if self.piper.is_some() {
            "Piper"
        } else {
            "the system's voice, which sounds mechanical; a speech service in Settings sounds natural"
        }
    }

    fn command(&self, output: &Path) -> Command {
        let rate = format!("{:.0}", WORDS_A_MINUTE * self.speed);
        let (program, arguments): (&Path, Vec<OsString>) = if let Some((program, voice)) = &self.piper {
            (
                program,
                vec![
                    "--model".into(),
                    voice.into(),
                    "--length_scale".into(),
                    (1.0 / self.speed).to_string().into(),
                    "--output_file".into(),
                    output.into(),
                ],
            )
        } else if cfg!(target_os = "macos") {
            let voice = MAC_VOICES
                .iter()
                .find(|(language, _)| *language == self.language)
                .map_or(self.language.as_str(), |voice| voice.1);
            (
                "say".as_ref(),
                vec![
                    "-v".into(),
                    voice.into(),
                    "-r".into(),
                    rate.into(),
                    "--data-format=LEI16@22050".into(),
                    "-o".into(),
                    output.into(),
                ],
            )
        } else if cfg!(windows) {
            (
                "powershell".as_ref(),
                ["-NoProfile", "-NonInteractive", "-Command", WINDOWS_SCRIPT].map(OsString::from).into(),
            )
        } else {
            // The plain `cmn` voice reads the pinyin of the characters as if it were English.
            let voice = match self.language.as_str() {
                "zh" => "cmn-latn-pinyin",
                "en" => "en-us",
                other => other,
            };
            (
                "espeak-ng".as_ref(),
                vec![
                    "--stdin".into(),
                    "-b1".into(),
                    "-v".into(),
                    voice.into(),
                    "-s".into(),
                    rate.into(),
                    "-w".into(),
                    output.into(),
                ],
            )
        };
        let mut command = retinue_offload::command(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        #[cfg(windows)]
        command
            .env("SPEECH_LANGUAGE", &self.language)
            .env("SPEECH_RATE", format!("{:.0}", 10.0 * self.speed.log(3.0)))
            .env("SPEECH_OUTPUT", output);
        command
    }

    /// Writes a WAV file.
    pub async fn say(&self, text: &str, output: &Path) -> Result<(), ToolError> {
        let mut child = self.command(output).spawn().map_err(|error| {
            ToolError::Failed(format!("No voice could be started ({error}). The person can set up a speech service in Settings or, on Linux, install espeak-ng."))
        })?;
        let mut input = child.stdin.take().expect("standard input is piped");
        // Piper makes a file of each line, and doubled brackets are commands to the others.
        let line = text.replace(['\n', '\r', '[', ']'], " ") + "\n";
        let feed = async move { input.write_all(line.as_bytes()).await };
        let (_, ended) = tokio::time::timeout(PATIENCE, async { tokio::join!(feed, child.wait_with_output()) })
            .await
            .map_err(|_| ToolError::failed("The voice took too long."))?;
        let ended = ended?;
        let why = String::from_utf8_lossy(&ended.stderr);
        if ended.status.success() {
            Ok(())
        } else {
            Err(ToolError::Failed(format!(
                "The voice failed: {}",
                why.trim().lines().last().unwrap_or("it gave no reason")
            )))
        }
    }
}
