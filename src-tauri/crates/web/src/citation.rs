//! Finding the citations in a report. The form that is taught is `[S3: "exact words"]`; its usual slips are read too.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::address;

const LONGEST_CITATION: usize = 4000;
const OPENING_QUOTES: [char; 7] = ['"', '“', '「', '『', '‘', '\'', '«'];
const CLOSING_QUOTES: [char; 7] = ['"', '”', '」', '』', '’', '\'', '»'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Number(u32),
    Address(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The text that the mark takes up. Marks in one bracket share it; for a link it is empty, just after the link.
    pub span: Range<usize>,
    pub target: Target,
    pub quotation: Option<String>,
}

/// A bracket that opens with a source's name.
static OPENING: LazyLock<Regex> = LazyLock::new(|| regex(r"[\[【［(（]\^?[ ]*(?:[Ss]ource |来源 ?)?[SsＳ][0-9]{1,6}"));
/// A source's name that follows another in the same bracket.
static FURTHER: LazyLock<Regex> = LazyLock::new(|| regex(r"^[ ]*(?:[,;，；、]|and)[ ]*S([0-9]{1,6})"));
/// Words in quotation marks that end right where a citation starts.
static LEADING: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:"([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」)[ .,;:。，*_(（<—–-]*$"#));

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Every citation and link of `report`, in order. Code blocks hold none.
pub fn marks(report: &str) -> Vec<Mark> {
    let fences: Vec<usize> = report.match_indices("```").map(|(at, _)| at).collect();
    let in_code = |at: usize| fences.partition_point(|&fence| fence < at) % 2 == 1 && fences.last() > Some(&at);
    let mut marks: Vec<Mark> = Vec::new();
    for opening in OPENING.find_iter(report) {
        if !in_code(opening.start()) && marks.last().is_none_or(|last| last.span.end <= opening.start()) {
            marks.extend(bracket(report, opening.range()));
        }
    }
    let brackets: Vec<Range<usize>> = marks.iter().map(|mark| mark.span.clone()).collect();
    let in_bracket = |at: usize| {
        brackets.get(brackets.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    };
    for link in address::links(report) {
        if !in_code(link.start) && !in_bracket(link.start) {
            marks.extend(linked(report, link));
        }
    }
    marks.sort_by_key(|mark| (mark.span.start, mark.span.end));
    marks
}

fn bracket(report: &str, opening: Range<usize>) -> Vec<Mark> {
    let is_round = report[opening.clone()].starts_with(['(', '（']);
    let closers: &[char] = if is_round { &[')', '）'] } else { &[']', '】', '］'] };
    let digits = report[opening.clone()].trim_start_matches(|c: char| !c.is_ascii_digit());
    let mut number = digits.parse().unwrap_or(0);
    let limit = report.floor_char_boundary(opening.end + LONGEST_CITATION);
    let limit = report[opening.end..limit].find("\n\n").map_or(limit, |end| opening.end + end);
    // A quotation that is never closed must not run on into the next citation.
    let is_cited = |next: &regex::Match| report[opening.end + next.end()..].starts_with([':', '：']);
    let next = OPENING.find_iter(&report[opening.end..limit]).find(is_cited);
    let limit = next.map_or(limit, |next| opening.end + next.start());
    let mut rest = &report[opening.end..limit];
    let mut cited: Vec<(u32, Option<String>)> = Vec::new();
    let is_page = |tail: &str| tail.len() <= 16 && tail.starts_with([',', '，']) && !tail.contains(CLOSING_QUOTES);
    let is_tail = |tail: &str| tail.trim_matches([' ', '.', '。']).is_empty() || is_page(tail);
    let ends_here = |text: &str| text.find(closers).is_some_and(|at| is_tail(&text[..at])) || FURTHER.is_match(text);
    loop {
        // A page number may stand between the name and the quotation.
        let lead = rest.find(|c| OPENING_QUOTES.contains(&c) || closers.contains(&c));
        let quoted = lead.filter(|&lead| lead <= 24 && !FURTHER.is_match(rest));
        if let Some(quoted) = quoted.and_then(|lead| rest[lead..].strip_prefix(OPENING_QUOTES))
            && let Some((end, quote)) =
                quoted.match_indices(CLOSING_QUOTES).find(|(at, quote)| ends_here(&quoted[at + quote.len()..]))
        {
            cited.extend(several(&quoted[..end]).map(|quotation| (number, Some(quotation.to_owned()))));
            rest = &quoted[end + quote.len()..];
        } else if let Some(unquoted) = rest.strip_prefix([':', '：']).filter(|_| !is_round) {
            let Some(end) = unquoted.find(closers) else { return Vec::new() };
            cited.push((number, Some(unquoted[..end].trim().to_owned())));
            rest = &unquoted[end..];
        } else if is_round {
            // "(S3)" may well be a product's name.
            return Vec::new();
        } else {
            cited.push((number, None));
        }
        let Some(further) = FURTHER.captures(rest) else { break };
        number = further[1].parse().unwrap_or(0);
        rest = &rest[further[0].len()..];
    }
    let Some((at, closer)) = rest.match_indices(closers).next().filter(|(at, _)| is_tail(&rest[..*at])) else {
        return Vec::new();
    };
    let span = opening.start..limit - rest.len() + at + closer.len();
    if let [(_, quotation @ None)] = cited.as_mut_slice() {
        *quotation = leading_quotation(&report[..span.start]);
    }
    cited
        .into_iter()
        .map(|(number, quotation)| Mark { span: span.clone(), target: Target::Number(number), quotation })
        .collect()
}

/// Splits `a"; "b`, as in `[S1: "a"; "b"]`.
fn several(quoted: &str) -> impl Iterator<Item = &str> {
    static BETWEEN: LazyLock<Regex> = LazyLock::new(|| regex(r#"["”」][ ]*(?:[,;，；、]|and|\.\.\.|…)[ ]*["“「]"#));
    BETWEEN.split(quoted)
}

/// A link, which may cite too: `"words" ([title](address))` or `[address: "words"]`.
fn linked(report: &str, link: Range<usize>) -> Option<Mark> {
    static QUOTING: LazyLock<Regex> = LazyLock::new(|| regex(r#"^[:：][ ]*["“]([^\n]{1,1000}?)["”]\]"#));
    let (before, after) = (&report[..link.start], &report[link.end..]);
    let target = Target::Address(report[link.clone()].to_owned());
    if before.ends_with('[') {
        // With no quotation, it is the text of a link whose address follows.
        let quoting = QUOTING.captures(after);
        if let Some(quoting) = quoting {
            return Some(Mark {
                span: link.start - 1..link.end + quoting[0].len(),
                target,
                quotation: Some(quoting[1].to_owned()),
            });
        } else if after.trim_start_matches(['.', '…']).starts_with("](") {
            return None;
        }
    }
    let (start, end) = match before.strip_suffix("](").and_then(|text| text.rfind('[')) {
        Some(start) => (start, link.end + after.find(')').filter(|&at| at < 200).map_or(0, |at| at + 1)),
        None => (link.start, link.end + usize::from(before.ends_with('<') && after.starts_with('>'))),
    };
    // In a list of sources, the words in quotation marks before a link are its title.
    let line = &report[report[..start].rfind('\n').map_or(0, |at| at + 1)..start];
    let is_entry =
        line.trim_start_matches(|c: char| c.is_ascii_digit() || " -*.[]S:".contains(c)).starts_with(OPENING_QUOTES);
    let quotation = leading_quotation(line).filter(|_| !is_entry || line.ends_with(['(', '（']));
    Some(Mark { span: end..end, target, quotation })
}

fn leading_quotation(before: &str) -> Option<String> {
    let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
    let found = LEADING.captures(&line[line.ceil_char_boundary(line.len().saturating_sub(LONGEST_CITATION))..])?;
    found.iter().skip(1).flatten().next().map(|quotation| quotation.as_str().to_owned())
}
