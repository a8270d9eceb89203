//! Where a story stands, from its files alone, so that any later task can take it up.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use async_trait::async_trait;
use retinue_protocol::message::ToolSpec;
use retinue_tools::{Context, Effect, Tool, ToolError, blocking, extension, parse, text};
use serde::Deserialize;
use serde_json::json;

use crate::deliver::{read_text, schema};
use crate::words::{Count, text_of};

const BIBLE_NAMES: &[&str] = &["bible", "设定"];
const BIBLE_BYTES: usize = 10_000;
const ENDING_CHARACTERS: usize = 900;
const LISTED_CHAPTERS: usize = 30;

pub struct StoryStatus;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    #[serde(default)]
    path: String,
}

struct Entry {
    path: PathBuf,
    changed: Option<SystemTime>,
}

impl Entry {
    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn is_bible(&self) -> bool {
        BIBLE_NAMES.iter().any(|name| self.stem().contains(name))
    }

    /// From names such as `03-the-flood`, `Chapter 3` and `第三章`.
    fn chapter_number(&self) -> Option<u32> {
        let stem = self.stem();
        let rest = ["chapter", "ch", "第"]
            .iter()
            .find_map(|word| stem.strip_prefix(word))
            .unwrap_or(&stem)
            .trim_start_matches([' ', '-', '_', '.']);
        let digits = rest.split(|letter: char| !letter.is_ascii_digit()).next().filter(|digits| digits.len() <= 4)?;
        digits.parse().ok().or_else(|| {
            let (numeral, _) = rest.split_once(['章', '回']).filter(|_| stem.starts_with('第'))?;
            Some(retinue_numerals::chinese(&numeral.chars().collect::<Vec<_>>())?.0 as u32)
        })
    }
}

/// The text files in a folder and in the folders directly under it. Links are not followed.
fn entries(folder: &Path, depth: u8) -> Vec<Entry> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        match entry.metadata() {
            Ok(about) if about.is_dir() && depth > 0 => found.extend(entries(&entry.path(), depth - 1)),
            Ok(about) if about.is_file() && ["md", "txt"].contains(&extension(entry.path()).as_str()) => {
                found.push(Entry { path: entry.path(), changed: about.modified().ok() })
            }
            _ => {}
        }
    }
    found.sort_by(|one, other| one.path.cmp(&other.path));
    found
}

async fn entries_of(folder: &Path) -> Vec<Entry> {
    let folder = folder.to_owned();
    blocking(move || entries(&folder, 1)).await
}

#[async_trait]
impl Tool for StoryStatus {
    fn spec(&self) -> ToolSpec {
        let description = "Where a story stands: its bible, its chapters with their lengths, and how the last one ends. `path` is the story's folder.";
        ToolSpec::new("story_status", description, schema(json!({"path": {"type": "string"}}), &[]))
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, cx: &Context, arguments: &str) -> Result<String, ToolError> {
        const NO_STORY: &str =
            "There is no story here yet. Start one as TITLE/bible.md, with chapters as TITLE/chapters/01.md and so on.";
        let Arguments { path } = parse(arguments)?;
        let folder = match cx.files.readable(&path).await {
            // A conversation's folder is made when it is first written to.
            Err(_) if matches!(path.as_str(), "" | ".") => return Ok(NO_STORY.into()),
            folder => folder?,
        };
        let mut files = entries_of(&folder).await;
        let mut homes: Vec<PathBuf> = files
            .iter()
            .filter(|file| file.is_bible())
            .filter_map(|file| file.path.parent().map(Path::to_owned))
            .collect();
        homes.dedup();
        match homes.as_slice() {
            _ if homes.contains(&folder) => {}
            [] => {}
            [only] => files = entries_of(only).await,
            _ => return Ok(format!("There are several stories. Name one as `path`: {homes:?}")),
        }
        let bible = files.iter().filter(|file| file.is_bible()).min_by_key(|file| file.path.components().count());
        let mut chapters: Vec<(u32, &Entry)> = files
            .iter()
            .filter(|file| !file.is_bible())
            .filter_map(|file| Some((file.chapter_number()?, file)))
            .collect();
        chapters.sort_by_key(|(number, _)| *number);
        if bible.is_none() && chapters.is_empty() {
            return Ok(NO_STORY.into());
        }

        let checked = async |entry: &Entry| cx.files.readable(&entry.path.to_string_lossy()).await;
        let shown =
            |entry: &Entry| entry.path.strip_prefix(cx.files.base()).unwrap_or(&entry.path).display().to_string();
        let (mut lines, mut total, mut last_text) = (Vec::new(), Count::default(), String::new());
        for (index, (_, chapter)) in chapters.iter().enumerate() {
            last_text = text_of(&checked(chapter).await?).await?;
            let count = Count::of(&last_text);
            total = total.plus(count);
            if index + LISTED_CHAPTERS >= chapters.len() {
                let title: String = last_text.trim().lines().next().unwrap_or_default().chars().take(50).collect();
                lines.push(format!("- {} ({}): {title}", shown(chapter), count.length()));
            }
        }
        lines.insert(0, format!("{}, {} in all.", text::count(chapters.len(), "chapter"), total.length()));
        for pair in chapters.windows(2) {
            match pair[1].0 - pair[0].0 {
                0 => lines.push(format!("Chapter {} has two files.", pair[0].0)),
                1 => {}
                _ => lines.push(format!("Chapter {} is missing.", pair[0].0 + 1)),
            }
        }
        lines.push(format!("The next chapter is number {}.", chapters.last().map_or(1, |(number, _)| number + 1)));
        match bible {
            Some(bible) => {
                let newer = chapters
                    .iter()
                    .filter(|(_, chapter)| chapter.changed > bible.changed)
                    .map(|(number, _)| number.to_string())
                    .collect::<Vec<_>>();
                lines.extend((!newer.is_empty()).then(|| {
                    format!("Changed since the bible was last brought up to date: chapter {}.", newer.join(", "))
                }));
                let whole = read_text(&checked(bible).await?).await?;
                let start = text::head(&whole, BIBLE_BYTES);
                lines.push(format!(
                    "\n{}:\n{}{}",
                    shown(bible),
                    start.trim_end(),
                    if start.len() < whole.len() { "\n[read_file gives the rest.]" } else { "" }
                ));
            }
            None => lines.push("There is no bible. Read the chapters and write bible.md beside them first.".into()),
        }
        let ending = last_text.trim_end();
        let start = ending.char_indices().rev().nth(ENDING_CHARACTERS).map_or(0, |(start, _)| start);
        lines.extend((!ending.is_empty()).then(|| format!("\nThe last chapter ends:\n{}", &ending[start..])));
        Ok(cx.bounded(lines.join("\n")).await)
    }
}
