//! The audit's part in code: each citation of a report, looked up in the archive.

mod findings;
mod tools;

use std::{collections::HashMap, ops::Range};

pub use findings::findings;
use retinue_protocol::research::{Citation, CitationVerdict, CitedReport, CitedSource, Passage};
pub use tools::reviewer_tools;

use crate::{
    address,
    archive::{Contents, Entry, same_origin},
    citation::{self, Mark, Target},
    quotation::Quotable,
};

/// How much of a source is shown on each side of a passage, in bytes.
const CONTEXT: usize = 700;
const MARK_OPEN: char = '\u{e000}';
const MARK_CLOSE: char = '\u{e001}';

/// The report with a numbered mark for each citation, and what each leads to.
pub fn cited_report(archive: &Contents, report: &str) -> CitedReport {
    let report = report.replace([MARK_OPEN, MARK_CLOSE], "");
    let mut cited = CitedReport { text: String::new(), citations: Vec::new() };
    let mut copied = 0;
    for (mark, citation) in look_up(archive, &report).into_iter().filter(|(mark, citation)| is_numbered(mark, citation))
    {
        cited.text.push_str(report[copied..mark.span.start.max(copied)].trim_end_matches(' '));
        cited.text.push_str(&format!("{MARK_OPEN}{}{MARK_CLOSE}", cited.citations.len()));
        cited.citations.push(citation);
        copied = copied.max(mark.span.end);
    }
    cited.text.push_str(&report[copied..]);
    cited
}

/// A plain link to a page that was read needs no number.
fn is_numbered(mark: &Mark, citation: &Citation) -> bool {
    !mark.span.is_empty() || citation.verdict != CitationVerdict::NoQuotation
}

fn look_up(archive: &Contents, report: &str) -> Vec<(Mark, Citation)> {
    let mut by_address = HashMap::new();
    for entry in &archive.entries {
        for origin in std::iter::once(&entry.record.origin).chain(&entry.record.asked) {
            // A page that was opened wins over the excerpt that pointed to it.
            let best: &mut &Entry = by_address.entry(same_origin(origin)).or_insert(entry);
            if entry.record.kind < best.record.kind {
                *best = entry;
            }
        }
    }
    let mut prepared: HashMap<u32, Vec<(&Entry, Quotable)>> = HashMap::new();
    let check = |mark: Mark| {
        let at_address = |origin: &str| by_address.get(origin).map(|entry| entry.number);
        let (name, number) = match &mark.target {
            Target::Number(number) => (format!("S{number}"), Some(*number)),
            Target::Address(link) => {
                (link.clone(), address::parse(link).ok().and_then(|url| at_address(&address::identity(&url))))
            }
        };
        let texts = number.map(|number| {
            &*prepared.entry(number).or_insert_with(|| {
                let own = archive.source(number);
                // A search result may have redirected to the page that was then read under another number.
                let moved_to = own.first().and_then(|entry| at_address(&same_origin(&entry.record.origin)));
                let moved = moved_to.filter(|other| *other != number).map_or(&[][..], |other| archive.source(other));
                moved.iter().chain(own).map(|entry| (entry, Quotable::new(&entry.record.text))).collect()
            })
        });
        let citation = judge(name, mark.quotation.clone(), texts.map_or(&[], Vec::as_slice));
        (mark, citation)
    };
    citation::marks(report).into_iter().map(check).collect()
}

fn judge(name: String, quotation: Option<String>, texts: &[(&Entry, Quotable)]) -> Citation {
    let Some((first, _)) = texts.first() else {
        return Citation { name, quotation, verdict: CitationVerdict::NeverRead, source: None, passage: None };
    };
    let (verdict, found) = match &quotation {
        None => (CitationVerdict::NoQuotation, Some((*first, 0..0))),
        Some(quotation) => match locate(quotation, texts) {
            Some(found) => (CitationVerdict::Verified, Some(found)),
            None => {
                let near = texts.iter().rev().filter_map(|(entry, text)| Some((*entry, text.closest(quotation)?)));
                let closest = near.max_by_key(|(_, (likeness, _))| *likeness);
                (CitationVerdict::NotInSource, closest.map(|(entry, (_, span))| (entry, span)))
            }
        },
    };
    let entry = found.as_ref().map_or(*first, |(entry, _)| entry);
    let source = CitedSource {
        number: entry.number,
        kind: entry.record.kind,
        title: entry.record.title.clone(),
        origin: entry.record.origin.clone(),
        read_at: entry.read_at,
    };
    let passage = found.map(|(entry, span)| passage(&entry.record.text, span));
    Citation { name, quotation, verdict, source: Some(source), passage }
}

/// A headline is not part of its page's text, and leads to the start of that.
fn locate<'a>(quotation: &str, texts: &[(&'a Entry, Quotable)]) -> Option<(&'a Entry, Range<usize>)> {
    let in_title = |entry: &&Entry| Quotable::new(&entry.record.title).find(quotation).is_some();
    let in_text = texts.iter().find_map(|(entry, text)| Some((*entry, text.find(quotation)?)));
    in_text.or_else(|| Some((texts.iter().map(|(entry, _)| *entry).find(in_title)?, 0..0)))
}

fn passage(text: &str, span: Range<usize>) -> Passage {
    let start = text.floor_char_boundary(span.start.saturating_sub(CONTEXT));
    let end = text.floor_char_boundary(span.end + CONTEXT);
    let (mut before, mut after) = (text[start..span.start].to_owned(), text[span.end..end].to_owned());
    if start > 0 {
        before = format!("…{}", before.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).trim_start());
    }
    if end < text.len() {
        after = format!("{}…", after.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).trim_end());
    }
    Passage { before, text: text[span].to_owned(), after }
}
