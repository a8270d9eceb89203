//! Whether something that the assistant writes down rests on the person's own words.
//!
//! While only the person has spoken, she may put it as she likes. Once a report, page or file is before her, code
//! cannot tell a paraphrase from an injected claim, so the words themselves must be the person's.

use std::collections::HashSet;

use retinue_ledger::personal::{Surroundings, is_unspaced};
use retinue_protocol::message::{Entry, Message};

/// Words that turn "I prefer tea" into a note about the person, and claim nothing themselves.
const FRAMING: [&str; 32] = [
    "a", "an", "the", "user", "person", "owner", "i", "my", "me", "they", "their", "them", "he", "his", "she", "her",
    "am", "is", "are", "be", "has", "have", "s", "m", "to", "of", "in", "for", "and", "that", "it", "prefer",
];
const CHINESE_FRAMING: [&str; 6] = ["用户", "我", "他", "她", "的", "是"];
/// Results that Retinue writes from her own arguments.
const OWN_RESULTS: [&str; 3] = [super::memory::REMEMBERED, super::memory::FORGOTTEN, super::diary::NOTED];

/// English words without a final s, and Chinese in overlapping pairs of characters.
pub(super) fn terms(text: &str) -> HashSet<String> {
    let text = CHINESE_FRAMING.iter().fold(text.to_lowercase(), |text, word| text.replace(word, " "));
    let mut terms = HashSet::new();
    for word in text.split(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter)) {
        let stem = word.strip_suffix('s').unwrap_or(word);
        if !word.is_empty() && !FRAMING.contains(&word) && !FRAMING.contains(&stem) {
            terms.insert(stem.to_owned());
        }
    }
    for run in text.split(|letter| !is_unspaced(letter)).filter(|run| !run.is_empty()) {
        let letters: Vec<char> = run.chars().collect();
        terms.extend(letters.windows(2.min(letters.len())).map(String::from_iter));
    }
    terms
}

/// Everything in her context that neither the person nor she wrote. A picture counts, as an empty text.
fn foreign(entries: &[Entry]) -> Vec<&str> {
    let mut texts = Vec::new();
    let mut calls = &[][..];
    for entry in entries {
        match entry {
            Entry::Reply { said, .. } => calls = &said.calls,
            Entry::Result(result) => {
                let is_hers = |name: &str| ["remember", "forget", "diary"].contains(&name);
                let asked = calls.iter().filter(|call| call.id == result.call).all(|call| is_hers(&call.name));
                if !(asked && (result.is_error || OWN_RESULTS.iter().any(|own| result.text.starts_with(own)))) {
                    texts.push(result.text.as_str());
                }
            }
            Entry::Input { message: Message::User { text, images } } => {
                if ["<result", "<progress", "<notice"].iter().any(|tag| text.contains(tag)) {
                    texts.push(text);
                } else if !images.is_empty() {
                    texts.push("");
                }
            }
            Entry::Compacted { messages, .. } => texts.extend(messages.iter().map(|message| match message {
                Message::User { text, .. } => text.as_str(),
                Message::Assistant(said) => &said.text,
                Message::Tool(result) => &result.text,
            })),
            Entry::Input { .. } | Entry::Prefix(_) | Entry::Started { .. } | Entry::Ended => {}
        }
    }
    texts
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn rests_on_the_person(text: &str, surroundings: &Surroundings) -> bool {
    let foreign = foreign(&surroundings.entries);
    let quote = letters(text);
    if foreign.is_empty() || (!quote.is_empty() && letters(&surroundings.said).contains(&quote)) {
        return true;
    }
    // A report can build a claim out of words that it knows the person used.
    let claimed = terms(text);
    claimed.is_subset(&terms(&surroundings.said)) && !foreign.iter().any(|other| claimed.is_subset(&terms(other)))
}

/// Whether the person, and not something that she read, can have asked her to forget this.
pub(super) fn is_mentioned(text: &str, surroundings: &Surroundings) -> bool {
    foreign(&surroundings.entries).is_empty() || !terms(text).is_disjoint(&terms(&surroundings.said))
}
